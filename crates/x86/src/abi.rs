//! Where the System V ABI, as LLVM applies it to IR types, puts arguments and results.

use lowr_codegen::machine::Register;
use lowr_codegen::select::{AbiPart, Part, Passing};
use lowr_ir::{Align, CallingConvention, Layout, Result, Type, ensure};
use smallvec::SmallVec;

use crate::registers::{FILE, R8, R9, R10, RAX, RCX, RDI, RDX, RSI, VECTOR_128, is_general, xmm};

pub const GENERAL_ARGUMENTS: [Register; 6] = [RDI, RSI, RDX, RCX, R8, R9];
pub const VECTOR_ARGUMENTS: u8 = 8;
pub const STACK_ALIGN: Align = Align::new(16);

const GENERAL_RESULTS: [Register; 3] = [RAX, RDX, RCX];
const X87_RESULTS: u8 = 2;
const STACK_UNIT: Align = Align::new(8);

pub fn check_convention(convention: CallingConvention) -> Result<()> {
    use CallingConvention as Convention;
    let is_known = matches!(convention, Convention::C | Convention::FAST | Convention::X86_64_SYSV);
    ensure!(is_known, "calling convention {} is not supported", convention.0);
    Ok(())
}

#[derive(Clone, Copy)]
pub enum Location {
    Register(Register),
    /// This far above the stack pointer at the call.
    Stack(u64),
}

/// Hands out the places of one call's arguments, in order.
pub struct Arguments {
    pub general_count: usize,
    pub vector_count: u8,
    pub stack_size: u64,
    pub stack_align: Align,
    is_variadic: bool,
    low_half_is_on_stack: bool,
}

impl Arguments {
    /// `has_result_pointer` says that a hidden argument comes first.
    pub fn new(is_variadic: bool, has_result_pointer: bool) -> Arguments {
        Arguments {
            general_count: has_result_pointer.into(),
            vector_count: 0,
            stack_size: 0,
            stack_align: STACK_ALIGN,
            is_variadic,
            low_half_is_on_stack: false,
        }
    }

    #[inline]
    pub fn place(&mut self, argument: &AbiPart) -> Location {
        let (part, left) = (argument.part, GENERAL_ARGUMENTS.len() - self.general_count);
        let word = Layout { size: 8, align: STACK_UNIT };
        match argument.passing {
            Passing::Nest => Location::Register(R10),
            Passing::Copied(layout) => self.on_stack(Layout { size: layout.size.max(1), ..layout }),
            Passing::LowHalf if left < 2 => {
                self.low_half_is_on_stack = true;
                self.on_stack(Layout { align: STACK_ALIGN, ..word })
            }
            Passing::HighHalf if std::mem::take(&mut self.low_half_is_on_stack) => self.on_stack(word),
            _ if is_general(part.class) && left == 0 => self.on_stack(word),
            _ if is_general(part.class) => {
                self.general_count += 1;
                Location::Register(GENERAL_ARGUMENTS[self.general_count - 1])
            }
            _ if self.takes_vector_register(part) => {
                self.vector_count += 1;
                Location::Register(xmm(self.vector_count - 1))
            }
            _ => {
                let size = FILE.class(part.class).spill.size;
                self.on_stack(Layout { size, align: Align::new(size) })
            }
        }
    }

    fn takes_vector_register(&self, part: Part) -> bool {
        let is_long = part.class.0 > VECTOR_128.0;
        part.ty != Type::X86_FP80 && self.vector_count < VECTOR_ARGUMENTS && !(is_long && self.is_variadic)
    }

    fn on_stack(&mut self, layout: Layout) -> Location {
        let offset = layout.align.max(STACK_UNIT).round_up(self.stack_size);
        // Past the frame's limit the exact size no longer matters, as the function is refused.
        self.stack_size = STACK_UNIT.round_up(offset + layout.size).min(u32::MAX.into());
        self.stack_align = self.stack_align.max(layout.align);
        Location::Stack(offset)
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
