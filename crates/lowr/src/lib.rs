//! A fast code generator for LLVM IR that takes the place of llc.
