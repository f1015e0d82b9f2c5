// Sibling calls and guaranteed tail calls run in constant stack, with arguments on it too.
// output: 50000005000000 28 1
#include <stdio.h>

#define KEEP __attribute__((noinline, weak))
typedef long step(long, long, long, long, long, long, long, long);
step odd;
static step *volatile indirect = odd;

KEEP long even(long a, long b, long c, long d, long e, long f, long left, long total) {
  if (!left) return total;
  __attribute__((musttail)) return indirect(f, a, b, c, d, e, total + left, left - 1);
}

KEEP long odd(long a, long b, long c, long d, long e, long f, long total, long left) {
  __attribute__((musttail)) return even(b, c, d, e, f, a, left, total);
}

KEEP long seven(long a, long b, long c, long d, long e, long f, long g) { return a + b + c + d + e + f + g; }
KEEP long forward(long a, long b, long c, long d, long e, long f, long g, long h) { return seven(h, b, c, d, e, f, a); }

KEEP int print(const char *format, long a, long b, double c) { return printf(format, a, b, c); }

int main(void) {
  print("%ld %ld %g\n", even(1, 2, 3, 4, 5, 6, 10000000, 0), forward(1, 2, 3, 4, 5, 6, 100, 7), 1.0);
}
