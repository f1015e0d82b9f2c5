//! The intrinsics that are instructions.

use lowr_codegen::machine::Role;
use lowr_ir::{AttributeKind, Error, Instruction, InstructionId, Intrinsic, Result, Type, Value, bail};

use super::build::Build;
use super::extension::{self, Extension};
use super::{Selector, integer, memory};
use crate::adapt::intrinsic_name;
use crate::features::Features;
use crate::instructions::{Field, Op, Pseudo};
use crate::registers::{RESULT, SOCKET_BUFFER};

/// Returns false for a call to anything else.
pub fn select(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<bool> {
    let call = s.view.call(instruction);
    match (s.view.intrinsic(call.callee), intrinsic_name(s.view, call.callee)) {
        (Some(intrinsic), _) => generic(s, id, intrinsic, call.arguments)?,
        (_, Some(name)) => own(s, id, name, call.arguments)?,
        _ => return Ok(false),
    }
    Ok(true)
}

fn generic(s: &mut Selector, id: InstructionId, intrinsic: Intrinsic, arguments: &[Value]) -> Result<()> {
    match intrinsic {
        Intrinsic::Bswap => {
            let to_other_order = if s.target.is_big_endian() { Op::ToLittle } else { Op::ToBig };
            let op = if s.target.has(Features::BSWAP) { Op::SwapBytes } else { to_other_order };
            let (to, from, size) = (s.result(id), s.register(arguments[0]), memory::size_of(s.view.function[id].ty));
            op.build().size(size).changing(to, from, Field::Destination).pure().emit(s);
        }
        Intrinsic::Trap | Intrinsic::Debugtrap | Intrinsic::Ubsantrap => Pseudo::Trap.build().clobbering(s).emit(s),
        // The stack pointer never moves, and there is no cache to speak to.
        Intrinsic::Stacksave => {
            let to = s.result(id);
            integer::number(s, to, Type::PTR, 0);
        }
        Intrinsic::Stackrestore | Intrinsic::Prefetch => {}
        _ => bail!("BPF does not support the intrinsic '{}'", intrinsic.name()),
    }
    Ok(())
}

fn own(s: &mut Selector, id: InstructionId, name: &[u8], arguments: &[Value]) -> Result<()> {
    let size = match name {
        b"load.byte" => Some(1),
        b"load.half" => Some(2),
        b"load.word" => Some(4),
        b"pseudo" => None,
        _ => bail!("the intrinsic 'llvm.bpf.{}' is for clang's optimiser to lower, or unknown", name.escape_ascii()),
    };
    let misused = || Error::new("this BPF intrinsic is called with the wrong arguments");
    let &[first, second] = arguments else { return Err(misused()) };
    let types = [s.view.function[id].ty, s.view.type_of(first), s.view.type_of(second)];
    match size {
        Some(size) if types == [Type::I64, Type::PTR, Type::I64] => {
            let (to, buffer, offset) =
                (s.result(id), s.register(first), extension::source(s, second, Extension::Any, true));
            let load = Op::LoadPacket.build().size(size).fixed(Role::Define, to, RESULT);
            load.fixed(Role::Use, buffer, SOCKET_BUFFER).source(offset).clobbering(s).emit(s);
        }
        None if types == [Type::I64; 3] => {
            let (kind, number) =
                s.view.unsigned(first).filter(|&kind| kind < 16).zip(s.view.int(second)).ok_or_else(misused)?;
            let mut load = Op::LoadPseudo.build().to(s.result(id)).number(number);
            load.instruction.address.reach = kind as u8;
            load.emit(s);
        }
        _ => return Err(misused()),
    }
    Ok(())
}

/// The verifier refuses a program that can come to a trap, and says why.
pub fn unreachable(s: &mut Selector) {
    if !s.ends_in_last_call()
        && s.target.has(Features::TRAP_UNREACHABLE)
        && !s.view.attributes().has(AttributeKind::Naked)
    {
        Pseudo::Trap.build().emit(s);
    }
}
