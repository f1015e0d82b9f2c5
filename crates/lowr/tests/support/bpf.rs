//! Loads a BPF object as libbpf does, and interprets it. A fault is a panic.

use std::collections::HashMap;

use object::read::elf::ElfFile64;
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, elf};

/// Each function has room for the largest frame, at the bottom of memory.
const FRAME_BYTES: u64 = 1 << 14;
const STACK_BYTES: u64 = 8 * FRAME_BYTES;
const MAX_STEPS: u64 = 1 << 26;

pub struct Machine {
    is_big_endian: bool,
    memory: Vec<u8>,
    /// Each function's address, and that of its section.
    functions: HashMap<String, (u64, u64)>,
    steps: u64,
}

/// `None` for one that holds nothing.
type Registers = [Option<u64>; 11];

struct Instruction {
    code: u8,
    destination: usize,
    source: usize,
    offset: i64,
    immediate: i64,
}

impl Machine {
    pub fn load(bytes: &[u8]) -> Machine {
        let file: ElfFile64 = ElfFile64::parse(bytes).unwrap();
        let (memory, functions) = (vec![0; STACK_BYTES as usize], HashMap::new());
        let mut machine = Machine { is_big_endian: !file.is_little_endian(), memory, functions, steps: 0 };
        let mut starts = HashMap::new();
        for section in file.sections() {
            let (start, data) = (machine.allocate(section.size() as usize), section.data().unwrap());
            machine.bytes(start, data.len()).copy_from_slice(data);
            starts.insert(section.index(), start);
        }
        let place = |index| {
            let symbol = file.symbol_by_index(index).unwrap();
            symbol.section_index().map(|section| (starts[&section] + symbol.address(), starts[&section]))
        };
        let named = file.symbols().filter_map(|symbol| Some((symbol.name().unwrap().into(), place(symbol.index())?)));
        machine.functions.extend(named);
        for section in file.sections() {
            for (offset, relocation) in section.relocations() {
                let (RelocationTarget::Symbol(symbol), RelocationFlags::Elf { r_type }) =
                    (relocation.target(), relocation.flags())
                else {
                    panic!("a relocation has no symbol");
                };
                // A jump table stays relative to its function's section. What is not defined lies in the stack.
                if section.name() != Ok(".jumptables") {
                    machine.relocate(starts[&section.index()] + offset, r_type, place(symbol).map_or(0, |it| it.0));
                }
            }
        }
        machine
    }

    fn relocate(&mut self, at: u64, kind: u32, address: u64) {
        let (at, size, term) = match kind {
            elf::R_BPF_64_64 => (at + 4, 4, address),
            elf::R_BPF_64_32 => (at + 4, 4, (address / 8).wrapping_sub(at / 8)),
            2 => (at, 8, address),
            _ => (at, 4, address),
        };
        let addend = self.read(at, size);
        self.write(at, size, addend.wrapping_add(term));
    }

    pub fn allocate(&mut self, size: usize) -> u64 {
        let start = self.memory.len().next_multiple_of(64);
        self.memory.resize(start + size, 0);
        start as u64
    }

    pub fn bytes(&mut self, address: u64, size: usize) -> &mut [u8] {
        &mut self.memory[address as usize..][..size]
    }

    fn read(&mut self, address: u64, size: usize) -> u64 {
        let (is_big_endian, shift_in) = (self.is_big_endian, |number: u64, &byte: &u8| number << 8 | u64::from(byte));
        let bytes = self.bytes(address, size).iter();
        if is_big_endian { bytes.fold(0, shift_in) } else { bytes.rev().fold(0, shift_in) }
    }

    fn write(&mut self, address: u64, size: usize, number: u64) {
        let bytes = if self.is_big_endian { (number << (64 - 8 * size)).to_be_bytes() } else { number.to_le_bytes() };
        self.bytes(address, size).copy_from_slice(&bytes[..size]);
    }

    pub fn call(&mut self, function: &str, arguments: &[u64]) -> Option<u64> {
        let (mut registers, (start, section)) = (Registers::default(), self.functions[function]);
        registers[1..].iter_mut().zip(arguments).for_each(|(register, &argument)| *register = Some(argument));
        (registers[10], self.steps) = (Some(STACK_BYTES), 0);
        self.run(start, section, registers)
    }

    fn fetch(&mut self, at: u64) -> Instruction {
        let (code, both) = (self.memory[at as usize], usize::from(self.memory[at as usize + 1]));
        let (destination, source) = if self.is_big_endian { (both >> 4, both & 15) } else { (both & 15, both >> 4) };
        let (offset, immediate) = (self.read(at + 2, 2) as i16, self.read(at + 4, 4) as i32);
        Instruction { code, destination, source, offset: offset.into(), immediate: immediate.into() }
    }

    fn run(&mut self, mut next: u64, section: u64, mut registers: Registers) -> Option<u64> {
        loop {
            let it = self.fetch(next);
            (next, self.steps) = (next + 8, self.steps + 1);
            assert!(self.steps < MAX_STEPS && next > STACK_BYTES, "the program runs wild, or into a trap");
            let get =
                |index: usize| registers[index].unwrap_or_else(|| panic!("r{index} is read before it is written"));
            let operand = || if it.code & 8 == 0 { it.immediate as u64 } else { get(it.source) };
            let ahead = |words: i64| next.wrapping_add_signed(8 * words);
            match it.code {
                0x18 => {
                    registers[it.destination] = Some(self.read(next + 4, 4) << 32 | u64::from(it.immediate as u32));
                    next += 8;
                }
                0x05 | 0x06 => next = ahead(it.offset + it.immediate),
                0x0d => next = section + get(it.destination),
                0x85 => {
                    assert_eq!(it.source, 1, "there are no helpers");
                    let mut passed = Registers::default();
                    passed[1..6].copy_from_slice(&registers[1..6]);
                    passed[10] = Some(get(10) - FRAME_BYTES);
                    let result = self.run(ahead(it.immediate), section, passed);
                    registers[..6].fill(None);
                    registers[0] = result;
                }
                0x95 => return registers[0],
                code if matches!(code & 7, 4 | 7) => {
                    let old = if code >> 4 == 0xb { 0 } else { get(it.destination) };
                    let operand = if matches!(code >> 4, 0x8 | 0xd) { 0 } else { operand() };
                    registers[it.destination] = Some(self.compute(&it, old, operand));
                }
                code if matches!(code & 7, 5 | 6) => {
                    next = ahead(if holds(code, get(it.destination), operand()) { it.offset } else { 0 })
                }
                _ => self.access(&it, &mut registers),
            }
        }
    }

    fn compute(&self, it: &Instruction, left: u64, right: u64) -> u64 {
        let (bits, is_signed) = (if it.code & 7 == 7 { 64 } else { 32 }, it.offset != 0);
        let (signed, unsigned) = ([left, right].map(|it| extended(it, bits)), [left, right].map(|it| low(it, bits)));
        let count = right as u32 % bits;
        let result = match it.code >> 4 {
            0x0 => left.wrapping_add(right),
            0x1 => left.wrapping_sub(right),
            0x2 => left.wrapping_mul(right),
            0x3 if is_signed => signed[0].wrapping_div(signed[1]) as u64,
            0x3 => unsigned[0] / unsigned[1],
            0x4 => left | right,
            0x5 => left & right,
            0x6 => left << count,
            0x7 => unsigned[0] >> count,
            0x8 => left.wrapping_neg(),
            0x9 if is_signed => signed[0].wrapping_rem(signed[1]) as u64,
            0x9 => unsigned[0] % unsigned[1],
            0xa => left ^ right,
            0xb if is_signed => extended(right, it.offset as u32) as u64,
            0xb => right,
            0xc => (signed[0] >> count) as u64,
            _ if it.code == 0xd7 || (it.code == 0xdc) != self.is_big_endian => {
                return left.swap_bytes() >> (64 - it.immediate);
            }
            _ => return low(left, it.immediate as u32),
        };
        low(result, bits)
    }

    fn access(&mut self, it: &Instruction, registers: &mut Registers) {
        let (size, is_load) = (
            [4, 2, 1, 8][usize::from(it.code >> 3 & 3)],
            it.code & 7 == 1 || it.immediate == 0x100 && it.code >> 5 == 6,
        );
        let get = |index: usize| registers[index].expect("a register is read before it is written");
        let address = get(if is_load { it.source } else { it.destination }).wrapping_add_signed(it.offset);
        assert!(address.is_multiple_of(size as u64), "a misaligned access");
        let old = self.read(address, size);
        if is_load {
            registers[it.destination] =
                Some(if it.code >> 5 == 4 { extended(old, 8 * size as u32) as u64 } else { old });
            return;
        }
        let value = if it.code & 7 == 2 { it.immediate as u64 } else { get(it.source) };
        let operation = if it.code >> 5 == 6 { it.immediate } else { 0x110 };
        let new = match operation & !1 {
            0x00 => old.wrapping_add(value),
            0x40 => old | value,
            0x50 => old & value,
            0xa0 => old ^ value,
            0xf0 if old != low(get(0), 8 * size as u32) => old,
            _ => value,
        };
        self.write(address, size, new);
        if operation & 1 != 0 {
            registers[if operation == 0xf1 { 0 } else { it.source }] = Some(old);
        }
    }
}

fn low(number: u64, bits: u32) -> u64 {
    number << (64 - bits) >> (64 - bits)
}

fn extended(number: u64, bits: u32) -> i64 {
    (number << (64 - bits)) as i64 >> (64 - bits)
}

fn holds(code: u8, left: u64, right: u64) -> bool {
    let bits = if code & 7 == 5 { 64 } else { 32 };
    let (unsigned, signed) = (low(left, bits).cmp(&low(right, bits)), extended(left, bits).cmp(&extended(right, bits)));
    match code >> 4 {
        0x1 => unsigned.is_eq(),
        0x2 => unsigned.is_gt(),
        0x3 => unsigned.is_ge(),
        0x4 => low(left & right, bits) != 0,
        0x5 => unsigned.is_ne(),
        0x6 => signed.is_gt(),
        0x7 => signed.is_ge(),
        0xa => unsigned.is_lt(),
        0xb => unsigned.is_le(),
        0xc => signed.is_lt(),
        0xd => signed.is_le(),
        _ => panic!("no jump has the code {code:#x}"),
    }
}
