//! AES, SHA-1 and SHA-256.

#[rustfmt::skip]
macro_rules! crypto { ($($before:tt)*) => { gather! { $($before)*
    Aese        "aese"   0x0e28_4800 Fixed V16B   [FD, FN] PURE UPDATES + AES;
    Aesd        "aesd"   0x0e28_5800 Fixed V16B   [FD, FN] PURE UPDATES + AES;
    Aesmc       "aesmc"  0x0e28_6800 Fixed V16B   [FD, FN] PURE + AES;
    Aesimc      "aesimc" 0x0e28_7800 Fixed V16B   [FD, FN] PURE + AES;
    PmullDouble "pmull"  0x0ee0_e000 Fixed V1D|VD [WIDE_D, FN, FM] PURE UPPER + AES;

    Sha1c     "sha1c"     0x1e00_0000 Fixed V4S [Q_D, S_N, FM] PURE UPDATES + SHA2;
    Sha1p     "sha1p"     0x1e00_1000 Fixed V4S [Q_D, S_N, FM] PURE UPDATES + SHA2;
    Sha1m     "sha1m"     0x1e00_2000 Fixed V4S [Q_D, S_N, FM] PURE UPDATES + SHA2;
    Sha256h   "sha256h"   0x1e00_4000 Fixed V4S [Q_D, Q_N, FM] PURE UPDATES + SHA2;
    Sha256h2  "sha256h2"  0x1e00_5000 Fixed V4S [Q_D, Q_N, FM] PURE UPDATES + SHA2;
    Sha1su0   "sha1su0"   0x1e00_3000 Fixed V4S [FD, FN, FM] PURE UPDATES + SHA2;
    Sha256su1 "sha256su1" 0x1e00_6000 Fixed V4S [FD, FN, FM] PURE UPDATES + SHA2;
    Sha1su1   "sha1su1"   0x1e28_1800 Fixed V4S [FD, FN] PURE UPDATES + SHA2;
    Sha256su0 "sha256su0" 0x1e28_2800 Fixed V4S [FD, FN] PURE UPDATES + SHA2;
    Sha1h     "sha1h"     0x5e28_0800 Fixed S   [FD, FN] PURE + SHA2;
}}}
