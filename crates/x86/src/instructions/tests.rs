//! Checks every row against `llvm-mc`: what lowr encodes must disassemble like what `llvm-mc` makes of lowr's text,
//! relocations included, and be no longer.

use std::io::Write;
use std::process::{Command, Stdio};

use lowr_codegen::machine::Register;
use lowr_mc::{Format, Section, SectionKind, Stream, Unit};

use super::{Access, Bank, Concrete, Condition, ImmediateSize, Memory, Op, Place, Reach, Spec, Traits, Width};
use crate::registers::{RAX, RIP, RSP, xmm};
use crate::{encode, object, syntax};

fn registers(spec: Spec) -> impl Iterator<Item = Register> {
    (0..16).map(if spec.bank == Bank::Vector { xmm } else { Register })
}

/// Every base and every index, and the displacements around each change of encoding.
fn addresses() -> Vec<Memory> {
    let bases = (0..16).map(Register).chain([Register::NONE]);
    let mut all = Vec::from_iter(bases.clone().flat_map(|base| [0, -128].map(|offset| Memory::at(base, offset))));
    all.extend([127, 128, -129, 64, 127 * 64, 128 * 64, i32::MIN].map(|offset| Memory::at(RAX, offset)));
    let indices = (0..16).map(Register).filter(|&index| index != RSP).cycle();
    all.extend(bases.zip(indices.skip(3)).map(|(base, index)| Memory {
        base,
        index,
        scale_log2: index.0 % 4,
        offset: 0,
    }));
    all.push(Memory::at(RIP, 12));
    all
}

fn immediates(size: ImmediateSize, width: Width) -> &'static [i64] {
    match (size, width) {
        (ImmediateSize::Byte, _) => &[0, 1, 63],
        (ImmediateSize::Distance, _) => &[],
        (_, Width::Byte) => &[1, -128, 127],
        (_, Width::Word) => &[1, -128, 128, -32768],
        (ImmediateSize::Full, Width::Qword) => &[i64::MIN, 0x1234_5678_9abc],
        _ => &[1, -128, 128, -129, 0x7fff_ffff],
    }
}

/// Varies one operand at a time.
fn variants(op: Op, width: Width, vex: bool) -> Vec<Concrete> {
    let row = op.row();
    let mut plain = Concrete { vex, ..Concrete::new(op, width) };
    let splits = row.traits.contains(Traits::MERGES) || row.operands.iter().any(|spec| spec.access == Access::Modify);
    // With a low register here, llvm-mc would swap the sources of some instructions to shorten their prefix.
    plain.vvvv = if vex && splits { xmm(10) } else { Register::NONE };
    plain.reg = row.reg.and_then(|spec| registers(spec).nth(1)).unwrap_or(Register::NONE);
    match row.rm {
        Some(spec) if spec.place == Place::MemoryOnly => plain.memory = Memory::at(RAX, 0),
        spec => plain.rm = spec.and_then(|spec| registers(spec).next()).unwrap_or(Register::NONE),
    }
    let numbers = row.immediate.map_or(&[][..], |size| immediates(size, width));
    plain.immediate = numbers.last().copied().unwrap_or(0);

    let mut all = if row.immediate == Some(ImmediateSize::Distance) { Vec::new() } else { vec![plain] };
    all.extend(numbers.iter().map(|&number| plain.immediate(number)));
    all.extend(row.reg.into_iter().flat_map(registers).map(|register| plain.reg(register)));
    all.extend(
        row.rm.filter(|spec| spec.place != Place::MemoryOnly).into_iter().flat_map(registers).map(|it| plain.rm(it)),
    );
    if row.rm.is_some_and(|spec| spec.place != Place::RegisterOnly) {
        all.extend(addresses().into_iter().map(|memory| plain.rm(Register::NONE).memory(memory)));
    }
    if plain.vvvv != Register::NONE {
        all.extend((0..16).map(|number| Concrete { vvvv: xmm(number), ..plain }));
    }
    if row.traits.contains(Traits::CONDITIONAL) {
        all.extend(Condition::ALL[..16].iter().map(|&condition| Concrete { condition, ..plain }));
    }
    all
}

fn every_row() -> Vec<Concrete> {
    let mut all = Vec::new();
    for &op in Op::ALL {
        let traits = op.row().traits;
        for &width in Width::ALL.iter().filter(|&&width| traits.bits() >> width as u32 & 1 != 0) {
            if width <= Width::Xmm && !traits.contains(Traits::AVX_ONLY) {
                all.extend(variants(op, width, false));
            }
            if traits.contains(Traits::VECTOR) {
                all.extend(variants(op, width, true));
            }
        }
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
        Concrete { reach: Reach::ThreadSegment, ..load },
    ]
}

fn output(format: Format) -> Vec<u8> {
    let unit =
        Unit { architecture: &object::ARCHITECTURE, symbols: Vec::new(), source_name: b"test", comments: Vec::new() };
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

fn llvm(tool: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let path = format!("{}/{tool}", std::env::var("LLVM_22_BIN").unwrap_or("/usr/lib/llvm-22/bin".into()));
    let child = Command::new(&path).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("cannot run {path}: {error}"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let done = child.wait_with_output().unwrap();
    assert!(done.status.success(), "{tool} failed");
    done.stdout
}

/// Each instruction's length and text, and each relocation.
fn listing(object: &[u8]) -> Vec<(usize, String)> {
    let text = String::from_utf8(llvm("llvm-objdump", &["-d", "-r", "--no-leading-addr", "-"], object)).unwrap();
    let lines = text.lines().skip_while(|line| !line.ends_with(">:")).skip(1).filter_map(|line| line.split_once('\t'));
    lines
        .map(|(bytes, rest)| (bytes.split_whitespace().count(), rest.split('#').next().unwrap().trim().to_owned()))
        .collect()
}

#[test]
fn the_encoder_agrees_with_llvm_mc() {
    let assembled = llvm("llvm-mc", &["-triple=x86_64-linux-gnu", "-filetype=obj"], &output(Format::Assembly));
    let (theirs, ours) = (listing(&assembled), listing(&output(Format::Object)));
    assert!(ours.len() > every_row().len());
    for ((their_length, their_text), (our_length, our_text)) in theirs.iter().zip(&ours) {
        assert_eq!(our_text, their_text);
        // llvm-mc may make a move shorter by taking another row, which is not the encoder's business.
        assert!(our_length <= their_length || our_text.contains("mov"), "{our_text} takes {our_length} bytes");
    }
    assert_eq!(ours.len(), theirs.len());
}
