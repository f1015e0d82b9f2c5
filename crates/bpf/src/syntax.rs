//! Instructions as text.

use lowr_mc::AssemblyStream;

use crate::instructions::Word;

impl Word {
    pub fn print(self, out: &mut AssemblyStream) {
        let mut pieces = self.op.row().syntax.split('$');
        write!(out, "\t{}", pieces.next().unwrap_or_default());
        for piece in pieces {
            self.print_placeholder(piece.as_bytes()[0], out);
            out.text(&piece[1..]);
        }
        out.text("\n");
    }

    fn print_placeholder(self, placeholder: u8, out: &mut AssemblyStream) {
        let letter = if self.wide || placeholder.is_ascii_uppercase() { 'r' } else { 'w' };
        match (placeholder, self.source, self.symbol) {
            (b'd' | b'D', ..) => write!(out, "{letter}{}", self.destination),
            (b's' | b'S' | b'x' | b'X', Some(source), _) => write!(out, "{letter}{source}"),
            (b'z', ..) => write!(out, "{letter}0"),
            (b'n', source, _) => write!(out, "{}", source.unwrap_or(0)),
            (b't', ..) => write!(out, "{}", 8 * self.size),
            (b'p', ..) => out.text(if self.size == 8 { "_64" } else { "32_32" }),
            (b'o', ..) => write!(out, "{} {}", if self.offset < 0 { '-' } else { '+' }, self.offset.unsigned_abs()),
            (b'h', ..) => write!(out, "{}", (self.immediate >> 16) as u16),
            (b'k', ..) => write!(out, "{}", self.immediate as u16),
            (b'l' | b'L' | b'c' | b'I', _, Some(symbol)) => {
                out.symbol(symbol);
                out.addend(if placeholder == b'l' { self.offset.into() } else { self.immediate });
            }
            (b'l', ..) => write!(out, "{:+}", self.offset),
            (b'L', ..) => write!(out, "{:+}", self.immediate),
            _ => write!(out, "{}", self.immediate),
        }
    }
}
