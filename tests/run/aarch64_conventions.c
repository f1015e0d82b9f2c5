// What each convention preserves, with branches and returns protected, and what goes where once registers run out.
// only: aarch64
// clang: -O0 -mbranch-protection=standard
// clang: -O2 -mbranch-protection=pac-ret+leaf+bti -fomit-frame-pointer
// output: preserved 1 1 1 1 1
// output: vectors 10 26, far 6 3
// output: stacked 21.0 45.0 79, variadic 325.0
#include <stdarg.h>
#include <stdio.h>

#define APART __attribute__((noinline))
typedef long Long2 __attribute__((vector_size(16)));
static volatile long one = 1;

APART static void spoil(void) {
    asm volatile(".irp n, 9, 15; mov x\\n, -1; .endr; .irp n, 16, 23, 31; movi v\\n\\().2d, 0; .endr; fmov d8, d8; fmov d15, d15"
                 ::: "x9", "x15", "v16", "v23", "v31");
}

__attribute__((preserve_most, visibility("hidden"))) void most(void) { spoil(); }
__attribute__((preserve_all, visibility("hidden"))) void all(void) { spoil(); }
__attribute__((aarch64_vector_pcs, visibility("hidden"))) void vector(void) { spoil(); }
__attribute__((preserve_none)) APART void none(long a, long b) { asm volatile("mov x19, %0; mov x28, %1" :: "r"(a), "r"(b) : "x19", "x28"); }
void after_none(void) { none(one, 2), none(3, one); }

// Whether a call leaves a general register, and the upper half of a vector register, as they were.
#define KEEPS(function, general, simd) ({ \
        register long kept asm("x20"); \
        asm volatile("mov " general ", 77; mov " simd ".d[1], " general "; bl " #function "; umov x20, " simd ".d[1]; sub x20, x20, " general \
                     : "=r"(kept) :: "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", \
                       "x15", "x16", "x17", "x18", "x19", "x28", "x30", "v0", "v8", "v23", "v31", "memory"); \
        kept == 0; \
    })

// A call preserves only half of the registers that it preserves at all.
APART static Long2 across_calls(Long2 a, Long2 b, double c) {
    spoil();
    Long2 sum = a + b;
    spoil();
    return sum * (long)c + a;
}

// Beyond the reach of any offset.
APART static long far(long *last) {
    volatile char before = 1, gap[70000];
    volatile struct { char bytes[1 << 22]; long after; } large;
    gap[one] = 2, large.after = 3;
    spoil();
    *last = large.after;
    return before + gap[1] + large.after;
}

typedef struct { float x, y, z; } Three;
typedef struct { long low, high; } Two;

APART static void stacked(double a, double b, double c, double d, double e, double f, Three g, float h, long i, long j, long k, long l,
                          long m, long n, long o, Two p, char q, __int128 r) {
    printf("stacked %.1f %.1f %ld, ", a + b + c + d + e + f, g.x + g.y + g.z + h + 11, i + j + k + l + m + n + o + p.low + p.high + q + (long)(r >> 64));
}

APART static double variadic(int count, ...) {
    va_list list, copy;
    va_start(list, count);
    va_copy(copy, list);
    double sum = 0;
    for (int index = 0; index < count; index++) sum += va_arg(copy, long) * va_arg(copy, double);
    return sum + va_arg(copy, long double) + va_arg(copy, Three).z + va_arg(list, long);
}

int main(void) {
    printf("preserved %d %d %d %d %d\n", KEEPS(most, "x15", "v0"), KEEPS(all, "x9", "v31"), KEEPS(all, "x15", "v8"), KEEPS(vector, "x19", "v23"),
           KEEPS(after_none, "x28", "v0"));
    Long2 lanes = across_calls((Long2){one, 2}, (Long2){2, 6 * one}, 3 * one);
    long last, sum = far(&last);
    printf("vectors %ld %ld, far %ld %ld\n", lanes[0], lanes[1], sum, last);
    stacked(one, 2, 3, 4, 5, 6, (Three){7, 8, 9}, 10, one, 2, 3, 4, 5, 6, 7, (Two){8, 9}, 10, (__int128)24 << 64);
    printf("variadic %.1f\n", variadic(9, one, 1., 2l, 2., 3l, 3., 4l, 4., 5l, 5., 6l, 6., 7l, 7., 8l, 8., 9l, 9., 30.L, (Three){7, 8, 9}));
}
