//! What a target tells the legaliser.

use lowr_ir::{Instruction, Intrinsic, Opcode, Type, Value, View};

/// An instruction that exists, or that the legaliser would like to make.
#[derive(Clone, Copy)]
pub struct Operation<'a> {
    /// Its own span of operands means nothing here.
    pub instruction: &'a Instruction,
    pub intrinsic: Option<Intrinsic>,
    /// For an intrinsic, only the arguments.
    pub operands: &'a [Value],
}

impl<'a> Operation<'a> {
    #[inline(always)]
    pub fn of(view: View<'a>, instruction: &'a Instruction) -> Self {
        let operands = view.operands(instruction);
        let intrinsic = if instruction.opcode == Opcode::Call { view.intrinsic(operands[0]) } else { None };
        let operands = if intrinsic.is_some() { view.call(instruction).arguments } else { operands };
        Operation { instruction, intrinsic, operands }
    }

    /// One that calls no intrinsic.
    pub fn plain(instruction: &'a Instruction, operands: &'a [Value]) -> Self {
        Operation { instruction, intrinsic: None, operands }
    }

    #[inline]
    pub fn opcode(self) -> Opcode {
        self.instruction.opcode
    }

    /// Of a shuffle.
    pub fn takes_or_joins_halves(self, view: View) -> bool {
        let (from, to) = (view.type_of(self.operands[0]).lanes(), self.ty().lanes());
        let counts_from = |start: u32| view.run_start(self.operands[2]) == Some(start);
        to == 2 * from && counts_from(0) || 2 * to == from && (counts_from(0) || counts_from(to))
    }

    /// Whether an access is aligned to the size of a scalar or a vector.
    pub fn is_aligned_for(self, ty: Type) -> bool {
        let lane = if ty.scalar().is_ptr() { 64 } else { u64::from(ty.bits()) };
        8 * self.instruction.access().align.bytes() >= lane * u64::from(ty.lanes().max(1))
    }

    /// Whether an access is one that any 64-bit processor makes in one step.
    pub fn can_be_atomic(self, ty: Type) -> bool {
        (ty.is_usual_int() || ty == Type::PTR) && self.is_aligned_for(ty)
    }

    /// The type of the result.
    #[inline]
    pub fn ty(self) -> Type {
        self.instruction.ty
    }
}

/// The types and operations that a target's selector handles in one function.
///
/// The least that the rules can build on is `i1` to `i64` and pointers in memory and in casts; the plain
/// instructions on `i64` other than signed division; and for each held vector, either its lanes at constant indices
/// or its two halves.
///
/// The legaliser also offers forms that the IR itself lacks, and does without any that the target declines:
///
/// - A vector comparison that gives, and a select or a masked access that takes, a mask of integer lanes as wide as the
///   other lanes.
/// - A conversion between vectors of different lengths, in which only the lowest lanes of the longer take part.
/// - [`Intrinsic::SignBits`], which gathers the signs of a vector's lanes in the low bits of an `i32`, or of an `i64`
///   for 64 lanes. A target that has it for a vector of `i1` must have its reverse too, [`Intrinsic::MaskOfBits`],
///   and then needs no way to reach that vector's lanes or halves.
pub trait Capabilities {
    /// Whether values of an integer, float, pointer or vector type fit the target's registers. `ptr`, `i1` and
    /// the usual integers must.
    fn holds(&self, ty: Type) -> bool;

    /// Whether a held type may also be an argument, a result or a member of a held aggregate. If not, it has a
    /// carrier, and the target must not support the calls, arguments and returns that have it.
    fn passes(&self, _: Type) -> bool {
        true
    }

    /// Whether the selector takes an operation as it is. The answer matters only if all its types are held.
    fn supports(&self, view: View, operation: Operation) -> bool;

    /// The unit in which an integer or vector that is not held travels in arguments and results.
    ///
    /// An integer is extended to one unit, or cut into one and further words. A vector's lanes fill as many vector
    /// units as it takes, each lane extended to the unit's; with a scalar unit, each lane travels as a scalar would.
    fn carrier(&self, ty: Type) -> Type;

    /// Whether a result that travels in these units is written to memory that the caller provides.
    fn returns_in_memory(&self, units: &[Type]) -> bool;

    /// Whether there are routines to call, for arithmetic and for atomics. If not, the rules do what they can in line.
    fn has_libraries(&self) -> bool {
        true
    }

    /// C's `long double`, whose routines in the maths library end in `l`.
    fn long_double(&self) -> Type;
}
