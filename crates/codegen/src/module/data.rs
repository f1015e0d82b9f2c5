//! Variables, and the lists of constructors and destructors.

use lowr_ir::{GlobalId, Linkage, Result, Value, bail, ensure};
use lowr_mc::{Section, SectionKind, Stream, Symbol};

use super::symbols::{is_common, is_directive};
use super::{Image, Program, Referent, Relocatable};

/// That of a constructor or destructor which asks for no place in the order.
const DEFAULT_PRIORITY: u64 = 65535;

pub(crate) fn emit_variable(program: &Program, id: GlobalId, image: &mut Image, stream: &mut Stream) -> Result<()> {
    let global = &program.module[id];
    let Some(value) = global.as_variable().and_then(|variable| variable.initialiser) else { return Ok(()) };
    if !global.is_emitted() || is_common(global) {
        return Ok(());
    }
    if is_directive(global) {
        return match &*global.name {
            b"llvm.global_ctors" => {
                emit_hooks(program, value, Section::new(".init_array", SectionKind::Constructors), image, stream)
            }
            b"llvm.global_dtors" => {
                emit_hooks(program, value, Section::new(".fini_array", SectionKind::Destructors), image, stream)
            }
            name if global.linkage == Linkage::Appending && !name.starts_with(b"llvm.") => {
                bail!("a variable with appending linkage cannot be put in an object file")
            }
            _ => Ok(()),
        };
    }
    let align = program.variable_layout(global)?.align;
    image.set_constant(program.view(), value)?;
    let section = program.variable_section(id, image, align);
    ensure!(section.kind.holds_bytes() || image.is_zero(), "a variable that is not zero is in a section of zeroes");
    stream.begin(section, align.log2());
    stream.define(Symbol::Listed(id.0));
    image.write(stream);
    stream.end_symbol();
    Ok(())
}

/// Each member is a priority, a function, and perhaps a global without which the function is not wanted.
fn emit_hooks(program: &Program, list: Value, base: Section, image: &mut Image, stream: &mut Stream) -> Result<()> {
    let view = program.view();
    for &hook in program.members(list) {
        let [priority, function, rest @ ..] = program.members(hook) else { continue };
        let mut section = base.clone();
        let key = rest.first().and_then(|&key| Relocatable::of(view, key)?.plus);
        if let Some(Referent::Global(key)) = key {
            let key = &program.module[key];
            if !key.is_emitted() {
                continue;
            }
            section.group = key.comdat.map(|index| program.module.comdats[index as usize].name.as_ref().into());
            section.comdat = section.group.is_some();
        }
        if let Some(priority) = view.unsigned(*priority).filter(|&priority| priority < DEFAULT_PRIORITY) {
            section.name.to_mut().extend(format!(".{priority}").bytes());
        }
        image.set_constant(view, *function)?;
        if !image.is_zero() {
            stream.begin(section, image.size().ilog2() as u8);
            image.write(stream);
        }
    }
    Ok(())
}
