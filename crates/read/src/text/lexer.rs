//! Splits IR text into tokens. Tokens borrow from the input, and a bad one is left for the parser to report.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    End,
    /// A keyword, a type such as `i32`, or a name such as `DW_TAG_member`.
    Word,
    /// `name:` or `"name":`
    Label,
    /// `7:`
    LabelNumber,
    /// Decimal digits whose value is below 10^19.
    Number,
    /// Any other decimal integer: negative or longer.
    Integer,
    /// `1.5e+00`, `0x3FF0000000000000`, `0xK...`
    Float,
    String,
    /// `%name`
    Local,
    LocalNumber,
    /// `@name`
    Global,
    GlobalNumber,
    /// `$name`
    Comdat,
    /// `!name`
    MetadataName,
    MetadataNumber,
    /// `#7`
    AttributeGroup,
    /// `#dbg_value`
    Record,
    /// `...`
    Ellipsis,
    /// Any other single byte.
    Symbol(u8),
    UnclosedString,
    UnclosedComment,
}

/// The current token, and the place to read the next one from.
#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    input: &'a [u8],
    next: usize,
    pub token: Token,
    /// Where the token starts.
    pub position: usize,
    /// The token without its sigil, quotes or colon.
    pub text: &'a [u8],
    /// The value of a numeric token, such as `%7`; `u64::MAX` if that is 10^19 or more.
    pub number: u64,
}

/// The bytes that may stand in a name without quotes.
static NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

const MAXIMUM_NUMBER_DIGITS: usize = 19;

impl<'a> Lexer<'a> {
    /// A lexer whose current token is the first at or after `position`.
    pub fn new(input: &'a [u8], position: usize) -> Self {
        let mut lexer = Lexer { input, next: position, token: Token::End, position, text: &[], number: 0 };
        lexer.advance();
        lexer
    }

    pub fn seek(&mut self, position: usize) {
        self.next = position;
        self.advance();
    }

    /// The current token as it is written.
    pub fn spelling(&self) -> &'a [u8] {
        &self.input[self.position..self.next]
    }

    pub fn peek(&self) -> Lexer<'a> {
        Lexer::new(self.input, self.next)
    }

    #[inline(always)]
    fn byte(&self, position: usize) -> u8 {
        self.input.get(position).copied().unwrap_or(0)
    }

    /// The commonest tokens are read here, with so little state that no register has to be saved.
    #[inline(never)]
    pub fn advance(&mut self) {
        let start = self.next + usize::from(self.byte(self.next) == b' ');
        self.position = start;
        match self.byte(start) {
            b'a'..=b'z' => self.word(start),
            byte @ (b',' | b'=') => self.finish(Token::Symbol(byte), start + 1),
            b'%' if self.byte(start + 1).is_ascii_digit() => {
                let end = self.take_digits(start + 1);
                self.finish(Token::LocalNumber, end);
            }
            _ => self.read_any(start),
        }
    }

    #[inline(never)]
    fn read_any(&mut self, mut start: usize) {
        loop {
            while self.byte(start) == b' ' {
                start += 1;
            }
            self.position = start;
            let Some(&byte) = self.input.get(start) else { return self.finish(Token::End, start) };
            match byte {
                b'\n' | b'\r' | b'\t' => start += 1,
                b';' => start = line_end(self.input, start),
                b'/' if self.byte(start + 1) == b'*' => match comment_end(self.input, start) {
                    Some(end) => start = end,
                    None => return self.finish(Token::UnclosedComment, self.input.len()),
                },
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => return self.word(start),
                b'.' => return self.dotted(start),
                b'0'..=b'9' | b'-' | b'+' => return self.numeral(start),
                b'%' => return self.name(start, Token::Local, Token::LocalNumber),
                b'@' => return self.name(start, Token::Global, Token::GlobalNumber),
                b'#' => return self.name(start, Token::Record, Token::AttributeGroup),
                b'$' => return self.comdat(start),
                b'!' => return self.metadata(start),
                b'"' => return self.string(start),
                _ => return self.finish(Token::Symbol(byte), start + 1),
            }
        }
    }

    #[inline(always)]
    fn finish(&mut self, token: Token, next: usize) {
        self.token = token;
        self.next = next;
    }

    /// Takes the name at `start` as the token's text, and returns its end.
    #[inline(always)]
    fn take_name(&mut self, start: usize) -> usize {
        let rest = &self.input[start..];
        let length = rest.iter().position(|&byte| !NAME_BYTES[byte as usize]).unwrap_or(rest.len());
        self.text = &rest[..length];
        start + length
    }

    /// Takes the digits at `start` as the token's number, and returns their end.
    #[inline(always)]
    fn take_digits(&mut self, start: usize) -> usize {
        let (mut end, mut number) = (start, 0u64);
        while let digit @ b'0'..=b'9' = self.byte(end) {
            number = number.wrapping_mul(10).wrapping_add((digit - b'0').into());
            end += 1;
        }
        self.number = if end - start > MAXIMUM_NUMBER_DIGITS { u64::MAX } else { number };
        end
    }

    #[inline(always)]
    fn word(&mut self, start: usize) {
        let end = self.take_name(start);
        if self.byte(end) == b':' {
            self.finish(Token::Label, end + 1);
        } else {
            self.finish(Token::Word, end);
        }
    }

    #[inline(never)]
    fn dotted(&mut self, start: usize) {
        self.word(start);
        if self.token == Token::Word && self.text == b"..." {
            self.token = Token::Ellipsis;
        }
    }

    #[inline(always)]
    fn numeral(&mut self, start: usize) {
        let end = self.take_digits(start);
        let after = self.byte(end);
        if end == start || NAME_BYTES[after as usize] || self.number == u64::MAX {
            return self.unusual_numeral(start);
        }
        self.text = &self.input[start..end];
        if after == b':' { self.finish(Token::LabelNumber, end + 1) } else { self.finish(Token::Number, end) }
    }

    /// A signed or long integer, a float, or a label that starts like one of those.
    #[inline(never)]
    fn unusual_numeral(&mut self, start: usize) {
        let mut end = self.take_name(start + 1);
        if self.byte(end) == b'+' && self.byte(end - 1).eq_ignore_ascii_case(&b'e') {
            end = self.take_digits(end + 1);
        } else if self.byte(end) == b'(' && self.text.ends_with(b"nan") {
            end = self.take_name(end + 1);
            end += usize::from(self.byte(end) == b')');
        }
        self.text = &self.input[start..end];
        let digits = self.text.strip_prefix(b"-").unwrap_or(self.text);
        if self.byte(end) == b':' {
            self.finish(Token::Label, end + 1);
        } else if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) {
            self.finish(Token::Integer, end);
        } else if self.text.ends_with(b"x") && self.take_digits(start) == end - 1 {
            // The count in `[4x i8]`.
            self.finish(Token::Number, end - 1);
        } else {
            self.finish(Token::Float, end);
        }
    }

    /// A sigil and then a name, a quoted name or a number.
    #[inline(always)]
    fn name(&mut self, start: usize, named: Token, numbered: Token) {
        match self.byte(start + 1) {
            b'0'..=b'9' => {
                let end = self.take_digits(start + 1);
                self.finish(numbered, end);
            }
            b'"' => self.quoted(start + 1, named),
            byte if NAME_BYTES[byte as usize] => {
                let end = self.take_name(start + 1);
                self.finish(named, end);
            }
            _ => self.finish(Token::Symbol(self.byte(start)), start + 1),
        }
    }

    #[inline(never)]
    fn comdat(&mut self, start: usize) {
        self.word(start);
        if self.token != Token::Label {
            self.name(start, Token::Comdat, Token::Symbol(b'$'));
        }
    }

    #[inline(always)]
    fn metadata(&mut self, start: usize) {
        if self.byte(start + 1).is_ascii_digit() {
            let end = self.take_digits(start + 1);
            return self.finish(Token::MetadataNumber, end);
        }
        let mut end = self.take_name(start + 1);
        while self.byte(end) == b'\\' {
            end = self.take_name(end + 1);
        }
        self.text = &self.input[start + 1..end];
        self.finish(if self.text.is_empty() { Token::Symbol(b'!') } else { Token::MetadataName }, end);
    }

    #[inline(never)]
    fn string(&mut self, start: usize) {
        self.quoted(start, Token::String);
        if self.byte(self.next) == b':' {
            self.finish(Token::Label, self.next + 1);
        }
    }

    #[inline(never)]
    fn quoted(&mut self, quote: usize, token: Token) {
        let Some(end) = string_end(self.input, quote) else {
            return self.finish(Token::UnclosedString, self.input.len());
        };
        self.text = &self.input[quote + 1..end - 1];
        self.finish(token, end);
    }

    /// The text of a name or string, with escapes replaced.
    #[inline]
    pub fn unescaped(&self) -> Cow<'a, [u8]> {
        let may_have_escapes = self.token == Token::MetadataName || self.next - self.position > self.text.len() + 1;
        if may_have_escapes { unescape(self.text) } else { Cow::Borrowed(self.text) }
    }
}

/// Replaces `\\` and `\` with two hexadecimal digits. Any other backslash stands for itself.
fn unescape(mut text: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(b'\\', text).is_none() {
        return Cow::Borrowed(text);
    }
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let byte;
        (byte, text) = match text {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', rest @ ..] => (b'\\', rest),
            [b'\\', high, low, rest @ ..] => match digit(high).zip(digit(low)) {
                Some((high, low)) => ((high << 4 | low) as u8, rest),
                None => (b'\\', &text[1..]),
            },
            [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
    }
}

/// The position of the line break that ends the line at `position`, or the end of the input.
pub fn line_end(input: &[u8], position: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &input[position..]).map_or(input.len(), |length| position + length)
}

/// The position just after the string that opens at `quote`. Strings cannot hold a bare quote.
pub fn string_end(input: &[u8], quote: usize) -> Option<usize> {
    memchr::memchr(b'"', &input[quote + 1..]).map(|length| quote + length + 2)
}

/// The position just after the `/* ... */` comment that opens at `start`.
#[cold]
pub fn comment_end(input: &[u8], start: usize) -> Option<usize> {
    memchr::memmem::find(&input[start + 2..], b"*/").map(|length| start + length + 4)
}
