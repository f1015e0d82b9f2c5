// Arguments and results of every class, checked against the C library where it is on the other side.
// output: many 1 2 3 4 5 6 7 8 0.5 1.5 2.5 3.5 4.5 5.5 6.5 7.5 8.5 9.25
// output: sum 78 22.5
// output: large 4950 0
// output: pair 3 -2 1.5 7
// output: wide 5 6 9
// output: narrow -3 200 -30000 1
// output: complex 1.5 -2.5
// output: vector 11 22 33 44
#include <complex.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline, weak))

KEEP void relay(const char *format, ...) {
  va_list list, copy;
  va_start(list, format);
  va_copy(copy, list);
  vprintf(format, copy);
  va_end(copy);
  va_end(list);
}

KEEP void sum(int count, ...) {
  va_list list;
  va_start(list, count);
  long whole = 0;
  double fraction = 0;
  for (int i = 0; i < count; i++) whole += va_arg(list, int);
  for (int i = 0; i < 9; i++) fraction += va_arg(list, double);
  printf("sum %ld %g\n", whole, fraction);
}

struct large { long numbers[100]; };
KEEP struct large counting(void) {
  struct large result;
  for (int i = 0; i < 100; i++) result.numbers[i] = i;
  return result;
}
KEEP long consume(struct large copy) {
  for (int i = 1; i < 100; i++) copy.numbers[0] += copy.numbers[i];
  return ((volatile long *)copy.numbers)[0];
}

struct mixed { float real; long whole; };
KEEP struct mixed mix(struct mixed value) { return (struct mixed){value.real / 2, value.whole + 1}; }

KEEP void wide(long a, long b, long c, long d, long e, __int128 spilt, long last) {
  printf("wide %ld %ld %ld\n", (long)(spilt >> 64), (long)spilt, last);
}

KEEP void narrow(signed char a, unsigned char b, short c, _Bool d) { printf("narrow %d %d %d %d\n", a, b, c, d); }
KEEP long double complex conjugate(long double complex z) { return conjl(z); }

typedef int four __attribute__((vector_size(16)));
KEEP four add(four a, four b) { return a + b; }

int main(int count, char **arguments) {
  relay("many %d %d %d %d %d %d %d %d %g %g %g %g %g %g %g %g %g %Lg\n", 1, 2, 3, 4, 5, 6, 7, 8, 0.5, 1.5, 2.5, 3.5, 4.5,
        5.5, 6.5, 7.5, 8.5, 9.25L);
  sum(12, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0.5, 1., 1.5, 2., 2.5, 3., 3.5, 4., 4.5);
  struct large numbers = counting();
  long total = consume(numbers);
  printf("large %ld %ld\n", total, numbers.numbers[0]);
  ldiv_t (*volatile divide)(long, long) = ldiv;
  ldiv_t parts = divide(-17, -5);
  struct mixed mixed = mix((struct mixed){3, 6});
  printf("pair %ld %ld %g %ld\n", parts.quot, parts.rem, mixed.real, mixed.whole);
  wide(0, 0, 0, 0, 0, (__int128)5 << 64 | 6, 9);
  narrow(-3 * count, 200 * count, -30000 * count, count);
  long double complex z = conjugate(1.5L + 2.5L * I);
  printf("complex %Lg %Lg\n", creall(z), cimagl(z));
  four vector = add((four){1, 2, 3, 4}, (four){10, 20, 30, 40});
  printf("vector %d %d %d %d\n", vector[0], vector[1], vector[2], vector[3]);
}
