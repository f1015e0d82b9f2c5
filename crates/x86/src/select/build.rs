//! Makes a machine instruction from a row of the table, which says what role each operand has.

use lowr_codegen::Goal;
use lowr_codegen::machine::{Address, Anchor, Class, Effects, Freedom, Instruction, Operand, Role, Virtual};

pub use lowr_codegen::machine::{defines, uses};

use super::Selector;
use crate::features::Features;
use crate::instructions::{Access, Condition, Field, Modifier, Op, Place, Reach, Spec, Traits, Width};
use crate::registers::{FILE, GENERAL_32, GENERAL_64};

/// A memory operand before allocation.
#[derive(Clone, Copy, Default)]
pub struct Mem {
    pub address: Address,
    pub base: Option<Virtual>,
    pub index: Option<Virtual>,
}

impl Mem {
    #[inline]
    pub fn at(base: Virtual) -> Mem {
        Mem { base: Some(base), ..Mem::default() }
    }

    #[inline]
    pub fn of(anchor: Anchor, reach: Reach) -> Mem {
        Mem { address: Address { reach: reach as u8, ..anchor.into() }, ..Mem::default() }
    }

    #[inline]
    pub fn in_frame(anchor: Anchor) -> Mem {
        Mem::of(anchor, Reach::Absolute)
    }

    /// For the distances within one value, for which every address leaves room.
    #[inline]
    pub fn plus(mut self, offset: u64) -> Mem {
        self.address.offset = self.address.offset.wrapping_add(offset as i32);
        self
    }

    /// Whether what lies there never changes.
    #[inline]
    fn is_constant(self) -> bool {
        matches!(self.address.anchor, Anchor::Pool(_)) || self.address.reach == Reach::GotEntry as u8
    }

    fn follows_stack_pointer(self) -> bool {
        matches!(self.address.anchor, Anchor::Outgoing | Anchor::AboveOutgoing)
    }

    pub fn indexed(self, index: Virtual, scale_log2: u8) -> Mem {
        Mem { index: Some(index), address: Address { scale_log2, ..self.address }, ..self }
    }
}

#[derive(Clone, Copy)]
pub enum Rm {
    Register(Virtual),
    Memory(Mem),
}

impl From<Virtual> for Rm {
    #[inline]
    fn from(register: Virtual) -> Rm {
        Rm::Register(register)
    }
}

impl From<Mem> for Rm {
    #[inline]
    fn from(memory: Mem) -> Rm {
        Rm::Memory(memory)
    }
}

pub fn general_class(width: Width) -> Class {
    if width == Width::Qword { GENERAL_64 } else { GENERAL_32 }
}

/// `reg` and `rm` are what the instruction reads in those fields; `to` goes in the one that it writes.
#[derive(Clone, Copy)]
#[must_use]
pub struct Build {
    op: Op,
    instruction: Instruction,
    to: Option<Virtual>,
    reg: Option<Virtual>,
    rm: Option<Rm>,
}

impl Op {
    #[inline]
    pub(super) fn sized(self, width: Width) -> Build {
        let mut instruction = Instruction::new(self.into());
        instruction.width = width as u8;
        Build { op: self, instruction, to: None, reg: None, rm: None }
    }

    /// Whether it does with an operand in memory what it does with one in a register. There `bt` would look beyond
    /// it, and `insertps` could not choose its lane.
    pub(super) fn may_fold_load(self) -> bool {
        self.row().rm.is_some_and(|rm| rm.place == Place::Rm && rm.access == Access::Read)
            && !matches!(self, Op::Bt | Op::Insertps)
    }

    /// For an instruction that has no choice of width, or that works on 128-bit vectors.
    #[inline]
    pub(super) fn plain(self) -> Build {
        self.sized(if self.row().traits.contains(Traits::X) { Width::Xmm } else { Width::Dword })
    }
}

impl Build {
    #[inline]
    pub fn to(self, result: Virtual) -> Build {
        Build { to: Some(result), ..self }
    }

    #[inline]
    pub fn reg(self, value: Virtual) -> Build {
        Build { reg: Some(value), ..self }
    }

    #[inline]
    pub fn rm(self, value: impl Into<Rm>) -> Build {
        Build { rm: Some(value.into()), ..self }
    }

    #[inline]
    pub fn number(mut self, immediate: i64) -> Build {
        self.instruction.immediate = immediate;
        self
    }

    /// Adds a symbol to the immediate.
    pub fn symbol(mut self, anchor: Anchor, reach: Reach) -> Build {
        self.instruction.address = Mem::of(anchor, reach).address;
        self
    }

    #[inline]
    pub fn when(mut self, condition: Condition) -> Build {
        self.instruction.condition = condition as u8;
        self
    }

    pub fn modified(mut self, modifier: Modifier) -> Build {
        self.instruction.condition = (modifier as u8) << 1;
        self
    }

    /// The same operands for another instruction.
    pub fn as_op(mut self, op: Op) -> Build {
        (self.op, self.instruction.opcode) = (op, op.into());
        self
    }

    pub fn op(&self) -> Op {
        self.op
    }

    pub fn width(&self) -> Width {
        Width::from_code(self.instruction.width)
    }

    /// What [`Build::reg`] was given.
    pub fn source(&self) -> Option<Virtual> {
        self.reg
    }

    /// Says whether a constant can be written straight to a slot.
    pub fn storable(mut self, is_storable: bool) -> Build {
        self.instruction.freedom = Freedom::new(false, is_storable.then_some(0));
        self
    }

    pub fn clobbering(mut self, set: u8) -> Build {
        self.instruction.clobbers = set;
        self
    }

    /// Emits it with a new register of `class` as its result.
    #[inline]
    pub fn make(self, s: &mut Selector, class: Class) -> Virtual {
        let result = s.temporary(class);
        self.to(result).emit(s);
        result
    }

    /// As [`Build::make`], for a general register as wide as the instruction.
    #[inline]
    pub fn value(self, s: &mut Selector) -> Virtual {
        self.make(s, general_class(self.width()))
    }

    #[inline]
    pub fn emit(self, s: &mut Selector) {
        self.emit_with(s, &[]);
    }

    /// For an instruction with a mask among its `implicit` operands. The other lanes are those of `kept`, or zero. If
    /// the instruction overwrites an operand anyway, that must be the one that is kept.
    pub fn emit_masked(mut self, s: &mut Selector, implicit: &[Operand], kept: Option<Virtual>) {
        let start = s.machine.operands.len();
        self.instruction.condition |= u8::from(kept.is_none());
        self.emit_with(s, implicit);
        let (pool, last) = (&mut s.machine.operands, s.machine.instructions.last_mut());
        let result = pool[start..].iter().position(|operand| operand.role == Role::Define);
        if let (Some(kept), Some(result), Some(instruction)) = (kept, result, last) {
            let result = Operand { role: Role::Reuse, ..pool.remove(start + result) };
            pool.splice(start..start, [result, Operand::new(Role::Use, kept, 0)]);
            instruction.take_operands(start, pool);
            instruction.freedom = Freedom::default();
        }
    }

    /// `tzcnt` also stands for `bsf`, and a function that needs SSE2 without having it is refused in the end.
    fn has_features(&self, s: &Selector, implicit: &[Operand]) -> bool {
        let is_masked =
            self.op.row().traits.contains(Traits::EVEX) && implicit.iter().any(|it| it.field == Field::Mask as u8);
        let lacks = s.target.lacks(self.op, self.width(), is_masked).unwrap_or(Features::empty());
        self.op == Op::Tzcnt || Features::BASELINE.contains(lacks)
    }

    fn may_read_slot(&self, spec: Spec, class: Class) -> bool {
        let bytes = spec.width(self.width()).bytes();
        let rounds = self.op.row().traits.contains(Traits::EVEX) && self.instruction.condition > 1;
        let fits = u64::from(bytes) <= FILE.class(class).spill.size && !rounds;
        fits && self.op.may_fold_load()
    }

    /// Pushes the result and the first source of a row with a `vvvv` field. Without that field they share a register.
    /// Returns whether that source was the `rm` operand.
    fn push_three_operand_form(&self, is_split: bool, pool: &mut Vec<Operand>) -> bool {
        let mut push = |role, value: Option<Virtual>, field: Field| {
            pool.extend(value.map(|value| Operand::new(role, value, field as u8)));
        };
        match (self.op.row().reg.map(|reg| reg.access), self.rm) {
            (None, Some(Rm::Register(source))) if !is_split => {
                push(Role::Reuse, self.to, Field::Rm);
                push(Role::Use, Some(source), Field::Rm);
                return true;
            }
            (None, _) => push(Role::Define, self.to, Field::Vvvv),
            (Some(Access::Write), _) if is_split || self.reg.is_none() => {
                push(Role::Define, self.to, Field::Reg);
                push(Role::Use, self.reg, Field::Vvvv);
            }
            _ => {
                push(Role::Reuse, self.to, Field::Reg);
                push(Role::Use, self.reg, Field::Reg);
            }
        }
        false
    }

    #[inline(always)]
    fn push_field(&self, access: Access, source: Option<Virtual>, field: Field, pool: &mut Vec<Operand>) {
        let operand = |role, value| Operand::new(role, value, field as u8);
        match (access, self.to, source) {
            (Access::Write, Some(to), _) => pool.push(operand(Role::Define, to)),
            (Access::Modify, Some(to), Some(source)) => {
                pool.extend([operand(Role::Reuse, to), operand(Role::Use, source)])
            }
            (_, _, Some(source)) => pool.push(operand(Role::Use, source)),
            _ => {}
        }
    }

    /// `implicit` are the operands that have no field, and the `vvvv` operand of a row that also reads its `reg`.
    #[inline(never)]
    pub fn emit_with(&self, s: &mut Selector, implicit: &[Operand]) {
        self.emit_in_line(s, implicit);
    }

    /// For the commonest instructions, whose row is then a constant.
    #[inline(always)]
    pub fn emit_in_line(&self, s: &mut Selector, implicit: &[Operand]) {
        debug_assert!(self.has_features(s, implicit), "{:?} at {:?} needs more features", self.op, self.width());
        let (row, mut instruction) = (self.op.row(), self.instruction);
        let pool = &mut s.machine.operands;
        let start = pool.len();
        let (mut reg, mut rm, mut is_split) = (row.reg, row.rm, false);
        if row.vvvv.is_some() {
            is_split = s.target.has(Features::AVX) || !row.traits.contains(Traits::LEGACY);
            let has_rm = self.push_three_operand_form(is_split, pool);
            (reg, rm) = (None, rm.filter(|_| !has_rm));
        }
        if let Some(spec) = reg {
            self.push_field(spec.access, self.reg, Field::Reg, pool);
        }
        let mut depends_on_state = false;
        match (rm, self.rm) {
            (_, Some(Rm::Memory(memory))) => {
                instruction.address = memory.address;
                depends_on_state |=
                    if self.op == Op::Lea { memory.follows_stack_pointer() } else { !memory.is_constant() };
                self.push_field(Access::Read, memory.base, Field::Base, pool);
                self.push_field(Access::Read, memory.index, Field::Index, pool);
            }
            (Some(spec), Some(Rm::Register(source))) => self.push_field(spec.access, Some(source), Field::Rm, pool),
            (Some(spec), None) => self.push_field(spec.access, None, Field::Rm, pool),
            (None, _) => {}
        }
        if s.goal != Goal::Quick
            && let (Some(spec), Some(Rm::Register(source))) = (rm, self.rm)
        {
            let fits = self.may_read_slot(spec, s.machine.classes[source.index()]);
            let commutes = row.traits.contains(Traits::COMMUTES) && !is_split;
            instruction.freedom = Freedom::new(commutes, fits.then(|| pool.len() - start - 1));
        }
        if pool.get(start + 1).is_some_and(|second| second.role == Role::Reuse) {
            pool[start..].rotate_left(1);
        }
        if !implicit.is_empty() {
            pool.extend_from_slice(implicit);
        }
        if row.traits.contains(Traits::READS_FLAGS) {
            instruction.effects = Effects::ReadsFlags;
        } else if row.traits.contains(Traits::PURE) && !depends_on_state && self.to.is_some() {
            instruction.effects = Effects::None;
        }
        s.finish(instruction, start);
    }
}
