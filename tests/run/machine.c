// What reaches the machine's own state: segments, named registers, counters, far jumps and pairs of words.
// only: x86-64
// clang: -O0 -mcx16
// clang: -O2 -mcx16
// output: segment 1 1 7 8
// output: registers 1 1 1
// output: counter 1
// output: jumped 1 42
// output: pairs 0 1 3:5 4:4 4:4
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))
register uintptr_t stack_pointer asm("rsp");
static __thread int own[4] = {5, 6, 7};
static void *buffer[5];
static volatile int zero;

APART static void leap(void) {
    asm volatile("mov $-1, %%ebx; mov $-1, %%r12d" ::: "rbx", "r12");
    __builtin_longjmp(buffer, 1);
}

APART static int land(void) {
    if (__builtin_setjmp(buffer)) return 1;
    leap();
    return 0;
}

APART static void pairs(void) {
    static unsigned __int128 pair = (unsigned __int128)1 << 64 | 2;
    unsigned __int128 expected = zero, next = (unsigned __int128)3 << 64 | 5;
    int first = __atomic_compare_exchange_n(&pair, &expected, next, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    int second = __atomic_compare_exchange_n(&pair, &expected, next, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    unsigned __int128 old = __atomic_fetch_add(&pair, UINT64_MAX, __ATOMIC_SEQ_CST);
    unsigned __int128 now = __atomic_load_n(&pair, __ATOMIC_SEQ_CST);
    __atomic_store_n(&pair, now, __ATOMIC_SEQ_CST);
    printf("pairs %d %d", first, second);
    unsigned __int128 all[] = {old, now, pair};
    for (int index = 0; index < 3; index++) printf(" %ld:%ld", (long)(all[index] >> 64), (long)all[index]);
    puts("");
}

int main(void) {
    char *thread = __builtin_thread_pointer(), *by_assembly;
    asm("mov %1, %0" : "=r"(by_assembly) : "m"(*(char *__seg_fs *)16));
    __seg_fs volatile int *numbers = (__seg_fs int *)((char *)own - thread);
    numbers[3 + zero] = numbers[2] + 1;
    printf("segment %d %d %d %d\n", *(char *__seg_fs *)16 == thread, by_assembly == thread, numbers[2 + zero],
           *(volatile int *)&own[3]);

    volatile char local;
    asm volatile("" : "+r"(stack_pointer));
    __builtin_unwind_init();
    char *above = __builtin_dwarf_cfa();
    printf("registers %d %d %d\n", (uintptr_t)&local - stack_pointer < 4096, above > &local,
           ((void **)above)[-1] == __builtin_return_address(0));

    unsigned long long start = __builtin_readcyclecounter();
    printf("counter %d\n", __builtin_readcyclecounter() - start < 1ull << 40 && start > 0);
    int kept = 42 + zero;
    printf("jumped %d %d\n", land(), kept);
    pairs();
}
