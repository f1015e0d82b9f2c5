//! What the tests of the targets' instructions share.

use std::io::Write;
use std::process::{Command, Stdio};

use lowr_mc::assembler::{Assembler, Syntax};
use lowr_mc::{Format, Section, SectionKind, Stream, Unit};
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection};

pub fn llvm(tool: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let folder = std::env::var("LLVM_22_BIN").unwrap_or("/usr/lib/llvm-22/bin".into());
    let command =
        Command::new(format!("{folder}/{tool}")).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = command.unwrap_or_else(|error| panic!("cannot run {tool}: {error}"));
    let mut pipe = child.stdin.take().unwrap();
    let done = std::thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(input));
        child.wait_with_output().unwrap()
    });
    assert!(done.status.success(), "{tool} failed");
    done.stdout
}

/// The bytes of an object's `.text`.
pub fn code(object: &[u8]) -> Vec<u8> {
    let file: ElfFile64 = ElfFile64::parse(object).unwrap();
    file.section_by_name(".text").unwrap().data().unwrap().into()
}

/// The object that some text makes, or the error.
pub fn assemble(unit: &Unit, syntax: &'static dyn Syntax, text: &[u8]) -> Result<Vec<u8>, String> {
    let (mut stream, mut assembler) =
        (Stream::new(unit, Format::Object), Assembler::new(syntax, Default::default(), 0));
    loop {
        stream.begin(Section::new(".text", SectionKind::Code), 0);
        let Stream::Object(object) = &mut stream else { unreachable!() };
        assembler.assemble(object, text, 0, false, 0);
        if assembler.finish(object).map_err(|failure| failure.error.0)? {
            return stream.take().and_then(|fragment| unit.join(Format::Object, &[fragment])).map_err(|error| error.0);
        }
    }
}
