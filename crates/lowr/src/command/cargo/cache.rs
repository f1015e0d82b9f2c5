//! One crate's objects from its last build, named by what they were made from. It only saves time, so what goes wrong
//! with its files is ignored.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3Default;

use crate::command::{Outcome, files};

pub struct Cache {
    folder: PathBuf,
    /// Tells this build of lowr from others.
    compiler: String,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Cache {
        _ = fs::create_dir_all(&folder);
        let executable = std::env::current_exe().and_then(fs::metadata);
        Cache { folder, compiler: format!("{:?}", executable.and_then(|it| Ok((it.len(), it.modified()?)))) }
    }

    pub fn get_or_make(&self, inputs: &[&[u8]], make: impl FnOnce() -> Outcome<Vec<u8>>) -> Outcome<Vec<u8>> {
        let mut hasher = Xxh3Default::new();
        [self.compiler.as_bytes()].iter().chain(inputs).for_each(|input| hasher.update(input));
        let path = self.folder.join(format!("{:032x}.o", hasher.digest128()));
        let object = match fs::read(&path) {
            Ok(object) if object.starts_with(b"\x7fELF") => object,
            _ => make().inspect(|object| _ = files::write(Some(&path), object))?,
        };
        _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Ok(object)
    }

    /// Removes what has not been used since `time`, so that the cache does not grow with each edit.
    pub fn forget_before(&self, time: SystemTime) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if entry.metadata().and_then(|it| it.modified()).is_ok_and(|used| used < time) {
                _ = fs::remove_file(entry.path());
            }
        }
    }
}
