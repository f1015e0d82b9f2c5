//! Constant expressions, reduced to what a relocation can say.

use lowr_ir::limits::MAX_NESTING;
use lowr_ir::{Block, ConstantKind, Flags, GlobalId, Opcode, Type, Value, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    Global(GlobalId),
    Block(GlobalId, Block),
}

/// `plus - minus + offset`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Relocatable {
    pub plus: Option<Referent>,
    pub minus: Option<Referent>,
    pub offset: i64,
}

impl Relocatable {
    /// Of an integer or pointer constant.
    #[inline]
    pub fn of(view: View, value: Value) -> Option<Relocatable> {
        match value.as_global() {
            Some(id) => Some(Relocatable::at(Referent::Global(id))),
            // Expressions may share operands, so their depth alone would not bound the work.
            None => Evaluator { view, steps_left: 4 * MAX_NESTING }.evaluate(value),
        }
    }

    pub fn as_number(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.offset)
    }

    fn at(referent: Referent) -> Relocatable {
        Relocatable { plus: Some(referent), ..Relocatable::default() }
    }

    fn number(offset: i64) -> Relocatable {
        Relocatable { offset, ..Relocatable::default() }
    }

    fn negated(self) -> Relocatable {
        Relocatable { plus: self.minus, minus: self.plus, offset: self.offset.wrapping_neg() }
    }

    fn sum(self, other: Relocatable) -> Option<Relocatable> {
        let (mut plus, mut minus) = ([self.plus, other.plus], [self.minus, other.minus]);
        for added in &mut plus {
            if let Some(taken) = minus.iter_mut().find(|taken| taken.is_some() && *taken == added) {
                (*added, *taken) = (None, None);
            }
        }
        let either = |[left, right]: [Option<Referent>; 2]| (left.is_none() || right.is_none()).then(|| left.or(right));
        Some(Relocatable { plus: either(plus)?, minus: either(minus)?, offset: self.offset.wrapping_add(other.offset) })
    }
}

struct Evaluator<'a> {
    view: View<'a>,
    steps_left: u32,
}

impl Evaluator<'_> {
    fn evaluate(&mut self, value: Value) -> Option<Relocatable> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        if let Some(number) = self.view.int(value) {
            return Some(Relocatable::number(number));
        }
        let Some((constant, pool)) = self.view.constant(value) else {
            return Some(Relocatable::at(Referent::Global(value.as_global()?)));
        };
        match constant.kind {
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => Some(Relocatable::default()),
            ConstantKind::DsoLocalEquivalent(id) | ConstantKind::NoCfi(id) => {
                Some(Relocatable::at(Referent::Global(id)))
            }
            ConstantKind::BlockAddress { function, block } => Some(Relocatable::at(Referent::Block(function, block))),
            ConstantKind::Expression { opcode, flags, element, operands, .. } if !constant.ty.is_vector() => {
                let operands = operands.of(&pool.operands);
                let bounds = if opcode == Opcode::GetElementPtr && flags.contains(Flags::IN_RANGE) { 2 } else { 0 };
                let bits = |ty| self.view.module.data_layout.bits(ty);
                // Between pointers of different widths, neither an address nor null keeps its bits.
                if opcode == Opcode::AddrSpaceCast && bits(constant.ty) != bits(self.view.type_of(operands[0])) {
                    return None;
                }
                let result = self.expression(opcode, element, operands.get(..operands.len().checked_sub(bounds)?)?)?;
                let unused = 64u32.checked_sub(self.view.module.data_layout.bits(constant.ty) as u32)?;
                Some(result.as_number().map_or(result, |number| Relocatable::number(number << unused >> unused)))
            }
            _ => None,
        }
    }

    fn expression(&mut self, opcode: Opcode, element: Type, operands: &[Value]) -> Option<Relocatable> {
        let (&first, rest) = operands.split_first()?;
        let left = self.evaluate(first)?;
        let bits = self.view.module.data_layout.bits(self.view.type_of(first));
        match (opcode, rest) {
            (Opcode::GetElementPtr, _) => {
                let mut offset = 0i64;
                let fixed = self.view.element_steps(element, rest, |index, size| {
                    offset = offset.wrapping_add(self.evaluate(index)?.as_number()?.wrapping_mul(size as i64));
                    Some(())
                })?;
                left.sum(Relocatable::number(offset.wrapping_add(fixed)))
            }
            (Opcode::IntToPtr, []) if bits < 64 => Some(Relocatable::number(left.as_number()? & !(-1 << bits))),
            (Opcode::Trunc | Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr, []) => Some(left),
            (Opcode::BitCast | Opcode::AddrSpaceCast, []) => Some(left),
            (Opcode::Add, &[right]) => left.sum(self.evaluate(right)?),
            (Opcode::Sub, &[right]) => left.sum(self.evaluate(right)?.negated()),
            (Opcode::Xor, &[right]) => {
                Some(Relocatable::number(left.as_number()? ^ self.evaluate(right)?.as_number()?))
            }
            _ => None,
        }
    }
}
