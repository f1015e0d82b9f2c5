//! What AVX, AVX2, F16C and FMA added, with the forms that AVX-512 gave it.

macro_rules! avx { ($($earlier:tt)*) => { gather! { $($earlier)*
    [_ AVX AVX AVX512F] {
        Permilps       "permilps" 0x66_0f_38_0c [w(V), H, W]  XYZ BROADCASTS;
        Permilpd       "permilpd" 0x66_0f_38_0d [w(V), H, W]  XYZ EVEX_W1 BROADCASTS;
        PermilpsNumber "permilps" 0x66_0f_3a_04 [w(V), W, Ib] XYZ BROADCASTS;
        PermilpdNumber "permilpd" 0x66_0f_3a_05 [w(V), W, Ib] XYZ EVEX_W1 BROADCASTS;
    }
    [_ AVX AVX _] {
        Testps      "testps"    0x66_0f_38_0e [V, W]          XY WRITES_FLAGS;
        Testpd      "testpd"    0x66_0f_38_0f [V, W]          XY WRITES_FLAGS;
        Maskmovps   "maskmovps" 0x66_0f_38_2c [w(V), H, Mv]   XY;
        Maskmovpd   "maskmovpd" 0x66_0f_38_2d [w(V), H, Mv]   XY;
        MaskmovpsTo "maskmovps" 0x66_0f_38_2e [Mv, H, V]      XY;
        MaskmovpdTo "maskmovpd" 0x66_0f_38_2f [Mv, H, V]      XY;
        BlendvpsVex "blendvps"  0x66_0f_3a_4a [w(V), H, W, L] XY;
        BlendvpdVex "blendvpd"  0x66_0f_3a_4b [w(V), H, W, L] XY;
    }
    [_ AVX AVX2 _] {
        PblendvbVex "pblendvb" 0x66_0f_3a_4c [w(V), H, W, L] XY;
    }
    [_ AVX _ _] {
        Zeroupper "zeroupper" 0x0f_77 [] X;
    }
    [_ _ AVX _] {
        Broadcastf128 "broadcastf128" 0x66_0f_38_1a [w(V), Mx]        Y;
        Perm2f128     "perm2f128"     0x66_0f_3a_06 [w(V), H, W, Ib]  Y;
        Insertf128    "insertf128"    0x66_0f_3a_18 [w(V), H, Wx, Ib] Y;
        Extractf128   "extractf128"   0x66_0f_3a_19 [w(Wx), V, Ib]    Y;
        Zeroall       "zeroall"       0x0f_77       []                Y;
    }
    [_ AVX2 AVX2 AVX512F] {
        Broadcastss "broadcastss" 0x66_0f_38_18 [w(V), Wd]   XYZ;
        Psrlvd      "psrlvd"      0x66_0f_38_45 [w(V), H, W] XYZ BROADCASTS;
        Psrlvq      "psrlvq"      0x66_0f_38_45 [w(V), H, W] XYZ W1 BROADCASTS;
        Psravd      "psravd"      0x66_0f_38_46 [w(V), H, W] XYZ BROADCASTS;
        Psllvd      "psllvd"      0x66_0f_38_47 [w(V), H, W] XYZ BROADCASTS;
        Psllvq      "psllvq"      0x66_0f_38_47 [w(V), H, W] XYZ W1 BROADCASTS;
        Pbroadcastd "pbroadcastd" 0x66_0f_38_58 [w(V), Wd]   XYZ;
        Pbroadcastq "pbroadcastq" 0x66_0f_38_59 [w(V), Wq]   XYZ EVEX_W1;
    }
    [_ AVX2 AVX2 AVX512BW] {
        Pbroadcastb "pbroadcastb" 0x66_0f_38_78 [w(V), Wb] XYZ;
        Pbroadcastw "pbroadcastw" 0x66_0f_38_79 [w(V), Ww] XYZ;
    }
    [_ AVX2 AVX2 _] {
        Pmaskmovd   "pmaskmovd" 0x66_0f_38_8c [w(V), H, Mv]      XY;
        Pmaskmovq   "pmaskmovq" 0x66_0f_38_8c [w(V), H, Mv]      XY W1;
        PmaskmovdTo "pmaskmovd" 0x66_0f_38_8e [Mv, H, V]         XY;
        PmaskmovqTo "pmaskmovq" 0x66_0f_38_8e [Mv, H, V]         XY W1;
        Pgatherdd   "pgatherdd" 0x66_0f_38_90 [rw(V), Vsib, H]   XY;
        Pgatherdq   "pgatherdq" 0x66_0f_38_90 [rw(V), Vsib2, H]  XY W1;
        Pgatherqd   "pgatherqd" 0x66_0f_38_91 [rw(V2), Vsib, H2] XY;
        Pgatherqq   "pgatherqq" 0x66_0f_38_91 [rw(V), Vsib, H]   XY W1;
        Gatherdps   "gatherdps" 0x66_0f_38_92 [rw(V), Vsib, H]   XY;
        Gatherdpd   "gatherdpd" 0x66_0f_38_92 [rw(V), Vsib2, H]  XY W1;
        Gatherqps   "gatherqps" 0x66_0f_38_93 [rw(V2), Vsib, H2] XY;
        Gatherqpd   "gatherqpd" 0x66_0f_38_93 [rw(V), Vsib, H]   XY W1;
        Pblendd     "pblendd"   0x66_0f_3a_02 [w(V), H, W, Ib]   XY;
    }
    [_ _ AVX2 AVX512F] {
        Permps       "permps"      0x66_0f_38_16 [w(V), H, W]  YZ BROADCASTS;
        Broadcastsd  "broadcastsd" 0x66_0f_38_19 [w(V), Wq]    YZ EVEX_W1;
        Permd        "permd"       0x66_0f_38_36 [w(V), H, W]  YZ BROADCASTS;
        PermqNumber  "permq"       0x66_0f_3a_00 [w(V), W, Ib] YZ W1 BROADCASTS;
        PermpdNumber "permpd"      0x66_0f_3a_01 [w(V), W, Ib] YZ W1 BROADCASTS;
    }
    [_ _ AVX2 _] {
        Broadcasti128 "broadcasti128" 0x66_0f_38_5a [w(V), Mx]        Y;
        Inserti128    "inserti128"    0x66_0f_3a_38 [w(V), H, Wx, Ib] Y;
        Extracti128   "extracti128"   0x66_0f_3a_39 [w(Wx), V, Ib]    Y;
        Perm2i128     "perm2i128"     0x66_0f_3a_46 [w(V), H, W, Ib]  Y;
    }
    [_ F16C F16C AVX512F] {
        Cvtph2ps "cvtph2ps" 0x66_0f_38_13 [w(V), W2]     XYZ SUPPRESSES;
        Cvtps2ph "cvtps2ph" 0x66_0f_3a_1d [w(W2), V, Ib] XYZ SUPPRESSES;
    }
    [_ FMA FMA AVX512F] {
        Fmaddsub132ps "fmaddsub132ps" 0x66_0f_38_96 [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fmaddsub132pd "fmaddsub132pd" 0x66_0f_38_96 [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fmsubadd132ps "fmsubadd132ps" 0x66_0f_38_97 [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fmsubadd132pd "fmsubadd132pd" 0x66_0f_38_97 [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fmadd132ps    "fmadd132ps"    0x66_0f_38_98 [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fmadd132pd    "fmadd132pd"    0x66_0f_38_98 [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fmsub132ps    "fmsub132ps"    0x66_0f_38_9a [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fmsub132pd    "fmsub132pd"    0x66_0f_38_9a [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fnmadd132ps   "fnmadd132ps"   0x66_0f_38_9c [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fnmadd132pd   "fnmadd132pd"   0x66_0f_38_9c [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fnmsub132ps   "fnmsub132ps"   0x66_0f_38_9e [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fnmsub132pd   "fnmsub132pd"   0x66_0f_38_9e [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fmaddsub213ps "fmaddsub213ps" 0x66_0f_38_a6 [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fmaddsub213pd "fmaddsub213pd" 0x66_0f_38_a6 [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fmsubadd213ps "fmsubadd213ps" 0x66_0f_38_a7 [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fmsubadd213pd "fmsubadd213pd" 0x66_0f_38_a7 [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fmadd213ps    "fmadd213ps"    0x66_0f_38_a8 [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fmadd213pd    "fmadd213pd"    0x66_0f_38_a8 [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fmsub213ps    "fmsub213ps"    0x66_0f_38_aa [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fmsub213pd    "fmsub213pd"    0x66_0f_38_aa [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fnmadd213ps   "fnmadd213ps"   0x66_0f_38_ac [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fnmadd213pd   "fnmadd213pd"   0x66_0f_38_ac [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fnmsub213ps   "fnmsub213ps"   0x66_0f_38_ae [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fnmsub213pd   "fnmsub213pd"   0x66_0f_38_ae [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fmaddsub231ps "fmaddsub231ps" 0x66_0f_38_b6 [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fmaddsub231pd "fmaddsub231pd" 0x66_0f_38_b6 [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fmsubadd231ps "fmsubadd231ps" 0x66_0f_38_b7 [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fmsubadd231pd "fmsubadd231pd" 0x66_0f_38_b7 [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fmadd231ps    "fmadd231ps"    0x66_0f_38_b8 [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fmadd231pd    "fmadd231pd"    0x66_0f_38_b8 [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fmsub231ps    "fmsub231ps"    0x66_0f_38_ba [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fmsub231pd    "fmsub231pd"    0x66_0f_38_ba [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fnmadd231ps   "fnmadd231ps"   0x66_0f_38_bc [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fnmadd231pd   "fnmadd231pd"   0x66_0f_38_bc [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
        Fnmsub231ps   "fnmsub231ps"   0x66_0f_38_be [rw(V), H, W] XYZ BROADCASTS ROUNDS;
        Fnmsub231pd   "fnmsub231pd"   0x66_0f_38_be [rw(V), H, W] XYZ W1 BROADCASTS ROUNDS;
    }
    [_ FMA _ AVX512F] {
        Fmadd132ss  "fmadd132ss"  0x66_0f_38_99 [rw(V), H, Wd] X ROUNDS;
        Fmadd132sd  "fmadd132sd"  0x66_0f_38_99 [rw(V), H, Wq] X W1 ROUNDS;
        Fmsub132ss  "fmsub132ss"  0x66_0f_38_9b [rw(V), H, Wd] X ROUNDS;
        Fmsub132sd  "fmsub132sd"  0x66_0f_38_9b [rw(V), H, Wq] X W1 ROUNDS;
        Fnmadd132ss "fnmadd132ss" 0x66_0f_38_9d [rw(V), H, Wd] X ROUNDS;
        Fnmadd132sd "fnmadd132sd" 0x66_0f_38_9d [rw(V), H, Wq] X W1 ROUNDS;
        Fnmsub132ss "fnmsub132ss" 0x66_0f_38_9f [rw(V), H, Wd] X ROUNDS;
        Fnmsub132sd "fnmsub132sd" 0x66_0f_38_9f [rw(V), H, Wq] X W1 ROUNDS;
        Fmadd213ss  "fmadd213ss"  0x66_0f_38_a9 [rw(V), H, Wd] X ROUNDS;
        Fmadd213sd  "fmadd213sd"  0x66_0f_38_a9 [rw(V), H, Wq] X W1 ROUNDS;
        Fmsub213ss  "fmsub213ss"  0x66_0f_38_ab [rw(V), H, Wd] X ROUNDS;
        Fmsub213sd  "fmsub213sd"  0x66_0f_38_ab [rw(V), H, Wq] X W1 ROUNDS;
        Fnmadd213ss "fnmadd213ss" 0x66_0f_38_ad [rw(V), H, Wd] X ROUNDS;
        Fnmadd213sd "fnmadd213sd" 0x66_0f_38_ad [rw(V), H, Wq] X W1 ROUNDS;
        Fnmsub213ss "fnmsub213ss" 0x66_0f_38_af [rw(V), H, Wd] X ROUNDS;
        Fnmsub213sd "fnmsub213sd" 0x66_0f_38_af [rw(V), H, Wq] X W1 ROUNDS;
        Fmadd231ss  "fmadd231ss"  0x66_0f_38_b9 [rw(V), H, Wd] X ROUNDS;
        Fmadd231sd  "fmadd231sd"  0x66_0f_38_b9 [rw(V), H, Wq] X W1 ROUNDS;
        Fmsub231ss  "fmsub231ss"  0x66_0f_38_bb [rw(V), H, Wd] X ROUNDS;
        Fmsub231sd  "fmsub231sd"  0x66_0f_38_bb [rw(V), H, Wq] X W1 ROUNDS;
        Fnmadd231ss "fnmadd231ss" 0x66_0f_38_bd [rw(V), H, Wd] X ROUNDS;
        Fnmadd231sd "fnmadd231sd" 0x66_0f_38_bd [rw(V), H, Wq] X W1 ROUNDS;
        Fnmsub231ss "fnmsub231ss" 0x66_0f_38_bf [rw(V), H, Wd] X ROUNDS;
        Fnmsub231sd "fnmsub231sd" 0x66_0f_38_bf [rw(V), H, Wq] X W1 ROUNDS;
    }
}}}
