//! Instructions as AT&T text.

use lowr_codegen::machine::{Instruction, Register};
use lowr_mc::{AssemblyStream, Symbol};

use crate::instructions::{Access, Concrete, Condition, ImmediateSize, Op, Place, Pseudo, Reach, Spec, Traits, Width};
use crate::registers::FILE;

pub fn print(instruction: &Concrete, out: &mut AssemblyStream) {
    let row = instruction.op.row();
    out.text("\t");
    mnemonic(instruction, |text| out.text(text));
    let mut separator = "\t";
    let mut next = |out: &mut AssemblyStream| out.text(std::mem::replace(&mut separator, ", "));
    for &spec in row.operands.iter().rev() {
        let is_split =
            spec.access == Access::Modify || (spec.access == Access::Write && row.traits.contains(Traits::MERGES));
        let vvvv = (is_split && instruction.uses_vex()).then_some(instruction.vvvv);
        // The `vvvv` field holds the source where the result is in `reg`, and the result where the source is in `rm`.
        let (before, after) = if spec.place == Place::Reg { (vvvv, None) } else { (None, vvvv) };
        for field in [before.map(Some), Some(None), after.map(Some)].into_iter().flatten() {
            next(out);
            match field {
                Some(vvvv) => register(vvvv, spec.register_width(instruction.width), out),
                None => operand(instruction, spec, out),
            }
        }
    }
    out.text("\n");
}

fn mnemonic(instruction: &Concrete, mut out: impl FnMut(&str)) {
    let row = instruction.op.row();
    let mut part = |present: bool, text: &str| out(if present { text } else { "" });
    part(row.traits.contains(Traits::LOCKED), "lock ");
    part(instruction.uses_vex(), "v");
    part(true, row.mnemonic);
    part(row.traits.contains(Traits::CONDITIONAL), instruction.condition.name());
    part(row.traits.contains(Traits::SUFFIX), ["b", "w", "l", "q"][instruction.width as usize & 3]);
}

/// For dumps of machine IR.
pub fn machine_mnemonic(instruction: &Instruction) -> String {
    let (condition, mut text) = (Condition::from_code(instruction.condition), String::new());
    match (Op::of(instruction.opcode), Pseudo::of(instruction.opcode)) {
        (Some(op), _) => {
            let concrete = Concrete { condition, ..Concrete::new(op, Width::from_code(instruction.width)) };
            mnemonic(&concrete, |part| text.push_str(part));
        }
        (_, Some(pseudo @ (Pseudo::Branch | Pseudo::Choose))) => text = format!("{pseudo:?}.{}", condition.name()),
        (_, pseudo) => text.extend(pseudo.map(|pseudo| format!("{pseudo:?}"))),
    }
    text
}

fn operand(instruction: &Concrete, spec: Spec, out: &mut AssemblyStream) {
    if instruction.op.row().traits.contains(Traits::INDIRECT) {
        out.text("*");
    }
    let width = spec.register_width(instruction.width);
    match spec.place {
        Place::Reg | Place::Opcode => register(instruction.reg, width, out),
        Place::Implied(text) => out.text(text),
        Place::Immediate(size) => {
            out.text(if size == ImmediateSize::Distance { "" } else { "$" });
            let symbol = instruction.symbol.filter(|_| !instruction.has_memory());
            expression(symbol, instruction.reach, instruction.immediate, out);
        }
        _ if instruction.has_memory() => memory(instruction, out),
        _ => register(instruction.rm, width, out),
    }
}

fn register(register: Register, width: Width, out: &mut AssemblyStream) {
    const BYTES: [&str; 8] = ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"];
    let (name, is_numbered) = (FILE.names[register.index()], register.0 >= 8);
    let parts = match width {
        Width::Byte if !is_numbered => ["", BYTES[register.index()]],
        Width::Word if !is_numbered => ["", &name[1..]],
        Width::Dword if !is_numbered => ["e", &name[1..]],
        Width::Byte => [name, "b"],
        Width::Word => [name, "w"],
        Width::Dword => [name, "d"],
        Width::Qword | Width::Xmm => [name, ""],
        Width::Ymm => ["y", &name[1..]],
        Width::Zmm => ["z", &name[1..]],
    };
    ["%", parts[0], parts[1]].into_iter().for_each(|part| out.text(part));
}

fn memory(instruction: &Concrete, out: &mut AssemblyStream) {
    let memory = instruction.memory;
    let has_registers = memory.base != Register::NONE || memory.index != Register::NONE;
    if instruction.reach == Reach::ThreadSegment {
        out.text("%fs:");
    }
    if instruction.symbol.is_some() || memory.offset != 0 || !has_registers {
        expression(instruction.symbol, instruction.reach, memory.offset.into(), out);
    }
    if has_registers {
        out.text("(");
        if let Some(base) = memory.base.get() {
            register(base, Width::Qword, out);
        }
        if let Some(index) = memory.index.get() {
            out.text(",");
            register(index, Width::Qword, out);
            out.text(["", ",2", ",4", ",8"][usize::from(memory.scale_log2)]);
        }
        out.text(")");
    }
}

fn expression(symbol: Option<Symbol>, reach: Reach, number: i64, out: &mut AssemblyStream) {
    let Some(symbol) = symbol else { return write!(out, "{number}") };
    out.symbol(symbol);
    out.text(match reach {
        Reach::Absolute | Reach::Relative | Reach::ThreadSegment => "",
        Reach::GotEntry => "@GOTPCREL",
        Reach::GotOffset => "@GOTOFF",
        Reach::GotIndex => "@GOT",
        Reach::Plt => "@PLT",
        Reach::ThreadOffset => "@TPOFF",
        Reach::ThreadOffsetEntry => "@GOTTPOFF",
        Reach::ThreadIndex => "@TLSGD",
    });
    out.addend(number);
}
