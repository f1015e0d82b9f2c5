// An overflow is caught before the function returns, in every shape of frame.
// clang-aarch64: -O0 -fstack-protector -mbranch-protection=standard
// clang-x86-64: -O0 -fstack-protector -fcf-protection
// clang-x86-64: -O2 -fstack-protector-strong -fcf-protection -fno-omit-frame-pointer
// clang: -O2 -fstack-protector-all
// output: plain: fine, caught
// output: aligned: fine, caught
// output: variable: fine, caught
#include <setjmp.h>
#include <stdio.h>

#define APART __attribute__((noinline))
static jmp_buf escape;
static volatile int length = 24;

APART __attribute__((no_stack_protector)) void __stack_chk_fail(void) { longjmp(escape, 1); }

// An overflow goes on up to the guard, and changes only that.
APART static void fill(volatile char *buffer, int overflows) {
#ifdef __x86_64__
    long guard = *(__seg_fs long *)0x28;
#else
    extern long __stack_chk_guard;
    long guard = __stack_chk_guard;
#endif
    for (int index = 0; index < length; index++) buffer[index] = 1;
    volatile long *word = (volatile long *)buffer;
    while (overflows && *word != guard) word++;
    *word ^= overflows;
}

APART static void plain(int overflows) { _Alignas(8) char buffer[24]; fill(buffer, overflows); }
APART static void aligned(int overflows) { _Alignas(64) char buffer[24]; fill(buffer, overflows); }
APART static void variable(int overflows) { char buffer[length]; fill(buffer, overflows); }

// Earlier frames' guards would be found first.
APART __attribute__((no_stack_protector)) static void wipe(void) {
    volatile long words[64];
    for (int index = 0; index < 64; index++) words[index] = 0;
}

static void try(const char *name, void (*function)(int)) {
    function(0);
    printf("%s: fine, ", name);
    if (setjmp(escape)) puts("caught"); else wipe(), function(1), puts("missed");
}

int main(void) {
    try("plain", plain);
    try("aligned", aligned);
    try("variable", variable);
}
