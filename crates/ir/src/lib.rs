//! LLVM IR in a compact form, with its printer and verifier. Knows no target.
//!
//! A [`Module`] holds types, globals and attributes. Bodies and metadata stay in the input until a [`Decoder`] is
//! asked for them, and each [`Function`] is a few flat arrays that a worker reuses for the next one.

pub mod attributes;
mod constants;
mod control_flow;
mod dominators;
mod edit;
mod error;
mod function;
mod instruction;
pub mod intern;
pub mod intrinsics;
mod layout;
pub mod limits;
mod loops;
pub mod metadata;
mod module;
pub mod print;
mod source;
mod span;
pub mod spelling;
mod type_set;
mod types;
mod value;
pub mod verify;
mod view;

pub use attributes::{Attribute, AttributeKind, AttributeListId, AttributeSet, Attributes};
pub use constants::{Constant, ConstantKind, Constants, InlineAsm, extended_byte};
pub use control_flow::{ControlFlow, Graph};
pub use dominators::Dominators;
pub use edit::{Edit, Editor};
pub use error::{Error, Result};
pub use function::{Bundle, CallSite, DebugRecord, DebugRecordKind, Function, MetadataOperand, Notes};
pub use instruction::{
    Access, AtomicOp, Flags, FloatPredicate, Instruction, IntPredicate, Opcode, Ordering, SyncScope,
};
pub use intrinsics::{Intrinsic, TargetIntrinsic};
pub use layout::{Align, DataLayout, Layout};
pub use loops::{Loop, LoopId, Loops};
pub use module::*;
pub use source::{Decoder, MetadataId, Source};
pub use span::Span;
pub use type_set::TypeSet;
pub use types::{Signature, StructType, TargetType, Type, TypeKind, Types};
pub use value::{Block, GlobalId, InstructionId, Value, ValueKind};
pub use view::{Call, View};
