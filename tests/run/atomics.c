// Atomic operations from several threads at once.
// output: 400000 -400000 128 400000 200000.0 400000
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_long added;
static atomic_int subtracted, swapped;
static atomic_uchar wrapped;
static _Atomic double halves;
static atomic_flag lock;
static long guarded;

static void *work(void *unused) {
  for (int i = 0; i < 100000; i++) {
    added++, subtracted--, wrapped++, halves += 0.5;
    for (int old = swapped; !atomic_compare_exchange_weak(&swapped, &old, old + 1);) {}
    while (atomic_flag_test_and_set(&lock)) sched_yield();
    guarded++;
    atomic_thread_fence(memory_order_seq_cst);
    atomic_flag_clear(&lock);
  }
  return 0;
}

int main(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, 0);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
  printf("%ld %d %d %d %.1f %ld\n", (long)added, (int)subtracted, (int)wrapped, (int)swapped, (double)halves, guarded);
}
