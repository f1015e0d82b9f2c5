//! Turns the IR of LLVM 13 to 21 into today's.

pub mod attributes;
