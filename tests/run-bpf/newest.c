// Atomics, jump tables, the addresses of labels and assembly.
// cpus: v4
// flags: -bpf-min-jump-table-entries=3
#define CHECK(holds) do { if (!(holds)) return __LINE__; } while (0)
#define OPAQUE(value) ({ __auto_type copy = value; asm volatile("" : "+r"(copy)); copy; })
long wide = 5;
unsigned narrow = 0xfffffff0;
unsigned char byte = 200;

static __attribute__((noinline)) int by_table(int number) {
  switch (number) {
  case 4: return OPAQUE(number + 1);
  case 5: return OPAQUE(number * 3);
  case 7: return OPAQUE(number - 9);
  case 8: return OPAQUE(number << 2);
  }
  return 0;
}

static __attribute__((noinline)) int by_label(int number) {
  static const void *const labels[] = {&&even, &&odd};
  const void *volatile last = &&done;
  goto *labels[number & 1];
even: number += 10; goto *last;
odd: number += 20; goto *last;
done: return number;
}

__attribute__((naked, noinline)) long twice(long number) { asm("r0 = r1; r0 += r1; exit"); }

long entry(void) {
  CHECK(__atomic_fetch_sub(&wide, 7, __ATOMIC_SEQ_CST) == 5 && __atomic_exchange_n(&wide, 3, __ATOMIC_RELAXED) == -2);
  __atomic_fetch_or(&narrow, 3, __ATOMIC_RELAXED);
  __atomic_fetch_xor(&wide, 6, __ATOMIC_RELAXED);
  CHECK(__atomic_fetch_and(&narrow, ~1u, __ATOMIC_ACQUIRE) == 0xfffffff3 && __atomic_fetch_max(&wide, 9, __ATOMIC_RELAXED) == 5);
  CHECK(!__sync_bool_compare_and_swap(&narrow, 2, 1) && __sync_bool_compare_and_swap(&narrow, OPAQUE(-14l), 1));
  __atomic_store_n(&wide, -1, __ATOMIC_RELEASE);
  CHECK(__atomic_load_n(&byte, __ATOMIC_ACQUIRE) == 200 && __atomic_load_n(&wide, __ATOMIC_RELAXED) == -1 && narrow == 1);
  CHECK(by_table(OPAQUE(5)) == 15 && by_table(OPAQUE(6)) == 0 && by_table(OPAQUE(8)) == 32 && !by_table(OPAQUE(-1)));
  CHECK(by_label(OPAQUE(2)) == 12 && by_label(OPAQUE(3)) == 23 && twice(21) == 42);
  int sum = 1, cell = 4;
  asm("r1 = 3; 1: %0 += %2; r1 -= 1; if r1 s> 0 goto 1b; w1 = *(u32 *)%1; %0 += w1" : "+&w"(sum) : "m"(cell), "i"(-5) : "r1");
  CHECK(sum == -10);
  asm goto("if %0 & 2 goto %l1" : : "r"(OPAQUE(6l)) : : taken);
  return __LINE__;
taken:
  return 0;
}
