//! Turns into plain IR what only attributes and metadata say. Few functions need any of it, and the others skip it.

mod guard;
mod profile;
mod strict;

use lowr_ir::metadata::Node;
use lowr_ir::{
    AttributeKind, Block, Decoder, Editor, Flags, Function, GlobalId, InstructionId, Intrinsic, MetadataOperand,
    Opcode, Result, Type, Value, ValueKind, bail,
};

use crate::Program;
use crate::body::{Body, Buffers};
use crate::weights::Weights;

/// One worker's buffers.
#[derive(Default)]
pub(crate) struct Lowerer {
    body: Buffers,
    editor: Editor,
}

type RegisterNames = fn(&[u8]) -> Option<u32>;

#[inline]
pub(crate) fn is_needed(program: &Program, function: GlobalId) -> bool {
    use AttributeKind::*;
    let attributes = program.module.function_attributes(function);
    program.names_registers
        || [Ssp, SspStrong, SspReq, StrictFp].into_iter().any(|kind| attributes.has(kind))
        || profile::is_wanted(attributes)
}

impl Lowerer {
    pub fn run(
        &mut self,
        program: &Program,
        function: &mut Function,
        weights: &mut Weights,
        decoder: &mut dyn Decoder,
        named_register: RegisterNames,
    ) -> Result<()> {
        let ids = (0..function.next_id().0).map(InstructionId);
        let mut body = Body::new(program.module, function, weights, &mut self.body);
        if guard::is_wanted(body.view()) {
            guard::add(&mut body);
        }
        if profile::is_wanted(body.view().attributes()) {
            profile::add(&mut body)?;
        }
        for id in ids {
            if body.function[id].opcode == Opcode::Call {
                let origin = body.function[id].origin;
                lower_call(&mut body, id, decoder, named_register).map_err(|error| error.in_instruction(origin))?;
            }
        }
        body.finish(&mut self.editor).map(drop)
    }
}

/// The block's `ret`, or a call just before it that has one of the flags `tail`.
fn exit_of(body: &Body, block: Block, tail: Flags) -> Option<InstructionId> {
    let exit = Some(body.terminator(block)).filter(|&id| body.function[id].opcode == Opcode::Ret)?;
    let is_tail =
        |&id: &InstructionId| body.function[id].opcode == Opcode::Call && body.function[id].flags.intersects(tail);
    Some(body.previous(exit).filter(|&id| body.block(id) == block).filter(is_tail).unwrap_or(exit))
}

fn lower_call(body: &mut Body, id: InstructionId, decoder: &mut dyn Decoder, named: RegisterNames) -> Result<()> {
    let (module, callee) = (body.module, body.operand(id, 0));
    if let Some(Intrinsic::ReadRegister | Intrinsic::ReadVolatileRegister | Intrinsic::WriteRegister) =
        body.view().intrinsic(callee)
    {
        let name = text_of(body.function, body.operand(id, 1), decoder)?;
        // Old front ends ended the name as C does.
        let Some(register) = named(name.strip_suffix(b"\0").unwrap_or(&name)) else {
            bail!("the register '{}' cannot be used by its name", name.escape_ascii());
        };
        let operand = body.function[id].operands.start as usize + 1;
        body.function.operands[operand] = body.int(Type::I32, register.into());
    }
    match callee.as_global().and_then(|id| module[id].name.strip_prefix(b"llvm.experimental.constrained.")) {
        Some(name) => strict::lower(body, id, name, decoder),
        None => Ok(()),
    }
}

/// The string that a metadata argument is, or holds as its only member.
pub fn text_of(function: &Function, argument: Value, decoder: &mut dyn Decoder) -> Result<Vec<u8>> {
    let mut node = Node::default();
    if let ValueKind::Metadata(index) = argument.kind()
        && let MetadataOperand::Node(id) = function.notes.metadata_operands[index as usize]
    {
        decoder.node(id, &mut node)?;
        if let Some(&[Some(member), ..]) = node.as_tuple() {
            decoder.node(member, &mut node)?;
        }
    }
    let Some(text) = node.as_string() else { bail!("the argument must be a metadata string") };
    Ok(text.into())
}
