//! Two imaginary targets. Their calls pass values as x86-64's do, so that they can use its runtime.

use std::collections::BTreeSet;

use lowr_codegen::legalise::{Capabilities, Legaliser, Operation};
use lowr_ir::verify::Verifier;
use lowr_ir::{ConstantKind, ControlFlow, Function, Module, Opcode, Ordering, Type, View, print};

pub struct Machine {
    /// Also `i128`.
    pub has_vectors: bool,
}

/// About the least that the legaliser can work with.
pub const SCALAR: Machine = Machine { has_vectors: false };
/// Has some operations on 128-bit vectors and their masks, and holds 256-bit ones.
pub const VECTOR: Machine = Machine { has_vectors: true };

impl Machine {
    pub fn has(&self, module: &Module, ty: Type) -> bool {
        match module.types.array_parts(ty) {
            Some((element, _)) => self.has(module, element),
            None if ty.is_struct() => module.types.fields(ty).iter().all(|&field| self.has(module, field)),
            None => ty == Type::VOID || self.holds(ty),
        }
    }
}

fn size(ty: Type) -> u32 {
    ty.lanes() * if ty.scalar().is_ptr() { 64 } else { ty.bits() }
}

fn supports_on_vectors(view: View, operation: Operation, types: &[Type]) -> bool {
    use Opcode::*;
    let is_narrow = types.iter().all(|&ty| size(ty) <= 128);
    match operation.opcode() {
        ShuffleVector => is_narrow || operation.ty() != types[1],
        ExtractElement | InsertElement => {
            is_narrow && operation.operands.last().is_some_and(|&it| view.int(it).is_some())
        }
        // LLVM, which compiles the result, knows only masks of `i1`.
        ICmp | FCmp if types[0].scalar() != Type::I1 => false,
        Select if types[1].scalar() != Type::I1 => false,
        Add | Mul | UDiv | Xor | ICmp | Select => is_narrow,
        FAdd | FCmp => is_narrow && types[1].bits() >= 32,
        _ => false,
    }
}

impl Capabilities for Machine {
    fn holds(&self, ty: Type) -> bool {
        match ty.scalar() {
            Type::I1 if ty.is_vector() => self.has_vectors && ty.lanes() == 4,
            scalar if ty.is_vector() => {
                self.has_vectors
                    && self.holds(scalar)
                    && (8..=64).contains(&(size(ty) / ty.lanes()))
                    && matches!(size(ty), 128 | 256)
            }
            Type::I128 => self.has_vectors,
            Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::PTR => true,
            Type::HALF | Type::FLOAT | Type::DOUBLE | Type::X86_FP80 | Type::FP128 => true,
            _ => false,
        }
    }

    fn supports(&self, view: View, operation: Operation) -> bool {
        use Opcode::*;
        let operands = operation.operands.iter().map(|&operand| view.type_of(operand));
        let types: Vec<Type> = [operation.ty()].into_iter().chain(operands).collect();
        let is_computed = |ty: &Type| matches!(*ty, Type::FLOAT | Type::DOUBLE | Type::X86_FP80);
        match operation.opcode() {
            _ if operation.intrinsic.is_some() => false,
            Load | Store if operation.instruction.access().ordering != Ordering::NotAtomic => false,
            Argument | Ret | Br | Call | Alloca | Load | Store | Phi | Freeze | BitCast => true,
            ExtractValue | InsertValue | Invoke | LandingPad => true,
            Select if types[1] == Type::I1 => true,
            _ if types.iter().any(|ty| ty.is_vector()) => supports_on_vectors(view, operation, &types),
            Trunc | ZExt | SExt => true,
            GetElementPtr => types[2..].iter().all(|&index| index == Type::I32 || index == Type::I64),
            PtrToInt | IntToPtr | CmpXchg | Switch => types.contains(&Type::I64),
            Shl | LShr | Or | Mul if types[1] == Type::I128 => true,
            Add | Sub | Mul | UDiv | URem | Shl | LShr | AShr | And | Or | Xor | ICmp => types[1] == Type::I64,
            FAdd | FSub | FMul | FDiv | FCmp => is_computed(&types[1]),
            FpExt | FpTrunc => types.iter().all(is_computed),
            SiToFp | FpToSi => types.contains(&Type::I64) && types.iter().any(is_computed),
            _ => false,
        }
    }

    fn carrier(&self, ty: Type) -> Type {
        if ty.is_vector() { ty.scalar() } else { Type::I64 }
    }

    fn returns_in_memory(&self, _: &[Type]) -> bool {
        false
    }

    fn long_double(&self) -> Type {
        Type::X86_FP80
    }
}

/// Gives the module as text, having checked that each body is valid and has only what the target has.
pub fn legalise(bitcode: &[u8], target: &Machine) -> String {
    let source = lowr_read::read(bitcode).unwrap();
    let (module, mut decoder) = (source.module(), source.decoder(false));
    let (mut function, mut flow, mut legaliser) = (Function::default(), ControlFlow::default(), Legaliser::default());
    let (mut text, mut routines) = (Vec::new(), BTreeSet::new());
    for id in module.global_ids().filter(|&id| !module[id].is_declaration()) {
        decoder.body(id, &mut function).unwrap();
        let name = print::global(module, id);
        legaliser.run(module, &mut function, target).unwrap_or_else(|error| panic!("{name}: {error}"));
        let view = View::new(module, &function);
        flow.compute(&function);
        Verifier::default().function(view, &flow).unwrap_or_else(|error| panic!("{name}: {error}"));
        for id in function.block_ids().flat_map(|block| function.ids(block)) {
            let is_legal =
                target.has(module, function[id].ty) && target.supports(view, Operation::of(view, &function[id]));
            assert!(is_legal, "{name} still has {}", print::instruction(view, id));
        }
        for constant in &function.constants.items {
            if let ConstantKind::Runtime(routine) = constant.kind {
                routines.insert(format!("declare void @{routine}()\n"));
            }
        }
        print::function(view, &mut text);
    }
    String::from_utf8(text).unwrap() + &String::from_iter(routines)
}
