//! Macros' parameters and arguments, and putting the one in place of the other.

use rustc_hash::FxHashMap;

use super::cursor::is_name_byte;
use super::source::quoted_length;
use super::{Cursor, Pass};
use crate::{Result, refuse};

pub struct Macro {
    parameters: Vec<Parameter>,
    positions: FxHashMap<Box<[u8]>, usize>,
    body: Vec<u8>,
}

struct Parameter {
    default: Vec<u8>,
    is_required: bool,
    takes_rest: bool,
}

impl Macro {
    pub fn new(declarations: &[u8], body: Vec<u8>) -> Result<Macro> {
        let (mut parameters, mut positions) = (Vec::new(), FxHashMap::default());
        for declaration in arguments(declarations) {
            let mut cursor = Cursor::new(declaration);
            positions.insert(cursor.name()?.into(), parameters.len());
            let (is_required, takes_rest) = (cursor.eat(":req"), cursor.eat(":vararg"));
            let default = if cursor.eat("=") { unquoted(cursor.take_rest()).into() } else { Vec::new() };
            cursor.expect_end()?;
            parameters.push(Parameter { default, is_required, takes_rest });
        }
        Ok(Macro { parameters, positions, body })
    }

    pub(super) fn expand(&self, mut text: &[u8], pass: &mut Pass) -> Result<Vec<u8>> {
        pass.charge_expansion(self.parameters.len())?;
        let mut values = vec![&[][..]; self.parameters.len()];
        let mut position = 0;
        while !text.is_empty() {
            let mut cursor = Cursor::new(text);
            if let Some(&named) = cursor.word_as(|word| self.positions.get(word)).filter(|_| cursor.eat("=")) {
                (position, text) = (named, cursor.rest());
            }
            let Some(parameter) = self.parameters.get(position) else {
                refuse!("the macro is given too many arguments")
            };
            values[position] =
                if parameter.takes_rest { std::mem::take(&mut text) } else { unquoted(argument(&mut text)) };
            position += 1;
        }
        for (value, parameter) in values.iter_mut().zip(&self.parameters).filter(|(value, _)| value.is_empty()) {
            if parameter.is_required {
                refuse!("the macro lacks an argument that it requires");
            }
            *value = &parameter.default;
        }
        let text = substitute(&self.body, |name| self.positions.get(name).map(|&position| values[position]), pass);
        pass.macro_count += 1;
        text
    }
}

pub fn arguments(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || (!text.is_empty()).then(|| argument(&mut text)))
}

/// Takes the first argument off the text. It ends at a comma, or at a space that no operator stands beside.
fn argument<'t>(text: &mut &'t [u8]) -> &'t [u8] {
    let is_operator = |byte: Option<&u8>| byte.is_some_and(|byte| b"+-*/|&^<>=!~".contains(byte));
    let (mut at, mut nesting) = (0, 0);
    while let Some(&byte) = text.get(at) {
        let spaces = text.len() - at - text[at..].trim_ascii_start().len();
        let parts = spaces > 0 && !is_operator(text[..at].last()) && !is_operator(text.get(at + spaces));
        if nesting <= 0 && (byte == b',' || parts) {
            break;
        }
        nesting += i32::from(byte == b'(') - i32::from(byte == b')');
        at += quoted_length(&text[at..]).unwrap_or(spaces.max(1));
    }
    let (argument, rest) = (text[..at].trim_ascii(), text[at..].trim_ascii_start());
    *text = rest.strip_prefix(b",").unwrap_or(rest).trim_ascii_start();
    argument
}

pub fn unquoted(argument: &[u8]) -> &[u8] {
    match argument {
        [b'"', inner @ .., b'"'] => inner,
        _ => argument,
    }
}

/// Replaces `\name` by its value, `\@` by the number of macros expanded so far, and `\()` by nothing.
pub(super) fn substitute<'v>(
    mut body: &[u8],
    value_of: impl Fn(&[u8]) -> Option<&'v [u8]>,
    pass: &mut Pass,
) -> Result<Vec<u8>> {
    pass.charge_expansion(body.len())?;
    let mut text = Vec::with_capacity(body.len());
    while let Some(at) = body.iter().position(|&byte| byte == b'\\') {
        text.extend_from_slice(&body[..at]);
        body = &body[at + 1..];
        let length = body.iter().take_while(|&&byte| is_name_byte(byte)).count();
        if let Some(rest) = body.strip_prefix(b"()") {
            body = rest;
        } else if let Some(rest) = body.strip_prefix(b"@") {
            text.extend(pass.macro_count.to_string().bytes());
            body = rest;
        } else if let Some(value) = value_of(&body[..length]) {
            pass.charge_expansion(value.len())?;
            text.extend_from_slice(value);
            body = &body[length..];
        } else {
            text.push(b'\\');
        }
    }
    text.extend_from_slice(body);
    Ok(text)
}
