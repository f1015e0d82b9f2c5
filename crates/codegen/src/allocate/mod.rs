//! Register allocation, and the proof that an allocation is right.

mod check;
mod global;
mod local;
pub mod ranges;
mod sorted_set;

pub use check::check;
pub use global::GlobalAllocator;
pub use local::LocalAllocator;
pub use sorted_set::SortedSet;

#[cfg(test)]
mod tests;
