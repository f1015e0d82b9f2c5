// Each pattern of shuffle, beside a loop that picks the same lanes. -1 picks any.
// clang: -O1
#include <stdint.h>
#include <stdio.h>

static int failures;

#define CHECK(T, ...)                                                                   \
  {                                                                                     \
    typedef T Vector __attribute__((vector_size(16)));                                  \
    static const int picks[] = {__VA_ARGS__};                                           \
    volatile union { Vector vectors[3]; T lanes[48 / sizeof(T)]; uint8_t bytes[48]; } u; \
    for (int i = 0; i < 32; i++) u.bytes[i] = 7 * i + 100;                              \
    u.vectors[2] = __builtin_shufflevector(u.vectors[0], u.vectors[1], __VA_ARGS__);    \
    for (int i = 0; i < 16 / sizeof(T); i++)                                            \
      if (picks[i] >= 0 && u.lanes[32 / sizeof(T) + i] != u.lanes[picks[i]])            \
        failures += printf("line %d, lane %d\n", __LINE__, i);                          \
  }

int main(void) {
  CHECK(uint64_t, 0, 0)
  CHECK(uint64_t, 1, 1)
  CHECK(uint64_t, 1, 0)
  CHECK(uint64_t, 0, 2)
  CHECK(uint64_t, 3, 1)
  CHECK(uint64_t, 1, 3)
  CHECK(uint64_t, 1, 2)
  CHECK(uint64_t, 1, -1)
  CHECK(uint64_t, 2, 1)
  CHECK(uint64_t, 0, 3)
  CHECK(uint64_t, 2, 3)
  CHECK(uint64_t, -1, 3)
  CHECK(uint32_t, 0, 0, 0, 0)
  CHECK(uint32_t, 3, 3, 3, 3)
  CHECK(uint32_t, 3, 2, 1, 0)
  CHECK(uint32_t, 0, 4, 1, 5)
  CHECK(uint32_t, 6, 2, 7, 3)
  CHECK(uint32_t, 0, 2, 4, 6)
  CHECK(uint32_t, 1, 3, 5, 7)
  CHECK(uint32_t, 3, 4, 5, 6)
  CHECK(uint32_t, 1, 2, 3, 0)
  CHECK(uint32_t, 1, 2, 3, -1)
  CHECK(uint32_t, 4, 1, 2, 3)
  CHECK(uint32_t, 0, 5, 2, 7)
  CHECK(uint32_t, 1, 0, 3, 2)
  CHECK(uint32_t, 1, 1, 3, 3)
  CHECK(uint32_t, 6, 2, 3, 2)
  CHECK(uint32_t, -1, -1, 0, 0)
  CHECK(uint16_t, 0, 0, 0, 0, 0, 0, 0, 0)
  CHECK(uint16_t, 7, 7, 7, 7, 7, 7, 7, 7)
  CHECK(uint16_t, 7, 6, 5, 4, 3, 2, 1, 0)
  CHECK(uint16_t, 0, 8, 1, 9, 2, 10, 3, 11)
  CHECK(uint16_t, 12, 4, 13, 5, 14, 6, 15, 7)
  CHECK(uint16_t, 0, 2, 4, 6, 8, 10, 12, 14)
  CHECK(uint16_t, 1, 3, 5, 7, 9, 11, 13, 15)
  CHECK(uint16_t, 7, 8, 9, 10, 11, 12, 13, 14)
  CHECK(uint16_t, 1, 2, 3, 4, 5, 6, 7, 0)
  CHECK(uint16_t, 1, 2, 3, 4, 5, 6, 7, -1)
  CHECK(uint16_t, 8, 1, 2, 3, 4, 5, 6, 7)
  CHECK(uint16_t, 0, 9, 2, 11, 4, 13, 6, 15)
  CHECK(uint16_t, 1, 0, 3, 2, 5, 4, 7, 6)
  CHECK(uint16_t, 7, 6, 6, 6, 7, 2, 5, 1)
  CHECK(uint16_t, 1, 4, 15, 6, 8, 13, 9, 13)
  CHECK(uint16_t, 12, -1, -1, -1, -1, 6, -1, 2)
  CHECK(uint8_t, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
  CHECK(uint8_t, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15)
  CHECK(uint8_t, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
  CHECK(uint8_t, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
  CHECK(uint8_t, 24, 8, 25, 9, 26, 10, 27, 11, 28, 12, 29, 13, 30, 14, 31, 15)
  CHECK(uint8_t, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30)
  CHECK(uint8_t, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31)
  CHECK(uint8_t, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30)
  CHECK(uint8_t, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0)
  CHECK(uint8_t, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, -1)
  CHECK(uint8_t, 16, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
  CHECK(uint8_t, 0, 17, 2, 19, 4, 21, 6, 23, 8, 25, 10, 27, 12, 29, 14, 31)
  CHECK(uint8_t, 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14)
  CHECK(uint8_t, 15, 2, 11, 2, 13, 4, 0, 9, 13, 13, 3, 1, 1, 12, 10, 8)
  CHECK(uint8_t, 15, 2, 19, 0, 4, 6, 2, 12, 26, 18, 16, 9, 2, 21, 20, 23)
  CHECK(uint8_t, 8, 24, -1, 17, 15, 27, 19, 0, -1, -1, 3, 29, 22, -1, -1, 23)
  printf("%d failures\n", failures);
  // output: 0 failures
}
