# What the printer never writes, but people do.
start:
mov %eax, %ebx; MOV $1, %AL; mov $1, %rax; mov $0x123456789, %rax; movq $-1, (%rax); mov $0xffffffff, %eax
and $0xfffffff0, %eax; and $0xff80, %ax; add $200, %al; add $1000, %eax; push $1; push $1000; push (%rax); pop 8(%rsp)
mov %ah, %bl; movzbl %ch, %eax; test $1, %dh; test (%rax), %eax; test %eax, %ebx
xchg %rax, %rbx; xchg %ecx, %eax; xchg %eax, %eax; xchg (%rax), %ebx; xchg %ebx, (%rax); xchgq %rbx, %rbx
movzx %al, %ecx; movsx %ax, %rcx; movsx %eax, %rcx; movzbw (%rax), %cx; movslq (%rax), %rax
shl %eax; sal $2, %rbx; sarq (%rax); rol %cl, %eax; shld %eax, %ebx; imul $3, %eax; imul $300, (%rax), %ecx
cbw; cwde; cdqe; cwd; cdq; cqo; int $3; int $0x80; ret $8; retq; leave; enter $16, $0; ud2a; iretq; lret; xlat
setc %al; setnae (%rax); setzb %al; cmovz %eax, %ebx; cmovnlel %eax, %ebx; cmovl %ax, %bx; bt $3, (%rax)
lock; incl (%rax); lock cmpxchg %ecx, (%rdx); lock cmpxchg16b (%rdi); rep; nop; rep ret; notrack jmp *%rax
rep movsb; rep stosq; repne scasb; movsl; lodsb %fs:(%rsi), %al; stos %eax, %es:(%rdi); cmpsw; rep insb
in %dx, %al; inb (%dx), %al; inl $4; out %ax, $0x80; outb %al, (%dx)
mov %fs:0, %rax; mov %gs:8(,%rax,8), %rax; lea (1+2)*4(%rax), %rax; lea (%eax,%ebx,2), %ecx; mov 16, %eax
movabs 0x1122334455, %al; movabs %rax, far; movabs $far, %rax; mov %ds, %eax; movw %ax, %ds; mov %cr3, %rax
movd %rax, %xmm0; movq %xmm0, %rax; movq (%rax), %xmm0; movq %xmm1, %xmm0; cvtsi2sd (%rax), %xmm0; cvttsd2siq %xmm0, %rax
cmpltps %xmm0, %xmm1; vcmpgt_oqpd %ymm0, %ymm1, %ymm2; vpcmpnleub %zmm0, %zmm1, %k1 {%k2}; pclmulhqlqdq %xmm0, %xmm1
blendvps %xmm1, %xmm2; sha256rnds2 %xmm1, %xmm2; vmovaps %xmm8, %xmm0; vpaddd (%rax){1to16}, %zmm0, %zmm1{%k1}{z}
fadd; faddp; fsubp; fsubrp %st, %st(2); fdiv %st(2); fdivr %st, %st(3); fmulp %st(1), %st; fxch; fcom; fucomip %st(1), %st
fstsw %ax; fnstsw; fstcw (%rax); finit; fildq (%rax); fwait; fcomi
1: jmp 1b; jz 1f; jnbe 2f; loop 1b; jrcxz 1f; jmp . + 2; call 1f; 1: .fill 130, 1, 0x90; .nops 7; 2: jmp 1b; jc 1b; xbegin 2b
call far; call far@PLT; jmp far; jne far; call *far; jmp *far(%rip); callq *8(%rax); jmp *table(,%rax,8)
movq $far, other(%rip); cmpb $1, far+2(%rip); mov $far, %eax; push $far; lea 2b(%rip), %rax; mov $2b - 1b, %eax
mov far@GOTPCREL(%rip), %rax; call *far@GOTPCREL(%rip); mov %fs:each@tpoff, %eax; add each@gottpoff(%rip), %rax
lea each@tlsld(%rip), %rdi; lea each@dtpoff(%rax), %rax; lea _GLOBAL_OFFSET_TABLE_(%rip), %rbx; movabs $far@GOTOFF, %rax
3: movabs $_GLOBAL_OFFSET_TABLE_ - 3b, %r11; mov $far - 3b, %eax; add $later, %eax; later = 5

.intel_syntax noprefix
mov rax, 1 << 4 | 1; mov eax, later; mov eax, offset far; mov eax, dword ptr [far]; lea rax, [rip + far + 4]
lea rax, [rax + 2*rax + 1]; lea rax, [rbx*8 - 2*4]; lea rax, [rax + rsp]; lea rax, 8[rax][rbx]; lea rax, [-8 + rbp]
mov rax, fs:[0]; mov rax, qword ptr gs:0x28; MOV BYTE PTR [RAX], 1; movzx eax, byte ptr [rax]; movsxd rax, dword ptr [rax]
push [rax]; call rax; call qword ptr [rip + far@GOTPCREL]; jmp short 4f; 4: call far; rep movsd; stosd; pushfq; enter 16, 1
fld qword ptr [rax]; fistp word ptr [rax]; fsubp; fsub st(2), st; fdivr st, st(1); fdivrp st(1), st; fnstsw ax
imul eax, 3; shl eax; in al, dx; out 0x80, al; vaddps zmm0 {k1} {z}, zmm1, zmm2, {rn-sae}
