//! AVX-512's instructions on mask registers. Their length is only a bit of the encoding.

macro_rules! masks { ($($earlier:tt)*) => { gather! { $($earlier)*
    [_ AVX512F AVX512F _] {
        Kandw            "kandw"    0x0f_41       [w(K), KH, KU] Y NO_V;
        Kandnw           "kandnw"   0x0f_42       [w(K), KH, KU] Y NO_V;
        Knotw            "knotw"    0x0f_44       [w(K), KU]     X NO_V;
        Korw             "korw"     0x0f_45       [w(K), KH, KU] Y NO_V;
        Kxnorw           "kxnorw"   0x0f_46       [w(K), KH, KU] Y NO_V;
        Kxorw            "kxorw"    0x0f_47       [w(K), KH, KU] Y NO_V;
        Kunpckbw         "kunpckbw" 0x66_0f_4b    [w(K), KH, KU] Y NO_V;
        Kmovw            "kmovw"    0x0f_90       [w(K), KWw]    X NO_V;
        KmovwTo          "kmovw"    0x0f_91       [Mw, K]        X NO_V;
        KmovwFromGeneral "kmovw"    0x0f_92       [w(K), Rd]     X NO_V;
        KmovwToGeneral   "kmovw"    0x0f_93       [w(Gd), KU]    X NO_V;
        Kortestw         "kortestw" 0x0f_98       [K, KU]        X WRITES_FLAGS NO_V;
        Kshiftrw         "kshiftrw" 0x66_0f_3a_30 [w(K), KU, Ib] X W1 NO_V;
        Kshiftlw         "kshiftlw" 0x66_0f_3a_32 [w(K), KU, Ib] X W1 NO_V;
    }
    [_ AVX512DQ AVX512DQ _] {
        Kandb            "kandb"    0x66_0f_41    [w(K), KH, KU] Y NO_V;
        Kandnb           "kandnb"   0x66_0f_42    [w(K), KH, KU] Y NO_V;
        Knotb            "knotb"    0x66_0f_44    [w(K), KU]     X NO_V;
        Korb             "korb"     0x66_0f_45    [w(K), KH, KU] Y NO_V;
        Kxnorb           "kxnorb"   0x66_0f_46    [w(K), KH, KU] Y NO_V;
        Kxorb            "kxorb"    0x66_0f_47    [w(K), KH, KU] Y NO_V;
        Kaddw            "kaddw"    0x0f_4a       [w(K), KH, KU] Y NO_V;
        Kaddb            "kaddb"    0x66_0f_4a    [w(K), KH, KU] Y NO_V;
        Kmovb            "kmovb"    0x66_0f_90    [w(K), KWb]    X NO_V;
        KmovbTo          "kmovb"    0x66_0f_91    [Mb, K]        X NO_V;
        KmovbFromGeneral "kmovb"    0x66_0f_92    [w(K), Rd]     X NO_V;
        KmovbToGeneral   "kmovb"    0x66_0f_93    [w(Gd), KU]    X NO_V;
        Kortestb         "kortestb" 0x66_0f_98    [K, KU]        X WRITES_FLAGS NO_V;
        Ktestw           "ktestw"   0x0f_99       [K, KU]        X WRITES_FLAGS NO_V;
        Ktestb           "ktestb"   0x66_0f_99    [K, KU]        X WRITES_FLAGS NO_V;
        Kshiftrb         "kshiftrb" 0x66_0f_3a_30 [w(K), KU, Ib] X NO_V;
        Kshiftlb         "kshiftlb" 0x66_0f_3a_32 [w(K), KU, Ib] X NO_V;
    }
    [_ AVX512BW AVX512BW _] {
        Kandq            "kandq"    0x0f_41       [w(K), KH, KU] Y W1 NO_V;
        Kandd            "kandd"    0x66_0f_41    [w(K), KH, KU] Y W1 NO_V;
        Kandnq           "kandnq"   0x0f_42       [w(K), KH, KU] Y W1 NO_V;
        Kandnd           "kandnd"   0x66_0f_42    [w(K), KH, KU] Y W1 NO_V;
        Knotq            "knotq"    0x0f_44       [w(K), KU]     X W1 NO_V;
        Knotd            "knotd"    0x66_0f_44    [w(K), KU]     X W1 NO_V;
        Korq             "korq"     0x0f_45       [w(K), KH, KU] Y W1 NO_V;
        Kord             "kord"     0x66_0f_45    [w(K), KH, KU] Y W1 NO_V;
        Kxnorq           "kxnorq"   0x0f_46       [w(K), KH, KU] Y W1 NO_V;
        Kxnord           "kxnord"   0x66_0f_46    [w(K), KH, KU] Y W1 NO_V;
        Kxorq            "kxorq"    0x0f_47       [w(K), KH, KU] Y W1 NO_V;
        Kxord            "kxord"    0x66_0f_47    [w(K), KH, KU] Y W1 NO_V;
        Kaddq            "kaddq"    0x0f_4a       [w(K), KH, KU] Y W1 NO_V;
        Kaddd            "kaddd"    0x66_0f_4a    [w(K), KH, KU] Y W1 NO_V;
        Kunpckwd         "kunpckwd" 0x0f_4b       [w(K), KH, KU] Y NO_V;
        Kunpckdq         "kunpckdq" 0x0f_4b       [w(K), KH, KU] Y W1 NO_V;
        Kmovq            "kmovq"    0x0f_90       [w(K), KWq]    X W1 NO_V;
        Kmovd            "kmovd"    0x66_0f_90    [w(K), KWd]    X W1 NO_V;
        KmovqTo          "kmovq"    0x0f_91       [Mq, K]        X W1 NO_V;
        KmovdTo          "kmovd"    0x66_0f_91    [Md, K]        X W1 NO_V;
        KmovdFromGeneral "kmovd"    0xf2_0f_92    [w(K), Rd]     X NO_V;
        KmovqFromGeneral "kmovq"    0xf2_0f_92    [w(K), Rq]     X W1 NO_V;
        KmovdToGeneral   "kmovd"    0xf2_0f_93    [w(Gd), KU]    X NO_V;
        KmovqToGeneral   "kmovq"    0xf2_0f_93    [w(Gq), KU]    X W1 NO_V;
        Kortestq         "kortestq" 0x0f_98       [K, KU]        X W1 WRITES_FLAGS NO_V;
        Kortestd         "kortestd" 0x66_0f_98    [K, KU]        X W1 WRITES_FLAGS NO_V;
        Ktestq           "ktestq"   0x0f_99       [K, KU]        X W1 WRITES_FLAGS NO_V;
        Ktestd           "ktestd"   0x66_0f_99    [K, KU]        X W1 WRITES_FLAGS NO_V;
        Kshiftrd         "kshiftrd" 0x66_0f_3a_31 [w(K), KU, Ib] X NO_V;
        Kshiftrq         "kshiftrq" 0x66_0f_3a_31 [w(K), KU, Ib] X W1 NO_V;
        Kshiftld         "kshiftld" 0x66_0f_3a_33 [w(K), KU, Ib] X NO_V;
        Kshiftlq         "kshiftlq" 0x66_0f_3a_33 [w(K), KU, Ib] X W1 NO_V;
    }
}}}
