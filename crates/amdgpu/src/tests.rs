//! Checks every row against `llvm-mc`. For random instructions that lowr takes for valid, its bits, what `llvm-mc`
//! makes of its text, and what its own parser makes of that text must all be the same.

use fastrand::Rng;
use judge::code;
use lowr_mc::{Format as Output, Section, SectionKind, Stream, Unit};

use crate::assembler::Parser;
use crate::instructions::fields::{Style, lane_pattern};
use crate::instructions::{Format, Kind, Op, Space, Traits};
use crate::machine::{Encoding, Instruction, Operand};
use crate::object::ARCHITECTURE;
use crate::registers::{Bank, Registers, VCC};
use crate::syntax::Line;
use crate::{encode, validity};

const TRIES: usize = 20_000;
const SAMPLES_PER_ROW: usize = 12;

fn random_operand(kind: Kind, position: u32, random: &mut Rng) -> Operand {
    let is_address = matches!(kind, Kind::Address | Kind::Base | Kind::Offset);
    let count = if is_address { [1, 2, 4][random.usize(..3)] } else { kind.dwords() as u8 };
    // Some instructions forbid operands that overlap.
    let registers = |bank, step: u32| Registers { bank, first: step * position + 4, count }.into();
    match (kind, random.u32(..8)) {
        (Kind::Counters, _) => Operand::Number(random.u64(..) & 0xcf7f),
        _ if kind.is_number() => Operand::Number(random.u64(..0x8000)),
        (_, 0) | (Kind::Base | Kind::Offset, 4..) => Operand::Off,
        (Kind::Mask, 1..4) => VCC.into(),
        (_, 1) if !is_address => Operand::Number([7, 64, 0x1234][random.usize(..3)]),
        (_, 2 | 3) => registers(Bank::Scalar, 16),
        (_, 4) => registers(Bank::Accumulator, 40),
        _ => registers(if kind == Kind::Mask { Bank::Scalar } else { Bank::Vector }, 20 + 20 * u32::from(count > 8)),
    }
}

fn random_instruction(op: Op, random: &mut Rng) -> Instruction {
    let (row, mut instruction) = (op.row(), Instruction::new(op));
    instruction.operands = (0..).zip(row.operands()).map(|(at, &kind)| random_operand(kind, at, random)).collect();
    if row.format == Format::Memory {
        instruction.space = *random.choice(Space::ALL).unwrap();
    }
    if row.format.has_short_form() {
        instruction.encoding = [Encoding::Shortest, Encoding::Long, Encoding::Dpp][random.usize(..3)];
    }
    if row.format.is_vector_arithmetic() && random.u32(..4) == 0 {
        (instruction.negate, instruction.absolute) = (random.u8(..4), random.u8(..4));
    }
    for &field in instruction.fields() {
        let value = field.gather(random.u64(..));
        match field.style {
            Style::Lanes => instruction.set(field, if lane_pattern(value).is_some() { value } else { 0x111 }),
            // Only some instructions of a format have these.
            Style::Sources | Style::SourcesAndResult => {}
            _ if matches!(field.name, "clamp" | "glc") || row.format == Format::Matrix => {}
            _ if row.format == Format::Smem && row.sources().is_empty() || op == Op::ds_swizzle_b32 => {}
            Style::Signed if row.format == Format::Smem => instruction.set(field, value.abs() / 2),
            _ if field.name == "nt" && row.format == Format::Cache => {}
            _ => instruction.set(field, value),
        }
    }
    // An atomic operation on a buffer leaves the old value where its data was.
    if let (Space::Buffer, true, [Operand::Physical(old), .., Operand::Physical(data)]) =
        (instruction.space, op.has(Traits::EFFECTS) && !row.results().is_empty(), &mut instruction.operands[..])
    {
        *old = Registers { count: old.count, ..*data };
    }
    instruction
}

fn encoded(instruction: &Instruction) -> Vec<u8> {
    let unit = Unit::new(&ARCHITECTURE);
    let mut stream = Stream::new(&unit, Output::Object);
    stream.begin(Section::new(".text", SectionKind::Code), 0);
    let Stream::Object(object) = &mut stream else { unreachable!() };
    encode::encode(instruction, None, object);
    object.code().clone()
}

fn assembled(text: &str) -> Result<Vec<u8>, String> {
    judge::assemble(&Unit::new(&ARCHITECTURE), &Parser, text.as_bytes()).map(|object| code(&object))
}

fn by_llvm(text: &str) -> Vec<u8> {
    code(&judge::llvm("llvm-mc", &["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj"], text.as_bytes()))
}

#[test]
fn every_row_agrees_with_llvm_mc() {
    let (mut random, mut samples) = (Rng::with_seed(1), Vec::new());
    for &op in Op::ALL.iter().filter(|op| op.format() != Format::Pseudo) {
        let valid = (0..TRIES).map(|_| random_instruction(op, &mut random)).filter(validity::is_valid);
        let own = Vec::from_iter(valid.take(SAMPLES_PER_ROW).map(|it| (format!("{}\n", Line(&it, "")), encoded(&it))));
        assert!(!own.is_empty(), "{op:?} is not tested");
        samples.extend(own);
    }
    let theirs = by_llvm(&String::from_iter(samples.iter().map(|sample| sample.0.as_str())));
    let mut rest = &theirs[..];
    for (text, bits) in &samples {
        assert_eq!(Some(&bits[..]), rest.split_off(..bits.len()), "encoded wrongly: {text}");
        assert_eq!(assembled(text).as_ref(), Ok(bits), "assembled wrongly: {text}");
    }
}

#[test]
fn other_spellings() {
    for text in [
        "v_add_f32 v1, -0.5, v2",
        "v_fma_f32 v1, neg(v2), abs(v3), -|s4| clamp",
        "v_pk_add_f16 v1, v2, v3 op_sel:[1,0] op_sel_hi:[0,1] neg_lo:[0,1] neg_hi:[1,0]",
        "v_fma_mix_f32 v1, v2, v3, v4 op_sel:[1,0,0] op_sel_hi:[1,1,0]",
        "v_cvt_pk_fp8_f32 v1, v2, v3 op_sel:[0,0,1]",
        "v_mfma_f32_16x16x4_f32 a[0:3], v1, v2, 0 cbsz:1 abid:1 blgp:2",
        "v_accvgpr_read v1, a2",
        "v_mov_b32 v1, v2 quad_perm:[3,2,1,0] bound_ctrl:0",
        "v_add_f64 v[0:1], 4.0, v[2:3]",
        "s_waitcnt vmcnt(20) & lgkmcnt(1)",
        "s_getreg_b32 s1, hwreg(HW_REG_HW_ID, 8, 4)",
        "s_load_dword s1, s[2:3], 0x40 glc",
    ] {
        assert_eq!(assembled(text), Ok(by_llvm(text)), "{text}");
    }
}

#[test]
fn wrong_instructions_are_refused() {
    for text in
        ["v_add_f32 v1, s1, s2", "v_mov_b64 v[1:2], 0", "s_mov_b32 v1, 0", "ds_read_b32 v1, v2 offset:65536", "v_frob"]
    {
        assert!(assembled(text).is_err(), "{text}");
    }
}
