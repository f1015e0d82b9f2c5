//! SSE to SSE4.2, with the forms that AVX and AVX-512 gave the same instructions.

macro_rules! sse { ($($earlier:tt)*) => { gather! { $($earlier)*
    [SSE AVX AVX AVX512F] {
        Movups   "movups"   0x0f_10 [w(V), W]        XYZ;
        MovupsTo "movups"   0x0f_11 [w(W), V]        XYZ;
        Unpcklps "unpcklps" 0x0f_14 [w(V), H, W]     XYZ BROADCASTS;
        Unpckhps "unpckhps" 0x0f_15 [w(V), H, W]     XYZ BROADCASTS;
        Movaps   "movaps"   0x0f_28 [w(V), W]        XYZ;
        MovapsTo "movaps"   0x0f_29 [w(W), V]        XYZ;
        Movntps  "movntps"  0x0f_2b [Mv, V]          XYZ UNMASKED;
        Sqrtps   "sqrtps"   0x0f_51 [w(V), W]        XYZ BROADCASTS ROUNDS;
        Addps    "addps"    0x0f_58 [w(V), H, W]     XYZ BROADCASTS ROUNDS COMMUTES;
        Mulps    "mulps"    0x0f_59 [w(V), H, W]     XYZ BROADCASTS ROUNDS COMMUTES;
        Subps    "subps"    0x0f_5c [w(V), H, W]     XYZ BROADCASTS ROUNDS;
        Minps    "minps"    0x0f_5d [w(V), H, W]     XYZ BROADCASTS SUPPRESSES;
        Divps    "divps"    0x0f_5e [w(V), H, W]     XYZ BROADCASTS ROUNDS;
        Maxps    "maxps"    0x0f_5f [w(V), H, W]     XYZ BROADCASTS SUPPRESSES;
        Shufps   "shufps"   0x0f_c6 [w(V), H, W, Ib] XYZ BROADCASTS;
    }
    [SSE AVX AVX AVX512DQ] {
        Andps  "andps"  0x0f_54 [w(V), H, W] XYZ BROADCASTS COMMUTES;
        Andnps "andnps" 0x0f_55 [w(V), H, W] XYZ BROADCASTS;
        Orps   "orps"   0x0f_56 [w(V), H, W] XYZ BROADCASTS COMMUTES;
        Xorps  "xorps"  0x0f_57 [w(V), H, W] XYZ BROADCASTS COMMUTES;
    }
    [SSE AVX AVX _] {
        Movmskps "movmskps" 0x0f_50 [w(Gd), U]       XY;
        Rsqrtps  "rsqrtps"  0x0f_52 [w(V), W]        XY;
        Rcpps    "rcpps"    0x0f_53 [w(V), W]        XY;
        Cmpps    "cmpps"    0x0f_c2 [w(V), H, W, Ib] XY;
    }
    [SSE AVX _ AVX512F] {
        Movhlps    "movhlps"   0x0f_12    [w(V), H, U]  X UNMASKED;
        Movlps     "movlps"    0x0f_12    [w(V), H, Mq] X UNMASKED;
        MovlpsTo   "movlps"    0x0f_13    [Mq, V]       X UNMASKED;
        Movlhps    "movlhps"   0x0f_16    [w(V), H, U]  X UNMASKED;
        Movhps     "movhps"    0x0f_16    [w(V), H, Mq] X UNMASKED;
        MovhpsTo   "movhps"    0x0f_17    [Mq, V]       X UNMASKED;
        Ucomiss    "ucomiss"   0x0f_2e    [V, Wd]       X UNMASKED SUPPRESSES WRITES_FLAGS;
        Comiss     "comiss"    0x0f_2f    [V, Wd]       X UNMASKED SUPPRESSES WRITES_FLAGS;
        Sqrtss     "sqrtss"    0xf3_0f_51 [w(V), H, Wd] X ROUNDS MERGES;
        Addss      "addss"     0xf3_0f_58 [w(V), H, Wd] X ROUNDS COMMUTES;
        Mulss      "mulss"     0xf3_0f_59 [w(V), H, Wd] X ROUNDS COMMUTES;
        Subss      "subss"     0xf3_0f_5c [w(V), H, Wd] X ROUNDS;
        Minss      "minss"     0xf3_0f_5d [w(V), H, Wd] X SUPPRESSES;
        Divss      "divss"     0xf3_0f_5e [w(V), H, Wd] X ROUNDS;
        Maxss      "maxss"     0xf3_0f_5f [w(V), H, Wd] X SUPPRESSES;
        Movss      "movss"     0xf3_0f_10 [w(V), Md]    X;
        MovssTo    "movss"     0xf3_0f_11 [Md, V]       X;
        MovssMerge "movss"     0xf3_0f_10 [w(V), H, U]  X;
        MovssInto  "movss"     0xf3_0f_11 [w(U), H, V]  X;
        Cvtsi2ss   "cvtsi2ss"  0xf3_0f_2a [w(V), H, Ev] DQ SUFFIX UNMASKED ROUNDS MERGES;
        Cvttss2si  "cvttss2si" 0xf3_0f_2c [w(Gv), Wd]   DQ UNMASKED SUPPRESSES;
        Cvtss2si   "cvtss2si"  0xf3_0f_2d [w(Gv), Wd]   DQ UNMASKED ROUNDS;
    }
    [SSE AVX _ _] {
        Rsqrtss "rsqrtss" 0xf3_0f_52 [w(V), H, Wd]     X MERGES;
        Rcpss   "rcpss"   0xf3_0f_53 [w(V), H, Wd]     X MERGES;
        Cmpss   "cmpss"   0xf3_0f_c2 [w(V), H, Wd, Ib] X;
        Ldmxcsr "ldmxcsr" 0x0f_ae/2  [Md]              X;
        Stmxcsr "stmxcsr" 0x0f_ae/3  [Md]              X;
    }
    [SSE2 AVX AVX AVX512F] {
        Movupd    "movupd"    0x66_0f_10 [w(V), W]        XYZ EVEX_W1;
        MovupdTo  "movupd"    0x66_0f_11 [w(W), V]        XYZ EVEX_W1;
        Unpcklpd  "unpcklpd"  0x66_0f_14 [w(V), H, W]     XYZ EVEX_W1 BROADCASTS;
        Unpckhpd  "unpckhpd"  0x66_0f_15 [w(V), H, W]     XYZ EVEX_W1 BROADCASTS;
        Movapd    "movapd"    0x66_0f_28 [w(V), W]        XYZ EVEX_W1;
        MovapdTo  "movapd"    0x66_0f_29 [w(W), V]        XYZ EVEX_W1;
        Movntpd   "movntpd"   0x66_0f_2b [Mv, V]          XYZ EVEX_W1 UNMASKED;
        Sqrtpd    "sqrtpd"    0x66_0f_51 [w(V), W]        XYZ EVEX_W1 BROADCASTS ROUNDS;
        Addpd     "addpd"     0x66_0f_58 [w(V), H, W]     XYZ EVEX_W1 BROADCASTS ROUNDS COMMUTES;
        Mulpd     "mulpd"     0x66_0f_59 [w(V), H, W]     XYZ EVEX_W1 BROADCASTS ROUNDS COMMUTES;
        Cvtps2pd  "cvtps2pd"  0x0f_5a    [w(V), W2]       XYZ BROADCASTS SUPPRESSES;
        Cvtpd2ps  "cvtpd2ps"  0x66_0f_5a [w(V2), W]       XYZ EVEX_W1 BROADCASTS ROUNDS LENGTH_SUFFIX;
        Cvtdq2ps  "cvtdq2ps"  0x0f_5b    [w(V), W]        XYZ BROADCASTS ROUNDS;
        Cvtps2dq  "cvtps2dq"  0x66_0f_5b [w(V), W]        XYZ BROADCASTS ROUNDS;
        Cvttps2dq "cvttps2dq" 0xf3_0f_5b [w(V), W]        XYZ BROADCASTS SUPPRESSES;
        Subpd     "subpd"     0x66_0f_5c [w(V), H, W]     XYZ EVEX_W1 BROADCASTS ROUNDS;
        Minpd     "minpd"     0x66_0f_5d [w(V), H, W]     XYZ EVEX_W1 BROADCASTS SUPPRESSES;
        Divpd     "divpd"     0x66_0f_5e [w(V), H, W]     XYZ EVEX_W1 BROADCASTS ROUNDS;
        Maxpd     "maxpd"     0x66_0f_5f [w(V), H, W]     XYZ EVEX_W1 BROADCASTS SUPPRESSES;
        Shufpd    "shufpd"    0x66_0f_c6 [w(V), H, W, Ib] XYZ EVEX_W1 BROADCASTS;
        Cvttpd2dq "cvttpd2dq" 0x66_0f_e6 [w(V2), W]       XYZ EVEX_W1 BROADCASTS SUPPRESSES LENGTH_SUFFIX;
        Cvtdq2pd  "cvtdq2pd"  0xf3_0f_e6 [w(V), W2]       XYZ BROADCASTS;
        Cvtpd2dq  "cvtpd2dq"  0xf2_0f_e6 [w(V2), W]       XYZ EVEX_W1 BROADCASTS ROUNDS LENGTH_SUFFIX;
        Movntdq   "movntdq"   0x66_0f_e7 [Mv, V]          XYZ UNMASKED;
    }
    [SSE2 AVX AVX AVX512DQ] {
        Andpd  "andpd"  0x66_0f_54 [w(V), H, W] XYZ EVEX_W1 BROADCASTS COMMUTES;
        Andnpd "andnpd" 0x66_0f_55 [w(V), H, W] XYZ EVEX_W1 BROADCASTS;
        Orpd   "orpd"   0x66_0f_56 [w(V), H, W] XYZ EVEX_W1 BROADCASTS COMMUTES;
        Xorpd  "xorpd"  0x66_0f_57 [w(V), H, W] XYZ EVEX_W1 BROADCASTS COMMUTES;
    }
    [SSE2 AVX AVX _] {
        Movmskpd "movmskpd" 0x66_0f_50 [w(Gd), U]       XY;
        Movdqa   "movdqa"   0x66_0f_6f [w(V), W]        XY;
        Movdqu   "movdqu"   0xf3_0f_6f [w(V), W]        XY;
        MovdqaTo "movdqa"   0x66_0f_7f [w(W), V]        XY;
        MovdquTo "movdqu"   0xf3_0f_7f [w(W), V]        XY;
        Cmppd    "cmppd"    0x66_0f_c2 [w(V), H, W, Ib] XY;
    }
    [SSE2 AVX AVX2 AVX512F] {
        Punpckldq   "punpckldq"  0x66_0f_62   [w(V), H, W]  XYZ BROADCASTS;
        Punpckhdq   "punpckhdq"  0x66_0f_6a   [w(V), H, W]  XYZ BROADCASTS;
        Punpcklqdq  "punpcklqdq" 0x66_0f_6c   [w(V), H, W]  XYZ EVEX_W1 BROADCASTS;
        Punpckhqdq  "punpckhqdq" 0x66_0f_6d   [w(V), H, W]  XYZ EVEX_W1 BROADCASTS;
        Pshufd      "pshufd"     0x66_0f_70   [w(V), W, Ib] XYZ BROADCASTS;
        PsrldNumber "psrld"      0x66_0f_72/2 [w(H), U, Ib] XYZ EVEX_MEMORY BROADCASTS;
        PsradNumber "psrad"      0x66_0f_72/4 [w(H), U, Ib] XYZ EVEX_MEMORY BROADCASTS;
        PslldNumber "pslld"      0x66_0f_72/6 [w(H), U, Ib] XYZ EVEX_MEMORY BROADCASTS;
        PsrlqNumber "psrlq"      0x66_0f_73/2 [w(H), U, Ib] XYZ EVEX_MEMORY EVEX_W1 BROADCASTS;
        PsllqNumber "psllq"      0x66_0f_73/6 [w(H), U, Ib] XYZ EVEX_MEMORY EVEX_W1 BROADCASTS;
        Psrld       "psrld"      0x66_0f_d2   [w(V), H, Wx] XYZ;
        Psrlq       "psrlq"      0x66_0f_d3   [w(V), H, Wx] XYZ EVEX_W1;
        Paddq       "paddq"      0x66_0f_d4   [w(V), H, W]  XYZ EVEX_W1 BROADCASTS COMMUTES;
        Psrad       "psrad"      0x66_0f_e2   [w(V), H, Wx] XYZ;
        Pslld       "pslld"      0x66_0f_f2   [w(V), H, Wx] XYZ;
        Psllq       "psllq"      0x66_0f_f3   [w(V), H, Wx] XYZ EVEX_W1;
        Pmuludq     "pmuludq"    0x66_0f_f4   [w(V), H, W]  XYZ EVEX_W1 BROADCASTS COMMUTES;
        Psubd       "psubd"      0x66_0f_fa   [w(V), H, W]  XYZ BROADCASTS;
        Psubq       "psubq"      0x66_0f_fb   [w(V), H, W]  XYZ EVEX_W1 BROADCASTS;
        Paddd       "paddd"      0x66_0f_fe   [w(V), H, W]  XYZ BROADCASTS COMMUTES;
    }
    [SSE2 AVX AVX2 AVX512BW] {
        Punpcklbw   "punpcklbw" 0x66_0f_60   [w(V), H, W]  XYZ;
        Punpcklwd   "punpcklwd" 0x66_0f_61   [w(V), H, W]  XYZ;
        Packsswb    "packsswb"  0x66_0f_63   [w(V), H, W]  XYZ;
        Packuswb    "packuswb"  0x66_0f_67   [w(V), H, W]  XYZ;
        Punpckhbw   "punpckhbw" 0x66_0f_68   [w(V), H, W]  XYZ;
        Punpckhwd   "punpckhwd" 0x66_0f_69   [w(V), H, W]  XYZ;
        Packssdw    "packssdw"  0x66_0f_6b   [w(V), H, W]  XYZ BROADCASTS;
        Pshufhw     "pshufhw"   0xf3_0f_70   [w(V), W, Ib] XYZ;
        Pshuflw     "pshuflw"   0xf2_0f_70   [w(V), W, Ib] XYZ;
        PsrlwNumber "psrlw"     0x66_0f_71/2 [w(H), U, Ib] XYZ EVEX_MEMORY;
        PsrawNumber "psraw"     0x66_0f_71/4 [w(H), U, Ib] XYZ EVEX_MEMORY;
        PsllwNumber "psllw"     0x66_0f_71/6 [w(H), U, Ib] XYZ EVEX_MEMORY;
        Psrldq      "psrldq"    0x66_0f_73/3 [w(H), U, Ib] XYZ EVEX_MEMORY UNMASKED;
        Pslldq      "pslldq"    0x66_0f_73/7 [w(H), U, Ib] XYZ EVEX_MEMORY UNMASKED;
        Psrlw       "psrlw"     0x66_0f_d1   [w(V), H, Wx] XYZ;
        Pmullw      "pmullw"    0x66_0f_d5   [w(V), H, W]  XYZ COMMUTES;
        Psubusb     "psubusb"   0x66_0f_d8   [w(V), H, W]  XYZ;
        Psubusw     "psubusw"   0x66_0f_d9   [w(V), H, W]  XYZ;
        Pminub      "pminub"    0x66_0f_da   [w(V), H, W]  XYZ COMMUTES;
        Paddusb     "paddusb"   0x66_0f_dc   [w(V), H, W]  XYZ COMMUTES;
        Paddusw     "paddusw"   0x66_0f_dd   [w(V), H, W]  XYZ COMMUTES;
        Pmaxub      "pmaxub"    0x66_0f_de   [w(V), H, W]  XYZ COMMUTES;
        Pavgb       "pavgb"     0x66_0f_e0   [w(V), H, W]  XYZ COMMUTES;
        Psraw       "psraw"     0x66_0f_e1   [w(V), H, Wx] XYZ;
        Pavgw       "pavgw"     0x66_0f_e3   [w(V), H, W]  XYZ COMMUTES;
        Pmulhuw     "pmulhuw"   0x66_0f_e4   [w(V), H, W]  XYZ COMMUTES;
        Pmulhw      "pmulhw"    0x66_0f_e5   [w(V), H, W]  XYZ COMMUTES;
        Psubsb      "psubsb"    0x66_0f_e8   [w(V), H, W]  XYZ;
        Psubsw      "psubsw"    0x66_0f_e9   [w(V), H, W]  XYZ;
        Pminsw      "pminsw"    0x66_0f_ea   [w(V), H, W]  XYZ COMMUTES;
        Paddsb      "paddsb"    0x66_0f_ec   [w(V), H, W]  XYZ COMMUTES;
        Paddsw      "paddsw"    0x66_0f_ed   [w(V), H, W]  XYZ COMMUTES;
        Pmaxsw      "pmaxsw"    0x66_0f_ee   [w(V), H, W]  XYZ COMMUTES;
        Psllw       "psllw"     0x66_0f_f1   [w(V), H, Wx] XYZ;
        Pmaddwd     "pmaddwd"   0x66_0f_f5   [w(V), H, W]  XYZ COMMUTES;
        Psadbw      "psadbw"    0x66_0f_f6   [w(V), H, W]  XYZ UNMASKED COMMUTES;
        Psubb       "psubb"     0x66_0f_f8   [w(V), H, W]  XYZ;
        Psubw       "psubw"     0x66_0f_f9   [w(V), H, W]  XYZ;
        Paddb       "paddb"     0x66_0f_fc   [w(V), H, W]  XYZ COMMUTES;
        Paddw       "paddw"     0x66_0f_fd   [w(V), H, W]  XYZ COMMUTES;
    }
    [SSE2 AVX AVX2 _] {
        Pcmpgtb  "pcmpgtb"  0x66_0f_64 [w(V), H, W] XY;
        Pcmpgtw  "pcmpgtw"  0x66_0f_65 [w(V), H, W] XY;
        Pcmpgtd  "pcmpgtd"  0x66_0f_66 [w(V), H, W] XY;
        Pcmpeqb  "pcmpeqb"  0x66_0f_74 [w(V), H, W] XY COMMUTES;
        Pcmpeqw  "pcmpeqw"  0x66_0f_75 [w(V), H, W] XY COMMUTES;
        Pcmpeqd  "pcmpeqd"  0x66_0f_76 [w(V), H, W] XY COMMUTES;
        Pmovmskb "pmovmskb" 0x66_0f_d7 [w(Gd), U]   XY;
        Pand     "pand"     0x66_0f_db [w(V), H, W] XY COMMUTES;
        Pandn    "pandn"    0x66_0f_df [w(V), H, W] XY;
        Por      "por"      0x66_0f_eb [w(V), H, W] XY COMMUTES;
        Pxor     "pxor"     0x66_0f_ef [w(V), H, W] XY COMMUTES;
    }
    [SSE2 AVX _ AVX512F] {
        Movlpd     "movlpd"    0x66_0f_12 [w(V), H, Mq] X EVEX_W1 UNMASKED;
        MovlpdTo   "movlpd"    0x66_0f_13 [Mq, V]       X EVEX_W1 UNMASKED;
        Movhpd     "movhpd"    0x66_0f_16 [w(V), H, Mq] X EVEX_W1 UNMASKED;
        MovhpdTo   "movhpd"    0x66_0f_17 [Mq, V]       X EVEX_W1 UNMASKED;
        Ucomisd    "ucomisd"   0x66_0f_2e [V, Wq]       X EVEX_W1 UNMASKED SUPPRESSES WRITES_FLAGS;
        Comisd     "comisd"    0x66_0f_2f [V, Wq]       X EVEX_W1 UNMASKED SUPPRESSES WRITES_FLAGS;
        Sqrtsd     "sqrtsd"    0xf2_0f_51 [w(V), H, Wq] X EVEX_W1 ROUNDS MERGES;
        Addsd      "addsd"     0xf2_0f_58 [w(V), H, Wq] X EVEX_W1 ROUNDS COMMUTES;
        Mulsd      "mulsd"     0xf2_0f_59 [w(V), H, Wq] X EVEX_W1 ROUNDS COMMUTES;
        Cvtss2sd   "cvtss2sd"  0xf3_0f_5a [w(V), H, Wd] X SUPPRESSES MERGES;
        Cvtsd2ss   "cvtsd2ss"  0xf2_0f_5a [w(V), H, Wq] X EVEX_W1 ROUNDS MERGES;
        Subsd      "subsd"     0xf2_0f_5c [w(V), H, Wq] X EVEX_W1 ROUNDS;
        Minsd      "minsd"     0xf2_0f_5d [w(V), H, Wq] X EVEX_W1 SUPPRESSES;
        Divsd      "divsd"     0xf2_0f_5e [w(V), H, Wq] X EVEX_W1 ROUNDS;
        Maxsd      "maxsd"     0xf2_0f_5f [w(V), H, Wq] X EVEX_W1 SUPPRESSES;
        Movsd      "movsd"     0xf2_0f_10 [w(V), Mq]    X EVEX_W1;
        MovsdTo    "movsd"     0xf2_0f_11 [Mq, V]       X EVEX_W1;
        MovsdMerge "movsd"     0xf2_0f_10 [w(V), H, U]  X EVEX_W1;
        MovsdInto  "movsd"     0xf2_0f_11 [w(U), H, V]  X EVEX_W1;
        Cvtsi2sd   "cvtsi2sd"  0xf2_0f_2a [w(V), H, Ev] DQ SUFFIX UNMASKED ROUNDS MERGES;
        Cvttsd2si  "cvttsd2si" 0xf2_0f_2c [w(Gv), Wq]   DQ UNMASKED SUPPRESSES;
        Cvtsd2si   "cvtsd2si"  0xf2_0f_2d [w(Gv), Wq]   DQ UNMASKED ROUNDS;
        Movd       "movd"      0x66_0f_6e [w(V), Ev]    D UNMASKED;
        MovdTo     "movd"      0x66_0f_7e [w(Ev), V]    D UNMASKED;
        MovqLow    "movq"      0xf3_0f_7e [w(V), Wq]    X EVEX_W1 UNMASKED;
        MovqLowTo  "movq"      0x66_0f_d6 [w(Wq), V]    X EVEX_W1 UNMASKED;
        Movq       "movq"      0x66_0f_6e [w(V), Ev]    Q UNMASKED;
        MovqTo     "movq"      0x66_0f_7e [w(Ev), V]    Q UNMASKED;
    }
    [SSE2 AVX _ AVX512BW] {
        Pinsrw "pinsrw" 0x66_0f_c4 [w(V), H, Edw, Ib] X UNMASKED;
        Pextrw "pextrw" 0x66_0f_c5 [w(Gd), U, Ib]     X UNMASKED;
    }
    [SSE2 AVX _ _] {
        Cmpsd      "cmpsd"      0xf2_0f_c2 [w(V), H, Wq, Ib] X;
        Maskmovdqu "maskmovdqu" 0x66_0f_f7 [V, U]            X;
    }
    [SSE3 AVX AVX AVX512F] {
        Movsldup "movsldup" 0xf3_0f_12 [w(V), W]    XYZ;
        Movddup  "movddup"  0xf2_0f_12 [w(V), Wdup] XYZ EVEX_W1;
        Movshdup "movshdup" 0xf3_0f_16 [w(V), W]    XYZ;
    }
    [SSE3 AVX AVX _] {
        Haddpd   "haddpd"   0x66_0f_7c [w(V), H, W] XY;
        Haddps   "haddps"   0xf2_0f_7c [w(V), H, W] XY;
        Hsubpd   "hsubpd"   0x66_0f_7d [w(V), H, W] XY;
        Hsubps   "hsubps"   0xf2_0f_7d [w(V), H, W] XY;
        Addsubpd "addsubpd" 0x66_0f_d0 [w(V), H, W] XY;
        Addsubps "addsubps" 0xf2_0f_d0 [w(V), H, W] XY;
        Lddqu    "lddqu"    0xf2_0f_f0 [w(V), Mv]   XY;
    }
    [SSSE3 AVX AVX2 AVX512F] {
        Pabsd "pabsd" 0x66_0f_38_1e [w(V), W] XYZ BROADCASTS;
    }
    [SSSE3 AVX AVX2 AVX512BW] {
        Pshufb    "pshufb"    0x66_0f_38_00 [w(V), H, W]     XYZ;
        Pmaddubsw "pmaddubsw" 0x66_0f_38_04 [w(V), H, W]     XYZ;
        Pmulhrsw  "pmulhrsw"  0x66_0f_38_0b [w(V), H, W]     XYZ COMMUTES;
        Pabsb     "pabsb"     0x66_0f_38_1c [w(V), W]        XYZ;
        Pabsw     "pabsw"     0x66_0f_38_1d [w(V), W]        XYZ;
        Palignr   "palignr"   0x66_0f_3a_0f [w(V), H, W, Ib] XYZ;
    }
    [SSSE3 AVX AVX2 _] {
        Phaddw  "phaddw"  0x66_0f_38_01 [w(V), H, W] XY;
        Phaddd  "phaddd"  0x66_0f_38_02 [w(V), H, W] XY;
        Phaddsw "phaddsw" 0x66_0f_38_03 [w(V), H, W] XY;
        Phsubw  "phsubw"  0x66_0f_38_05 [w(V), H, W] XY;
        Phsubd  "phsubd"  0x66_0f_38_06 [w(V), H, W] XY;
        Phsubsw "phsubsw" 0x66_0f_38_07 [w(V), H, W] XY;
        Psignb  "psignb"  0x66_0f_38_08 [w(V), H, W] XY;
        Psignw  "psignw"  0x66_0f_38_09 [w(V), H, W] XY;
        Psignd  "psignd"  0x66_0f_38_0a [w(V), H, W] XY;
    }
    [SSE4_1 AVX AVX _] {
        Ptest   "ptest"   0x66_0f_38_17 [V, W]           XY WRITES_FLAGS;
        Roundps "roundps" 0x66_0f_3a_08 [w(V), W, Ib]    XY;
        Roundpd "roundpd" 0x66_0f_3a_09 [w(V), W, Ib]    XY;
        Blendps "blendps" 0x66_0f_3a_0c [w(V), H, W, Ib] XY;
        Blendpd "blendpd" 0x66_0f_3a_0d [w(V), H, W, Ib] XY;
        Dpps    "dpps"    0x66_0f_3a_40 [w(V), H, W, Ib] XY;
    }
    [SSE4_1 AVX AVX2 AVX512F] {
        Pmovsxbd "pmovsxbd" 0x66_0f_38_21 [w(V), W4]   XYZ;
        Pmovsxbq "pmovsxbq" 0x66_0f_38_22 [w(V), W8]   XYZ;
        Pmovsxwd "pmovsxwd" 0x66_0f_38_23 [w(V), W2]   XYZ;
        Pmovsxwq "pmovsxwq" 0x66_0f_38_24 [w(V), W4]   XYZ;
        Pmovsxdq "pmovsxdq" 0x66_0f_38_25 [w(V), W2]   XYZ;
        Pmuldq   "pmuldq"   0x66_0f_38_28 [w(V), H, W] XYZ EVEX_W1 BROADCASTS COMMUTES;
        Movntdqa "movntdqa" 0x66_0f_38_2a [w(V), Mv]   XYZ UNMASKED;
        Pmovzxbd "pmovzxbd" 0x66_0f_38_31 [w(V), W4]   XYZ;
        Pmovzxbq "pmovzxbq" 0x66_0f_38_32 [w(V), W8]   XYZ;
        Pmovzxwd "pmovzxwd" 0x66_0f_38_33 [w(V), W2]   XYZ;
        Pmovzxwq "pmovzxwq" 0x66_0f_38_34 [w(V), W4]   XYZ;
        Pmovzxdq "pmovzxdq" 0x66_0f_38_35 [w(V), W2]   XYZ;
        Pminsd   "pminsd"   0x66_0f_38_39 [w(V), H, W] XYZ BROADCASTS COMMUTES;
        Pminud   "pminud"   0x66_0f_38_3b [w(V), H, W] XYZ BROADCASTS COMMUTES;
        Pmaxsd   "pmaxsd"   0x66_0f_38_3d [w(V), H, W] XYZ BROADCASTS COMMUTES;
        Pmaxud   "pmaxud"   0x66_0f_38_3f [w(V), H, W] XYZ BROADCASTS COMMUTES;
        Pmulld   "pmulld"   0x66_0f_38_40 [w(V), H, W] XYZ BROADCASTS COMMUTES;
    }
    [SSE4_1 AVX AVX2 AVX512BW] {
        Pmovsxbw "pmovsxbw" 0x66_0f_38_20 [w(V), W2]   XYZ;
        Packusdw "packusdw" 0x66_0f_38_2b [w(V), H, W] XYZ BROADCASTS;
        Pmovzxbw "pmovzxbw" 0x66_0f_38_30 [w(V), W2]   XYZ;
        Pminsb   "pminsb"   0x66_0f_38_38 [w(V), H, W] XYZ COMMUTES;
        Pminuw   "pminuw"   0x66_0f_38_3a [w(V), H, W] XYZ COMMUTES;
        Pmaxsb   "pmaxsb"   0x66_0f_38_3c [w(V), H, W] XYZ COMMUTES;
        Pmaxuw   "pmaxuw"   0x66_0f_38_3e [w(V), H, W] XYZ COMMUTES;
    }
    [SSE4_1 AVX AVX2 _] {
        Pcmpeqq "pcmpeqq" 0x66_0f_38_29 [w(V), H, W]     XY COMMUTES;
        Pblendw "pblendw" 0x66_0f_3a_0e [w(V), H, W, Ib] XY;
        Mpsadbw "mpsadbw" 0x66_0f_3a_42 [w(V), H, W, Ib] XY;
    }
    [SSE4_1 AVX _ AVX512F] {
        Extractps "extractps" 0x66_0f_3a_17 [w(Ed), V, Ib]    X UNMASKED;
        Insertps  "insertps"  0x66_0f_3a_21 [w(V), H, Wd, Ib] X UNMASKED;
    }
    [SSE4_1 AVX _ AVX512DQ] {
        Pextrd "pextrd" 0x66_0f_3a_16 [w(Ed), V, Ib]    X UNMASKED;
        Pextrq "pextrq" 0x66_0f_3a_16 [w(Eq), V, Ib]    X W1 UNMASKED;
        Pinsrd "pinsrd" 0x66_0f_3a_22 [w(V), H, Ed, Ib] X UNMASKED;
        Pinsrq "pinsrq" 0x66_0f_3a_22 [w(V), H, Eq, Ib] X W1 UNMASKED;
    }
    [SSE4_1 AVX _ AVX512BW] {
        Pextrb   "pextrb" 0x66_0f_3a_14 [w(Edb), V, Ib]    X UNMASKED;
        PextrwTo "pextrw" 0x66_0f_3a_15 [w(Edw), V, Ib]    X UNMASKED;
        Pinsrb   "pinsrb" 0x66_0f_3a_20 [w(V), H, Edb, Ib] X UNMASKED;
    }
    [SSE4_1 AVX _ _] {
        Phminposuw "phminposuw" 0x66_0f_38_41 [w(V), W]         X;
        Roundss    "roundss"    0x66_0f_3a_0a [w(V), H, Wd, Ib] X MERGES;
        Roundsd    "roundsd"    0x66_0f_3a_0b [w(V), H, Wq, Ib] X MERGES;
        Dppd       "dppd"       0x66_0f_3a_41 [w(V), H, W, Ib]  X;
    }
    [SSE4_1 _ _ _] {
        Pblendvb "pblendvb" 0x66_0f_38_10 [rw(V), W, XMM0] X;
        Blendvps "blendvps" 0x66_0f_38_14 [rw(V), W, XMM0] X;
        Blendvpd "blendvpd" 0x66_0f_38_15 [rw(V), W, XMM0] X;
    }
    [SSE4_2 AVX AVX2 _] {
        Pcmpgtq "pcmpgtq" 0x66_0f_38_37 [w(V), H, W] XY;
    }
    [SSE4_2 AVX _ _] {
        Pcmpestrm "pcmpestrm" 0x66_0f_3a_60 [V, W, Ib] X WRITES_FLAGS;
        Pcmpestri "pcmpestri" 0x66_0f_3a_61 [V, W, Ib] X WRITES_FLAGS;
        Pcmpistrm "pcmpistrm" 0x66_0f_3a_62 [V, W, Ib] X WRITES_FLAGS;
        Pcmpistri "pcmpistri" 0x66_0f_3a_63 [V, W, Ib] X WRITES_FLAGS;
    }
}}}
