//! The general instructions that only assembly uses. Their traits say no more than the encoder needs.

macro_rules! ordinary { ($($earlier:tt)*) => { gather! { $($earlier)*
    [ANY _ _ _] {
        // A byte form's opcode is one less than its row's.
        MovByteNumber     "mov"         0xb1             [w(Zv), Iv]         B SUFFIX;
        MovWideNumber     "mov"         0xb8             [w(Zv), Iv]         Q SUFFIX;
        PushAny           "push"        0xff/6           [Ev]                WQ SUFFIX NO_REX_W;
        PushNumber        "push"        0x68             [Iz]                WQ SUFFIX NO_REX_W SHORT_IMMEDIATE;
        PopAny            "pop"         0x8f/0           [w(Ev)]             WQ SUFFIX NO_REX_W;
        Pushf             "pushf"       0x9c             []                  WQ SUFFIX NO_REX_W;
        Popf              "popf"        0x9d             []                  WQ SUFFIX NO_REX_W;
        XchgAny           "xchg"        0x87             [rw(Gv), rw(Ev)]    BWDQ SUFFIX;
        XchgAccumulator   "xchg"        0x90             [rw(Zv), rw(A)]     WDQ SUFFIX;
        XaddAny           "xadd"        0x0f_c1          [rw(Ev), rw(Gv)]    ALU;
        CmpxchgAny        "cmpxchg"     0x0f_b1          [rw(Ev), Gv]        ALU;
        CmpxchgPair       "cmpxchg8b"   0x0f_c7/1        [Mq]                D;
        CmpxchgWidePair   "cmpxchg16b"  0x0f_c7/1        [Mx]                Q;
        Xlatb             "xlatb"       0xd7             []                  D;

        AdcTo             "adc"         0x11             [rw(Ev), Gv]        ALU;
        AdcNumber         "adc"         0x81/2           [rw(Ev), Iz]        ALU_IMMEDIATE;
        SbbTo             "sbb"         0x19             [rw(Ev), Gv]        ALU;
        SbbNumber         "sbb"         0x81/3           [rw(Ev), Iz]        ALU_IMMEDIATE;
        CmpTo             "cmp"         0x39             [Ev, Gv]            ALU;
        Rcl               "rcl"         0xd3/2           [rw(Ev), CL]        ALU;
        RclNumber         "rcl"         0xc1/2           [rw(Ev), Ib]        ALU BY_ONE;
        Rcr               "rcr"         0xd3/3           [rw(Ev), CL]        ALU;
        RcrNumber         "rcr"         0xc1/3           [rw(Ev), Ib]        ALU BY_ONE;
        BtNumber          "bt"          0x0f_ba/4        [Ev, Ib]            WDQ COMPUTES;
        Bts               "bts"         0x0f_ab          [rw(Ev), Gv]        WDQ COMPUTES;
        BtsNumber         "bts"         0x0f_ba/5        [rw(Ev), Ib]        WDQ COMPUTES;
        Btr               "btr"         0x0f_b3          [rw(Ev), Gv]        WDQ COMPUTES;
        BtrNumber         "btr"         0x0f_ba/6        [rw(Ev), Ib]        WDQ COMPUTES;
        Btc               "btc"         0x0f_bb          [rw(Ev), Gv]        WDQ COMPUTES;
        BtcNumber         "btc"         0x0f_ba/7        [rw(Ev), Ib]        WDQ COMPUTES;
        Cbw               "cbtw"        0x98             []                  W;
        Cwde              "cwtl"        0x98             []                  D;
        Cdqe              "cltq"        0x98             []                  Q;
        Cwd               "cwtd"        0x99             []                  W;
        Sahf              "sahf"        0x9e             []                  D;
        Lahf              "lahf"        0x9f             []                  D;
        Cmc               "cmc"         0xf5             []                  D;
        Clc               "clc"         0xf8             []                  D;
        Stc               "stc"         0xf9             []                  D;
        Cld               "cld"         0xfc             []                  D;
        Std               "std"         0xfd             []                  D;

        Movs              "movs"        0xa5             []                  BWDQ SUFFIX;
        Cmps              "cmps"        0xa7             []                  BWDQ SUFFIX;
        Stos              "stos"        0xab             []                  BWDQ SUFFIX;
        Lods              "lods"        0xad             []                  BWDQ SUFFIX;
        Scas              "scas"        0xaf             []                  BWDQ SUFFIX;

        Jcc               "j"           0x0f_80          [Jz]                D CONDITIONAL;
        Loopne            "loopne"      0xe0             [Jb]                D;
        Loope             "loope"       0xe1             [Jb]                D;
        Loop              "loop"        0xe2             [Jb]                D;
        Jrcxz             "jrcxz"       0xe3             [Jb]                D;
        Jecxz             "jecxz"       0x67_e3          [Jb]                D;
        RetNumber         "ret"         0xc2             [Iw]                Q SUFFIX NO_REX_W;
        Leave             "leave"       0xc9             []                  Q SUFFIX NO_REX_W;
        Int               "int"         0xcd             [Ib]                D;
        Ud1               "ud1"         0x0f_b9          [Gv, Ev]            WDQ SUFFIX;
        Nop               "nop"         0x90             []                  D;
        NopLong           "nop"         0x0f_1f/0        [Ev]                WDQ SUFFIX;
        Endbr32           "endbr32"     0xf3_0f_1e/0xfb  []                  D FIXED_MODRM;
        Endbr64           "endbr64"     0xf3_0f_1e/0xfa  []                  D FIXED_MODRM;
        Xend              "xend"        0x0f_01/0xd5     []                  D FIXED_MODRM;
        Xtest             "xtest"       0x0f_01/0xd6     []                  D FIXED_MODRM;
        Xbegin            "xbegin"      0xc7/0xf8        [Jz]                D FIXED_MODRM;
        Xabort            "xabort"      0xc6/0xf8        [Ib]                D FIXED_MODRM;

        Serialize         "serialize"   0x0f_01/0xe8     []                  D FIXED_MODRM;
        Prefetch          "prefetch"    0x0f_0d/0        [M]                 D;
        Prefetchw         "prefetchw"   0x0f_0d/1        [M]                 D;
        Prefetchwt1       "prefetchwt1" 0x0f_0d/2        [M]                 D;
        Cldemote          "cldemote"    0x0f_1c/0        [M]                 D;
        Clzero            "clzero"      0x0f_01/0xfc     []                  D FIXED_MODRM;
        Movdiri           "movdiri"     0x0f_38_f9       [Mv, Gv]            DQ;
        Movdir64b         "movdir64b"   0x66_0f_38_f8    [Gq, M]             D;
    }
}}}
