//! Every instruction that lowr emits, declared once: name, mnemonic, opcode bytes, `/digit`, operands and traits.

use super::row::*;

/// The combinations of traits that many rows share.
mod shorthand {
    use super::Traits;

    macro_rules! names {
        ($($name:ident)*) => { $(pub const $name: Traits = Traits::$name;)* };
    }
    names!(D Q X Y Z DQ WDQ BWDQ XY SUFFIX CONDITIONAL READS_FLAGS WRITES_FLAGS NO_REX_W LOCKED SHORT_IMMEDIATE);
    names!(ACCUMULATES ACCUMULATOR BY_ONE FIXED_MODRM INDIRECT VECTOR AVX_ONLY MERGES W1 PURE COMMUTES LOW_LANE);

    pub const MOVES: Traits = SUFFIX.union(PURE);
    pub const COMPUTES: Traits = SUFFIX.union(WRITES_FLAGS);
    pub const ALU: Traits = BWDQ.union(COMPUTES);
    pub const ALU_IMMEDIATE: Traits = ALU.union(SHORT_IMMEDIATE).union(ACCUMULATOR);
    pub const TESTS: Traits = CONDITIONAL.union(READS_FLAGS).union(PURE);
    pub const SSE: Traits = VECTOR.union(PURE);
    pub const SCALAR: Traits = SSE.union(X);
    pub const PACKED: Traits = SSE.union(XY);
    pub const AVX: Traits = SSE.union(AVX_ONLY);
    pub const X87: Traits = D.union(FIXED_MODRM);
}

macro_rules! instructions {
    ($($name:ident $mnemonic:literal $bytes:literal $(/ $digit:literal)? [$($operand:expr),*] $($traits:ident)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($name,)* }

        impl Op {
            pub const ALL: &'static [Op] = &[$(Op::$name,)*];

            #[inline]
            pub fn row(self) -> &'static Row {
                &ROWS[self as usize]
            }
        }

        static ROWS: [Row; Op::ALL.len()] = [$(
            Row::new($mnemonic, $bytes, 0 $(| $digit)?, &[$($operand),*], Traits::empty()$(.union(shorthand::$traits))*),
        )*];
    };
}

instructions! {
    Mov             "mov"       0x8b        [w(Gv), Ev]         BWDQ MOVES;
    MovTo           "mov"       0x89        [w(Ev), Gv]         BWDQ MOVES;
    MovNumber       "mov"       0xb8        [w(Zv), Iv]         D MOVES;
    MovNumberTo     "mov"       0xc7/0      [w(Ev), Iz]         BWDQ MOVES;
    MovAbs          "movabs"    0xb8        [w(Zv), Iv]         Q MOVES;
    MovZeroByte     "movzb"     0x0f_b6     [w(Gv), Eb]         DQ MOVES;
    MovZeroWord     "movzw"     0x0f_b7     [w(Gv), Ew]         DQ MOVES;
    MovSignByte     "movsb"     0x0f_be     [w(Gv), Eb]         DQ MOVES;
    MovSignWord     "movsw"     0x0f_bf     [w(Gv), Ew]         DQ MOVES;
    MovSignDword    "movsl"     0x63        [w(Gv), Ed]         Q MOVES;
    Lea             "lea"       0x8d        [w(Gv), M]          DQ MOVES;
    Cmov            "cmov"      0x0f_40     [rw(Gv), Ev]        DQ SUFFIX TESTS;
    Set             "set"       0x0f_90/0   [w(Eb)]             D TESTS;
    Push            "push"      0x50        [Zv]                Q SUFFIX NO_REX_W;
    Pop             "pop"       0x58        [w(Zv)]             Q SUFFIX NO_REX_W;
    Bswap           "bswap"     0x0f_c8     [rw(Zv)]            DQ MOVES;
    RepMovs         "rep movsb" 0xf3_a4     []                  D;
    RepStos         "rep stosb" 0xf3_aa     []                  D;

    Add             "add"       0x03        [rw(Gv), Ev]        ALU COMMUTES;
    AddTo           "add"       0x01        [rw(Ev), Gv]        ALU;
    AddNumber       "add"       0x81/0      [rw(Ev), Iz]        ALU_IMMEDIATE;
    Or              "or"        0x0b        [rw(Gv), Ev]        ALU COMMUTES;
    OrTo            "or"        0x09        [rw(Ev), Gv]        ALU;
    OrNumber        "or"        0x81/1      [rw(Ev), Iz]        ALU_IMMEDIATE;
    Adc             "adc"       0x13        [rw(Gv), Ev]        ALU READS_FLAGS;
    Sbb             "sbb"       0x1b        [rw(Gv), Ev]        ALU READS_FLAGS;
    And             "and"       0x23        [rw(Gv), Ev]        ALU COMMUTES;
    AndTo           "and"       0x21        [rw(Ev), Gv]        ALU;
    AndNumber       "and"       0x81/4      [rw(Ev), Iz]        ALU_IMMEDIATE;
    Sub             "sub"       0x2b        [rw(Gv), Ev]        ALU;
    SubTo           "sub"       0x29        [rw(Ev), Gv]        ALU;
    SubNumber       "sub"       0x81/5      [rw(Ev), Iz]        ALU_IMMEDIATE;
    Xor             "xor"       0x33        [rw(Gv), Ev]        ALU COMMUTES;
    XorTo           "xor"       0x31        [rw(Ev), Gv]        ALU;
    XorNumber       "xor"       0x81/6      [rw(Ev), Iz]        ALU_IMMEDIATE;
    Cmp             "cmp"       0x3b        [Gv, Ev]            ALU;
    CmpNumber       "cmp"       0x81/7      [Ev, Iz]            ALU_IMMEDIATE;
    Test            "test"      0x85        [Ev, Gv]            ALU;
    TestNumber      "test"      0xf7/0      [Ev, Iz]            ALU ACCUMULATOR;
    Bt              "bt"        0x0f_a3     [Ev, Gv]            DQ COMPUTES;
    Inc             "inc"       0xff/0      [rw(Ev)]            ALU;
    Dec             "dec"       0xff/1      [rw(Ev)]            ALU;
    Not             "not"       0xf7/2      [rw(Ev)]            BWDQ MOVES;
    Neg             "neg"       0xf7/3      [rw(Ev)]            ALU;
    Mul             "mul"       0xf7/4      [Ev]                ALU;
    ImulWide        "imul"      0xf7/5      [Ev]                ALU;
    Div             "div"       0xf7/6      [Ev]                ALU;
    Idiv            "idiv"      0xf7/7      [Ev]                ALU;
    Imul            "imul"      0x0f_af     [rw(Gv), Ev]        WDQ COMPUTES COMMUTES;
    ImulNumber      "imul"      0x69        [w(Gv), Ev, Iz]     WDQ COMPUTES SHORT_IMMEDIATE;
    Cdq             "cltd"      0x99        []                  D PURE;
    Cqo             "cqto"      0x99        []                  Q PURE;

    Rol             "rol"       0xd3/0      [rw(Ev), CL]        ALU;
    RolNumber       "rol"       0xc1/0      [rw(Ev), Ib]        ALU BY_ONE;
    Ror             "ror"       0xd3/1      [rw(Ev), CL]        ALU;
    RorNumber       "ror"       0xc1/1      [rw(Ev), Ib]        ALU BY_ONE;
    Shl             "shl"       0xd3/4      [rw(Ev), CL]        ALU;
    ShlNumber       "shl"       0xc1/4      [rw(Ev), Ib]        ALU BY_ONE;
    Shr             "shr"       0xd3/5      [rw(Ev), CL]        ALU;
    ShrNumber       "shr"       0xc1/5      [rw(Ev), Ib]        ALU BY_ONE;
    Sar             "sar"       0xd3/7      [rw(Ev), CL]        ALU;
    SarNumber       "sar"       0xc1/7      [rw(Ev), Ib]        ALU BY_ONE;
    Shld            "shld"      0x0f_a5     [rw(Ev), Gv, CL]    DQ COMPUTES;
    ShldNumber      "shld"      0x0f_a4     [rw(Ev), Gv, Ib]    DQ COMPUTES;
    Shrd            "shrd"      0x0f_ad     [rw(Ev), Gv, CL]    DQ COMPUTES;
    ShrdNumber      "shrd"      0x0f_ac     [rw(Ev), Gv, Ib]    DQ COMPUTES;
    Bsf             "bsf"       0x0f_bc     [w(Gv), Ev]         DQ COMPUTES;
    Bsr             "bsr"       0x0f_bd     [w(Gv), Ev]         DQ COMPUTES;
    Tzcnt           "tzcnt"     0xf3_0f_bc  [w(Gv), Ev]         DQ COMPUTES;
    Lzcnt           "lzcnt"     0xf3_0f_bd  [w(Gv), Ev]         DQ COMPUTES;
    Popcnt          "popcnt"    0xf3_0f_b8  [w(Gv), Ev]         DQ COMPUTES;

    Call            "call"      0xe8        [Jz]                Q COMPUTES NO_REX_W;
    CallIndirect    "call"      0xff/2      [Ev]                Q COMPUTES NO_REX_W INDIRECT;
    Jmp             "jmp"       0xe9        [Jz]                Q NO_REX_W;
    JmpIndirect     "jmp"       0xff/4      [Ev]                Q SUFFIX NO_REX_W INDIRECT;
    Ret             "ret"       0xc3        []                  Q SUFFIX NO_REX_W;
    Int3            "int3"      0xcc        []                  D;
    Ud2             "ud2"       0x0f_0b     []                  D;

    Xchg            "xchg"      0x87        [M, rw(Gv)]         BWDQ SUFFIX;
    Xadd            "xadd"      0x0f_c1     [M, rw(Gv)]         ALU LOCKED;
    Cmpxchg         "cmpxchg"   0x0f_b1     [M, Gv]             ALU LOCKED;
    Mfence          "mfence"    0x0f_ae/0xf0 []                 D FIXED_MODRM;
    PrefetchNta     "prefetchnta" 0x0f_18/0 [M]                 D;
    PrefetchT0      "prefetcht0" 0x0f_18/1  [M]                 D;
    PrefetchT1      "prefetcht1" 0x0f_18/2  [M]                 D;
    PrefetchT2      "prefetcht2" 0x0f_18/3  [M]                 D;

    Movups          "movups"    0x0f_10     [w(V), W]           PACKED Z;
    MovupsTo        "movups"    0x0f_11     [w(W), V]           PACKED Z;
    Movaps          "movaps"    0x0f_28     [w(V), W]           PACKED Z;
    Movss           "movss"     0xf3_0f_10  [w(V), M]           SCALAR;
    MovssTo         "movss"     0xf3_0f_11  [M, V]              SCALAR;
    MovssMerge      "movss"     0xf3_0f_10  [rw(V), U]          SCALAR;
    Movsd           "movsd"     0xf2_0f_10  [w(V), M]           SCALAR;
    MovsdTo         "movsd"     0xf2_0f_11  [M, V]              SCALAR;
    MovsdMerge      "movsd"     0xf2_0f_10  [rw(V), U]          SCALAR;
    Movd            "movd"      0x66_0f_6e  [w(V), Ev]          D SSE;
    MovdTo          "movd"      0x66_0f_7e  [w(Ev), V]          D SSE;
    Movq            "movq"      0x66_0f_6e  [w(V), Ev]          Q SSE;
    MovqTo          "movq"      0x66_0f_7e  [w(Ev), V]          Q SSE;
    Pextrw          "pextrw"    0x66_0f_c5  [w(Gd), U, Ib]      SCALAR;
    Pinsrw          "pinsrw"    0x66_0f_c4  [rw(V), Ed, Ib]     SCALAR;
    Pshufd          "pshufd"    0x66_0f_70  [w(V), W, Ib]       PACKED;
    Unpcklpd        "unpcklpd"  0x66_0f_14  [rw(V), W]          PACKED;
    Insert128       "insertf128" 0x66_0f_3a_18 [rw(V), Wx, Ib]   Y AVX;
    Extract128      "extractf128" 0x66_0f_3a_19 [w(Wx), V, Ib]    Y AVX;
    Insert256       "insertf64x4" 0x66_0f_3a_1a [rw(V), Wy, Ib] Z AVX W1;
    Extract256      "extractf64x4" 0x66_0f_3a_1b [w(Wy), V, Ib] Z AVX W1;
    Vzeroupper      "zeroupper" 0x0f_77     []                  X VECTOR AVX_ONLY;

    Andps           "andps"     0x0f_54     [rw(V), W]          PACKED COMMUTES;
    Orps            "orps"      0x0f_56     [rw(V), W]          PACKED COMMUTES;
    Xorps           "xorps"     0x0f_57     [rw(V), W]          PACKED COMMUTES;
    Addss           "addss"     0xf3_0f_58  [rw(V), W]          SCALAR COMMUTES LOW_LANE;
    Addsd           "addsd"     0xf2_0f_58  [rw(V), W]          SCALAR COMMUTES LOW_LANE;
    Mulss           "mulss"     0xf3_0f_59  [rw(V), W]          SCALAR COMMUTES LOW_LANE;
    Mulsd           "mulsd"     0xf2_0f_59  [rw(V), W]          SCALAR COMMUTES LOW_LANE;
    Subss           "subss"     0xf3_0f_5c  [rw(V), W]          SCALAR LOW_LANE;
    Subsd           "subsd"     0xf2_0f_5c  [rw(V), W]          SCALAR LOW_LANE;
    Divss           "divss"     0xf3_0f_5e  [rw(V), W]          SCALAR LOW_LANE;
    Divsd           "divsd"     0xf2_0f_5e  [rw(V), W]          SCALAR LOW_LANE;
    Sqrtss          "sqrtss"    0xf3_0f_51  [w(V), W]           SCALAR MERGES LOW_LANE;
    Sqrtsd          "sqrtsd"    0xf2_0f_51  [w(V), W]           SCALAR MERGES LOW_LANE;
    Ucomiss         "ucomiss"   0x0f_2e     [V, W]              X VECTOR WRITES_FLAGS LOW_LANE;
    Ucomisd         "ucomisd"   0x66_0f_2e  [V, W]              X VECTOR WRITES_FLAGS LOW_LANE;
    Cvtss2sd        "cvtss2sd"  0xf3_0f_5a  [w(V), W]           SCALAR MERGES LOW_LANE;
    Cvtsd2ss        "cvtsd2ss"  0xf2_0f_5a  [w(V), W]           SCALAR MERGES LOW_LANE;
    Cvtsi2ss        "cvtsi2ss"  0xf3_0f_2a  [w(V), Ev]          DQ SSE SUFFIX MERGES;
    Cvtsi2sd        "cvtsi2sd"  0xf2_0f_2a  [w(V), Ev]          DQ SSE SUFFIX MERGES;
    Cvttss2si       "cvttss2si" 0xf3_0f_2c  [w(Gv), W]          DQ SSE LOW_LANE;
    Cvttsd2si       "cvttsd2si" 0xf2_0f_2c  [w(Gv), W]          DQ SSE LOW_LANE;
    Andnps          "andnps"    0x0f_55     [rw(V), W]          PACKED;
    Minss           "minss"     0xf3_0f_5d  [rw(V), W]          SCALAR LOW_LANE;
    Minsd           "minsd"     0xf2_0f_5d  [rw(V), W]          SCALAR LOW_LANE;
    Maxss           "maxss"     0xf3_0f_5f  [rw(V), W]          SCALAR LOW_LANE;
    Maxsd           "maxsd"     0xf2_0f_5f  [rw(V), W]          SCALAR LOW_LANE;
    Cmpss           "cmpss"     0xf3_0f_c2  [rw(V), W, Ib]      SCALAR LOW_LANE;
    Cmpsd           "cmpsd"     0xf2_0f_c2  [rw(V), W, Ib]      SCALAR LOW_LANE;
    Roundss         "roundss"   0x66_0f_3a_0a [w(V), W, Ib]     SCALAR MERGES LOW_LANE;
    Roundsd         "roundsd"   0x66_0f_3a_0b [w(V), W, Ib]     SCALAR MERGES LOW_LANE;

    Addps           "addps"     0x0f_58     [rw(V), W]          PACKED COMMUTES;
    Addpd           "addpd"     0x66_0f_58  [rw(V), W]          PACKED COMMUTES;
    Mulps           "mulps"     0x0f_59     [rw(V), W]          PACKED COMMUTES;
    Mulpd           "mulpd"     0x66_0f_59  [rw(V), W]          PACKED COMMUTES;
    Subps           "subps"     0x0f_5c     [rw(V), W]          PACKED;
    Subpd           "subpd"     0x66_0f_5c  [rw(V), W]          PACKED;
    Divps           "divps"     0x0f_5e     [rw(V), W]          PACKED;
    Divpd           "divpd"     0x66_0f_5e  [rw(V), W]          PACKED;
    Sqrtps          "sqrtps"    0x0f_51     [w(V), W]           PACKED;
    Sqrtpd          "sqrtpd"    0x66_0f_51  [w(V), W]           PACKED;
    Cmpps           "cmpps"     0x0f_c2     [rw(V), W, Ib]      PACKED;
    Cmppd           "cmppd"     0x66_0f_c2  [rw(V), W, Ib]      PACKED;
    Roundps         "roundps"   0x66_0f_3a_08 [w(V), W, Ib]     PACKED;
    Roundpd         "roundpd"   0x66_0f_3a_09 [w(V), W, Ib]     PACKED;
    Fmaddss         "fmadd231ss" 0x66_0f_38_b9 [rw(V), W]       X AVX ACCUMULATES LOW_LANE;
    Fmaddsd         "fmadd231sd" 0x66_0f_38_b9 [rw(V), W]       X AVX ACCUMULATES LOW_LANE W1;
    Fmaddps         "fmadd231ps" 0x66_0f_38_b8 [rw(V), W]       XY AVX ACCUMULATES;
    Fmaddpd         "fmadd231pd" 0x66_0f_38_b8 [rw(V), W]       XY AVX ACCUMULATES W1;
    Cvtdq2ps        "cvtdq2ps"  0x0f_5b     [w(V), W]           PACKED;
    Cvttps2dq       "cvttps2dq" 0xf3_0f_5b  [w(V), W]           PACKED;
    Cvtdq2pd        "cvtdq2pd"  0xf3_0f_e6  [w(V), U]           SSE X;
    Cvttpd2dq       "cvttpd2dq" 0x66_0f_e6  [w(V), U]           SSE X;
    Cvtps2pd        "cvtps2pd"  0x0f_5a     [w(V), U]           SSE X;
    Cvtpd2ps        "cvtpd2ps"  0x66_0f_5a  [w(V), U]           SSE X;

    Pand            "pand"      0x66_0f_db  [rw(V), W]          PACKED COMMUTES;
    Pandn           "pandn"     0x66_0f_df  [rw(V), W]          PACKED;
    Por             "por"       0x66_0f_eb  [rw(V), W]          PACKED COMMUTES;
    Pxor            "pxor"      0x66_0f_ef  [rw(V), W]          PACKED COMMUTES;
    Paddb           "paddb"     0x66_0f_fc  [rw(V), W]          PACKED COMMUTES;
    Paddw           "paddw"     0x66_0f_fd  [rw(V), W]          PACKED COMMUTES;
    Paddd           "paddd"     0x66_0f_fe  [rw(V), W]          PACKED COMMUTES;
    Paddq           "paddq"     0x66_0f_d4  [rw(V), W]          PACKED COMMUTES;
    Psubb           "psubb"     0x66_0f_f8  [rw(V), W]          PACKED;
    Psubw           "psubw"     0x66_0f_f9  [rw(V), W]          PACKED;
    Psubd           "psubd"     0x66_0f_fa  [rw(V), W]          PACKED;
    Psubq           "psubq"     0x66_0f_fb  [rw(V), W]          PACKED;
    Paddsb          "paddsb"    0x66_0f_ec  [rw(V), W]          PACKED COMMUTES;
    Paddsw          "paddsw"    0x66_0f_ed  [rw(V), W]          PACKED COMMUTES;
    Paddusb         "paddusb"   0x66_0f_dc  [rw(V), W]          PACKED COMMUTES;
    Paddusw         "paddusw"   0x66_0f_dd  [rw(V), W]          PACKED COMMUTES;
    Psubsb          "psubsb"    0x66_0f_e8  [rw(V), W]          PACKED;
    Psubsw          "psubsw"    0x66_0f_e9  [rw(V), W]          PACKED;
    Psubusb         "psubusb"   0x66_0f_d8  [rw(V), W]          PACKED;
    Psubusw         "psubusw"   0x66_0f_d9  [rw(V), W]          PACKED;
    Pmullw          "pmullw"    0x66_0f_d5  [rw(V), W]          PACKED COMMUTES;
    Pmulld          "pmulld"    0x66_0f_38_40 [rw(V), W]        PACKED COMMUTES;
    Pmuludq         "pmuludq"   0x66_0f_f4  [rw(V), W]          PACKED COMMUTES;
    Pmaddwd         "pmaddwd"   0x66_0f_f5  [rw(V), W]          PACKED COMMUTES;
    Psadbw          "psadbw"    0x66_0f_f6  [rw(V), W]          PACKED COMMUTES;
    Pminsb          "pminsb"    0x66_0f_38_38 [rw(V), W]        PACKED COMMUTES;
    Pminsw          "pminsw"    0x66_0f_ea  [rw(V), W]          PACKED COMMUTES;
    Pminsd          "pminsd"    0x66_0f_38_39 [rw(V), W]        PACKED COMMUTES;
    Pminub          "pminub"    0x66_0f_da  [rw(V), W]          PACKED COMMUTES;
    Pminuw          "pminuw"    0x66_0f_38_3a [rw(V), W]        PACKED COMMUTES;
    Pminud          "pminud"    0x66_0f_38_3b [rw(V), W]        PACKED COMMUTES;
    Pmaxsb          "pmaxsb"    0x66_0f_38_3c [rw(V), W]        PACKED COMMUTES;
    Pmaxsw          "pmaxsw"    0x66_0f_ee  [rw(V), W]          PACKED COMMUTES;
    Pmaxsd          "pmaxsd"    0x66_0f_38_3d [rw(V), W]        PACKED COMMUTES;
    Pmaxub          "pmaxub"    0x66_0f_de  [rw(V), W]          PACKED COMMUTES;
    Pmaxuw          "pmaxuw"    0x66_0f_38_3e [rw(V), W]        PACKED COMMUTES;
    Pmaxud          "pmaxud"    0x66_0f_38_3f [rw(V), W]        PACKED COMMUTES;
    Pcmpeqb         "pcmpeqb"   0x66_0f_74  [rw(V), W]          PACKED COMMUTES;
    Pcmpeqw         "pcmpeqw"   0x66_0f_75  [rw(V), W]          PACKED COMMUTES;
    Pcmpeqd         "pcmpeqd"   0x66_0f_76  [rw(V), W]          PACKED COMMUTES;
    Pcmpeqq         "pcmpeqq"   0x66_0f_38_29 [rw(V), W]        PACKED COMMUTES;
    Pcmpgtb         "pcmpgtb"   0x660f64    [rw(V), W]          PACKED;
    Pcmpgtw         "pcmpgtw"   0x66_0f_65  [rw(V), W]          PACKED;
    Pcmpgtd         "pcmpgtd"   0x66_0f_66  [rw(V), W]          PACKED;
    Pcmpgtq         "pcmpgtq"   0x66_0f_38_37 [rw(V), W]        PACKED;
    Pabsb           "pabsb"     0x66_0f_38_1c [w(V), W]         PACKED;
    Pabsw           "pabsw"     0x66_0f_38_1d [w(V), W]         PACKED;
    Pabsd           "pabsd"     0x66_0f_38_1e [w(V), W]         PACKED;

    Psllw           "psllw"     0x66_0f_f1  [rw(V), Wx]         PACKED;
    PsllwNumber     "psllw"     0x66_0f_71/6 [rw(U), Ib]         PACKED;
    Pslld           "pslld"     0x66_0f_f2  [rw(V), Wx]         PACKED;
    PslldNumber     "pslld"     0x66_0f_72/6 [rw(U), Ib]         PACKED;
    Psllq           "psllq"     0x66_0f_f3  [rw(V), Wx]         PACKED;
    PsllqNumber     "psllq"     0x66_0f_73/6 [rw(U), Ib]         PACKED;
    Psrlw           "psrlw"     0x66_0f_d1  [rw(V), Wx]         PACKED;
    PsrlwNumber     "psrlw"     0x66_0f_71/2 [rw(U), Ib]         PACKED;
    Psrld           "psrld"     0x66_0f_d2  [rw(V), Wx]         PACKED;
    PsrldNumber     "psrld"     0x66_0f_72/2 [rw(U), Ib]         PACKED;
    Psrlq           "psrlq"     0x66_0f_d3  [rw(V), Wx]         PACKED;
    PsrlqNumber     "psrlq"     0x66_0f_73/2 [rw(U), Ib]         PACKED;
    Psraw           "psraw"     0x66_0f_e1  [rw(V), Wx]         PACKED;
    PsrawNumber     "psraw"     0x66_0f_71/4 [rw(U), Ib]         PACKED;
    Psrad           "psrad"     0x66_0f_e2  [rw(V), Wx]         PACKED;
    PsradNumber     "psrad"     0x66_0f_72/4 [rw(U), Ib]         PACKED;
    Psllvd          "psllvd"    0x66_0f_38_47 [rw(V), W]        XY AVX;
    Psrlvd          "psrlvd"    0x66_0f_38_45 [rw(V), W]        XY AVX;
    Psravd          "psravd"    0x66_0f_38_46 [rw(V), W]        XY AVX;
    Psllvq          "psllvq"    0x66_0f_38_47 [rw(V), W]        XY AVX W1;
    Psrlvq          "psrlvq"    0x66_0f_38_45 [rw(V), W]        XY AVX W1;

    Pslldq          "pslldq"    0x66_0f_73/7 [rw(U), Ib]         PACKED;
    Psrldq          "psrldq"    0x66_0f_73/3 [rw(U), Ib]         PACKED;
    Punpcklbw       "punpcklbw" 0x66_0f_60  [rw(V), W]          PACKED;
    Punpcklwd       "punpcklwd" 0x66_0f_61  [rw(V), W]          PACKED;
    Punpckldq       "punpckldq" 0x66_0f_62  [rw(V), W]          PACKED;
    Punpcklqdq      "punpcklqdq" 0x66_0f_6c  [rw(V), W]          PACKED;
    Punpckhbw       "punpckhbw" 0x66_0f_68  [rw(V), W]          PACKED;
    Punpckhwd       "punpckhwd" 0x66_0f_69  [rw(V), W]          PACKED;
    Punpckhdq       "punpckhdq" 0x66_0f_6a  [rw(V), W]          PACKED;
    Punpckhqdq      "punpckhqdq" 0x66_0f_6d  [rw(V), W]          PACKED;
    Packsswb        "packsswb"  0x66_0f_63  [rw(V), W]          PACKED;
    Packssdw        "packssdw"  0x66_0f_6b  [rw(V), W]          PACKED;
    Packuswb        "packuswb"  0x66_0f_67  [rw(V), W]          PACKED;
    Pshufb          "pshufb"    0x66_0f_38_00 [rw(V), W]        PACKED;
    Palignr         "palignr"   0x66_0f_3a_0f [rw(V), W, Ib]    PACKED;
    Shufps          "shufps"    0x0f_c6     [rw(V), W, Ib]      PACKED;
    Pshuflw         "pshuflw"   0xf2_0f_70  [w(V), W, Ib]       PACKED;
    Pshufhw         "pshufhw"   0xf3_0f_70  [w(V), W, Ib]       PACKED;
    Pinsrb          "pinsrb"    0x66_0f_3a_20 [rw(V), Ed, Ib]   SCALAR;
    Broadcast128    "broadcastf128" 0x66_0f_38_1a [w(V), M]         Y AVX;
    Pmovmskb        "pmovmskb"  0x66_0f_d7  [w(Gd), U]          PACKED;
    Movmskps        "movmskps"  0x0f_50     [w(Gd), U]          PACKED;
    Movmskpd        "movmskpd"  0x66_0f_50  [w(Gd), U]          PACKED;

    Flds            "flds"      0xd9/0      [M]                 D;
    Fldl            "fldl"      0xdd/0      [M]                 D;
    Fldt            "fldt"      0xdb/5      [M]                 D;
    Fild            "fildll"    0xdf/5      [M]                 D;
    Fstps           "fstps"     0xd9/3      [M]                 D;
    Fstpl           "fstpl"     0xdd/3      [M]                 D;
    Fstpt           "fstpt"     0xdb/7      [M]                 D;
    Fistp           "fistpll"   0xdf/7      [M]                 D;
    Fldcw           "fldcw"     0xd9/5      [M]                 D;
    Fnstcw          "fnstcw"    0xd9/7      [M]                 D;
    Fdrop           "fstp"      0xdd/0xd8   [ST0]               X87;
    Faddp           "faddp"     0xde/0xc1   [ST1]               X87;
    Fmulp           "fmulp"     0xde/0xc9   [ST1]               X87;
    // AT&T syntax gives these two the names that the manuals give their reversed forms.
    Fsubp           "fsubrp"    0xde/0xe9   [ST1]               X87;
    Fdivp           "fdivrp"    0xde/0xf9   [ST1]               X87;
    Fchs            "fchs"      0xd9/0xe0   []                  X87;
    Fabs            "fabs"      0xd9/0xe1   []                  X87;
    Fsqrt           "fsqrt"     0xd9/0xfa   []                  X87;
    Fucomip         "fucomip"   0xdf/0xe9   [ST1]               X87 WRITES_FLAGS;
}
