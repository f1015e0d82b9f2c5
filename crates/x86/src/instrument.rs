//! What is added for others' sake: marks on the targets of indirect branches, and room for tracers at an entry.

use lowr_codegen::Program;
use lowr_codegen::emit::Emitter;
use lowr_ir::{AttributeKind, AttributeSet, Error, Result};
use lowr_mc::{Section, SectionKind, Stream};
use object::elf;

use crate::emit::Writer;
use crate::frame::quad;
use crate::instructions::{Concrete, Op, Reach, Width};

/// What a function's attributes ask of its entry.
#[derive(Clone, Copy)]
pub struct Entry {
    /// How many bytes that do nothing stand before it, and after it, to be patched.
    patchable: [u16; 2],
    calls_tracer: bool,
    is_unmarked: bool,
    /// Whether the function saves every register that it changes.
    pub saves_all: bool,
}

impl Entry {
    pub fn of(attributes: &AttributeSet) -> Result<Entry> {
        let count = |key| {
            let count = attributes.string(key).map_or(Some(0), |text| str::from_utf8(text).ok()?.parse().ok());
            count.ok_or_else(|| Error::new(format!("the attribute '{key}' must be a number up to {}", u16::MAX)))
        };
        Ok(Entry {
            patchable: [count("patchable-function-prefix")?, count("patchable-function-entry")?],
            calls_tracer: attributes.string("fentry-call") == Some(b"true"),
            is_unmarked: attributes.has(AttributeKind::NoCfCheck),
            saves_all: attributes.string("no_caller_saved_registers").is_some(),
        })
    }

    pub fn write_prefix(self, emitter: &mut Emitter) {
        if self.patchable[0] > 0 {
            pad(emitter, self.patchable[0], true);
        }
    }
}

/// Single bytes, as a patch may end at any of them. The first room of a function is listed for the patcher.
fn pad(emitter: &mut Emitter, count: u16, is_first: bool) {
    if is_first {
        emitter.list_here("__patchable_function_entries");
    }
    emitter.stream.bytes(&vec![Op::Nop.row().opcode; count.into()]);
}

impl Writer<'_, '_, '_> {
    #[inline]
    pub fn start_function(&mut self, entry: Entry) {
        if !entry.is_unmarked {
            self.mark_target();
        }
        if entry.patchable[1] > 0 {
            pad(self.emitter, entry.patchable[1], entry.patchable[0] == 0);
        }
        if entry.calls_tracer {
            let tracer = self.emitter.stream.named(b"__fentry__");
            self.put(quad(Op::Call).symbol(tracer, Reach::Plt));
        }
    }

    #[inline]
    pub fn mark_target(&mut self) {
        if self.emitter.program.protects_branches {
            self.put(Concrete::new(Op::Endbr64, Width::Dword));
        }
    }
}

/// Tells the linker which of the processor's checks on control flow the code is fit for.
pub fn note_protection(program: &Program, stream: &mut Stream) {
    let has_shadow_stack = program.flags.number("cf-protection-return").is_some_and(|value| value != 0);
    let features = u32::from(program.protects_branches) * elf::GNU_PROPERTY_X86_FEATURE_1_IBT
        + u32::from(has_shadow_stack) * elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK;
    if features != 0 {
        let header = [4, 16, elf::NT_GNU_PROPERTY_TYPE_0, u32::from_le_bytes(*b"GNU\0")];
        let property = [elf::GNU_PROPERTY_X86_FEATURE_1_AND, 4, features, 0];
        stream.begin(Section::new(".note.gnu.property", SectionKind::Note), 3);
        header.into_iter().chain(property).for_each(|word| stream.bytes(&word.to_le_bytes()));
    }
}
