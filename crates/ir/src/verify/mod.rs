//! Checks that IR is valid. Later stages trust the types and shapes of whatever passes.
//!
//! [`module`] checks what lies outside bodies, and a [`Verifier`] checks one body in a single pass. As in LLVM, an
//! instruction in a block that cannot be reached must have the right types, but may use any value, even itself.

mod calls;
mod constants;
mod control;
mod dominance;
mod globals;
mod operations;

use self::constants::ConstantChecker;
use self::control::ControlChecker;
use self::dominance::Dominance;
pub use self::globals::module;
use crate::{
    Block, ControlFlow, Dominators, Error, Function, Instruction, InstructionId, Opcode, Result, Source, Type,
    TypeKind, Value, View, ensure, print,
};

/// Checks a module and all its bodies, on this thread.
pub fn everything(source: &dyn Source) -> Result<()> {
    let (whole, mut decoder) = (source.module(), source.decoder(false));
    module(whole)?;
    let (mut function, mut flow, mut verifier) = (Function::default(), ControlFlow::default(), Verifier::default());
    for id in whole.global_ids().filter(|&id| whole[id].as_function().is_some_and(|header| header.has_body)) {
        decoder.body(id, &mut function)?;
        flow.compute(&function);
        verifier.function(View::new(whole, &function), &flow)?;
    }
    Ok(())
}

/// Checks the bodies of one module. Reuse it: it keeps its buffers.
#[derive(Default)]
pub struct Verifier {
    constants: ConstantChecker,
    control: ControlChecker,
    dominance: Dominance,
}

impl Verifier {
    /// `flow` must have been computed for this body, and [`module`] must have passed.
    pub fn function(&mut self, view: View, flow: &ControlFlow) -> Result<()> {
        self.body(view, flow).map_err(|error| error.in_global(view.function.global))
    }

    /// Those of the last body, if checking it took them.
    pub fn dominators(&self) -> Option<&Dominators> {
        self.dominance.tree()
    }

    fn body(&mut self, view: View, flow: &ControlFlow) -> Result<()> {
        arguments(view)?;
        self.constants.function(view)?;
        self.control.start(view, flow)?;
        self.dominance.start();
        for block in view.function.block_ids() {
            let start = view.function.range(block).start;
            for (id, instruction) in (start..).zip(view.function.blocks[block.index()].of(&view.function.instructions))
            {
                self.instruction(view, flow, Place { block, start, id: InstructionId(id) }, instruction)
                    .map_err(|error| error.in_instruction(instruction.origin))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn instruction(&mut self, view: View, flow: &ControlFlow, place: Place, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        let operands = view.operands(instruction);
        match instruction.opcode {
            Phi => {
                self.control.phi(view, flow, place, operands)?;
                operands.iter().try_for_each(|&operand| not_intrinsic(view, operand))?;
                return self.dominance.phi(view, flow, place.block, operands);
            }
            Call => calls::call(view, place.id, instruction)?,
            LandingPad | CatchPad | CleanupPad => control::pad(view, flow, place, operands)?,
            opcode if opcode.is_terminator() => self.control.terminator(view, flow, place, operands)?,
            _ => operations::check(view, instruction, operands)?,
        }
        for &operand in operands {
            match operand.as_local() {
                Some(definition) => self.dominance.operand(view, flow, place, definition)?,
                None if operand.as_global().is_none() || instruction.opcode.is_call() => {}
                None => not_intrinsic(view, operand)?,
            }
        }
        Ok(())
    }
}

/// Where an instruction is.
#[derive(Clone, Copy)]
struct Place {
    block: Block,
    /// The index of the block's first instruction.
    start: u32,
    id: InstructionId,
}

fn arguments(view: View) -> Result<()> {
    let signature = view.module.types.signature(view.module[view.function.global].value_type);
    let types = view.function.arguments().map(|id| view.function[id].ty);
    ensure!(types.eq(signature.parameters.iter().copied()), "the arguments do not match the function's type");
    signature.parameters.iter().try_for_each(|&ty| value_type(view, ty))
}

#[inline(always)]
fn require(condition: bool, message: &'static str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::new(message)) }
}

/// `what` must be `expected`, a description, but has the type `actual`.
#[cold]
fn wrong_type(view: View, what: &str, expected: &str, actual: Type) -> Error {
    Error::new(format!("{what} must be {expected}, not '{}'", print::ty(view.module, actual)))
}

#[inline(always)]
fn require_kind(view: View, what: &str, actual: Type, holds: bool, expected: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(wrong_type(view, what, expected, actual)) }
}

#[inline(always)]
fn require_type(view: View, what: &str, actual: Type, expected: Type) -> Result<()> {
    #[cold]
    fn error(view: View, what: &str, actual: Type, expected: Type) -> Error {
        wrong_type(view, what, &format!("of type '{}'", print::ty(view.module, expected)), actual)
    }
    if actual == expected { Ok(()) } else { Err(error(view, what, actual, expected)) }
}

#[inline(always)]
fn require_pointer(view: View, what: &str, actual: Type) -> Result<()> {
    require_kind(view, what, actual, actual.is_ptr(), "a pointer")
}

#[inline(always)]
fn not_intrinsic(view: View, value: Value) -> Result<()> {
    require(value.as_global().is_none_or(|id| !view.module[id].is_intrinsic()), "an intrinsic can only be called")
}

/// Requires a type that can lie in memory.
#[inline(always)]
fn sized_type(view: View, ty: Type) -> Result<()> {
    if ty.is_int() || ty.is_ptr() { Ok(()) } else { view.module.sized(ty).map(drop) }
}

/// Requires a type that a value can have.
#[inline(always)]
fn value_type(view: View, ty: Type) -> Result<()> {
    if ty.is_int() || ty.is_ptr() { Ok(()) } else { rarer_value_type(view, ty) }
}

fn rarer_value_type(view: View, ty: Type) -> Result<()> {
    match ty.kind() {
        TypeKind::Array | TypeKind::Struct => sized_type(view, ty),
        TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Function => {
            Err(Error::new(format!("a value cannot have the type '{}'", print::ty(view.module, ty))))
        }
        _ => Ok(()),
    }
}
