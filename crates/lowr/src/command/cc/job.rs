//! The jobs that clang's driver lists, each as a line of quoted words.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::Command;

use lowr::FileType;

const ACTIONS: [(&str, FileType); 2] = [("-emit-obj", FileType::Object), ("-S", FileType::Assembly)];

/// What the driver prints for `-###`.
#[derive(Default)]
pub struct Listing<'a> {
    pub jobs: Vec<Job>,
    /// Its version and its diagnostics.
    other_lines: Vec<&'a [u8]>,
}

impl<'a> Listing<'a> {
    pub fn parse(mut text: &'a [u8]) -> Listing<'a> {
        let mut listing = Listing::default();
        while !text.is_empty() {
            let words = Vec::from_iter(std::iter::from_fn(|| take_word(&mut text)));
            let (line, rest) = text.split_at(memchr::memchr(b'\n', text).map_or(text.len(), |end| end + 1));
            if !words.is_empty() {
                listing.jobs.push(Job { words });
            } else if line != b" (in-process)\n" {
                listing.other_lines.push(line);
            }
            text = rest;
        }
        listing
    }

    /// Before version 17, clang's status does not tell.
    pub fn has_error(&self) -> bool {
        self.other_lines.iter().any(|line| holds(line, "error: "))
    }

    /// What the driver would have printed before it ran the jobs.
    pub fn messages(&self, is_verbose: bool) -> Vec<u8> {
        let is_shown =
            |line: &&[u8]| is_verbose || ["warning: ", "note: ", "remark: "].iter().any(|it| holds(line, it));
        self.other_lines.iter().copied().filter(is_shown).flatten().copied().collect()
    }
}

fn holds(line: &[u8], part: &str) -> bool {
    memchr::memmem::find(line, part.as_bytes()).is_some()
}

/// A space, and a word in quotes that may hold any byte.
fn take_word(text: &mut &[u8]) -> Option<OsString> {
    let (mut bytes, mut word) = (text.strip_prefix(b" \"")?.iter(), Vec::new());
    loop {
        match *bytes.next()? {
            b'"' => break,
            b'\\' => word.push(*bytes.next()?),
            byte => word.push(byte),
        }
    }
    *text = bytes.as_slice();
    Some(OsString::from_vec(word))
}

pub struct Job {
    /// The program, and then its arguments.
    pub words: Vec<OsString>,
}

impl Job {
    fn is_compiler(&self) -> bool {
        self.words.get(1).is_some_and(|word| word == "-cc1")
    }

    pub fn is_for_bpf(&self) -> bool {
        self.is_compiler() && self.value("-triple").is_some_and(|triple| triple.as_bytes().starts_with(b"bpf"))
    }

    /// What the driver calls the program when it fails. `None` for clang, which speaks for itself.
    pub fn tool(&self) -> Option<&'static str> {
        let is_clang = self.words.get(1).is_some_and(|word| word.as_bytes().starts_with(b"-cc1"));
        (!is_clang).then_some(if self.words[0].as_bytes().ends_with(b"as") { "assembler" } else { "linker" })
    }

    /// What it makes, if it generates code. `-Xclang` can add an action that overrides the driver's.
    pub fn file_type(&self) -> Option<FileType> {
        let is_for_machine = self.is_compiler() && !self.has("-emit-llvm") && !self.has("-ast-dump");
        ACTIONS.iter().find(|action| is_for_machine && self.has(action.0)).map(|action| action.1)
    }

    pub fn has(&self, flag: &str) -> bool {
        self.words.iter().any(|word| word == flag)
    }

    /// The word after each `flag`.
    pub fn values(&self, flag: &'static str) -> impl Iterator<Item = &OsStr> {
        self.words.windows(2).filter(move |pair| pair[0] == flag).map(|pair| &*pair[1])
    }

    pub fn value(&self, flag: &'static str) -> Option<&OsStr> {
        self.values(flag).last()
    }

    /// `-` for standard output.
    pub fn output(&self) -> &Path {
        self.value("-o").unwrap_or("-".as_ref()).as_ref()
    }

    pub fn write_bitcode_to(&mut self, path: &Path) {
        for word in self.words.iter_mut().filter(|word| ACTIONS.iter().any(|action| *word == action.0)) {
            *word = "-emit-llvm-bc".into();
        }
        self.words.extend(["-o".into(), path.into()]);
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]);
        command
    }

    /// As `-v` shows it. CMake finds the linker's libraries there.
    pub fn line(&self) -> String {
        let spell = |(index, word): (usize, &OsString)| match word.to_string_lossy() {
            word if index > 0 && !word.contains([' ', '"', '\\', '$']) => format!(" {word}"),
            word => format!(" \"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$")),
        };
        self.words.iter().enumerate().map(spell).chain(["\n".into()]).collect()
    }
}
