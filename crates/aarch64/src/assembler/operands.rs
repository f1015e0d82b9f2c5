//! Reads the operands that a row lists. Whether their values fit is for the encoder to say.

use lowr_mc::Error;
use lowr_mc::assembler::{Cursor, Statement, Value};

use super::names::{self, Name};
use crate::instructions::names::Names;
use crate::instructions::{Field, Index, Kind, Modifier, Op, Reach, Size, Which, Word, immediates};

/// Each method gives `None` if the text is not of its form.
pub struct Reader<'r, 's> {
    pub word: Word,
    pub text: &'r mut Statement<'s>,
    /// What was wrong with an expression.
    pub failure: Option<Error>,
}

impl Reader<'_, '_> {
    pub fn read(&mut self) -> Option<()> {
        if self.word.op == Op::IsbAll {
            self.text.eat("sy");
        }
        for (index, &kind) in self.word.op.row().operands().iter().enumerate() {
            if index > 0 && !matches!(kind, Kind::Shift { .. }) {
                self.need(",")?;
            }
            self.operand(kind)?;
        }
        self.text.is_at_end().then_some(())
    }

    fn operand(&mut self, kind: Kind) -> Option<()> {
        let size = self.word.size;
        match kind {
            Kind::General(field, shape) => self.general(field, shape.at(size), false)?,
            Kind::Stack(field, shape) => self.general(field, shape.at(size), true)?,
            Kind::Simd(field, shape) => self.word.registers[field as usize] = self.simd(shape.at(size), false)?,
            Kind::Twice(shape) if size.is_vector() => self.operand(Kind::Simd(Field::N, shape))?,
            Kind::Twice(shape) => self.general(Field::N, shape.at(size), false)?,
            Kind::Couple(field) => {
                self.general(field, size, false)?;
                let next = Name::General(self.word.register(field) + 1, size);
                self.need(",")?;
                self.text.word_as(|word| Name::parse(word).filter(|&name| name == next))?;
            }
            Kind::Lane(field, shape, index) => {
                self.word.registers[field as usize] = self.simd(shape.at(size), true)?;
                self.lane(if index == Index::Source { Which::First } else { Which::Second })?;
            }
            Kind::List(field, count, shape) => self.list(field, count, shape.at(size), false)?,
            Kind::LaneList(count) => self.list(Field::D, count, size, true).and_then(|()| self.lane(Which::Second))?,
            Kind::Shift { .. } => self.modifier()?,
            Kind::Extended => self.extended(size)?,
            Kind::Term => {
                self.value()?;
                self.shift()?;
                match (std::mem::take(&mut self.word.second), self.word.symbol) {
                    (0, _) => {}
                    (12, None) => self.word.number = self.word.number.checked_mul(1 << 12)?,
                    (count, _) => (count == 12 && self.word.reach == Reach::ThreadHigh).then_some(())?,
                }
            }
            Kind::Half => self.value().and_then(|()| self.shift())?,
            Kind::Target(_) | Kind::Near | Kind::Page => self.value()?,
            Kind::Mask { .. } | Kind::Constant | Kind::ShiftLeft | Kind::ShiftRight | Kind::Fraction => {
                self.number(Which::First)?
            }
            Kind::LaneShiftLeft | Kind::LaneShiftRight => self.number(Which::First)?,
            Kind::Unsigned(which, ..) | Kind::Position(which, _) => self.number(which)?,
            Kind::Extracted | Kind::Inserted => {
                self.number(Which::First)?;
                self.need(",")?;
                self.number(Which::Second)?;
            }
            Kind::Tested => self.number(Which::Second)?,
            Kind::Condition | Kind::Opposite => self.word.condition = self.text.word_as(names::condition)?,
            Kind::Zero | Kind::LaneWidth | Kind::ByteMask => self.number(Which::First)?,
            Kind::ShiftedByte => self.number(Which::First).and_then(|()| self.shift())?,
            Kind::FilledByte => {
                self.number(Which::First)?;
                self.need(",")?;
                self.text.word_as(|word| word.eq_ignore_ascii_case(b"msl").then_some(()))?;
                self.number(Which::Second)?;
            }
            Kind::FourBytes => {
                self.word.registers[Field::M as usize] = self.text.word_as(names::four_bytes)?;
                self.lane(Which::Second)?;
            }
            Kind::Float | Kind::LaneFloat => {
                self.word.number = immediates::float(self.float()?.to_bits(), Size::D)?.into()
            }
            Kind::FloatZero => (self.float()?.to_bits() == 0).then_some(())?,
            Kind::Named(names) => self.named(names)?,
            Kind::Base => {
                let ordering = std::mem::replace(&mut self.word.modifier, Modifier::NONE);
                self.address(false)?;
                let Word { modifier, number, symbol, .. } = self.word;
                (modifier == Modifier::NONE && number == 0 && symbol.is_none())
                    .then(|| self.word.modifier = ordering)?;
            }
            Kind::Address | Kind::Unscaled | Kind::PairAddress { .. } => self.address(false)?,
            Kind::Stepping(..) => self.address(true)?,
        }
        Some(())
    }

    fn need(&mut self, pattern: &str) -> Option<()> {
        self.text.eat(pattern).then_some(())
    }

    fn is_at_register(&self) -> bool {
        { self.text.cursor }.word_as(Name::parse).is_some()
    }

    fn general(&mut self, field: Field, size: Size, may_be_stack: bool) -> Option<()> {
        let size = if size.lane() == Size::X { Size::X } else { Size::W };
        self.word.registers[field as usize] = self.text.word_as(|word| match Name::parse(word)? {
            Name::General(number, found) if found == size && (number < 31 || !may_be_stack) => Some(number),
            Name::Stack(found) if found == size && may_be_stack => Some(31),
            _ => None,
        })?;
        Some(())
    }

    /// Before the number of a lane, any arrangement of such lanes will do.
    fn simd(&mut self, size: Size, is_for_lane: bool) -> Option<u8> {
        self.text.word_as(|word| match Name::parse(word)? {
            Name::Simd(number, found) if !is_for_lane => (found == size).then_some(number),
            Name::Simd(number, found) if found.is_vector() => (found.lane() == size.lane()).then_some(number),
            Name::Lanes(number, found) if is_for_lane => (found == Some(size.lane())).then_some(number),
            _ => None,
        })
    }

    fn lane(&mut self, which: Which) -> Option<()> {
        self.need("[")?;
        self.number(which)?;
        self.need("]")
    }

    /// With commas between its members, or a dash between the first and the last.
    fn list(&mut self, field: Field, count: u8, size: Size, is_for_lane: bool) -> Option<()> {
        self.need("{")?;
        let first = self.simd(size, is_for_lane)?;
        self.word.registers[field as usize] = first;
        if self.text.eat("-") {
            (self.simd(size, is_for_lane)? == (first + count - 1) % 32).then_some(())?;
        } else {
            for index in 1..count {
                self.need(",")?;
                (self.simd(size, is_for_lane)? == (first + index) % 32).then_some(())?;
            }
        }
        self.need("}")
    }

    fn expression(&mut self) -> Option<Value> {
        // A function may be named like a register.
        if self.is_at_register() && !matches!(self.word.op, Op::B | Op::Bl) {
            return None;
        }
        self.text.expression().map_err(|error| self.failure = Some(error)).ok()
    }

    fn number(&mut self, which: Which) -> Option<()> {
        self.text.eat("#");
        let number = self.expression()?.as_number()?;
        match which {
            Which::First => self.word.number = number,
            Which::Second => self.word.second = number.try_into().ok()?,
        }
        Some(())
    }

    /// A number, or a symbol that may have the name of a relocation before it.
    fn value(&mut self) -> Option<()> {
        self.text.eat("#");
        if self.text.eat(":") && !self.text.eat("pg_hi21:") {
            self.word.reach = self.text.word_as(|word| Reach::from_name(&word.to_ascii_lowercase()))?;
            self.need(":")?;
        }
        let value = self.expression()?;
        (self.word.symbol, self.word.number) = (value.as_address(), value.addend);
        match self.word.symbol {
            Some(symbol) if self.word.reach.is_thread_local() => self.text.mark_thread_local(symbol),
            Some(_) => {}
            None => drop(value.as_number().filter(|_| self.word.reach == Reach::Plain)?),
        }
        Some(())
    }

    /// It is always the last operand.
    fn float(&mut self) -> Option<f64> {
        self.text.eat("#");
        let number = str::from_utf8(self.text.rest()).ok()?.parse().ok()?;
        self.text.cursor = Cursor::new(b"");
        Some(number)
    }

    fn named(&mut self, names: Names) -> Option<()> {
        match self.text.word_as(|word| names.number(word)) {
            Some(number) => self.word.number = number,
            None => names.takes_numbers().then(|| self.number(Which::First))??,
        }
        if names == Names::Prefetch {
            let hint = u8::try_from(std::mem::take(&mut self.word.number)).ok().filter(|&hint| hint < 32)?;
            self.word.registers[Field::D as usize] = hint;
        }
        Some(())
    }

    /// A shift or an extension after a comma, if there is one. Only an extension may lack its count.
    fn modifier(&mut self) -> Option<()> {
        if !self.text.eat(",") {
            return Some(());
        }
        let is_on_register = |modifier: &Modifier| (*modifier as u8) < Modifier::Before as u8;
        self.word.modifier =
            self.text.word_as(|it| Modifier::from_name(&it.to_ascii_lowercase()).filter(is_on_register))?;
        let is_bare = self.word.modifier.extension_code().is_some() && matches!(self.text.peek(), None | Some(b']'));
        if is_bare { Some(()) } else { self.number(Which::Second) }
    }

    /// Likewise, but only to the left.
    fn shift(&mut self) -> Option<()> {
        self.modifier().filter(|()| self.word.modifier == Modifier::Lsl)
    }

    /// A plain shift is the extension that changes nothing.
    fn extended(&mut self, size: Size) -> Option<()> {
        let Name::General(number, found) = self.text.word_as(Name::parse)? else { return None };
        self.word.registers[Field::M as usize] = number;
        self.modifier()?;
        if self.word.modifier == Modifier::Lsl {
            self.word.modifier = Modifier::extension(size, false);
        }
        self.word.modifier.extension_code()?;
        (found == if size == Size::X { self.word.modifier.source() } else { size }).then_some(())
    }

    fn address(&mut self, may_step_by_register: bool) -> Option<()> {
        self.need("[")?;
        self.general(Field::N, Size::X, true)?;
        if self.text.eat("],") {
            self.word.modifier = Modifier::After;
            return match may_step_by_register && self.is_at_register() {
                true => self.general(Field::M, Size::X, false),
                false => self.number(Which::First),
            };
        }
        if self.text.eat(",") {
            if self.is_at_register() {
                return self.extended(Size::X).and_then(|()| self.need("]"));
            }
            self.value()?;
            if self.text.eat("]!") {
                self.word.modifier = Modifier::Before;
                return Some(());
            }
        }
        self.need("]")
    }
}
