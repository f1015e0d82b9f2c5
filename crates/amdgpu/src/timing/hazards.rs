//! The wait states that must pass between certain instructions. Any instruction is one, and `s_nop` adds more.

use smallvec::SmallVec;

use super::State;
use crate::instructions::{Format, Kind, Op, Traits};
use crate::machine::{Encoding, Instruction, Operand};
use crate::registers::{Bank, M0, Registers, VCC};

/// What was last done to some registers.
#[derive(Clone, Copy, PartialEq)]
enum Event {
    /// The vector unit wrote them.
    Computed {
        is_slow: bool,
        is_partial: bool,
    },
    Dot(Op),
    Matrix(Matrix),
    /// The scalar unit wrote `m0`.
    MessageSet,
    /// A wide store is still reading them.
    Stored,
    /// It is about no register.
    ModeSet,
    /// By a run of accesses of one format, which may all be started again.
    ReadInRun(Format),
    WrittenInRun(Format),
}

#[derive(Clone, Copy, PartialEq)]
struct Matrix {
    passes: u8,
    /// After so many wait states its result can be used by arithmetic, and by an access.
    in_arithmetic: u8,
    in_access: u8,
    /// Likewise as a part of the next sum, and as the whole of it.
    in_sum: u8,
    in_chain: u8,
}

impl Matrix {
    fn of(op: Op) -> Matrix {
        let name = op.row().name();
        // Those on one block of narrow elements take half the passes through the core.
        let is_quick = !name.ends_with("_f32") && !name.contains("b_");
        let passes = if name.contains("_4x4x") {
            2
        } else {
            (if name.contains("_32x32x") { 16 } else { 8 }) >> u8::from(is_quick)
        };
        match (name.ends_with("f64"), passes) {
            (true, 2) => Matrix { passes, in_arithmetic: 6, in_access: 9, in_sum: 4, in_chain: 4 },
            (true, _) => Matrix { passes, in_arithmetic: 11, in_access: 18, in_sum: 9, in_chain: 0 },
            _ => {
                let latency = passes + if name.ends_with("_f32") { 2 } else { 3 };
                Matrix {
                    passes,
                    in_arithmetic: latency,
                    in_access: latency,
                    in_sum: latency - 2,
                    in_chain: if passes == 2 { 2 } else { 0 },
                }
            }
        }
    }
}

impl Event {
    /// After so many wait states it no longer matters.
    fn lifetime(self, registers: Registers) -> u8 {
        match self {
            Event::Computed { .. } if registers.bank == Bank::Scalar => 5,
            Event::Computed { .. } | Event::Stored | Event::ModeSet => 2,
            Event::Dot(_) => 3,
            Event::MessageSet => 1,
            Event::Matrix(matrix) => matrix.in_access,
            Event::ReadInRun(_) | Event::WrittenInRun(_) => 0,
        }
    }

    /// The wait states that `next` needs after it.
    fn gap(self, registers: Registers, next: &Instruction) -> u8 {
        let (op, format) = (next.op, next.op.format());
        let has =
            |operands: &[Operand]| operands.iter().filter_map(Operand::registers).any(|it| it.overlaps(registers));
        let (is_arithmetic, reads, writes) =
            (format.is_vector_arithmetic() || op == Op::p_assembly, has(next.sources()), has(next.results()));
        let reads_lane = matches!(op, Op::v_readlane_b32 | Op::v_readfirstlane_b32);
        match self {
            // Whatever comes first on the other side must be safe, after the jump and a callee's first wait.
            _ if matches!(op, Op::p_call | Op::p_leave) => {
                self.lifetime(registers).saturating_sub(1 + u8::from(op == Op::p_call))
            }
            Event::ModeSet => 2 * u8::from(matches!(op, Op::s_getreg_b32 | Op::s_setreg_b32)),
            Event::MessageSet => matches!(op, Op::s_sendmsg | Op::s_sendmsghalt | Op::p_assembly).into(),
            Event::Stored => (1 + u8::from(is_arithmetic)) * u8::from(writes),
            Event::Dot(dot) if dot == op => 3 * u8::from(has(&next.sources()[..2])),
            Event::Dot(_) => 3 * u8::from(reads || is_arithmetic && writes),
            Event::Matrix(matrix) if format == Format::Matrix => match next.sources() {
                [factors @ .., _] if has(factors) => matrix.in_arithmetic,
                [.., sum] if *sum == registers.into() && Matrix::of(op) == matrix => matrix.in_chain,
                _ => matrix.in_sum * u8::from(reads || writes),
            },
            Event::Matrix(matrix) => {
                (if format.is_access() { matrix.in_access } else { matrix.in_arithmetic }) * u8::from(reads || writes)
            }
            Event::Computed { .. } if !reads => 0,
            Event::Computed { .. } if registers.bank == Bank::Scalar => match op {
                _ if format == Format::Memory || op == Op::p_assembly => 5,
                Op::v_readlane_b32 | Op::v_writelane_b32 if has(&next.sources()[1..]) => 4,
                Op::v_div_fmas_f32 | Op::v_div_fmas_f64 if registers.overlaps(VCC) => 4,
                _ => 2 * u8::from(is_arithmetic),
            },
            Event::Computed { .. } if next.encoding == Encoding::Dpp || format == Format::Matrix => 2,
            Event::Computed { is_slow, is_partial } => {
                u8::from(is_arithmetic && (is_slow && !op.has(Traits::SLOW) || is_partial || reads_lane))
            }
            Event::ReadInRun(_) | Event::WrittenInRun(_) => 0,
        }
    }
}

#[derive(Clone)]
pub struct Pipelines {
    /// Each with the wait states since.
    recent: SmallVec<[(Event, Registers, u8); 8]>,
    /// Whether accesses may be started again.
    retries: bool,
}

impl Pipelines {
    pub fn new(retries: bool) -> Pipelines {
        Pipelines { recent: SmallVec::new(), retries }
    }

    /// A run that is started again must find its operands as they were.
    fn breaks_run(&self, next: &Instruction) -> bool {
        let format = next.op.format();
        let of = |event: Event| self.recent.iter().filter(move |it| it.0 == event).map(|it| it.1);
        let read = || of(Event::ReadInRun(format)).chain(next.sources().iter().filter_map(Operand::registers));
        let mut written = of(Event::WrittenInRun(format)).chain(next.results().iter().filter_map(Operand::registers));
        of(Event::WrittenInRun(format)).next().is_some()
            && (next.op.has(Traits::EFFECTS) || written.any(|it| read().any(|read| read.overlaps(it))))
    }

    fn note(&mut self, event: Event, operands: &[Operand]) {
        self.recent.extend(operands.iter().filter_map(Operand::registers).map(|it| (event, it, 0)));
    }
}

impl State for Pipelines {
    fn merge(&mut self, other: &Pipelines) -> bool {
        let count = self.recent.len();
        for new in &other.recent {
            if !self.recent.iter().any(|it| (it.0, it.1) == (new.0, new.1) && it.2 <= new.2) {
                self.recent.push(*new);
            }
        }
        self.recent.len() > count
    }

    fn step(&mut self, instruction: &Instruction) -> (Option<Instruction>, bool) {
        let (op, row) = (instruction.op, instruction.op.row());
        let is_in_run = self.retries && matches!(row.format, Format::Smem | Format::Memory);
        let gaps =
            self.recent.iter().map(|&(event, registers, age)| event.gap(registers, instruction).saturating_sub(age));
        let pause = gaps.max().unwrap_or(0).max((is_in_run && self.breaks_run(instruction)).into());
        let passed = match (op, instruction.operands.first()) {
            (Op::p_assembly, _) => 0,
            (Op::p_call, _) => u8::MAX,
            (Op::s_nop, Some(&Operand::Number(count))) => 1 + (count % 16) as u8,
            _ => 1,
        };
        self.recent.retain(|(event, registers, age)| match *event {
            Event::ReadInRun(format) | Event::WrittenInRun(format) => format == row.format && pause == 0,
            _ => {
                *age = age.saturating_add(pause).saturating_add(passed);
                *age < event.lifetime(*registers)
            }
        });
        match row.format {
            // The core reads its sum late, but selection always puts the result in the sum's place.
            Format::Matrix => self.note(Event::Matrix(Matrix::of(op)), instruction.results()),
            Format::Vop3p if row.name().starts_with("v_dot") => self.note(Event::Dot(op), instruction.results()),
            format if format.is_vector_arithmetic() || op == Op::p_assembly => {
                let is_partial = op == Op::p_assembly
                    || format == Format::Vop3
                        && instruction.sources().last() == instruction.results().first()
                        && op != Op::v_writelane_b32
                        && instruction.operands.len() > row.operands().len();
                self.note(Event::Computed { is_slow: op.has(Traits::SLOW), is_partial }, instruction.results());
            }
            Format::Memory if matches!(row.sources(), [.., Kind::B96 | Kind::B128]) => {
                self.note(Event::Stored, &instruction.sources()[3..])
            }
            _ if instruction.results() == [M0.into()] => self.note(Event::MessageSet, &[M0.into()]),
            _ if op == Op::s_setreg_b32 => self.note(Event::ModeSet, &[M0.into()]),
            _ => {}
        }
        if is_in_run {
            self.note(Event::ReadInRun(row.format), instruction.sources());
            self.note(Event::WrittenInRun(row.format), instruction.results());
        }
        (pause.checked_sub(1).map(|count| Instruction::of(Op::s_nop, &[Operand::Number(count.into())])), false)
    }
}
