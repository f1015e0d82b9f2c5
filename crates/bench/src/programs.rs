//! The programs that are measured, each made into one module. A driver in `programs/` gives each its work.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::tools::{Tools, cached, output};

pub struct Program {
    pub name: &'static str,
    /// The argument that makes optimised code run for about half a second.
    pub scale: u32,
    library: Option<Library>,
}

/// C sources that a crate carries, which pins their version and lets Cargo fetch them.
struct Library {
    package: &'static str,
    version: &'static str,
    /// Holds the sources and their headers.
    folder: &'static str,
    /// What the names of the sources start with.
    prefix: &'static str,
    flags: &'static [&'static str],
}

pub static PROGRAMS: &[Program] = &[
    Program {
        name: "sqlite",
        scale: 100,
        library: Some(Library {
            package: "libsqlite3-sys",
            version: "0.41.0",
            folder: "sqlite3",
            prefix: "sqlite3",
            flags: &[],
        }),
    },
    Program {
        name: "lua",
        scale: 100,
        library: Some(Library {
            package: "lua-src",
            version: "551.1.1",
            folder: "lua-5.4.9",
            prefix: "l",
            flags: &["-DLUA_USE_POSIX"],
        }),
    },
    Program { name: "numeric", scale: 40, library: None },
];

impl Program {
    /// Whether its compile time says more than how long a compiler takes to start.
    pub fn is_large(&self) -> bool {
        self.library.is_some()
    }

    /// What the front end makes of it at `level`.
    pub fn bitcode(&self, tools: &Tools, level: &str) -> Result<PathBuf> {
        cached(tools.cache.join(format!("{}{level}.bc", self.name)), |module| {
            eprintln!("Making the bitcode of {} at {level}", self.name);
            let parts = module.with_extension("parts");
            fs::create_dir_all(&parts)?;
            let mut sources = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("programs/{}.c", self.name))];
            let mut clang = tools.clang();
            clang.current_dir(&parts).args([level, "-w", "-fPIE", "-ffp-contract=off", "-emit-llvm", "-c"]);
            if let Some(library) = &self.library {
                let folder = library.fetch(tools)?.join(library.folder);
                clang.args(library.flags).arg("-I").arg(&folder);
                sources.extend(files_in(&folder, library.prefix, ".c")?);
            }
            output(clang.args(sources))?;
            output(Command::new(tools.llvm("llvm-link")).args(files_in(&parts, "", ".bc")?).arg("-o").arg(module))?;
            Ok(fs::remove_dir_all(parts)?)
        })
    }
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
