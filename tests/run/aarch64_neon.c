// Lists of registers in loops and under pressure, and inline assembly with vector operands.
// only: aarch64
// clang: -O0 -march=armv8-a+aes
// clang: -O2 -march=armv8-a+aes
// output: steps 2 7 12 17, 40 45 50 55, 41 46 51 56
// output: tables 210, cipher 03 44
// output: assembly 11 26 39 52, 4 1, 13.0, kept 7
#include <arm_neon.h>
#include <stdio.h>

#define APART __attribute__((noinline))
static uint8_t bytes[256];

// Each access steps its base, by its size or by a register.
APART void gather(uint8_t *out, const uint8_t *in, long stride) {
    uint8x8_t one = vdup_n_u8(0);
    uint8x8x2_t two = {one, one};
#define LANE(n) one = vld1_lane_u8(in + 2, one, n), two = vld2_lane_u8(in + 40, two, n), in += stride;
    LANE(0) LANE(1) LANE(2) LANE(3)
    vst1_u8(out, one), out += 8;
#pragma nounroll
    for (int turn = 0; turn < 2; turn++, out += 16) vst1_u8_x2(out, two);
}

// More lists are live than there are places for them, and they share members in other orders.
APART int look_up(const uint8_t *table, int turns) {
    uint8x16x4_t a = vld1q_u8_x4(table), b = vld4q_u8(table + 64), c = vld1q_u8_x4(table + 128), d = vld4q_u8(table + 192);
    uint8x16x4_t e = {a.val[3], a.val[3], b.val[0], a.val[0]}, f = {d.val[1], d.val[0], c.val[3], c.val[2]};
    uint8x16_t index = vdupq_n_u8(turns), low = vdupq_n_u8(63);
    while (turns--) {
        index = vqtbl4q_u8(c, vqtbl4q_u8(b, vqtbl4q_u8(a, (index + 5) & low)) & low);
        index = vqtbx4q_u8(index, d, vqtbl4q_u8(f, vqtbl4q_u8(e, index & low) & low) & low);
    }
    return index[9];
}

APART void overwrite(void) { asm volatile("movi v8.2d, #0; movi v15.2d, #0; movi v16.2d, #0" ::: "v8", "v15", "v16"); }

APART void assembly(int16x4_t narrow, float32x2_t pair) {
    int32x4_t sum, kept = {4, 5, 6, 7};
    const uint8_t *at = bytes;
    asm("" : "+w"(kept));
    asm("smull %0.4s, %1.4h, %2.h[3]" : "=w"(sum) : "w"(narrow), "x"(vcombine_s16(narrow, narrow)));
    asm("mla %0.4s, %1.4s, %2.4s; mov %0.s[0], %w3" : "+w"(sum) : "w"(vmovl_s16(narrow)), "w"(vdupq_n_s32(9)), "r"(11));
    register uint8x16_t even asm("v30"), odd asm("v31");
    asm("ld2 {%0.16b-%1.16b}, [%2], #32" : "=w"(even), "=w"(odd), "+r"(at) :: "memory");
    int from_even = even[2], from_odd = odd[0];
    float total;
    asm("fmul %0.2s, %1.2s, %1.2s; faddp %s0, %0.2s" : "=&w"(total) : "w"(pair));
    overwrite();
    int32_t stored[4];
    asm("str %q1, %0" : "=Q"(stored) : "w"(kept));
    printf("assembly %d %d %d %d, %d %d, %.1f, kept %d\n", sum[0], sum[1], sum[2], sum[3], from_even, from_odd, total, stored[3]);
}

int main(void) {
    uint8_t out[40];
    for (int at = 0; at < 256; at++) bytes[at] = at;
    gather(out, bytes, 5);
    printf("steps %d %d %d %d, %d %d %d %d, %d %d %d %d\n", out[0], out[1], out[2], out[3], out[8], out[9], out[10], out[11],
           out[32], out[33], out[34], out[35]);
    uint8x16_t round = vaesmcq_u8(vaeseq_u8(vld1q_u8(bytes), vld1q_u8(bytes + 33)));
    printf("tables %d, cipher %02x %02x\n", look_up(bytes, 3), round[0], round[15]);
    assembly((int16x4_t){1, 2, 3, 4}, (float32x2_t){2, 3});
}
