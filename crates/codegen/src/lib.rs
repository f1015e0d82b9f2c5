//! lowr's target-independent code generation pipeline.
