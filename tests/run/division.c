// Division by constants agrees with the processor's, at every width, around every edge.
// clang: -O2
#include <stdint.h>
#include <stdio.h>

static int failures;

// Small numbers, then those around the powers of two and the divisor's last multiples, then scattered ones.
__attribute__((noinline)) static uint64_t dividend(int index, uint64_t divisor, int bits) {
  uint64_t nearby = index % 3 - 1, top = UINT64_MAX >> (64 - bits);
  if (index < 600) return index - 300;
  if (index < 792) return (1ull << (index / 3 % 64)) + nearby;
  if (index < 795) return top / (divisor & top) * divisor + nearby;
  if (index < 798) return top / 2 / (divisor & top) * divisor + nearby;
  return index * 0x9e3779b97f4a7c15 >> index % 40;
}

#define CHECK(T, D)                                                             \
  _Pragma("nounroll") for (int i = 0; i < 2000; i++) {                          \
    volatile T divisor = (T)(D), given = dividend(i, (T)(D), 8 * sizeof(T));    \
    T x = given, quotient = x / divisor, remainder = x % divisor;               \
    T __attribute__((vector_size(16))) lanes = (typeof(lanes)){0} + given;      \
    volatile typeof(lanes) all = lanes, quotients = all / (T)(D);               \
    if (given / (T)(D) != quotient || given % (T)(D) != remainder || quotients[1] != quotient) \
      failures += printf(#T " %lld by " #D "\n", (long long)x);                 \
  }
#define SMALL(T) CHECK(T, 2) CHECK(T, 3) CHECK(T, 7) CHECK(T, 10) CHECK(T, 14) CHECK(T, 15) CHECK(T, 64) CHECK(T, 127) \
  CHECK(T, -2) CHECK(T, -3) CHECK(T, -7) CHECK(T, -128)
#define LARGE(T) CHECK(T, 641) CHECK(T, 1000000007) CHECK(T, INT32_MAX) CHECK(T, INT32_MIN)

struct record { char bytes[56]; };
__attribute__((noinline)) long distance(struct record *from, struct record *to) { return to - from; }

int main(void) {
  SMALL(int8_t) SMALL(uint8_t) SMALL(int16_t) SMALL(uint16_t)
  SMALL(int32_t) SMALL(uint32_t) SMALL(int64_t) SMALL(uint64_t)
  LARGE(int32_t) LARGE(uint32_t) LARGE(int64_t) LARGE(uint64_t)
  CHECK(int64_t, INT64_MAX) CHECK(uint64_t, INT64_MAX) CHECK(int64_t, INT64_MIN)
  static struct record records[9];
  struct record *volatile first = records, *volatile last = records + 8;
  printf("%d failures, %ld %ld\n", failures, distance(first, last), distance(last, first));
  // output: 0 failures, 8 -8
}
