//! Chooses x86 instructions for what the legaliser lets through.
//!
//! Asking for a constant's register adds code that may change the flags. So an instruction that sets flags for
//! another gets the registers of both first.

mod address;
pub mod assembly;
mod atomic;
mod bits;
mod build;
mod call;
mod compare;
mod entry;
mod extension;
mod float;
mod integer;
mod intrinsic;
mod memory;
mod stack;
mod state;
mod symbols;
mod tail;
mod transfer;
pub mod vector;
mod wide;
mod x87;

use lowr_codegen::frame::reserve_registers;
use lowr_codegen::machine::{Anchor, Class, Register, Virtual};
use lowr_codegen::select::{self, Select};
use lowr_ir::{Instruction, InstructionId, IntPredicate, Opcode, Result, Type, TypeKind, TypeSet, Value, ensure};

use self::build::Rm;
use crate::Subtarget;
use crate::abi::STACK_ALIGN;
use crate::features::Features;
use crate::instructions::{Condition, Op, Width};
use crate::legality::is_mask_type;
use crate::registers::{
    FLOAT_32, FLOAT_64, GENERAL_32, GENERAL_64, MASK_16, MASK_64, RAX, RBP, RBX, RDX, VECTOR_128, VECTOR_256,
    VECTOR_512, is_general,
};

type Selector<'a> = select::Selector<'a, Subtarget>;

/// The address spaces of `gs` and `fs`. Those after them, such as short pointers, are not supported.
const GS_SPACE: u32 = 256;
const FS_SPACE: u32 = 257;

/// What the body turns out to need of the function's entry.
#[derive(Default)]
pub struct State {
    /// The slot through which values pass to and from the x87 unit.
    x87_scratch: Option<u32>,
    /// Whether some call passes an argument on the stack with more than the stack's own alignment.
    aligns_arguments: bool,
    /// Whether the body looks for its own frame pointer, and the return address beside it.
    reads_frame: bool,
    /// Whether a convention has another use for `rbp`.
    overwrites_frame_pointer: bool,
}

impl Select for Subtarget {
    type State = State;

    const EXCEPTION_REGISTERS: &'static [Register] = &[RAX, RDX];

    /// An `x86_fp80` is kept in a vector register too, and is on the x87 stack only within one IR instruction.
    #[inline]
    fn class(&self, ty: Type) -> Option<Class> {
        static GENERAL: TypeSet = TypeSet::of(&[Type::PTR, Type::I64, Type::I32, Type::I16, Type::I8, Type::I1]);
        if !GENERAL.contains(ty) {
            return self.rare_class(ty);
        }
        Some(if matches!(ty, Type::PTR | Type::I64) { GENERAL_64 } else { GENERAL_32 })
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
            IndirectBr => {
                let target = memory::operand(s, operands[0]);
                Op::JmpIndirect.sized(Width::Qword).rm(target).emit(s);
            }
            Select if float::select_by_mask(s, id, operands) => {}
            Select if !s.view.type_of(operands[0]).is_vector() => compare::select(s, id, ty, operands)?,
            BitCast => vector::bitcast(s, id, operands[0])?,
            Alloca => stack::allocate(s, id, instruction, operands[0])?,
            VaArg => stack::next_argument(s, id, ty, operands[0])?,
            Fence => atomic::fence(s, instruction.access()),
            CmpXchg => atomic::compare_exchange(s, id, operands)?,
            AtomicRmw => atomic::modify(s, id, instruction, operands)?,
            ExtractElement => vector::extract(s, id, operands)?,
            InsertElement => vector::insert(s, id, operands)?,
            ShuffleVector => vector::shuffle(s, id, operands)?,
            _ if ty.is_vector() => vector::select(s, id, instruction)?,
            GetElementPtr => address::element_pointer(s, id, instruction)?,
            ICmp | FCmp => compare::materialise(s, id, instruction),
            FAdd | FSub | FMul | FDiv | FNeg | FpTrunc | FpExt | FpToSi | SiToFp => float::select(s, id, instruction)?,
            Trunc | ZExt | SExt | PtrToInt | PtrToAddr | IntToPtr => extension::cast(s, id, instruction, operands[0]),
            opcode if opcode.is_binary() && ty == Type::I128 => wide::binary(s, id, instruction)?,
            opcode if opcode.is_binary() && ty.is_int() => integer::binary(s, id, instruction),
            _ => return Err(s.unsupported_instruction(instruction)),
        }
        Ok(())
    }

    fn tail_call(s: &mut Selector, call: &Instruction) -> Result<bool> {
        tail::jump_to(s, call)
    }

    fn call_runtime(s: &mut Selector, name: &'static str, arguments: &[Virtual]) {
        call::runtime(s, name, arguments);
    }

    fn branch(s: &mut Selector, condition: Value) {
        compare::branch(s, condition);
    }

    fn enter(s: &mut Selector) -> Result<()> {
        entry::enter(s)?;
        let needs_sse = || s.machine.classes.iter().any(|&class| !is_general(class));
        ensure!(s.target.has(Features::SSE2) || !needs_sse(), "floats and vectors need the sse2 feature, which is off");
        reserve_registers(s.program, s.view, &mut s.machine.needs, STACK_ALIGN, [RBP, RBX]);
        ensure!(
            !(s.entry.overwrites_base && s.machine.needs.reserved.contains(RBX)),
            "a frame that is both over-aligned and dynamic keeps rbx for itself, and the function's code needs it"
        );
        ensure!(
            !(s.state.overwrites_frame_pointer && s.machine.needs.reserved.contains(RBP)),
            "the function needs a frame pointer, and the convention 'ghccc' passes an argument in rbp"
        );
        Ok(())
    }

    fn number(s: &mut Selector, to: Virtual, ty: Type, bits: u64) {
        if ty.is_int() || ty.is_ptr() {
            integer::number(s, to, Width::whole(ty), bits as i64)
        } else if is_mask_type(ty) {
            vector::masks::number(s, to, bits, ty.lanes())
        } else {
            float::number(s, to, ty, bits)
        }
    }

    fn address_of(s: &mut Selector, to: Virtual, anchor: Anchor, offset: i64) {
        address::address_of(s, to, anchor, offset);
    }

    fn load_from_pool(s: &mut Selector, to: Virtual, ty: Type, entry: Anchor) {
        let from = symbols::anchored(s, entry);
        if is_mask_type(ty) { vector::masks::load(s, to, ty.lanes(), from) } else { memory::load_part(s, to, ty, from) }
    }

    fn keep_low_bit(s: &mut Selector, to: Virtual, from: Virtual) {
        Op::AndNumber.plain().to(to).rm(from).number(1).emit(s);
    }

    fn widen(s: &mut Selector, to: Virtual, value: Value) {
        extension::extend(s, to, value, false, Width::Dword);
    }

    fn add_constant(s: &mut Selector, ty: Type, value: Virtual, constant: i64) -> Virtual {
        let (width, sum) = (Width::whole(ty), s.temporary(if ty == Type::I64 { GENERAL_64 } else { GENERAL_32 }));
        integer::with_constant(s, &integer::ADD, width, sum, value, constant);
        sum
    }

    fn branch_on_constant(s: &mut Selector, ty: Type, value: Virtual, relation: IntPredicate, constant: i64) {
        compare::with_constant(s, Width::exact(ty), Rm::Register(value), constant);
        compare::branch_on(s, Condition::of(relation));
    }

    fn branch_on_bit(s: &mut Selector, ty: Type, position: Virtual, mask: u64) {
        let width = Width::exact(ty);
        Op::Bt.sized(width).rm(integer::in_register(s, width, mask as i64)).reg(position).emit(s);
        compare::branch_on(s, Condition::Below);
    }

    fn jump_through_table(s: &mut Selector, ty: Type, index: Virtual, table: Anchor) {
        compare::jump_through_table(s, ty, index, table);
    }
}

impl Subtarget {
    fn mask_class(&self) -> Class {
        if self.has(Features::AVX512BW) { MASK_64 } else { MASK_16 }
    }

    fn rare_class(&self, ty: Type) -> Option<Class> {
        let is_ordinary = !ty.scalar().is_ptr() || ty.address_space() < GS_SPACE;
        match ty.kind() {
            TypeKind::Ptr if ty.address_space() <= FS_SPACE => Some(GENERAL_64),
            TypeKind::Half | TypeKind::BFloat | TypeKind::Float => Some(FLOAT_32),
            TypeKind::Double => Some(FLOAT_64),
            TypeKind::X86Fp80 | TypeKind::Fp128 => Some(VECTOR_128),
            TypeKind::Vector if self.holds_mask(ty) => Some(self.mask_class()),
            TypeKind::Vector if is_ordinary && !ty.is_scalable() => match crate::legality::lane_bits(ty) * ty.lanes() {
                128 => Some(VECTOR_128),
                256 if self.has(Features::AVX) => Some(VECTOR_256),
                512 if self.uses_512_bits => Some(VECTOR_512),
                _ => None,
            },
            _ => None,
        }
    }
}
