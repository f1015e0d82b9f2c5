// What the printer never writes.
start:
    ADD X0, X1, 4095
    add x0, x1, 0x1000
    add sp, sp, x3
    add w0, wsp, w3, lsl 2
    sub x0, x1, #-8
    cmp sp, x1
    cmp w0, -1
    and w0, w0, #~15
    bic x0, x0, #0xff
    mov fp, lr
    mov w0, #0xffff0000
    mov x0, -2
    mov x0, #(1 << 40)
    movk x0, #1, LSL #0
    ldr x0, [x1, #-8]
    ldr x0, [x1, 3]
    ldrb w0, [x1, w2, uxtw]
    ldr w0, [x1, x2, lsl #0]
    ldp x29, x30, [sp], 16
    ldxr x0, [x1, #0]
    stp q0, q1, [sp, -32]!
    ld2 {v30.4s-v31.4s}, [x0], #32
    ld2 {v31.b, v0.b}[15], [sp], x2
    mov v0.s[1], v1.s[3]
    fmov s0, 1
    fmov d0, #-1.25e-1
    fmov d0, #0.0
    csel x0, x1, x2, cc
    dmb #11
    isb sy
    mrs x0, TPIDR_EL0
    mrs x0, S3_3_C15_C2_7
    prfm #6, [x0]
1:  bne 1b
    b.CS 2f
    cbz w0, start
    tbnz x0, 63, 2f
    b .+8
    bl elsewhere
    adr x0, 2f
    ldr x0, 2f
    add x0, x0, #:lo12:elsewhere
    add x0, x0, #:tprel_hi12:threaded, lsl #12
    .tlsdesccall threaded
    blr x1
2:  ret lr ; nop
