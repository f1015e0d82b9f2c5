//! Fills in a template.

use lowr_ir::{InlineAsm, Result, bail};

/// `operand` appends the operand that has a number, as a modifier asks. `unique` stands for `${:uid}`.
pub fn fill(
    asm: &InlineAsm,
    unique: u64,
    comment: &str,
    mut operand: impl FnMut(usize, Option<u8>, &mut Vec<u8>) -> Result<()>,
) -> Result<Vec<u8>> {
    let (mut rest, mut out) = (&*asm.text, Vec::with_capacity(asm.text.len()));
    // Within `$( $| $)`: the dialect that the text at hand is for.
    let mut alternative = None;
    while let Some(&byte) = rest.split_off_first() {
        let is_wanted = alternative.is_none_or(|dialect| dialect == usize::from(asm.intel_dialect));
        let reference = match (byte, rest) {
            (b'$', [b'{', inner @ ..]) => {
                let Some(end) = inner.iter().position(|&byte| byte == b'}') else {
                    bail!("the assembly has a '${{' without a '}}'")
                };
                rest = &inner[end + 1..];
                &inner[..end]
            }
            (b'$', [b'0'..=b'9', ..]) => {
                let digits;
                (digits, rest) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
                digits
            }
            (b'$', _) => {
                match (rest.split_off_first(), alternative) {
                    // Intel's syntax has no sign before an immediate.
                    (Some(b'$'), _) => out.extend((is_wanted && !asm.intel_dialect).then_some(b'$')),
                    (Some(b'('), None) => alternative = Some(0),
                    (Some(b'|'), Some(dialect)) => alternative = Some(dialect + 1),
                    (Some(b'|'), None) => out.push(b'|'),
                    (Some(b')'), Some(_)) => alternative = None,
                    (Some(b')'), None) => out.push(b'}'),
                    _ => bail!("the assembly has a '$' that refers to nothing"),
                }
                continue;
            }
            _ => {
                out.extend(is_wanted.then_some(byte));
                continue;
            }
        };
        let (digits, modifier) = match reference {
            [digits @ .., b':', modifier] => (digits, Some(*modifier)),
            _ => (reference, None),
        };
        match (reference, str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok())) {
            _ if !is_wanted => {}
            (b":uid", _) => out.extend(unique.to_string().bytes()),
            (b":comment", _) => out.extend(comment.bytes()),
            (b":private", _) => out.extend(b".L"),
            (_, Some(number)) => operand(number, modifier, &mut out)?,
            _ => bail!("the assembly has the malformed operand '${{{}}}'", reference.escape_ascii()),
        }
    }
    Ok(out)
}
