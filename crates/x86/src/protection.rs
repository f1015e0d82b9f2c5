//! What is added for others' sake: marks on the targets of indirect branches, and room for tracers at an entry.

use lowr_codegen::Program;
use lowr_codegen::emit::Emitter;
use lowr_codegen::patchable::Patchable;
use lowr_ir::{AttributeKind, AttributeSet, Result};
use lowr_mc::Stream;
use object::elf;

use crate::emit::Writer;
use crate::frame::quad;
use crate::instructions::{Concrete, Op, Reach, Width};

/// What a function's attributes ask of its entry.
#[derive(Clone, Copy)]
pub struct Entry {
    patchable: Patchable,
    calls_tracer: bool,
    is_unmarked: bool,
    /// Whether the function saves every register that it changes.
    pub saves_all: bool,
}

impl Entry {
    pub fn of(attributes: &AttributeSet) -> Result<Entry> {
        Ok(Entry {
            patchable: Patchable::of(attributes)?,
            calls_tracer: attributes.string("fentry-call") == Some(b"true"),
            is_unmarked: attributes.has(AttributeKind::NoCfCheck),
            saves_all: attributes.string("no_caller_saved_registers").is_some(),
        })
    }

    pub fn write_prefix(self, emitter: &mut Emitter) {
        self.patchable.write_prefix(emitter, &[Op::Nop.row().opcode]);
    }
}

impl Writer<'_, '_, '_> {
    #[inline]
    pub fn start_function(&mut self, entry: Entry) {
        if !entry.is_unmarked {
            self.mark_target();
        }
        entry.patchable.write_entry(self.emitter, &[Op::Nop.row().opcode]);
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
pub fn note(program: &Program, stream: &mut Stream) {
    let has_shadow_stack = program.flags.number("cf-protection-return").is_some_and(|value| value != 0);
    let features = u32::from(program.protects_branches) * elf::GNU_PROPERTY_X86_FEATURE_1_IBT
        + u32::from(has_shadow_stack) * elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK;
    stream.note_property(elf::GNU_PROPERTY_X86_FEATURE_1_AND, features);
}
