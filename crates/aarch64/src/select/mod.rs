//! Chooses AArch64 instructions for what the legaliser lets through.
//!
//! An `i1` is always 0 or 1 in its whole register. Asking for a constant's register may add a call, so an instruction
//! that sets flags for another gets the registers of both first.

mod address;
mod assembly;
mod atomic;
mod build;
mod call;
mod choice;
mod compare;
mod entry;
mod extension;
mod fields;
mod float;
mod integer;
mod intrinsic;
mod memory;
mod operand;
mod product;
mod stack;
pub mod state;
mod symbols;
pub mod system;
mod tail;
mod transfer;
pub mod vector;
mod wide;

use lowr_codegen::machine::{Anchor, Class, Register, Virtual};
use lowr_codegen::select::{self, Select};
use lowr_ir::{Instruction, InstructionId, IntPredicate, Opcode, Result, Type, TypeKind, Value};

use crate::Subtarget;
use crate::instructions::{Op, Size};
use crate::registers::{GENERAL_32, GENERAL_64, SIMD_32, SIMD_64, SIMD_128, x};

type Selector<'a> = select::Selector<'a, Subtarget>;

/// Those from here on are of short pointers.
const FIRST_ODD_SPACE: u32 = 270;

/// What the body turns out to need of the function's entry.
#[derive(Default)]
pub struct State {
    windows: vector::lists::Windows,
}

impl Select for Subtarget {
    type State = State;

    const EXCEPTION_REGISTERS: &'static [Register] = &[x(0), x(1)];

    #[inline]
    fn class(&self, ty: Type) -> Option<Class> {
        match ty {
            Type::PTR | Type::I64 => Some(GENERAL_64),
            Type::I32 | Type::I16 | Type::I8 | Type::I1 => Some(GENERAL_32),
            _ => self.rare_class(ty),
        }
    }

    #[inline]
    fn instruction(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        let (operands, ty) = (s.view.operands(instruction), instruction.ty);
        match instruction.opcode {
            Load => memory::load(s, id, instruction, operands[0])?,
            Store => memory::store(s, instruction, operands[0], operands[1])?,
            Call => match s.view.intrinsic(operands[0]) {
                Some(intrinsic) => intrinsic::select(s, id, intrinsic, s.view.call(instruction).arguments)?,
                None => call::call(s, id, instruction)?,
            },
            Invoke => call::call(s, id, instruction)?,
            Ret => entry::leave(s, operands.first().copied())?,
            IndirectBr => Op::Br.wide().n(s.register(operands[0])).emit(s),
            Select if !s.view.type_of(operands[0]).is_vector() => choice::select(s, id, ty, operands)?,
            BitCast => float::bitcast(s, id, operands[0]),
            Alloca => stack::allocate(s, id, instruction, operands[0])?,
            VaArg => stack::next_argument(s, id, ty, operands[0])?,
            Fence => atomic::fence(s, instruction.access()),
            CmpXchg => atomic::compare_exchange(s, id, instruction, operands),
            AtomicRmw => atomic::modify(s, id, instruction, operands),
            _ if ty.is_vector() || instruction.opcode == ExtractElement => vector::select(s, id, instruction)?,
            GetElementPtr => address::element_pointer(s, id, instruction)?,
            ICmp | FCmp => compare::materialise(s, id, instruction),
            FAdd | FSub | FMul | FDiv | FNeg => float::arithmetic(s, id, instruction),
            FpTrunc | FpExt | FpToSi | FpToUi | SiToFp | UiToFp => float::convert(s, id, instruction, operands[0]),
            Trunc | ZExt | SExt | PtrToInt | PtrToAddr | IntToPtr => extension::cast(s, id, instruction, operands[0]),
            opcode if opcode.is_binary() && ty == Type::I128 => wide::binary(s, id, instruction),
            opcode if opcode.is_binary() && ty.is_int() => integer::binary(s, id, instruction),
            _ => return Err(s.unsupported_instruction(instruction)),
        }
        Ok(())
    }

    fn tail_call(s: &mut Selector, call: &Instruction) -> Result<bool> {
        tail::jump_to(s, call)
    }

    fn call_runtime(s: &mut Selector, name: &'static str, arguments: &[Virtual]) {
        call::runtime(s, name, arguments, &[]);
    }

    fn branch(s: &mut Selector, condition: Value) {
        compare::branch(s, condition);
    }

    fn enter(s: &mut Selector) -> Result<()> {
        entry::enter(s)?;
        entry::settle_registers(s)
    }

    fn number(s: &mut Selector, to: Virtual, ty: Type, bits: u64) {
        if ty.is_int() || ty.is_ptr() {
            integer::number(s, to, Size::whole(ty), bits as i64)
        } else {
            float::number(s, to, Size::of(ty), bits)
        }
    }

    fn vector(s: &mut Selector, to: Virtual, constant: Value) -> bool {
        vector::constants::select(s, to, constant)
    }

    fn address_of(s: &mut Selector, to: Virtual, anchor: Anchor, offset: i64) {
        symbols::address_of(s, to, anchor, offset);
    }

    fn load_from_pool(s: &mut Selector, to: Virtual, ty: Type, entry: Anchor) {
        memory::load_from_pool(s, to, Size::of(ty), entry);
    }

    fn keep_low_bit(s: &mut Selector, to: Virtual, from: Virtual) {
        Op::AndNumber.at(Size::W).to(to).n(from).number(1).emit(s);
    }

    fn widen(s: &mut Selector, to: Virtual, value: Value) {
        extension::extend(s, to, value, false, Size::W);
    }

    fn add_constant(s: &mut Selector, ty: Type, value: Virtual, constant: i64) -> Virtual {
        integer::plus(s, Size::whole(ty), value, constant)
    }

    fn branch_on_constant(s: &mut Selector, ty: Type, value: Virtual, relation: IntPredicate, constant: i64) {
        compare::branch_on_constant(s, Size::whole(ty), value, relation, constant);
    }

    fn branch_on_bit(s: &mut Selector, ty: Type, position: Virtual, mask: u64) {
        let size = Size::whole(ty);
        let moved = Op::Lsr.at(size).n(integer::in_register(s, size, mask as i64)).m(position).value(s);
        Op::Tbnz.at(Size::W).d(moved).emit(s);
    }

    fn jump_through_table(s: &mut Selector, ty: Type, index: Virtual, table: Anchor) {
        compare::jump_through_table(s, ty, index, table);
    }
}

impl Subtarget {
    fn rare_class(&self, ty: Type) -> Option<Class> {
        match ty.kind() {
            TypeKind::Ptr if ty.address_space() < FIRST_ODD_SPACE => Some(GENERAL_64),
            TypeKind::Half | TypeKind::BFloat | TypeKind::Float => Some(SIMD_32),
            TypeKind::Double => Some(SIMD_64),
            TypeKind::Fp128 => Some(SIMD_128),
            TypeKind::Vector if self.holds_vector(ty) => Some(build::simd_class(Size::of(ty))),
            _ => None,
        }
    }
}
