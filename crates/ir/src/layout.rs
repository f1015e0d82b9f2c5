//! Sizes, alignments and offsets, as a data layout string fixes them.

use crate::limits::{MAX_NESTING, MAX_TYPE_BYTES};
use crate::types::Shape;
use crate::{Error, Module, Result, Type, TypeKind, ensure};

/// A power of two, kept as its logarithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Align(u8);

impl Align {
    pub const ONE: Align = Align(0);
    const MAX_LOG2: u64 = 32;

    /// For a value known to be a power of two; input goes through [`Align::checked`].
    pub const fn new(bytes: u64) -> Align {
        Align(bytes.trailing_zeros() as u8)
    }

    pub fn checked(bytes: u64) -> Result<Align> {
        ensure!(bytes.is_power_of_two(), "alignment {bytes} is not a power of two");
        Align::from_log2(bytes.trailing_zeros().into())
    }

    #[inline]
    pub fn from_log2(log2: u64) -> Result<Align> {
        ensure!(log2 <= Align::MAX_LOG2, "an alignment is over the limit of 2^{}", Align::MAX_LOG2);
        Ok(Align(log2 as u8))
    }

    pub(crate) fn from_bits(log2: u8) -> Align {
        Align(log2)
    }

    pub fn log2(self) -> u8 {
        self.0
    }

    #[inline]
    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    #[inline]
    pub fn round_up(self, offset: u64) -> u64 {
        (offset + (self.bytes() - 1)) & !(self.bytes() - 1)
    }

    /// What is still known of the alignment `offset` bytes further on.
    pub fn at_offset(self, offset: u64) -> Align {
        Align(self.0.min(offset.trailing_zeros() as u8))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The distance between elements of an array, padding included.
    pub size: u64,
    pub align: Align,
}

pub(crate) struct AggregateLayout {
    layout: Layout,
    offsets: Box<[u64]>,
    /// How deeply aggregates nest in this one, so that the limit holds whichever is asked about first.
    height: u32,
}

#[derive(Clone, Copy, Debug)]
struct Alignments {
    /// What the ABI demands.
    required: Align,
    /// What a variable gets if it does not say.
    preferred: Align,
}

impl Alignments {
    const fn new(required: u64, preferred: u64) -> Alignments {
        Alignments { required: Align::new(required), preferred: Align::new(preferred) }
    }
}

/// A parsed `target datalayout`. Each list is keyed by width in bits, or by address space.
#[derive(Clone, Debug)]
pub struct DataLayout {
    pub big_endian: bool,
    pub alloca_address_space: u32,
    pub program_address_space: u32,
    pub global_address_space: u32,
    /// With their size in bytes.
    pointers: Vec<(u32, (u64, Alignments))>,
    integers: Vec<(u32, Alignments)>,
    floats: Vec<(u32, Alignments)>,
    vectors: Vec<(u32, Alignments)>,
    aggregate: Alignments,
}

impl Default for DataLayout {
    fn default() -> Self {
        DataLayout {
            big_endian: false,
            alloca_address_space: 0,
            program_address_space: 0,
            global_address_space: 0,
            pointers: vec![(0, (8, Alignments::new(8, 8)))],
            integers: [(1, 1), (2, 2), (4, 4), (4, 8)]
                .map(|(required, size)| (8 * size as u32, Alignments::new(required, size)))
                .into(),
            floats: Vec::new(),
            vectors: Vec::new(),
            aggregate: Alignments::new(1, 8),
        }
    }
}

impl DataLayout {
    pub fn parse(text: &[u8]) -> Result<DataLayout> {
        let mut layout = DataLayout::default();
        for part in String::from_utf8_lossy(text).split('-').filter(|part| !part.is_empty()) {
            layout.apply(part).ok_or_else(|| Error::new(format!("invalid data layout specification '{part}'")))?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        fn set<T>(list: &mut Vec<(u32, T)>, key: u32, value: T) {
            match list.binary_search_by_key(&key, |entry| entry.0) {
                Ok(at) => list[at].1 = value,
                Err(at) => list.insert(at, (key, value)),
            }
        }
        let (letter, rest) = part.split_at_checked(1)?;
        let rest = if letter == "p" { rest.trim_start_matches(['u', 'e']) } else { rest };
        let mut numbers = rest.split(':').map(|word| if word.is_empty() { Some(0) } else { word.parse::<u32>().ok() });
        let mut number = || numbers.next()?;
        let align = |bits: u32| Align::checked((bits / 8).max(1).into()).ok();
        let alignments = |required: Option<u32>, preferred: Option<u32>| {
            Some(Alignments { required: align(required?)?, preferred: align(preferred.max(required)?)? })
        };
        match letter {
            "e" | "E" => self.big_endian = letter == "E",
            "A" => self.alloca_address_space = number()?,
            "P" => self.program_address_space = number()?,
            "G" => self.global_address_space = number()?,
            "p" => {
                let (space, bits) = (number()?, number().filter(|&bits| bits > 0)?);
                set(&mut self.pointers, space, (bits.div_ceil(8).into(), alignments(number(), number())?));
            }
            "i" => set(&mut self.integers, number()?, alignments(number(), number())?),
            "f" => set(&mut self.floats, number()?, alignments(number(), number())?),
            "v" => set(&mut self.vectors, number()?, alignments(number(), number())?),
            "a" => self.aggregate = alignments(number().and_then(|_| number()), number())?,
            "m" | "n" | "s" | "S" | "F" => {}
            _ => return None,
        }
        Some(())
    }

    #[inline]
    fn pointer(&self, address_space: u32) -> (u64, Alignments) {
        self.pointers.iter().find(|entry| entry.0 == address_space).unwrap_or(&self.pointers[0]).1
    }

    /// The width of an integer, float or pointer, or of a whole vector of them.
    #[inline]
    pub fn bits(&self, ty: Type) -> u64 {
        let each = if ty.scalar().is_ptr() { self.pointer(ty.address_space()).0 * 8 } else { ty.bits().into() };
        each * u64::from(ty.lanes().max(1))
    }

    #[inline]
    fn primitive(&self, ty: Type) -> Option<Layout> {
        let (size, Alignments { required, .. }) = self.size_and_alignments(ty)?;
        Some(Layout { size: required.round_up(size), align: required })
    }

    #[inline]
    fn size_and_alignments(&self, ty: Type) -> Option<(u64, Alignments)> {
        if ty.is_ptr() {
            return Some(self.pointer(ty.address_space()));
        }
        let bits = self.bits(ty);
        let listed_or_natural = |list: &[(u32, Alignments)]| {
            let natural = bits.div_ceil(8).next_power_of_two();
            list.iter().find(|entry| u64::from(entry.0) == bits).map_or(Alignments::new(natural, natural), |it| it.1)
        };
        let alignments = match ty.kind() {
            TypeKind::Int => self.integers.iter().find(|entry| u64::from(entry.0) >= bits).or(self.integers.last())?.1,
            TypeKind::Vector => listed_or_natural(&self.vectors),
            TypeKind::X86Amx => return Some((1024, Alignments::new(64, 64))),
            _ if ty.is_float() => listed_or_natural(&self.floats),
            _ => return None,
        };
        Some((bits.div_ceil(8), alignments))
    }
}

/// Layouts are cached, so ask only once the data layout is final.
impl Module<'_> {
    /// `None` for a type that has no size, contains itself, or passes the limit on size or nesting.
    #[inline]
    pub fn layout(&self, ty: Type) -> Option<Layout> {
        if ty.is_aggregate() { Some(self.aggregate_layout(ty, 0)?.layout) } else { self.data_layout.primitive(ty) }
    }

    /// As [`Module::layout`], with an error for a type that has none.
    #[inline]
    pub fn sized(&self, ty: Type) -> Result<Layout> {
        self.layout(ty).ok_or_else(|| {
            Error::new(format!(
                "a type has no size: it is opaque, holds itself, nests over {MAX_NESTING} deep or passes 2^60 bytes"
            ))
        })
    }

    /// The alignment of a variable that does not state one.
    pub fn preferred_align(&self, mut ty: Type) -> Result<Align> {
        let required = self.sized(ty)?.align;
        while let Some((element, _)) = self.types.array_parts(ty) {
            ty = element;
        }
        let alignments = self.data_layout.size_and_alignments(ty).map_or(self.data_layout.aggregate, |it| it.1);
        Ok(required.max(alignments.preferred))
    }

    /// The bytes that a store of `ty` may write: its size, less a scalar's or vector's padding.
    pub fn store_size(&self, ty: Type) -> Result<u64> {
        if ty.is_aggregate() { Ok(self.sized(ty)?.size) } else { Ok(self.data_layout.bits(ty).div_ceil(8)) }
    }

    /// The offset of each field of a struct; empty if it has no layout.
    #[inline]
    pub fn field_offsets(&self, ty: Type) -> &[u64] {
        self.aggregate_layout(ty, 0).map_or(&[], |layout| &layout.offsets)
    }

    #[inline]
    fn aggregate_layout(&self, ty: Type, depth: u32) -> Option<&AggregateLayout> {
        let cache = &self.types.aggregate(ty).layout;
        match cache.get() {
            Some(layout) => Some(layout),
            None => self.measure(ty, depth).map(|layout| cache.get_or_init(|| layout)),
        }
    }

    fn measure(&self, ty: Type, depth: u32) -> Option<AggregateLayout> {
        if depth >= MAX_NESTING {
            return None;
        }
        let mut height = 1;
        let mut member = |ty: Type| {
            if !ty.is_aggregate() {
                return self.data_layout.primitive(ty);
            }
            let inner = self.aggregate_layout(ty, depth + 1)?;
            height = height.max(inner.height + 1);
            Some(inner.layout)
        };
        let mut offsets = Vec::new();
        let layout = if let Shape::Array { element, count } = self.types.aggregate(ty).shape {
            let each = member(element)?;
            Layout { size: each.size.checked_mul(count)?, align: each.align }
        } else {
            let body = self.types.struct_body(ty)?;
            let (mut size, mut align) = (0, if body.packed { Align::ONE } else { self.data_layout.aggregate.required });
            offsets.reserve_exact(body.fields.len());
            for &field in &body.fields {
                let field = member(field)?;
                if !body.packed {
                    align = align.max(field.align);
                    size = field.align.round_up(size);
                }
                offsets.push(size);
                size = Some(size + field.size).filter(|&size| size <= MAX_TYPE_BYTES)?;
            }
            Layout { size: align.round_up(size), align }
        };
        (layout.size <= MAX_TYPE_BYTES && height <= MAX_NESTING).then(|| AggregateLayout {
            layout,
            offsets: offsets.into(),
            height,
        })
    }
}
