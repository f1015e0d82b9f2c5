//! Where the AAPCS64, as LLVM applies it to IR types, puts arguments and results; and the conventions that vary it.

use lowr_codegen::Program;
use lowr_codegen::machine::{Register, RegisterSet};
use lowr_codegen::select::{AbiPart, Location, Part, Passing, StackArea};
use lowr_ir::{Align, CallingConvention, Layout, Result, Type, ensure};
use smallvec::SmallVec;

use crate::instructions::Size;
use crate::registers::{CALLEE_SAVED, FP, is_general, run, v, x};

/// How many registers of each kind carry arguments, and results.
pub const ARGUMENT_REGISTERS: u8 = 8;
pub const RESULT_POINTER: Register = x(8);
pub const STACK_ALIGN: Align = Align::new(16);

pub const STATIC_CHAIN: Register = x(15);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    Standard,
    /// The callee frees its stack arguments, so that it can jump to a function that has more or fewer.
    Tail,
    PreserveMost,
    PreserveAll,
    PreserveNone,
    Vector,
}

impl Convention {
    #[inline]
    pub fn of(program: &Program, stated: CallingConvention, is_variadic: bool) -> Result<Convention> {
        const VECTOR_CALL: CallingConvention = CallingConvention(97);
        Ok(match stated {
            CallingConvention::C | CallingConvention::COLD => Convention::Standard,
            CallingConvention::FAST if !program.options.guarantees_tail_calls => Convention::Standard,
            CallingConvention::FAST | CallingConvention::TAIL => {
                if is_variadic {
                    Convention::Standard
                } else {
                    Convention::Tail
                }
            }
            CallingConvention::PRESERVE_MOST => Convention::PreserveMost,
            CallingConvention::PRESERVE_ALL => Convention::PreserveAll,
            CallingConvention::PRESERVE_NONE => {
                ensure!(!is_variadic, "a variadic function with the convention 'preserve_nonecc' is not supported");
                Convention::PreserveNone
            }
            VECTOR_CALL => Convention::Vector,
            _ => return Err(lowr_codegen::select::unknown_convention(stated)),
        })
    }

    /// The numbers of the general registers for arguments, in order.
    #[inline]
    pub fn general(self) -> &'static [u8] {
        match self {
            Convention::PreserveNone => {
                &[20, 21, 22, 23, 24, 25, 26, 27, 28, 0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 9]
            }
            _ => &[0, 1, 2, 3, 4, 5, 6, 7],
        }
    }

    /// The registers that a call leaves as they were. Any vector register beyond the usual is preserved whole, and
    /// then so are those.
    #[inline]
    pub fn preserved(self) -> RegisterSet {
        match self {
            Convention::Standard | Convention::Tail => CALLEE_SAVED,
            Convention::PreserveMost => CALLEE_SAVED | run(x(9), x(15)),
            Convention::PreserveAll => CALLEE_SAVED | run(x(9), x(15)) | run(v(8), v(31)),
            Convention::PreserveNone => FP.into(),
            Convention::Vector => CALLEE_SAVED | run(v(8), v(23)),
        }
    }
}

/// The places of one call's arguments.
pub struct Arguments {
    pub convention: Convention,
    /// By part.
    pub locations: SmallVec<[Location; 8]>,
    pub general_count: u8,
    pub simd_count: u8,
    pub stack: StackArea,
}

impl Arguments {
    /// `array_align` says whether an argument is an array, by giving the alignment that it has on the stack.
    #[inline]
    pub fn place(convention: Convention, parts: &[AbiPart], array_align: impl Fn(u32) -> Option<Align>) -> Arguments {
        let mut places = Arguments {
            convention,
            locations: SmallVec::new(),
            general_count: 0,
            simd_count: 0,
            stack: StackArea::default(),
        };
        for argument in parts.chunk_by(|one, next| one.argument == next.argument) {
            match argument {
                [only] => places.place_part(only),
                _ => match array_align(argument[0].argument).filter(|_| is_homogeneous(argument)) {
                    Some(align) => places.place_together(argument, align.min(STACK_ALIGN)),
                    None => argument.iter().for_each(|part| places.place_part(part)),
                },
            }
        }
        places
    }

    /// How much of the stack the caller sets aside.
    #[inline]
    pub fn area(&self) -> u64 {
        STACK_ALIGN.round_up(self.stack.size)
    }

    /// How much of it the callee frees.
    #[inline]
    pub fn freed(&self) -> u64 {
        if self.convention == Convention::Tail { self.area() } else { 0 }
    }

    #[inline]
    fn place_part(&mut self, argument: &AbiPart) {
        if argument.part.starts_wide {
            self.general_count = self.general_count.next_multiple_of(2);
        }
        let location = match argument.passing {
            Passing::Nest => Location::Register(STATIC_CHAIN),
            Passing::ResultPointer => Location::Register(RESULT_POINTER),
            Passing::Copied(layout) => self.stack.place(Layout { size: layout.size.max(1), ..layout }),
            _ => self.next_register(argument.part).map_or_else(
                || {
                    self.stack.place(Layout {
                        size: bytes(argument.part),
                        align: if argument.part.starts_wide { STACK_ALIGN } else { Align::new(bytes(argument.part)) },
                    })
                },
                Location::Register,
            ),
        };
        self.locations.push(location);
    }

    /// All in registers; or else packed on the stack, and then no later argument gets a register of that kind.
    fn place_together(&mut self, parts: &[AbiPart], align: Align) {
        let (count, limit) = match is_general(parts[0].part.class) {
            true => (&mut self.general_count, self.convention.general().len()),
            false => (&mut self.simd_count, ARGUMENT_REGISTERS.into()),
        };
        if usize::from(*count) + parts.len() <= limit {
            return parts.iter().for_each(|part| self.place_part(part));
        }
        *count = limit as u8;
        let each = bytes(parts[0].part);
        if let Location::Stack(start) = self.stack.place(Layout { size: each * parts.len() as u64, align }) {
            self.locations.extend((0..parts.len() as u64).map(|index| Location::Stack(start + index * each)));
        }
    }

    #[inline]
    fn next_register(&mut self, part: Part) -> Option<Register> {
        if is_general(part.class) {
            let number = self.convention.general().get(usize::from(self.general_count))?;
            self.general_count += 1;
            return Some(x(*number));
        }
        (self.simd_count < ARGUMENT_REGISTERS).then(|| {
            self.simd_count += 1;
            v(self.simd_count - 1)
        })
    }
}

fn bytes(part: Part) -> u64 {
    (Size::of(part.ty).entire().bits() / 8).into()
}

/// An array of narrower integers is passed as its members would be.
fn is_homogeneous(parts: &[AbiPart]) -> bool {
    let ty = |part: &AbiPart| if part.part.ty.is_ptr() { Type::I64 } else { part.part.ty };
    parts.iter().all(|part| ty(part) == ty(&parts[0]) && !part.part.starts_wide)
        && (ty(&parts[0]) == Type::I64 || !is_general(parts[0].part.class))
}

/// The register of each part of a result. If they do not all fit, the caller passes the address of some memory.
#[inline]
pub fn result_registers(parts: impl Iterator<Item = Part>) -> Option<SmallVec<[Register; 8]>> {
    let mut places = Arguments::place(Convention::Standard, &[], |_| None);
    parts.map(|part| places.next_register(part)).collect()
}
