//! Arithmetic on general registers, and branches.

#[rustfmt::skip]
macro_rules! general { ($($before:tt)*) => { gather! { $($before)*
    Add          "add"  0x0b00_0000 Wide WX [RD, RN, RM, SHIFT] PURE;
    AddExtended  "add"  0x0b20_0000 Wide WX [SPD, SPN, Extended] PURE;
    AddNumber    "add"  0x1100_0000 Wide WX [SPD, SPN, Term] PURE;
    Adds         "adds" 0x2b00_0000 Wide WX [RD, RN, RM, SHIFT] SETS_FLAGS;
    AddsExtended "adds" 0x2b20_0000 Wide WX [RD, SPN, Extended] SETS_FLAGS;
    AddsNumber   "adds" 0x3100_0000 Wide WX [RD, SPN, Term] SETS_FLAGS;
    Sub          "sub"  0x4b00_0000 Wide WX [RD, RN, RM, SHIFT] PURE;
    SubExtended  "sub"  0x4b20_0000 Wide WX [SPD, SPN, Extended] PURE;
    SubNumber    "sub"  0x5100_0000 Wide WX [SPD, SPN, Term] PURE;
    Subs         "subs" 0x6b00_0000 Wide WX [RD, RN, RM, SHIFT] SETS_FLAGS;
    SubsExtended "subs" 0x6b20_0000 Wide WX [RD, SPN, Extended] SETS_FLAGS;
    SubsNumber   "subs" 0x7100_0000 Wide WX [RD, SPN, Term] SETS_FLAGS;
    Cmn          "cmn"  0x2b00_001f Wide WX [RN, RM, SHIFT] SETS_FLAGS;
    CmnExtended  "cmn"  0x2b20_001f Wide WX [SPN, Extended] SETS_FLAGS;
    CmnNumber    "cmn"  0x3100_001f Wide WX [SPN, Term] SETS_FLAGS;
    Cmp          "cmp"  0x6b00_001f Wide WX [RN, RM, SHIFT] SETS_FLAGS;
    CmpExtended  "cmp"  0x6b20_001f Wide WX [SPN, Extended] SETS_FLAGS;
    CmpNumber    "cmp"  0x7100_001f Wide WX [SPN, Term] SETS_FLAGS;
    Neg          "neg"  0x4b00_03e0 Wide WX [RD, RM, SHIFT] PURE;
    Negs         "negs" 0x6b00_03e0 Wide WX [RD, RM, SHIFT] SETS_FLAGS;
    Adc          "adc"  0x1a00_0000 Wide WX [RD, RN, RM] READS_FLAGS;
    Adcs         "adcs" 0x3a00_0000 Wide WX [RD, RN, RM] READS_FLAGS SETS_FLAGS;
    Sbc          "sbc"  0x5a00_0000 Wide WX [RD, RN, RM] READS_FLAGS;
    Sbcs         "sbcs" 0x7a00_0000 Wide WX [RD, RN, RM] READS_FLAGS SETS_FLAGS;
    Ngc          "ngc"  0x5a00_03e0 Wide WX [RD, RM] READS_FLAGS;
    Ngcs         "ngcs" 0x7a00_03e0 Wide WX [RD, RM] READS_FLAGS SETS_FLAGS;

    And        "and"  0x0a00_0000 Wide WX [RD, RN, RM, ROTATION] PURE;
    AndNumber  "and"  0x1200_0000 Wide WX [SPD, RN, MASK] PURE;
    Bic        "bic"  0x0a20_0000 Wide WX [RD, RN, RM, ROTATION] PURE;
    BicNumber  "bic"  0x1200_0000 Wide WX [SPD, RN, Mask { is_inverted: true }] PURE;
    Orr        "orr"  0x2a00_0000 Wide WX [RD, RN, RM, ROTATION] PURE;
    OrrNumber  "orr"  0x3200_0000 Wide WX [SPD, RN, MASK] PURE;
    Orn        "orn"  0x2a20_0000 Wide WX [RD, RN, RM, ROTATION] PURE;
    OrnNumber  "orn"  0x3200_0000 Wide WX [SPD, RN, Mask { is_inverted: true }] PURE;
    Eor        "eor"  0x4a00_0000 Wide WX [RD, RN, RM, ROTATION] PURE;
    EorNumber  "eor"  0x5200_0000 Wide WX [SPD, RN, MASK] PURE;
    Eon        "eon"  0x4a20_0000 Wide WX [RD, RN, RM, ROTATION] PURE;
    EonNumber  "eon"  0x5200_0000 Wide WX [SPD, RN, Mask { is_inverted: true }] PURE;
    Ands       "ands" 0x6a00_0000 Wide WX [RD, RN, RM, ROTATION] SETS_FLAGS;
    AndsNumber "ands" 0x7200_0000 Wide WX [RD, RN, MASK] SETS_FLAGS;
    Bics       "bics" 0x6a20_0000 Wide WX [RD, RN, RM, ROTATION] SETS_FLAGS;
    BicsNumber "bics" 0x7200_0000 Wide WX [RD, RN, Mask { is_inverted: true }] SETS_FLAGS;
    Tst        "tst"  0x6a00_001f Wide WX [RN, RM, ROTATION] SETS_FLAGS;
    TstNumber  "tst"  0x7200_001f Wide WX [RN, MASK] SETS_FLAGS;
    Mvn        "mvn"  0x2a20_03e0 Wide WX [RD, RM, ROTATION] PURE;

    Mov       "mov"  0x2a00_03e0 Wide  WX [RD, RM] PURE;
    MovStack  "mov"  0x1100_0000 Wide  WX [SPD, SPN];
    MovNumber "mov"  0x0000_0000 Wide  WX [RD, Constant] PURE;
    Movn      "movn" 0x1280_0000 Wide  WX [RD, Half] PURE;
    Movz      "movz" 0x5280_0000 Wide  WX [RD, Half] PURE;
    Movk      "movk" 0x7280_0000 Wide  WX [RD, Half] PURE;
    Adr       "adr"  0x1000_0000 Fixed X  [RD, Near] PURE;
    Adrp      "adrp" 0x9000_0000 Fixed X  [RD, Page] PURE;

    Lsl       "lsl"  0x1ac0_2000 Wide     WX [RD, RN, RM] PURE;
    Lsr       "lsr"  0x1ac0_2400 Wide     WX [RD, RN, RM] PURE;
    Asr       "asr"  0x1ac0_2800 Wide     WX [RD, RN, RM] PURE;
    Ror       "ror"  0x1ac0_2c00 Wide     WX [RD, RN, RM] PURE;
    Lslv      "lslv" 0x1ac0_2000 Wide     WX [RD, RN, RM] PURE;
    Lsrv      "lsrv" 0x1ac0_2400 Wide     WX [RD, RN, RM] PURE;
    Asrv      "asrv" 0x1ac0_2800 Wide     WX [RD, RN, RM] PURE;
    Rorv      "rorv" 0x1ac0_2c00 Wide     WX [RD, RN, RM] PURE;
    LslNumber "lsl"  0x5300_0000 Bitfield WX [RD, RN, ShiftLeft] PURE;
    LsrNumber "lsr"  0x5300_0000 Bitfield WX [RD, RN, ShiftRight] PURE;
    AsrNumber "asr"  0x1300_0000 Bitfield WX [RD, RN, ShiftRight] PURE;
    RorNumber "ror"  0x1380_0000 Bitfield WX [RD, Twice(Same), Position(First, 10)] PURE;
    Extr      "extr" 0x1380_0000 Bitfield WX [RD, RN, RM, Position(First, 10)] PURE;

    Sbfx  "sbfx"  0x1300_0000 Bitfield WX [RD, RN, Extracted] PURE;
    Sbfiz "sbfiz" 0x1300_0000 Bitfield WX [RD, RN, Inserted] PURE;
    Sbfm  "sbfm"  0x1300_0000 Bitfield WX [RD, RN, Position(First, 16), Position(Second, 10)] PURE;
    Bfxil "bfxil" 0x3300_0000 Bitfield WX [RD, RN, Extracted] PURE;
    Bfi   "bfi"   0x3300_0000 Bitfield WX [RD, RN, Inserted] PURE;
    Bfc   "bfc"   0x3300_03e0 Bitfield WX [RD, Inserted] PURE;
    Bfm   "bfm"   0x3300_0000 Bitfield WX [RD, RN, Position(First, 16), Position(Second, 10)] PURE;
    Ubfx  "ubfx"  0x5300_0000 Bitfield WX [RD, RN, Extracted] PURE;
    Ubfiz "ubfiz" 0x5300_0000 Bitfield WX [RD, RN, Inserted] PURE;
    Ubfm  "ubfm"  0x5300_0000 Bitfield WX [RD, RN, Position(First, 16), Position(Second, 10)] PURE;
    Sxtb  "sxtb"  0x1300_1c00 Bitfield WX [RD, WN] PURE;
    Sxth  "sxth"  0x1300_3c00 Bitfield WX [RD, WN] PURE;
    Sxtw  "sxtw"  0x1300_7c00 Bitfield X  [RD, WN] PURE;
    Uxtb  "uxtb"  0x5300_1c00 Fixed    WX [RD, WN] PURE;
    Uxth  "uxth"  0x5300_3c00 Fixed    WX [RD, WN] PURE;
    Uxtw  "uxtw"  0x5300_7c00 Bitfield X  [RD, WN] PURE;

    Mul    "mul"    0x1b00_7c00 Wide  WX [RD, RN, RM] PURE;
    Mneg   "mneg"   0x1b00_fc00 Wide  WX [RD, RN, RM] PURE;
    Madd   "madd"   0x1b00_0000 Wide  WX [RD, RN, RM, RA] PURE;
    Msub   "msub"   0x1b00_8000 Wide  WX [RD, RN, RM, RA] PURE;
    Smull  "smull"  0x9b20_7c00 Fixed X  [RD, WN, WM] PURE;
    Smnegl "smnegl" 0x9b20_fc00 Fixed X  [RD, WN, WM] PURE;
    Smaddl "smaddl" 0x9b20_0000 Fixed X  [RD, WN, WM, RA] PURE;
    Smsubl "smsubl" 0x9b20_8000 Fixed X  [RD, WN, WM, RA] PURE;
    Smulh  "smulh"  0x9b40_7c00 Fixed X  [RD, RN, RM] PURE;
    Umull  "umull"  0x9ba0_7c00 Fixed X  [RD, WN, WM] PURE;
    Umnegl "umnegl" 0x9ba0_fc00 Fixed X  [RD, WN, WM] PURE;
    Umaddl "umaddl" 0x9ba0_0000 Fixed X  [RD, WN, WM, RA] PURE;
    Umsubl "umsubl" 0x9ba0_8000 Fixed X  [RD, WN, WM, RA] PURE;
    Umulh  "umulh"  0x9bc0_7c00 Fixed X  [RD, RN, RM] PURE;
    Udiv   "udiv"   0x1ac0_0800 Wide  WX [RD, RN, RM] PURE;
    Sdiv   "sdiv"   0x1ac0_0c00 Wide  WX [RD, RN, RM] PURE;

    Rbit    "rbit"    0x5ac0_0000 Wide     WX    [RD, RN] PURE;
    Rev16   "rev16"   0x5ac0_0400 Wide     WX    [RD, RN] PURE;
    Rev32   "rev32"   0xdac0_0800 Fixed    X     [RD, RN] PURE;
    RevWord "rev"     0x5ac0_0800 Fixed    W     [RD, RN] PURE;
    Rev     "rev"     0xdac0_0c00 Fixed    X     [RD, RN] PURE;
    Rev64   "rev64"   0xdac0_0c00 Fixed    X     [RD, RN] PURE;
    Clz     "clz"     0x5ac0_1000 Wide     WX    [RD, RN] PURE;
    Cls     "cls"     0x5ac0_1400 Wide     WX    [RD, RN] PURE;
    Crc32   "crc32"   0x1ac0_4000 Lane(10) B|H|W [WD, WN, WM] PURE SIGNED + CRC;
    Crc32c  "crc32c"  0x1ac0_5000 Lane(10) B|H|W [WD, WN, WM] PURE SIGNED + CRC;
    Crc32x  "crc32x"  0x9ac0_4c00 Fixed    X     [WD, WN, RM] PURE + CRC;
    Crc32cx "crc32cx" 0x9ac0_5c00 Fixed    X     [WD, WN, RM] PURE + CRC;

    Csel  "csel"  0x1a80_0000 Wide WX [RD, RN, RM, Condition] READS_FLAGS;
    Csinc "csinc" 0x1a80_0400 Wide WX [RD, RN, RM, Condition] READS_FLAGS;
    Csinv "csinv" 0x5a80_0000 Wide WX [RD, RN, RM, Condition] READS_FLAGS;
    Csneg "csneg" 0x5a80_0400 Wide WX [RD, RN, RM, Condition] READS_FLAGS;
    Cset  "cset"  0x1a9f_07e0 Wide WX [RD, Opposite] READS_FLAGS;
    Csetm "csetm" 0x5a9f_03e0 Wide WX [RD, Opposite] READS_FLAGS;
    Cinc  "cinc"  0x1a80_0400 Wide WX [RD, Twice(Same), Opposite] READS_FLAGS;
    Cinv  "cinv"  0x5a80_0000 Wide WX [RD, Twice(Same), Opposite] READS_FLAGS;
    Cneg  "cneg"  0x5a80_0400 Wide WX [RD, Twice(Same), Opposite] READS_FLAGS;

    Ccmp       "ccmp" 0x7a40_0000 Wide WX [RN, RM, FLAGS, Condition] READS_FLAGS SETS_FLAGS;
    CcmpNumber "ccmp" 0x7a40_0800 Wide WX [RN, Unsigned(First, 16, 5), FLAGS, Condition] READS_FLAGS SETS_FLAGS;
    Ccmn       "ccmn" 0x3a40_0000 Wide WX [RN, RM, FLAGS, Condition] READS_FLAGS SETS_FLAGS;
    CcmnNumber "ccmn" 0x3a40_0800 Wide WX [RN, Unsigned(First, 16, 5), FLAGS, Condition] READS_FLAGS SETS_FLAGS;

    B        "b"    0x1400_0000 Fixed X  [Target(26)];
    BranchIf "b"    0x5400_0000 Fixed X  [Target(19)] CONDITIONAL READS_FLAGS;
    Cbz      "cbz"  0x3400_0000 Wide  WX [RD, Target(19)];
    Cbnz     "cbnz" 0x3500_0000 Wide  WX [RD, Target(19)];
    Tbz      "tbz"  0x3600_0000 Fixed WX [RD, Tested, Target(14)];
    Tbnz     "tbnz" 0x3700_0000 Fixed WX [RD, Tested, Target(14)];
    Bl       "bl"   0x9400_0000 Fixed X  [Target(26)];
    Br       "br"   0xd61f_0000 Fixed X  [RN];
    Blr      "blr"  0xd63f_0000 Fixed X  [RN];
    Ret      "ret"  0xd65f_03c0 Fixed X  [];
    RetTo    "ret"  0xd65f_0000 Fixed X  [RN];
}}}
