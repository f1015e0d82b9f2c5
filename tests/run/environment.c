// Operations on floats stay between the changes of the rounding mode, and raise their flags and no others.
// clang: -O0 -ffp-model=strict
// clang: -O2 -ffp-model=strict
// output: mode 1 3 2 0, thirds 0x1.5555555555555p-2 0x1.5555555555556p-2, rounded 2 3
// output: unused 1, quiet 0, signalling 1, exact 0, root 1
#include <fenv.h>
#include <math.h>
#include <stdio.h>

static volatile double one = 1, none = 0, not_a_number = NAN;
static volatile unsigned long sink;

#define RAISES(flags, expression) (feclearexcept(FE_ALL_EXCEPT), (void)(expression), fetestexcept(flags) != 0)

int main(void) {
    double x = one, zero = none, nan = not_a_number;
    int nearest = __builtin_flt_rounds();
    fesetround(FE_DOWNWARD);
    int downward = __builtin_flt_rounds();
    double low = x / 3, floor = rint(x * 2.5);
    __builtin_set_flt_rounds(2);
    int upward = __builtin_flt_rounds();
    double high = x / 3, ceiling = rint(x * 2.5);
    __builtin_set_flt_rounds(0);
    int is_to_zero = fegetround() == FE_TOWARDZERO;
    fesetround(FE_TONEAREST);
    printf("mode %d %d %d %d, thirds %a %a, rounded %g %g\n", nearest, downward, upward, !is_to_zero, low, high, floor, ceiling);
    int unused = RAISES(FE_DIVBYZERO, x / zero), quiet = RAISES(FE_INVALID, sink = nan == x);
    int signalling = RAISES(FE_INVALID, sink = nan < x), exact = RAISES(FE_ALL_EXCEPT, sink = x);
    printf("unused %d, quiet %d, signalling %d, exact %d, root %d\n", unused, quiet, signalling, exact,
           RAISES(FE_INVALID, __builtin_elementwise_sqrt(-x)));
}
