//! Adds instructions, and brings each operand to where the hardware can take it from.

use lowr_ir::{Error, Opcode};
use smallvec::SmallVec;

use super::{Dword, Dwords, Selector};
use crate::instructions::{Format, Kind, Op, Traits};
use crate::machine::{Encoding, Instruction, Operand, Role, Units};
use crate::registers::{Bank, scalars};

/// After so many instructions, a result is worked out again rather than kept.
const MAX_REUSE_DISTANCE: usize = 96;

/// What is known of a unit.
#[derive(Clone, Copy)]
pub struct Fact {
    made: Made,
    node: u32,
    /// All above so many are zero.
    bits: u8,
    /// Of a mask: whether all active lanes agree.
    is_uniform: bool,
    /// Whether it is part of a float that is no signalling NaN.
    is_quiet: bool,
}

/// The indices are into the selector's buffers.
#[derive(Clone, Copy)]
pub(super) enum Made {
    Otherwise,
    By(Opcode, Dword, Dword),
    Test(u32),
    /// A product of floats that may be fused with a sum.
    Product(u32),
    Gathered(u32),
}

#[derive(PartialEq, Eq, Hash)]
pub struct Known {
    op: Op,
    /// An instruction's modifiers, or the bank of a copy.
    details: (u8, u8, u64),
    sources: SmallVec<[Dword; 6]>,
}

type Sources = SmallVec<[Dwords; 4]>;

pub(super) fn number(dword: Dword) -> Option<u32> {
    match dword {
        Dword::Number(number) => Some(number),
        Dword::Undefined => Some(0),
        _ => None,
    }
}

/// Of one dword or two.
pub(super) fn wide_number(dwords: &[Dword]) -> Option<u64> {
    dwords
        .iter()
        .rev()
        .try_fold(0, |bits: u64, &dword| Some(bits << 32 | u64::from(number(dword)?)))
        .filter(|_| dwords.len() <= 2)
}

pub(super) fn dwords_of(units: Units) -> Dwords {
    units.ids().map(Dword::Unit).collect()
}

impl Selector<'_> {
    #[inline]
    pub(super) fn emit(&mut self, instruction: Instruction) {
        let last = self.machine.blocks.len() - 1;
        self.machine.blocks[last].instructions.push(instruction);
    }

    pub(super) fn latest(&mut self) -> &mut Instruction {
        let latest = self.machine.blocks.last_mut().and_then(|block| block.instructions.last_mut());
        latest.expect("an instruction was just added")
    }

    #[inline]
    pub(super) fn new_register(&mut self, bank: Bank, size: usize, role: Role) -> Units {
        let fact = Fact { made: Made::Otherwise, node: self.node, bits: 32, is_uniform: false, is_quiet: false };
        self.buffers.facts.extend(std::iter::repeat_n(fact, size));
        self.machine.new_register(bank, size, role)
    }

    #[inline]
    fn fact(&self, dword: Dword) -> Option<&Fact> {
        if let Dword::Unit(unit) = dword { Some(&self.buffers.facts[unit as usize]) } else { None }
    }

    #[inline]
    fn change_fact(&mut self, dword: Dword, change: impl FnOnce(&mut Fact)) -> Dword {
        if let Dword::Unit(unit) = dword {
            change(&mut self.buffers.facts[unit as usize]);
        }
        dword
    }

    #[inline]
    pub(super) fn bits(&self, dword: Dword) -> u32 {
        number(dword).map_or_else(|| self.fact(dword).map_or(32, |it| it.bits.into()), |it| 32 - it.leading_zeros())
    }

    #[inline]
    pub(super) fn within(&mut self, dword: Dword, bits: u32) -> Dword {
        self.change_fact(dword, |fact| fact.bits = bits.min(fact.bits.into()) as u8)
    }

    #[inline]
    pub(super) fn made_as(&mut self, dword: Dword, made: Made) -> Dword {
        self.change_fact(dword, |fact| fact.made = made)
    }

    /// Nothing, if the operands may have changed since.
    #[inline]
    pub(super) fn made(&self, dword: Dword) -> Made {
        self.fact(dword)
            .filter(|it| it.node == self.node || !self.flow.is_past(it.node, self.node))
            .map_or(Made::Otherwise, |it| it.made)
    }

    /// Only within the node, so that no value has to live much longer.
    #[inline]
    pub(super) fn made_here(&self, dword: Dword) -> Made {
        self.fact(dword).filter(|it| it.node == self.node).map_or(Made::Otherwise, |it| it.made)
    }

    pub(super) fn is_uniform(&self, mask: &[Dword]) -> bool {
        self.fact(mask[0])
            .map_or(mask[0] == mask[1] && number(mask[0]).is_some_and(|it| it == 0 || it == u32::MAX), |it| {
                it.is_uniform
            })
    }

    pub(super) fn note_uniform(&mut self, mask: &[Dword]) {
        self.change_fact(mask[0], |fact| fact.is_uniform = true);
    }

    pub(super) fn is_quiet(&self, float: &[Dword]) -> bool {
        self.fact(float[0]).is_none_or(|it| it.is_quiet)
    }

    #[inline]
    pub(super) fn is_scalar(&self, dwords: &[Dword]) -> bool {
        dwords.iter().all(|it| !matches!(*it, Dword::Unit(unit) if self.machine.unit(unit).bank != Bank::Scalar))
    }

    /// Whether one vector instruction can take all of these as they are.
    pub(super) fn suit_together(&self, dwords: &[Dword]) -> bool {
        let is_literal = |&it: &Dword| number(it).is_some_and(|it| Kind::B32.inline_code(it.into()).is_none());
        !dwords.iter().any(is_literal)
            && dwords.iter().filter(|&&it| number(it).is_none() && self.is_scalar(&[it])).count() <= 1
    }

    /// A vector may go to a scalar only if it is uniform.
    pub(super) fn assign(&mut self, to: &[Dword], from: &[Dword]) {
        for (&to, &from) in to.iter().zip(from) {
            let source = match from {
                Dword::Unit(unit) => Units::one(unit).into(),
                Dword::Number(number) => Operand::Number(number.into()),
                Dword::Fixed(register) => scalars(register.into(), 1).into(),
                Dword::Undefined => continue,
            };
            let Dword::Unit(unit) = to else { continue };
            self.emit(match self.is_scalar(&[to]) && !self.is_scalar(&[from]) {
                true => Instruction::of(Op::v_readfirstlane_b32, &[Units::one(unit).into(), source]),
                false => Instruction::copy(Units::one(unit), source),
            });
        }
    }

    pub(super) fn copy(&mut self, bank: Bank, dwords: &[Dword], role: Role) -> Units {
        let units = self.new_register(bank, dwords.len(), role);
        self.assign(&dwords_of(units), dwords);
        units
    }

    /// As one operand, by way of copies unless they already lie in order in that bank.
    pub(super) fn registers(&mut self, bank: Bank, dwords: &[Dword]) -> Operand {
        let count = dwords.len() as u8;
        match dwords[0] {
            Dword::Fixed(first)
                if bank == Bank::Scalar && (first..).zip(dwords).all(|it| *it.1 == Dword::Fixed(it.0)) =>
            {
                return scalars(first.into(), count).into();
            }
            Dword::Unit(first) if (first..).zip(dwords).all(|it| *it.1 == Dword::Unit(it.0)) => {
                let unit = self.machine.unit(first);
                if unit.bank == bank
                    && unit.position + count <= unit.size
                    && unit.position.is_multiple_of(bank.alignment(count))
                {
                    return Units { first, count }.into();
                }
            }
            _ => {}
        }
        let key = Known { op: Op::p_copy, details: (bank as u8, 0, 0), sources: dwords.into() };
        self.once(key, |s| s.copy(bank, dwords, Role::Value)).into()
    }

    fn once(&mut self, key: Known, make: impl FnOnce(&mut Self) -> Units) -> Units {
        let position = self.machine.blocks.last().map_or(0, |block| block.instructions.len());
        if let Some((units, used)) = self.buffers.known.get_mut(&key).filter(|it| position - it.1 < MAX_REUSE_DISTANCE)
        {
            *used = position;
            return *units;
        }
        let units = make(self);
        self.buffers.known.insert(key, (units, position));
        units
    }

    /// An instruction whose operands are one dword each.
    #[inline]
    pub(super) fn op(&mut self, op: Op, sources: &[Dword]) -> Dword {
        self.wide(op, &sources.chunks(1).collect::<SmallVec<[_; 3]>>())[0]
    }

    #[inline]
    pub(super) fn wide(&mut self, op: Op, sources: &[&[Dword]]) -> Dwords {
        self.place(Instruction::new(op), sources)
    }

    /// Returns the dwords of all the results. An empty source is off.
    pub(super) fn place(&mut self, instruction: Instruction, sources: &[&[Dword]]) -> Dwords {
        let (op, format) = (instruction.op, instruction.op.format());
        if instruction.has_effects() || op.has(Traits::READS_SCC) || format.is_access() {
            return dwords_of(self.place_anew(instruction, sources, &[]));
        }
        let details = (instruction.negate, instruction.absolute, instruction.changes);
        let key = Known { op, details, sources: sources.iter().copied().flatten().copied().collect() };
        dwords_of(self.once(key, |s| s.place_anew(instruction, sources, &[])))
    }

    /// Even if the block has its results already, as is needed for the sake of the condition code. Unless `old` is
    /// empty, the result starts out as that.
    pub(super) fn place_anew(&mut self, mut instruction: Instruction, sources: &[&[Dword]], old: &[Dword]) -> Units {
        let (row, mut sources) = (instruction.op.row(), Sources::from_iter(sources.iter().map(|&it| it.into())));
        let fits = |(source, kind): (&Dwords, &Kind)| {
            source.len() == kind.dwords() || matches!(kind, Kind::Address | Kind::Base | Kind::Offset)
        };
        if !sources.iter().zip(row.sources()).all(fits) {
            self.fail(Error::new(format!("an operand's type does not suit `{}`", row.name())));
            return self.new_register(Bank::Vector, row.results().iter().map(|it| it.dwords()).sum(), Role::Value);
        }
        instruction.operands.resize(row.results().len(), Operand::Off);
        match row.format {
            format if format.is_scalar() => self.scalar_operands(&mut instruction, &sources),
            format if format.is_vector_arithmetic() && format != Format::Matrix => {
                self.vector_operands(&mut instruction, &mut sources)
            }
            _ => self.register_operands(&mut instruction, &sources),
        }
        let first = self.machine.units.len() as u32;
        for (index, &kind) in row.results().iter().enumerate() {
            let bank = if row.format.is_scalar() || matches!(kind, Kind::Mask | Kind::Scalar) {
                Bank::Scalar
            } else {
                Bank::Vector
            };
            let role = if kind == Kind::Mask {
                Role::Mask
            } else if old.is_empty() {
                Role::Value
            } else {
                Role::Variable
            };
            let result = self.new_register(bank, kind.dwords(), role);
            self.buffers.facts[result.first as usize].is_quiet = kind.sign_bit().is_some();
            self.assign(&dwords_of(result), old);
            instruction.operands[index] = result.into();
            instruction.operands.extend((!old.is_empty()).then_some(result.into()));
        }
        self.emit(instruction);
        Units { first, count: (self.machine.units.len() as u32 - first) as u8 }
    }

    /// One literal of 32 bits may follow the instruction.
    fn scalar_operands(&mut self, instruction: &mut Instruction, sources: &[Dwords]) {
        let mut has_room = instruction.op.format() != Format::Smem;
        for (source, &kind) in sources.iter().zip(instruction.op.row().sources()) {
            let operand = match wide_number(source) {
                _ if source.is_empty() => Operand::Off,
                Some(number) if kind.is_number() => Operand::Number(number),
                _ if kind.is_number() => {
                    self.fail(Error::new("the argument must be a constant"));
                    Operand::Number(0)
                }
                Some(_) if matches!(instruction.op.format(), Format::Smem | Format::Sopk) => {
                    self.registers(Bank::Scalar, source)
                }
                Some(number) if kind.inline_code(number).is_some() => Operand::Number(number),
                Some(number) if source.len() == 1 && std::mem::take(&mut has_room) => Operand::Number(number),
                _ => self.registers(Bank::Scalar, source),
            };
            instruction.operands.push(operand);
        }
    }

    fn register_operands(&mut self, instruction: &mut Instruction, sources: &[Dwords]) {
        for (source, &kind) in sources.iter().zip(instruction.op.row().sources()) {
            let operand = match (kind, wide_number(source)) {
                _ if source.is_empty() => Operand::Off,
                (Kind::Offset, Some(number)) if kind.inline_code(number).is_some() => Operand::Number(number),
                (Kind::Base | Kind::Offset, _) => self.registers(Bank::Scalar, source),
                _ => self.registers(Bank::Vector, source),
            };
            instruction.operands.push(operand);
        }
    }

    /// One path brings a scalar or a literal to the vector unit, and only a short instruction can have a literal.
    fn vector_operands(&mut self, instruction: &mut Instruction, sources: &mut [Dwords]) {
        let (row, is_dpp) = (instruction.op.row(), instruction.encoding == Encoding::Dpp);
        if row.traits.contains(Traits::COMMUTES)
            && self.is_scalar(&sources[1])
            && instruction.negate | instruction.absolute == 0
        {
            sources.swap(0, 1);
        }
        if row.format <= Format::Vop3 && !matches!(row.results(), [_, _]) {
            (0..sources.len()).for_each(|index| self.fold_signs(instruction, index, &mut sources[index]));
        }
        let has_mask = row.operands().contains(&Kind::Mask);
        let is_short = row.format.has_short_form()
            && !has_mask
            && instruction.changes == 0
            && instruction.negate | instruction.absolute == 0;
        let mut on_bus = sources.iter().zip(row.sources()).find(|it| *it.1 == Kind::Mask).map(|it| it.0.clone());
        for (index, (source, &kind)) in sources.iter().zip(row.sources()).enumerate() {
            let number = wide_number(source).map(|it| {
                if matches!(kind, Kind::B16 | Kind::F16) && row.format <= Format::Vop3 { it & 0xffff } else { it }
            });
            let is_packed = row.format > Format::Vop3;
            let operand = match (kind, number) {
                _ if kind == Kind::Vector || is_dpp => self.registers(Bank::Vector, source),
                (Kind::Mask, _) => self.registers(Bank::Scalar, source),
                (_, Some(number)) if !is_packed && kind.inline_code(number).is_some() || number == 0 => {
                    Operand::Number(number)
                }
                (_, Some(number))
                    if is_short
                        && index == 0
                        && source.len() == 1
                        && sources[1..].iter().all(|it| !self.is_scalar(it)) =>
                {
                    Operand::Number(number)
                }
                (Kind::Scalar, _) => self.registers(Bank::Scalar, source),
                _ if self.is_scalar(source)
                    && source.len() <= 2
                    && on_bus.get_or_insert_with(|| source.clone()) == source =>
                {
                    self.registers(Bank::Scalar, source)
                }
                _ => self.registers(Bank::Vector, source),
            };
            instruction.operands.push(operand);
        }
    }

    /// Lets the instruction flip or clear a float's sign, in place of the one that did.
    fn fold_signs(&self, instruction: &mut Instruction, index: usize, source: &mut [Dword]) {
        let (Some(sign), Some(last)) = (instruction.op.row().sources()[index].sign_bit(), source.last_mut()) else {
            return;
        };
        for (opcode, bits, modifier) in
            [(Opcode::Xor, sign, &mut instruction.negate), (Opcode::And, sign - 1, &mut instruction.absolute)]
        {
            if let Made::By(found, inner, Dword::Number(mask)) = self.made(*last)
                && (found, mask) == (opcode, bits)
            {
                (*last, *modifier) = (inner, *modifier ^ 1 << index);
            }
        }
    }
}
