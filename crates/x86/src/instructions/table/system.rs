//! The instructions of operating systems and hypervisors, which only assembly uses.

macro_rules! system { ($($earlier:tt)*) => { gather! { $($earlier)*
    [ANY _ _ _] {
        Cpuid             "cpuid"       0x0f_a2          []                  D;
        Rdmsr             "rdmsr"       0x0f_32          []                  D;
        Wrmsr             "wrmsr"       0x0f_30          []                  D;
        Wrmsrns           "wrmsrns"     0x0f_01/0xc6     []                  D FIXED_MODRM;
        Rdpkru            "rdpkru"      0x0f_01/0xee     []                  D FIXED_MODRM;
        Wrpkru            "wrpkru"      0x0f_01/0xef     []                  D FIXED_MODRM;
        Rdpru             "rdpru"       0x0f_01/0xfd     []                  D FIXED_MODRM;
        Ptwrite           "ptwrite"     0xf3_0f_ae/4     [Ev]                DQ SUFFIX;

        Syscall           "syscall"     0x0f_05          []                  D;
        Sysenter          "sysenter"    0x0f_34          []                  D;
        Swapgs            "swapgs"      0x0f_01/0xf8     []                  D FIXED_MODRM;
        Hlt               "hlt"         0xf4             []                  D;
        Cli               "cli"         0xfa             []                  D;
        Sti               "sti"         0xfb             []                  D;
        Clac              "clac"        0x0f_01/0xca     []                  D FIXED_MODRM;
        Stac              "stac"        0x0f_01/0xcb     []                  D FIXED_MODRM;
        Clts              "clts"        0x0f_06          []                  D;
        Rsm               "rsm"         0x0f_aa          []                  D;
        Invd              "invd"        0x0f_08          []                  D;
        Wbinvd            "wbinvd"      0x0f_09          []                  D;
        Wbnoinvd          "wbnoinvd"    0xf3_0f_09       []                  D;
        Monitorx          "monitorx"    0x0f_01/0xfa     []                  D FIXED_MODRM;
        Mwaitx            "mwaitx"      0x0f_01/0xfb     []                  D FIXED_MODRM;
        Sysret            "sysret"      0x0f_07          []                  DQ SUFFIX;
        Sysexit           "sysexit"     0x0f_35          []                  DQ SUFFIX;
        Iret              "iret"        0xcf             []                  WDQ SUFFIX;
        Lret              "lret"        0xcb             []                  WDQ SUFFIX;
        LretNumber        "lret"        0xca             [Iw]                WDQ SUFFIX;
        Lcall             "lcall"       0xff/3           [M]                 WDQ SUFFIX INDIRECT;
        Ljmp              "ljmp"        0xff/5           [M]                 WDQ SUFFIX INDIRECT;
        Umonitor          "umonitor"    0xf3_0f_ae/6     [Rq]                D;
        Umwait            "umwait"      0xf2_0f_ae/6     [Rd]                D;
        Tpause            "tpause"      0x66_0f_ae/6     [Rd]                D;

        In                "in"          0xed             [w(A), DX]          BWD SUFFIX;
        InNumber          "in"          0xe5             [w(A), Ib]          BWD SUFFIX;
        Out               "out"         0xef             [DX, A]             BWD SUFFIX;
        OutNumber         "out"         0xe7             [Ib, A]             BWD SUFFIX;
        Ins               "ins"         0x6d             []                  BWD SUFFIX;
        Outs              "outs"        0x6f             []                  BWD SUFFIX;

        MovFromControl    "mov"         0x0f_20          [w(Rq), C]          D;
        MovToControl      "mov"         0x0f_22          [w(C), Rq]          D;
        MovFromDebug      "mov"         0x0f_21          [w(Rq), DR]         D;
        MovToDebug        "mov"         0x0f_23          [w(DR), Rq]         D;
        MovFromSegment    "mov"         0x8c             [w(Rv), S]          WDQ SUFFIX;
        StoreSegment      "mov"         0x8c             [Mw, S]             D;
        MovToSegment      "mov"         0x8e             [w(S), Rv]          DQ SUFFIX;
        LoadSegment       "mov"         0x8e             [w(S), Ew]          D;
        PushFs            "push"        0x0f_a0          [FS]                Q SUFFIX NO_REX_W;
        PopFs             "pop"         0x0f_a1          [w(FS)]             Q SUFFIX NO_REX_W;
        PushGs            "push"        0x0f_a8          [GS]                Q SUFFIX NO_REX_W;
        PopGs             "pop"         0x0f_a9          [w(GS)]             Q SUFFIX NO_REX_W;
        Sldt              "sldt"        0x0f_00/0        [w(Rv)]             WDQ SUFFIX;
        SldtTo            "sldt"        0x0f_00/0        [Mw]                D;
        Str               "str"         0x0f_00/1        [w(Rv)]             WDQ SUFFIX;
        StrTo             "str"         0x0f_00/1        [Mw]                D;
        Lldt              "lldt"        0x0f_00/2        [Ew]                D;
        Ltr               "ltr"         0x0f_00/3        [Ew]                D;
        Verr              "verr"        0x0f_00/4        [Ew]                D;
        Verw              "verw"        0x0f_00/5        [Ew]                D;
        Sgdt              "sgdt"        0x0f_01/0        [M]                 Q SUFFIX NO_REX_W;
        Sidt              "sidt"        0x0f_01/1        [M]                 Q SUFFIX NO_REX_W;
        Lgdt              "lgdt"        0x0f_01/2        [M]                 Q SUFFIX NO_REX_W;
        Lidt              "lidt"        0x0f_01/3        [M]                 Q SUFFIX NO_REX_W;
        Smsw              "smsw"        0x0f_01/4        [w(Rv)]             WDQ SUFFIX;
        SmswTo            "smsw"        0x0f_01/4        [Mw]                D;
        Lmsw              "lmsw"        0x0f_01/6        [Ew]                D;
        Lar               "lar"         0x0f_02          [w(Gv), Ew]         WDQ SUFFIX;
        LarWide           "lar"         0x0f_02          [w(Gv), Rv]         DQ SUFFIX;
        Lsl               "lsl"         0x0f_03          [w(Gv), Ew]         WDQ SUFFIX;
        LslWide           "lsl"         0x0f_03          [w(Gv), Rv]         DQ SUFFIX;
        Invlpg            "invlpg"      0x0f_01/7        [M]                 D;
        Invpcid           "invpcid"     0x66_0f_38_82    [Gq, M]             D;

        Rdsspd            "rdsspd"      0xf3_0f_1e/1     [w(Rv)]             D;
        Rdsspq            "rdsspq"      0xf3_0f_1e/1     [w(Rv)]             Q;
        Incsspd           "incsspd"     0xf3_0f_ae/5     [Rv]                D;
        Incsspq           "incsspq"     0xf3_0f_ae/5     [Rv]                Q;
        Wrssd             "wrssd"       0x0f_38_f6       [Mv, Gv]            D;
        Wrssq             "wrssq"       0x0f_38_f6       [Mv, Gv]            Q;
        Wrussd            "wrussd"      0x66_0f_38_f5    [Mv, Gv]            D;
        Wrussq            "wrussq"      0x66_0f_38_f5    [Mv, Gv]            Q;
        Rstorssp          "rstorssp"    0xf3_0f_01/5     [M]                 D;
        Clrssbsy          "clrssbsy"    0xf3_0f_ae/6     [M]                 D;
        Saveprevssp       "saveprevssp" 0xf3_0f_01/0xea  []                  D FIXED_MODRM;
        Setssbsy          "setssbsy"    0xf3_0f_01/0xe8  []                  D FIXED_MODRM;

        Vmcall            "vmcall"      0x0f_01/0xc1     []                  D FIXED_MODRM;
        Vmlaunch          "vmlaunch"    0x0f_01/0xc2     []                  D FIXED_MODRM;
        Vmresume          "vmresume"    0x0f_01/0xc3     []                  D FIXED_MODRM;
        Vmxoff            "vmxoff"      0x0f_01/0xc4     []                  D FIXED_MODRM;
        Vmfunc            "vmfunc"      0x0f_01/0xd4     []                  D FIXED_MODRM;
        Vmrun             "vmrun"       0x0f_01/0xd8     []                  D FIXED_MODRM;
        Vmmcall           "vmmcall"     0x0f_01/0xd9     []                  D FIXED_MODRM;
        Vmload            "vmload"      0x0f_01/0xda     []                  D FIXED_MODRM;
        Vmsave            "vmsave"      0x0f_01/0xdb     []                  D FIXED_MODRM;
        Stgi              "stgi"        0x0f_01/0xdc     []                  D FIXED_MODRM;
        Clgi              "clgi"        0x0f_01/0xdd     []                  D FIXED_MODRM;
        Skinit            "skinit"      0x0f_01/0xde     []                  D FIXED_MODRM;
        Invlpga           "invlpga"     0x0f_01/0xdf     []                  D FIXED_MODRM;
        Encls             "encls"       0x0f_01/0xcf     []                  D FIXED_MODRM;
        Enclu             "enclu"       0x0f_01/0xd7     []                  D FIXED_MODRM;
        Vmptrld           "vmptrld"     0x0f_c7/6        [M]                 D;
        Vmptrst           "vmptrst"     0x0f_c7/7        [M]                 D;
        Vmclear           "vmclear"     0x66_0f_c7/6     [M]                 D;
        Vmxon             "vmxon"       0xf3_0f_c7/6     [M]                 D;
        Vmread            "vmread"      0x0f_78          [w(Eq), Gq]         D;
        Vmwrite           "vmwrite"     0x0f_79          [Gq, Eq]            D;
        Invept            "invept"      0x66_0f_38_80    [Gq, M]             D;
        Invvpid           "invvpid"     0x66_0f_38_81    [Gq, M]             D;
    }
}}}
