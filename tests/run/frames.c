// Frames that are dynamic, over-aligned, both, or larger than a page; and unwinding through all of them.
// clang: -O0
// clang: -O2
// clang: -O2 -fstack-clash-protection
// clang: -O2 -fno-omit-frame-pointer
// output: dynamic 36 45
// output: aligned 0 0 36
// output: large 3
// output: scoped 1
// output: unwound 4
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unwind.h>

#define KEEP __attribute__((noinline, weak))

KEEP void escape(void *pointer) {}
KEEP long eight(long a, long b, long c, long d, long e, long f, long g, long h) { return a + b + c + d + e + f + g + h; }
KEEP int misalignment(void *pointer, int align) { return (uintptr_t)pointer % align; }

int main(int, char **);
static void *outermost;
static int depth;
static _Unwind_Reason_Code step(struct _Unwind_Context *context, void *count) {
  ++*(int *)count;
  if ((void *)_Unwind_GetIP(context) == outermost) depth = *(int *)count;
  return _URC_NO_REASON;
}

KEEP void large(void) {
  char buffer[100000];
  buffer[0] = 1, buffer[sizeof buffer - 1] = 2;
  escape(buffer);
  printf("large %d\n", buffer[0] + buffer[sizeof buffer - 1]);
  _Unwind_Backtrace(step, &(int){0});
}

KEEP void aligned(int size) {
  _Alignas(128) char fixed[10];
  char *moving = __builtin_alloca_with_align(size, 256 * 8);
  memset(moving, 1, size);
  printf("aligned %d %d %ld\n", misalignment(fixed, 128), misalignment(moving, 256), eight(1, 2, 3, 4, 5, 6, 7, 8));
  large();
  escape(fixed);
}

KEEP void dynamic(int count) {
  outermost = __builtin_return_address(0);
  int numbers[count], total = 0;
  for (int i = 0; i < count; i++) numbers[i] = i;
  escape(numbers);
  long passed = eight(1, 2, 3, 4, 5, 6, 7, 8);
  for (int i = 0; i < count; i++) total += numbers[i];
  printf("dynamic %ld %d\n", passed, total);
  aligned(1000 * count);
  escape(numbers);
}

KEEP int scoped(int size) {
  uintptr_t places[2];
  for (int round = 0; round < 2; round++) {
    char buffer[size];
    escape(buffer);
    places[round] = (uintptr_t)buffer;
  }
  return places[0] == places[1];
}

int main(int count, char **arguments) {
  dynamic(10 * count);
  printf("scoped %d\nunwound %d\n", scoped(100), depth);
}
