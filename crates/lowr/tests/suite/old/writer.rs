//! Writes a bitstream without abbreviations.

pub enum Item {
    Block(u64, Vec<Item>),
    Record(u64, Vec<u64>),
}

/// A record that ends with text.
pub fn spelt(code: u64, first: &[u64], text: &str) -> Item {
    Item::Record(code, first.iter().copied().chain(text.bytes().map(u64::from)).collect())
}

pub fn bitcode(items: &[Item]) -> Vec<u8> {
    let mut bits = Bits::default();
    items.iter().for_each(|item| bits.item(item));
    let bytes = bits.0.chunks(8).map(|byte| byte.iter().rev().fold(0, |all, &bit| all << 1 | u8::from(bit)));
    b"BC\xc0\xde".iter().copied().chain(bytes).collect()
}

#[derive(Default)]
struct Bits(Vec<bool>);

impl Bits {
    fn fixed(&mut self, value: u64, width: u32) {
        self.0.extend((0..width).map(|bit| value >> bit & 1 != 0));
    }

    fn variable(&mut self, value: u64, width: u32) {
        let rest = value >> (width - 1);
        self.fixed(value, width - 1);
        self.0.push(rest != 0);
        if rest != 0 {
            self.variable(rest, width);
        }
    }

    fn align(&mut self) {
        self.0.resize(self.0.len().next_multiple_of(32), false);
    }

    fn item(&mut self, item: &Item) {
        const SELECTOR: u32 = 2;
        match item {
            Item::Record(code, fields) => {
                self.fixed(3, SELECTOR);
                [*code, fields.len() as u64].iter().chain(fields).for_each(|&field| self.variable(field, 6));
            }
            Item::Block(id, items) => {
                let mut inner = Bits::default();
                items.iter().for_each(|item| inner.item(item));
                inner.fixed(0, SELECTOR);
                inner.align();
                self.fixed(1, SELECTOR);
                self.variable(*id, 8);
                self.variable(SELECTOR.into(), 4);
                self.align();
                self.fixed(inner.0.len() as u64 / 32, 32);
                self.0.append(&mut inner.0);
            }
        }
    }
}
