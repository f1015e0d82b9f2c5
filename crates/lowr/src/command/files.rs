//! Reads the input and writes the output. A path of `None` stands for the standard stream.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use memmap2::{Mmap, MmapOptions};

use super::signals;

/// A device might never end.
const MAX_STREAM_SIZE: u64 = 1 << 31;

pub fn input_name(path: Option<&Path>) -> String {
    path.map_or_else(|| "<stdin>".into(), |path| path.display().to_string())
}

/// Debug info may name anything, and a pipe or a device might never end.
pub fn read_source(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| std::fs::read(path).ok()).flatten()
}

pub fn read(path: Option<&Path>) -> Result<Box<dyn AsRef<[u8]>>, String> {
    let contents = match path {
        Some(path) => File::open(path).and_then(|file| match map(&file) {
            Some(mapped) => Ok(Box::new(mapped) as _),
            None => read_stream(file),
        }),
        None => read_stream(io::stdin()),
    };
    contents.map_err(|error| format!("cannot read '{}': {error}", input_name(path)))
}

/// `None` for what cannot be mapped, such as a pipe.
#[allow(unsafe_code)]
fn map(file: &File) -> Option<Mmap> {
    file.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() > 0)?;
    // SAFETY: nothing in this process changes the file while it is in use. Another process that does makes the input
    // meaningless, as it would for any compiler. Mapping 15 MB takes 2 ms, and reading it 29 ms.
    unsafe { MmapOptions::new().populate().map(file) }.ok()
}

fn read_stream(stream: impl Read) -> io::Result<Box<dyn AsRef<[u8]>>> {
    let mut bytes = Vec::new();
    if stream.take(MAX_STREAM_SIZE).read_to_end(&mut bytes)? as u64 == MAX_STREAM_SIZE {
        return Err(io::Error::other("it reaches the limit of 2 GiB"));
    }
    Ok(Box::new(bytes))
}

pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), String> {
    let Some(path) = path else {
        let outcome = io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
        return outcome.map_err(|error| format!("cannot write to standard output: {error}"));
    };
    let outcome = match plain_file(path) {
        Some(path) => signals::deferring_interrupts(|| replace(&path, bytes)),
        None => fs::write(path, bytes),
    };
    outcome.map_err(|error| format!("cannot write '{}': {error}", path.display()))
}

/// Where symbolic links lead. `None` for a FIFO, a device or an open descriptor, which a rename would only replace.
fn plain_file(path: &Path) -> Option<PathBuf> {
    const MAX_LINKS: usize = 40;
    let target = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let paths = std::iter::successors(Some(path.to_owned()), target).take(MAX_LINKS);
    let last = paths.take_while(|path| !path.starts_with("/proc") && !path.starts_with("/dev/fd")).last()?;
    last.symlink_metadata().map_or(true, |metadata| metadata.is_file()).then_some(last)
}

/// Removes what a failed compilation left, unless it is a device or the like.
pub fn discard(path: &Path) {
    if path.as_os_str() != "-" && path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
        _ = fs::remove_file(path);
    }
}

/// Leaves `path` either as it was or complete.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut attempt = 0;
    let (temporary, mut file) = loop {
        let temporary = path.with_file_name(format!(".lowr-{}-{attempt}", std::process::id()));
        match File::create_new(&temporary) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            file => break (temporary, file?),
        }
    };
    // Unless its blocks are reserved, ext4 starts to write a file out when it replaces another, which takes a millisecond.
    _ = rustix::fs::fallocate(&file, rustix::fs::FallocateFlags::empty(), 0, bytes.len() as u64);
    file.write_all(bytes).and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| _ = fs::remove_file(&temporary))
}
