//! Loads and stores of values that are not held or not aligned, which touch exactly the value's own bytes.

use lowr_ir::{Access, Align, Flags, Opcode, Type, Value};

use super::Operation;
use super::forms::{Form, WORD_BITS};
use super::integers::Extension;
use super::rewriter::{List, Rewriter};

/// Enough for any value, and no more than a stack has anyway.
const SLOT_ALIGN: Align = Align::new(16);

/// Where a value lies in memory.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: Value,
    pub align: Align,
    /// Whether accesses are volatile.
    pub flags: Flags,
}

impl Rewriter<'_> {
    /// A new stack slot.
    pub fn slot(&self, ty: Type) -> Place {
        let align = self.module().layout(ty).map_or(SLOT_ALIGN, |layout| layout.align.min(SLOT_ALIGN));
        let pointer = Type::pointer(self.module().data_layout.alloca_address_space.into()).unwrap_or(Type::PTR);
        let alloca = self.instruction(Opcode::Alloca, pointer).with_element(ty).with_detail(align.log2());
        let one = self.int(Type::I32, 1);
        let mut edit = self.edit.borrow_mut();
        let id = edit.create(alloca, &[one]);
        edit.place_in_prologue(id);
        Place { address: id.into(), align, flags: Flags::empty() }
    }

    /// A new stack slot that holds `value`.
    pub fn spill(&self, value: Value) -> Place {
        let slot = self.slot(self.ty(value));
        self.store(value, slot);
        slot
    }

    pub fn load(&self, ty: Type, place: Place) -> Value {
        let instruction = self.instruction(Opcode::Load, ty).with_access(Access::plain(place.align));
        self.emit_as(instruction.with_flags(place.flags), &[place.address])
    }

    pub fn store(&self, value: Value, place: Place) -> Value {
        let instruction = self.instruction(Opcode::Store, Type::VOID).with_access(Access::plain(place.align));
        self.emit_as(instruction.with_flags(place.flags), &[value, place.address])
    }

    pub fn add_to_address(&self, address: Value, offset: Value) -> Value {
        if self.known(offset) == Some(0) {
            return address;
        }
        self.emit_as(
            self.instruction(Opcode::GetElementPtr, self.ty(address)).with_element(Type::I8),
            &[address, offset],
        )
    }

    pub fn further(&self, place: Place, offset: u64) -> Place {
        let step = self.instruction(Opcode::GetElementPtr, self.ty(place.address)).with_element(Type::I8);
        let operands = [place.address, self.int(Type::I64, offset as i64)];
        let address =
            if offset == 0 { place.address } else { self.emit_as(step.with_flags(Flags::IN_BOUNDS), &operands) };
        Place { address, align: place.align.at_offset(offset), ..place }
    }

    /// Element `index` of those of `size` bytes that start at `place`.
    pub fn element_place(&self, place: Place, index: Value, size: u64) -> Place {
        let address = self.add_to_address(place.address, self.mul(index, self.like(index, size as i64)));
        Place { address, align: place.align.at_offset(size), ..place }
    }

    /// The size of a vector's lanes, if that is a whole number of bytes.
    pub fn lane_size(&self, ty: Type) -> Option<u64> {
        let bits = self.module().data_layout.bits(ty.scalar());
        bits.is_multiple_of(8).then_some(bits / 8)
    }

    /// The rule for `load` and `store`.
    pub fn access(&self, operation: Operation) -> Option<Value> {
        let (&address, stored) = operation.operands.split_last()?;
        let place = Place { address, align: operation.instruction.access().align, flags: operation.instruction.flags };
        let ty = stored.first().map_or(operation.ty(), |&value| self.ty(value));
        let form = if self.packed_piece(ty).is_some() { Form::Bits } else { self.forms.of(ty) };
        if form == Form::Held {
            return self.misaligned_access(operation, ty, place);
        }
        Some(match stored {
            [value] => self.store_parts(*value, form, place),
            _ => self.load_parts(ty, form, place),
        })
    }

    /// Does an access in halves, unless its address turns out to be better aligned than it says.
    fn misaligned_access(&self, operation: Operation, ty: Type, place: Place) -> Option<Value> {
        let stored = operation.operands.first().filter(|_| operation.opcode() == Opcode::Store);
        let whole = |ty, value: Option<Value>, place| match value {
            Some(value) => self.store(value, place),
            None => self.load(ty, place),
        };
        if ty.is_aggregate() {
            let (module, mut parts) = (self.module(), List::new());
            for index in 0..module.types.member_count(ty) {
                let member = module.types.member(ty, index)?;
                let field = module.field_offsets(ty).get(index as usize).copied();
                let place = self.further(place, field.or_else(|| Some(index * module.layout(member)?.size))?);
                parts.push(whole(member, stored.map(|&value| self.member(value, index as u32)), place));
            }
            return Some(stored.copied().unwrap_or_else(|| self.aggregate(ty, &parts)));
        }
        let integer = self.integer_like(ty);
        let size = Some(u64::from(integer.bits() / 8)).filter(|&size| size > place.align.bytes())?;
        let align = self.known_align(place.address, Align::new(size));
        if align > place.align {
            return Some(whole(ty, stored.copied(), Place { align, ..place }));
        }
        let (half, bits) = (Type::int(integer.bits() / 2), stored.map(|&value| self.bits_of(value)));
        let low_offset = if self.module().data_layout.big_endian { size / 2 } else { 0 };
        let [low, high] = [(0, low_offset), (half.bits(), size / 2 - low_offset)].map(|(shift, offset)| {
            whole(half, bits.map(|bits| self.truncate(self.lshr_by(bits, shift), half)), self.further(place, offset))
        });
        let joined = || self.or(self.shl_by(self.zext(high, integer), half.bits()), self.zext(low, integer));
        Some(stored.copied().unwrap_or_else(|| self.with_bits(ty, joined())))
    }

    fn load_parts(&self, ty: Type, form: Form, place: Place) -> Value {
        if ty.is_int() {
            let mut words = List::from_elem(self.int(Type::I64, 0), ty.bits().div_ceil(WORD_BITS) as usize);
            for (bit, unit, offset) in self.units(ty) {
                let (loaded, word) =
                    (self.load(unit, self.further(place, offset)), &mut words[(bit / WORD_BITS) as usize]);
                *word = self.or(*word, self.shl_by(self.zext(loaded, Type::I64), bit % WORD_BITS));
            }
            return self.with_words(ty, &words);
        }
        let Some(layout) = self.part_layout(ty, form) else {
            return self.with_bits(ty, self.load(self.integer_like(ty), place));
        };
        let part = |(part, (stored, offset)): (Type, (Type, u64))| {
            let place = self.further(place, offset);
            if stored == part { self.load(part, place) } else { self.load_partial(part, stored, place) }
        };
        self.join(ty, &self.forms.part_types(ty).zip(layout).map(part).collect::<List>())
    }

    fn store_parts(&self, value: Value, form: Form, place: Place) -> Value {
        let ty = self.ty(value);
        if ty.is_int() {
            let words = self.words(value, if ty.bits().is_multiple_of(8) { Extension::Any } else { Extension::Zero });
            for (bit, unit, offset) in self.units(ty) {
                let bits = self.lshr_by(words[(bit / WORD_BITS) as usize], bit % WORD_BITS);
                self.store(self.truncate(bits, unit), self.further(place, offset));
            }
            return value;
        }
        let Some(layout) = self.part_layout(ty, form) else { return self.store(self.bits_of(value), place) };
        for (part, (stored, offset)) in self.parts(value).into_iter().zip(layout) {
            let place = self.further(place, offset);
            if stored == self.ty(part) {
                self.store(part, place)
            } else {
                self.store_partial(part, stored, place)
            };
        }
        value
    }

    /// The accesses that cover an integer's bytes: the first bit of each, its type and its offset in memory.
    fn units(&self, ty: Type) -> impl Iterator<Item = (u32, Type, u64)> {
        let (size, is_big_endian) = (u64::from(ty.bits().div_ceil(8)), self.module().data_layout.big_endian);
        accesses(0, size, Align::new(u64::from(WORD_BITS / 8))).map(move |(start, unit)| {
            (8 * start as u32, unit, if is_big_endian { size - start - u64::from(unit.bits() / 8) } else { start })
        })
    }

    /// The type that each part has in memory, and its offset; `None` if the value is stored as an integer.
    fn part_layout(&self, ty: Type, form: Form) -> Option<impl Iterator<Item = (Type, u64)>> {
        let module = self.module();
        let stride = match (form, module.types.array_parts(ty)) {
            (Form::Bits, _) => return None,
            (Form::Pieces(piece), _) => self.lane_size(ty)? * u64::from(piece.lanes()),
            (_, Some((element, _))) => module.layout(element).map_or(0, |layout| layout.size),
            _ if ty.is_vector() => self.lane_size(ty)?,
            _ => 0,
        };
        Some((0..).zip(self.forms.part_types(ty)).map(move |(index, part): (u32, Type)| match form {
            Form::Pieces(_) => {
                let lanes = part.lanes().min(ty.lanes() - index * part.lanes());
                (Type::vector(ty.scalar(), lanes), u64::from(index) * stride)
            }
            _ if ty.is_struct() => (part, module.field_offsets(ty).get(index as usize).copied().unwrap_or(0)),
            _ => (part, u64::from(index) * stride),
        }))
    }

    /// How to move the first lanes of a piece, which make up `stored`: the piece as a vector of the largest units
    /// that fit, and the place of each unit.
    fn partial_units(&self, piece: Type, stored: Type, place: Place) -> (Type, impl Iterator<Item = Place>) {
        let bits = self.integer_like(stored).bits();
        // Floats go straight to and from the vector registers.
        let unit = match bits.trailing_zeros() {
            6.. => Type::DOUBLE,
            5 => Type::FLOAT,
            log => Type::int(1 << log),
        };
        let vector = self.vector_like(piece, unit).filter(|_| !piece.scalar().is_ptr()).unwrap_or(piece);
        let unit_bits = self.integer_like(vector.scalar()).bits();
        (vector, (0..bits).step_by(unit_bits as usize).map(move |bit| self.further(place, (bit / 8).into())))
    }

    fn load_partial(&self, piece: Type, stored: Type, place: Place) -> Value {
        let (vector, places) = self.partial_units(piece, stored, place);
        self.bitcast(
            self.assemble(vector, &places.map(|place| self.load(vector.scalar(), place)).collect::<List>()),
            piece,
        )
    }

    fn store_partial(&self, piece: Value, stored: Type, place: Place) -> Value {
        let (vector, places) = self.partial_units(self.ty(piece), stored, place);
        for (place, unit) in places.zip(self.lanes(self.bitcast(piece, vector))) {
            self.store(unit, place);
        }
        piece
    }
}

/// The offset and type of each access that covers a run of bytes, from the widest that is allowed down.
pub fn accesses(mut start: u64, end: u64, widest: Align) -> impl Iterator<Item = (u64, Type)> {
    std::iter::from_fn(move || {
        let size = 1 << (end - start).min(widest.bytes()).checked_ilog2()?;
        start += size;
        Some((start - size, Type::int(8 * size as u32)))
    })
}
