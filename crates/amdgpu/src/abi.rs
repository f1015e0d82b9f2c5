//! Where arguments and results go. Each is cut into dwords first.

use crate::attributes::Convention;
use crate::registers::{Registers, SCALAR_COUNT, VECTOR_COUNT, scalars, vectors};

/// A result with more is written to memory, whose address comes before the arguments.
pub const MOST_RESULT_DWORDS: usize = 32;
/// The next one holds the work-item's number.
const ARGUMENT_VECTORS: u32 = 31;
/// The scalars between these hold the other [inputs](crate::attributes::Input).
const ARGUMENT_SCALARS: [std::ops::Range<u32>; 2] = [0..4, 16..30];

#[derive(Clone, Copy)]
pub enum Spot {
    Register(Registers),
    /// From the caller's stack pointer.
    Stack(u32),
}

pub struct Assigner {
    convention: Convention,
    scalar_count: u32,
    vector_count: u32,
    pub stack_size: u32,
}

impl Assigner {
    pub fn new(convention: Convention) -> Assigner {
        Assigner { convention, scalar_count: 0, vector_count: 0, stack_size: 0 }
    }

    /// `is_scalar` is for an `inreg` argument.
    pub fn next(&mut self, is_scalar: bool) -> Spot {
        let (scalar, vector_limit) = match self.convention {
            Convention::Function => {
                (ARGUMENT_SCALARS.into_iter().flatten().nth(self.scalar_count as usize), ARGUMENT_VECTORS)
            }
            _ => (Some(self.scalar_count).filter(|&it| it < SCALAR_COUNT), VECTOR_COUNT),
        };
        if let Some(number) = scalar.filter(|_| is_scalar) {
            self.scalar_count += 1;
            return Spot::Register(scalars(number, 1));
        }
        if self.vector_count < vector_limit {
            self.vector_count += 1;
            return Spot::Register(vectors(self.vector_count - 1, 1));
        }
        Spot::Stack(self.on_stack(4, 4))
    }

    pub fn on_stack(&mut self, size: u32, align: u32) -> u32 {
        let offset = self.stack_size.next_multiple_of(align.max(4));
        self.stack_size = offset + size.next_multiple_of(4);
        offset
    }
}
