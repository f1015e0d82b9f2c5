//! The vector unit and the matrix cores.

#[rustfmt::skip]
macro_rules! vector { ($($before:tt)*) => { gather! { $($before)*
    (Matrix [B128] [B64 B64 B128])
        v_mfma_f32_16x16x8_xf32 62, v_mfma_f32_4x4x4_16b_f16 74, v_mfma_f32_16x16x16_f16 77, v_mfma_i32_16x16x32_i8 87,
        v_mfma_f32_4x4x4_16b_bf16 95, v_mfma_f32_16x16x16_bf16 97, v_mfma_f32_16x16x32_bf8_bf8 112,
        v_mfma_f32_16x16x32_bf8_fp8 113, v_mfma_f32_16x16x32_fp8_bf8 114, v_mfma_f32_16x16x32_fp8_fp8 115;
    (Matrix [B512] [B64 B64 B512])
        v_mfma_f32_32x32x4_xf32 63, v_mfma_f32_16x16x4_4b_f16 73, v_mfma_f32_32x32x8_f16 76, v_mfma_i32_32x32x16_i8 86,
        v_mfma_f32_16x16x4_4b_bf16 94, v_mfma_f32_32x32x8_bf16 96, v_mfma_f32_32x32x16_bf8_bf8 116,
        v_mfma_f32_32x32x16_bf8_fp8 117, v_mfma_f32_32x32x16_fp8_bf8 118, v_mfma_f32_32x32x16_fp8_fp8 119;
    (Matrix [B1024] [B32 B32 B1024]) v_mfma_f32_32x32x1_2b_f32 64, v_mfma_i32_32x32x4_2b_i8 80;
    (Matrix [B512] [B32 B32 B512]) v_mfma_f32_16x16x1_4b_f32 65, v_mfma_f32_32x32x2_f32 68, v_mfma_i32_16x16x4_4b_i8 81;
    (Matrix [B128] [B32 B32 B128]) v_mfma_f32_4x4x1_16b_f32 66, v_mfma_f32_16x16x4_f32 69, v_mfma_i32_4x4x4_16b_i8 82;
    (Matrix [B1024] [B64 B64 B1024]) v_mfma_f32_32x32x4_2b_f16 72, v_mfma_f32_32x32x4_2b_bf16 93;
    (Matrix [B128] [B64 B128 B32])
        v_smfmac_f32_16x16x32_f16 98, v_smfmac_f32_16x16x32_bf16 102, v_smfmac_i32_16x16x64_i8 106,
        v_smfmac_f32_16x16x64_bf8_bf8 120, v_smfmac_f32_16x16x64_bf8_fp8 121, v_smfmac_f32_16x16x64_fp8_bf8 122,
        v_smfmac_f32_16x16x64_fp8_fp8 123;
    (Matrix [B512] [B64 B128 B32])
        v_smfmac_f32_32x32x16_f16 100, v_smfmac_f32_32x32x16_bf16 104, v_smfmac_i32_32x32x32_i8 108,
        v_smfmac_f32_32x32x32_bf8_bf8 124, v_smfmac_f32_32x32x32_bf8_fp8 125, v_smfmac_f32_32x32x32_fp8_bf8 126,
        v_smfmac_f32_32x32x32_fp8_fp8 127;
    (Matrix [B256] [B64 B64 B256]) v_mfma_f64_16x16x4_f64 110;
    (Matrix [B64] [B64 B64 B64]) v_mfma_f64_4x4x4_4b_f64 111;
    (Mixed [F32] [F32 F32 F32]) v_fma_mix_f32 32;
    (Mixed [F16] [F16 F16 F16]) v_fma_mixlo_f16 33, v_fma_mixhi_f16 34;
    (Vop1 [] [] EFFECTS SHORT) v_nop 0;
    (Vop1 [B32] [B32])
        v_mov_b32 1, v_not_b32 43, v_bfrev_b32 44, v_ffbh_u32 45, v_ffbl_b32 46, v_ffbh_i32 47, v_sat_pk_u8_i16 79;
    (Vop1 [B32] [F64]) v_cvt_i32_f64 3, v_cvt_u32_f64 21, v_frexp_exp_i32_f64 48;
    (Vop1 [F64] [B32]) v_cvt_f64_i32 4, v_cvt_f64_u32 22;
    (Vop1 [F32] [B32])
        v_cvt_f32_i32 5, v_cvt_f32_u32 6, v_cvt_off_f32_i4 14, v_cvt_f32_ubyte0 17, v_cvt_f32_ubyte1 18,
        v_cvt_f32_ubyte2 19, v_cvt_f32_ubyte3 20, v_cvt_f32_fp8 84, v_cvt_f32_bf8 85;
    (Vop1 [B32] [F32])
        v_cvt_u32_f32 7, v_cvt_i32_f32 8, v_cvt_rpi_i32_f32 12, v_cvt_flr_i32_f32 13, v_frexp_exp_i32_f32 51;
    (Vop1 [F16] [F32]) v_cvt_f16_f32 10;
    (Vop1 [F32] [F16]) v_cvt_f32_f16 11;
    (Vop1 [F32] [F64]) v_cvt_f32_f64 15;
    (Vop1 [F64] [F32]) v_cvt_f64_f32 16;
    (Vop1 [F32] [F32])
        v_fract_f32 27, v_trunc_f32 28, v_ceil_f32 29, v_rndne_f32 30, v_floor_f32 31, v_frexp_mant_f32 52;
    (Vop1 [F64] [F64])
        v_trunc_f64 23, v_ceil_f64 24, v_rndne_f64 25, v_floor_f64 26, v_frexp_mant_f64 49, v_fract_f64 50;
    (Vop1 [F32] [F32] SLOW)
        v_exp_f32 32, v_log_f32 33, v_rcp_f32 34, v_rcp_iflag_f32 35, v_rsq_f32 36, v_sqrt_f32 39, v_sin_f32 41,
        v_cos_f32 42, v_exp_legacy_f32 75, v_log_legacy_f32 76;
    (Vop1 [F64] [F64] SLOW) v_rcp_f64 37, v_rsq_f64 38, v_sqrt_f64 40;
    (Vop1 [B64] [B64]) v_mov_b64 56;
    (Vop1 [F16] [B16]) v_cvt_f16_u16 57, v_cvt_f16_i16 58;
    (Vop1 [B16] [F16])
        v_cvt_u16_f16 59, v_cvt_i16_f16 60, v_frexp_exp_i16_f16 67, v_cvt_norm_i16_f16 77, v_cvt_norm_u16_f16 78;
    (Vop1 [F16] [F16] SLOW)
        v_rcp_f16 61, v_sqrt_f16 62, v_rsq_f16 63, v_log_f16 64, v_exp_f16 65, v_sin_f16 73, v_cos_f16 74;
    (Vop1 [F16] [F16])
        v_frexp_mant_f16 66, v_floor_f16 68, v_ceil_f16 69, v_trunc_f16 70, v_rndne_f16 71, v_fract_f16 72;
    (Vop1 [PairF32] [B32]) v_cvt_pk_f32_fp8 86, v_cvt_pk_f32_bf8 87;
    (Vop1 [Scalar] [Vector] SHORT) v_readfirstlane_b32 2;
    (Vop1 [Accumulator] [Accumulator] SHORT) v_accvgpr_mov_b32 82;
    (Vop2 [B32] [B32 B32 Mask]) v_cndmask_b32 0;
    (Vop2 [F32] [F32 F32] COMMUTES) v_add_f32 1, v_mul_f32 5, v_min_f32 10, v_max_f32 11;
    (Vop2 [F32] [F32 F32]) v_sub_f32 2, v_subrev_f32 3;
    (Vop2 [F64] [F64 F64] UPDATES) v_fmac_f64 4;
    (Vop2 [B32] [B32 B32] COMMUTES)
        v_mul_i32_i24 6, v_mul_hi_i32_i24 7, v_mul_u32_u24 8, v_mul_hi_u32_u24 9, v_min_i32 12, v_max_i32 13,
        v_min_u32 14, v_max_u32 15, v_and_b32 19, v_or_b32 20, v_xor_b32 21, v_add_u32 52, v_xnor_b32 61;
    (Vop2 [B32] [B32 B32]) v_lshrrev_b32 16, v_ashrrev_i32 17, v_lshlrev_b32 18, v_sub_u32 53, v_subrev_u32 54;
    (Vop2 [B32 Mask] [B32 B32] COMMUTES) v_add_co_u32 25;
    (Vop2 [B32 Mask] [B32 B32]) v_sub_co_u32 26, v_subrev_co_u32 27;
    (Vop2 [B32 Mask] [B32 B32 Mask]) v_addc_co_u32 28, v_subb_co_u32 29, v_subbrev_co_u32 30;
    (Vop2 [F16] [F16 F16] COMMUTES) v_add_f16 31, v_mul_f16 34, v_max_f16 45, v_min_f16 46;
    (Vop2 [F16] [F16 F16]) v_sub_f16 32, v_subrev_f16 33;
    (Vop2 [B16] [B16 B16] COMMUTES)
        v_add_u16 38, v_mul_lo_u16 41, v_max_u16 47, v_max_i16 48, v_min_u16 49, v_min_i16 50;
    (Vop2 [B16] [B16 B16]) v_sub_u16 39, v_subrev_u16 40, v_lshlrev_b16 42, v_lshrrev_b16 43, v_ashrrev_i16 44;
    (Vop2 [F16] [F16 B16]) v_ldexp_f16 51;
    (Vop2 [F32] [F32 F32] UPDATES) v_fmac_f32 59;
    (Vop3 [B32] [B32 B32 B32])
        v_mad_i32_i24 450, v_mad_u32_u24 451, v_bfe_u32 456, v_bfe_i32 457, v_bfi_b32 458, v_lerp_u8 461,
        v_alignbit_b32 462, v_alignbyte_b32 463, v_min3_i32 465, v_min3_u32 466, v_max3_i32 468, v_max3_u32 469,
        v_med3_i32 471, v_med3_u32 472, v_sad_u8 473, v_sad_hi_u8 474, v_sad_u32 476, v_msad_u8 484, v_perm_b32 493,
        v_xad_u32 499, v_lshl_add_u32 509, v_add_lshl_u32 510, v_add3_u32 511, v_lshl_or_b32 512, v_and_or_b32 513,
        v_or3_b32 514;
    (Vop3 [F32] [F32 F32 F32])
        v_cubeid_f32 452, v_cubesc_f32 453, v_cubetc_f32 454, v_cubema_f32 455, v_fma_f32 459, v_min3_f32 464,
        v_max3_f32 467, v_med3_f32 470, v_div_fixup_f32 478, v_div_fmas_f32 482;
    (Vop3 [F64] [F64 F64 F64]) v_fma_f64 460, v_div_fixup_f64 479, v_div_fmas_f64 483;
    (Vop3 [B16] [B32 B32 B32]) v_sad_u16 475;
    (Vop3 [B32] [F32 B32 B32]) v_cvt_pk_u8_f32 477;
    (Vop3 [F32 Mask] [F32 F32 F32]) v_div_scale_f32 480;
    (Vop3 [F64 Mask] [F64 F64 F64]) v_div_scale_f64 481;
    (Vop3 [B64] [B64 B32 B64]) v_qsad_pk_u16_u8 485, v_mqsad_pk_u16_u8 486, v_lshl_add_u64 520;
    (Vop3 [B128] [B64 B32 B128]) v_mqsad_u32_u8 487;
    (Vop3 [B64 Mask] [B32 B32 B64]) v_mad_u64_u32 488, v_mad_i64_i32 489;
    (Vop3 [B32] [B16 B16 B32]) v_mad_u32_u16 497, v_mad_i32_i16 498;
    (Vop3 [F16] [F16 F16 F16])
        v_min3_f16 500, v_max3_f16 503, v_med3_f16 506, v_mad_f16 515, v_fma_f16 518, v_div_fixup_f16 519;
    (Vop3 [B16] [B16 B16 B16])
        v_min3_i16 501, v_min3_u16 502, v_max3_i16 504, v_max3_u16 505, v_med3_i16 507, v_med3_u16 508, v_mad_u16 516,
        v_mad_i16 517;
    (Vop3 [F64] [F64 F64]) v_add_f64 640, v_mul_f64 641, v_min_f64 642, v_max_f64 643;
    (Vop3 [F64] [F64 B32]) v_ldexp_f64 644, v_trig_preop_f64 658;
    (Vop3 [B32] [B32 B32])
        v_mul_lo_u32 645, v_mul_hi_u32 646, v_mul_hi_i32 647, v_bcnt_u32_b32 651, v_mbcnt_lo_u32_b32 652,
        v_mbcnt_hi_u32_b32 653, v_bfm_b32 659, v_add_i32 668, v_sub_i32 669;
    (Vop3 [F32] [F32 B32]) v_ldexp_f32 648, v_cvt_sr_fp8_f32 676, v_cvt_sr_bf8_f32 677;
    (Vop3 [Scalar] [Vector Scalar]) v_readlane_b32 649;
    (Vop3 [B32] [Scalar Scalar]) v_writelane_b32 650;
    (Vop3 [B64] [B32 B64]) v_lshlrev_b64 655, v_lshrrev_b64 656, v_ashrrev_i64 657;
    (Vop3 [B16] [F32 F32]) v_cvt_pknorm_i16_f32 660, v_cvt_pknorm_u16_f32 661;
    (Vop3 [F16] [F32 F32]) v_cvt_pkrtz_f16_f32 662;
    (Vop3 [B16] [B32 B32]) v_cvt_pk_u16_u32 663, v_cvt_pk_i16_i32 664;
    (Vop3 [B16] [F16 F16]) v_cvt_pknorm_i16_f16 665, v_cvt_pknorm_u16_f16 666;
    (Vop3 [B16] [B16 B16]) v_add_i16 670, v_sub_i16 671;
    (Vop3 [B32] [F16 F16]) v_pack_b32_f16 672;
    (Vop3 [F32] [F32 F32]) v_mul_legacy_f32 673, v_cvt_pk_fp8_f32 674, v_cvt_pk_bf8_f32 675;
    (Vop3p [B16] [B16 B16 B16]) v_pk_mad_i16 0, v_pk_mad_u16 9;
    (Vop3p [B16] [B16 B16])
        v_pk_mul_lo_u16 1, v_pk_add_i16 2, v_pk_sub_i16 3, v_pk_lshlrev_b16 4, v_pk_lshrrev_b16 5, v_pk_ashrrev_i16 6,
        v_pk_max_i16 7, v_pk_min_i16 8, v_pk_add_u16 10, v_pk_sub_u16 11, v_pk_max_u16 12, v_pk_min_u16 13;
    (Vop3p [F16] [F16 F16 F16]) v_pk_fma_f16 14;
    (Vop3p [F16] [F16 F16]) v_pk_add_f16 15, v_pk_mul_f16 16, v_pk_min_f16 17, v_pk_max_f16 18;
    (Vop3p [F32] [F16 F16 F32]) v_dot2_f32_f16 35;
    (Vop3p [B32] [B32 B32 B32])
        v_dot2_i32_i16 38, v_dot2_u32_u16 39, v_dot4_i32_i8 40, v_dot4_u32_u8 41, v_dot8_i32_i4 42, v_dot8_u32_u4 43;
    (Vop3p [PairF32] [PairF32 PairF32 PairF32]) v_pk_fma_f32 48;
    (Vop3p [PairF32] [PairF32 PairF32]) v_pk_mul_f32 49, v_pk_add_f32 50;
    (Vop3p [B64] [B64 B64]) v_pk_mov_b32 51;
    (Vop3p [B32] [Accumulator]) v_accvgpr_read_b32 88;
    (Vop3p [Accumulator] [B32]) v_accvgpr_write_b32 89;
    (Vopc [Mask] [F32 B32]) v_cmp_class_f32 16;
    (Vopc [Mask] [F32 B32] EFFECTS) v_cmpx_class_f32 17;
    (Vopc [Mask] [F64 B32]) v_cmp_class_f64 18;
    (Vopc [Mask] [F64 B32] EFFECTS) v_cmpx_class_f64 19;
    (Vopc [Mask] [F16 B32]) v_cmp_class_f16 20;
    (Vopc [Mask] [F16 B32] EFFECTS) v_cmpx_class_f16 21;
    (Vopc [Mask] [F16 F16])
        v_cmp_lt_f16 33, v_cmp_eq_f16 34, v_cmp_le_f16 35, v_cmp_gt_f16 36, v_cmp_lg_f16 37, v_cmp_ge_f16 38,
        v_cmp_o_f16 39, v_cmp_u_f16 40, v_cmp_nge_f16 41, v_cmp_nlg_f16 42, v_cmp_ngt_f16 43, v_cmp_nle_f16 44,
        v_cmp_neq_f16 45, v_cmp_nlt_f16 46;
    (Vopc [Mask] [F16 F16] EFFECTS)
        v_cmpx_lt_f16 49, v_cmpx_eq_f16 50, v_cmpx_le_f16 51, v_cmpx_gt_f16 52, v_cmpx_lg_f16 53, v_cmpx_ge_f16 54,
        v_cmpx_o_f16 55, v_cmpx_u_f16 56, v_cmpx_nge_f16 57, v_cmpx_nlg_f16 58, v_cmpx_ngt_f16 59, v_cmpx_nle_f16 60,
        v_cmpx_neq_f16 61, v_cmpx_nlt_f16 62;
    (Vopc [Mask] [F32 F32])
        v_cmp_lt_f32 65, v_cmp_eq_f32 66, v_cmp_le_f32 67, v_cmp_gt_f32 68, v_cmp_lg_f32 69, v_cmp_ge_f32 70,
        v_cmp_o_f32 71, v_cmp_u_f32 72, v_cmp_nge_f32 73, v_cmp_nlg_f32 74, v_cmp_ngt_f32 75, v_cmp_nle_f32 76,
        v_cmp_neq_f32 77, v_cmp_nlt_f32 78;
    (Vopc [Mask] [F32 F32] EFFECTS)
        v_cmpx_lt_f32 81, v_cmpx_eq_f32 82, v_cmpx_le_f32 83, v_cmpx_gt_f32 84, v_cmpx_lg_f32 85, v_cmpx_ge_f32 86,
        v_cmpx_o_f32 87, v_cmpx_u_f32 88, v_cmpx_nge_f32 89, v_cmpx_nlg_f32 90, v_cmpx_ngt_f32 91, v_cmpx_nle_f32 92,
        v_cmpx_neq_f32 93, v_cmpx_nlt_f32 94;
    (Vopc [Mask] [F64 F64])
        v_cmp_lt_f64 97, v_cmp_eq_f64 98, v_cmp_le_f64 99, v_cmp_gt_f64 100, v_cmp_lg_f64 101, v_cmp_ge_f64 102,
        v_cmp_o_f64 103, v_cmp_u_f64 104, v_cmp_nge_f64 105, v_cmp_nlg_f64 106, v_cmp_ngt_f64 107, v_cmp_nle_f64 108,
        v_cmp_neq_f64 109, v_cmp_nlt_f64 110;
    (Vopc [Mask] [F64 F64] EFFECTS)
        v_cmpx_lt_f64 113, v_cmpx_eq_f64 114, v_cmpx_le_f64 115, v_cmpx_gt_f64 116, v_cmpx_lg_f64 117,
        v_cmpx_ge_f64 118, v_cmpx_o_f64 119, v_cmpx_u_f64 120, v_cmpx_nge_f64 121, v_cmpx_nlg_f64 122,
        v_cmpx_ngt_f64 123, v_cmpx_nle_f64 124, v_cmpx_neq_f64 125, v_cmpx_nlt_f64 126;
    (Vopc [Mask] [B16 B16])
        v_cmp_lt_i16 161, v_cmp_eq_i16 162, v_cmp_le_i16 163, v_cmp_gt_i16 164, v_cmp_ne_i16 165, v_cmp_ge_i16 166,
        v_cmp_lt_u16 169, v_cmp_eq_u16 170, v_cmp_le_u16 171, v_cmp_gt_u16 172, v_cmp_ne_u16 173, v_cmp_ge_u16 174;
    (Vopc [Mask] [B16 B16] EFFECTS)
        v_cmpx_lt_i16 177, v_cmpx_eq_i16 178, v_cmpx_le_i16 179, v_cmpx_gt_i16 180, v_cmpx_ne_i16 181,
        v_cmpx_ge_i16 182, v_cmpx_lt_u16 185, v_cmpx_eq_u16 186, v_cmpx_le_u16 187, v_cmpx_gt_u16 188,
        v_cmpx_ne_u16 189, v_cmpx_ge_u16 190;
    (Vopc [Mask] [B32 B32])
        v_cmp_lt_i32 193, v_cmp_eq_i32 194, v_cmp_le_i32 195, v_cmp_gt_i32 196, v_cmp_ne_i32 197, v_cmp_ge_i32 198,
        v_cmp_lt_u32 201, v_cmp_eq_u32 202, v_cmp_le_u32 203, v_cmp_gt_u32 204, v_cmp_ne_u32 205, v_cmp_ge_u32 206;
    (Vopc [Mask] [B32 B32] EFFECTS)
        v_cmpx_lt_i32 209, v_cmpx_eq_i32 210, v_cmpx_le_i32 211, v_cmpx_gt_i32 212, v_cmpx_ne_i32 213,
        v_cmpx_ge_i32 214, v_cmpx_lt_u32 217, v_cmpx_eq_u32 218, v_cmpx_le_u32 219, v_cmpx_gt_u32 220,
        v_cmpx_ne_u32 221, v_cmpx_ge_u32 222;
    (Vopc [Mask] [B64 B64])
        v_cmp_lt_i64 225, v_cmp_eq_i64 226, v_cmp_le_i64 227, v_cmp_gt_i64 228, v_cmp_ne_i64 229, v_cmp_ge_i64 230,
        v_cmp_lt_u64 233, v_cmp_eq_u64 234, v_cmp_le_u64 235, v_cmp_gt_u64 236, v_cmp_ne_u64 237, v_cmp_ge_u64 238;
    (Vopc [Mask] [B64 B64] EFFECTS)
        v_cmpx_lt_i64 241, v_cmpx_eq_i64 242, v_cmpx_le_i64 243, v_cmpx_gt_i64 244, v_cmpx_ne_i64 245,
        v_cmpx_ge_i64 246, v_cmpx_lt_u64 249, v_cmpx_eq_u64 250, v_cmpx_le_u64 251, v_cmpx_gt_u64 252,
        v_cmpx_ne_u64 253, v_cmpx_ge_u64 254;
}}}
