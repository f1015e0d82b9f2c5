//! Loads, stores and atomics, but for the structures of NEON.

#[rustfmt::skip]
macro_rules! memory { ($($before:tt)*) => { gather! { $($before)*
    Ldr      "ldr"  0x3840_0000 Access BHSD   [RD, Address] SIZED;
    Str      "str"  0x3800_0000 Access BHSD   [RD, Address] SIZED;
    Ldrs     "ldrs" 0x3880_0000 Access B|H|W  [XD, Address] SIGNED;
    LdrsWord "ldrs" 0x38c0_0000 Access B|H    [WD, Address] SIGNED;
    LdrSimd  "ldr"  0x3c40_0000 Access BHSD|Q [FD, Address] + FP;
    StrSimd  "str"  0x3c00_0000 Access BHSD|Q [FD, Address] + FP;
    Prfm     "prfm" 0x3880_0000 Access X      [Named(Names::Prefetch), Address];

    Ldur      "ldur"   0x3840_0000 Access BHSD   [RD, Unscaled] SIZED;
    Stur      "stur"   0x3800_0000 Access BHSD   [RD, Unscaled] SIZED;
    Ldurs     "ldurs"  0x3880_0000 Access B|H|W  [XD, Unscaled] SIGNED;
    LdursWord "ldurs"  0x38c0_0000 Access B|H    [WD, Unscaled] SIGNED;
    LdurSimd  "ldur"   0x3c40_0000 Access BHSD|Q [FD, Unscaled] + FP;
    SturSimd  "stur"   0x3c00_0000 Access BHSD|Q [FD, Unscaled] + FP;
    Prfum     "prfum"  0x3880_0000 Access X      [Named(Names::Prefetch), Unscaled];
    Ldtr      "ldtr"   0x3840_0800 Access BHSD   [RD, Unscaled] SIZED;
    Sttr      "sttr"   0x3800_0800 Access BHSD   [RD, Unscaled] SIZED;
    Ldtrs     "ldtrs"  0x3880_0800 Access B|H|W  [XD, Unscaled] SIGNED;
    LdtrsWord "ldtrs"  0x38c0_0800 Access B|H    [WD, Unscaled] SIGNED;
    Ldapur    "ldapur" 0x1940_0000 Access BHSD   [RD, Unscaled] SIZED + RCPC;
    Stlur     "stlur"  0x1900_0000 Access BHSD   [RD, Unscaled] SIZED + RCPC;

    LdrLiteral     "ldr"   0x1800_0000 Pair  WX    [RD, Target(19)];
    LdrsLiteral    "ldrsw" 0x9800_0000 Fixed X     [RD, Target(19)];
    LdrSimdLiteral "ldr"   0x1c00_0000 Pair  S|D|Q [FD, Target(19)] + FP;

    Ldp      "ldp"   0x2840_0000 Wide  WX    [RD, RA, PAIR];
    Stp      "stp"   0x2800_0000 Wide  WX    [RD, RA, PAIR];
    Ldpsw    "ldpsw" 0x6840_0000 Fixed W     [XD, XA, PAIR];
    LdpSimd  "ldp"   0x2c40_0000 Pair  S|D|Q [FD, FA, PAIR] + FP;
    StpSimd  "stp"   0x2c00_0000 Pair  S|D|Q [FD, FA, PAIR] + FP;
    Ldnp     "ldnp"  0x2840_0000 Wide  WX    [RD, RA, PairAddress { may_step: false }];
    Stnp     "stnp"  0x2800_0000 Wide  WX    [RD, RA, PairAddress { may_step: false }];
    LdnpSimd "ldnp"  0x2c40_0000 Pair  S|D|Q [FD, FA, PairAddress { may_step: false }] + FP;
    StnpSimd "stnp"  0x2c00_0000 Pair  S|D|Q [FD, FA, PairAddress { may_step: false }] + FP;

    Ldar  "ldar"  0x08df_fc00 Access BHSD [RD, Base] SIZED;
    Ldapr "ldapr" 0x38bf_c000 Access BHSD [RD, Base] SIZED + RCPC;
    Stlr  "stlr"  0x089f_fc00 Access BHSD [RD, Base] SIZED;
    Ldxr  "ldxr"  0x085f_7c00 Access BHSD [RD, Base] SIZED;
    Ldaxr "ldaxr" 0x085f_fc00 Access BHSD [RD, Base] SIZED;
    Stxr  "stxr"  0x0800_7c00 Access BHSD [WM, RD, Base] SIZED;
    Stlxr "stlxr" 0x0800_fc00 Access BHSD [WM, RD, Base] SIZED;
    Ldxp  "ldxp"  0x087f_0000 Access WX   [RD, RA, Base];
    Ldaxp "ldaxp" 0x087f_8000 Access WX   [RD, RA, Base];
    Stxp  "stxp"  0x0820_0000 Access WX   [WM, RD, RA, Base];
    Stlxp "stlxp" 0x0820_8000 Access WX   [WM, RD, RA, Base];

    Cas    "cas"    0x08a0_7c00 Access BHSD [RM, RD, Base] SIZED ORDERED_SWAP + LSE;
    Casp   "casp"   0x0820_7c00 Pair   WX   [Couple(Field::M), Couple(Field::D), Base] ORDERED_SWAP + LSE;
    Swp    "swp"    0x3820_8000 Access BHSD [RM, RD, Base] SIZED ORDERED + LSE;
    Ldadd  "ldadd"  0x3820_0000 Access BHSD [RM, RD, Base] SIZED ORDERED + LSE;
    Ldclr  "ldclr"  0x3820_1000 Access BHSD [RM, RD, Base] SIZED ORDERED + LSE;
    Ldeor  "ldeor"  0x3820_2000 Access BHSD [RM, RD, Base] SIZED ORDERED + LSE;
    Ldset  "ldset"  0x3820_3000 Access BHSD [RM, RD, Base] SIZED ORDERED + LSE;
    Ldsmax "ldsmax" 0x3820_4000 Access BHSD [RM, RD, Base] SIZED ORDERED + LSE;
    Ldsmin "ldsmin" 0x3820_5000 Access BHSD [RM, RD, Base] SIZED ORDERED + LSE;
    Ldumax "ldumax" 0x3820_6000 Access BHSD [RM, RD, Base] SIZED ORDERED + LSE;
    Ldumin "ldumin" 0x3820_7000 Access BHSD [RM, RD, Base] SIZED ORDERED + LSE;

    // These have no result, so they cannot acquire.
    Stadd   "stadd"   0x3820_001f Access BHSD [RM, Base] SIZED + LSE;
    Staddl  "staddl"  0x3860_001f Access BHSD [RM, Base] SIZED + LSE;
    Stclr   "stclr"   0x3820_101f Access BHSD [RM, Base] SIZED + LSE;
    Stclrl  "stclrl"  0x3860_101f Access BHSD [RM, Base] SIZED + LSE;
    Steor   "steor"   0x3820_201f Access BHSD [RM, Base] SIZED + LSE;
    Steorl  "steorl"  0x3860_201f Access BHSD [RM, Base] SIZED + LSE;
    Stset   "stset"   0x3820_301f Access BHSD [RM, Base] SIZED + LSE;
    Stsetl  "stsetl"  0x3860_301f Access BHSD [RM, Base] SIZED + LSE;
    Stsmax  "stsmax"  0x3820_401f Access BHSD [RM, Base] SIZED + LSE;
    Stsmaxl "stsmaxl" 0x3860_401f Access BHSD [RM, Base] SIZED + LSE;
    Stsmin  "stsmin"  0x3820_501f Access BHSD [RM, Base] SIZED + LSE;
    Stsminl "stsminl" 0x3860_501f Access BHSD [RM, Base] SIZED + LSE;
    Stumax  "stumax"  0x3820_601f Access BHSD [RM, Base] SIZED + LSE;
    Stumaxl "stumaxl" 0x3860_601f Access BHSD [RM, Base] SIZED + LSE;
    Stumin  "stumin"  0x3820_701f Access BHSD [RM, Base] SIZED + LSE;
    Stuminl "stuminl" 0x3860_701f Access BHSD [RM, Base] SIZED + LSE;
}}}
