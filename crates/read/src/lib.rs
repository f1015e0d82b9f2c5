//! lowr's readers for LLVM IR text and bitcode.
