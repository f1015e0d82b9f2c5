// A backtrace taken at every instruction, by single steps, reaches the caller and finds its saved registers.
// only: x86-64
// clang: -O0 -fexceptions -fstack-clash-protection
// clang: -O2 -fexceptions -fstack-clash-protection
// clang: -O2 -fexceptions -fno-omit-frame-pointer
// output: many steps, 0 lost
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <unwind.h>

#define APART __attribute__((noinline))

// Calls `work` with the trap flag set and known numbers in the saved registers.
void trace(void (*work)(void));
extern const char traced[] __attribute__((visibility("hidden")));
asm(".text; trace: .cfi_startproc\n"
    ".irp r, rbx, rbp, r12, r13, r14, r15, rax; push %\\r; .cfi_adjust_cfa_offset 8; .endr\n"
    "mov $103, %ebx; mov $106, %ebp; mov $112, %r12d; mov $113, %r13d; mov $114, %r14d; mov $115, %r15d\n"
    "pushf; orl $0x100, (%rsp); popf; call *%rdi\n"
    "traced: pushf; andl $~0x100, (%rsp); popf\n"
    ".irp r, rax, r15, r14, r13, r12, rbp, rbx; pop %\\r; .endr\n"
    "ret; .cfi_endproc");

static volatile int is_working, steps, lost, sink;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *found) {
    if (_Unwind_GetIP(context) != (uintptr_t)traced) return _URC_NO_REASON;
    static const int SAVED[] = {3, 6, 12, 13, 14, 15};
    int right = 0;
    for (int index = 0; index < 6; index++) right += _Unwind_GetGR(context, SAVED[index]) == 100u + SAVED[index];
    *(int *)found = right == 6;
    return _URC_END_OF_STACK;
}

static void on_step(int signal) {
    int found = 0;
    if (!is_working) return;
    _Unwind_Backtrace(visit, &found);
    steps++, lost += !found;
}

APART static long touch(volatile void *place) { return sink += *(volatile char *)place; }
static long (*volatile unknown)(volatile void *) = touch;

APART static long busy_leaf(volatile long *v) {
    long a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6], h = v[7], i = v[8], j = v[9];
    long k = v[10], l = v[11], m = v[12], n = v[13], o = v[14], p = v[15];
    return (((a * v[0] ^ b) * c ^ d) * e ^ f) * g ^ (((h * i ^ j) * k ^ l) * m ^ n) * o ^ p;
}

APART static long early_exit(long n) {
    if (__builtin_expect(n < 2, 1)) return n;
    long first = unknown(&sink), second = unknown(&sink);
    return n == 2 ? first * second + n : unknown(&sink);
}

APART static long large(void) {
    volatile char pages[20000];
    pages[0] = 0;
    return unknown(pages) + 1;
}

APART static long aligned_and_variable(int count) {
    _Alignas(256) volatile char aligned[8] = {};
    volatile char variable[count];
    variable[0] = 0;
    return unknown(aligned) + unknown(variable) + count;
}

static void release(long *value) { unknown(value); }

APART static long guarded(long n) {
    __attribute__((cleanup(release))) long value = n;
    return unknown(&value) + unknown(&sink);
}

static void work(void) {
    volatile long numbers[16] = {};
    is_working = 1;
    sink = busy_leaf(numbers) + large() + aligned_and_variable(9000 + numbers[0]) + guarded(numbers[1]);
    for (long n = numbers[2]; n < 4; n++) sink = early_exit(n);
    is_working = 0;
}

int main(void) {
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = on_step}, 0);
    trace(work);
    printf("%s steps, %d lost\n", steps > 200 ? "many" : "few", lost);
}
