//! Splits text into statements.

use super::Conventions;

/// The text without comments, and with one statement to a line.
pub fn statements(text: &[u8], conventions: &Conventions) -> Vec<u8> {
    let (mut out, mut rest, mut is_at_start) = (Vec::with_capacity(text.len() + 1), text, true);
    while let Some(&first) = rest.first() {
        let is_comment = rest.starts_with(conventions.comment.as_bytes()) || rest.starts_with(b"//");
        let length = if is_comment || (first == b'#' && is_at_start) {
            rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix(b"/*") {
            out.push(b' ');
            comment.windows(2).position(|pair| pair == b"*/").map_or(rest.len(), |end| end + 4)
        } else if first == b'\n' || first == conventions.separator {
            out.push(b'\n');
            is_at_start = true;
            1
        } else {
            let length = quoted_length(rest).unwrap_or(1);
            out.extend_from_slice(&rest[..length]);
            is_at_start &= first.is_ascii_whitespace();
            length
        };
        rest = &rest[length..];
    }
    out.push(b'\n');
    out
}

/// Of the string or character at the start of the text. A string that is not closed ends with its line.
pub fn quoted_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'\'', b'\\', b' '..=b'~', b'\'', ..] => Some(4),
        [b'\'', b' '..=b'~', b'\'', ..] => Some(3),
        [b'"', ..] => {
            let mut at = 1;
            loop {
                match text[at..] {
                    [b'"', ..] => return Some(at + 1),
                    [] | [b'\n', ..] => return Some(at),
                    [b'\\', b' '..=b'~', ..] => at += 2,
                    _ => at += 1,
                }
            }
        }
        _ => None,
    }
}

/// Takes the first line off what [`statements`] made.
pub fn next_line<'t>(text: &mut &'t [u8]) -> Option<&'t [u8]> {
    let (line, rest) = text.split_at(text.iter().position(|&byte| byte == b'\n')?);
    *text = &rest[1..];
    Some(line)
}
