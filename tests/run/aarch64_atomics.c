// Every atomic operation at every size: by exclusive loops, by the runtime's routines and by LSE.
// only: aarch64
// clang: -O0 -mno-outline-atomics
// clang: -O2 -mno-outline-atomics
// clang: -O2 -moutline-atomics
// clang: -O2 -march=armv8.3-a
// output: 0 wrong
#include <stdio.h>

static int wrong;
static volatile long inputs[] = {0, 1, -1, 0x7f, 0x80, 0x8000, -0x123456789abcdef, 0x7fffffff};

// The neighbours must stay as they are.
#define CHECK(call, after) do { \
        cells[1] = a; \
        wrong += (call) != a || cells[1] != (__typeof__(a))(after) || cells[0] != 5 || cells[2] != 6; \
    } while (0)

#define TEST(name, type, order, failure) \
    __attribute__((noinline)) static void name(__int128 left, __int128 right) { \
        type a = left, b = right, cells[3] = {5, 0, 6}, *cell = &cells[1], expected; \
        CHECK(__atomic_exchange_n(cell, b, order), b); \
        CHECK(__atomic_fetch_add(cell, b, order), (unsigned __int128)a + b); \
        CHECK(__atomic_fetch_sub(cell, b, order), (unsigned __int128)a - b); \
        CHECK(__atomic_fetch_and(cell, b, order), a & b); \
        CHECK(__atomic_fetch_nand(cell, b, order), ~(a & b)); \
        CHECK(__atomic_fetch_or(cell, b, order), a | b); \
        CHECK(__atomic_fetch_xor(cell, b, order), a ^ b); \
        CHECK(__atomic_fetch_min(cell, b, order), a < b ? a : b); \
        CHECK(__atomic_fetch_max(cell, b, order), a > b ? a : b); \
        CHECK(__atomic_load_n(cell, failure), a); \
        CHECK((__atomic_store_n(cell, b, __ATOMIC_RELEASE), a), b); \
        expected = b; \
        CHECK((wrong += __atomic_compare_exchange_n(cell, &expected, 9, 0, order, failure) != (a == b), expected), \
              a == b ? 9 : a); \
    }

TEST(signed8, signed char, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
TEST(unsigned8, unsigned char, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)
TEST(signed16, short, __ATOMIC_RELEASE, __ATOMIC_RELAXED)
TEST(unsigned16, unsigned short, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
TEST(signed32, int, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)
TEST(unsigned32, unsigned, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
TEST(signed64, long, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
TEST(unsigned64, unsigned long, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)
TEST(signed128, __int128, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
TEST(unsigned128, unsigned __int128, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

int main(void) {
    void (*const tests[])(__int128, __int128) = {
        signed8, unsigned8, signed16, unsigned16, signed32, unsigned32, signed64, unsigned64, signed128, unsigned128,
    };
    for (int test = 0; test < 10; test++)
        for (int pair = 0; pair < 64; pair++) tests[test](inputs[pair / 8], inputs[pair % 8]);
    printf("%d wrong\n", wrong);
}
