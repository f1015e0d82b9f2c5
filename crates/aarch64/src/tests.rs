//! Checks every row at every size against `llvm-mc`: lowr's bits for some words, what `llvm-mc` makes of lowr's text
//! for them, and what lowr's parser makes of that text must all be the same, relocations included.

use std::collections::BTreeSet;

use lowr_mc::{Format, Section, SectionKind, Stream, Symbol, Unit};

use crate::assembler::Parser;
use crate::instructions::{Condition, Field, Kind, Modifier, Op, Reach, Size, Word, immediates};
use crate::object::ARCHITECTURE;
use crate::{encode, syntax};
use judge::llvm;

const TRIES: usize = 4000;
const WORDS_PER_SIZE: usize = 32;

fn random_word(op: Op, size: Size, symbols: [Symbol; 2], random: &mut fastrand::Rng) -> Word {
    let mut word = Word::new(op, size).when(random.choice(Condition::ALL).copied().unwrap());
    // They differ, as some instructions are unpredictable otherwise.
    let mut registers = [0, 2, 5, 8, 15, 16, 22, 28, 31];
    random.shuffle(&mut registers);
    word.registers.copy_from_slice(&registers[..5]);
    let run = (immediates::ones(random.u32(1..=64)).rotate_left(random.u32(..64))) as i64;
    let small =
        (random.i64(-2..34) << random.u32(..5), random.i64(..) >> random.u32(48..64) << (random.u32(..5) * 12 % 60));
    word.number = random
        .choice([0, 0, 1, small.0, small.0, small.1, run, (run & 0xffff).wrapping_mul(0x1_0001_0001_0001)])
        .unwrap();
    word.second = [0, 1, size.lane_log2(), 16 * random.u8(..4), random.u8(..16), random.u8(..65)][random.usize(..6)];
    word.modifier = if random.bool() { Modifier::NONE } else { random.choice(Modifier::ALL).copied().unwrap() };
    for kind in op.row().operands() {
        match *kind {
            Kind::Named(names) if !names.takes_numbers() => {
                word.number = random.choice(Vec::from_iter(names.all())).unwrap().1
            }
            Kind::ByteMask => word.number = i64::from_le_bytes([(); 8].map(|()| 0xff * random.u8(..2))),
            Kind::LaneWidth => word.number = size.bits().into(),
            Kind::ShiftedByte | Kind::FilledByte => word = word.number(random.i64(0..256)).second(8 * random.u8(..4)),
            Kind::Stepping(count, shape) if random.bool() => {
                word = word.modified(Modifier::After).number(i64::from(count) << shape.at(size).entire().lane_log2());
            }
            _ => {}
        }
    }
    if random.u8(..4) == 0 {
        let reach = random.choice(Reach::ALL).copied().unwrap();
        let has_addend = matches!(reach, Reach::Plain | Reach::Low);
        word = word.symbol(symbols[usize::from(reach.is_thread_local())], reach).number(16 * i64::from(has_addend));
    }
    word
}

/// Whether the text would mean this word and no other, and `llvm-mc` takes it.
fn is_comparable(word: &Word) -> bool {
    let row = word.op.row();
    let [d, n] = [Field::D, Field::N].map(|field| word.register(field));
    let is_ordering = word.modifier == Modifier::NONE || word.modifier.acquires() || word.modifier.releases();
    let takes_register = |name: &str| !name.contains("all") || name.starts_with("va");
    let name = row
        .operands()
        .iter()
        .find_map(|kind| if let Kind::Named(names) = kind { names.name(word.number) } else { None });
    match word.op {
        Op::MovStack => d == 31 || n == 31,
        Op::Ic | Op::Tlbi => name.is_some_and(takes_register),
        Op::IcAll | Op::TlbiAll => !name.is_some_and(takes_register),
        Op::Msr => name.is_some_and(|name| name.starts_with("tp") || name.starts_with("fp")),
        Op::MsrState => word.second < 2,
        _ if word.symbol.is_some() && row.operands().contains(&Kind::Term) => word.op == Op::AddNumber,
        _ if word.symbol.is_some() && row.operands().contains(&Kind::Half) => {
            (word.op == Op::Movk) == word.reach.name().ends_with("nc") && word.op != Op::Movn
        }
        _ if word.reach != Reach::Plain && word.reach != Reach::Low && row.operands().contains(&Kind::Address) => {
            word.op == Op::Ldr
        }
        _ => is_ordering || !row.operands().contains(&Kind::Base),
    }
}

fn output(format: Format) -> Vec<u8> {
    let (unit, mut random) = (Unit::new(&ARCHITECTURE), fastrand::Rng::with_seed(1));
    let mut stream = Stream::new(&unit, format);
    stream.begin(Section::new(".text", SectionKind::Code), 2);
    let symbols = [stream.named(b"plain"), stream.named(b"threaded")];
    for (op, size) in Op::ALL.iter().flat_map(|&op| op.row().sizes.iter().map(move |size| (op, size))) {
        let mut seen = BTreeSet::new();
        let words = (0..TRIES)
            .map(|_| random_word(op, size, symbols, &mut random))
            .filter(|it| encode::fits(it) && is_comparable(it));
        for word in words.filter(|it| seen.insert((encode::bits(it), it.reach))).take(WORDS_PER_SIZE) {
            match &mut stream {
                Stream::Object(stream) => encode::encode(&word, stream).unwrap(),
                Stream::Assembly(stream) => syntax::print(&word, stream),
            }
        }
        assert!(!seen.is_empty(), "no word was found for {op:?} at {size:?}");
    }
    unit.join(format, &[stream.take().unwrap()]).unwrap()
}

fn assemble(text: &[u8]) -> Result<Vec<u8>, String> {
    judge::assemble(&Unit::new(&ARCHITECTURE), &Parser, text)
}

/// Checks an object against what `llvm-mc` makes of the text.
fn compare(object: &[u8], text: &[u8]) {
    let theirs = llvm("llvm-mc", &["-triple=aarch64-linux-gnu", "-mattr=+all", "-filetype=obj", "-no-warn"], text);
    let [ours, theirs] =
        [object, &theirs].map(|object| {
            let listing = String::from_utf8(llvm("llvm-objdump", &["-dr", "-"], object)).unwrap();
            let lines = listing.lines().filter(|line| line.starts_with([' ', '\t']));
            Vec::from_iter(lines.map(|line| {
                line.split([' ', '\t']).filter(|word| !word.starts_with('<')).collect::<Vec<_>>().join(" ")
            }))
        });
    let differences = Vec::from_iter(
        ours.iter().zip(&theirs).filter(|pair| pair.0 != pair.1).map(|pair| format!("{pair:?}")).take(12),
    );
    assert!(differences.is_empty(), "lowr's, then llvm-mc's:\n{}", differences.join("\n"));
    assert!(ours.len() == theirs.len() && !ours.is_empty());
}

#[test]
fn the_encoder_and_the_printer_agree_with_llvm_mc() {
    compare(&output(Format::Object), &output(Format::Assembly));
}

#[test]
fn the_parser_agrees_with_llvm_mc() {
    let text = output(Format::Assembly);
    compare(&assemble(&text).unwrap(), &text);
}

#[test]
fn other_spellings() {
    let text = include_bytes!("assembler/spellings.s");
    compare(&assemble(text).unwrap(), text);
}

#[test]
fn wrong_instructions_are_refused() {
    for (text, message) in [
        ("frobnicate x0", "not an instruction"),
        ("add x0, x1, w2", "expected"),
        ("add x0, x1, #4097", "range"),
        ("and w0, w1, #5", "range"),
        ("mov x0, #0x12345", "range"),
        ("ldr x0, [x1, #32768]", "range"),
        ("ldr x0, [x1, x2, lsl #2]", "range"),
        ("ldr x0, [w1]", "expected"),
        ("ldxr x0, [x1, #8]", "expected"),
        ("casp x1, x2, x4, x5, [x0]", "range"),
        ("cset w0, al", "range"),
        ("fmov d0, #0.3", "expected"),
        ("tbz w0, #32, .", "range"),
        ("add x0, x0, :got:symbol", "range"),
        ("b 1f", "no such label"),
    ] {
        let error = assemble(text.as_bytes()).expect_err(text);
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn every_mask_is_found_and_nothing_else() {
    let periods = (1..=6).map(|log| 1 << log);
    let runs = periods.flat_map(|period: u32| {
        (1..period)
            .map(move |run| (0..64).step_by(period as usize).fold(0, |all, at| all | immediates::ones(run) << at))
    });
    let masks = BTreeSet::from_iter(runs.flat_map(|bits: u64| (0..64).map(move |turn| bits.rotate_left(turn))));
    assert_eq!(
        BTreeSet::from_iter(masks.iter().filter_map(|&bits| immediates::mask(bits as i64, Size::X))).len(),
        5334
    );
    for neighbour in masks.iter().flat_map(|bits| (0..64).map(move |bit| bits ^ 1 << bit)) {
        assert_eq!(immediates::mask(neighbour as i64, Size::X).is_some(), masks.contains(&neighbour), "{neighbour:#x}");
    }
}
