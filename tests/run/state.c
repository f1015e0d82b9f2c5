// The intrinsics on the processor's state, and the idioms of BMI, on any processor that has them.
// only: x86-64
// clang: -O0 -march=x86-64-v3
// clang: -O2 -march=x86-64-v3
// output: ok
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <x86intrin.h>

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d\n", __LINE__), exit(1)))

static volatile float two_and_a_half = 2.5f;
static volatile uint64_t bits = 0xf0f0f0f0f0f0f0f0, count = 12;

int main(void) {
  unsigned processor, before = _mm_getcsr();
  uint64_t start = __rdtsc();
  _mm_pause(), _mm_lfence(), _mm_sfence(), _mm_mfence(), _mm_clflush(&before);
  CHECK(start >> 16 != 0 && __rdtscp(&processor) >> 48 == start >> 48);
  CHECK((_xgetbv(0) & 7) == 7);

  _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
  volatile int up = _mm_cvtss_si32(_mm_set_ss(two_and_a_half));
  _mm_setcsr(before);
  CHECK(up == 3 && _mm_cvtss_si32(_mm_set_ss(two_and_a_half)) == 2);

  unsigned long long low, high;
  CHECK(_addcarry_u64(_addcarry_u64(0, bits, bits, &low), 1, -2, &high) == 1 && low == bits << 1 && high == 0);

  uint64_t x = bits, n = count;
  uint32_t y = bits;
  CHECK((x & (x - 1)) == 0xf0f0f0f0f0f0f0e0 && (y & -y) == 0x10 && (x ^ (x - 1)) == 0x1f);
  CHECK((x & ((1ull << n) - 1)) == 0xf0 && (~x & n) == 12 && (int32_t)y >> (n & 31) == (int32_t)0xffff0f0f);
  CHECK((y << 5 | y >> 27) == 0x1e1e1e1e && x << (uint8_t)n == 0x0f0f0f0f0f0f0000);
  puts("ok");
}
