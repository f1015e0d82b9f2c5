//! lowr's readers for LLVM IR text and bitcode.

pub mod bitcode;
mod upgrade;
