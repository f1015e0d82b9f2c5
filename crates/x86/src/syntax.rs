//! Instructions as AT&T text.

use lowr_codegen::machine::{Instruction, Register};
use lowr_mc::{AssemblyStream, Symbol};

use crate::instructions::{
    Bank, Concrete, Condition, Encoding, ImmediateSize, Implied, Modifier, Op, Place, Pseudo, Reach, Segment, Spec,
    Traits, Width,
};
use crate::registers::{self, RAX, xmm};

pub fn print(instruction: &Concrete, out: &mut AssemblyStream) {
    let (row, encoding) = (instruction.op.row(), instruction.encoding());
    out.text("\t");
    mnemonic(instruction, encoding, |text| out.text(text));
    let mut separator = "\t";
    let mut next = |out: &mut AssemblyStream| out.text(std::mem::replace(&mut separator, ", "));
    let mut rounding = instruction.decoration.modifier.rounding();
    for spec in row.operands(encoding).rev() {
        // The rounding mode stands before the first vector.
        if let Some(text) = rounding.take_if(|_| spec.bank == Bank::Vector) {
            next(out);
            out.text(text);
        }
        next(out);
        operand(instruction, spec, out);
    }
    if instruction.decoration.mask != 0 {
        let zeroes = if instruction.decoration.zeroes { " {z}" } else { "" };
        write!(out, " {{%k{}}}{zeroes}", instruction.decoration.mask);
    }
    out.text("\n");
}

fn mnemonic(instruction: &Concrete, encoding: Encoding, mut out: impl FnMut(&str)) {
    let (row, width) = (instruction.op.row(), instruction.width as usize & 3);
    let mut part = |present: bool, text: &str| {
        if present {
            out(text);
        }
    };
    part(row.traits.contains(Traits::LOCKED), "lock ");
    part(row.traits.contains(Traits::MARKED_VEX), "{vex} ");
    part(encoding == Encoding::Evex && !instruction.needs_evex(), "{evex} ");
    part(encoding != Encoding::Legacy && !row.traits.contains(Traits::NO_V), "v");
    part(true, instruction.op.mnemonic());
    part(row.traits.contains(Traits::CONDITIONAL), instruction.condition.name());
    part(row.traits.contains(Traits::SUFFIX), ["b", "w", "l", "q"][width]);
    part(encoding != Encoding::Legacy && hides_length(instruction), ["x", "y", "z", ""][width]);
}

/// Whether no operand shows how long the vector in memory is.
fn hides_length(instruction: &Concrete) -> bool {
    let row = instruction.op.row();
    row.traits.contains(Traits::LENGTH_SUFFIX)
        && instruction.has_memory()
        && instruction.decoration.modifier == Modifier::None
        && row.reg.is_some_and(|reg| reg.register_width(instruction.width) <= Width::Xmm)
}

/// For dumps of machine IR.
pub fn machine_mnemonic(instruction: &Instruction) -> String {
    let (condition, mut text) = (Condition::from_code(instruction.condition), String::new());
    match (Op::of(instruction.opcode), Pseudo::of(instruction.opcode)) {
        (Some(op), _) => {
            let concrete = Concrete { condition, ..Concrete::new(op, Width::from_code(instruction.width)) };
            mnemonic(&concrete, concrete.encoding(), |part| text.push_str(part));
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
        _ if spec.bank == Bank::Stack => write!(out, "%st({})", instruction.rm.0),
        _ if spec.bank == Bank::Segment => write!(out, "%{}", Segment::ALL[instruction.reg.index()].name()),
        _ if spec.bank == Bank::Control => write!(out, "%cr{}", instruction.reg.0),
        _ if spec.bank == Bank::Debug => write!(out, "%dr{}", instruction.reg.0),
        Place::Implied(Implied::Accumulator) => register(RAX, width, out),
        Place::Reg | Place::Opcode => register(instruction.reg, width, out),
        Place::Vvvv => register(instruction.vvvv, width, out),
        Place::InImmediate => register(xmm(instruction.immediate as u8 >> 4), width, out),
        Place::Implied(implied) => ["%", implied.name()].into_iter().for_each(|part| out.text(part)),
        Place::Immediate(size) => {
            out.text(if size == ImmediateSize::Distance { "" } else { "$" });
            let symbol = instruction.symbol.filter(|_| !instruction.has_memory());
            expression(symbol, instruction.reach, instruction.immediate, out);
        }
        _ if instruction.has_memory() => memory(instruction, spec, out),
        _ => register(instruction.rm, width, out),
    }
}

fn register(register: Register, width: Width, out: &mut AssemblyStream) {
    let parts = registers::name(register, width);
    ["%", parts[0], parts[1]].into_iter().for_each(|part| out.text(part));
}

fn memory(instruction: &Concrete, spec: Spec, out: &mut AssemblyStream) {
    let memory = instruction.memory;
    let has_registers = memory.base != Register::NONE || memory.index != Register::NONE;
    if memory.segment != Segment::None {
        write!(out, "%{}:", memory.segment.name());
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
            let is_vector = spec.place == Place::Lanes;
            register(index, if is_vector { spec.register_width(instruction.width) } else { Width::Qword }, out);
            out.text(["", ",2", ",4", ",8"][usize::from(memory.scale_log2)]);
        }
        out.text(")");
    }
    if instruction.decoration.modifier == Modifier::Broadcast {
        write!(out, "{{1to{}}}", spec.width(instruction.width).bytes() / instruction.op.row().lane().bytes());
    }
}

fn expression(symbol: Option<Symbol>, reach: Reach, number: i64, out: &mut AssemblyStream) {
    let Some(symbol) = symbol else { return write!(out, "{number}") };
    out.symbol(symbol);
    out.text(reach.suffix());
    out.addend(number);
}
