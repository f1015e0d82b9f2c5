// Each convention passes its arguments, and keeps the registers that it promises to.
// only: x86-64
// output: most 0 all 0 cold 0 windows 0 none 0 every 0
// output: none 1496
// output: windows 1 2.5 3 4.5 5 6.5 7 30 8 9.5
// output: variadic 24.5 24.5
// output: result 1 2 3 4
// output: interpreted 500000500000
// output: forwarded 4 15 9
#include <stdio.h>

#define APART __attribute__((noinline))
typedef float Floats __attribute__((vector_size(16)));
typedef struct { long words[4]; } Large;
static volatile int zero;

// Overwrites every register that a call may.
APART void spoil(void) {
    asm volatile(".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbx, r12, r13, r14, r15; mov $-1, %%\\r; .endr\n"
                 ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15; pcmpeqd %%xmm\\n, %%xmm\\n; .endr"
                 ::: "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "rbx", "r12", "r13", "r14", "r15");
}
__attribute__((preserve_most)) void most(void) { spoil(); }
__attribute__((preserve_all)) void all(void) { spoil(); }
__attribute__((ms_abi)) void windows(void) { spoil(); }
__attribute__((preserve_none)) APART void none(void) { asm volatile("mov $-1, %%ebx; mov $-1, %%r13d" ::: "rbx", "r13"); }
void through_none(void) { none(); }
__attribute__((no_caller_saved_registers)) void every(void) { asm volatile("mov $-1, %%r11; mov $-1, %%eax" ::: "r11", "rax"); }
__attribute__((cold)) void cold(void) { spoil(); }

// Defines a function that clears some registers, calls its argument, and returns all their bits.
#define CHECKER(name, general, vectors) \
    long name(void *function); \
    asm(".text; " #name ": .irp r, rbx, rbp, r12, r13, r14, r15; push %\\r; .endr; sub $40, %rsp; mov %rdi, %rbp\n" \
        ".irp r, " general "; xor %\\r, %\\r; .endr\n .irp n, " vectors "; .ifnb \\n; pxor %xmm\\n, %xmm\\n; .endif; .endr\n" \
        "call *%rbp; xor %ebp, %ebp\n .irp r, " general "; or %\\r, %rbp; .endr\n" \
        ".irp n, " vectors "; .ifnb \\n; movq %xmm\\n, %rax; or %rax, %rbp; .endif; .endr\n" \
        "mov %rbp, %rax; add $40, %rsp; .irp r, r15, r14, r13, r12, rbp, rbx; pop %\\r; .endr; ret")
#define USUAL "rbx, r12, r13, r14, r15"
#define MOST USUAL ", rax, rcx, rdx, rsi, rdi, r8, r9, r10"
CHECKER(check_usual, USUAL, "");
CHECKER(check_most, MOST, "");
CHECKER(check_every, MOST ", r11", "");
CHECKER(check_all, MOST, "0, 1, 7, 8, 15");
CHECKER(check_windows, USUAL ", rsi, rdi", "6, 7, 8, 15");

__attribute__((preserve_none)) APART long many(long a, char b, long c, int d, long e, long f, short g, long h, long i,
                                               long j, long k, long l, long m, long n, double o, long p) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l + 13 * m +
           14 * n + 15 * (long)o + 16 * p;
}

__attribute__((ms_abi)) APART void mixed(int a, double b, Large c, float d, long e, double f, Floats g, Large h, char i,
                                         long double j) {
    printf("windows %d %g %ld %g %ld %g %g %ld %d %Lg\n", a, b, c.words[2], d, e, f, g[3], h.words[3], i, j);
}

__attribute__((ms_abi)) APART void alternating(int count, ...) {
    __builtin_ms_va_list lists[2];
    __builtin_ms_va_start(lists[0], count);
    __builtin_ms_va_copy(lists[1], lists[0]);
    double sums[2] = {};
    for (int list = 0; list < 2; list++)
        for (int index = 0; index < count; index++)
            sums[list] += index % 2 ? __builtin_va_arg(lists[list], int) : __builtin_va_arg(lists[list], double);
    printf("variadic %g %g\n", sums[0], sums[1]);
}

__attribute__((ms_abi)) APART Large large(long a, long b, long c, long d) { return (Large){{a, b, c, d}}; }

typedef __attribute__((preserve_none)) long Step(long, long);
static Step add, finish;
static Step *volatile steps[] = {finish, add};
static __attribute__((preserve_none)) long finish(long count, long sum) { return sum; }
static __attribute__((preserve_none)) long add(long count, long sum) {
    __attribute__((musttail)) return steps[count > 1](count - 1, sum + count);
}

APART Large swapped(Large first, Large second, long depth) {
    if (depth == 0) return (Large){{first.words[3], second.words[0] + second.words[3], 9}};
    __attribute__((musttail)) return swapped(first, second, depth - 1);
}

int main(void) {
    printf("most %ld all %ld cold %ld windows %ld none %ld every %ld\n", check_most(most), check_all(all),
           check_usual(cold), check_windows(windows), check_usual(through_none), check_every(every));
    printf("none %ld\n", many(1 + zero, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16));
    mixed(1 + zero, 2.5, (Large){{1, 2, 3}}, 4.5f, 5, 6.5, (Floats){0, 0, 0, 7}, (Large){{0, 0, 0, 30}}, 8, 9.5L);
    alternating(6, 1.5, 2, 3.5, 4, 5.5, 8);
    Large result = large(1 + zero, 2, 3, 4);
    printf("result %ld %ld %ld %ld\n", result.words[0], result.words[1], result.words[2], result.words[3]);
    printf("interpreted %ld\n", add(1000000 + zero, 0));
    result = swapped(result, (Large){{7, 0, 0, 8}}, 1000000 + zero);
    printf("forwarded %ld %ld %ld\n", result.words[0], result.words[1], result.words[2]);
}
