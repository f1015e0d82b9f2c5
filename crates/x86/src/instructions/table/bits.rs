//! The extensions that compute in general registers.

macro_rules! bits { ($($earlier:tt)*) => { gather! { $($earlier)*
    [POPCNT _ _ _] {
        Popcnt          "popcnt"    0xf3_0f_b8       [w(Gv), Ev]                WDQ COMPUTES;
    }
    [LZCNT _ _ _] {
        Lzcnt           "lzcnt"     0xf3_0f_bd       [w(Gv), Ev]                WDQ COMPUTES;
    }
    [BMI _ _ _] {
        Tzcnt           "tzcnt"     0xf3_0f_bc       [w(Gv), Ev]                WDQ COMPUTES;
    }
    [_ BMI _ _] {
        Andn            "andn"      0x0f_38_f2       [w(Gv), Bv, Ev]            DQ COMPUTES NO_V;
        Blsr            "blsr"      0x0f_38_f3/1     [w(Bv), Ev]                DQ COMPUTES NO_V;
        Blsmsk          "blsmsk"    0x0f_38_f3/2     [w(Bv), Ev]                DQ COMPUTES NO_V;
        Blsi            "blsi"      0x0f_38_f3/3     [w(Bv), Ev]                DQ COMPUTES NO_V;
        Bextr           "bextr"     0x0f_38_f7       [w(Gv), Ev, Bv]            DQ COMPUTES NO_V;
    }
    [_ BMI2 _ _] {
        Bzhi            "bzhi"      0x0f_38_f5       [w(Gv), Ev, Bv]            DQ COMPUTES NO_V;
        Pext            "pext"      0xf3_0f_38_f5    [w(Gv), Bv, Ev]            DQ MOVES NO_V;
        Pdep            "pdep"      0xf2_0f_38_f5    [w(Gv), Bv, Ev]            DQ MOVES NO_V;
        Mulx            "mulx"      0xf2_0f_38_f6    [w(Gv), w(Bv), Ev]         DQ SUFFIX NO_V;
        Shlx            "shlx"      0x66_0f_38_f7    [w(Gv), Ev, Bv]            DQ MOVES NO_V;
        Sarx            "sarx"      0xf3_0f_38_f7    [w(Gv), Ev, Bv]            DQ MOVES NO_V;
        Shrx            "shrx"      0xf2_0f_38_f7    [w(Gv), Ev, Bv]            DQ MOVES NO_V;
        Rorx            "rorx"      0xf2_0f_3a_f0    [w(Gv), Ev, Ib]            DQ MOVES NO_V;
    }
    [ADX _ _ _] {
        Adcx            "adcx"      0x66_0f_38_f6    [rw(Gv), Ev]               DQ COMPUTES READS_FLAGS;
        Adox            "adox"      0xf3_0f_38_f6    [rw(Gv), Ev]               DQ COMPUTES READS_FLAGS;
    }
    [MOVBE _ _ _] {
        Movbe           "movbe"     0x0f_38_f0       [w(Gv), Mv]                WDQ MOVES;
        MovbeTo         "movbe"     0x0f_38_f1       [Mv, Gv]                   WDQ MOVES;
    }
    [CRC32 _ _ _] {
        Crc32           "crc32"     0xf2_0f_38_f1    [rw(Gy), Ev]               BWDQ MOVES;
        Crc32Byte       "crc32b"    0xf2_0f_38_f0    [rw(Gv), Eb]               Q PURE;
    }
    [RDRND _ _ _] {
        Rdrand          "rdrand"    0x0f_c7/6        [w(Rv)]                    WDQ COMPUTES;
    }
    [RDSEED _ _ _] {
        Rdseed          "rdseed"    0x0f_c7/7        [w(Rv)]                    WDQ COMPUTES;
    }
    [SSE2 _ _ _] {
        Movnti          "movnti"    0x0f_c3          [Mv, Gv]                   DQ SUFFIX;
    }
}}}
