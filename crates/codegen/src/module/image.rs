//! A constant as it lies in memory. It is built before it is written, as its section depends on what it holds.

use std::ops::Range;

use lowr_ir::limits::MAX_NESTING;
use lowr_ir::{ConstantKind, Error, Result, Type, Value, View, bail, ensure};
use lowr_mc::{Stream, Symbol};

use super::{Program, Referent, Relocatable};

/// Shorter runs of zeroes are simply bytes.
const LONG_RUN: u64 = 64;

#[derive(Default)]
pub(crate) struct Image {
    runs: Vec<Run>,
    bytes: Vec<u8>,
    size: u64,
}

enum Run {
    Bytes(Range<usize>),
    Zeroes(u64),
    Address { size: u8, plus: Referent, minus: Option<Referent>, offset: i64 },
}

impl Image {
    pub fn set_bytes(&mut self, bytes: &[u8]) {
        self.clear();
        self.push_bytes(bytes);
    }

    pub fn set_constant(&mut self, view: View, value: Value) -> Result<()> {
        self.clear();
        self.push_constant(view, value, 0)?;
        self.pad_to(view.module.sized(view.type_of(value))?.size);
        Ok(())
    }

    /// `None` if it holds an address.
    pub fn plain_bytes(&self) -> Option<Vec<u8>> {
        self.runs.iter().try_fold(Vec::new(), |mut bytes, run| {
            match *run {
                Run::Bytes(ref range) => bytes.extend(&self.bytes[range.clone()]),
                Run::Zeroes(count) => bytes.resize(bytes.len() + count as usize, 0),
                Run::Address { .. } => return None,
            }
            Some(bytes)
        })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn is_zero(&self) -> bool {
        !self.needs_fixups() && self.bytes.iter().all(|&byte| byte == 0)
    }

    pub fn needs_fixups(&self) -> bool {
        self.runs.iter().any(|run| matches!(run, Run::Address { .. }))
    }

    /// Whether it changes with the address that the program is loaded at.
    pub fn holds_addresses(&self) -> bool {
        self.runs.iter().any(|run| matches!(run, Run::Address { minus: None, .. }))
    }

    /// Whether its last character, of `width` bytes, is the only one that is zero.
    pub fn is_c_string(&self, width: usize) -> bool {
        let end = self.bytes.chunks(width).position(|character| character.iter().all(|&byte| byte == 0));
        self.runs.len() == 1 && end.is_some_and(|end| (end + 1) * width == self.bytes.len())
    }

    pub fn write(&self, stream: &mut Stream) {
        if self.is_zero() {
            return stream.zeroes(self.size);
        }
        let symbol = |referent, stream: &mut Stream| match referent {
            Referent::Global(id) => Symbol::Listed(id.0),
            Referent::Block(function, block) => Program::block_symbol(function, block, stream),
        };
        for run in &self.runs {
            match *run {
                Run::Bytes(ref range) => stream.bytes(&self.bytes[range.clone()]),
                Run::Zeroes(count) => stream.zeroes(count),
                Run::Address { size, plus, minus, offset } => {
                    let (plus, minus) = (symbol(plus, stream), minus.map(|minus| symbol(minus, stream)));
                    stream.address(size, plus, minus, offset);
                }
            }
        }
    }

    fn clear(&mut self) {
        self.runs.clear();
        self.bytes.clear();
        self.size = 0;
    }

    fn push_bytes(&mut self, bytes: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        self.size += bytes.len() as u64;
        match self.runs.last_mut() {
            Some(Run::Bytes(range)) => range.end = self.bytes.len(),
            _ => self.runs.push(Run::Bytes(start..self.bytes.len())),
        }
    }

    fn pad_to(&mut self, end: u64) {
        match end.saturating_sub(self.size) {
            0 => {}
            count @ ..LONG_RUN => self.push_bytes(&[0; LONG_RUN as usize][..count as usize]),
            count => {
                self.runs.push(Run::Zeroes(count));
                self.size = end;
            }
        }
    }

    /// May stop short of the constant's end, where the rest is zero.
    fn push_constant(&mut self, view: View, value: Value, depth: u32) -> Result<()> {
        ensure!(depth <= MAX_NESTING, "a constant nests deeper than the limit of {MAX_NESTING}");
        ensure!(self.bytes.len() as u64 <= lowr_mc::MAX_OBJECT_BYTES, "a constant is too large for an object file");
        let ty = view.type_of(value);
        let Some((constant, pool)) = view.constant(value) else { return self.push_scalar(view, value, ty) };
        match constant.kind {
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {}
            ConstantKind::Data(bytes) => {
                let element = view.module.types.member(ty, 0).unwrap_or(ty.scalar());
                self.push_bytes(bytes.of(&pool.bytes));
                self.put_in_order(view, bytes.len as usize, element.bits() as usize / 8);
            }
            ConstantKind::Splat(lane) => self.push_lanes(view, ty, std::iter::repeat_n(lane, ty.lanes() as usize))?,
            ConstantKind::Aggregate(lanes) if ty.is_vector() => {
                self.push_lanes(view, ty, lanes.of(&pool.operands).iter().copied())?
            }
            ConstantKind::Aggregate(members) => {
                let (start, offsets) = (self.size, view.module.field_offsets(ty));
                let stride =
                    view.module.types.array_parts(ty).map(|(element, _)| view.module.sized(element)).transpose()?;
                for (index, &member) in members.of(&pool.operands).iter().enumerate() {
                    self.pad_to(start + stride.map_or_else(|| offsets[index], |stride| stride.size * index as u64));
                    self.push_constant(view, member, depth + 1)?;
                }
            }
            _ => self.push_scalar(view, value, ty)?,
        }
        Ok(())
    }

    /// A vector's lanes lie bit after bit, with no padding.
    fn push_lanes(&mut self, view: View, ty: Type, lanes: impl Iterator<Item = Value>) -> Result<()> {
        let bits = view.module.data_layout.bits(ty.scalar()) as usize;
        if bits.is_multiple_of(8) {
            let start = self.size;
            for (index, lane) in lanes.enumerate() {
                self.pad_to(start + (index * bits / 8) as u64);
                self.push_constant(view, lane, MAX_NESTING)?;
            }
            return Ok(());
        }
        let mut packed = vec![0; (bits * ty.lanes() as usize).div_ceil(8)];
        for (index, lane) in lanes.enumerate().filter(|&(_, lane)| !view.is_undefined(lane)) {
            for bit in 0..bits {
                let word = view.word(lane, bit / 64).ok_or_else(unsupported)?;
                let lane = if view.module.data_layout.big_endian { ty.lanes() as usize - 1 - index } else { index };
                let at = lane * bits + bit;
                packed[at / 8] |= (word >> (bit % 64) & 1).to_le_bytes()[0] << (at % 8);
            }
        }
        self.push_bytes(&packed);
        self.put_in_order(view, packed.len(), packed.len());
        Ok(())
    }

    fn push_scalar(&mut self, view: View, value: Value, ty: Type) -> Result<()> {
        let bits = view.module.data_layout.bits(ty);
        let size = bits.div_ceil(8) as usize;
        if view.word(value, 0).is_some() {
            for (index, start) in (0..bits).step_by(64).enumerate() {
                self.push_word(view.word(value, index).unwrap_or(0), (bits - start).min(64));
            }
            self.put_in_order(view, size, size);
            return Ok(());
        }
        match Relocatable::of(view, value).ok_or_else(unsupported)? {
            Relocatable { plus: None, minus: None, offset } => {
                self.push_word(offset as u64, bits);
                self.put_in_order(view, size, size);
            }
            Relocatable { plus: Some(plus), minus, offset } if matches!(bits, 8 | 16 | 32 | 64) => {
                self.runs.push(Run::Address { size: (bits / 8) as u8, plus, minus, offset });
                self.size += bits / 8;
            }
            _ => bail!("{}", unsupported()),
        }
        Ok(())
    }

    /// The last `count` bytes are little-endian numbers of `size` bytes each.
    #[inline]
    fn put_in_order(&mut self, view: View, count: usize, size: usize) {
        if view.module.data_layout.big_endian && size > 1 {
            let start = self.bytes.len() - count;
            self.bytes[start..].chunks_mut(size).for_each(<[u8]>::reverse);
        }
    }

    fn push_word(&mut self, word: u64, bits: u64) {
        self.push_bytes(&(word & u64::MAX >> (64 - bits)).to_le_bytes()[..bits.div_ceil(8) as usize]);
    }
}

fn unsupported() -> Error {
    Error::new("no relocation can express this constant")
}
