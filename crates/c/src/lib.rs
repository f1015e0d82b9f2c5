//! The functions that `include/lowr.h` declares and describes. Options are the command's flags, so that new ones do not
//! change the interface.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::{ptr, slice};

use lowr::Diagnostic;
use lowr::arguments::{Action, Command};

#[derive(Default)]
pub struct Outcome {
    /// With its final zero. Empty after an error.
    output: Vec<u8>,
    warnings: Vec<CString>,
    error: Option<Error>,
}

#[repr(C)]
pub struct Error {
    text: *const c_char,
    message: *const c_char,
    global: *const c_char,
    line: usize,
    column: usize,
    /// Owns what the others point to. C does not see it.
    strings: [Option<CString>; 3],
}

impl Error {
    fn new(text: &str, message: &str, global: Option<&str>, (line, column): (usize, usize)) -> Error {
        let strings = [Some(text), Some(message), global].map(|it| it.map(c_string));
        let [text, message, global] = strings.each_ref().map(|it| pointer(it.as_ref()));
        Error { text, message, global, line, column, strings }
    }

    fn in_call(message: &str) -> Error {
        Error::new(&format!("error: {message}"), message, None, (0, 0))
    }

    fn in_module(diagnostic: &Diagnostic) -> Error {
        let place = diagnostic.location.as_ref().map_or((0, 0), |it| (it.line, it.column));
        Error::new(&diagnostic.to_string(), &diagnostic.message, diagnostic.global.as_deref(), place)
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

fn pointer(text: Option<&CString>) -> *const c_char {
    text.map_or(ptr::null(), |text| text.as_ptr())
}

fn compile(input: &[u8], flags: &[&OsStr]) -> Result<Outcome, Error> {
    let command = Command::parse(flags).map_err(|problem| Error::in_call(&problem))?;
    let prints =
        command.action != Action::Compile || command.options.time_stages || !command.options.print_after.is_empty();
    if prints || command.input.is_some() || command.output.is_some() {
        return Err(Error::in_call("the flags may not name a file, or ask for anything to be printed"));
    }
    let output = lowr::compile(input, &command.options).map_err(|diagnostic| Error::in_module(&diagnostic))?;
    let warnings = command.warnings.iter().chain(&output.warnings).map(|it| c_string(it)).collect();
    let mut output = if command.discards_output { Vec::new() } else { output.bytes };
    output.push(0);
    Ok(Outcome { output, warnings, error: None })
}

/// # Safety
///
/// `input` points to `size` bytes, unless that is 0. `flags` is null, or points to C strings and then a null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lowr_compile(input: *const u8, size: usize, flags: *const *const c_char) -> Box<Outcome> {
    // SAFETY: the caller promises the bytes.
    let input = if size == 0 { &[] } else { unsafe { slice::from_raw_parts(input, size) } };
    // SAFETY: the caller promises the list, and nothing after its null is read.
    let flag = |index| unsafe { (*flags.add(index)).as_ref().map(|_| CStr::from_ptr(*flags.add(index)).to_bytes()) };
    let flags = Vec::from_iter((0..).take_while(|_| !flags.is_null()).map_while(flag).map(OsStr::from_bytes));
    Box::new(compile(input, &flags).unwrap_or_else(|error| Outcome { error: Some(error), ..Outcome::default() }))
}

#[unsafe(no_mangle)]
pub extern "C" fn lowr_result_error(result: &Outcome) -> Option<&Error> {
    result.error.as_ref()
}

#[unsafe(no_mangle)]
pub extern "C" fn lowr_result_output(result: &Outcome, size: Option<&mut std::mem::MaybeUninit<usize>>) -> *const u8 {
    if let Some(size) = size {
        size.write(result.output.len().saturating_sub(1));
    }
    if result.error.is_some() { ptr::null() } else { result.output.as_ptr() }
}

#[unsafe(no_mangle)]
pub extern "C" fn lowr_result_warning(result: &Outcome, index: usize) -> *const c_char {
    pointer(result.warnings.get(index))
}

#[unsafe(no_mangle)]
pub extern "C" fn lowr_result_free(result: Option<Box<Outcome>>) {
    drop(result);
}

#[unsafe(no_mangle)]
pub extern "C" fn lowr_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
