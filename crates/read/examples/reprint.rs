//! Reads a module and prints it as text.

use std::io::Write;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytes = std::fs::read(std::env::args_os().nth(1).ok_or("usage: reprint FILE")?)?;
    let mut out = Vec::new();
    lowr_ir::print::module(&*lowr_read::read(&bytes)?, &mut out)?;
    Ok(std::io::stdout().write_all(&out)?)
}
