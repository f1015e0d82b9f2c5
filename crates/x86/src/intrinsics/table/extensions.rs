//! The intrinsics for dot products, for bits within bytes, for fractions, and for cryptography.

macro_rules! extensions { ($($earlier:tt)*) => { gather! { $($earlier)*
    "avx512.vpdpbusd.*"       XYZ Pdpbusd          (V d, H b, W b) -> Value(d);
    "avx512.vpdpbusd.*"       XY  PdpbusdVex       (V d, H b, W b) -> Value(d);
    "avx512.vpdpbusds.*"      XYZ Pdpbusds         (V d, H b, W b) -> Value(d);
    "avx512.vpdpbusds.*"      XY  PdpbusdsVex      (V d, H b, W b) -> Value(d);
    "avx512.vpdpwssd.*"       XYZ Pdpwssd          (V d, H w, W w) -> Value(d);
    "avx512.vpdpwssd.*"       XY  PdpwssdVex       (V d, H w, W w) -> Value(d);
    "avx512.vpdpwssds.*"      XYZ Pdpwssds         (V d, H w, W w) -> Value(d);
    "avx512.vpdpwssds.*"      XY  PdpwssdsVex      (V d, H w, W w) -> Value(d);
    "avx512.vpmadd52l.uq.*"   XYZ Pmadd52luq       (V q, H q, W q) -> Value(q);
    "avx512.vpmadd52l.uq.*"   XY  Pmadd52luqVex    (V q, H q, W q) -> Value(q);
    "avx512.vpmadd52h.uq.*"   XYZ Pmadd52huq       (V q, H q, W q) -> Value(q);
    "avx512.vpmadd52h.uq.*"   XY  Pmadd52huqVex    (V q, H q, W q) -> Value(q);
    "avx512.pmultishift.qb.*" XYZ Pmultishiftqb    (H b, W b) -> Value(b);
    "avx512.vpshufbitqmb.*"   XYZ Pshufbitqmb      (H b, W b) -> Value(k);
    "vgf2p8mulb.*"            XYZ Gf2p8mulb        (H b, W b) -> Value(b);
    "vgf2p8affineqb.*"        XYZ Gf2p8affineqb    (H b, W b, I i8) -> Value(b);
    "vgf2p8affineinvqb.*"     XYZ Gf2p8affineinvqb (H b, W b, I i8) -> Value(b);

    "xop.vfrcz.ps"     X Frczps (W ps) -> Value(ps);
    "xop.vfrcz.pd"     X Frczpd (W pd) -> Value(pd);
    "xop.vfrcz.ps.256" Y Frczps (W ps) -> Value(ps);
    "xop.vfrcz.pd.256" Y Frczpd (W pd) -> Value(pd);
    "xop.vfrcz.ss"     X Frczss (W ps) -> Value(ps);
    "xop.vfrcz.sd"     X Frczsd (W pd) -> Value(pd);

    "aesni.aesenc"          X  Aesenc          (H q, W q) -> Value(q);
    "aesni.aesenc.*"        YZ Aesenc          (H q, W q) -> Value(q);
    "aesni.aesenclast"      X  Aesenclast      (H q, W q) -> Value(q);
    "aesni.aesenclast.*"    YZ Aesenclast      (H q, W q) -> Value(q);
    "aesni.aesdec"          X  Aesdec          (H q, W q) -> Value(q);
    "aesni.aesdec.*"        YZ Aesdec          (H q, W q) -> Value(q);
    "aesni.aesdeclast"      X  Aesdeclast      (H q, W q) -> Value(q);
    "aesni.aesdeclast.*"    YZ Aesdeclast      (H q, W q) -> Value(q);
    "aesni.aesimc"          X  Aesimc          (W q) -> Value(q);
    "aesni.aeskeygenassist" X  Aeskeygenassist (W q, I i8) -> Value(q);
    "pclmulqdq"             X  Pclmulqdq       (H q, W q, I i8) -> Value(q);
    "pclmulqdq.*"           YZ Pclmulqdq       (H q, W q, I i8) -> Value(q);
    "sha1msg1"              X  Sha1msg1        (V d, W d) -> Value(d);
    "sha1msg2"              X  Sha1msg2        (V d, W d) -> Value(d);
    "sha1nexte"             X  Sha1nexte       (V d, W d) -> Value(d);
    "sha1rnds4"             X  Sha1rnds4       (V d, W d, I i8) -> Value(d);
    "sha256msg1"            X  Sha256msg1      (V d, W d) -> Value(d);
    "sha256msg2"            X  Sha256msg2      (V d, W d) -> Value(d);
    "sha256rnds2"           X  Sha256rnds2     (V d, W d, Xmm0 d) -> Value(d);
}}}
