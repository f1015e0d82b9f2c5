//! Expressions, with the operators and the precedence of GNU `as`.

use super::Statement;
use super::cursor::is_name_byte;
use crate::object::Declaration;
use crate::{Error, Result, Symbol, SymbolKind, refuse};

const MAX_DEPTH: u32 = 128;

/// `symbol@modifier - minus + addend`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value {
    pub symbol: Option<Symbol>,
    /// An index into [`Conventions::modifiers`](super::Conventions::modifiers).
    pub modifier: Option<u8>,
    pub minus: Option<Symbol>,
    pub addend: i64,
}

impl From<i64> for Value {
    fn from(addend: i64) -> Value {
        Value { addend, ..Value::default() }
    }
}

impl From<Symbol> for Value {
    fn from(symbol: Symbol) -> Value {
        Value { symbol: Some(symbol), ..Value::default() }
    }
}

impl Value {
    pub fn as_number(self) -> Option<i64> {
        (self.symbol.is_none() && self.minus.is_none()).then_some(self.addend)
    }

    pub fn number(self) -> Result<i64> {
        self.as_number().ok_or_else(|| Error("expected a number, but the value depends on an address".into()))
    }

    /// The symbol, if the value is one with an addend and nothing else.
    pub fn as_address(self) -> Option<Symbol> {
        self.symbol.filter(|_| self.minus.is_none() && self.modifier.is_none())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    Or,
    OrNot,
    And,
    Xor,
    Add,
    Subtract,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Both,
    Either,
}

impl Operator {
    /// The operator at the start of the text, its length, and how tightly it binds.
    fn at(text: &[u8]) -> Option<(Operator, usize, u8)> {
        use Operator::*;
        Some(match text {
            [b'|', b'|', ..] => (Either, 2, 1),
            [b'&', b'&', ..] => (Both, 2, 2),
            [b'<', b'<', ..] => (ShiftLeft, 2, 6),
            [b'>', b'>', ..] => (ShiftRight, 2, 6),
            [b'=', b'=', ..] => (Equal, 2, 3),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (NotEqual, 2, 3),
            [b'<', b'=', ..] => (LessOrEqual, 2, 3),
            [b'>', b'=', ..] => (GreaterOrEqual, 2, 3),
            [b'<', ..] => (Less, 1, 3),
            [b'>', ..] => (Greater, 1, 3),
            [b'+', ..] => (Add, 1, 4),
            [b'-', ..] => (Subtract, 1, 4),
            [b'|', ..] => (Or, 1, 5),
            [b'!', ..] => (OrNot, 1, 5),
            [b'&', ..] => (And, 1, 5),
            [b'^', ..] => (Xor, 1, 5),
            [b'*', ..] => (Multiply, 1, 6),
            [b'/', ..] => (Divide, 1, 6),
            [b'%', ..] => (Remainder, 1, 6),
            _ => return None,
        })
    }

    /// A comparison that holds gives -1.
    fn on_numbers(self, left: i64, right: i64) -> Result<i64> {
        use Operator::*;
        let count = u32::try_from(right).unwrap_or(u32::MAX);
        Ok(match self {
            Divide | Remainder if right == 0 => refuse!("the expression divides by zero"),
            Multiply => left.wrapping_mul(right),
            Divide => left.wrapping_div(right),
            Remainder => left.wrapping_rem(right),
            ShiftLeft => left.unbounded_shl(count),
            ShiftRight => (left as u64).unbounded_shr(count) as i64,
            Or => left | right,
            OrNot => left | !right,
            And => left & right,
            Xor => left ^ right,
            Add => left.wrapping_add(right),
            Subtract => left.wrapping_sub(right),
            Equal => -i64::from(left == right),
            NotEqual => -i64::from(left != right),
            Less => -i64::from(left < right),
            LessOrEqual => -i64::from(left <= right),
            Greater => -i64::from(left > right),
            GreaterOrEqual => -i64::from(left >= right),
            Both => i64::from(left != 0 && right != 0),
            Either => i64::from(left != 0 || right != 0),
        })
    }
}

impl Statement<'_> {
    /// Reads as much as makes an expression.
    pub fn expression(&mut self) -> Result<Value> {
        self.binary(0, 0)
    }

    /// An expression that needs no relocation.
    pub fn number(&mut self) -> Result<i64> {
        self.expression()?.number()
    }

    /// A number, a symbol or an expression in parentheses, with any signs before it.
    pub fn factor(&mut self) -> Result<Value> {
        self.unary(0)
    }

    /// For a symbol that has a relocation which only such symbols may have.
    pub fn mark_thread_local(&mut self, symbol: Symbol) {
        self.stream.declare(symbol, Declaration::Kind(SymbolKind::ThreadLocal));
    }

    pub fn apply(&mut self, operator: Operator, left: Value, right: Value) -> Result<Value> {
        use Operator::*;
        match (operator, left.as_number(), right.as_number()) {
            (_, Some(left), Some(right)) => operator.on_numbers(left, right).map(Value::from),
            (Add, ..) => self.sum(left, right),
            (Subtract, ..) if right.modifier.is_none() => {
                let addend = right.addend.wrapping_neg();
                self.sum(left, Value { symbol: right.minus, minus: right.symbol, addend, modifier: None })
            }
            (Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual, ..) => {
                operator.on_numbers(self.apply(Subtract, left, right)?.number()?, 0).map(Value::from)
            }
            _ => refuse!("an address can only be added or subtracted"),
        }
    }

    /// Cancels each pair of symbols whose distance is known.
    fn sum(&mut self, mut left: Value, mut right: Value) -> Result<Value> {
        let mut addend = left.addend.wrapping_add(right.addend);
        let mut cancel = |plus: &mut Value, minus: &mut Value| {
            let ends = minus.minus.zip(plus.symbol).filter(|_| plus.modifier.is_none());
            if let Some(distance) = ends.and_then(|(from, to)| self.assembler.foresight.distance(from, to)) {
                (plus.symbol, minus.minus, addend) = (None, None, addend.wrapping_add(distance));
            }
        };
        cancel(&mut left, &mut right);
        cancel(&mut right, &mut left);
        if left.symbol.and(right.symbol).or(left.minus.and(right.minus)).is_some() {
            refuse!("no relocation can hold the sum of two addresses");
        }
        let (symbol, minus) = (left.symbol.or(right.symbol), left.minus.or(right.minus));
        Ok(Value { symbol, minus, modifier: left.modifier.or(right.modifier), addend })
    }

    fn binary(&mut self, floor: u8, depth: u32) -> Result<Value> {
        let mut left = self.unary(depth)?;
        while let Some((operator, length, precedence)) = Operator::at(self.rest()).filter(|found| found.2 > floor) {
            self.take(length);
            let right = self.binary(precedence, depth + 1)?;
            left = self.apply(operator, left, right)?;
        }
        Ok(left)
    }

    fn unary(&mut self, depth: u32) -> Result<Value> {
        if depth > MAX_DEPTH {
            refuse!("the expression nests deeper than the limit of {MAX_DEPTH}");
        }
        let Some(sign @ (b'+' | b'-' | b'~' | b'!' | b'(')) = self.peek() else {
            let value = self.atom()?;
            return self.modified(value);
        };
        self.take(1);
        let value = if sign == b'(' { self.binary(0, depth + 1) } else { self.unary(depth + 1) }?;
        match sign {
            b'(' => self.expect(")").and_then(|()| self.modified(value)),
            b'-' => self.apply(Operator::Subtract, 0.into(), value),
            b'~' => Ok((!value.number()?).into()),
            b'!' => Ok(i64::from(value.number()? == 0).into()),
            _ => Ok(value),
        }
    }

    fn atom(&mut self) -> Result<Value> {
        match self.peek() {
            Some(b'0'..=b'9') => self.numeral(),
            Some(b'\'') => Ok(i64::from(self.quoted(b'\'', "a character")?[0]).into()),
            _ if self.eat(".") => Ok(self.here().into()),
            _ => {
                let name = self.name().map_err(|_| self.expected("an expression"))?;
                Ok(self.value_of(&name))
            }
        }
    }

    /// A number, or a reference to a numeric label.
    fn numeral(&mut self) -> Result<Value> {
        let text = self.take_while(is_name_byte);
        if let [digits @ .., direction @ (b'b' | b'f')] = text
            && let Some(label) = decimal(digits)
        {
            return self.numeric_label(label, *direction == b'f').map(Value::from);
        }
        match integer(text).map(u64::try_from) {
            Some(Ok(number)) => Ok((number as i64).into()),
            _ => refuse!("'{}' is not an integer of at most 64 bits", text.escape_ascii()),
        }
    }

    fn modified(&mut self, value: Value) -> Result<Value> {
        if !self.eat("@") {
            return Ok(value);
        }
        let known = self.assembler.syntax.conventions().modifiers;
        let index = known.iter().position(|known| self.eat(known.0));
        let index = index.ok_or_else(|| self.expected("a relocation modifier"))?;
        let Some(symbol) = value.as_address() else { refuse!("a relocation modifier must follow a symbol") };
        if known[index].1 {
            self.mark_thread_local(symbol);
        }
        Ok(Value { modifier: Some(index as u8), ..value })
    }
}

pub(super) fn decimal(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.parse().ok()
}

/// In any base. C's suffixes are allowed, as its constants find their way into assembly.
pub(super) fn integer(text: &[u8]) -> Option<u128> {
    let text = str::from_utf8(text).ok()?.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, radix) = match text.as_bytes() {
        [.., b'h' | b'H'] => (&text[..text.len() - 1], 16),
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u128::from_str_radix(digits, radix).ok()
}
