//! lowr's form of LLVM IR, with its printer and verifier.
