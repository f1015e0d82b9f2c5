// Branches whose targets lie beyond the reach of their fields.
// only: aarch64
// clang: -O2
// output: 36000 0
#include <stdio.h>

#define TEN(x) x x x x x x x x x x
static volatile long count, one = 1;

// A test of one bit reaches 32 KiB.
__attribute__((noinline)) static void past_a_bit(long n) {
    do {
        if (n & 4) { TEN(TEN(TEN(count++; count++; count++; count++;))) }
    } while (--n & 64 ^ 64);
}

int main(void) {
    past_a_bit(19 + one);
    long total = count;
    past_a_bit(3 * one);
    printf("%ld %ld\n", total, count - total);
}
