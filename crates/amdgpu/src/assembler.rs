//! Reads an instruction, by what its row lists. Whether the operands suit it is for the encoder to say.

use lowr_mc::assembler::{Conventions, Cursor, Statement, Syntax};
use lowr_mc::{Error, Result, Symbol, refuse};

use crate::encode;
use crate::instructions::fields::{Counters, Field, HARDWARE_NAMES, LANE_PATTERNS, SCALAR_OFFSET, Style};
use crate::instructions::{FLOAT_NAMES, Format, HALVES, Kind, Op, Space, Traits};
use crate::machine::{Encoding, Instruction, Operand, Reach};
use crate::registers::{Bank, NAMED, Registers, SCALAR_COUNT, VECTOR_COUNT};
use crate::validity::is_valid;

pub struct Parser;

impl Syntax for Parser {
    fn conventions(&self) -> &Conventions {
        &Conventions {
            comment: ";",
            separator: b'\n',
            has_assignments: true,
            word_size: 4,
            aligns_by_bytes: true,
            // In the order of `Reach`.
            modifiers: &[
                ("abs32@lo", false),
                ("abs32@hi", false),
                ("rel32@lo", false),
                ("rel32@hi", false),
                ("gotpcrel32@lo", false),
                ("gotpcrel32@hi", false),
            ],
        }
    }

    fn instruction(&self, statement: &mut Statement) -> Result<()> {
        let word = statement.word().ok_or_else(|| statement.expected("an instruction"))?;
        let Some(instruction) = blank(&String::from_utf8_lossy(word).to_ascii_lowercase()) else {
            refuse!("'{}' is not an instruction that lowr knows", word.escape_ascii())
        };
        let mut reader = Reader { instruction, symbol: None, text: statement };
        reader.read()?;
        let Reader { instruction, symbol, .. } = reader;
        if !is_valid(&instruction) {
            refuse!("the operands do not suit the instruction");
        }
        encode::encode(&instruction, symbol, statement.stream);
        Ok(())
    }
}

/// All that a mnemonic says.
fn blank(mnemonic: &str) -> Option<Instruction> {
    let suffixes = [("_e32", Encoding::Shortest), ("_e64", Encoding::Long), ("_dpp", Encoding::Dpp)];
    let suffixed = suffixes.into_iter().find_map(|(suffix, it)| Some((mnemonic.strip_suffix(suffix)?, it)));
    let (name, encoding) = suffixed.unwrap_or((mnemonic, Encoding::Shortest));
    if let Some(op) = Op::named(name).or_else(|| Op::named(&format!("{name}_b32")).filter(|_| name.contains("accvgpr")))
    {
        return (op.format() != Format::Memory).then_some(Instruction { encoding, ..Instruction::new(op) });
    }
    Space::ALL.iter().find_map(|&space| {
        let op = Op::named(name.strip_prefix(space.name())?).filter(|op| op.format() == Format::Memory)?;
        Some(Instruction { space, ..Instruction::new(op) })
    })
}

/// Such as `v3`, `s[4:7]` or `vcc`.
pub fn registers(text: &mut Cursor) -> Option<Registers> {
    let mut rest = *text;
    let word = rest.word()?;
    let named = NAMED.iter().find(|named| named.0.as_bytes().eq_ignore_ascii_case(word)).map(|named| named.1);
    let found = named.or_else(|| {
        let bank = Bank::from_name(&word[..1])?;
        let number = |digits: &[u8]| str::from_utf8(digits).ok()?.parse::<u32>().ok();
        let (first, last) = match &word[1..] {
            [] if rest.eat("[") => {
                let first = rest.decimal()?;
                let last = if rest.eat(":") { rest.decimal()? } else { first };
                rest.eat("]").then_some((first, last))?
            }
            digits => number(digits).map(|it| (it, it))?,
        };
        let count = u8::try_from(last.checked_sub(first)?).ok().filter(|&it| it < 32)? + 1;
        (last < if bank == Bank::Scalar { SCALAR_COUNT } else { VECTOR_COUNT }).then_some(Registers {
            bank,
            first,
            count,
        })
    })?;
    *text = rest;
    Some(found)
}

struct Reader<'r, 's> {
    instruction: Instruction,
    symbol: Option<Symbol>,
    text: &'r mut Statement<'s>,
}

impl Reader<'_, '_> {
    fn read(&mut self) -> Result<()> {
        let row = self.instruction.op.row();
        let is_atomic =
            row.format == Format::Memory && !row.results().is_empty() && row.traits.contains(Traits::EFFECTS);
        let has_result = !is_atomic || self.text.rest().windows(3).any(|it| it == b"sc0");
        self.instruction.operands.resize(row.operands().len(), Operand::Off);
        self.instruction
            .operands
            .iter_mut()
            .take(row.results().len() * usize::from(has_result))
            .for_each(|it| *it = Operand::Number(0));
        for (count, index) in self.instruction.listed_operands().into_iter().enumerate() {
            if count > 0 {
                self.text.eat(",");
            }
            self.instruction.operands[index] = self.signed_operand(index, row.operands()[index])?;
        }
        if let (true, Space::Buffer, [result, .., Operand::Physical(data)]) =
            (is_atomic && has_result, self.instruction.space, &mut self.instruction.operands[..])
        {
            *result = Registers { count: row.results()[0].dwords() as u8, ..*data }.into();
        }
        while !self.text.is_at_end() {
            self.modifier()?;
        }
        Ok(())
    }

    fn signed_operand(&mut self, index: usize, kind: Kind) -> Result<Operand> {
        let (bit, mut ahead) = (1 << index.saturating_sub(self.instruction.result_count.into()), self.text.cursor);
        let is_negated = ahead.eat("-") && (ahead.eat("|") || ahead.eat("abs(") || registers(&mut ahead).is_some());
        let negation = if self.text.eat("neg(") { Some(")") } else { (is_negated && self.text.eat("-")).then_some("") };
        let absolute = [("|", "|"), ("abs(", ")")].into_iter().find(|it| self.text.eat(it.0)).map(|it| it.1);
        let operand = self.operand(kind, absolute.is_some())?;
        for (end, bits) in [(absolute, &mut self.instruction.absolute), (negation, &mut self.instruction.negate)] {
            if let Some(end) = end {
                self.text.expect(end)?;
                *bits |= bit;
            }
        }
        Ok(operand)
    }

    fn operand(&mut self, kind: Kind, is_in_bars: bool) -> Result<Operand> {
        if let Some(registers) = registers(self.text) {
            return Ok(registers.into());
        }
        let bits = match kind {
            _ if self.text.eat("off") => return Ok(Operand::Off),
            Kind::Offset if self.instruction.op.format() == Format::Smem => {
                return self.number_for(SCALAR_OFFSET).map(|()| Operand::Off);
            }
            Kind::Counters if self.text.peek().is_some_and(|it| it.is_ascii_alphabetic()) => self.counters()?,
            Kind::Hardware if self.text.eat("hwreg(") => self.hardware_register()?,
            _ => match self.float(kind)? {
                Some(bits) => bits,
                None => return self.value(kind, is_in_bars),
            },
        };
        Ok(Operand::Number(bits))
    }

    fn value(&mut self, kind: Kind, is_in_bars: bool) -> Result<Operand> {
        let value = if is_in_bars { self.text.factor() } else { self.text.expression() }?;
        if let (Some(symbol), None, None) = (value.symbol, value.minus, self.symbol) {
            (self.symbol, self.instruction.addend) =
                (Some(symbol), value.addend.try_into().map_err(|_| out_of_range())?);
            return match (value.modifier, kind) {
                (None, _) | (_, Kind::B32) if kind == Kind::Target || !kind.is_number() => {
                    Ok(Operand::Symbol(value.modifier.map_or(Reach::Whole, |it| Reach::ALL[usize::from(it)])))
                }
                _ => refuse!("expected a number"),
            };
        }
        let number = value.number()?;
        let bits = match kind {
            Kind::F64 if kind.inline_code(number as u64).is_none() => {
                return Ok(Operand::Number((number as u64) << 32));
            }
            Kind::B64 | Kind::F64 | Kind::Mask => return Ok(Operand::Number(number as u64)),
            _ if kind.is_number() || matches!(kind, Kind::B16 | Kind::F16) => 16,
            _ => 32,
        };
        (-1 << (bits - 1)..1 << bits)
            .contains(&number)
            .then_some(Operand::Number(number as u64 & ((1 << bits) - 1)))
            .ok_or_else(out_of_range)
    }

    fn float(&mut self, kind: Kind) -> Result<Option<u64>> {
        let rest = self.text.rest().trim_ascii_start();
        let (text, rest) =
            rest.split_at(rest.iter().position(|it| !b"0123456789.e+-".contains(it)).unwrap_or(rest.len()));
        let text = str::from_utf8(text).unwrap_or_default();
        let Some(number) = text.parse::<f64>().ok().filter(|_| text.contains('.')) else { return Ok(None) };
        self.text.cursor = Cursor::new(rest);
        Ok(Some(match kind {
            Kind::B64 | Kind::F64 => number.to_bits(),
            Kind::B16 | Kind::F16 if number != 0.0 => {
                let inline = FLOAT_NAMES.iter().position(|name| name.parse() == Ok(number));
                HALVES[inline
                    .ok_or_else(|| Error("a half that is no inline constant must be given as its bits".into()))?]
            }
            _ => (number as f32).to_bits().into(),
        }))
    }

    fn below(&mut self, limit: i64) -> Result<i64> {
        Some(self.text.number()?).filter(|it| (0..limit).contains(it)).ok_or_else(out_of_range)
    }

    fn counters(&mut self) -> Result<u64> {
        let mut counters = Counters::ANY;
        while let Some(index) = Counters::NAMES.iter().position(|name| self.text.eat(name)) {
            self.text.expect("(")?;
            counters.0[index] = self.below(i64::from(Counters::ANY.0[index]) + 1)? as u8;
            self.text.expect(")")?;
            _ = self.text.eat("&") || self.text.eat(",");
        }
        Ok(counters.bits())
    }

    fn hardware_register(&mut self) -> Result<u64> {
        let named = |word: &[u8]| {
            let name = word.strip_prefix(b"HW_REG_").filter(|name| !name.is_empty())?;
            Some(HARDWARE_NAMES.iter().position(|it| it.as_bytes() == name)? as i64 + 1)
        };
        let (number, mut first, mut width) = (self.text.word_as(named).map_or_else(|| self.below(64), Ok)?, 0, 32);
        if self.text.eat(",") {
            first = self.below(32)?;
            self.text.expect(",")?;
            width = self.below(33)?;
        }
        self.text.expect(")")?;
        Ok((number | first << 6 | ((width - 1) & 31) << 11) as u64)
    }

    fn number_for(&mut self, field: Field) -> Result<()> {
        let value = Some(self.text.number()?).filter(|&it| field.holds(it)).ok_or_else(out_of_range)?;
        self.instruction.set(field, value);
        Ok(())
    }

    /// Each item takes `width` bits, from the next of `positions` on.
    fn list(&mut self, usual: i64, width: usize, positions: impl Iterator<Item = usize>) -> Result<i64> {
        let mut bits = usual;
        for (count, position) in positions.enumerate() {
            self.text.expect(if count == 0 { ":[" } else { "," })?;
            bits = bits & !(((1 << width) - 1) << position) | self.below(1 << width)? << position;
        }
        self.text.expect("]").map(|()| bits)
    }

    fn lanes(&mut self) -> Result<Option<i64>> {
        if self.text.eat("quad_perm") {
            return self.list(0, 2, (0..8).step_by(2)).map(Some);
        }
        let Some(&(name, ..)) = LANE_PATTERNS.iter().find(|pattern| self.text.eat(pattern.0)) else { return Ok(None) };
        let argument = if self.text.eat(":") { self.text.number()? } else { 0 };
        let pattern = LANE_PATTERNS.into_iter().find(|pattern| pattern.0 == name && pattern.2.contains(&argument));
        pattern.map(|(_, code, all)| Some(code + argument - all.start)).ok_or_else(out_of_range)
    }

    fn modifier(&mut self) -> Result<()> {
        if self.instruction.op.format().has_short_form()
            && let Some(code) = self.lanes()?
        {
            self.instruction.encoding = Encoding::Dpp;
            self.instruction.set(self.instruction.fields()[0], code);
            return Ok(());
        }
        let named = self.instruction.fields().iter().find(|field| !field.name.is_empty() && self.text.eat(field.name));
        let &field = named.ok_or_else(|| self.text.expected("a modifier that suits the instruction"))?;
        let value = match field.style {
            Style::Flag => 1,
            Style::Sources | Style::SourcesAndResult => {
                self.list(field.usual.into(), 1, self.instruction.listed_bits(field))?
            }
            // `bound_ctrl:0` is an old way to turn it on.
            _ if field.width == 1 => self.text.expect(":").and_then(|()| self.below(2)).map(|_| 1)?,
            _ => return self.text.expect(":").and_then(|()| self.number_for(field)),
        };
        self.instruction.set(field, value);
        Ok(())
    }
}

fn out_of_range() -> Error {
    Error("an operand is out of the instruction's range".into())
}
