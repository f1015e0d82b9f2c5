//! The small vector extensions: for bytes and bits, for dot products, for fractions, and for cryptography.

macro_rules! extensions { ($($earlier:tt)*) => { gather! { $($earlier)*
    [_ _ _ AVX512VBMI] {
        Permi2b       "permi2b"       0x66_0f_38_75 [rw(V), H, W] XYZ;
        Permt2b       "permt2b"       0x66_0f_38_7d [rw(V), H, W] XYZ;
        Pmultishiftqb "pmultishiftqb" 0x66_0f_38_83 [w(V), H, W]  XYZ W1 BROADCASTS;
        Permb         "permb"         0x66_0f_38_8d [w(V), H, W]  XYZ;
    }
    [_ _ _ AVX512VBMI2] {
        Pexpandb   "pexpandb"   0x66_0f_38_62 [w(V), W]        XYZ BY_NARROW_LANE;
        Pexpandw   "pexpandw"   0x66_0f_38_62 [w(V), W]        XYZ W1 BY_NARROW_LANE;
        Pcompressb "pcompressb" 0x66_0f_38_63 [w(W), V]        XYZ BY_NARROW_LANE;
        Pcompressw "pcompressw" 0x66_0f_38_63 [w(W), V]        XYZ W1 BY_NARROW_LANE;
        Pshldvw    "pshldvw"    0x66_0f_38_70 [rw(V), H, W]    XYZ W1;
        Pshldvd    "pshldvd"    0x66_0f_38_71 [rw(V), H, W]    XYZ BROADCASTS;
        Pshldvq    "pshldvq"    0x66_0f_38_71 [rw(V), H, W]    XYZ W1 BROADCASTS;
        Pshrdvw    "pshrdvw"    0x66_0f_38_72 [rw(V), H, W]    XYZ W1;
        Pshrdvd    "pshrdvd"    0x66_0f_38_73 [rw(V), H, W]    XYZ BROADCASTS;
        Pshrdvq    "pshrdvq"    0x66_0f_38_73 [rw(V), H, W]    XYZ W1 BROADCASTS;
        Pshldw     "pshldw"     0x66_0f_3a_70 [w(V), H, W, Ib] XYZ W1;
        Pshldd     "pshldd"     0x66_0f_3a_71 [w(V), H, W, Ib] XYZ BROADCASTS;
        Pshldq     "pshldq"     0x66_0f_3a_71 [w(V), H, W, Ib] XYZ W1 BROADCASTS;
        Pshrdw     "pshrdw"     0x66_0f_3a_72 [w(V), H, W, Ib] XYZ W1;
        Pshrdd     "pshrdd"     0x66_0f_3a_73 [w(V), H, W, Ib] XYZ BROADCASTS;
        Pshrdq     "pshrdq"     0x66_0f_3a_73 [w(V), H, W, Ib] XYZ W1 BROADCASTS;
    }
    [_ _ _ AVX512VNNI] {
        Pdpbusd  "pdpbusd"  0x66_0f_38_50 [rw(V), H, W] XYZ BROADCASTS;
        Pdpbusds "pdpbusds" 0x66_0f_38_51 [rw(V), H, W] XYZ BROADCASTS;
        Pdpwssd  "pdpwssd"  0x66_0f_38_52 [rw(V), H, W] XYZ BROADCASTS;
        Pdpwssds "pdpwssds" 0x66_0f_38_53 [rw(V), H, W] XYZ BROADCASTS;
    }
    [_ AVXVNNI AVXVNNI _] {
        PdpbusdVex  "pdpbusd"  0x66_0f_38_50 [rw(V), H, W] XY MARKED_VEX;
        PdpbusdsVex "pdpbusds" 0x66_0f_38_51 [rw(V), H, W] XY MARKED_VEX;
        PdpwssdVex  "pdpwssd"  0x66_0f_38_52 [rw(V), H, W] XY MARKED_VEX;
        PdpwssdsVex "pdpwssds" 0x66_0f_38_53 [rw(V), H, W] XY MARKED_VEX;
    }
    [_ _ _ AVX512IFMA] {
        Pmadd52luq "pmadd52luq" 0x66_0f_38_b4 [rw(V), H, W] XYZ W1 BROADCASTS;
        Pmadd52huq "pmadd52huq" 0x66_0f_38_b5 [rw(V), H, W] XYZ W1 BROADCASTS;
    }
    [_ AVXIFMA AVXIFMA _] {
        Pmadd52luqVex "pmadd52luq" 0x66_0f_38_b4 [rw(V), H, W] XY W1 MARKED_VEX;
        Pmadd52huqVex "pmadd52huq" 0x66_0f_38_b5 [rw(V), H, W] XY W1 MARKED_VEX;
    }
    [_ _ _ AVX512VPOPCNTDQ] {
        Popcntd "popcntd" 0x66_0f_38_55 [w(V), W] XYZ BROADCASTS;
        Popcntq "popcntq" 0x66_0f_38_55 [w(V), W] XYZ W1 BROADCASTS;
    }
    [_ _ _ AVX512BITALG] {
        Popcntb     "popcntb"     0x66_0f_38_54 [w(V), W]    XYZ;
        Popcntw     "popcntw"     0x66_0f_38_54 [w(V), W]    XYZ W1;
        Pshufbitqmb "pshufbitqmb" 0x66_0f_38_8f [w(K), H, W] XYZ;
    }
    [_ XOP XOP _] {
        Frczps "frczps" 0x8f_09_80 [w(V), W]  XY;
        Frczpd "frczpd" 0x8f_09_81 [w(V), W]  XY;
        Frczss "frczss" 0x8f_09_82 [w(V), Wd] X;
        Frczsd "frczsd" 0x8f_09_83 [w(V), Wq] X;
    }
    [AES AES VAES VAES] {
        Aesenc     "aesenc"     0x66_0f_38_dc [w(V), H, W] XYZ UNMASKED;
        Aesenclast "aesenclast" 0x66_0f_38_dd [w(V), H, W] XYZ UNMASKED;
        Aesdec     "aesdec"     0x66_0f_38_de [w(V), H, W] XYZ UNMASKED;
        Aesdeclast "aesdeclast" 0x66_0f_38_df [w(V), H, W] XYZ UNMASKED;
    }
    [AES AES _ _] {
        Aesimc          "aesimc"          0x66_0f_38_db [w(V), W]     X;
        Aeskeygenassist "aeskeygenassist" 0x66_0f_3a_df [w(V), W, Ib] X;
    }
    [PCLMUL PCLMUL VPCLMULQDQ VPCLMULQDQ] {
        Pclmulqdq "pclmulqdq" 0x66_0f_3a_44 [w(V), H, W, Ib] XYZ UNMASKED;
    }
    [SHA _ _ _] {
        Sha1nexte   "sha1nexte"   0x0f_38_c8 [rw(V), W]       X;
        Sha1msg1    "sha1msg1"    0x0f_38_c9 [rw(V), W]       X;
        Sha1msg2    "sha1msg2"    0x0f_38_ca [rw(V), W]       X;
        Sha256rnds2 "sha256rnds2" 0x0f_38_cb [rw(V), W, XMM0] X;
        Sha256msg1  "sha256msg1"  0x0f_38_cc [rw(V), W]       X;
        Sha256msg2  "sha256msg2"  0x0f_38_cd [rw(V), W]       X;
        Sha1rnds4   "sha1rnds4"   0x0f_3a_cc [rw(V), W, Ib]   X;
    }
    [GFNI GFNI GFNI GFNI] {
        Gf2p8mulb        "gf2p8mulb"        0x66_0f_38_cf [w(V), H, W]     XYZ;
        Gf2p8affineqb    "gf2p8affineqb"    0x66_0f_3a_ce [w(V), H, W, Ib] XYZ VEX_W1 EVEX_W1 BROADCASTS;
        Gf2p8affineinvqb "gf2p8affineinvqb" 0x66_0f_3a_cf [w(V), H, W, Ib] XYZ VEX_W1 EVEX_W1 BROADCASTS;
    }
}}}
