//! Prints a word as assembly.

use std::fmt::{self, Display};

use lowr_codegen::machine::Instruction;
use lowr_mc::AssemblyStream;

use crate::instructions::names::Names;
use crate::instructions::{
    Condition, EXACT, Field, Index, Kind, Modifier, Op, Pseudo, Reach, Size, Traits, Word, immediates,
};

/// A register by its number, as a field of some kind and size spells it.
#[derive(Clone, Copy)]
pub enum Spelt {
    General(u8, Size),
    Stack(u8, Size),
    Simd(u8, Size),
}

impl Display for Spelt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let letter = |size: Size| if size.lane() == Size::X { 'x' } else { 'w' };
        match *self {
            Spelt::General(31, size) => write!(out, "{}zr", letter(size)),
            Spelt::Stack(31, size) => out.write_str(if size == Size::X { "sp" } else { "wsp" }),
            Spelt::General(number, size) | Spelt::Stack(number, size) => write!(out, "{}{number}", letter(size)),
            Spelt::Simd(number, size) if size.is_vector() => write!(out, "v{number}.{}{}", size.lanes(), size.letter()),
            Spelt::Simd(number, size) => write!(out, "{}{number}", size.letter()),
        }
    }
}

/// For dumps of machine code.
pub fn machine_mnemonic(instruction: &Instruction) -> String {
    let Some(op) = Op::of(instruction.opcode) else {
        return Pseudo::of(instruction.opcode).map_or("", Pseudo::name).into();
    };
    let (row, size) = (op.row(), Size(instruction.width));
    let detail = match instruction.condition {
        code if row.traits.contains(Traits::READS_FLAGS) => format!(".{}", Condition::from_code(code).name()),
        0 | EXACT => String::new(),
        code => format!(".{}", Modifier::from_code(code).name()),
    };
    format!(
        "{}.{}{}{detail}",
        row.stem(),
        if size.is_vector() { size.lanes().to_string() } else { String::new() },
        size.letter()
    )
}

pub fn print(word: &Word, out: &mut AssemblyStream) {
    let as_twin = word.op.row().operands().last() == Some(&Kind::Address) && is_unscaled(word);
    let word = &Word { op: if as_twin { unscaled_twin(word.op) } else { word.op }, ..*word };
    out.text("\t");
    word.mnemonic().into_iter().for_each(|piece| out.text(piece));
    for (index, &kind) in word.op.row().operands().iter().enumerate() {
        if !matches!(kind, Kind::Shift { .. }) {
            out.text(if index == 0 { "\t" } else { ", " });
        }
        operand(word, kind, out);
    }
    out.text("\n");
}

fn is_unscaled(word: &Word) -> bool {
    let is_odd = word.number < 0 || word.number.trailing_zeros() < word.size.lane_log2().into();
    is_odd && word.modifier == Modifier::NONE && word.symbol.is_none()
}

/// The table lists the twins in the same order.
fn unscaled_twin(op: Op) -> Op {
    Op::ALL[op as usize - Op::Ldr as usize + Op::Ldur as usize]
}

fn operand(word: &Word, kind: Kind, out: &mut AssemblyStream) {
    let &Word { size, number, second, modifier, .. } = word;
    let (first_source, second_source) = (word.register(Field::N), word.register(Field::M));
    match kind {
        Kind::General(field, shape) => write!(out, "{}", Spelt::General(word.register(field), shape.at(size))),
        Kind::Stack(field, shape) => write!(out, "{}", Spelt::Stack(word.register(field), shape.at(size))),
        Kind::Simd(field, shape) => write!(out, "{}", Spelt::Simd(word.register(field), shape.at(size))),
        Kind::Twice(shape) if size.is_vector() => operand(word, Kind::Simd(Field::N, shape), out),
        Kind::Twice(shape) => operand(word, Kind::General(Field::N, shape), out),
        Kind::Couple(field) => {
            let low = word.register(field);
            write!(out, "{}, {}", Spelt::General(low, size), Spelt::General(low + 1, size));
        }
        Kind::Lane(field, shape, index) => {
            let lane = if index == Index::Source { number } else { second.into() };
            write!(out, "v{}.{}[{lane}]", word.register(field), shape.at(size).letter());
        }
        Kind::List(field, count, shape) => {
            list(word.register(field), count, out, |member, out| write!(out, "{}", Spelt::Simd(member, shape.at(size))))
        }
        Kind::LaneList(count) => {
            list(word.register(Field::D), count, out, |member, out| write!(out, "v{member}.{}", size.letter()));
            write!(out, "[{second}]");
        }
        Kind::Shift { .. } if second == 0 && modifier == Modifier::Lsl => {}
        Kind::Shift { .. } => write!(out, ", {} #{second}", modifier.name()),
        Kind::Extended => {
            let source = if size == Size::X { modifier.source() } else { size };
            write!(out, "{}, {}", Spelt::General(second_source, source), modifier.name());
            amount(second, out);
        }
        Kind::Term | Kind::Half | Kind::Target(_) | Kind::Near | Kind::Page if word.symbol.is_some() => {
            out.text(if kind == Kind::Half { "#" } else { "" });
            symbol(word, out);
        }
        Kind::Term if number.unsigned_abs() >= 1 << 12 => write!(out, "#{}, lsl #12", number >> 12),
        Kind::Half | Kind::ShiftedByte if second > 0 => write!(out, "#{number}, lsl #{second}"),
        Kind::Mask { .. } => write!(out, "#{:#x}", number as u64 & immediates::ones(size.bits())),
        Kind::Term | Kind::Half | Kind::Constant | Kind::ShiftLeft | Kind::ShiftRight | Kind::Fraction => {
            write!(out, "#{number}")
        }
        Kind::LaneShiftLeft | Kind::LaneShiftRight | Kind::Target(_) | Kind::Near | Kind::Page => {
            write!(out, "#{number}")
        }
        Kind::Unsigned(which, ..) | Kind::Position(which, _) => write!(out, "#{}", word.pick(which)),
        Kind::Extracted | Kind::Inserted => write!(out, "#{number}, #{second}"),
        Kind::Tested => write!(out, "#{second}"),
        Kind::Condition | Kind::Opposite => out.text(word.condition.name()),
        Kind::Zero | Kind::LaneWidth | Kind::ShiftedByte => write!(out, "#{number}"),
        Kind::FilledByte => write!(out, "#{number}, msl #{second}"),
        Kind::ByteMask if number == 0 => out.text("#0"),
        Kind::ByteMask => write!(out, "#{number:#x}"),
        Kind::FourBytes => write!(out, "v{second_source}.4b[{second}]"),
        Kind::Float | Kind::LaneFloat => write!(out, "#{:?}", immediates::float_value(number as u8)),
        Kind::FloatZero => out.text("#0.0"),
        Kind::Named(Names::Prefetch) => named(Names::Prefetch, word.register(Field::D).into(), out),
        Kind::Named(names) => named(names, number, out),
        Kind::Base => write!(out, "[{}]", Spelt::Stack(first_source, Size::X)),
        Kind::Stepping(..) if modifier == Modifier::After && second_source != 31 => {
            write!(out, "[{}], x{second_source}", Spelt::Stack(first_source, Size::X))
        }
        Kind::Address | Kind::Unscaled | Kind::PairAddress { .. } | Kind::Stepping(..) => address(word, out),
    }
}

fn list(first: u8, count: u8, out: &mut AssemblyStream, member: impl Fn(u8, &mut AssemblyStream)) {
    for index in 0..count {
        out.text(if index == 0 { "{ " } else { ", " });
        member((first + index) % 32, out);
    }
    out.text(" }");
}

fn amount(count: u8, out: &mut AssemblyStream) {
    if count > 0 {
        write!(out, " #{count}");
    }
}

fn named(names: Names, number: i64, out: &mut AssemblyStream) {
    match names.name(number) {
        Some(name) => out.text(name),
        None if names == Names::SystemRegister => {
            let [op0, op1, n, m, op2] =
                [(14, 1), (11, 7), (7, 15), (3, 15), (0, 7)].map(|(at, all)| number >> at & all);
            write!(out, "s{}_{op1}_c{n}_c{m}_{op2}", 2 + op0);
        }
        None => write!(out, "#{number}"),
    }
}

fn symbol(word: &Word, out: &mut AssemblyStream) {
    if word.reach != Reach::Plain {
        write!(out, ":{}:", word.reach.name());
    }
    word.symbol.into_iter().for_each(|symbol| out.symbol(symbol));
    out.addend(word.number);
}

fn address(word: &Word, out: &mut AssemblyStream) {
    write!(out, "[{}", Spelt::Stack(word.register(Field::N), Size::X));
    match word.modifier {
        Modifier::NONE if word.symbol.is_some() => {
            out.text(", ");
            symbol(word, out);
        }
        Modifier::NONE if word.number == 0 => {}
        Modifier::NONE => write!(out, ", #{}", word.number),
        Modifier::Before => return write!(out, ", #{}]!", word.number),
        Modifier::After => return write!(out, "], #{}", word.number),
        extension => {
            write!(out, ", {}", Spelt::General(word.register(Field::M), extension.source()));
            match (extension, word.second) {
                (Modifier::Uxtx, 0) => {}
                (Modifier::Uxtx, _) => out.text(", lsl"),
                _ => write!(out, ", {}", extension.name()),
            }
            amount(word.second, out);
        }
    }
    out.text("]");
}
