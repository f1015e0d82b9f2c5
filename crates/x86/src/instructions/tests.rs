//! Checks every row against `llvm-mc`: what lowr encodes must disassemble like what `llvm-mc` makes of lowr's text,
//! relocations included, and be no longer.

use lowr_codegen::machine::Register;
use lowr_mc::{Format, Section, SectionKind, Stream, Unit};

use super::{
    Bank, Concrete, Condition, Decoration, Encoding, Form, ImmediateSize, Memory, Modifier, Op, Place, Reach, Segment,
    Spec, Traits, Width,
};
use crate::registers::{RAX, RIP, RSP, mask, xmm};
use crate::{encode, object, syntax};
use judge::llvm;

/// Of the vector registers, enough to set each bit alone.
fn registers(spec: Spec) -> Vec<Register> {
    match spec.bank {
        Bank::General => (0..16).map(Register).collect(),
        Bank::Vector => [0, 1, 2, 4, 8, 16, 31].map(xmm).into(),
        Bank::Mask => [0, 1, 7].map(mask).into(),
        Bank::Stack | Bank::Debug => [1, 2, 7].map(Register).into(),
        Bank::Segment => [0, 2, 5].map(Register).into(),
        Bank::Control => [0, 3, 8].map(Register).into(),
    }
}

/// Every base and every index, and the displacements around each change of encoding.
fn addresses() -> Vec<Memory> {
    let bases = (0..16).map(Register).chain([Register::NONE]);
    let mut all = Vec::from_iter(bases.clone().flat_map(|base| [0, -128].map(|offset| Memory::at(base, offset))));
    all.extend([127, 128, -129, 64, 127 * 64, 128 * 64, i32::MIN].map(|offset| Memory::at(RAX, offset)));
    let indices = (0..16).map(Register).filter(|&index| index != RSP).cycle();
    all.extend(bases.zip(indices.skip(3)).map(|(base, index)| Memory {
        index,
        scale_log2: index.0 % 4,
        ..Memory::at(base, 0)
    }));
    all.push(Memory::at(RIP, 12));
    all.extend(Segment::ALL.map(|segment| Memory { segment, ..Memory::at(RAX, 0) }));
    all
}

fn immediates(size: ImmediateSize, width: Width) -> &'static [i64] {
    match (size, width) {
        (ImmediateSize::Byte, _) => &[0, 1, 63],
        (ImmediateSize::Distance | ImmediateSize::ShortDistance, _) => &[],
        (ImmediateSize::Word, _) => &[8, 0x1234],
        (_, Width::Byte) => &[1, -128, 127],
        (_, Width::Word) => &[1, -128, 128, -32768],
        (ImmediateSize::Full, Width::Qword) => &[i64::MIN, 0x1234_5678_9abc],
        _ => &[1, -128, 128, -129, 0x7fff_ffff],
    }
}

/// One that the row allows, whose registers all differ.
fn plain(op: Op, width: Width, encoding: Encoding) -> Concrete {
    let row = op.row();
    let pick = |spec: Option<Spec>, index: usize| spec.map_or(Register::NONE, |spec| registers(spec)[index]);
    let mut plain = Concrete { least_encoding: encoding, ..Concrete::new(op, width).reg(pick(row.reg, 1)) };
    // With a low register here, llvm-mc would swap the sources of some instructions to shorten their prefix.
    let vvvv = row.vvvv.filter(|_| encoding != Encoding::Legacy);
    plain.vvvv = if vvvv.is_some_and(|spec| spec.bank == Bank::Vector) { xmm(10) } else { pick(vvvv, 2) };
    match row.rm.map(|spec| spec.place) {
        Some(Place::MemoryOnly) => plain.memory = Memory::at(RAX, 0),
        Some(Place::Lanes) => {
            plain.memory = Memory { index: xmm(12), ..Memory::at(RAX, 0) };
            plain.decoration.mask = u8::from(encoding == Encoding::Evex);
        }
        _ => plain.rm = pick(row.rm, 0),
    }
    plain
}

/// Varies one operand at a time. The many vector rows share the addresses among them.
fn variants(op: Op, width: Width, encoding: Encoding) -> Vec<Concrete> {
    let (row, mut plain) = (op.row(), plain(op, width, encoding));
    let names_register = row.operands(encoding).any(|spec| spec.place == Place::InImmediate);
    let numbers =
        if names_register { &[0x30, 0xf0] } else { row.immediate.map_or(&[][..], |size| immediates(size, width)) };
    plain.immediate = numbers.last().copied().unwrap_or(0);

    let mut all = vec![plain];
    all.extend(numbers.iter().map(|&number| plain.immediate(number)));
    all.extend(row.reg.into_iter().flat_map(registers).map(|register| plain.reg(register)));
    all.extend(
        row.vvvv
            .filter(|_| plain.vvvv != Register::NONE)
            .into_iter()
            .flat_map(registers)
            .map(|vvvv| Concrete { vvvv, ..plain }),
    );
    all.extend(row.rm.filter(|_| !plain.has_memory()).into_iter().flat_map(registers).map(|it| plain.rm(it)));
    let in_memory = |memory| plain.rm(Register::NONE).memory(memory);
    let mut decorated = vec![plain];
    match row.rm {
        Some(spec) if spec.place == Place::Lanes => {
            all.extend(
                [3, 4, 9, 20, 30].map(|index| in_memory(Memory { index: xmm(index), offset: 64, ..plain.memory })),
            );
            all.push(in_memory(Memory { base: Register::NONE, scale_log2: 2, ..plain.memory }));
        }
        Some(spec) if spec.place != Place::RegisterOnly || row.traits.contains(Traits::EVEX_MEMORY) => {
            let step = if width >= Width::Xmm { 16 } else { 1 };
            all.extend(addresses().into_iter().skip(op as usize % step).step_by(step).map(in_memory));
            decorated.push(in_memory(Memory::at(RAX, 64)));
        }
        _ => {}
    }
    all.extend(decorated.into_iter().flat_map(|it| decorations().map(move |decoration| Concrete { decoration, ..it })));
    if row.traits.contains(Traits::CONDITIONAL) {
        all.extend(Condition::ALL[..16].iter().map(|&condition| Concrete { condition, ..plain }));
    }
    // An exchange of the accumulator with itself has encodings of its own.
    all.retain(|it| it.is_encodable() && it.encoding() == encoding && (op.mnemonic() != "xchg" || it.reg != RAX));
    all
}

fn decorations() -> impl Iterator<Item = Decoration> {
    let masked = [(7, false), (2, true)].map(|(mask, zeroes)| Decoration { mask, zeroes, ..Decoration::NONE });
    Modifier::ALL.iter().map(|&modifier| Decoration { modifier, ..Decoration::NONE }).chain(masked)
}

fn every_row() -> Vec<Concrete> {
    let mut all = Vec::new();
    // Jumps and calls come with the symbols.
    for &op in Op::ALL
        .iter()
        .filter(|op| !matches!(op.row().immediate, Some(ImmediateSize::Distance | ImmediateSize::ShortDistance)))
    {
        let before = all.len();
        for encoding in [Encoding::Legacy, Encoding::Vex, Encoding::Evex] {
            let widths = Width::ALL.iter().filter(|&&width| !matches!(op.row().form(encoding, width), Form::Absent));
            all.extend(widths.flat_map(|&width| variants(op, width, encoding)));
        }
        assert!(all.len() > before, "{op:?} has no form");
    }
    all
}

fn with_symbols(stream: &mut Stream) -> Vec<Concrete> {
    let (plain, thread) = (stream.named(b"plain"), stream.named(b"thread"));
    let (quad, rip) = (|op| Concrete::new(op, Width::Qword), Memory::at(RIP, 0));
    let load = quad(Op::Mov).reg(RAX);
    vec![
        quad(Op::Call).symbol(plain, Reach::Plt),
        quad(Op::Jmp).symbol(plain, Reach::Plt),
        quad(Op::CallIndirect).memory(rip).symbol(plain, Reach::GotEntry),
        quad(Op::CmpNumber).memory(Memory::at(RIP, 8)).immediate(1).symbol(plain, Reach::Relative),
        quad(Op::MovNumberTo).memory(rip).immediate(1).symbol(plain, Reach::Relative),
        quad(Op::MovAbs).reg(RAX).symbol(plain, Reach::Absolute),
        quad(Op::MovAbs).reg(RAX).symbol(plain, Reach::GotOffset),
        quad(Op::MovAbs).reg(RAX).symbol(plain, Reach::GotIndex),
        Concrete::new(Op::MovNumber, Width::Dword).reg(RAX).immediate(4).symbol(plain, Reach::Absolute),
        load.memory(rip).symbol(plain, Reach::GotEntry),
        load.memory(Memory { index: RAX, scale_log2: 3, ..Memory::at(Register::NONE, -8) })
            .symbol(plain, Reach::Absolute),
        load.memory(Memory::at(RAX, 0)).symbol(thread, Reach::ThreadOffset),
        load.memory(rip).symbol(thread, Reach::ThreadOffsetEntry),
        quad(Op::Lea).reg(RAX).memory(rip).symbol(thread, Reach::ThreadIndex),
    ]
}

pub fn output(format: Format) -> Vec<u8> {
    let unit = Unit::new(&object::ARCHITECTURE);
    let mut stream = Stream::new(&unit, format);
    stream.begin(Section::new(".text", SectionKind::Code), 0);
    for instruction in with_symbols(&mut stream).into_iter().chain(every_row()) {
        match &mut stream {
            Stream::Object(stream) => encode::encode(&instruction, stream),
            Stream::Assembly(stream) => syntax::print(&instruction, stream),
        }
    }
    unit.join(format, &[stream.take().unwrap()]).unwrap()
}

/// Each instruction's length and text, and each relocation.
pub fn listing(object: &[u8]) -> Vec<(usize, String)> {
    let text = String::from_utf8(llvm("llvm-objdump", &["-d", "-r", "--no-leading-addr", "-"], object)).unwrap();
    let lines = text.lines().skip_while(|line| !line.ends_with(">:")).skip(1).filter_map(|line| line.split_once('\t'));
    let (mut listing, mut lock) = (Vec::new(), None);
    for (bytes, rest) in lines {
        let mut words =
            Vec::from_iter(lock.take().into_iter().chain(rest.split('#').next().unwrap().split([' ', '\t', ','])));
        words.retain(|word| !word.is_empty());
        // Neither the place of `lock` among the prefixes nor the order of an exchange matters.
        let length = bytes.split_whitespace().count() + usize::from(words[0] == "lock" && !rest.starts_with("lock"));
        if words[0].starts_with("xchg") {
            words[1..].sort_unstable();
        }
        if words == ["lock"] { lock = Some("lock") } else { listing.push((length, words.join(" "))) }
    }
    listing
}

#[test]
fn the_encoder_agrees_with_llvm_mc() {
    let assembled =
        llvm("llvm-mc", &["-triple=x86_64-linux-gnu", "-filetype=obj", "-no-warn"], &output(Format::Assembly));
    let (theirs, ours) = (listing(&assembled), listing(&output(Format::Object)));
    assert!(ours.len() > 20 * Op::ALL.len());
    for ((their_length, their_text), (our_length, our_text)) in theirs.iter().zip(&ours) {
        assert_eq!(our_text, their_text);
        // llvm-mc may make these shorter by taking another row, which is not the encoder's business.
        let has_twin = ["mov", "pextrw", "xchg", "push", "pop"].iter().any(|stem| our_text.contains(stem));
        assert!(our_length <= their_length || has_twin, "{our_text} takes {our_length} bytes");
    }
    assert_eq!(ours.len(), theirs.len());
}
