//! Puts `lowr-c++` beside the other commands in the target folder. It is a link, as a crate's name cannot hold a `+`.

use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let scratch = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    let builds = scratch.ancestors().find(|folder| folder.ends_with("build"));
    if let Some(builds) = builds.filter(|_| cfg!(feature = "commands")) {
        // It may be there already, and the build does not depend on it.
        _ = std::os::unix::fs::symlink("lowr-cxx", builds.with_file_name("lowr-c++"));
    }
}
