//! Turns each other way to write an instruction into the one that the table has, which is AT&T's.

use lowr_mc::{Result, refuse};

use super::names::Name;
use super::written::{ADDRESS_SIZE_PREFIX, Address, Operand, Written};
use crate::instructions::{Segment, Width};
use crate::registers::{RAX, RDI, RSI};

const WAIT: u8 = 0x9b;

/// Pairs of another name and the table's.
const SYNONYMS: &str = "cbw cbtw cwde cwtl cdqe cltq cwd cwtd cdq cltd cqo cqto sal shl salb shlb salw shlw sall shll \
    salq shlq retn ret retf lretl retfq lretq lret lretl iretd iretl sysret sysretl sysexit sysexitl fwait \
    wait xlat xlatb ud2a ud2 loopz loope loopnz loopne fcompi fcomip fucompi fucomip fildq fildll fistpq fistpll \
    fisttpq fisttpll fcmovz fcmove fcmovnz fcmovne fcmova fcmovnbe fcmovae fcmovnb fcmovna fcmovbe fcmovnae fcmovb \
    fxsaveq fxsave64 fxrstorq fxrstor64 xsaveq xsave64 xrstorq xrstor64";
const WAITING: [&str; 7] = ["finit", "fclex", "fstsw", "fstsww", "fstcw", "fstenv", "fsave"];
const FLOAT_PREDICATES: [&str; 32] = [
    "eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord", "eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt",
    "true", "eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s", "eq_us", "nge_uq", "ngt_uq",
    "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
];
const INTEGER_PREDICATES: [&str; 8] = ["eq", "lt", "le", "false", "neq", "nlt", "nle", "true"];

pub fn resolve(written: &mut Written) -> Result<()> {
    let mut words = SYNONYMS.split_ascii_whitespace();
    if let Some((_, name)) =
        std::iter::from_fn(|| words.next().zip(words.next())).find(|pair| pair.0 == written.mnemonic)
    {
        written.mnemonic = name.into();
    }
    if written.mnemonic.starts_with('f') {
        x87(written);
    }
    string(written)?;
    predicate(written);
    left_out(written);
    extension(written)
}

/// Of a register, or of memory if it is stated.
fn size(operand: &Operand) -> Option<u32> {
    match operand {
        Operand::Register(Name::Sized(_, width)) => Some(width.bytes()),
        Operand::Register(Name::HighByte(_)) => Some(1),
        Operand::Memory(address) => address.size,
        _ => None,
    }
}

fn suffix(bytes: u32) -> Option<&'static str> {
    ["b", "w", "l", "q"].get(bytes.ilog2() as usize).copied().filter(|_| bytes.is_power_of_two())
}

/// Whether the mnemonic is one of these, with or without a suffix.
fn is_one_of(mnemonic: &str, stems: &[&str]) -> bool {
    stems.iter().any(|stem| matches!(mnemonic.strip_prefix(stem), Some("" | "b" | "w" | "l" | "q")))
}

/// Supplies the operands that go without saying.
fn left_out(written: &mut Written) {
    let is_64_bits = |operand: &Operand| matches!(operand, Operand::Register(Name::Sized(_, Width::Qword)));
    match (&*written.mnemonic, &written.operands[..]) {
        (name, [_]) if is_one_of(name, &["shl", "shr", "sar", "rol", "ror", "rcl", "rcr"]) => {
            written.operands.push(Operand::Immediate(1.into()));
        }
        (name, &[first, Operand::Immediate(_)]) if is_one_of(name, &["imul"]) => written.operands.insert(0, first),
        ("int", [Operand::Immediate(number)]) if number.as_number() == Some(3) => {
            (written.mnemonic, written.operands) = ("int3".into(), Vec::new());
        }
        ("movd" | "vmovd", operands) if operands.iter().any(is_64_bits) => {
            written.mnemonic = written.mnemonic.replace('d', "q")
        }
        ("crc32", [_, source]) if size(source) == Some(1) => written.mnemonic.push('b'),
        ("iret", _) if written.is_intel => written.mnemonic.push('w'),
        ("iret" | "lcall" | "ljmp", _) if !written.is_intel => written.mnemonic.push('l'),
        // These can have no operands but the ones that they imply.
        ("monitor" | "mwait" | "vmrun" | "vmload" | "vmsave" | "skinit" | "invlpga", _) => {
            written.operands.retain(|operand| !matches!(operand, Operand::Register(Name::Sized(..))));
        }
        _ => {}
    }
}

/// Intel's names for the moves that extend leave the source's size to the operand.
fn extension(written: &mut Written) -> Result<()> {
    let (stem, rest) = written.mnemonic.split_at_checked(4).unwrap_or_default();
    if let ("movz" | "movs", "x" | "xd" | "xb" | "xw", [_, source]) = (stem, rest, &written.operands[..]) {
        let stated = if rest == "xd" { Some("l") } else { rest.get(1..).filter(|letter| !letter.is_empty()) };
        let Some(suffix) = stated.or(size(source).and_then(suffix)) else {
            refuse!("the size of the source is not stated")
        };
        written.mnemonic = [stem, suffix].concat();
    }
    Ok(())
}

/// A string instruction's operands say only its size, the segment of its source and the width of its addresses.
fn string(written: &mut Written) -> Result<()> {
    let mut stems = ["movs", "cmps", "stos", "lods", "scas", "ins", "outs"].into_iter();
    let Some((stem, letter @ ("" | "b" | "w" | "l" | "d" | "q"))) =
        stems.find_map(|it| Some((it, written.mnemonic.strip_prefix(it)?)))
    else {
        return Ok(());
    };
    let is_register = |operand: &Operand| matches!(operand, Operand::Register(_));
    if matches!(stem, "movs" | "cmps") && written.operands.iter().any(is_register) {
        return Ok(());
    }
    let is_sized = |operand: &&Operand| !is_register(operand) || !matches!(stem, "ins" | "outs");
    let implied = written.operands.iter().filter(is_sized).find_map(size).and_then(suffix);
    written.mnemonic = [
        stem,
        if letter == "d" {
            "l"
        } else if letter.is_empty() {
            implied.unwrap_or("")
        } else {
            letter
        },
    ]
    .concat();
    for operand in std::mem::take(&mut written.operands) {
        match operand {
            Operand::Register(Name::Sized(register, _)) if register == RAX || matches!(stem, "ins" | "outs") => {}
            Operand::Memory(Address {
                base: Some(Name::Sized(base @ (RSI | RDI), width)),
                index: None,
                segment,
                displacement,
                ..
            }) if displacement == 0.into() && (base == RSI || segment.is_none_or(|segment| segment == Segment::Es)) => {
                written.prefixes.extend(segment.filter(|_| base == RSI).map(|segment| segment as u8));
                if width == Width::Dword && !written.prefixes.contains(&ADDRESS_SIZE_PREFIX) {
                    written.prefixes.push(ADDRESS_SIZE_PREFIX);
                }
            }
            _ => refuse!("a string instruction works only on rsi, rdi and the accumulator"),
        }
    }
    Ok(())
}

/// A comparison may have its immediate in its name, and so may a carry-less multiplication.
fn predicate(written: &mut Written) {
    let (vex, name) = written.mnemonic.split_at(usize::from(written.mnemonic.starts_with('v')));
    let find = |stem: &str, names: &[&str], endings: &[&str]| {
        let rest = name.strip_prefix(stem)?;
        let mut readings = endings.iter().filter_map(|ending| Some((rest.strip_suffix(ending)?, ending)));
        readings.find_map(|(middle, ending)| {
            Some((names.iter().position(|&it| it == middle)?, [vex, stem, ending].concat()))
        })
    };
    let floats = &FLOAT_PREDICATES[..if vex.is_empty() { 8 } else { 32 }];
    // Equality of signed lanes has opcodes of its own.
    let is_own = |found: &(usize, String)| found.0 != 0 || found.1.contains('u');
    let found = (find("cmp", floats, &["ps", "pd", "ss", "sd"]))
        .or_else(|| find("pcmp", &INTEGER_PREDICATES, &["b", "w", "d", "q", "ub", "uw", "ud", "uq"]).filter(is_own))
        .or_else(|| {
            find("pclmul", &["lql", "hql", "lqh", "hqh"], &["qdq"]).map(|(at, name)| ((at & 1) | (at & 2) << 3, name))
        });
    if let Some((number, mnemonic)) = found {
        written.mnemonic = mnemonic;
        written.operands.push(Operand::Immediate((number as i64).into()));
    }
}

fn x87(written: &mut Written) {
    let name = &mut written.mnemonic;
    if WAITING.contains(&&**name) {
        name.insert(1, 'n');
        written.prefixes.insert(0, WAIT);
    }
    let stem = name.trim_end_matches('p').trim_end_matches('r');
    let (is_arithmetic, is_ordered) =
        (matches!(stem, "fadd" | "fmul" | "fsub" | "fdiv"), matches!(stem, "fsub" | "fdiv"));
    let compares = matches!(stem, "fcom" | "fucom" | "fcomi" | "fucomi") && !name.ends_with("pp");
    if written.operands.is_empty() && (is_arithmetic || compares || name == "fxch") {
        name.extend((is_arithmetic && !name.ends_with('p')).then_some('p'));
        written.operands.push(Operand::Register(Name::Stack(1)));
    }
    match written.operands[..] {
        [Operand::Memory(address)] => {
            let is_integer = name.starts_with("fi");
            let has_sizes = is_integer || is_arithmetic || compares || matches!(&**name, "fld" | "fst" | "fstp");
            name.push_str(match (address.size.filter(|_| has_sizes), is_integer) {
                (Some(2), true) | (Some(4), false) => "s",
                (Some(4), true) | (Some(8), false) => "l",
                (Some(8), true) => "ll",
                (Some(10), false) => "t",
                _ => "",
            });
        }
        // Where the result is not the top of the stack, AT&T's names for the two orders are Intel's the other way round.
        [Operand::Register(Name::Stack(depth)), ref rest @ ..]
            if written.is_intel && is_ordered && (name.ends_with('p') || (depth > 0 && !rest.is_empty())) =>
        {
            let (stem, ending) = name.split_at("fsub".len());
            *name = ending.strip_prefix('r').map_or_else(|| [stem, "r", ending].concat(), |rest| [stem, rest].concat());
        }
        _ => {}
    }
}
