//! The programs that are measured, each made into one module. A driver in `programs/` gives each its work.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::tools::{Target, Tools, cached, output};

pub struct Program {
    /// In `programs/`: a source file, or a Cargo project.
    file: &'static str,
    pub targets: &'static [Target],
    /// The argument that makes optimised code run for about half a second.
    pub scale: u32,
    library: Option<Library>,
}

/// C sources that a crate carries, which pins their version and lets Cargo fetch them.
struct Library {
    package: &'static str,
    version: &'static str,
    /// Holds the headers.
    folder: &'static str,
    /// Within that: what the paths of the sources start with.
    prefixes: &'static [&'static str],
    flags: &'static [&'static str],
}

/// What the front end is asked for.
#[derive(Clone, Copy, Default)]
pub struct Form {
    pub has_debug_info: bool,
    pub is_text: bool,
}

const SYSTEMS: &[Target] = &[Target::X86, Target::AArch64];

const SQLITE: Library =
    Library { package: "libsqlite3-sys", version: "0.41.0", folder: "sqlite3", prefixes: &["sqlite3"], flags: &[] };
const LUA: Library = Library {
    package: "lua-src",
    version: "551.1.1",
    folder: "lua-5.4.9",
    prefixes: &["l"],
    flags: &["-DLUA_USE_POSIX"],
};
const ZSTD: Library = Library {
    package: "zstd-sys",
    version: "2.2.1",
    folder: "zstd/lib",
    prefixes: &["common/", "compress/", "decompress/"],
    flags: &["-DZSTD_DISABLE_ASM"],
};

pub static PROGRAMS: &[Program] = &[
    Program { file: "sqlite.c", targets: SYSTEMS, scale: 100, library: Some(SQLITE) },
    Program { file: "lua.c", targets: SYSTEMS, scale: 100, library: Some(LUA) },
    Program { file: "zstd.c", targets: SYSTEMS, scale: 100, library: Some(ZSTD) },
    Program { file: "stl.cpp", targets: SYSTEMS, scale: 100, library: None },
    Program { file: "rust", targets: &[Target::X86], scale: 200, library: None },
    Program { file: "numeric.c", targets: SYSTEMS, scale: 40, library: None },
    Program { file: "filter.c", targets: &[Target::Bpf], scale: 0, library: None },
    Program { file: "../../../tests/run-gpu/typical.cl", targets: &[Target::Gpu], scale: 0, library: None },
];

impl Program {
    pub fn name(&self) -> &'static str {
        Path::new(self.file).file_stem().and_then(OsStr::to_str).unwrap_or(self.file)
    }

    /// Whether it is of the size that its target's programs have, so that its compile time counts.
    pub fn is_typical(&self) -> bool {
        self.name() != "numeric"
    }

    /// What the front end makes of it at `level`.
    pub fn module(&self, tools: &Tools, level: &str, form: Form) -> Result<PathBuf> {
        let stem = format!("{}-{:?}{level}{}", self.name(), tools.target, if form.has_debug_info { "-g" } else { "" });
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs").join(self.file);
        let bitcode = cached(tools.cache.join(format!("{stem}.bc")), |module| {
            eprintln!("Making the bitcode of {} at {level}", self.name());
            let parts = module.with_extension("parts");
            fs::create_dir_all(&parts)?;
            match source.is_dir() {
                true => run_cargo(tools, &source, level, form, &parts)?,
                false => self.run_clang(tools, source, level, form, &parts)?,
            }
            output(Command::new(tools.llvm("llvm-link")).args(files_in(&parts, "", ".bc")?).arg("-o").arg(module))?;
            Ok(fs::remove_dir_all(parts)?)
        })?;
        let print =
            |text: &Path| output(Command::new(tools.llvm("llvm-dis")).arg(&bitcode).arg("-o").arg(text)).map(drop);
        if form.is_text { cached(tools.cache.join(format!("{stem}-text.ll")), print) } else { Ok(bitcode) }
    }

    fn run_clang(&self, tools: &Tools, driver: PathBuf, level: &str, form: Form, parts: &Path) -> Result<()> {
        let (mut clang, mut sources) = (tools.clang(), vec![driver]);
        clang.current_dir(parts).args([level, "-w", "-ffp-contract=off", "-emit-llvm", "-c"]);
        if let Some(library) = &self.library {
            let folder = library.fetch(tools)?.join(library.folder);
            clang.args(library.flags).arg("-I").arg(&folder);
            for prefix in library.prefixes {
                let (within, start) = prefix.rsplit_once('/').unwrap_or(("", prefix));
                sources.extend(files_in(&folder.join(within), start, ".c")?);
            }
        }
        output(clang.args(form.has_debug_info.then_some("-g")).args(sources)).map(drop)
    }
}

/// Link-time optimisation makes one module of all the crates. The standard library brings debug info of its own.
fn run_cargo(tools: &Tools, project: &Path, level: &str, form: Form, parts: &Path) -> Result<()> {
    let (profile, folder) = if level == "-O0" { ("dev", "debug") } else { ("release", "release") };
    for file in ["Cargo.toml", "main.rs"] {
        fs::copy(project.join(file), parts.join(file))?;
    }
    let mut cargo = Command::new("cargo");
    cargo.current_dir(parts).args(["rustc", "--target-dir=target", "--profile", profile]);
    cargo.arg(format!("--config=profile.{profile}.debug={}", form.has_debug_info));
    output(cargo.args(["--", "--emit=llvm-bc"]))?;
    let mut opt = Command::new(tools.llvm("opt"));
    opt.args(files_in(&parts.join("target").join(folder).join("deps"), "workload", ".bc")?);
    output(opt.args((!form.has_debug_info).then_some("-strip-debug")).arg("-o").arg(parts.join("all.bc"))).map(drop)
}

impl Library {
    /// The folder of the crate's files.
    fn fetch(&self, tools: &Tools) -> Result<PathBuf> {
        let Library { package, version, .. } = self;
        let project = cached(tools.cache.join(format!("{package}-{version}")), |project| {
            let manifest = format!(
                "package = {{ name = 'fetch', edition = '2024' }}\nlib.path = 'none.rs'\n\
                 dependencies.{package} = '={version}'\n[workspace]\n"
            );
            fs::create_dir_all(project)?;
            fs::write(project.join("Cargo.toml"), manifest)?;
            output(Command::new("cargo").arg("vendor").current_dir(project)).map(drop)
        })?;
        Ok(project.join("vendor").join(package))
    }
}

fn files_in(folder: &Path, prefix: &str, suffix: &str) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| {
        path.file_name().and_then(OsStr::to_str).is_some_and(|name| name.starts_with(prefix) && name.ends_with(suffix))
    });
    paths.sort();
    Ok(paths)
}
