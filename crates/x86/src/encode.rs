//! Instructions as bytes.

use lowr_codegen::machine::Register;
use lowr_mc::ObjectStream;
use object::elf;

use crate::instructions::{
    Concrete, Encoding, ImmediateSize, Memory, Modifier, Op, Place, Reach, Row, Segment, Spec, Traits, Width,
};
use crate::registers::{RAX, RBX, RIP, high_byte, needs_evex};

const REX: u8 = 0x40;
const REX_W: u8 = 8;
/// In the ModRM byte: a SIB byte follows. In that byte: there is no index.
const ESCAPE: u8 = 4;
/// As a base with no displacement: there is no base.
const NO_BASE: u8 = 5;

/// No instruction is as long as this.
const LONGEST: usize = 16;
/// Leaves room for a whole word to be written at any place in an instruction.
const ROOM: usize = LONGEST + 8;

/// One instruction's place in the code. It may write past its end, which spares the branches on what to write.
struct Bytes<'a> {
    room: &'a mut [u8; ROOM],
    len: usize,
}

impl Bytes<'_> {
    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.push_if(true, byte);
    }

    #[inline(always)]
    fn push_if(&mut self, condition: bool, byte: u8) {
        self.room[self.len % LONGEST] = byte;
        self.len += usize::from(condition);
    }

    #[inline(always)]
    fn push_number(&mut self, number: i64, size: u32) {
        self.room[self.len % LONGEST..][..8].copy_from_slice(&number.to_le_bytes());
        self.len += size as usize;
    }
}

/// The opcode byte, and what follows it.
struct Form {
    opcode: u8,
    has_modrm: bool,
    immediate_size: u32,
}

#[inline(never)]
pub fn encode(instruction: &Concrete, stream: &mut ObjectStream) {
    encode_in_line(instruction, stream);
}

#[inline(always)]
pub fn encode_in_line(instruction: &Concrete, stream: &mut ObjectStream) {
    let row = instruction.op.row();
    let (form, extensions) = (shortest_form(instruction, row), extension_bits(instruction, row));
    let code = stream.code();
    let start = code.len();
    code.extend_from_slice(&[0; ROOM]);
    let mut bytes = Bytes { room: code.last_chunk_mut().expect("the room was just made"), len: 0 };
    if instruction.memory.segment != Segment::None {
        bytes.push(instruction.memory.segment as u8);
    }
    let mut unit = Width::Byte;
    match instruction.encoding() {
        Encoding::Legacy => legacy_prefixes(instruction, row, extensions, &mut bytes),
        Encoding::Vex => vex_prefix(instruction, row, extensions, &mut bytes),
        Encoding::Evex => {
            bytes.push_number(u32::from_le_bytes(evex_prefix(instruction, row, extensions)).into(), 4);
            unit = displacement_unit(instruction, row);
        }
    }
    bytes.push(form.opcode);
    let has_address = form.has_modrm && operand_bytes(instruction, row, unit, &mut bytes);
    bytes.push_if(row.traits.contains(Traits::FIXED_MODRM), row.digit);
    let is_relocated = instruction.symbol.is_some() && !has_address;
    let immediate_at = start + bytes.len;
    bytes.push_number(if is_relocated { 0 } else { instruction.immediate }, form.immediate_size);
    code.truncate(immediate_at + form.immediate_size as usize);
    match instruction.symbol {
        None => {}
        Some(symbol) if has_address => {
            let to_end = if instruction.memory.base == RIP { 4 + form.immediate_size } else { 0 };
            let addend = i64::from(instruction.memory.offset) - i64::from(to_end);
            stream.fixup_at(immediate_at - 4, address_relocation(instruction, extensions != 0), symbol, addend);
        }
        Some(symbol) => {
            let (relocation, to_end) = immediate_relocation(instruction, row);
            stream.fixup_at(immediate_at, relocation, symbol, instruction.immediate - to_end);
        }
    }
}

/// Writes the ModRM byte and what it calls for. Returns whether that is an address.
#[inline(always)]
fn operand_bytes(instruction: &Concrete, row: &Row, unit: Width, bytes: &mut Bytes) -> bool {
    let reg = if row.reg.is_some() { instruction.reg.0 & 7 } else { row.digit } << 3;
    if instruction.rm != Register::NONE {
        bytes.push(0xc0 | reg | instruction.rm.0 & 7);
        return false;
    }
    if instruction.symbol.is_some() {
        address(reg, &Memory { offset: i32::MAX, ..instruction.memory }, 0, bytes);
        bytes.push_number(0, 4);
    } else {
        let (size, displacement) = address(reg, &instruction.memory, unit as u32, bytes);
        bytes.push_number(displacement.into(), size);
    }
    true
}

#[inline(always)]
fn shortest_form(instruction: &Concrete, row: &Row) -> Form {
    let (width, number) = (instruction.width, instruction.immediate);
    let mut opcode = row.opcode - u8::from(width == Width::Byte);
    if row.traits.contains(Traits::CONDITIONAL) {
        opcode += instruction.condition as u8;
    } else if row.reg.is_some_and(|reg| reg.place == Place::Opcode) {
        opcode += instruction.reg.0 & 7;
    }
    let has_modrm = row.rm.is_some() && !row.traits.contains(Traits::FIXED_MODRM);
    let form = |opcode, immediate_size| Form { opcode, has_modrm, immediate_size };
    match row.immediate {
        None => form(opcode, 0),
        Some(ImmediateSize::Byte) if number == 1 && row.traits.contains(Traits::BY_ONE) => form(opcode + 0x10, 0),
        Some(ImmediateSize::Byte | ImmediateSize::ShortDistance) => form(opcode, 1),
        Some(ImmediateSize::Word) => form(opcode, 2),
        Some(ImmediateSize::Full) => form(opcode, width.bytes()),
        Some(ImmediateSize::Distance) => form(opcode, 4),
        Some(ImmediateSize::UpTo32) => {
            let is_short = i8::try_from(number).is_ok() && (instruction.symbol.is_none() || instruction.has_memory());
            if is_short && width != Width::Byte && row.traits.contains(Traits::SHORT_IMMEDIATE) {
                form(opcode + 2, 1)
            } else if instruction.rm == RAX && row.traits.contains(Traits::ACCUMULATOR) {
                let wide = if instruction.op == Op::TestNumber { 0xa9 } else { row.digit << 3 | 5 };
                Form { has_modrm: false, ..form(wide - u8::from(width == Width::Byte), width.bytes().min(4)) }
            } else {
                form(opcode, width.bytes().min(4))
            }
        }
    }
}

/// The W, R, X and B bits, as a REX prefix has them.
#[inline(always)]
fn extension_bits(instruction: &Concrete, row: &Row) -> u8 {
    /// Bit `n` says whether register `n` needs a fourth bit. `RIP` and `NONE` fall on the zeroes at the top.
    const HIGH_REGISTERS: u64 = 0xff00_ff00_ff00;
    let high = |register: Register| (HIGH_REGISTERS >> (register.0 % 64) & 1) as u8;
    let is_wide =
        (instruction.width == Width::Qword) & !row.traits.contains(Traits::NO_REX_W) | row.traits.contains(Traits::W1);
    let reg_shift = if row.reg.is_some_and(|reg| reg.place == Place::Opcode) { 0 } else { 2 };
    let Memory { base, index, .. } = instruction.memory;
    (u8::from(is_wide) * REX_W)
        | high(instruction.reg) << reg_shift
        | high(index) << 1
        | high(instruction.rm)
        | high(base)
}

#[inline(always)]
fn legacy_prefixes(instruction: &Concrete, row: &Row, extensions: u8, bytes: &mut Bytes) {
    if instruction.width == Width::Word {
        bytes.push(0x66);
    }
    if row.traits.contains(Traits::LOCKED) {
        bytes.push(0xf0);
    }
    if row.prefix != 0 {
        bytes.push(row.prefix);
    }
    bytes.push_if(has_new_byte(instruction, row) | (extensions != 0), REX | extensions);
    bytes.push_number(if row.map == 2 { 0x380f } else { 0x3a0f }, row.map.min(2).into());
}

#[inline(always)]
fn has_new_byte(instruction: &Concrete, row: &Row) -> bool {
    // Without a REX prefix, these numbers would mean `ah` to `bh`.
    let is_new_byte = |spec: Option<Spec>, register: Register| {
        (4..8).contains(&register.0) && spec.is_some_and(|spec| spec.is_byte(instruction.width))
    };
    is_new_byte(row.reg, instruction.reg) || is_new_byte(row.rm, instruction.rm)
}

/// The byte that VEX and EVEX have in common: the W bit, the `vvvv` field inverted, and the mandatory prefix.
#[inline(always)]
fn source_byte(instruction: &Concrete, row: &Row, extensions: u8) -> u8 {
    let prefix = match row.prefix {
        0x66 => 1,
        0xf3 => 2,
        0xf2 => 3,
        _ => 0,
    };
    (extensions & REX_W) << 4 | (!instruction.vvvv.get().map_or(0, |register| register.0) & 15) << 3 | prefix
}

#[inline(always)]
fn vex_prefix(instruction: &Concrete, row: &Row, extensions: u8, bytes: &mut Bytes) {
    let extensions = extensions | (u8::from(row.traits.contains(Traits::VEX_W1)) * REX_W);
    let rxb = (!extensions & 7) << 5;
    let last = source_byte(instruction, row, extensions) | u8::from(instruction.width == Width::Ymm) << 2;
    let mut push = |all: &[u8]| all.iter().for_each(|&byte| bytes.push(byte));
    if row.map == 1 && extensions & !4 == 0 {
        push(&[0xc5, rxb & 0x80 | last]);
    } else {
        push(&[if row.map < 8 { 0xc4 } else { 0x8f }, rxb | row.map, last]);
    }
}

/// The fifth bit of `rm` takes the place of the index's fourth, and that of a vector index the place of `vvvv`'s.
fn evex_prefix(instruction: &Concrete, row: &Row, extensions: u8) -> [u8; 4] {
    let fifth = |register| u8::from(needs_evex(register));
    let (decoration, wide) = (instruction.decoration, u8::from(row.traits.contains(Traits::EVEX_W1)) * REX_W);
    let rxbr = ((extensions & 7) | fifth(instruction.rm) << 1) << 1 | fifth(instruction.reg);
    let length = match decoration.modifier {
        Modifier::None | Modifier::Broadcast => (instruction.width as u8).saturating_sub(Width::Xmm as u8),
        modifier => (modifier as u8).saturating_sub(Modifier::RoundNearest as u8),
    };
    let last = u8::from(decoration.zeroes) << 7
        | length << 5
        | u8::from(decoration.modifier != Modifier::None) << 4
        | (fifth(instruction.vvvv) | fifth(instruction.memory.index)) << 3;
    [0x62, !rxbr << 4 | row.map, source_byte(instruction, row, extensions | wide) | 4, last ^ 8 | decoration.mask]
}

/// What a short displacement counts in under an EVEX prefix.
fn displacement_unit(instruction: &Concrete, row: &Row) -> Width {
    let is_by_lane = instruction.decoration.modifier == Modifier::Broadcast
        || row.traits.intersects(Traits::BY_LANE | Traits::BY_NARROW_LANE);
    row.rm.filter(|rm| !is_by_lane && rm.place != Place::Lanes).map_or(row.lane(), |rm| rm.width(instruction.width))
}

/// Writes the ModRM and SIB bytes, and returns the displacement's size and value. A short one counts in units.
#[inline(always)]
fn address(reg: u8, memory: &Memory, unit_log2: u32, bytes: &mut Bytes) -> (u32, i32) {
    let Memory { base, index, scale_log2, offset, .. } = *memory;
    let scaled_index = index.get().map_or(ESCAPE << 3, |index| scale_log2 << 6 | (index.0 & 7) << 3);
    if base == RIP {
        bytes.push(reg | NO_BASE);
        return (4, offset);
    }
    if base == Register::NONE {
        bytes.push(reg | ESCAPE);
        bytes.push(scaled_index | NO_BASE);
        return (4, offset);
    }
    let (base, units) = (base.0 & 7, offset >> unit_log2);
    let (mode, displacement) = if offset == 0 && base != NO_BASE {
        (0, (0, 0))
    } else if i8::try_from(units).is_ok() && units << unit_log2 == offset {
        (0x40, (1, units))
    } else {
        (0x80, (4, offset))
    };
    let has_sib = (index != Register::NONE) | (base == ESCAPE);
    bytes.push(mode | reg | if has_sib { ESCAPE } else { base });
    bytes.push_if(has_sib, scaled_index | base);
    displacement
}

#[inline(always)]
fn address_relocation(instruction: &Concrete, has_rex: bool) -> u32 {
    let may_relax = may_skip_got(instruction.op);
    match instruction.reach {
        Reach::Relative => elf::R_X86_64_PC32,
        Reach::GotEntry if may_relax && has_rex => elf::R_X86_64_REX_GOTPCRELX,
        Reach::GotEntry if may_relax => elf::R_X86_64_GOTPCRELX,
        Reach::GotEntry => elf::R_X86_64_GOTPCREL,
        Reach::ThreadOffset => elf::R_X86_64_TPOFF32,
        Reach::ThreadOffsetEntry => elf::R_X86_64_GOTTPOFF,
        Reach::ThreadIndex => elf::R_X86_64_TLSGD,
        _ => elf::R_X86_64_32S,
    }
}

/// With what the addend must be lessened by.
#[inline(always)]
fn immediate_relocation(instruction: &Concrete, row: &Row) -> (u32, i64) {
    match (row.immediate, instruction.width, instruction.reach) {
        (Some(ImmediateSize::Distance), ..) => (elf::R_X86_64_PLT32, 4),
        (_, _, Reach::GotOffset) => (elf::R_X86_64_GOTOFF64, 0),
        (_, _, Reach::GotIndex) => (elf::R_X86_64_GOT64, 0),
        (Some(ImmediateSize::Full), Width::Qword, _) => (elf::R_X86_64_64, 0),
        (_, Width::Qword, _) => (elf::R_X86_64_32S, 0),
        _ => (elf::R_X86_64_32, 0),
    }
}

/// Whether the linker may replace the instruction by one that needs no entry in the global offset table.
#[inline(always)]
pub fn may_skip_got(op: Op) -> bool {
    matches!(op, Op::Mov | Op::CallIndirect | Op::JmpIndirect)
}

pub fn immediate_size(instruction: &Concrete) -> u32 {
    shortest_form(instruction, instruction.op.row()).immediate_size
}

pub fn has_extensions(instruction: &Concrete) -> bool {
    extension_bits(instruction, instruction.op.row()) != 0
}

/// Whether it has one of `ah` to `bh`, and a REX prefix that would make that another register.
pub fn hides_high_byte(instruction: &Concrete) -> bool {
    [instruction.reg, instruction.rm].iter().any(|register| (high_byte(RAX)..=high_byte(RBX)).contains(register))
        && (has_extensions(instruction) || has_new_byte(instruction, instruction.op.row()))
}
