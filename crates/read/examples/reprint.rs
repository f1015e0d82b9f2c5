//! Reads a module, verifies it and prints it as text.

use std::io::Write;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytes = std::fs::read(std::env::args_os().nth(1).ok_or("usage: reprint FILE")?)?;
    let source = lowr_read::read(&bytes)?;
    let (module, mut decoder) = (source.module(), source.decoder(false));
    lowr_ir::verify::module(module)?;
    let (mut function, mut flow, mut verifier) = <(_, lowr_ir::ControlFlow, lowr_ir::verify::Verifier)>::default();
    for id in module.global_ids().filter(|&id| module[id].as_function().is_some_and(|header| header.has_body)) {
        decoder.body(id, &mut function)?;
        flow.compute(&function);
        verifier.function(lowr_ir::View::new(module, &function), &flow)?;
    }
    let mut out = Vec::new();
    lowr_ir::print::module(&*source, &mut out)?;
    Ok(std::io::stdout().write_all(&out)?)
}
