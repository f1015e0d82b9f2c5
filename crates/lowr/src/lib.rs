//! A fast code generator for LLVM IR that takes the place of `llc`.
//!
//! [`compile`] turns the bytes of a module, text or bitcode, into an object file or assembly. It never prints, exits
//! or touches a file, and keeps nothing from one call to the next, so any number of threads may call it at once.
//!
//! ```
//! let mut options = lowr::Options::default();
//! options.file_type = lowr::FileType::Object;
//! let output = lowr::compile(b"define i32 @main() { ret i32 0 }", &options)?;
//! assert!(output.bytes.starts_with(b"\x7fELF"));
//! # Ok::<(), Box<lowr::Diagnostic>>(())
//! ```
//!
//! # Features
//!
//! `x86`, `aarch64`, `bpf` and `amdgpu` each add a target, and `commands` adds what only the commands need. All are on
//! by default.

#![warn(missing_docs)]
// With no target, it still reads, verifies and prints IR.
#![cfg_attr(not(any(feature = "x86", feature = "aarch64", feature = "bpf", feature = "amdgpu")), allow(dead_code))]

#[doc(hidden)]
pub mod arguments;
mod choices;
mod culprit;
mod diagnostic;
mod options;
mod target;

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

#[doc(hidden)]
pub use lowr_codegen::Stage;
use lowr_ir::{Source, print, verify};

pub use self::choices::{CodeModel, FileType, FramePointer, Level, RelocationModel};
pub use self::diagnostic::{Diagnostic, Location};
pub use self::options::Options;
pub use self::target::Architecture;

/// What [`compile`] made.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The file that [`Options::file_type`] asked for.
    pub bytes: Vec<u8>,
    /// What was ignored, such as the name of a CPU that lowr does not know.
    pub warnings: Vec<String>,
    /// The functions as [`Options::print_after`] asked for them.
    #[doc(hidden)]
    pub dumps: Vec<u8>,
    /// With [`Options::time_stages`], the time spent in each stage, summed over all threads.
    #[doc(hidden)]
    pub timings: Vec<(&'static str, Duration)>,
    /// Likewise, the time of the function that took longest.
    #[doc(hidden)]
    pub longest_job: Duration,
}

/// Compiles one module. The output is the same for any number of [`Options::jobs`].
///
/// # Errors
///
/// The first fault in the module, or the first thing in it that lowr does not support. A bug in lowr is an error too,
/// though the program's panic hook sees it first.
pub fn compile(input: &[u8], options: &Options) -> Result<Output, Box<Diagnostic>> {
    let internal_error = || Diagnostic::new(lowr_codegen::INTERNAL_ERROR);
    catch_unwind(AssertUnwindSafe(|| read_and_translate(input, options))).unwrap_or_else(|_| Err(internal_error()))
}

fn read_and_translate(input: &[u8], options: &Options) -> Result<Output, Box<Diagnostic>> {
    let start = Instant::now();
    let input = &*without_utf16(input)?;
    let mut source = lowr_read::read(input).map_err(|error| Diagnostic::explain(&error, input, None))?;
    let reading = start.elapsed();
    let module = source.module_mut();
    if module.source_filename.is_empty() {
        module.source_filename = options.input_name.clone().into_bytes().into();
    }
    if let Some(triple) = &options.triple {
        module.triple = triple.clone().into_bytes().into();
    }
    let output = match options.file_type {
        FileType::Ir => reprint(&*source, options),
        FileType::Assembly | FileType::Object => target::compile(&mut *source, options),
    };
    let mut output = output.map_err(|error| Diagnostic::explain(&error, input, Some(&*source)))?;
    output.warnings.extend(source.warnings());
    if options.time_stages {
        output.timings.insert(0, ("read", reading));
    }
    if options.leak_memory {
        std::mem::forget(source);
    }
    Ok(output)
}

fn reprint(source: &dyn Source, options: &Options) -> lowr_ir::Result<Output> {
    if options.verify {
        verify::everything(source)?;
    }
    let mut output = Output::default();
    print::module(source, &mut output.bytes)?;
    Ok(output)
}

/// A redirection in PowerShell writes UTF-16, with a byte-order mark.
fn without_utf16(input: &[u8]) -> Result<Cow<'_, [u8]>, Box<Diagnostic>> {
    let (decode, rest): (fn([u8; 2]) -> u16, _) = match input {
        [0xff, 0xfe, rest @ ..] => (u16::from_le_bytes, rest),
        [0xfe, 0xff, rest @ ..] => (u16::from_be_bytes, rest),
        _ => return Ok(input.into()),
    };
    let (units, odd_byte) = rest.as_chunks();
    match char::decode_utf16(units.iter().copied().map(decode)).collect::<Result<String, _>>() {
        Ok(text) if odd_byte.is_empty() => Ok(text.into_bytes().into()),
        _ => Err(Diagnostic::new("the input starts as UTF-16, but is not valid UTF-16")),
    }
}
