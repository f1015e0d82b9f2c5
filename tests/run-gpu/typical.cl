// Small kernels of the usual kinds.

// 40, which the compiler cannot know.
#define n (40 + NUMBER(0) / 128)

KERNEL(saxpy) { if (ID < 5 * n) out[ID] = __builtin_fmaf(in[0], in[ID], in[ID + 256]); }

KERNEL(wide_copy) { for (int i = ID; i < 20 * n; i += 256) ((global float4 *)out)[i] = ((global const float4 *)in)[i].wzyx * 2; }

KERNEL(reduce) {
  local float part[128];
  part[LANE] = in[ID];
  for (int step = 64; step; step /= 2) { BARRIER(); if (LANE < step) part[LANE] += part[LANE + step]; }
  if (!LANE) out[GROUP] = part[0];
}

KERNEL(tiled_product) {
  local float a[16][17], b[16][17];
  float sum[2] = {0};
  int row = LANE / 16, column = LANE % 16;
  for (int tile = 0; tile < n / 10; tile++) {
    for (int half_ = 0; half_ < 16; half_ += 8) {
      a[row + half_][column] = in[(GROUP * 16 + row + half_) * 64 + tile * 16 + column];
      b[row + half_][column] = in[4096 + (tile * 16 + row + half_) * 16 + column];
    }
    BARRIER();
    for (int k = 0; k < 16; k++) for (int i = 0; i < 2; i++) sum[i] = __builtin_fmaf(a[row + 8 * i][k], b[k][column], sum[i]);
    BARRIER();
  }
  out[ID] = sum[0], out[256 + ID] = sum[1];
}

KERNEL(matrix_core) {
  float4 sum = 0;
  for (int k = 0; k < n / 4; k++) sum = __builtin_amdgcn_mfma_f32_16x16x4f32(in[k * 256 + ID], in[8192 + k * 256 + ID], sum, 0, 0, 0);
  ((global float4 *)out)[ID] = sum;
}

KERNEL(histogram) {
  local int bins[128];
  bins[LANE] = 0;
  BARRIER();
  for (int i = 0; i < n / 8; i++) __atomic_fetch_add(&bins[(int)(in[i * 256 + ID] * 9) & 15], 1, __ATOMIC_RELAXED);
  BARRIER();
  if (LANE < 16) __atomic_fetch_add((global int *)out + LANE, bins[LANE], __ATOMIC_RELAXED);
}

KERNEL(escape) {
  float x = 0, y = 0;
  int steps = 0;
  for (; steps < n && x * x + y * y < 4; steps++) { float next = x * x - y * y + in[ID] / 8; y = 2 * x * y + in[ID + 256] / 8; x = next; }
  out[ID] = steps;
}

KERNEL(across_lanes) {
  int value = in[ID] * 8;
  for (int step = 1; step < 64; step *= 2) value += __builtin_amdgcn_ds_bpermute((LANE ^ step) * 4, value) >> 1;
  value += __builtin_amdgcn_update_dpp(0, value, 0x111, 15, 15, false) + __builtin_amdgcn_readlane(value, 9);
  out[ID] = value + __builtin_popcountl(__builtin_amdgcn_ballot_w64(in[ID] > 0));
}

KERNEL(private_sort) {
  float items[24];
  for (int i = 0; i < 24; i++) items[i] = in[ID * 24 + i];
  for (int i = 1; i < n / 4; i++) { float item = items[i]; int j = i; for (; j && items[j - 1] > item; j--) items[j] = items[j - 1]; items[j] = item; }
  out[ID] = items[LANE % 10];
}

KERNEL(precision) {
  double total = 0;
  for (int i = 0; i < n / 10; i++) total += __builtin_sqrt(__builtin_fabs((double)in[ID + i])) / (in[ID + 300] + 20.5);
  half2 pair = (half2)((half)in[ID], (half)in[ID + 1]);
  pair = pair * pair + pair.yx;
  out[ID] = (float)total + pair.x - pair.y + (long)(in[ID] * 1e9) / (n + (int)LANE);
}

__attribute__((noinline)) static int rest(int a, int b) { return a % b; }
__attribute__((noinline)) static int gcd(int a, int b) { while (b) { int next = rest(a, b); a = b, b = next; } return a; }
__attribute__((noinline)) static float blend(float4 v, global const float *from) { return v.x * from[0] + v.w * from[1]; }
KERNEL(calls) { float kept = in[ID]; out[ID] = gcd(LANE + 50, n) + blend((float4)(kept), in + ID) + kept; }
