//! Reads the arguments of `llc`, for the commands and the C interface. No part of the stable interface.
//!
//! A flag has one dash or two, and its value follows `=` or a space.

mod flags;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use self::flags::{Effect, FLAGS, Flag};
pub use self::flags::{help, processors, version};
use crate::{FileType, Options};

#[derive(Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Compile,
    ShowHelp,
    ShowVersion,
    ListProcessors,
}

#[derive(Default)]
pub struct Command {
    pub action: Action,
    pub options: Options,
    pub discards_output: bool,
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    /// Whether `-j` has set [`Options::jobs`].
    pub has_jobs: bool,
    pub warnings: Vec<String>,
}

impl Command {
    pub fn parse(arguments: impl IntoIterator<Item: Into<OsString>>) -> Result<Command, String> {
        let (mut command, mut arguments) = (Command::default(), arguments.into_iter().map(Into::into));
        while let Some(argument) = arguments.next() {
            match argument.as_bytes() {
                b"--" => arguments.try_for_each(|path| command.set_input(path))?,
                [b'-', b'-', flag @ ..] | [b'-', flag @ ..] if !flag.is_empty() => {
                    command.apply(flag, &mut arguments)?
                }
                _ => command.set_input(argument)?,
            }
        }
        Ok(command)
    }

    fn set_input(&mut self, path: OsString) -> Result<(), String> {
        match self.input.replace(path.clone().into()) {
            Some(first) => {
                Err(format!("there can be only one input, not '{}' and '{}'", first.display(), path.display()))
            }
            None => Ok(()),
        }
    }

    fn apply(&mut self, text: &[u8], rest: &mut impl Iterator<Item = OsString>) -> Result<(), String> {
        let (flag, attached) = find_flag(text)?;
        let mut value = || {
            let value = attached.map(|bytes| OsStr::from_bytes(bytes).into()).or_else(|| rest.next());
            value.ok_or_else(|| format!("'-{}' needs a value", flag.name))
        };
        let outcome = match (flag.effect, attached) {
            (Effect::Path(set), _) => return value().map(|path| set(self, path.into())),
            (Effect::Value(_, set), _) => set(self, &value()?.to_string_lossy()),
            (Effect::Tuning { has_value }, _) => return if has_value { value().map(drop) } else { Ok(()) },
            (Effect::Switch(set), None) => {
                set(self, true);
                Ok(())
            }
            (Effect::Switch(set), Some(text)) => flags::truth(&String::from_utf8_lossy(text)).map(|on| set(self, on)),
        };
        outcome.map_err(|problem| format!("for '-{}': {problem}", flag.name))
    }

    /// `None` for standard input.
    pub fn input_path(&self) -> Option<&Path> {
        self.input.as_deref().filter(|path| path.as_os_str() != "-")
    }

    /// `None` for standard output.
    pub fn output_path(&self) -> Option<PathBuf> {
        if let Some(path) = &self.output {
            return (path.as_os_str() != "-").then(|| path.clone());
        }
        let suffix = match self.options.file_type {
            FileType::Assembly => b".s",
            FileType::Object => b".o",
            // The natural name may well be the input's.
            FileType::Ir => return None,
        };
        let input = self.input_path()?.as_os_str().as_bytes();
        let stem = input.strip_suffix(b".ll").or_else(|| input.strip_suffix(b".bc")).unwrap_or(input);
        Some(OsString::from_vec([stem, suffix].concat()).into())
    }
}

/// The flag that `text` starts with, and the value that is joined to it.
fn find_flag(text: &[u8]) -> Result<(&'static Flag, Option<&[u8]>), String> {
    let (name, value) = match (text, memchr::memchr(b'=', text)) {
        (_, Some(at)) => (&text[..at], Some(&text[at + 1..])),
        ([b'O', _] | [b'j', b'0'..=b'9', ..], _) => (&text[..1], Some(&text[1..])),
        _ => (text, None),
    };
    let name = String::from_utf8_lossy(name);
    let found = FLAGS.iter().find(|flag| flag.name == name || name == "h" && flag.name == "help");
    found.map(|flag| (flag, value)).ok_or_else(|| {
        let nearest = FLAGS.iter().map(|flag| flag.name).min_by_key(|known| strsim::damerau_levenshtein(known, &name));
        format!("unknown flag '-{name}'; the nearest is '-{}', and '--help' lists all", nearest.unwrap_or_default())
    })
}
