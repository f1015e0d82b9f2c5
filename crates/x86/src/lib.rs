//! lowr's x86-64 target.
