//! The general and x87 instructions that selection uses.

macro_rules! general { ($($earlier:tt)*) => { gather! { $($earlier)*
    [ANY _ _ _] {
        Mov             "mov"       0x8b        [w(Gv), Ev]         BWDQ MOVES;
        MovTo           "mov"       0x89        [w(Ev), Gv]         BWDQ MOVES;
        MovNumber       "mov"       0xb8        [w(Zv), Iv]         WD MOVES;
        MovNumberTo     "mov"       0xc7/0      [w(Ev), Iz]         BWDQ MOVES;
        MovAbs          "movabs"    0xb8        [w(Zv), Iv]         Q MOVES;
        MovZeroByte     "movzb"     0x0f_b6     [w(Gv), Eb]         WDQ MOVES;
        MovZeroWord     "movzw"     0x0f_b7     [w(Gv), Ew]         DQ MOVES;
        MovSignByte     "movsb"     0x0f_be     [w(Gv), Eb]         WDQ MOVES;
        MovSignWord     "movsw"     0x0f_bf     [w(Gv), Ew]         DQ MOVES;
        MovSignDword    "movsl"     0x63        [w(Gv), Ed]         Q MOVES;
        Lea             "lea"       0x8d        [w(Gv), M]          WDQ MOVES;
        Cmov            "cmov"      0x0f_40     [rw(Gv), Ev]        WDQ SUFFIX TESTS;
        Set             "set"       0x0f_90/0   [w(Eb)]             D TESTS;
        Push            "push"      0x50        [Zv]                WQ SUFFIX NO_REX_W;
        Pop             "pop"       0x58        [w(Zv)]             WQ SUFFIX NO_REX_W;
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
        Bt              "bt"        0x0f_a3     [Ev, Gv]            WDQ COMPUTES;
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
        Shld            "shld"      0x0f_a5     [rw(Ev), Gv, CL]    WDQ COMPUTES;
        ShldNumber      "shld"      0x0f_a4     [rw(Ev), Gv, Ib]    WDQ COMPUTES;
        Shrd            "shrd"      0x0f_ad     [rw(Ev), Gv, CL]    WDQ COMPUTES;
        ShrdNumber      "shrd"      0x0f_ac     [rw(Ev), Gv, Ib]    WDQ COMPUTES;
        Bsf             "bsf"       0x0f_bc     [w(Gv), Ev]         WDQ COMPUTES;
        Bsr             "bsr"       0x0f_bd     [w(Gv), Ev]         WDQ COMPUTES;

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
        LockedCmpxchgPair "cmpxchg16b" 0x0f_c7/1 [Mx]               Q LOCKED WRITES_FLAGS;
        Mfence          "mfence"    0x0f_ae/0xf0 []                 D FIXED_MODRM;
        PrefetchNta     "prefetchnta" 0x0f_18/0 [M]                 D;
        PrefetchT0      "prefetcht0" 0x0f_18/1  [M]                 D;
        PrefetchT1      "prefetcht1" 0x0f_18/2  [M]                 D;
        PrefetchT2      "prefetcht2" 0x0f_18/3  [M]                 D;

        Flds            "flds"      0xd9/0      [M]                 D;
        Fldl            "fldl"      0xdd/0      [M]                 D;
        Fldt            "fldt"      0xdb/5      [M]                 D;
        Fild            "fildll"    0xdf/5      [M]                 D;
        Fstps           "fstps"     0xd9/3      [M]                 D;
        Fstpl           "fstpl"     0xdd/3      [M]                 D;
        Fstpt           "fstpt"     0xdb/7      [M]                 D;
        Fistp           "fistpll"   0xdf/7      [M]                 D;
        Fldcw           "fldcw"     0xd9/5      [Mw]                D;
        Fnstcw          "fnstcw"    0xd9/7      [Mw]                D;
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
}}}
