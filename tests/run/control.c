// Switches of each shape, computed goto, setjmp, and loops that swap their variables.
// output: dense 1 20 300 300 -1 5000 7 -1
// output: sparse 1 2 3 4 5 6 0 0
// output: bytes 1 2 3 0
// output: bits 1 0 2 0 0
// output: threaded 42
// output: label distance works
// output: jumped back with 7, kept 1234
// output: fibonacci 12586269025
#include <limits.h>
#include <setjmp.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))
static volatile int effect;

KEEP int dense(int x) {
  switch (x) {
  case -2: return effect = 1;
  case -1: effect++; return 20;
  case 0: case 1: effect += 2; return 300;
  case 3: effect--; return 5000;
  case 4: effect ^= 1; return 7;
  default: return -1;
  }
}

KEEP int sparse(long x) {
  switch (x) {
  case LONG_MIN: return 1;
  case -1000: return 2;
  case 7: return 3;
  case 1l << 32: return 4;
  case 100 ... 140: return 5;
  case LONG_MAX: return 6;
  }
  return 0;
}

KEEP int bytes(signed char x) {
  switch (x) {
  case -128: return 1;
  case -1: return 2;
  case 127: return 3;
  }
  return 0;
}

KEEP int bits(int x) {
  switch (x) {
  case 1: case 3: case 5: return effect = 1;
  case 40: case 50: case 62: effect++; return 2;
  }
  return 0;
}

KEEP int threaded(const unsigned char *code) {
  static const void *handlers[] = {&&add, &&twice, &&stop};
  int value = 0;
  goto *handlers[*code++];
add: value += *code++; goto *handlers[*code++];
twice: value *= 2; goto *handlers[*code++];
stop: return value;
}

KEEP const char *relative(int which) {
  static const int distances[] = {&&first - &&first, &&second - &&first};
  goto *(&&first + distances[which]);
first: return "fails";
second: return "works";
}

static jmp_buf point;
KEEP void leave(int value) { longjmp(point, value); }

KEEP long fibonacci(int n) {
  long a = 0, b = 1;
  while (n--) { long next = a + b; a = b; b = next; }
  return a;
}

int main(int count, char **arguments) {
  printf("dense");
  for (int x = -2; x <= 5; x++) printf(" %d", dense(x));
  printf("\nsparse");
  long probes[] = {LONG_MIN, -1000, 7, 1l << 32, 120, LONG_MAX, 141, 0};
  for (int i = 0; i < 8; i++) printf(" %d", sparse(probes[i]));
  printf("\nbytes %d %d %d %d\n", bytes(-128), bytes(-1), bytes(127), bytes(0));
  printf("bits %d %d %d %d %d\n", bits(3), bits(35), bits(50), bits(18), bits(67));
  printf("threaded %d\n", threaded((const unsigned char[]){0, 10, 1, 0, 1, 1, 2}));
  printf("label distance %s\n", relative(count));
  int kept = 1233 + count;
  switch (setjmp(point)) {
  case 0: leave(7);
  case 7: printf("jumped back with 7, kept %d\n", kept);
  }
  printf("fibonacci %ld\n", fibonacci(49 + count));
}
