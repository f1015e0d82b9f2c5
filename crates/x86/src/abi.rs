//! Where a calling convention, as LLVM applies it to IR types, puts arguments and results.

use lowr_codegen::Program;
use lowr_codegen::machine::{Register, RegisterSet};
pub use lowr_codegen::select::Location;
use lowr_codegen::select::{AbiPart, Part, Passing, StackArea, unknown_convention};
use lowr_ir::{Align, CallingConvention, Layout, Result, Type, ensure};
use smallvec::SmallVec;

use crate::registers::{
    CALLEE_SAVED, FILE, GENERAL, R8, R9, R10, R11, R12, R13, R14, R15, RAX, RBP, RBX, RCX, RDI, RDX, RSI, VECTOR,
    VECTOR_128, is_general, xmm,
};

pub const GENERAL_ARGUMENTS: [Register; 6] = [RDI, RSI, RDX, RCX, R8, R9];
pub const VECTOR_ARGUMENTS: u8 = 8;
pub const STACK_ALIGN: Align = Align::new(16);

const GENERAL_RESULTS: [Register; 3] = [RAX, RDX, RCX];
/// From `xmm1` on.
const HASKELL_VECTORS: u8 = 6;
const X87_RESULTS: u8 = 2;
const STACK_UNIT: Align = Align::new(8);
const WORD: Layout = Layout { size: 8, align: STACK_UNIT };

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

/// Hands out the places of one call's arguments, in order.
pub struct Arguments {
    pub convention: Convention,
    /// The general registers that are handed out.
    pub general: RegisterSet,
    pub vector_count: u8,
    /// On Windows each argument has a word here, even one that travels in a register.
    pub stack: StackArea,
    pub is_variadic: bool,
    has_chain: bool,
    low_half_is_on_stack: bool,
}

impl Arguments {
    /// `has_result_pointer` says that a hidden argument comes first.
    #[inline]
    pub fn new(convention: Convention, is_variadic: bool, has_result_pointer: bool) -> Arguments {
        Arguments {
            convention,
            general: if has_result_pointer { convention.general()[0].into() } else { RegisterSet::EMPTY },
            vector_count: 0,
            stack: StackArea {
                size: if has_result_pointer && convention == Convention::Windows { 8 } else { 0 },
                align: STACK_ALIGN,
            },
            is_variadic,
            has_chain: false,
            low_half_is_on_stack: false,
        }
    }

    /// How much of the stack the caller sets aside for the arguments so far.
    #[inline]
    pub fn area(&self) -> u64 {
        match self.convention {
            Convention::Windows => self.stack.size.max(8 * self.convention.general().len() as u64),
            // Any two of these sizes differ by a multiple of the stack's alignment.
            Convention::Tail => STACK_ALIGN.round_up(self.stack.size + 8) - 8,
            _ => self.stack.size,
        }
    }

    /// How much of it the callee frees.
    pub fn freed(&self) -> u64 {
        if self.convention == Convention::Tail { self.area() } else { 0 }
    }

    /// Whether the call relies on `r10` or `r11`, which the dynamic linker overwrites when it binds a function lazily.
    #[inline]
    pub fn avoids_plt(&self) -> bool {
        self.has_chain
            || !matches!(
                self.convention,
                Convention::SystemV | Convention::Tail | Convention::Windows | Convention::Haskell
            )
    }

    /// Whether what is passed is the address of a copy.
    #[inline]
    pub fn is_by_address(&self, argument: &AbiPart) -> bool {
        self.convention == Convention::Windows
            && (matches!(argument.passing, Passing::Copied(_)) || argument.part.class.0 >= VECTOR_128.0)
    }

    #[inline]
    pub fn place(&mut self, argument: &AbiPart) -> Location {
        match (argument.passing, self.convention) {
            (Passing::Nest, _) => {
                self.has_chain = true;
                Location::Register(R10)
            }
            (_, Convention::Windows) => self.by_position(argument),
            (Passing::Copied(layout), _) => self.stack.place(Layout { size: layout.size.max(1), ..layout }),
            (_, Convention::PreserveNone) if is_general(argument.part.class) => {
                let is_narrow = matches!(argument.part.ty, Type::I1 | Type::I8 | Type::I16);
                self.in_general(if is_narrow { &GENERAL_ARGUMENTS } else { self.convention.general() })
            }
            (_, Convention::Haskell) => self.for_haskell(argument.part),
            (Passing::LowHalf, _) if self.general.contains(R8) => {
                self.low_half_is_on_stack = true;
                self.stack.place(Layout { align: STACK_ALIGN, ..WORD })
            }
            (Passing::HighHalf, _) if std::mem::take(&mut self.low_half_is_on_stack) => self.stack.place(WORD),
            _ if is_general(argument.part.class) => self.in_general(&GENERAL_ARGUMENTS),
            _ if self.takes_vector_register(argument.part) => {
                self.vector_count += 1;
                Location::Register(xmm(self.vector_count - 1))
            }
            _ => {
                let size = FILE.class(argument.part.class).spill.size;
                self.stack.place(Layout { size, align: Align::new(size) })
            }
        }
    }

    #[inline]
    fn in_general(&mut self, registers: &[Register]) -> Location {
        let Some(&register) = registers.iter().find(|&&it| !self.general.contains(it)) else {
            return self.stack.place(WORD);
        };
        self.general |= register;
        Location::Register(register)
    }

    fn for_haskell(&mut self, part: Part) -> Location {
        if is_general(part.class) {
            return self.in_general(self.convention.general());
        }
        self.vector_count = self.vector_count.saturating_add(1);
        let fits = self.vector_count <= HASKELL_VECTORS && part.ty != Type::X86_FP80;
        if fits { Location::Register(xmm(self.vector_count)) } else { self.stack.place(WORD) }
    }

    fn by_position(&mut self, argument: &AbiPart) -> Location {
        let (position, on_stack) = (self.stack.size as usize / 8, self.stack.place(WORD));
        let Some(&general) = self.convention.general().get(position) else { return on_stack };
        self.general |= general;
        let is_float = !is_general(argument.part.class) && !self.is_by_address(argument);
        Location::Register(if is_float { xmm(position as u8) } else { general })
    }

    fn takes_vector_register(&self, part: Part) -> bool {
        let is_long = part.class.0 > VECTOR_128.0;
        part.ty != Type::X86_FP80 && self.vector_count < VECTOR_ARGUMENTS && !(is_long && self.is_variadic)
    }
}

/// The register of each part of a result, with `None` for the x87 stack. If they do not all fit, there is no answer,
/// and the caller passes the address of some memory for the result.
pub fn result_registers(parts: impl Iterator<Item = Part>) -> Option<SmallVec<[Option<Register>; 4]>> {
    let (mut general, mut vectors, mut x87) = (GENERAL_RESULTS.into_iter(), 0, 0);
    let place = |part: Part| {
        let (vector_limit, may_use_x87) = match part.ty {
            _ if is_general(part.class) => return general.next().map(Some),
            Type::X86_FP80 => (0, true),
            Type::FLOAT | Type::DOUBLE => (2, true),
            Type::FP128 => (2, false),
            _ => (4, false),
        };
        if vectors < vector_limit {
            vectors += 1;
            return Some(Some(xmm(vectors - 1)));
        }
        x87 += 1;
        (may_use_x87 && x87 <= X87_RESULTS).then_some(None)
    };
    parts.map(place).collect()
}
