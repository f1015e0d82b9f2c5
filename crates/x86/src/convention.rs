//! The calling conventions: which registers carry arguments, which survive a call, and who frees the stack.

use lowr_codegen::Program;
use lowr_codegen::machine::{Register, RegisterSet};
use lowr_codegen::select::unknown_convention;
use lowr_ir::{CallingConvention, Result, ensure};

use crate::abi::GENERAL_ARGUMENTS;
use crate::registers::{
    CALLEE_SAVED, GENERAL, R8, R9, R11, R12, R13, R14, R15, RAX, RBP, RBX, RCX, RDI, RDX, RSI, VECTOR, xmm,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    SystemV,
    /// The callee frees its stack arguments, so that it can jump to a function that has more or fewer.
    Tail,
    Cold,
    PreserveMost,
    PreserveAll,
    PreserveNone,
    Windows,
    /// The registers of Haskell's abstract machine are the arguments. None goes on the stack, and none is preserved.
    Haskell,
}

impl Convention {
    #[inline]
    pub fn of(program: &Program, stated: CallingConvention, is_variadic: bool) -> Result<Convention> {
        Ok(match stated {
            CallingConvention::C | CallingConvention::X86_64_SYSV => Convention::SystemV,
            CallingConvention::FAST if !program.options.guarantees_tail_calls => Convention::SystemV,
            CallingConvention::FAST | CallingConvention::TAIL if is_variadic => Convention::SystemV,
            CallingConvention::FAST | CallingConvention::TAIL => Convention::Tail,
            CallingConvention::COLD => Convention::Cold,
            CallingConvention::PRESERVE_MOST => Convention::PreserveMost,
            CallingConvention::PRESERVE_ALL => Convention::PreserveAll,
            CallingConvention::PRESERVE_NONE => {
                ensure!(!is_variadic, "a variadic function with the convention 'preserve_nonecc' is not supported");
                Convention::PreserveNone
            }
            CallingConvention::WIN64 => Convention::Windows,
            CallingConvention::GHC => {
                ensure!(!is_variadic, "a function with the convention 'ghccc' cannot be variadic");
                Convention::Haskell
            }
            _ => return Err(unknown_convention(stated)),
        })
    }

    /// The general registers for arguments, in order.
    #[inline]
    pub fn general(self) -> &'static [Register] {
        const MANY: [Register; 12] = [R12, R13, R14, R15, RDI, RSI, RDX, RCX, R8, R9, R11, RAX];
        const HASKELL: [Register; 10] = [R13, RBP, R12, RBX, R14, RSI, RDI, R8, R9, R15];
        match self {
            Convention::PreserveNone => &MANY,
            Convention::Haskell => &HASKELL,
            Convention::Windows => &[RCX, RDX, R8, R9],
            _ => &GENERAL_ARGUMENTS,
        }
    }

    /// The registers that a call leaves as they were, unless they hold its result.
    #[inline]
    pub fn preserved(self) -> RegisterSet {
        match self {
            Convention::SystemV | Convention::Tail => CALLEE_SAVED,
            Convention::Cold => (GENERAL | VECTOR) - RAX,
            Convention::PreserveMost => GENERAL - R11,
            Convention::PreserveAll => (GENERAL | VECTOR) - R11,
            Convention::PreserveNone => RBP.into(),
            Convention::Haskell => RegisterSet::EMPTY,
            Convention::Windows => (6..16).map(xmm).fold(CALLEE_SAVED | RDI | RSI, |all, register| all | register),
        }
    }
}
