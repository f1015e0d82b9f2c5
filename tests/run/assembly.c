// Inline assembly's constraints, labels and sections.
// only: x86-64
// output: ties 2 3 1 10
// output: crowded 91 78
// output: goto 11 -5 12 3
// output: places 7 42 9 4609434218613702656 1.5 258
// output: x87 3 8 1024
// output: wide 1 18446744073709551614 1
// output: alternative 6 6 21
// output: symbols 42 5 77 3
#include <stdio.h>

#define APART __attribute__((noinline))
static volatile long one = 1;

static APART void ties(void) {
  long a = one, b = 2 * one, c = 3 * one, d = 5 * one, five = d;
  asm("xchg %0, %1; xchg %1, %2" : "+r"(a), "+r"(b), "+r"(c));
  asm("neg %0; add %1, %0; add %1, %0; add %1, %0" : "+&r"(d) : "r"(five));
  printf("ties %ld %ld %ld %ld\n", a, b, c, d);
}

static APART void crowded(void) {
  long a = one, b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5, g = a + 6, h = a + 7, i = a + 8, j = a + 9,
       k = a + 10, l = a + 11, m = a + 12, sum;
  asm(".irp r, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13; add \\r, %0; .endr"
      : "=r"(sum)
      : "0"(a), "r"(b), "r"(c), "r"(d), "r"(e), "r"(f), "r"(g), "r"(h), "r"(i), "r"(j), "r"(k), "r"(l), "r"(m));
  asm volatile(".irp r, ax, bx, cx, dx, si, di, 8, 9, 10, 11, 12, 13, 14; xor %%r\\r, %%r\\r; .endr; add %0, %%rax"
               :: "r"(a) : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14");
  printf("crowded %ld %ld\n", sum, a + b + c + d + e + f + g + h + i + j + k + l);
}

static APART long jump(long x) {
  long result = 3;
  asm goto("test %0, %0; jz %l[out]; js %l[negative]; add $10, %0" : "+r"(x) :: "cc" : negative, out);
  result = x;
out:
  return result;
negative:
  return -5;
}

static APART void places(void) {
  long cell = 5 * one, either, bits, pair[2] = {0, 9};
  int high = 0x102;
  double real = 1.5 * one, back;
  asm("addq $2, %0" : "+rm"(cell));
  asm("movq %1, %0" : "=g"(either) : "g"(42));
  asm("movq %H1, %0" : "=r"(pair[0]) : "o"(pair));
  asm("movq %1, %0" : "=r"(bits) : "r"(real));
  asm("movq %1, %0" : "=r"(back) : "x"(bits));
  asm("xchg %h0, %b0; xchg %b0, %h0" : "+Q"(high));
  printf("places %ld %ld %ld %ld %g %d\n", cell, either, pair[0], bits, back, high);
}

static APART void x87(void) {
  long double root, scaled;
  double sum;
  for (int round = 0; round < 9; round++) {
    asm volatile("fsqrt" : "=t"(root) : "0"(9.0L * one));
    asm volatile("fadd %2, %0" : "=t"(sum) : "0"(3.0 * one), "f"(5.0));
    asm volatile("fscale; fstp %%st(1)" : "=t"(scaled) : "0"(1.0L), "u"(10.0L) : "st(1)");
  }
  printf("x87 %Lg %g %Lg\n", root, sum, scaled);
}

static APART void wide(void) {
  unsigned long low = -one, high;
  _Bool carry;
  asm("mulq %3" : "+a"(low), "=d"(high), "=@ccc"(carry) : "rm"(2 * one));
  printf("wide %lu %lu %d\n", high, low, carry);
}

// The Linux kernel's way to leave room for a longer replacement.
static APART void alternative(void) {
  long room, replacement, value = 20;
  asm("661: inc %2\n662: .skip -(((665f - 664f) - (662b - 661b)) > 0) * ((665f - 664f) - (662b - 661b)), 0x90\n663:\n"
      ".pushsection .replacements, \"ax\"\n664: jmp 665f; xchg %%ax, %%ax; ud2\n665:\n.popsection\n"
      "mov $663b - 661b, %0; mov $665b - 664b, %1"
      : "=r"(room), "=r"(replacement), "+r"(value));
  printf("alternative %ld %ld %ld\n", room, replacement, value);
}

static __attribute__((used)) int hidden = 77;
__attribute__((visibility("hidden"))) long twice(long);
asm(".intel_syntax\ntwice: .cfi_startproc\n push rdi; .cfi_adjust_cfa_offset 8; pop rax; .cfi_adjust_cfa_offset -8\n"
    "add rax, rdi; ret\n.cfi_endproc\n.macro three to; mov $3, \\to; .endm");
static __attribute__((naked, noinline)) long successor(long x) { asm("lea 1(%rdi), %rax; ret"); }

int main(void) {
  int value, three;
  ties();
  crowded();
  printf("goto %ld %ld %ld %ld\n", jump(one), jump(-one), jump(2 * one), jump(0));
  places();
  x87();
  wide();
  alternative();
  asm("mov hidden(%%rip), %0; three %1" : "=r"(value), "=r"(three));
  printf("symbols %ld %ld %d %d\n", twice(21), successor(4), value, three);
}
