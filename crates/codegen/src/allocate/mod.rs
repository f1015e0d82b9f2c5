//! Register allocation, and the proof that an allocation is right.

mod check;
mod global;
mod local;
pub mod ranges;

pub use check::check;
pub use global::GlobalAllocator;
pub use local::LocalAllocator;

#[cfg(test)]
mod tests;
