//! The bitstream container: nested blocks of records, whose fields are fixed-width or variable-width numbers.
//!
//! Every field is at most one unaligned load and a shift. Bits past the end of the input read as zero, so the position
//! is checked once for each record, not for each field.

use lowr_ir::{Result, bail, ensure};

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// Literal fields take no room in the input, so without a limit a small file could describe a huge one.
const MAX_ABBREVIATED_FIELDS: u64 = 64;
/// A word, less the most that a position can lie within its byte.
const WINDOW_BITS: u32 = 57;
/// The most fields that [`Block::next_short`] reads.
pub const SHORT_RECORD: usize = 16;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// How a field is stored. One form serves literal, fixed and variable fields, so reading needs no dispatch.
#[derive(Clone, Copy)]
pub struct Encoding {
    /// A literal's value; otherwise 0.
    literal: u64,
    mask: u32,
    /// The bit that says another chunk follows; 0 unless the width is variable.
    more: u32,
    width: u8,
}

impl Encoding {
    pub const VBR6: Encoding = Encoding::variable(6);

    const fn fixed(width: u32) -> Encoding {
        Encoding { literal: 0, mask: ((1u64 << width) - 1) as u32, more: 0, width: width as u8 }
    }

    const fn variable(width: u32) -> Encoding {
        Encoding { more: ((1u64 << width) >> 1) as u32, ..Encoding::fixed(width) }
    }

    /// Puts a field together from the chunks that `take` gives.
    #[inline(always)]
    fn decode(self, mut take: impl FnMut() -> u32) -> u64 {
        let mut chunk = take() & self.mask;
        if chunk & self.more == 0 {
            return u64::from(chunk) | self.literal;
        }
        let (mut value, mut shift) = (u64::from(chunk ^ self.more), 0u32);
        while chunk & self.more != 0 {
            chunk = take() & self.mask;
            shift = shift.wrapping_add(u32::from(self.width) - 1);
            value |= u64::from(chunk & !self.more).wrapping_shl(shift);
        }
        value
    }
}

/// The bits that one load gave, for as many fields as they last. A set bit above them tells how many are left.
#[derive(Clone, Copy)]
struct Window(u64);

impl Window {
    const END: u64 = 1 << WINDOW_BITS;

    #[inline(always)]
    fn read(&mut self, encoding: Encoding) -> u64 {
        encoding.decode(|| {
            let chunk = self.0 as u32;
            self.0 >>= encoding.width;
            chunk
        })
    }
}

/// A position in the input, in bits.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    pub position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        Bits { bytes, position }
    }

    /// At least the next [`WINDOW_BITS`].
    #[inline(always)]
    fn peek(self) -> u64 {
        let at = self.position / 8;
        let word = match self.bytes.get(at..at + 8) {
            Some(bytes) => u64::from_le_bytes(bytes.try_into().expect("eight bytes")),
            None => last_word(self.bytes, at),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    pub fn read(&mut self, encoding: Encoding) -> u64 {
        encoding.decode(|| {
            let chunk = self.peek() as u32;
            self.position += encoding.width as usize;
            chunk
        })
    }

    #[inline(always)]
    fn window(self) -> Window {
        Window(self.peek() % Window::END + Window::END)
    }

    /// Moves past what was read from the window. `None` if that was more than it held.
    #[inline(always)]
    fn pass(&mut self, window: Window) -> Option<()> {
        self.position += (WINDOW_BITS - window.0.checked_ilog2()?) as usize;
        Some(())
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[cold]
fn last_word(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| bytes.get(at + index).copied().unwrap_or(0)))
}

/// The layout of a record: a code, some single fields, and perhaps a run of further ones.
#[derive(Clone)]
pub struct Abbreviation {
    code: Encoding,
    fields: Vec<Encoding>,
    tail: Tail,
    /// The code, if [`Block::next_short`] can read such records.
    short_code: Option<u32>,
}

impl Abbreviation {
    fn new(code: Encoding, fields: &[Encoding], tail: Tail) -> Abbreviation {
        let is_short =
            code.width == 0 && matches!(tail, Tail::Nothing | Tail::Array(Encoding { width: 6, more: 1.., .. }));
        Abbreviation {
            code,
            fields: fields.into(),
            tail,
            short_code: code.literal.try_into().ok().filter(|_| is_short),
        }
    }
}

/// What follows a record's single fields, after a count.
#[derive(Clone, Copy)]
pub enum Tail {
    Nothing,
    Unabbreviated,
    Array(Encoding),
    Characters,
    Blob,
}

/// The abbreviations that every block of a kind starts with.
#[derive(Default)]
pub struct BlockInfo([Vec<Abbreviation>; 32]);

impl BlockInfo {
    pub fn read(bytes: &[u8], extent: Extent) -> Result<BlockInfo> {
        const SET_BLOCK: u64 = 1;
        let (mut info, mut block, mut fields) = (BlockInfo::default(), Block::open(bytes, extent, &[]), Vec::new());
        let mut described = usize::MAX;
        loop {
            let code = block.next_record(&mut fields)?;
            if let Some(list) = info.0.get_mut(described) {
                list.append(&mut block.own);
            }
            block.own.clear();
            match (code, fields.first()) {
                (None, _) => return Ok(info),
                (Some(SET_BLOCK), Some(&id)) => described = id as usize,
                _ => {}
            }
        }
    }

    pub fn open<'a>(&'a self, bytes: &'a [u8], extent: Extent) -> Block<'a> {
        Block::open(bytes, extent, self.0.get(extent.id as usize).map_or(&[], |list| list))
    }
}

/// Where a block lies, in bits.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub id: u64,
    pub start: usize,
    pub end: usize,
    selector_width: u32,
}

impl Extent {
    /// All that follows the magic number, as if it were a block.
    pub fn of_file(bytes: &[u8]) -> Extent {
        Extent { id: u64::MAX, start: 32, end: bytes.len() * 8, selector_width: 2 }
    }
}

pub enum Entry {
    End,
    /// A nested block, which has been skipped. Open it to read it.
    Block(Extent),
    Record(u64),
}

/// Reads the entries of one block in order.
pub struct Block<'a> {
    pub bits: Bits<'a>,
    end: usize,
    selector: Encoding,
    shared: &'a [Abbreviation],
    own: Vec<Abbreviation>,
    /// Where the latest entry began.
    pub entry_start: usize,
    /// The bytes of the latest blob, as offsets in the input.
    pub blob: std::ops::Range<usize>,
}

impl<'a> Block<'a> {
    pub fn open(bytes: &'a [u8], extent: Extent, shared: &'a [Abbreviation]) -> Self {
        Block {
            bits: Bits::new(bytes, extent.start),
            end: extent.end,
            selector: Encoding::fixed(extent.selector_width),
            shared,
            own: Vec::new(),
            entry_start: extent.start,
            blob: 0..0,
        }
    }

    /// Every abbreviation in force, with which the block can be opened again at any of its records.
    pub fn into_abbreviations(mut self) -> Vec<Abbreviation> {
        self.own.splice(..0, self.shared.iter().cloned());
        self.own
    }

    pub fn remaining_bits(&self) -> usize {
        self.end.saturating_sub(self.bits.position)
    }

    /// The next entry. A record's fields replace those in `fields`.
    #[inline(always)]
    pub fn next(&mut self, fields: &mut Vec<u64>) -> Result<Entry> {
        let (entry, tail) = self.begin(fields)?;
        self.finish(tail, fields, |field| field)?;
        Ok(entry)
    }

    /// The code and the number of fields of the next entry, if it is a short record of numbers, as most instructions are.
    /// Anything else, a fault included, is left for [`Block::next`]. Standing alone, this keeps its state in registers.
    #[inline(never)]
    pub fn next_short(&mut self, fields: &mut [u64; SHORT_RECORD]) -> Option<(u32, u32)> {
        let mut window = self.bits.window();
        let selector = window.read(Encoding { literal: 0, more: 0, ..self.selector });
        let Some(abbreviation) = self.shared.get(selector.wrapping_sub(FIRST_ABBREVIATION) as usize) else {
            (selector == UNABBREVIATED).then_some(())?;
            let code = window.read(Encoding::VBR6).try_into().ok()?;
            return Some((code, self.short_tail(window, fields)?));
        };
        let (singles, rest) = fields.split_at_mut_checked(abbreviation.fields.len())?;
        for (field, &encoding) in singles.iter_mut().zip(&abbreviation.fields) {
            *field = window.read(encoding);
        }
        let (code, count) = (abbreviation.short_code?, singles.len() as u32);
        if matches!(abbreviation.tail, Tail::Nothing) {
            let mut bits = self.bits;
            bits.pass(window).and_then(|()| self.end_short(bits)).map(|()| (code, count))
        } else {
            Some((code, count + self.short_tail(window, rest)?))
        }
    }

    /// Reads a count and that many fields, and returns the count.
    #[inline(never)]
    fn short_tail(&mut self, mut window: Window, room: &mut [u64]) -> Option<u32> {
        let (mut bits, tail) = (self.bits, room.get_mut(..window.read(Encoding::VBR6) as usize)?);
        bits.pass(window)?;
        tail.fill_with(|| bits.read(Encoding::VBR6));
        self.end_short(bits).map(|()| tail.len() as u32)
    }

    #[inline(always)]
    fn end_short(&mut self, bits: Bits) -> Option<()> {
        (bits.position <= self.end).then(|| self.bits.position = bits.position)
    }

    /// The code of the next record, passing over nested blocks; `None` at the end.
    pub fn next_record(&mut self, fields: &mut Vec<u64>) -> Result<Option<u64>> {
        loop {
            match self.next(fields)? {
                Entry::End => return Ok(None),
                Entry::Block(_) => {}
                Entry::Record(code) => return Ok(Some(code)),
            }
        }
    }

    /// Reads an entry up to its tail, which must then go to [`Block::finish`].
    #[inline(always)]
    pub fn begin(&mut self, fields: &mut Vec<u64>) -> Result<(Entry, Tail)> {
        fields.clear();
        loop {
            let mut bits = self.bits;
            self.entry_start = bits.position;
            ensure!(bits.position < self.end, "a block of the bitcode is cut short");
            let selector = bits.read(Encoding { literal: 0, more: 0, ..self.selector });
            let (code, tail) = if selector >= FIRST_ABBREVIATION {
                let abbreviation = self.abbreviation((selector - FIRST_ABBREVIATION) as usize)?;
                let code = bits.read(abbreviation.code);
                fields.reserve(abbreviation.fields.len());
                for &encoding in &abbreviation.fields {
                    fields.push(bits.read(encoding));
                }
                (code, abbreviation.tail)
            } else if selector == UNABBREVIATED {
                (bits.read(Encoding::VBR6), Tail::Unabbreviated)
            } else {
                self.bits = bits;
                match self.structure(selector)? {
                    Some(entry) => return Ok((entry, Tail::Nothing)),
                    None => continue,
                }
            };
            self.bits = bits;
            return Ok((Entry::Record(code), tail));
        }
    }

    /// Appends the fields of a record's tail to `into`.
    #[inline(always)]
    pub fn finish<T>(&mut self, tail: Tail, into: &mut Vec<T>, convert: impl Fn(u64) -> T) -> Result<()> {
        match tail {
            Tail::Nothing => Ok(()),
            Tail::Unabbreviated => self.array(Encoding::VBR6, into, convert),
            Tail::Array(encoding) => self.array(encoding, into, convert),
            Tail::Characters => self.array(Encoding::fixed(6), into, |code| convert(CHAR6[code as usize].into())),
            Tail::Blob => self.skip_blob(),
        }
    }

    #[inline(always)]
    fn array<T>(&mut self, encoding: Encoding, into: &mut Vec<T>, convert: impl Fn(u64) -> T) -> Result<()> {
        let mut bits = self.bits;
        let count = bits.read(Encoding::VBR6);
        let least_bits = count.saturating_mul(encoding.width.into());
        ensure!(least_bits <= self.remaining_bits() as u64, "a record of the bitcode is longer than its block");
        into.reserve(count as usize);
        for _ in 0..count {
            into.push(convert(bits.read(encoding)));
        }
        self.bits = bits;
        Ok(())
    }

    fn skip_blob(&mut self) -> Result<()> {
        let length = self.bits.read(Encoding::VBR6);
        self.bits.align();
        let fits = self.bits.position <= self.end && length <= self.remaining_bits() as u64 / 8;
        ensure!(fits, "a blob of the bitcode is longer than its block");
        self.blob = self.bits.position / 8..self.bits.position / 8 + length as usize;
        self.bits.position = self.blob.end * 8;
        self.bits.align();
        Ok(())
    }

    #[inline(always)]
    fn abbreviation(&self, index: usize) -> Result<&Abbreviation> {
        match self.shared.get(index).or_else(|| self.own.get(index - self.shared.len())) {
            Some(abbreviation) => Ok(abbreviation),
            None => bail!("a record of the bitcode uses an undefined abbreviation"),
        }
    }

    /// Reads an entry that is not a record. A definition is kept, and gives `None`.
    fn structure(&mut self, selector: u64) -> Result<Option<Entry>> {
        if selector == END_BLOCK {
            return Ok(Some(Entry::End));
        }
        if selector == DEFINE_ABBREVIATION {
            let abbreviation = self.define_abbreviation()?;
            self.own.push(abbreviation);
            return Ok(None);
        }
        debug_assert_eq!(selector, ENTER_BLOCK);
        let id = self.bits.read(Encoding::variable(8));
        let selector_width = self.bits.read(Encoding::variable(4));
        ensure!((2..=32).contains(&selector_width), "a block of the bitcode has an invalid header");
        self.bits.align();
        let length = self.bits.read(Encoding::fixed(32)) as usize * 32;
        ensure!(length > 0 && length <= self.remaining_bits(), "a block of the bitcode is cut short");
        let start = self.bits.position;
        self.bits.position += length;
        Ok(Some(Entry::Block(Extent { id, start, end: start + length, selector_width: selector_width as u32 })))
    }

    fn define_abbreviation(&mut self) -> Result<Abbreviation> {
        let count = self.bits.read(Encoding::variable(5));
        ensure!(count <= MAX_ABBREVIATED_FIELDS, "an abbreviation has over {MAX_ABBREVIATED_FIELDS} fields");
        let parts = (0..count).map(|_| self.part()).collect::<Result<Vec<_>>>()?;
        let (singles, tail) = match parts.as_slice() {
            [singles @ .., Part::Array, Part::Number(each)] if each.width > 0 => (singles, Tail::Array(*each)),
            [singles @ .., Part::Array, Part::Character] => (singles, Tail::Characters),
            [singles @ .., Part::Blob] => (singles, Tail::Blob),
            singles => (singles, Tail::Nothing),
        };
        let number = |part: &Part| if let Part::Number(encoding) = part { Some(*encoding) } else { None };
        match singles.iter().map(number).collect::<Option<Vec<_>>>().as_deref() {
            Some([code, fields @ ..]) => Ok(Abbreviation::new(*code, fields, tail)),
            _ => bail!("an abbreviation of the bitcode has an invalid shape"),
        }
    }

    fn part(&mut self) -> Result<Part> {
        if self.bits.read(Encoding::fixed(1)) == 1 {
            return Ok(Part::Number(Encoding { literal: self.bits.read(Encoding::variable(8)), ..Encoding::fixed(0) }));
        }
        Ok(match self.bits.read(Encoding::fixed(3)) {
            kind @ (1 | 2) => {
                let width = self.bits.read(Encoding::variable(5));
                ensure!(width <= 32, "a field of the bitcode is over 32 bits wide");
                Part::Number(if kind == 1 { Encoding::fixed(width as u32) } else { Encoding::variable(width as u32) })
            }
            3 => Part::Array,
            4 => Part::Character,
            5 => Part::Blob,
            kind => bail!("unknown field encoding {kind} in the bitcode"),
        })
    }
}

/// One item in the definition of an abbreviation.
enum Part {
    Number(Encoding),
    Array,
    Character,
    Blob,
}
