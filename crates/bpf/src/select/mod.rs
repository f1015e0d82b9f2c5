//! Chooses BPF instructions for what the legaliser lets through.
//!
//! An `i1` is a whole register of 0 or 1. Other narrow integers have no particular upper bits, unless `bounds`
//! knows better.

mod assembly;
mod atomic;
mod bounds;
mod build;
mod call;
mod compare;
mod entry;
mod extension;
mod integer;
mod intrinsic;
mod memory;

use lowr_codegen::machine::{Anchor, Class, Virtual};
use lowr_codegen::select::{self, Select};
use lowr_ir::{Instruction, InstructionId, IntPredicate, Opcode, Result, Type, Value, bail, ensure};

use self::build::{Build, Source};
use self::extension::Extension;
use crate::Subtarget;
use crate::features::Features;
use crate::instructions::Op;
use crate::registers::GENERAL;

type Selector<'a> = select::Selector<'a, Subtarget>;

#[derive(Default)]
pub struct State {
    /// By instruction: how many of its register's bits may be set. Empty until it is first asked for.
    widths: Vec<u8>,
    /// The slot through which callees get what does not fit in registers.
    outgoing: Option<u32>,
}

impl Select for Subtarget {
    type State = State;

    const CASTS_ADDRESS_SPACES: bool = true;

    #[inline]
    fn class(&self, ty: Type) -> Option<Class> {
        (ty.is_ptr() || ty.is_int() && ty.bits() <= 64).then_some(GENERAL)
    }

    fn min_table_ranges(&self) -> usize {
        let asked = self.settings.min_jump_table_entries.filter(|_| self.has(Features::GOTOX));
        asked.map_or(usize::MAX, |count| count as usize)
    }

    fn instruction(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        let operands = s.view.operands(instruction);
        match instruction.opcode {
            Load => memory::load(s, id, instruction)?,
            Store => memory::store(s, instruction)?,
            GetElementPtr => memory::element_pointer(s, id, instruction)?,
            AddrSpaceCast => memory::cast(s, id, instruction)?,
            Call if intrinsic::select(s, id, instruction)? => {}
            Call => call::call(s, id, instruction)?,
            Ret => entry::leave(s, operands.first().copied())?,
            ICmp => compare::materialise(s, id, instruction),
            Select => compare::select(s, id, instruction)?,
            Trunc | ZExt | SExt => extension::cast(s, id, instruction),
            CmpXchg => atomic::compare_exchange(s, id, instruction)?,
            AtomicRmw => atomic::modify(s, id, instruction)?,
            Fence => atomic::fence(instruction)?,
            IndirectBr => {
                ensure!(s.target.has(Features::GOTOX), "an indirect branch needs the gotox instruction of -mcpu=v4");
                let target = s.register(operands[0]);
                Op::GotoIndirect.build().destination(target).emit(s);
            }
            Alloca => bail!("BPF has no dynamic stack allocation: a variable must have a fixed size"),
            opcode if opcode.is_binary() && instruction.ty.is_int() => integer::binary(s, id, instruction),
            opcode => bail!("BPF does not support the '{}' instruction", opcode.name()),
        }
        Ok(())
    }

    fn unreachable(s: &mut Selector) {
        intrinsic::unreachable(s);
    }

    fn tail_call(_: &mut Selector, _: &Instruction) -> Result<bool> {
        Ok(false)
    }

    fn branch(s: &mut Selector, condition: Value) {
        compare::test(s, condition).branch(s);
    }

    fn enter(s: &mut Selector) -> Result<()> {
        entry::enter(s)
    }

    fn number(s: &mut Selector, to: Virtual, ty: Type, bits: u64) {
        let bits = if ty == Type::I32 && !s.target.has(Features::ALU32) { (bits as i32).into() } else { bits as i64 };
        integer::number(s, to, ty, bits);
    }

    fn address_of(s: &mut Selector, to: Virtual, anchor: Anchor, offset: i64) {
        memory::address_of(s, to, anchor, offset);
    }

    fn load_from_pool(s: &mut Selector, _: Virtual, _: Type, _: Anchor) {
        let error = s.unsupported("on BPF, a constant that is a distance between symbols or another function's label");
        s.fail(error);
    }

    fn keep_low_bit(s: &mut Selector, to: Virtual, from: Virtual) {
        extension::clear_above(s, to, from, 1);
    }

    fn widen(s: &mut Selector, to: Virtual, value: Value) {
        extension::extend(s, to, value, Extension::Zero, true);
    }

    fn add_constant(s: &mut Selector, ty: Type, value: Virtual, constant: i64) -> Virtual {
        let wide = ty == Type::I64;
        let constant = Source::number(s, constant, wide);
        integer::combined(s, Op::Add, wide, value, constant)
    }

    fn branch_on_constant(s: &mut Selector, ty: Type, left: Virtual, predicate: IntPredicate, constant: i64) {
        let wide = ty == Type::I64;
        compare::Test { predicate, wide, left, right: Source::number(s, constant, wide) }.branch(s);
    }

    fn branch_on_bit(s: &mut Selector, _: Type, position: Virtual, mask: u64) {
        let mask = integer::in_register(s, mask as i64);
        let shifted = integer::combined(s, Op::Shr, true, mask, position.into());
        let left = integer::combined(s, Op::And, true, shifted, Source::Number(1));
        compare::Test { predicate: IntPredicate::Ne, wide: true, left, right: Source::Number(0) }.branch(s);
    }

    fn jump_through_table(s: &mut Selector, ty: Type, mut index: Virtual, table: Anchor) {
        if ty != Type::I64 {
            index = Op::Mov.build().wide(false).source(index).pure().value(s);
        }
        let (start, offset) = (s.temporary(GENERAL), integer::combined(s, Op::Shl, true, index, Source::Number(3)));
        memory::address_of(s, start, table, 0);
        let entry = integer::combined(s, Op::Add, true, start, offset.into());
        let target = Op::Load.build().source(entry).value(s);
        Op::GotoIndirect.build().destination(target).emit(s);
    }
}
