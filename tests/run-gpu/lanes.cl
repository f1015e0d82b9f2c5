// Operations across lanes, matrices, atomics, buffers and assembly.

KERNEL(moves) {
  int value = NUMBER(ID), sum = 0;
  sum += __builtin_amdgcn_update_dpp(7, value, 0x1b, 15, 15, false);
  sum += __builtin_amdgcn_update_dpp(sum, value * 3, 0x113, 10, 7, true);
  sum += __builtin_amdgcn_update_dpp(-1, sum, 0x142, 10, 15, false);
  sum += __builtin_amdgcn_mov_dpp(sum, 0x140, 15, 15, true);
  sum += __builtin_amdgcn_ds_permute((LANE * 5 & 63) * 4, sum);
  sum += __builtin_amdgcn_readlane(sum, NUMBER(3) & 63) + __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0));
  if (value & 1) sum += __builtin_amdgcn_readfirstlane(sum) + (__builtin_amdgcn_read_exec() >> 20);
  ((global int *)out)[ID] = sum;
}

KERNEL(one_lane_at_a_time) {
  int value = NUMBER(ID) & 7, rank = 0;
  for (;; rank++)
    if (__builtin_amdgcn_readfirstlane(value) == value) break;
  out[ID] = rank + __builtin_popcountl(__builtin_amdgcn_ballot_w64(rank & 1));
}

KERNEL(matrices) {
  float16 wide = 0;
  float4 narrow = in[ID];
  for (int k = 0; k < 2 + (NUMBER(0) & 1); k++) {
    half4 a = __builtin_convertvector(((global const float4 *)in)[ID + 256 * k], half4), b = a.wzyx;
    wide = __builtin_amdgcn_mfma_f32_32x32x8f16(a, b, wide, 0, 0, 0);
    narrow = __builtin_amdgcn_mfma_f32_16x16x16f16(b, a, narrow, 0, 0, 0);
    narrow = __builtin_amdgcn_mfma_f32_16x16x4f32(wide.s3, 1, narrow, 0, 0, 0) + 1;
  }
  ((global float16 *)out)[ID] = wide + narrow.xyzwxyzwxyzwxyzw;
}

#define ATOMICS(type, cells, value)                                                       \
  __atomic_fetch_add((type *)cells + 0, value, __ATOMIC_RELAXED), __atomic_fetch_sub((type *)cells + 1, value, __ATOMIC_SEQ_CST), \
  __atomic_fetch_xor((type *)cells + 2, value, __ATOMIC_ACQUIRE), __atomic_fetch_max((type *)cells + 3, value * 77, __ATOMIC_RELEASE), \
  __atomic_fetch_min((type *)cells + 4, value, __ATOMIC_ACQ_REL), __atomic_fetch_and((type *)cells + 5, ~(value & 9), __ATOMIC_RELAXED)

KERNEL(atomics) {
  local int cells[32];
  if (LANE < 32) cells[LANE] = 1000;
  BARRIER();
  int value = NUMBER(ID);
  if (LANE % 16 == 3) {
    ATOMICS(global int, out, value), ATOMICS(global long, (out + 16), value);
    ATOMICS(global short, (out + 32), value), ATOMICS(global char, (out + 49), value);
    ATOMICS(local int, cells, value), ATOMICS(local short, (cells + 8), value);
    __atomic_fetch_add((local float *)cells + 20, in[ID], __ATOMIC_RELAXED);
  }
  BARRIER();
  if (LANE < 16) ((global int *)out)[64 + ID] = cells[LANE];
}

KERNEL(buffers) {
  __amdgpu_buffer_rsrc_t from = __builtin_amdgcn_make_buffer_rsrc((void *)in, 0, 800, 0x20000);
  __amdgpu_buffer_rsrc_t to = __builtin_amdgcn_make_buffer_rsrc(out, 0, 2000, 0x20000);
  uint2 pair = __builtin_amdgcn_raw_buffer_load_b64(from, LANE * 8 + 16, GROUP * 64, 0);
  pair.x += __builtin_amdgcn_raw_buffer_load_b16(from, 6, 0, 0);
  __builtin_amdgcn_raw_buffer_store_b64(pair, to, ID * 8, 0, 0);
}

KERNEL(flat_addresses) {
  local float shared[128];
  float own[2] = {in[ID], 3};
  shared[LANE] = in[ID + 1], out[ID] = 5;
  float *where = NUMBER(ID) % 3 == 0 ? (float *)&shared[LANE] : NUMBER(ID) % 3 == 1 ? (float *)&own[LANE & 1] : (float *)&out[ID];
  *where += 1;
  out[256 + ID] = shared[LANE] + own[0] + own[1] + __builtin_amdgcn_is_shared(where);
}

KERNEL(assembly) {
  int value = NUMBER(ID), uniform;
  float product;
  __asm__("s_lshl_b32 %0, %1, %2" : "=s"(uniform) : "s"(GROUP), "n"(3) : "scc");
  __asm__("v_add_u32 %0, %1, %0\n v_xor_b32 %0, 0x1234, %0" : "+v"(value) : "s"(uniform));
  __asm__("v_fma_f32 %0, -|%1|, 2.0, %1" : "=v"(product) : "v"(in[ID]));
  out[ID] = value + product;
}
