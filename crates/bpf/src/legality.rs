//! What the selector takes as it is. The legaliser rewrites everything else into this.

use lowr_codegen::improve::Costs;
use lowr_codegen::legalise::{Capabilities, Operation};
use lowr_ir::{AtomicOp, AttributeKind, Intrinsic, Opcode, Ordering, Type, View};

use crate::Subtarget;
use crate::features::Features;

impl Subtarget {
    /// Whether there are jumps that compare the low halves of registers.
    pub fn compares_halves(&self) -> bool {
        self.has(Features::JMP32 | Features::ALU32)
    }

    /// An atomic access is taken whatever its alignment and ordering, for the selector to say what is wrong with it.
    fn supports_access(&self, operation: Operation, ty: Type) -> bool {
        let (access, size) = (operation.instruction.access(), if ty.is_ptr() { 8 } else { ty.bits().div_ceil(8) });
        !ty.is_aggregate()
            && (access.align.bytes() >= size.into()
                || self.has(Features::MISALIGNED)
                || access.ordering != Ordering::NotAtomic)
    }
}

/// No library exists to call, so the legaliser is to write these out.
fn calls_library(view: View, operation: Operation) -> bool {
    let Some(callee) = operation.operands[0].as_global().map(|id| &view.module[id]) else { return false };
    let attributes = view.function.call_sites[operation.instruction.call_site()].attributes;
    matches!(&*callee.name, b"memcmp" | b"bcmp" | b"memcpy" | b"memmove" | b"memset")
        && callee.is_declaration()
        && callee.section().is_none()
        && !view.module.attributes.function(attributes).has(AttributeKind::NoBuiltin)
}

impl Capabilities for Subtarget {
    #[inline]
    fn holds(&self, ty: Type) -> bool {
        ty.is_ptr() || ty.is_usual_int() || ty == Type::I1
    }

    fn supports(&self, view: View, operation: Operation) -> bool {
        use Intrinsic::*;
        use Opcode::*;
        let (ty, operands) = (operation.ty(), operation.operands);
        let first = || view.type_of(operands[0]);
        match (operation.opcode(), operation.intrinsic) {
            (_, Some(Bswap)) => true,
            (_, Some(intrinsic)) => intrinsic.is_only_a_hint(),
            (Call, _) => !calls_library(view, operation),
            (Load, _) => self.supports_access(operation, ty),
            (Store, _) => self.supports_access(operation, first()),
            (AtomicRmw, _) => {
                use AtomicOp::*;
                matches!(operation.instruction.atomic_op(), Xchg | Add | Sub | And | Or | Xor)
            }
            (Add | Sub | Mul | Shl | LShr | AShr | UDiv | URem, _) => ty.is_usual_int(),
            (SDiv | SRem, _) => ty.is_usual_int() && self.has(Features::SDIV),
            (GetElementPtr, _) => {
                operands[1..].iter().all(|&it| view.type_of(it) == Type::I64 || view.int(it).is_some())
            }
            (PtrToInt, _) => ty.is_usual_int(),
            (PtrToAddr, _) => false,
            (IntToPtr, _) => first() == Type::I64,
            (Switch, _) => first() == Type::I64 || first().is_usual_int() && self.compares_halves(),
            _ => true,
        }
    }

    fn carrier(&self, ty: Type) -> Type {
        if ty.is_vector() { ty.scalar() } else { Type::int(ty.bits().next_power_of_two().clamp(8, 64)) }
    }

    fn returns_in_memory(&self, _: &[Type]) -> bool {
        false
    }

    fn long_double(&self) -> Type {
        Type::DOUBLE
    }
}

impl Costs for Subtarget {
    fn scales_index(&self, _: u64) -> bool {
        false
    }

    fn has_square_root(&self, _: Type) -> bool {
        false
    }

    fn widest_store(&self) -> i64 {
        8
    }

    /// Even where they may be misaligned, accesses keep their size: the verifier knows a context's fields by it.
    fn accesses_unaligned(&self) -> bool {
        false
    }

    fn adds_byte_distances(&self) -> bool {
        false
    }
}
