//! What each of x86's own intrinsics is: one instruction, and where its arguments and its result go.
//!
//! A signature is not written out. It follows from the kinds of lanes and the sizes of the instruction's operands.

mod table;

use lowr_ir::{Module, Result, TargetIntrinsic, Type, Types, bail, print};
use smallvec::SmallVec;

use self::table::ENTRIES;
use crate::instructions::{Condition, Encoding, Modifier, Op, Spec, Traits, Width};

const MOST_ARGUMENTS: usize = 7;

/// What becomes of an argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It goes where the instruction table's operands of these letters do.
    V,
    H,
    W,
    L,
    I,
    /// Both `H` and `W`.
    Both,
    /// The address of the `rm` operand.
    M,
    /// A gather's or scatter's offsets from that address, and what they count in.
    Index,
    Scale,
    /// A shift's count, which need not be a constant.
    Count,
    /// The lanes to compute. The others are `Kept`, or as they are in an operand that the instruction overwrites.
    Mask,
    Kept,
    /// The lanes to compute. The others become zero.
    Zero,
    /// A rounding mode, or the suppression of exceptions.
    Round,
    /// Likewise, but only the form for 512 bits has it.
    Round512,
    /// The carry flag.
    Carry,
    Rax,
    Rcx,
    Rdx,
    Rdi,
    Xmm0,
}

/// A type, but for what the instruction's width decides.
#[derive(Clone, Copy, PartialEq)]
#[allow(non_camel_case_types, reason = "the manuals and the IR spell them so")]
pub(crate) enum Shape {
    /// Vectors, by the letters that mnemonics have for their lanes.
    b,
    w,
    d,
    q,
    ps,
    pd,
    /// A vector of `i1` and an integer, with a bit for each lane.
    k,
    m,
    k8,
    k16,
    k32,
    k64,
    i8,
    i16,
    i32,
    i64,
    f32,
    f64,
    ptr,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Nothing,
    /// Nothing, and no vector register keeps its value.
    Wipe,
    /// The instruction's first operand.
    Value(Shape),
    /// An `i32` that says whether a condition holds.
    Flag(Condition),
    /// What a comparison of strings leaves in the flags, in `ecx` and in `xmm0`.
    Search(Condition),
    Position,
    Matches,
    /// The carry flag and then the first operand.
    Carried(Shape),
    /// The first operand and then the carry flag.
    Random(Shape),
    /// `edx:eax`.
    Halves,
    HalvesAndRcx,
}

pub(crate) struct Entry {
    pub op: Op,
    widths: Traits,
    arguments: [Option<(Role, Shape)>; MOST_ARGUMENTS],
    pub outcome: Outcome,
}

impl Entry {
    const fn new(op: Op, widths: Traits, given: &[(Role, Shape)], outcome: Outcome) -> Entry {
        let (mut arguments, mut index) = ([None; MOST_ARGUMENTS], 0);
        while index < given.len() {
            arguments[index] = Some(given[index]);
            index += 1;
        }
        Entry { op, widths, arguments, outcome }
    }
}

/// A row of the table at one of its widths.
#[derive(Clone, Copy)]
pub struct Own {
    index: usize,
    pub(crate) width: Width,
}

impl From<TargetIntrinsic> for Own {
    fn from(claimed: TargetIntrinsic) -> Own {
        Own { index: usize::from(claimed.code >> 3), width: Width::from_code(claimed.code as u8 & 7) }
    }
}

impl Own {
    pub fn all() -> impl Iterator<Item = Own> {
        (0..ENTRIES.len()).flat_map(Own::of_row)
    }

    fn of_row(index: usize) -> impl Iterator<Item = Own> {
        let widths = Width::ALL.iter().filter(move |&&width| ENTRIES[index].widths.has_width(width));
        widths.map(move |&width| Own { index, width })
    }

    pub(crate) fn entry(self) -> &'static Entry {
        &ENTRIES[self.index]
    }

    /// Itself, and the other ways to do the same.
    pub(crate) fn alternatives(self) -> impl Iterator<Item = Own> {
        let key = |index: usize| (table::name(index), ENTRIES[index].outcome);
        let rows = (self.index..ENTRIES.len()).take_while(move |&index| key(index) == key(self.index));
        rows.flat_map(Own::of_row).filter(move |other| other.width == self.width)
    }

    /// Without the suffixes of an overloaded one.
    pub fn name(self) -> String {
        format!("llvm.x86.{}", table::name(self.index).trim_end_matches(".~").replace('*', self.bits()))
    }

    fn bits(self) -> &'static str {
        ["128", "256", "512"][(self.width as usize).saturating_sub(Width::Xmm as usize)]
    }

    pub(crate) fn has(self, role: Role) -> bool {
        self.arguments().any(|argument| argument.0 == role)
    }

    pub(crate) fn arguments(self) -> impl Iterator<Item = (Role, Shape)> {
        let all = self.entry().arguments.into_iter().flatten();
        all.filter(move |&(role, _)| role != Role::Round512 || self.width == Width::Zmm)
    }

    pub fn parameters(self) -> impl Iterator<Item = (Role, Type)> {
        self.arguments().map(move |(role, shape)| (role, self.type_of(shape, self.operand(role))))
    }

    pub fn result(self, types: &Types) -> Type {
        let own = |shape| self.type_of(shape, self.operand(Role::Kept));
        match self.entry().outcome {
            Outcome::Nothing | Outcome::Wipe => Type::VOID,
            Outcome::Value(shape) => own(shape),
            Outcome::Flag(_) | Outcome::Search(_) | Outcome::Position => Type::I32,
            Outcome::Matches => Type::vector(Type::I8, 16),
            Outcome::Carried(shape) => types.literal_struct(&[Type::I8, own(shape)], false),
            Outcome::Random(shape) => types.literal_struct(&[own(shape), Type::I32], false),
            Outcome::Halves => Type::I64,
            Outcome::HalvesAndRcx => types.literal_struct(&[Type::I64, Type::I32], false),
        }
    }

    /// Those that read the processor's state count too, so that they keep their places.
    pub fn has_side_effects(self) -> bool {
        use Outcome::*;
        matches!(self.entry().outcome, Nothing | Wipe | Random(_) | Halves) || self.arguments().next().is_none()
    }

    pub fn has_rounding_mode(self, mode: u64) -> bool {
        self.modifier(mode).is_some()
    }

    /// Mode 4 is the current one. From 8 on, exceptions are suppressed too.
    pub(crate) fn modifier(self, mode: u64) -> Option<Modifier> {
        let traits = self.entry().op.row().traits;
        match mode {
            4 => Some(Modifier::None),
            _ if self.width != Width::Zmm && traits.contains(Traits::Z) => None,
            8 | 12 if traits.contains(Traits::SUPPRESSES) => Some(Modifier::SuppressExceptions),
            8..=11 if traits.contains(Traits::ROUNDS) => {
                Some(Modifier::from_code(Modifier::RoundNearest as u8 + mode as u8 - 8))
            }
            _ => None,
        }
    }

    /// The one whose size an argument has. The result has that of [`Role::Kept`].
    pub(crate) fn operand(self, role: Role) -> Option<Spec> {
        let row = self.entry().op.row();
        match role {
            Role::V => row.reg,
            Role::H => row.vvvv,
            Role::W | Role::Both | Role::Index => row.rm,
            _ => row.operands(Encoding::Evex).next(),
        }
    }

    /// How many lanes the instruction works on.
    pub(crate) fn lanes(self) -> u32 {
        let result = if let Outcome::Value(shape) = self.entry().outcome { Some((Role::Kept, shape)) } else { None };
        let lanes = |(role, shape): (Role, Shape)| {
            Some(8 * self.operand(role)?.width(self.width).bytes() / shape.lane()?.bits())
        };
        self.arguments().chain(result).filter_map(lanes).min().unwrap_or(1)
    }

    fn type_of(self, shape: Shape, operand: Option<Spec>) -> Type {
        let mask = |lanes| Type::vector(Type::I1, lanes);
        match (shape, shape.lane()) {
            (_, Some(lane)) => {
                let width = operand.map_or(self.width, |operand| operand.register_width(self.width));
                Type::vector(lane, 8 * width.bytes() / lane.bits())
            }
            (Shape::k, _) => mask(self.lanes()),
            (Shape::m, _) => Type::int(self.lanes().max(8)),
            (Shape::k8 | Shape::k16 | Shape::k32 | Shape::k64, _) => mask(8 << (shape as u32 - Shape::k8 as u32)),
            _ => [Type::I8, Type::I16, Type::I32, Type::I64, Type::FLOAT, Type::DOUBLE, Type::PTR]
                [shape as usize - Shape::i8 as usize],
        }
    }

    fn signature(self, types: &Types) -> Type {
        let parameters: SmallVec<[Type; MOST_ARGUMENTS]> = self.parameters().map(|(_, ty)| ty).collect();
        types.function(self.result(types), &parameters, false)
    }
}

impl Shape {
    fn lane(self) -> Option<Type> {
        [Type::I8, Type::I16, Type::I32, Type::I64, Type::FLOAT, Type::DOUBLE].get(self as usize).copied()
    }
}

/// The one that a function stands for, given its name after `llvm.x86.`. To call any other is an error.
pub(crate) fn find(module: &Module, name: &[u8], ty: Type) -> Result<Option<TargetIntrinsic>> {
    let of_row = |index: usize| {
        let pattern = table::name(index);
        let stem = pattern.trim_end_matches(['*', '~']);
        name.strip_prefix(stem.as_bytes()).into_iter().flat_map(move |rest| {
            Own::of_row(index).filter(move |own| match &pattern[stem.len()..] {
                "*" => rest == own.bits().as_bytes(),
                "~" => rest.starts_with(b"v"),
                _ => rest.is_empty(),
            })
        })
    };
    let mut named = (0..ENTRIES.len()).flat_map(of_row).peekable();
    let Some(first) = named.peek().copied() else { return Ok(None) };
    let Some(own) = named.find(|own| own.signature(&module.types) == ty) else {
        bail!("the intrinsic '{}' cannot have the type '{}'", first.name(), print::ty(module, ty));
    };
    let code = (own.index as u16) << 3 | own.width as u16;
    Ok(Some(TargetIntrinsic { code, has_side_effects: own.has_side_effects() }))
}
