//! Accesses by each lane: to the local data share, and to memory in its four kinds of address.

#[rustfmt::skip]
macro_rules! memory { ($($before:tt)*) => { gather! { $($before)*
    (Cache [] [] EFFECTS) buffer_wbl2 40, buffer_inv 41;
    (Ds [] [B32 B32] EFFECTS)
        ds_add_u32 0, ds_sub_u32 1, ds_rsub_u32 2, ds_inc_u32 3, ds_dec_u32 4, ds_min_i32 5, ds_max_i32 6, ds_min_u32 7,
        ds_max_u32 8, ds_and_b32 9, ds_or_b32 10, ds_xor_b32 11, ds_write_b32 13, ds_min_f32 18, ds_max_f32 19,
        ds_add_f32 21, ds_pk_add_f16 23, ds_pk_add_bf16 24, ds_write_b8 30, ds_write_b16 31, ds_write_b8_d16_hi 84,
        ds_write_b16_d16_hi 85;
    (Ds [] [B32 B32 B32] EFFECTS) ds_mskor_b32 12, ds_cmpst_b32 16, ds_cmpst_f32 17;
    (Ds [B32] [B32 B32] EFFECTS)
        ds_add_rtn_u32 32, ds_sub_rtn_u32 33, ds_rsub_rtn_u32 34, ds_inc_rtn_u32 35, ds_dec_rtn_u32 36,
        ds_min_rtn_i32 37, ds_max_rtn_i32 38, ds_min_rtn_u32 39, ds_max_rtn_u32 40, ds_and_rtn_b32 41, ds_or_rtn_b32 42,
        ds_xor_rtn_b32 43, ds_wrxchg_rtn_b32 45, ds_min_rtn_f32 50, ds_max_rtn_f32 51, ds_add_rtn_f32 53,
        ds_pk_add_rtn_f16 183, ds_pk_add_rtn_bf16 184;
    (Ds [B32] [B32 B32 B32] EFFECTS) ds_mskor_rtn_b32 44, ds_cmpst_rtn_b32 48, ds_cmpst_rtn_f32 49;
    (Ds [B32] [B32]) ds_read_b32 54, ds_read_i8 57, ds_read_u8 58, ds_read_i16 59, ds_read_u16 60, ds_swizzle_b32 61;
    (Ds [B32] [B32 B32]) ds_permute_b32 62, ds_bpermute_b32 63;
    (Ds [] [B32 B64] EFFECTS)
        ds_add_u64 64, ds_sub_u64 65, ds_rsub_u64 66, ds_inc_u64 67, ds_dec_u64 68, ds_min_i64 69, ds_max_i64 70,
        ds_min_u64 71, ds_max_u64 72, ds_and_b64 73, ds_or_b64 74, ds_xor_b64 75, ds_write_b64 77, ds_min_f64 82,
        ds_max_f64 83, ds_add_f64 92;
    (Ds [] [B32 B64 B64] EFFECTS) ds_mskor_b64 76, ds_cmpst_b64 80, ds_cmpst_f64 81;
    (Ds [B32] [B32] UPDATES)
        ds_read_u8_d16 86, ds_read_u8_d16_hi 87, ds_read_i8_d16 88, ds_read_i8_d16_hi 89, ds_read_u16_d16 90,
        ds_read_u16_d16_hi 91;
    (Ds [B64] [B32 B64] EFFECTS)
        ds_add_rtn_u64 96, ds_sub_rtn_u64 97, ds_rsub_rtn_u64 98, ds_inc_rtn_u64 99, ds_dec_rtn_u64 100,
        ds_min_rtn_i64 101, ds_max_rtn_i64 102, ds_min_rtn_u64 103, ds_max_rtn_u64 104, ds_and_rtn_b64 105,
        ds_or_rtn_b64 106, ds_xor_rtn_b64 107, ds_wrxchg_rtn_b64 109, ds_min_rtn_f64 114, ds_max_rtn_f64 115,
        ds_add_rtn_f64 124;
    (Ds [B64] [B32 B64 B64] EFFECTS) ds_mskor_rtn_b64 108, ds_cmpst_rtn_b64 112, ds_cmpst_rtn_f64 113;
    (Ds [B64] [B32]) ds_read_b64 118;
    (Ds [] [B32 B96] EFFECTS) ds_write_b96 222;
    (Ds [] [B32 B128] EFFECTS) ds_write_b128 223;
    (Ds [B96] [B32]) ds_read_b96 254;
    (Ds [B128] [B32]) ds_read_b128 255;
    (Ds2 [] [B32 B32 B32] EFFECTS) ds_write2_b32 14, ds_write2st64_b32 15;
    (Ds2 [B64] [B32 B32 B32] EFFECTS) ds_wrxchg2_rtn_b32 46, ds_wrxchg2st64_rtn_b32 47;
    (Ds2 [B64] [B32]) ds_read2_b32 55, ds_read2st64_b32 56;
    (Ds2 [] [B32 B64 B64] EFFECTS) ds_write2_b64 78, ds_write2st64_b64 79;
    (Ds2 [B128] [B32 B64 B64] EFFECTS) ds_wrxchg2_rtn_b64 110, ds_wrxchg2st64_rtn_b64 111;
    (Ds2 [B128] [B32]) ds_read2_b64 119, ds_read2st64_b64 120;
    (Memory [B32] [Address Base Offset]) load_ubyte 16, load_sbyte 17, load_ushort 18, load_sshort 19, load_dword 20;
    (Memory [B64] [Address Base Offset]) load_dwordx2 21;
    (Memory [B96] [Address Base Offset]) load_dwordx3 22;
    (Memory [B128] [Address Base Offset]) load_dwordx4 23;
    (Memory [] [Address Base Offset B32] EFFECTS)
        store_byte 24, store_byte_d16_hi 25, store_short 26, store_short_d16_hi 27, store_dword 28;
    (Memory [] [Address Base Offset B64] EFFECTS) store_dwordx2 29;
    (Memory [] [Address Base Offset B96] EFFECTS) store_dwordx3 30;
    (Memory [] [Address Base Offset B128] EFFECTS) store_dwordx4 31;
    (Memory [B32] [Address Base Offset] UPDATES)
        load_ubyte_d16 32, load_ubyte_d16_hi 33, load_sbyte_d16 34, load_sbyte_d16_hi 35, load_short_d16 36,
        load_short_d16_hi 37;
    (Memory [B32] [Address Base Offset B32] EFFECTS)
        atomic_swap 64, atomic_add 66, atomic_sub 67, atomic_smin 68, atomic_umin 69, atomic_smax 70, atomic_umax 71,
        atomic_and 72, atomic_or 73, atomic_xor 74, atomic_inc 75, atomic_dec 76, atomic_add_f32 77,
        atomic_pk_add_f16 78, atomic_pk_add_bf16 82;
    (Memory [B32] [Address Base Offset B64] EFFECTS) atomic_cmpswap 65;
    (Memory [B64] [Address Base Offset B64] EFFECTS)
        atomic_add_f64 79, atomic_min_f64 80, atomic_max_f64 81, atomic_swap_x2 96, atomic_add_x2 98, atomic_sub_x2 99,
        atomic_smin_x2 100, atomic_umin_x2 101, atomic_smax_x2 102, atomic_umax_x2 103, atomic_and_x2 104,
        atomic_or_x2 105, atomic_xor_x2 106, atomic_inc_x2 107, atomic_dec_x2 108;
    (Memory [B64] [Address Base Offset B128] EFFECTS) atomic_cmpswap_x2 97;
}}}
