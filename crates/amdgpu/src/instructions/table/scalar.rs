//! The scalar unit: arithmetic, branches and loads.

#[rustfmt::skip]
macro_rules! scalar { ($($before:tt)*) => { gather! { $($before)*
    (Smem [B32] [B64 Offset]) s_load_dword 0;
    (Smem [B64] [B64 Offset]) s_load_dwordx2 1;
    (Smem [B128] [B64 Offset]) s_load_dwordx4 2;
    (Smem [B256] [B64 Offset]) s_load_dwordx8 3;
    (Smem [B512] [B64 Offset]) s_load_dwordx16 4;
    (Smem [B32] [B128 Offset]) s_buffer_load_dword 8;
    (Smem [B64] [B128 Offset]) s_buffer_load_dwordx2 9;
    (Smem [B128] [B128 Offset]) s_buffer_load_dwordx4 10;
    (Smem [B256] [B128 Offset]) s_buffer_load_dwordx8 11;
    (Smem [B512] [B128 Offset]) s_buffer_load_dwordx16 12;
    (Smem [] [] EFFECTS) s_dcache_inv 32, s_dcache_wb 33, s_dcache_inv_vol 34, s_dcache_wb_vol 35;
    (Smem [B64] [] EFFECTS) s_memtime 36, s_memrealtime 37;
    (Sop1 [B32] [B32])
        s_mov_b32 0, s_brev_b32 8, s_ff0_i32_b32 14, s_ff1_i32_b32 16, s_flbit_i32_b32 18, s_flbit_i32 20,
        s_sext_i32_i8 22, s_sext_i32_i16 23;
    (Sop1 [B64] [B64]) s_mov_b64 1, s_brev_b64 9;
    (Sop1 [B32] [B32] SETS_SCC)
        s_not_b32 4, s_wqm_b32 6, s_bcnt0_i32_b32 10, s_bcnt1_i32_b32 12, s_quadmask_b32 40, s_abs_i32 48;
    (Sop1 [B64] [B64] SETS_SCC) s_not_b64 5, s_wqm_b64 7, s_quadmask_b64 41;
    (Sop1 [B32] [B64] SETS_SCC) s_bcnt0_i32_b64 11, s_bcnt1_i32_b64 13;
    (Sop1 [B32] [B64]) s_ff0_i32_b64 15, s_ff1_i32_b64 17, s_flbit_i32_b64 19, s_flbit_i32_i64 21;
    (Sop1 [B64] [] EFFECTS) s_getpc_b64 28;
    (Sop1 [] [B64] EFFECTS) s_setpc_b64 29;
    (Sop1 [B64] [B64] EFFECTS) s_swappc_b64 30;
    (Sop1 [B64] [B64] SETS_SCC EFFECTS)
        s_and_saveexec_b64 32, s_or_saveexec_b64 33, s_xor_saveexec_b64 34, s_andn2_saveexec_b64 35,
        s_orn2_saveexec_b64 36, s_nand_saveexec_b64 37, s_nor_saveexec_b64 38, s_xnor_saveexec_b64 39,
        s_andn1_saveexec_b64 51, s_orn1_saveexec_b64 52;
    (Sop1 [B64] [B32]) s_bitreplicate_b64_b32 55;
    (Sop2 [B32] [B32 B32] SETS_SCC)
        s_add_u32 0, s_sub_u32 1, s_add_i32 2, s_sub_i32 3, s_min_i32 6, s_min_u32 7, s_max_i32 8, s_max_u32 9,
        s_and_b32 12, s_or_b32 14, s_xor_b32 16, s_andn2_b32 18, s_orn2_b32 20, s_nand_b32 22, s_nor_b32 24,
        s_xnor_b32 26, s_lshl_b32 28, s_lshr_b32 30, s_ashr_i32 32, s_bfe_u32 37, s_bfe_i32 38, s_absdiff_i32 42,
        s_lshl1_add_u32 46, s_lshl2_add_u32 47, s_lshl3_add_u32 48, s_lshl4_add_u32 49;
    (Sop2 [B32] [B32 B32] SETS_SCC READS_SCC) s_addc_u32 4, s_subb_u32 5;
    (Sop2 [B32] [B32 B32] READS_SCC) s_cselect_b32 10;
    (Sop2 [B64] [B64 B64] READS_SCC) s_cselect_b64 11;
    (Sop2 [B64] [B64 B64] SETS_SCC)
        s_and_b64 13, s_or_b64 15, s_xor_b64 17, s_andn2_b64 19, s_orn2_b64 21, s_nand_b64 23, s_nor_b64 25,
        s_xnor_b64 27;
    (Sop2 [B64] [B64 B32] SETS_SCC) s_lshl_b64 29, s_lshr_b64 31, s_ashr_i64 33, s_bfe_u64 39, s_bfe_i64 40;
    (Sop2 [B32] [B32 B32])
        s_bfm_b32 34, s_mul_i32 36, s_mul_hi_u32 44, s_mul_hi_i32 45, s_pack_ll_b32_b16 50, s_pack_lh_b32_b16 51,
        s_pack_hh_b32_b16 52;
    (Sop2 [B64] [B32 B32]) s_bfm_b64 35;
    (Sopc [] [B32 B32] SETS_SCC)
        s_cmp_eq_i32 0, s_cmp_lg_i32 1, s_cmp_gt_i32 2, s_cmp_ge_i32 3, s_cmp_lt_i32 4, s_cmp_le_i32 5, s_cmp_eq_u32 6,
        s_cmp_lg_u32 7, s_cmp_gt_u32 8, s_cmp_ge_u32 9, s_cmp_lt_u32 10, s_cmp_le_u32 11, s_bitcmp0_b32 12,
        s_bitcmp1_b32 13;
    (Sopc [] [B64 B32] SETS_SCC) s_bitcmp0_b64 14, s_bitcmp1_b64 15;
    (Sopc [] [B64 B64] SETS_SCC) s_cmp_eq_u64 18, s_cmp_lg_u64 19;
    (Sopk [B32] [Immediate]) s_movk_i32 0, s_mulk_i32 15;
    (Sopk [] [B32 Immediate] SETS_SCC)
        s_cmpk_eq_i32 2, s_cmpk_lg_i32 3, s_cmpk_gt_i32 4, s_cmpk_ge_i32 5, s_cmpk_lt_i32 6, s_cmpk_le_i32 7,
        s_cmpk_eq_u32 8, s_cmpk_lg_u32 9, s_cmpk_gt_u32 10, s_cmpk_ge_u32 11, s_cmpk_lt_u32 12, s_cmpk_le_u32 13;
    (Sopk [B32] [Immediate] SETS_SCC) s_addk_i32 14;
    (Sopk [B32] [Hardware] EFFECTS) s_getreg_b32 17;
    (Sopk [] [Hardware B32] EFFECTS) s_setreg_b32 18;
    (Sopp [] [Immediate] EFFECTS)
        s_nop 0, s_sethalt 13, s_sleep 14, s_setprio 15, s_sendmsg 16, s_sendmsghalt 17, s_trap 18, s_incperflevel 20,
        s_decperflevel 21;
    (Sopp [] [] EFFECTS) s_endpgm 1, s_wakeup 3, s_barrier 10, s_icache_inv 19;
    (Sopp [] [Target] EFFECTS) s_branch 2, s_cbranch_vccz 6, s_cbranch_vccnz 7, s_cbranch_execz 8, s_cbranch_execnz 9;
    (Sopp [] [Target] EFFECTS READS_SCC) s_cbranch_scc0 4, s_cbranch_scc1 5;
    (Sopp [] [Counters] EFFECTS) s_waitcnt 12;
}}}
