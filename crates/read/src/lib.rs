//! lowr's readers for LLVM IR text and bitcode.

mod bitcode;
mod text;
mod upgrade;

use lowr_ir::{Result, Source};

pub use self::bitcode::is_bitcode;

/// Reads the header of a module, whose format is told by its content. Bodies and metadata are decoded on demand.
pub fn read<'a>(bytes: &'a [u8]) -> Result<Box<dyn Source<'a> + 'a>> {
    let mut source = upgrade::upgraded(if is_bitcode(bytes) { bitcode::read(bytes) } else { text::read(bytes) }?);
    source.module_mut().settle();
    Ok(source)
}
