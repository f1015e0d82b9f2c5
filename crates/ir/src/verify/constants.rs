//! Checks pools of constants: each one's shape against its type, and that they nest within the limits.

use super::{not_intrinsic, operations, require, require_kind, require_pointer, require_type, value_type};
use crate::limits::{MAX_EXPRESSION_TERMS, MAX_NESTING};
use crate::{
    Constant, ConstantKind, Constants, Flags, GlobalId, Instruction, Opcode, Result, Type, Value, ValueKind, View,
    ensure, print,
};

#[derive(Default)]
pub(super) struct ConstantChecker {
    /// For each constant of the pool being checked. A height of zero means that it has not passed yet.
    extents: Vec<Extent>,
    in_module: bool,
}

#[derive(Clone, Copy, Default)]
struct Extent {
    height: u32,
    /// How many expressions it takes to write it out. Bitcode shares them, so that may be far more than it holds.
    terms: u32,
}

impl ConstantChecker {
    pub(super) fn of_module(view: View) -> Self {
        ConstantChecker { extents: vec![Extent::default(); view.module.constants.items.len()], in_module: true }
    }

    pub(super) fn function(&mut self, view: View) -> Result<()> {
        let function = view.function;
        self.extents.clear();
        self.extents.resize(function.constants.items.len(), Extent::default());
        if let Err(error) = self.pool(view, &function.constants) {
            let is_at_fault =
                |it: &&Instruction| view.operands(it).iter().any(|&value| self.extent(view, value, 0).is_err());
            return Err(match function.instructions.iter().find(is_at_fault) {
                Some(user) => error.in_instruction(user.origin),
                None => error,
            });
        }
        if function.constants.asm.is_empty() && view.module.constants.asm.is_empty() {
            return Ok(());
        }
        function.instructions.iter().try_for_each(|instruction| {
            let mut operands = view.operands(instruction).iter().skip(instruction.opcode.is_call().into());
            operands.try_for_each(|&operand| not_asm(view, operand)).map_err(|it| it.in_instruction(instruction.origin))
        })
    }

    pub(super) fn pool(&mut self, view: View, pool: &Constants) -> Result<()> {
        (0..pool.items.len() as u32).try_for_each(|index| self.extent(view, pool.value(index), 0).map(drop))
    }

    pub(super) fn check(&mut self, view: View, value: Value) -> Result<()> {
        not_asm(view, value).and_then(|()| not_intrinsic(view, value))?;
        self.extent(view, value, 0).map(drop)
    }

    fn extent(&mut self, view: View, value: Value, depth: u32) -> Result<Extent> {
        let (pool, index) = match value.kind() {
            ValueKind::LocalConstant(index) => (&view.function.constants, index as usize),
            ValueKind::ModuleConstant(index) if self.in_module => (&view.module.constants, index as usize),
            _ => return Ok(Extent::default()),
        };
        let constant = &pool.items[index];
        let mut extent = self.extents[index];
        if extent.height == 0 {
            for &operand in operands(constant, pool).iter().take_while(|_| depth < MAX_NESTING) {
                require(operand.is_constant(), "a constant can only be made of constants")?;
                not_asm(view, operand).and_then(|()| not_intrinsic(view, operand))?;
                let inner = self.extent(view, operand, depth + 1)?;
                extent =
                    Extent { height: extent.height.max(inner.height), terms: extent.terms.saturating_add(inner.terms) };
            }
            extent.height += 1;
            if let ConstantKind::Expression { .. } = constant.kind {
                ensure!(
                    extent.terms < MAX_EXPRESSION_TERMS,
                    "a constant expression has over {MAX_EXPRESSION_TERMS} terms"
                );
                extent.terms += 1;
            }
        }
        ensure!(depth + extent.height <= MAX_NESTING, "a constant contains itself, or nests over {MAX_NESTING} deep");
        if self.extents[index].height == 0 {
            shape(view, constant, pool)?;
            self.extents[index] = extent;
        }
        Ok(extent)
    }
}

pub(super) fn operands<'a>(constant: &'a Constant, pool: &'a Constants) -> &'a [Value] {
    match &constant.kind {
        ConstantKind::Aggregate(span)
        | ConstantKind::PtrAuth(span)
        | ConstantKind::Expression { operands: span, .. } => span.of(&pool.operands),
        ConstantKind::Splat(lane) => std::slice::from_ref(lane),
        _ => &[],
    }
}

#[inline]
fn not_asm(view: View, value: Value) -> Result<()> {
    let is_asm = matches!(view.constant(value), Some((Constant { kind: ConstantKind::InlineAsm(_), .. }, _)));
    require(!is_asm, "inline assembly can only be called")
}

fn shape(view: View, constant: &Constant, pool: &Constants) -> Result<()> {
    let (ty, operands) = (constant.ty, operands(constant, pool));
    value_type(view, ty)?;
    match constant.kind {
        ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => Ok(()),
        ConstantKind::Bits(_) | ConstantKind::Wide(_) => {
            require_kind(view, "a number", ty, ty.is_int() || ty.is_float(), "an integer or floating-point")
        }
        ConstantKind::Data(bytes) => {
            let element = view.module.types.array_parts(ty).map_or(ty.scalar(), |parts| parts.0);
            member_count(view, ty, (bytes.len / (element.bits() / 8).max(1)) as usize)
        }
        ConstantKind::Aggregate(_) => aggregate(view, ty, operands),
        ConstantKind::Splat(lane) => {
            require_kind(view, "a splat", ty, ty.is_vector(), "a vector")?;
            require_type(view, "the lane of a splat", view.type_of(lane), ty.scalar())
        }
        ConstantKind::Expression { opcode, detail, flags, element, .. } => expression(
            view,
            &Instruction::new(opcode, ty, 0).with_detail(detail).with_element(element),
            flags,
            operands,
        ),
        ConstantKind::BlockAddress { function, block } => {
            require(block.0 != 0, "the entry block's address cannot be taken")?;
            require(view.module[function].as_function().is_some_and(|it| it.has_body), "'blockaddress' needs a body")?;
            stands_for(view, ty, function)
        }
        ConstantKind::DsoLocalEquivalent(global) | ConstantKind::NoCfi(global) => stands_for(view, ty, global),
        ConstantKind::PtrAuth(_) => {
            require((2..=5).contains(&operands.len()), "'ptrauth' takes two to five operands")?;
            let mut expected = operands.iter().zip([ty, Type::I32, Type::I64]);
            expected.try_for_each(|(&operand, ty)| {
                require_type(view, "an operand of 'ptrauth'", view.type_of(operand), ty)
            })?;
            require_pointer(view, "a signed pointer", ty)
        }
        ConstantKind::InlineAsm(_) | ConstantKind::Runtime(_) | ConstantKind::Intrinsic(_) => {
            require_pointer(view, "a callee", ty)
        }
    }
}

fn stands_for(view: View, ty: Type, global: GlobalId) -> Result<()> {
    require_type(view, "an address", ty, view.module[global].pointer_type)
}

fn member_count(view: View, ty: Type, count: usize) -> Result<()> {
    let has_members = ty.is_aggregate() || ty.is_vector() && !ty.is_scalable();
    ensure!(
        has_members && view.module.types.member_count(ty) == count as u64,
        "a constant of type '{}' cannot have {count} members",
        print::ty(view.module, ty)
    );
    Ok(())
}

fn aggregate(view: View, ty: Type, members: &[Value]) -> Result<()> {
    member_count(view, ty, members.len())?;
    let (fields, element) = (view.module.types.fields(ty), view.module.types.member(ty, 0).unwrap_or_default());
    members.iter().enumerate().try_for_each(|(index, &member)| {
        require_type(
            view,
            "a member of a constant",
            view.type_of(member),
            fields.get(index).copied().unwrap_or(element),
        )
    })
}

fn expression(view: View, shape: &Instruction, flags: Flags, operands: &[Value]) -> Result<()> {
    use Opcode::*;
    let opcode = shape.opcode;
    let is_pure = opcode.is_binary()
        || opcode.is_cast()
        || matches!(opcode, FNeg | GetElementPtr | ICmp | FCmp | Select)
        || (ExtractElement..=InsertValue).contains(&opcode);
    ensure!(is_pure, "'{}' cannot be a constant", opcode.name());
    let bounds = if opcode == GetElementPtr && flags.contains(Flags::IN_RANGE) { 2 } else { 0 };
    operations::check(view, shape, &operands[..operands.len().saturating_sub(bounds)])
}
