//! Attributes of older versions, as those that replaced them.

use lowr_ir::{Attribute, AttributeKind};

/// In the payload of `memory`: the bit for reading, and that for writing, in each of the six kinds of location.
const READS: u64 = 0x555;
const WRITES: u64 = READS << 1;
const ARGUMENTS: u64 = 0b11;
const INACCESSIBLE: u64 = 0b1111_0000_1100;

/// An attribute that LLVM 22 no longer has.
#[derive(Clone, Copy)]
pub enum OldAttribute {
    NoCapture,
    ArgumentMemoryOnly,
    InaccessibleMemoryOnly,
    InaccessibleOrArgumentMemoryOnly,
}

impl OldAttribute {
    pub fn from_code(code: u64) -> Option<Self> {
        match code {
            11 => Some(Self::NoCapture),
            45 => Some(Self::ArgumentMemoryOnly),
            49 => Some(Self::InaccessibleMemoryOnly),
            50 => Some(Self::InaccessibleOrArgumentMemoryOnly),
            _ => None,
        }
    }

    pub fn from_name(name: &[u8]) -> Option<Self> {
        match name {
            b"nocapture" => Some(Self::NoCapture),
            b"argmemonly" => Some(Self::ArgumentMemoryOnly),
            b"inaccessiblememonly" => Some(Self::InaccessibleMemoryOnly),
            b"inaccessiblemem_or_argmemonly" => Some(Self::InaccessibleOrArgumentMemoryOnly),
            _ => None,
        }
    }

    pub fn upgraded(self) -> Attribute {
        match self {
            Self::NoCapture => Attribute::Integer(AttributeKind::Captures, 0),
            Self::ArgumentMemoryOnly => Attribute::Integer(AttributeKind::Memory, ARGUMENTS),
            Self::InaccessibleMemoryOnly => Attribute::Integer(AttributeKind::Memory, INACCESSIBLE),
            Self::InaccessibleOrArgumentMemoryOnly => {
                Attribute::Integer(AttributeKind::Memory, ARGUMENTS | INACCESSIBLE)
            }
        }
    }
}

/// Makes one `memory` of all that a function's attributes say about memory.
pub fn fold_memory_effects(attributes: &mut Vec<Attribute>) {
    let mut folded = None;
    attributes.retain(|attribute| {
        let effects = match *attribute {
            Attribute::Flag(AttributeKind::ReadNone) => 0,
            Attribute::Flag(AttributeKind::ReadOnly) => READS,
            Attribute::Flag(AttributeKind::WriteOnly) => WRITES,
            Attribute::Integer(AttributeKind::Memory, effects) => effects,
            _ => return true,
        };
        folded = Some(folded.unwrap_or(u64::MAX) & effects);
        false
    });
    attributes.extend(folded.map(|effects| Attribute::Integer(AttributeKind::Memory, effects)));
}

/// Before LLVM 21, `memory` knew three kinds of location. Those added since were part of the last one.
pub fn widen_memory_effects(old: u64) -> u64 {
    old & 0b1111 | ((old >> 4 & 0b11) * (READS & !0b1111))
}
