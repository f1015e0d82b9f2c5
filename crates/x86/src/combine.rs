//! Shorter forms that show only once registers are known, and only where nothing reads the flags that they change.

use lowr_codegen::machine::{Instruction, MachineFunction, Opcode, Operand, Register};

use crate::instructions::{Concrete, Condition, Field, Memory, Op, Pseudo, Reach, Traits, Width};

/// How many instructions are looked at to learn what becomes of the flags.
const LOOKAHEAD: usize = 8;

/// What the instructions that follow want of the flags.
#[derive(PartialEq)]
enum Interest {
    None,
    /// Only whether the result was zero.
    Zero,
    Any,
}

fn interest(following: &[Instruction]) -> Interest {
    let mut interest = Interest::None;
    for instruction in following.iter().take(LOOKAHEAD) {
        let traits = match (Op::of(instruction.opcode), Pseudo::of(instruction.opcode)) {
            (Some(op), _) => op.row().traits,
            (_, Some(Pseudo::Branch | Pseudo::Choose)) => Traits::READS_FLAGS,
            _ => continue,
        };
        if traits.contains(Traits::READS_FLAGS) {
            if !matches!(Condition::from_code(instruction.condition), Condition::Equal | Condition::NotEqual) {
                return Interest::Any;
            }
            interest = Interest::Zero;
        }
        if traits.contains(Traits::WRITES_FLAGS) {
            return interest;
        }
    }
    if following.len() <= LOOKAHEAD { interest } else { Interest::Any }
}

/// Returns for how many of the instructions that follow it now also stands.
#[inline]
pub fn improve(function: &MachineFunction, instruction: &mut Concrete, following: &[Instruction]) -> usize {
    let Concrete { op, reg, immediate, .. } = *instruction;
    let mut absorbed = 0;
    match op {
        Op::MovNumber if immediate == 0 && instruction.symbol.is_none() && interest(following) == Interest::None => {
            *instruction = Concrete::new(Op::Xor, Width::Dword).reg(reg).rm(reg);
        }
        Op::Mov if instruction.rm != Register::NONE => {
            if let Some(lea) = move_and_add(function, instruction, following) {
                (*instruction, absorbed) = (lea, 1);
            }
        }
        Op::Lea => {
            if let Some(sum) = as_sum(instruction, following) {
                *instruction = sum;
                shorten_step(instruction, following);
            }
        }
        Op::AddNumber | Op::SubNumber | Op::Add | Op::Sub | Op::And | Op::AndNumber | Op::Or | Op::Xor => {
            absorbed = usize::from(is_tested_next(function, instruction, following));
            shorten_step(instruction, &following[absorbed..]);
        }
        _ => {}
    }
    absorbed
}

pub fn drop_repeated_comparisons(function: &mut MachineFunction) {
    function.drop_repeated_comparisons(is_comparison, only_moves);
}

/// Of registers and numbers alone.
fn is_comparison(instruction: &Instruction, operands: &[Operand]) -> bool {
    let is_in_register = |it: &Operand| it.field == Field::Reg as u8 || it.field == Field::Rm as u8;
    matches!(Op::of(instruction.opcode), Some(Op::Cmp | Op::CmpNumber | Op::Test | Op::TestNumber))
        && instruction.address == Default::default()
        && operands.iter().all(is_in_register)
}

fn only_moves(instruction: &Instruction) -> bool {
    use Op::*;
    matches!(instruction.opcode, Opcode::MOVE | Opcode::SPILL | Opcode::RELOAD)
        || matches!(Op::of(instruction.opcode), Some(Mov | MovTo | MovNumber | MovZeroByte | Lea | Cmov | Set))
}

/// `inc` and `dec` leave the carry flag as it was.
fn shorten_step(instruction: &mut Concrete, following: &[Instruction]) {
    if let (Op::AddNumber, step @ (1 | -1)) = (instruction.op, instruction.immediate)
        && interest(following) != Interest::Any
    {
        (instruction.op, instruction.immediate) = (if step == 1 { Op::Inc } else { Op::Dec }, 0);
    }
}

/// Whether the next instruction only finds out again that the result is zero.
fn is_tested_next(function: &MachineFunction, instruction: &Concrete, following: &[Instruction]) -> bool {
    let result = if instruction.op.row().immediate.is_some() { instruction.rm } else { instruction.reg };
    following.split_first().is_some_and(|(test, rest)| {
        test.opcode == Op::Test.into()
            && test.width == instruction.width as u8
            && matches!(function.operands_of(test), [one, other] if one.register == result && other.register == result)
            && function
                .operands_of(test)
                .iter()
                .all(|operand| operand.register != Register::NONE && operand.field != Field::Base as u8)
            && interest(rest) == Interest::Zero
    })
}

/// A move and an addition to its result are one `lea`.
fn move_and_add(function: &MachineFunction, copy: &Concrete, following: &[Instruction]) -> Option<Concrete> {
    let (sum, rest) = following.split_first()?;
    let (width, from) = (Width::from_code(sum.width), Memory::at(copy.rm, 0));
    let is_plain = sum.address == Default::default() && (Width::Dword..=copy.width).contains(&width);
    let memory = match (Op::of(sum.opcode).filter(|_| is_plain)?, function.operands_of(sum)) {
        (_, [result, ..]) if result.register != copy.reg || !result.is_definition() => return None,
        (Op::AddNumber, _) => Memory { offset: sum.immediate as i32, ..from },
        (Op::Add, [_, _, other]) if other.field == Field::Rm as u8 => {
            Memory { index: if other.register == copy.reg { copy.rm } else { other.register }, ..from }
        }
        (Op::ShlNumber, _) if sum.immediate == 1 => Memory { index: copy.rm, ..from },
        _ => return None,
    };
    (interest(rest) == Interest::None).then(|| Concrete::new(Op::Lea, width).reg(copy.reg).memory(memory))
}

/// An `lea` that adds to its own register is an addition, which more of the processor's units can do.
fn as_sum(lea: &Concrete, following: &[Instruction]) -> Option<Concrete> {
    let Memory { base, index, scale_log2, offset, .. } = lea.memory;
    if base != lea.reg || lea.symbol.is_some() || lea.reach != Reach::Absolute || interest(following) != Interest::None
    {
        return None;
    }
    match index.get() {
        None => Some(Concrete::new(Op::AddNumber, lea.width).rm(base).immediate(offset.into())),
        Some(index) => (scale_log2 == 0 && offset == 0).then(|| Concrete::new(Op::Add, lea.width).reg(base).rm(index)),
    }
}
