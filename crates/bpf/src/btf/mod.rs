//! The BPF Type Format: `.BTF` describes types, functions and variables, and `.BTF.ext` ties them to the code.
//!
//! It is made from the debug info once all functions are compiled, as it may name only the externs that they use.

mod code;
mod globals;
mod names;
mod table;
mod types;

use lowr_codegen::Program;
use lowr_codegen::emit::Remarks;
use lowr_codegen::machine::Anchor;
use lowr_ir::{Attachment, MetadataId, Module, Result, Source};
use lowr_mc::{Section, SectionKind, Stream};

use self::code::CodeTables;
use self::globals::Globals;
use self::types::Builder;
pub use self::types::Types;
use crate::Settings;

/// A function of the kernel's, whose call the verifier refuses to come to.
pub const TRAP: &str = "__bpf_trap";
/// What a remark on a call to it names.
pub const TRAP_ANCHOR: Anchor = Anchor::Runtime(0);

const MAGIC: u64 = 0xeb9f;
const VERSION: u8 = 1;

/// Code that asks for a type's id needs it before the other types are known. The id goes in the name of the global
/// that stands for it, which makes that a [`Patch`](crate::patch::Patch) like any other.
pub fn number_requested_types(source: &mut dyn Source) -> Result<Types> {
    let (module, mut names) = (source.module(), Vec::new());
    let mut builder = Builder::new(source.decoder(false), Types::default());
    for id in module.global_ids().filter(|&id| module[id].name.starts_with(b"llvm.btf_type_id.")) {
        let number = builder.complete(accessed_type(module, &module[id].attachments)).map_err(|it| it.in_global(id))?;
        let kind = module[id].name.rsplit(|&byte| byte == b'$').next().unwrap_or_default().escape_ascii();
        names.push((id, format!("llvm.btf_type_id.{}:{kind}:{number}$0", id.0)));
    }
    let Builder { types, .. } = { builder };
    names.into_iter().for_each(|(id, name)| source.module_mut().globals[id.index()].name = name.into_bytes().into());
    Ok(types)
}

pub fn write(
    source: &dyn Source,
    program: &Program,
    types: Types,
    settings: Settings,
    functions: &[Remarks],
    stream: &mut Stream,
) -> Result<()> {
    let mut builder = Builder::new(source.decoder(false), types);
    let (mut globals, mut code) = (Globals::new(program), CodeTables::new(program, settings.read_source));
    globals.add_maps(&mut builder)?;
    for remarks in functions {
        code.add_function(&mut builder, &mut globals, remarks).map_err(|error| error.in_global(remarks.function))?;
    }
    globals.add_the_rest(&mut builder, stream)?;
    let table = builder.finish();
    let mut output = Output { stream, order: settings.byte_order, bytes: Vec::new() };
    table.write(&mut output);
    code.write(&mut output);
    Ok(())
}

fn attached(module: &Module, attachments: &[Attachment], kind: &str) -> Option<MetadataId> {
    module.attached(attachments, kind).next()
}

/// The type that a patch is about.
fn accessed_type(module: &Module, attachments: &[Attachment]) -> Option<MetadataId> {
    attached(module, attachments, "llvm.preserve.access.index")
}

/// Gathers words, and hands them to the stream in runs.
struct Output<'o, 's> {
    stream: &'o mut Stream<'s>,
    order: lowr_mc::ByteOrder,
    bytes: Vec<u8>,
}

impl Output<'_, '_> {
    /// `lengths` are those of the parts that follow the header, one after another.
    fn begin(&mut self, name: &'static str, lengths: &[u32]) {
        self.stream.begin(Section::new(name, SectionKind::Unloaded), 2);
        self.order.push(MAGIC, 2, &mut self.bytes);
        self.bytes.extend([VERSION, 0]);
        self.words(&[8 + 8 * lengths.len() as u32]);
        lengths.iter().fold(0, |start, &length| {
            self.words(&[start, length]);
            start + length
        });
    }

    fn words(&mut self, words: &[u32]) {
        words.iter().for_each(|&word| self.order.push(word.into(), 4, &mut self.bytes));
    }

    /// The symbol's offset in its section.
    fn offset(&mut self, symbol: lowr_mc::Symbol) {
        self.flush();
        self.stream.address_as(crate::object::BTF_OFFSET, 4, symbol, 0);
    }

    fn flush(&mut self) {
        self.stream.bytes(&self.bytes);
        self.bytes.clear();
    }
}
