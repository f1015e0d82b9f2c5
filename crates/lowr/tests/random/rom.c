/* The ROM of the machine that emulator.rs starts: just enough of Linux for one static program.
   Everything runs in ring 0 on flat memory, and any fault stops the machine. */
typedef unsigned long word;

/* Written by emulator.rs at 2 MiB, before three pages of page tables. */
#define BOOT ((struct { word entry, stack, brk, top; } *)0x200000)

__asm__(".section .reset, \"ax\"\n.code16\n"
        "  lgdtl %cs:(pointer - start)\n  mov $1, %eax\n  mov %eax, %cr0\n  ljmpl $8, $1f\n"
        ".set start, .reset\n.code32\n"
        "1: mov $16, %eax\n  mov %eax, %ds\n  mov %eax, %es\n  mov %eax, %ss\n"
        /* Bochs loads the image as if its blocks were laid out in order; touching them makes it so. */
        "  mov $0x200000, %esi\n"
        "2: mov (%esi), %eax\n  add $0x1000, %esi\n  cmp $0x4000000, %esi\n  jb 2b\n"
        "  mov $0x201000, %eax\n  mov %eax, %cr3\n"
        "  mov $0x50620, %eax\n  mov %eax, %cr4\n"                           /* PAE, SSE, FSGSBASE, XSAVE */
        "  mov $0xC0000080, %ecx\n  mov $0x101, %eax\n  xor %edx, %edx\n  wrmsr\n" /* long mode, syscall */
        "  mov $0x80000023, %eax\n  mov %eax, %cr0\n  ljmp $24, $3f\n.code64\n"
        "3: xor %ecx, %ecx\n  mov $0xE7, %eax\n  xsetbv\n  fninit\n"          /* x87, SSE, AVX, AVX-512 */
        "  mov $0xC0000082, %ecx\n  mov $trap, %eax\n  wrmsr\n"
        "  mov $0xC0000081, %ecx\n  mov $24, %edx\n  wrmsr\n"
        "  mov 0x200008, %rsp\n  xor %edx, %edx\n  jmp *0x200000\n"
        "trap: mov %rsp, 0x3FFFF8\n  mov $0x3FFFF8, %esp\n"
        "  .irp r, rcx, r11, rdi, rsi, rdx, r8, r9, r10\n  push %\\r\n  .endr\n"
        "  mov %rax, %rcx\n  call serve\n"
        "  .irp r, r10, r9, r8, rdx, rsi, rdi\n  pop %\\r\n  .endr\n"
        "  popf\n  pop %rcx\n  pop %rsp\n  jmp *%rcx\n"
        "table: .quad 0, 0xCF9B000000FFFF, 0xCF93000000FFFF, 0xAF9B000000FFFF, 0xCF93000000FFFF\n"
        "pointer: .word 39\n  .long table\n.text");

static void send(unsigned short port, const char *bytes, word count) {
  __asm__ volatile("rep outsb" : "+S"(bytes), "+c"(count) : "d"(port) : "memory");
}

word serve(word a, word b, word c, word number) {
  enum { WRITE = 1, MMAP = 9, MPROTECT, MUNMAP, BRK, ARCH_PRCTL = 158, FUTEX = 202, EXIT_GROUP = 231, ENOMEM = 12, ENOSYS = 38 };
  switch (number) {
  case WRITE:
    if (a == 1) send(0xE9, (char *)b, c);
    return c;
  case MMAP:
    return b + 4096 > BOOT->top - BOOT->brk ? -ENOMEM : (BOOT->top = (BOOT->top - b) & -4096ul);
  case BRK: /* never shrinks, so that new memory is always zero */
    return a > BOOT->brk && a < BOOT->top ? (BOOT->brk = a) : BOOT->brk;
  case ARCH_PRCTL:
    if (a != 0x1002) return -ENOSYS;
    __asm__ volatile("wrfsbase %0" : : "r"(b));
  case MPROTECT: case MUNMAP: case FUTEX:
    return 0;
  case EXIT_GROUP:
    send(0xE9, a ? "\3" : "\2", 1), send(0x8900, "Shutdown", 8);
  }
  return -ENOSYS;
}
