//! The constraints of inline assembly.

use lowr_codegen::assembly::constraints::{self, Constraint, Direction};
use lowr_ir::{InlineAsm, InstructionId, Result, Type, bail, ensure};
use lowr_mc::assembler::Cursor;

use super::build::dwords_of;
use super::values::size_of;
use super::{Dwords, Selector};
use crate::assembler;
use crate::instructions::Op;
use crate::machine::{Instruction, Operand, Referent, Role};
use crate::registers::{Bank, FRAME, Registers, SCALAR_COUNT, STACK, VCC};

/// The codes that take a constant. The assembler says whether it fits.
const NUMBERS: [&[u8]; 9] = [b"i", b"n", b"I", b"J", b"A", b"B", b"C", b"DA", b"DB"];

fn named(name: &[u8]) -> Option<Registers> {
    let mut text = Cursor::new(name);
    let is_allocated = |it: &Registers| it.bank != Bank::Scalar || it.first < SCALAR_COUNT || it.overlaps(VCC);
    assembler::registers(&mut text).filter(|it| text.is_at_end() && is_allocated(it))
}

fn registers_for(constraint: &Constraint, ty: Type) -> Result<(Bank, Role)> {
    let place = constraint.codes.iter().find_map(|&code| match code {
        b"v" => Some((Bank::Vector, Role::Temporary)),
        b"s" | b"r" => Some((Bank::Scalar, Role::Temporary)),
        b"a" => Some((Bank::Accumulator, Role::Temporary)),
        [b'{', name @ .., b'}'] => named(name).map(|it| (it.bank, Role::Fixed(it.first as u8))),
        _ => None,
    });
    match place {
        Some((bank, role)) if !ty.is_aggregate() && (ty != Type::I1 || bank == Bank::Scalar) => Ok((bank, role)),
        _ => bail!("the constraint '{}' is not supported for this operand", constraint.text.escape_ascii()),
    }
}

impl Selector<'_> {
    /// The instruction's results are the outputs and then the clobbers. Its addend counts the outputs.
    pub(super) fn assembly(&mut self, id: InstructionId, assembly: &InlineAsm) -> Result<Dwords> {
        let (call, (constraints, clobbers)) = (&self.view.function[id], constraints::parse(&assembly.constraints)?);
        ensure!(constraints.iter().all(|it| !it.is_indirect), "an operand of assembly cannot be in memory on a GPU");
        let of = |direction| constraints.iter().filter(move |it| it.direction == direction);
        let mut outputs = Vec::new();
        for (constraint, ty) in of(Direction::Output).zip(self.leaves(call.ty)) {
            let (bank, role) = registers_for(constraint, ty)?;
            outputs.push(self.new_register(bank, size_of(ty), role));
        }
        let mut operands = Vec::from_iter(outputs.iter().map(|&it| Operand::from(it)));
        for registers in clobbers.into_iter().filter_map(named) {
            ensure!(
                !registers.overlaps(STACK) && !registers.overlaps(FRAME),
                "assembly cannot clobber the stack's registers"
            );
            operands.push(self.fixed(registers).into());
        }
        let Ok(result_count) = u8::try_from(operands.len()) else {
            bail!("the assembly has over 255 outputs and clobbers")
        };
        let arguments = self.view.call(call).arguments;
        let values = Vec::from_iter(arguments.iter().map(|&it| self.value(it)));
        for ((constraint, &argument), value) in of(Direction::Input).zip(arguments).zip(values) {
            let number = self.view.int(argument).map(|it| it as u64).or_else(|| self.view.word(argument, 0));
            operands.push(match (constraint.tie.and_then(|it| outputs.get(it)), number) {
                (Some(&output), _) => {
                    self.assign(&dwords_of(output), &value);
                    output.into()
                }
                (_, Some(number)) if constraint.codes.iter().any(|code| NUMBERS.contains(code)) => {
                    Operand::Number(number)
                }
                _ => {
                    let (bank, role) = registers_for(constraint, self.view.type_of(argument))?;
                    self.copy(bank, &value, role).into()
                }
            });
        }
        let (referent, addend) = (Referent::Statement(id), outputs.len() as i32);
        self.emit(Instruction { result_count, referent, addend, ..Instruction::of(Op::p_assembly, &operands) });
        let kept = |output| {
            let output = dwords_of(output);
            dwords_of(self.copy(
                if self.is_scalar(&output) { Bank::Scalar } else { Bank::Vector },
                &output,
                Role::Value,
            ))
        };
        Ok(outputs.into_iter().flat_map(kept).collect())
    }
}
