//! Finds the rows of the instruction table that an instruction fits.

use std::sync::LazyLock;

use lowr_codegen::machine::Register;
use lowr_mc::assembler::Value;
use lowr_mc::{Result, refuse};

use super::names::{self, Name};
use super::written::{Address, Operand, Written};
use crate::instructions::{
    Bank, Concrete, Condition, Encoding, ImmediateSize, Implied, Memory, Modifier, Op, Place, Segment, Size, Spec,
    Traits, Width,
};
use crate::registers::{RAX, RCX, RDX, RIP, RSP, high_byte, xmm};

/// Stands for a value that a relocation will supply, and fits no short form.
const UNKNOWN: i32 = i32::MAX;

/// Without the rows that include a prefix.
static BY_MNEMONIC: LazyLock<Vec<Op>> = LazyLock::new(|| {
    let mut all = Vec::from_iter(Op::ALL.iter().copied().filter(|op| !op.row().traits.contains(Traits::LOCKED)));
    all.sort_by_key(|op| op.mnemonic());
    all
});

/// One way to understand a mnemonic.
#[derive(Clone, Copy)]
struct Reading {
    op: Op,
    has_v: bool,
    suffix: Option<Width>,
    condition: Option<Condition>,
}

/// An instruction that can be encoded, and its immediate or its target as it was written.
#[derive(Clone, Copy)]
pub struct Fit {
    pub instruction: Concrete,
    pub immediate: Value,
}

/// All that fit, which differ only in how they are encoded.
pub fn fits(written: &Written) -> Result<Vec<Fit>> {
    let readings = readings(&written.mnemonic);
    if readings.is_empty() {
        refuse!("the instruction '{}' is unknown or not supported", written.mnemonic);
    }
    let memory = written.address().map_or(Ok(Memory::at(Register::NONE, 0)), memory)?;
    let mut fits = Vec::new();
    for reading in readings {
        let mut orders = vec![written.operands.clone()];
        if matches!(reading.op.mnemonic(), "test" | "xchg" | "faddp" | "fmulp") {
            orders.push(written.operands.iter().rev().copied().collect());
        }
        for operands in &orders {
            fits.extend(Width::ALL.iter().filter_map(|&width| fit(written, operands, memory, reading, width)));
        }
    }
    let size = |Fit { instruction, .. }: &Fit| {
        instruction
            .op
            .row()
            .rm
            .filter(|_| instruction.has_memory())
            .map_or(instruction.width, |rm| rm.width(instruction.width))
    };
    let has_register =
        written.operands.iter().any(|it| matches!(it, Operand::Register(_))) && written.address().is_none();
    if !has_register && fits.iter().any(|fit| size(fit) != size(&fits[0])) {
        fits.retain(|fit| default_width(fit.instruction.op) == Some(fit.instruction.width));
        if fits.is_empty() {
            refuse!("the size of the operands is not stated");
        }
    }
    if fits.is_empty() {
        refuse!("the operands do not suit '{}'", written.mnemonic);
    }
    Ok(fits)
}

fn default_width(op: Op) -> Option<Width> {
    match op.mnemonic() {
        _ if op.row().traits.contains(Traits::NO_REX_W) => Some(Width::Qword),
        "bt" | "bts" | "btr" | "btc" | "cvtsi2ss" | "cvtsi2sd" | "nop" => Some(Width::Dword),
        _ => None,
    }
}

fn readings(mnemonic: &str) -> Vec<Reading> {
    let mut readings = Vec::new();
    let suffix = mnemonic.bytes().last().and_then(|last| b"bwlqxyz".iter().position(|&letter| letter == last));
    let splits = [
        Some((mnemonic, None)),
        suffix.map(|code| (&mnemonic[..mnemonic.len() - 1], Some(Width::from_code(code as u8)))),
    ];
    for (name, suffix) in splits.into_iter().flatten() {
        let conditional =
            ["j", "set", "cmov"].map(|stem| Some((stem, false, Some(names::condition(name.strip_prefix(stem)?)?))));
        let plain = [Some((name, false, None)), name.strip_prefix('v').map(|stem| (stem, true, None))];
        for (stem, has_v, condition) in plain.into_iter().chain(conditional).flatten() {
            let rest = &BY_MNEMONIC[BY_MNEMONIC.partition_point(|op| op.mnemonic() < stem)..];
            let rows = rest.iter().take_while(|op| op.mnemonic() == stem);
            readings.extend(rows.map(|&op| Reading { op, has_v, suffix, condition }).filter(Reading::suits_row));
        }
    }
    readings
}

impl Reading {
    fn suits_row(&self) -> bool {
        let traits = self.op.row().traits;
        let takes_v = traits.intersects(Traits::VEX | Traits::EVEX) && !traits.contains(Traits::NO_V);
        traits.contains(Traits::CONDITIONAL) == self.condition.is_some()
            && if self.has_v { takes_v } else { traits.intersects(Traits::LEGACY | Traits::NO_V) }
    }

    /// A suffix gives the instruction's width, or else the size of an operand that has only one.
    fn suits_width(&self, width: Width) -> bool {
        let (row, Some(suffix)) = (self.op.row(), self.suffix) else { return true };
        if suffix >= Width::Xmm || row.traits.contains(Traits::SUFFIX) {
            return suffix == width && row.traits.intersects(Traits::SUFFIX | Traits::LENGTH_SUFFIX);
        }
        row.operands(Encoding::Vex).any(|spec| spec.bank == Bank::General && spec.width(width) == suffix)
    }
}

/// Checks an address, but for the kind of its index.
fn memory(address: &Address) -> Result<Memory> {
    let register = |name| match name {
        None => Ok((Register::NONE, None)),
        Some(Name::Sized(register, width)) if width >= Width::Dword => Ok((register, Some(width))),
        _ => refuse!("an address needs registers of 32 or 64 bits"),
    };
    let ((base, base_width), (index, index_width)) = (register(address.base)?, register(address.index)?);
    let widths_differ = base_width.zip(index_width).is_some_and(|(base, index)| base != index && index < Width::Xmm);
    if base_width >= Some(Width::Xmm)
        || widths_differ
        || index == RSP
        || index == RIP
        || (base == RIP && index_width.is_some())
    {
        refuse!("these registers do not make an address");
    }
    let offset = match address.displacement.as_number().map(|number| (number, i32::try_from(number))) {
        Some((_, Ok(offset))) => offset,
        Some((number @ 0..=0xffff_ffff, _)) if address.is_narrow() => number as i32,
        Some((number, _)) => refuse!("the displacement {number} does not fit in 32 bits"),
        None => UNKNOWN,
    };
    Ok(Memory {
        segment: address.segment.unwrap_or(Segment::None),
        base,
        index,
        scale_log2: address.scale_log2,
        offset,
    })
}

fn fit(written: &Written, operands: &[Operand], memory: Memory, reading: Reading, width: Width) -> Option<Fit> {
    let (op, traits) = (reading.op, reading.op.row().traits);
    if !traits.contains(Traits::from_bits_retain(1 << width as u32)) || !reading.suits_width(width) {
        return None;
    }
    let is_legacy = !reading.has_v && !traits.contains(Traits::NO_V);
    let least_encoding = if is_legacy { Encoding::Legacy } else { written.encoding.unwrap_or(Encoding::Vex) };
    let condition = reading.condition.unwrap_or(Condition::Overflow);
    let instruction =
        Concrete { condition, least_encoding, decoration: written.decoration, ..Concrete::new(op, width) };
    let mut fit = Fit { instruction, immediate: Value::default() };
    let mut specs = Vec::from_iter(op.row().operands(least_encoding));
    if specs.len() > operands.len() && op != Op::XchgAccumulator {
        specs.retain(|spec| !matches!(spec.place, Place::Implied(implied) if implied != Implied::Dx));
    }
    let is_placed = specs.len() == operands.len()
        && specs.iter().zip(operands).all(|(&spec, operand)| match *operand {
            Operand::Register(name) => fit.place_register(spec, name).is_some(),
            Operand::Immediate(value) => fit.place_immediate(spec, value).is_some(),
            Operand::Memory(address) => fit.place_memory(spec, &address, memory, written),
        });
    let (instruction, encoding) = (&fit.instruction, fit.instruction.encoding());
    let is_as_marked = written.encoding.map_or(!traits.contains(Traits::MARKED_VEX), |marked| marked == encoding);
    // That opcode is `nop`, which would leave the upper half as it is.
    let is_nop = op == Op::XchgAccumulator && (instruction.reg, width) == (RAX, Width::Dword);
    let has_stray_star = written.is_indirect && !traits.contains(Traits::INDIRECT);
    (is_placed && is_as_marked && !is_nop && !has_stray_star && instruction.is_encodable()).then_some(fit)
}

impl Fit {
    fn place_register(&mut self, spec: Spec, name: Name) -> Option<()> {
        let (width, instruction) = (self.instruction.width, &mut self.instruction);
        if let Place::Implied(implied) = spec.place {
            return (name == implied_name(implied, spec.width(width))).then_some(());
        }
        let register = match (spec.bank, name) {
            (Bank::General | Bank::Vector, Name::Sized(register, own)) if register != RIP => Some(register)
                .filter(|_| own == spec.register_width(width) && (own >= Width::Xmm) == (spec.bank == Bank::Vector))?,
            (Bank::General, Name::HighByte(register)) if spec.is_byte(width) => high_byte(register),
            (Bank::Mask, Name::Mask(register)) => register,
            (Bank::Segment, Name::Segment(segment)) => {
                Register(Segment::ALL.iter().position(|&it| it == segment)? as u8)
            }
            (Bank::Stack, Name::Stack(number))
            | (Bank::Control, Name::Control(number))
            | (Bank::Debug, Name::Debug(number)) => Register(number),
            _ => return None,
        };
        match spec.place {
            Place::Reg | Place::Opcode => instruction.reg = register,
            Place::Rm | Place::RegisterOnly => instruction.rm = register,
            Place::Vvvv => instruction.vvvv = register,
            Place::InImmediate if register < xmm(16) => instruction.immediate = i64::from(register.0 & 15) << 4,
            _ => return None,
        }
        Some(())
    }

    /// A number may be signed or unsigned, unless the processor extends its sign.
    fn place_immediate(&mut self, spec: Spec, value: Value) -> Option<()> {
        let width = self.instruction.width;
        let (bits, is_extended) = match spec.place {
            Place::Immediate(ImmediateSize::Byte) => (8, false),
            Place::Immediate(ImmediateSize::Word) => (16, false),
            Place::Immediate(ImmediateSize::UpTo32) => (8 * width.bytes().min(4), width == Width::Qword),
            Place::Immediate(ImmediateSize::Full) => (8 * width.bytes(), false),
            _ => return None,
        };
        let number = value.as_number().unwrap_or(0);
        let extended = number << (64 - bits) >> (64 - bits);
        (self.immediate, self.instruction.immediate) = (value, value.as_number().map_or(UNKNOWN.into(), |_| extended));
        (extended == number || (!is_extended && number >> bits == 0)).then_some(())
    }

    fn place_memory(&mut self, spec: Spec, address: &Address, memory: Memory, written: &Written) -> bool {
        let (instruction, is_target) = (&mut self.instruction, address.is_bare && !written.is_indirect);
        let (row, width) = (instruction.op.row(), instruction.width);
        let index_width = if let Some(Name::Sized(_, width)) = address.index { width } else { Width::Qword };
        let is_broadcast = instruction.decoration.modifier == Modifier::Broadcast;
        let size = if is_broadcast { row.lane() } else { spec.width(width) }.bytes();
        let has_size = spec.size == Size::Unstated || address.size.is_none_or(|stated| stated == size);
        let is_plain = has_size
            && index_width < Width::Xmm
            && (!is_broadcast || size * written.lane_count == spec.width(width).bytes());
        if matches!(spec.place, Place::Immediate(ImmediateSize::Distance | ImmediateSize::ShortDistance)) {
            self.immediate = address.displacement;
            return is_target;
        }
        instruction.memory = memory;
        match spec.place {
            _ if is_target && row.traits.contains(Traits::INDIRECT) => false,
            Place::Lanes => index_width == spec.register_width(width),
            Place::Rm | Place::MemoryOnly => is_plain,
            Place::RegisterOnly => {
                is_plain && row.traits.contains(Traits::EVEX_MEMORY) && instruction.least_encoding != Encoding::Legacy
            }
            _ => false,
        }
    }
}

fn implied_name(implied: Implied, width: Width) -> Name {
    match implied {
        Implied::Accumulator => Name::Sized(RAX, width),
        Implied::Cl => Name::Sized(RCX, Width::Byte),
        Implied::Dx => Name::Sized(RDX, Width::Word),
        Implied::Fs => Name::Segment(Segment::Fs),
        Implied::Gs => Name::Segment(Segment::Gs),
        Implied::St0 => Name::Stack(0),
        Implied::St1 => Name::Stack(1),
        Implied::Xmm0 => Name::Sized(xmm(0), Width::Xmm),
    }
}
