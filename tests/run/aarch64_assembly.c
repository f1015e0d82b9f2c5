// Constraints and modifiers of inline assembly, and the target's scalar intrinsics.
// only: aarch64
// clang: -O0 -march=armv8-a+crc
// clang: -O2 -march=armv8-a+crc
// output: numbers f0f0f0f0f0f00e0f 305397760 -2
// output: memory 8 9, floats 3.0 4.5 1.5 16
// output: flags 1 0, named 42 43, symbol 7, jumps 1 0
// output: intrinsics bd8e2865 29 11 1 1
#include <arm_acle.h>
#include <stdio.h>

#define APART __attribute__((noinline))
static volatile long one = 1;
__attribute__((visibility("hidden"))) long table[2] = {6, 7};

APART static int is_odd(long n) {
    asm goto("tbnz %0, #0, %l[odd]" :: "r"(n) :: odd);
    return 0;
odd:
    return 1;
}

APART static int is_less(long a, long b) {
    int less;
    asm("cmp %1, %2" : "=@cclt"(less) : "r"(a), "r"(b));
    return less;
}

// Neither register is ever allocated, and the second holds the way back.
APART static long through_named(long n, long *other) {
    register long scratch asm("x16") = n, link asm("x30") = n;
    asm("add %0, %0, #41; add %1, %1, #42" : "+r"(scratch), "+r"(link));
    *other = link;
    return scratch;
}

int main(void) {
    unsigned long value = one, wide;
    unsigned word;
    asm("add %0, %0, %1; add %0, %0, %2; orr %w0, %w0, %3; eor %0, %0, %4; add %0, %0, %x5"
        : "+r"(value) : "I"(4095), "J"(-3841), "K"(0xfe00), "L"(0xf0f0f0f0f0f0f0f0), "rZ"(0l));
    asm("mov %w0, %2; mov %1, %3" : "=r"(word), "=r"(wide) : "M"(0x12340000), "N"(-2l));
    printf("numbers %lx %u %ld\n", value, word, wide);

    long cell = 5, old, other;
    asm volatile("1: ldxr %0, %2; add %0, %0, #3; stxr %w1, %0, %2; cbnz %w1, 1b" : "=&r"(old), "=&r"(word), "+Q"(cell));
    asm("str %1, %0" : "=m"(other) : "r"(old + 1));
    double root;
    float sum;
    _Float16 half = one;
    int lanes __attribute__((vector_size(16))) = {1, 2, 3, 4};
    asm("fsqrt %d0, %d1" : "=w"(root) : "w"(8.0 + one));
    asm("fadd %s0, %s1, %s1" : "=w"(sum) : "w"(2.25f * one));
    asm("orr %w0, %w0, #0x200" : "+r"(half));
    asm("mul %0.4s, %0.4s, %0.4s" : "+x"(lanes) :: "v0", "d8", "x19");
    printf("memory %ld %ld, floats %.1f %.1f %.1f %d\n", cell, other, root, sum, (double)half, lanes[3]);

    long named = through_named(one, &other), loaded;
    asm("adrp %0, %1; ldr %0, [%0, :lo12:%1]" : "=r"(loaded) : "S"(&table[1]));
    printf("flags %d %d, named %ld %ld, symbol %ld, jumps %d %d\n", is_less(-one, 0), is_less(one, 0), named, other, loaded,
           is_odd(one), is_odd(one + 1));

    unsigned short count = 10;
    __int128 pair = -1;
    while (__builtin_arm_stlex(__builtin_arm_ldaex(&count) + 1, &count)) {}
    while (__builtin_arm_strex(__builtin_arm_ldrex(&pair) + 2, &pair)) {}
    __builtin_arm_clrex(), __yield(), __dmb(11), __isb(15), __pld(&count);
    printf("intrinsics %x %u %d %d %d\n", __crc32cd(__crc32b(0, one), 2), __cls(one + 2), count, pair == 1,
           __arm_rsr64("tpidr_el0") == (unsigned long)__builtin_thread_pointer());
}
