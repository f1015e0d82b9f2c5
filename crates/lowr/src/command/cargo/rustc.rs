//! The wrapper of rustc. It asks for bitcode, and compiles what a library holds as soon as it is written.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use super::batch::Batch;
use super::cache::Cache;
use super::{INNER_WRAPPER, archive, linker};
use crate::command::{Outcome, files, tools};

pub fn run(rustc: &OsStr, arguments: &[OsString]) -> Outcome {
    let wrapper = env::var_os(INNER_WRAPPER).filter(|it| !it.is_empty());
    let mut command = Command::new(wrapper.as_deref().unwrap_or(rustc));
    command.args(wrapper.and(Some(rustc))).args(arguments);
    let flags = Flags::read(arguments)?;
    if arguments.last().is_some_and(|it| it == "-vV") {
        // Cargo builds anew when this text changes, so it never takes another back end's work for this one's.
        tools::run(&mut command)?;
        return Ok(files::write(None, concat!("lowr: ", env!("CARGO_PKG_VERSION"), "\n").as_bytes())?);
    }
    if !flags.makes_code() {
        return tools::exec(&mut command);
    }
    flags.check_target()?;
    let (start, backend, cache) = (SystemTime::now(), flags.for_lowr(), flags.cache());
    command
        .args(flags.for_bitcode())
        .arg("-C")
        .arg([OsStr::new("linker="), super::own_path()?.as_ref()].join(OsStr::new("")));
    linker::prepare(&mut command, flags.codegen("linker").unwrap_or("cc"), &backend, cache.as_deref());
    tools::run(&mut command)?;

    let batch = Batch::new(&backend, cache.map(Cache::new))?;
    for library in flags.libraries() {
        if let Some(compiled) = archive::compile(&library, &batch)? {
            files::write(Some(&library), &compiled)?;
        }
    }
    batch.cache.inspect(|cache| cache.forget_before(start));
    Ok(())
}

/// rustc's arguments, with each value in a word of its own.
struct Flags(Vec<String>);

impl Flags {
    fn read(arguments: &[OsString]) -> Outcome<Flags> {
        let mut flags = Flags(Vec::new());
        for argument in arguments.iter().map(|it| it.to_string_lossy()) {
            match argument.strip_prefix('@') {
                Some(path) => String::from_utf8_lossy((*files::read(Some(path.as_ref()))?).as_ref())
                    .lines()
                    .for_each(|it| flags.add(it)),
                None => flags.add(&argument),
            }
        }
        Ok(flags)
    }

    fn add(&mut self, argument: &str) {
        let split = match argument {
            "-O" => Some(("-C", "opt-level=3")),
            _ if argument.starts_with("--") => argument.split_once('='),
            _ => argument.strip_prefix("-C").filter(|it| !it.is_empty()).map(|value| ("-C", value)),
        };
        self.0.extend(split.map_or(vec![argument], |(name, value)| vec![name, value]).into_iter().map(String::from));
    }

    fn values(&self, flag: &'static str) -> impl Iterator<Item = &str> {
        self.0.windows(2).filter(move |pair| pair[0] == flag).map(|pair| &*pair[1])
    }

    fn value(&self, flag: &'static str) -> &str {
        self.values(flag).last().unwrap_or_default()
    }

    /// The value after `-C name=`, which is empty if there is only the name.
    fn codegen(&self, name: &str) -> Option<&str> {
        let settings = self.values("-C").map(|setting| setting.split_once('=').unwrap_or((setting, "")));
        settings.filter(|setting| setting.0.replace('_', "-") == name).last().map(|setting| setting.1)
    }

    /// Not if cargo only checks or asks, nor if a build script tries something out.
    fn makes_code(&self) -> bool {
        self.values("--emit").flat_map(|kinds| kinds.split(',')).any(|kind| kind == "link")
            && !self.value("--out-dir").is_empty()
            && !self.value("--crate-name").is_empty()
    }

    fn check_target(&self) -> Outcome {
        let target = self.value("--target");
        let is_known = ["x86_64-", "aarch64-"].iter().any(|it| target.starts_with(it)) && target.contains("-linux-");
        if target.is_empty() || is_known {
            return Ok(());
        }
        Err(format!("cargo lowr builds for Linux on x86-64 and AArch64, not for '{target}'").into())
    }

    fn level(&self) -> Option<&str> {
        self.codegen("opt-level").filter(|level| *level != "0")
    }

    /// Whether cargo has rustc optimise this code again, with the whole program.
    fn is_only_for_lto(&self) -> bool {
        self.codegen("lto").is_some_and(|kind| matches!(kind, "" | "fat" | "thin"))
            || self.codegen("linker-plugin-lto").is_some() && self.codegen("embed-bitcode").is_none()
    }

    fn for_bitcode(&self) -> Vec<String> {
        let mut flags = Vec::from(["-Clinker-plugin-lto", "-Csplit-debuginfo=off"].map(String::from));
        // rustc leaves to the linker the second half of the optimiser, which vectorises and unrolls, and also the
        // inlining between a crate's units.
        if let Some(level) = self.level().filter(|_| !self.is_only_for_lto()) {
            flags.push(format!("-Cpasses=thinlto<O{level}>"));
            let is_split = self.codegen("codegen-units").or(self.codegen("incremental")).is_some();
            flags.extend((!is_split).then(|| "-Ccodegen-units=1".into()));
        }
        // Likewise thin LTO, but it does the fat kind itself.
        flags.extend((self.codegen("lto") == Some("thin")).then(|| "-Clto=fat".into()));
        flags
    }

    /// What rustc tells LLVM's back end, and does not put in the IR.
    fn for_lowr(&self) -> String {
        let level = if self.level().is_some() { 2 } else { 0 };
        let model = if self.codegen("relocation-model") == Some("static") { "static" } else { "pic" };
        format!("-filetype=obj -O{level} -relocation-model={model} -function-sections -data-sections")
    }

    fn stem(&self) -> String {
        [self.value("--crate-name"), self.codegen("extra-filename").unwrap_or_default()].concat()
    }

    /// Any other crate is compiled again only as a whole.
    fn cache(&self) -> Option<PathBuf> {
        self.codegen("incremental").map(|folder| Path::new(folder).join("lowr").join(self.stem()))
    }

    /// The archives that rustc writes, but for those whose bitcode cargo wants for LTO.
    fn libraries(&self) -> impl Iterator<Item = PathBuf> {
        let extension = |kind| match kind {
            "lib" | "rlib" if self.codegen("embed-bitcode") == Some("no") => Some("rlib"),
            "staticlib" => Some("a"),
            _ => None,
        };
        let extensions = self.values("--crate-type").flat_map(|kinds| kinds.split(',')).filter_map(extension);
        extensions.map(|extension| Path::new(self.value("--out-dir")).join(format!("lib{}.{extension}", self.stem())))
    }
}
