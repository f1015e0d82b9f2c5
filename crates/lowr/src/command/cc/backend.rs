//! lowr's part of a job. Most of what the flags ask for is in the IR, and the rest is read from the job's words.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use lowr::arguments::Command;
use lowr::{Level, Options, RelocationModel};

use super::job::Job;
use crate::command::{Outcome, files, translate};

/// What LLVM's back end would heed and lowr cannot: how each word starts, and the user's flag for it.
const UNSUPPORTED: [(&str, &str); 7] = [
    ("-fbasic-block-address-map", "-fbasic-block-address-map"),
    ("-fbasic-block-sections=", "-fbasic-block-sections"),
    ("-femulated-tls", "-femulated-tls"),
    ("-fno-use-init-array", "-fno-use-init-array"),
    ("-fno-zero-initialized-in-bss", "-fno-zero-initialized-in-bss"),
    ("-fstack-size-section", "-fstack-size-section"),
    ("-stack-usage-file", "-fstack-usage"),
];

pub struct Backend {
    options: Options,
    source: String,
    pub output: PathBuf,
}

impl Backend {
    pub fn of(job: &Job) -> Outcome<Backend> {
        let words = || job.words.iter().filter_map(|word| word.to_str());
        let is_asked = |start| words().any(|word| word.starts_with(start) && !word.ends_with("=none"));
        if let Some((_, flag)) = UNSUPPORTED.into_iter().find(|row| is_asked(row.0)) {
            return Err(format!("'{flag}' is not supported").into());
        }
        let text = |flag| job.value(flag).unwrap_or_default().to_string_lossy().into_owned();
        let mut options = options_of(job)?;
        options.file_type = job.file_type().unwrap_or(options.file_type);
        let is_optimised = words().rfind(|word| word.starts_with("-O")).is_some_and(|level| level != "-O0");
        options.level = if is_optimised { Level::O2 } else { Level::O0 };
        let is_static = text("-mrelocation-model") == "static";
        options.relocation_model = if is_static { RelocationModel::Static } else { RelocationModel::Pic };
        options.function_sections = job.has("-ffunction-sections");
        options.data_sections = job.has("-fdata-sections");
        options.read_source = Some(files::read_source);
        Ok(Backend { options, source: text("-main-file-name"), output: job.output().into() })
    }

    /// Removes the bitcode first, as it may lie where the object belongs, and must never pass for that.
    pub fn compile(&self, bitcode: &Path) -> Outcome {
        let input = files::read(Some(bitcode))?;
        files::discard(bitcode);
        let output = translate(&self.source, (*input).as_ref(), &self.options)?;
        Ok(files::write(Some(&*self.output).filter(|path| path.as_os_str() != "-"), &output.bytes)?)
    }
}

/// From the flags after `-mllvm` that lowr knows. The others are for the optimiser, or tune LLVM's back end.
pub fn options_of(job: &Job) -> Outcome<Options> {
    let mut flags = Vec::from_iter(job.values("-mllvm").filter(|flag| is_known(flag)).map(OsStr::to_owned));
    // On the other targets each function names its own, which these would override.
    if job.is_for_bpf() || job.value("-triple").is_some_and(|it| it.as_encoded_bytes().starts_with(b"amdg")) {
        flags.extend(job.values("-target-cpu").flat_map(|cpu| ["-mcpu".into(), cpu.into()]));
        flags.extend(job.values("-target-feature").flat_map(|feature| ["-mattr".into(), feature.into()]));
    }
    Ok(Command::parse(flags)?.options)
}

pub fn is_known(flag: &OsStr) -> bool {
    Command::parse([flag]).is_ok_and(|command| command.input.is_none())
}
