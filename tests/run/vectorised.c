// Loops that the optimiser vectorises compute what the same loops do when it may not.
// clang: -O3 -fwrapv -ffp-contract=off
// clang-aarch64: -O3 -fwrapv -ffp-contract=off -mcpu=neoverse-n1
// output: 37 loops agree
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 203, BYTES = COUNT * 8 * 4 };

static _Alignas(16) unsigned char left[BYTES], right[BYTES], results[2][BYTES];
static int checked;

static void fill(unsigned char *bytes, int with_floats) {
  for (int at = 0; at < BYTES; at++) bytes[at] = rand() % 4 ? rand() : -(rand() % 2);
  for (int at = 0; with_floats && at < BYTES; at += 4) memcpy(bytes + at, &(float){rand() % 2001 / 8.0 - 125}, 4);
}

typedef void Loop(void *out, const void *a, const void *b, long count);

static void check(Loop *const loops[2], int with_floats) {
  fill(left, with_floats), fill(right, with_floats);
  for (int which = 0; which < 2; which++) loops[which](memset(results[which], 7, BYTES), left, right, COUNT);
  assert(memcmp(results[0], results[1], BYTES) == 0);
  checked++;
}

// `total` is for reductions, and is stored last.
#define DEFINE(attribute, name, Out, In, ...) \
  __attribute__((noinline, attribute)) void name(void *restrict to, const void *one, const void *other, long count) { \
    Out *out = to, total = 0; \
    const In *a = one, *b = other; \
    for (long i = 0; i < count; i++) { __VA_ARGS__; } \
    out[4 * count - 1] = total; \
  }
#define LOOP(name, Out, In, ...) \
  DEFINE(used, name, Out, In, __VA_ARGS__) \
  DEFINE(optnone, name##_plain, Out, In, __VA_ARGS__) \
  __attribute__((constructor)) static void check_##name(void) { check((Loop *[]){name, name##_plain}, (In)0.5 != 0); }

#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))

LOOP(grey, uint8_t, uint8_t, out[i] = (77 * a[3 * i] + 150 * a[3 * i + 1] + 29 * a[3 * i + 2]) >> 8)
LOOP(swap_colours, uint8_t, uint8_t, for (int k = 0; k < 3; k++) out[3 * i + k] = a[3 * i + 2 - k] + k)
LOOP(add_alpha, uint8_t, uint8_t, for (int k = 0; k < 4; k++) out[4 * i + k] = k < 3 ? a[3 * i + k] : b[i])
LOOP(weave, int16_t, int16_t, out[2 * i] = a[i], out[2 * i + 1] = b[i])
LOOP(every_fourth, int64_t, int64_t, out[i] = a[4 * i] - a[4 * i + 3])
LOOP(complex_product, float, float, out[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1],
     out[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i])
LOOP(backwards, int16_t, int16_t, out[i] = a[count - i] ^ b[i])

LOOP(average, uint8_t, uint8_t, out[i] = (a[i] + b[i] + 1) >> 1)
LOOP(signed_average, int16_t, int16_t, out[i] = (a[i] + b[i]) >> 1)
LOOP(blend, uint8_t, uint8_t, out[i] = (a[i] * b[i] + a[i + 1] * (255 - b[i])) / 255)
LOOP(clamp, uint8_t, int16_t, out[i] = MIN(MAX(a[i], 0), 255))
LOOP(clamp_signed, int16_t, int32_t, out[i] = MIN(MAX(a[i], -32768), 32767))
LOOP(saturate, int16_t, int16_t, out[i] = MIN(MAX(a[i] + b[i], -32768), 32767))
LOOP(fixed_product, int16_t, int16_t, out[i] = (a[i] * b[i] + 0x4000) >> 15)
LOOP(high_product, uint32_t, uint32_t, out[i] = (uint64_t)a[i] * b[i] >> 32)
LOOP(divide, int32_t, int32_t, out[i] = a[i] / 7 + b[i] % 16)
LOOP(divide_unsigned, uint16_t, uint16_t, out[i] = a[i] / 10 + b[i] % 7)
LOOP(widen, int64_t, int8_t, out[i] = a[i] + b[i])
LOOP(narrow, uint8_t, uint64_t, out[i] = a[i] >> 3)
LOOP(rotate, uint32_t, uint32_t, out[i] = __builtin_rotateleft32(a[i], 7) + __builtin_bswap32(b[i]))
LOOP(shift, int32_t, int32_t, out[i] = a[i] >> (b[i] & 31))
LOOP(choose, uint8_t, int32_t, out[i] = a[i] > b[i] ? i : 3)
LOOP(to_upper, uint8_t, uint8_t, out[i] = a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i])
LOOP(to_float, float, uint8_t, out[i] = a[i] * 0.25f)
LOOP(to_integer, int16_t, float, out[i] = a[i] * b[i])
LOOP(to_double, double, float, out[i] = (double)a[i] * b[i] + 1)

LOOP(sum, uint32_t, uint8_t, total += a[i])
LOOP(distance, int32_t, uint8_t, total += abs(a[i] - b[i]))
LOOP(dot, int32_t, int16_t, total += a[i] * b[i])
LOOP(dot_bytes, int32_t, int8_t, total += a[i] * b[i])
LOOP(dot_long, uint64_t, uint8_t, total += a[i] * b[i])
LOOP(greatest, int16_t, int16_t, total = MAX(total, a[i]))
LOOP(count_equal, int64_t, uint8_t, total += a[i] == b[i])
LOOP(count_bits, int32_t, uint64_t, total += __builtin_popcountll(a[i]))
LOOP(any, int32_t, float, total |= a[i] < b[i])
LOOP(last_match, int32_t, int32_t, if (a[i] == -1) total = 5)
LOOP(first_match, int64_t, uint8_t, long at = 0; for (; at < 512; at++) if (left[at] == b[i]) break; out[i] = at)

int main(void) { printf("%d loops agree\n", checked); }
