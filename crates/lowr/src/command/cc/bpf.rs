//! Tells a BPF program what lowr can do, and keeps from clang the CPUs and flags that its own back end may not know.

use std::ffi::OsString;

use lowr_bpf::features::Features;

use super::backend;
use super::job::Job;

/// What follows `__BPF_FEATURE_`, and what it takes.
const MACROS: [(&str, Features); 14] = [
    ("ADDR_SPACE_CAST", Features::empty()),
    ("ALU32", Features::ALU32),
    ("ATOMIC_MEM_ORDERING", Features::empty()),
    ("BSWAP", Features::BSWAP),
    ("GOTOL", Features::GOTOL),
    ("GOTOX", Features::GOTOX),
    ("JMP32", Features::JMP32),
    ("JMP_EXT", Features::LESS),
    ("LDSX", Features::LDSX),
    ("LOAD_ACQ_STORE_REL", Features::ACQUIRE),
    ("MAY_GOTO", Features::empty()),
    ("MOVSX", Features::MOVSX),
    ("SDIV_SMOD", Features::SDIV),
    ("ST", Features::STORE_NUMBER),
];

pub fn adapt(job: &mut Job) {
    let Some(options) = backend::options_of(job).ok().filter(|_| job.is_for_bpf()) else { return };
    // Clang will name a CPU that is unknown.
    let Some(base) = Features::of_cpu(&options.cpu) else { return };
    let features = base.changed(&options.features, |_| {});
    let version =
        1 + [Features::LESS, Features::JMP32, Features::MOVSX].iter().filter(|&&it| base.contains(it)).count();
    let mut macros = vec!["-U__BPF_CPU_VERSION__".into(), format!("-D__BPF_CPU_VERSION__={version}")];
    for (name, needs) in MACROS {
        macros.push(format!("-U__BPF_FEATURE_{name}"));
        macros.extend(features.contains(needs).then(|| format!("-D__BPF_FEATURE_{name}")));
    }
    while let Some(at) = job.words.windows(2).position(|pair| pair[0] == "-mllvm" && backend::is_known(&pair[1])) {
        job.words.drain(at..at + 2);
    }
    // They go first, so that the user's own win.
    job.words.splice(2..2, macros.into_iter().map(OsString::from));
    // An older clang has no v4, and its front end does nothing for v4 that it does not for v3.
    job.words.extend(["-target-cpu".into(), format!("v{}", version.min(3)).into()]);
}
