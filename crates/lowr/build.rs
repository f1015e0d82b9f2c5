//! Settles what the manifest cannot about the commands' files.

use std::env;
use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if cfg!(feature = "commands") {
        link_at_a_fixed_address();
        add_cxx_name();
    }
}

/// Relocating a PIE takes a quarter of the time that a small module does.
fn link_at_a_fixed_address() {
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bin=lowr=-no-pie");
    }
}

/// Puts `lowr-c++` beside the other commands in the target folder. It is a link, as a crate's name cannot hold a `+`.
fn add_cxx_name() {
    let scratch = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    if let Some(builds) = scratch.ancestors().find(|folder| folder.ends_with("build")) {
        // It may be there already, and the build does not depend on it.
        _ = std::os::unix::fs::symlink("lowr-cxx", builds.with_file_name("lowr-c++"));
    }
}
