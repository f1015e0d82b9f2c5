//! lowr's target-independent code generation pipeline.

pub mod legalise;
