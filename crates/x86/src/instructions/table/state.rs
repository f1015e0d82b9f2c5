//! The instructions on the processor's state and caches that intrinsics stand for.

macro_rules! state { ($($earlier:tt)*) => { gather! { $($earlier)*
    [ANY _ _ _] {
        Pause       "pause"       0xf3_90        []       D;
        Rdtsc       "rdtsc"       0x0f_31        []       D;
        Rdtscp      "rdtscp"      0x0f_01/0xf9   []       D FIXED_MODRM;
        Rdpmc       "rdpmc"       0x0f_33        []       D;
        Xgetbv      "xgetbv"      0x0f_01/0xd0   []       D FIXED_MODRM;
        Xsetbv      "xsetbv"      0x0f_01/0xd1   []       D FIXED_MODRM;
        Lfence      "lfence"      0x0f_ae/0xe8   []       D FIXED_MODRM;
        Sfence      "sfence"      0x0f_ae/0xf8   []       D FIXED_MODRM;
        Clflush     "clflush"     0x0f_ae/7      [M]      D;
        Emms        "emms"        0x0f_77        []       D;
        Fxsave      "fxsave"      0x0f_ae/0      [M]      D;
        Fxsave64    "fxsave64"    0x0f_ae/0      [M]      Q;
        Fxrstor     "fxrstor"     0x0f_ae/1      [M]      D;
        Fxrstor64   "fxrstor64"   0x0f_ae/1      [M]      Q;
    }
    [SSE3 _ _ _] {
        Monitor     "monitor"     0x0f_01/0xc8   []       D FIXED_MODRM;
        Mwait       "mwait"       0x0f_01/0xc9   []       D FIXED_MODRM;
    }
    [XSAVE _ _ _] {
        Xsave       "xsave"       0x0f_ae/4      [M]      D;
        Xsave64     "xsave64"     0x0f_ae/4      [M]      Q;
        Xrstor      "xrstor"      0x0f_ae/5      [M]      D;
        Xrstor64    "xrstor64"    0x0f_ae/5      [M]      Q;
    }
    [XSAVEOPT _ _ _] {
        Xsaveopt    "xsaveopt"    0x0f_ae/6      [M]      D;
        Xsaveopt64  "xsaveopt64"  0x0f_ae/6      [M]      Q;
    }
    [XSAVEC _ _ _] {
        Xsavec      "xsavec"      0x0f_c7/4      [M]      D;
        Xsavec64    "xsavec64"    0x0f_c7/4      [M]      Q;
    }
    [XSAVES _ _ _] {
        Xsaves      "xsaves"      0x0f_c7/5      [M]      D;
        Xsaves64    "xsaves64"    0x0f_c7/5      [M]      Q;
        Xrstors     "xrstors"     0x0f_c7/3      [M]      D;
        Xrstors64   "xrstors64"   0x0f_c7/3      [M]      Q;
    }
    [FSGSBASE _ _ _] {
        Rdfsbase    "rdfsbase"    0xf3_0f_ae/0   [w(Rv)]  DQ SUFFIX;
        Rdgsbase    "rdgsbase"    0xf3_0f_ae/1   [w(Rv)]  DQ SUFFIX;
        Wrfsbase    "wrfsbase"    0xf3_0f_ae/2   [Rv]     DQ SUFFIX;
        Wrgsbase    "wrgsbase"    0xf3_0f_ae/3   [Rv]     DQ SUFFIX;
    }
    [CLFLUSHOPT _ _ _] {
        Clflushopt  "clflushopt"  0x66_0f_ae/7   [M]      D;
    }
    [CLWB _ _ _] {
        Clwb        "clwb"        0x66_0f_ae/6   [M]      D;
    }
    [RDPID _ _ _] {
        Rdpid       "rdpid"       0xf3_0f_c7/7   [w(Rq)]  D;
    }
}}}
