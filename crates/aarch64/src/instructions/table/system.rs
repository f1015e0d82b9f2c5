//! Hints, barriers, exceptions and system registers.

#[rustfmt::skip]
macro_rules! system { ($($before:tt)*) => { gather! { $($before)*
    Nop       "nop"       0xd503_201f Fixed X [];
    Yield     "yield"     0xd503_203f Fixed X [];
    Wfe       "wfe"       0xd503_205f Fixed X [];
    Wfi       "wfi"       0xd503_207f Fixed X [];
    Sev       "sev"       0xd503_209f Fixed X [];
    Sevl      "sevl"      0xd503_20bf Fixed X [];
    Dgh       "dgh"       0xd503_20df Fixed X [];
    Xpaclri   "xpaclri"   0xd503_20ff Fixed X [];
    Pacia1716 "pacia1716" 0xd503_211f Fixed X [];
    Pacib1716 "pacib1716" 0xd503_215f Fixed X [];
    Autia1716 "autia1716" 0xd503_219f Fixed X [];
    Autib1716 "autib1716" 0xd503_21df Fixed X [];
    Esb       "esb"       0xd503_221f Fixed X [];
    Csdb      "csdb"      0xd503_229f Fixed X [];
    Paciaz    "paciaz"    0xd503_231f Fixed X [];
    Paciasp   "paciasp"   0xd503_233f Fixed X [];
    Pacibz    "pacibz"    0xd503_235f Fixed X [];
    Pacibsp   "pacibsp"   0xd503_237f Fixed X [];
    Autiaz    "autiaz"    0xd503_239f Fixed X [];
    Autiasp   "autiasp"   0xd503_23bf Fixed X [];
    Autibz    "autibz"    0xd503_23df Fixed X [];
    Autibsp   "autibsp"   0xd503_23ff Fixed X [];
    BtiNone   "bti"       0xd503_241f Fixed X [];
    Bti       "bti"       0xd503_241f Fixed X [Named(Names::BranchTarget)];
    Hint      "hint"      0xd503_201f Fixed X [Unsigned(First, 5, 7)];

    Dmb       "dmb"   0xd503_30bf Fixed X [Named(Names::Barrier)];
    Dsb       "dsb"   0xd503_309f Fixed X [Named(Names::Barrier)];
    IsbAll    "isb"   0xd503_3fdf Fixed X [];
    Isb       "isb"   0xd503_30df Fixed X [Unsigned(First, 8, 4)];
    Clrex     "clrex" 0xd503_3f5f Fixed X [];
    ClrexWith "clrex" 0xd503_305f Fixed X [Unsigned(First, 8, 4)];
    Sb        "sb"    0xd503_30ff Fixed X [];
    Ssbb      "ssbb"  0xd503_309f Fixed X [];
    Pssbb     "pssbb" 0xd503_349f Fixed X [];

    Svc  "svc"  0xd400_0001 Fixed X [Unsigned(First, 5, 16)];
    Hvc  "hvc"  0xd400_0002 Fixed X [Unsigned(First, 5, 16)];
    Smc  "smc"  0xd400_0003 Fixed X [Unsigned(First, 5, 16)];
    Brk  "brk"  0xd420_0000 Fixed X [Unsigned(First, 5, 16)];
    Hlt  "hlt"  0xd440_0000 Fixed X [Unsigned(First, 5, 16)];
    Udf  "udf"  0x0000_0000 Fixed X [Unsigned(First, 0, 16)];
    Eret "eret" 0xd69f_03e0 Fixed X [];
    Drps "drps" 0xd6bf_03e0 Fixed X [];

    Mrs      "mrs"  0xd530_0000 Fixed X [RD, Named(Names::SystemRegister)];
    Msr      "msr"  0xd510_0000 Fixed X [Named(Names::SystemRegister), RD];
    MsrState "msr"  0xd500_001f Fixed X [Named(Names::State), Unsigned(Second, 8, 4)];
    Dc       "dc"   0xd508_0000 Fixed X [Named(Names::DataCache), RD];
    Ic       "ic"   0xd508_0000 Fixed X [Named(Names::InstructionCache), RD];
    IcAll    "ic"   0xd508_001f Fixed X [Named(Names::InstructionCache)];
    At       "at"   0xd508_0000 Fixed X [Named(Names::Translation), RD];
    Tlbi     "tlbi" 0xd508_0000 Fixed X [Named(Names::TranslationCache), RD];
    TlbiAll  "tlbi" 0xd508_001f Fixed X [Named(Names::TranslationCache)];

    // Authentication of pointers, beyond the hints.
    Pacia  "pacia"  0xdac1_0000 Fixed X [RD, SPN];
    Paciza "paciza" 0xdac1_23e0 Fixed X [RD];
    Pacib  "pacib"  0xdac1_0400 Fixed X [RD, SPN];
    Pacizb "pacizb" 0xdac1_27e0 Fixed X [RD];
    Pacda  "pacda"  0xdac1_0800 Fixed X [RD, SPN];
    Pacdza "pacdza" 0xdac1_2be0 Fixed X [RD];
    Pacdb  "pacdb"  0xdac1_0c00 Fixed X [RD, SPN];
    Pacdzb "pacdzb" 0xdac1_2fe0 Fixed X [RD];
    Autia  "autia"  0xdac1_1000 Fixed X [RD, SPN];
    Autiza "autiza" 0xdac1_33e0 Fixed X [RD];
    Autib  "autib"  0xdac1_1400 Fixed X [RD, SPN];
    Autizb "autizb" 0xdac1_37e0 Fixed X [RD];
    Autda  "autda"  0xdac1_1800 Fixed X [RD, SPN];
    Autdza "autdza" 0xdac1_3be0 Fixed X [RD];
    Autdb  "autdb"  0xdac1_1c00 Fixed X [RD, SPN];
    Autdzb "autdzb" 0xdac1_3fe0 Fixed X [RD];
    Xpaci  "xpaci"  0xdac1_43e0 Fixed X [RD];
    Xpacd  "xpacd"  0xdac1_47e0 Fixed X [RD];
    Pacga  "pacga"  0x9ac0_3000 Fixed X [RD, RN, Stack(Field::M, Same)];
    Retaa  "retaa"  0xd65f_0bff Fixed X [];
    Retab  "retab"  0xd65f_0fff Fixed X [];
}}}
