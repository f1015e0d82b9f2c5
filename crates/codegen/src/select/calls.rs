//! Arguments and results as a calling convention sees them: one part for each register's worth.

use lowr_ir::{
    Align, AttributeKind, AttributeSet, Call, CallingConvention, ConstantKind, Error, GlobalId, Layout, Module, Result,
    Type, Value, bail, ensure,
};
use smallvec::SmallVec;

use super::{Part, Select, Selector};
use crate::Goal;
use crate::machine::{Anchor, Register};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Plain,
    ZeroExtended,
    SignExtended,
    /// A half of an `i128`, which conventions keep together.
    LowHalf,
    HighHalf,
    /// The part is a pointer, and a copy of what it points to is passed.
    Copied(Layout),
    /// The address that the result goes to.
    ResultPointer,
    /// The static chain of a nested function.
    Nest,
}

#[derive(Clone, Copy)]
pub struct AbiPart {
    pub part: Part,
    pub passing: Passing,
    /// Which argument it belongs to, and which of that one's parts it is.
    pub argument: u32,
    pub index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Register(Register),
    /// This far above the stack pointer at the call.
    Stack(u64),
}

/// The part of the stack that a call's arguments take.
#[derive(Clone, Copy, Default)]
pub struct StackArea {
    pub size: u64,
    pub align: Align,
}

impl StackArea {
    /// Each argument takes whole words.
    pub fn place(&mut self, layout: Layout) -> Location {
        const WORD: Align = Align::new(8);
        let offset = layout.align.max(WORD).round_up(self.size);
        // Past the frame's limit the exact size no longer matters, as the function is refused.
        self.size = WORD.round_up(offset + layout.size).min(u32::MAX.into());
        self.align = self.align.max(layout.align);
        Location::Stack(offset)
    }
}

pub type AbiParts = SmallVec<[AbiPart; 6]>;

/// The attributes that change how an argument is passed, in ways that no target here follows.
const UNSUPPORTED: [AttributeKind; 5] = [
    AttributeKind::InAlloca,
    AttributeKind::Preallocated,
    AttributeKind::SwiftSelf,
    AttributeKind::SwiftError,
    AttributeKind::SwiftAsync,
];

/// The operand bundles that ask for code. The others only speak to the optimiser.
const BUNDLES_WITH_CODE: [&str; 9] = [
    "cfguardtarget",
    "clang.arc.attachedcall",
    "deopt",
    "funclet",
    "gc-live",
    "gc-transition",
    "kcfi",
    "preallocated",
    "ptrauth",
];

#[cold]
pub fn unknown_convention(stated: CallingConvention) -> Error {
    Error::new(match stated.name() {
        Some(name) => format!("the calling convention '{name}' is not supported"),
        None => format!("calling convention {} is not supported", stated.0),
    })
}

/// Refuses a call that is left to an intrinsic, or that the input forbids.
#[inline]
pub fn check_callee(module: &Module, id: GlobalId, goal: Goal) -> Result<()> {
    let name = || module[id].name.escape_ascii();
    ensure!(!module[id].is_intrinsic(), "the intrinsic '{}' is not supported", name());
    // Unoptimised code may still hold a call that can never run.
    if goal != Goal::Quick
        && let Some(reason) = module.function_attributes(id).string("dontcall-error")
    {
        bail!("call to '{}' declared with the 'error' attribute: {}", name(), String::from_utf8_lossy(reason));
    }
    Ok(())
}

impl<T: Select> Selector<'_, T> {
    #[inline]
    pub fn own_convention(&self) -> CallingConvention {
        self.view.module[self.view.function.global].as_function().map(|header| header.convention).unwrap_or_default()
    }

    /// The type that the function's result travels as.
    #[inline]
    pub fn returned_type(&self) -> Type {
        self.view.function.carried_result.unwrap_or(self.view.signature().result)
    }

    /// The symbol of a direct call, and whether it asks to be called through the global offset table.
    #[inline]
    pub fn callee_symbol(&mut self, callee: Value) -> Result<Option<(Anchor, bool)>> {
        let module = self.view.module;
        if let Some(id) = callee.as_global().filter(|&id| module[id].thread_local.is_none()) {
            check_callee(module, id, self.goal)?;
            return Ok(Some((Anchor::Global(id), module.function_attributes(id).has(AttributeKind::NonLazyBind))));
        }
        Ok(match self.view.constant(callee).map(|(constant, _)| constant.kind) {
            Some(ConstantKind::Runtime(name)) => Some((self.machine.runtime(name), self.program.avoids_plt)),
            _ => None,
        })
    }

    /// Of the function's own arguments.
    pub fn parameter_parts(&self) -> Result<AbiParts> {
        let (module, function) = (self.view.module, self.view.function);
        let list = module.attribute_list(function.global);
        let mut parts = AbiParts::new();
        for id in function.arguments() {
            let attributes = module.attributes.parameter(list, id.index());
            self.add_abi_parts(function[id].ty, id.0, [attributes; 2], &mut parts)?;
        }
        Ok(parts)
    }

    #[inline(always)]
    pub fn argument_parts(&self, call: Call) -> Result<AbiParts> {
        for bundle in call.site.bundles.of(&self.view.function.bundles) {
            let tag = self.view.module.words.get(bundle.tag);
            if let Some(tag) = BUNDLES_WITH_CODE.into_iter().find(|known| *known.as_bytes() == **tag) {
                bail!("the operand bundle \"{tag}\" is not supported");
            }
        }
        let lists = [call.site.attributes, self.view.callee_attributes(call)];
        let mut parts = AbiParts::new();
        for (index, &argument) in call.arguments.iter().enumerate() {
            let attributes = lists.map(|list| self.view.module.attributes.parameter(list, index));
            self.add_abi_parts(self.view.type_of(argument), index as u32, attributes, &mut parts)?;
        }
        Ok(parts)
    }

    /// Of a value that the function returns.
    pub fn return_parts(&self, value: Value) -> Result<AbiParts> {
        let module = self.view.module;
        let list = module.attribute_list(self.view.function.global);
        let mut parts = AbiParts::new();
        self.add_abi_parts(self.view.type_of(value), 0, [module.attributes.result(list); 2], &mut parts)?;
        Ok(parts)
    }

    #[inline(always)]
    fn add_abi_parts(
        &self,
        ty: Type,
        argument: u32,
        attributes: [&AttributeSet; 2],
        parts: &mut AbiParts,
    ) -> Result<()> {
        let passing = self.passing(attributes)?;
        if let Some(class) = self.target.class(ty) {
            parts.push(AbiPart { part: Part::only(ty, class), passing, argument, index: 0 });
            return Ok(());
        }
        parts.extend((0..).zip(self.parts(ty)?).map(|(index, part)| {
            let half = if index == 0 { Passing::LowHalf } else { Passing::HighHalf };
            AbiPart { part, passing: if ty == Type::I128 { half } else { Passing::Plain }, argument, index }
        }));
        Ok(())
    }

    #[inline]
    fn passing(&self, [first, second]: [&AttributeSet; 2]) -> Result<Passing> {
        let has = |kind| first.has(kind) | second.has(kind);
        if let Some(kind) = UNSUPPORTED.into_iter().find(|&kind| has(kind)) {
            bail!("the attribute '{}' is not supported", kind.name());
        }
        Ok(if has(AttributeKind::ZeroExt) {
            Passing::ZeroExtended
        } else if has(AttributeKind::SignExt) {
            Passing::SignExtended
        } else if has(AttributeKind::ByVal) {
            let ty = first.ty(AttributeKind::ByVal).or(second.ty(AttributeKind::ByVal)).unwrap_or(Type::VOID);
            let natural = self.view.module.sized(ty)?;
            let stated = [AttributeKind::AlignStack, AttributeKind::Align]
                .into_iter()
                .find_map(|it| first.int(it).or(second.int(it)));
            Passing::Copied(Layout { align: stated.map_or(Ok(natural.align), Align::checked)?, ..natural })
        } else if has(AttributeKind::StructRet) {
            Passing::ResultPointer
        } else if has(AttributeKind::Nest) {
            Passing::Nest
        } else {
            Passing::Plain
        })
    }
}
