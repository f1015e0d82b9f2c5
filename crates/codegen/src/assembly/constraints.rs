//! Reads a constraint string.

use lowr_ir::{Result, Type, bail};

use super::Allowed;
use crate::Subtarget;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Output,
    Input,
    Label,
}

/// Of one operand. Alternatives are not matched up between operands: each takes the best that any of them allows.
pub struct Constraint<'a> {
    pub text: &'a [u8],
    pub direction: Direction,
    /// Whether the call passes a pointer to the operand.
    pub is_indirect: bool,
    pub is_early: bool,
    /// The output whose place an input shares.
    pub tie: Option<usize>,
    pub codes: Vec<&'a [u8]>,
}

/// Returns the operands' constraints, and the names of the clobbers.
pub fn parse(text: &[u8]) -> Result<(Vec<Constraint<'_>>, Vec<&[u8]>)> {
    let (mut constraints, mut clobbers) = (Vec::new(), Vec::new());
    for text in text.split(|&byte| byte == b',').filter(|text| !text.is_empty()) {
        match text {
            [b'~', b'{', name @ .., b'}'] => clobbers.push(name),
            _ => match Constraint::parse(text) {
                Some(constraint) => constraints.push(constraint),
                None => bail!("the constraint '{}' is malformed", text.escape_ascii()),
            },
        }
    }
    Ok((constraints, clobbers))
}

impl<'a> Constraint<'a> {
    fn parse(text: &'a [u8]) -> Option<Self> {
        let (direction, rest) = match text {
            [b'=', rest @ ..] => (Direction::Output, rest),
            [b'!', rest @ ..] => (Direction::Label, rest),
            [b'~', ..] => return None,
            _ => (Direction::Input, text),
        };
        let (marks, mut rest) = rest.split_at(rest.iter().position(|byte| !b"*&%".contains(byte))?);
        let (is_indirect, is_early) = (marks.starts_with(b"*"), marks.contains(&b'&'));
        let mut constraint = Constraint { text, direction, is_indirect, is_early, tie: None, codes: Vec::new() };
        while !rest.is_empty() {
            let (start, end) = match rest {
                [b'{', ..] => (0, rest.iter().position(|&byte| byte == b'}')? + 1),
                [b'^', ..] => (1, 3),
                [b'@', count @ b'1'..=b'9', ..] => (2, 2 + usize::from(count - b'0')),
                _ => (0, rest.iter().take_while(|byte| byte.is_ascii_digit()).count().max(1)),
            };
            let code = rest.get(start..end)?;
            match str::from_utf8(code).ok()?.parse() {
                Ok(output) if direction == Direction::Input => constraint.tie = Some(output),
                _ => constraint.codes.push(code),
            }
            rest = &rest[end..];
        }
        Some(constraint)
    }

    pub fn allowed<T: Subtarget>(&self, target: &T, ty: Type) -> Allowed {
        let mut allowed = Allowed::default();
        for &code in &self.codes {
            allowed.numbers.extend(matches!(code, b"i" | b"n" | b"g" | b"X").then_some(i64::MIN..=i64::MAX));
            allowed.symbols |= matches!(code, b"i" | b"s" | b"g" | b"X");
            allowed.memory |= matches!(code, b"m" | b"o" | b"V" | b"g" | b"X");
            allowed.address |= code == b"p";
            match (code, target.class(ty)) {
                (b"X", Some(class)) => allowed.add_registers(T::REGISTERS.class(class).registers, class),
                (b"g" | b"X", _) => target.constraint(b"r", ty, &mut allowed),
                _ => target.constraint(code, ty, &mut allowed),
            }
        }
        allowed
    }
}
