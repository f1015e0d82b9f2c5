//! The order of a number's bytes.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// Fills `field`, of at most 8 bytes, with the low bytes of `number`.
    #[inline]
    pub fn write(self, number: u64, field: &mut [u8]) {
        match self {
            ByteOrder::Little => field.copy_from_slice(&number.to_le_bytes()[..field.len()]),
            ByteOrder::Big => field.copy_from_slice(&number.to_be_bytes()[8 - field.len()..]),
        }
    }

    /// Appends the low `size` bytes of `number`.
    #[inline]
    pub fn push(self, number: u64, size: usize, out: &mut Vec<u8>) {
        let start = out.len();
        out.resize(start + size, 0);
        self.write(number, &mut out[start..]);
    }

    pub fn read(self, field: &[u8]) -> u64 {
        let shift_in = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        match self {
            ByteOrder::Little => field.iter().rev().fold(0, shift_in),
            ByteOrder::Big => field.iter().fold(0, shift_in),
        }
    }
}
