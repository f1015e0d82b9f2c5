//! Register allocation, and the proof that an allocation is right.

mod check;
mod local;

pub use check::check;
pub use local::LocalAllocator;

#[cfg(test)]
mod tests;
