//! Takes vectors and aggregates apart and puts them together, and has the rules for the instructions that do so.

use lowr_ir::{IntPredicate, Intrinsic, Opcode, Type, Value};

use super::Operation;
use super::constants::is_data;
use super::forms::Form;
use super::rewriter::{List, Rewriter};

/// Up to here, a lane at a variable index is chosen by comparisons, not through memory.
const MOST_COMPARED_LANES: u32 = 4;

impl Rewriter<'_> {
    fn index(&self, index: u32) -> Value {
        self.int(Type::I32, index.into())
    }

    pub fn member(&self, aggregate: Value, index: u32) -> Value {
        let aggregate = self.resolve(aggregate);
        if aggregate.is_constant() {
            return self.constant_member(aggregate, index);
        }
        match self.module().types.member(self.ty(aggregate), index.into()) {
            Some(ty) if self.form(aggregate) == Form::Held => {
                self.emit(Opcode::ExtractValue, ty, &[aggregate, self.index(index)])
            }
            _ => self.part(aggregate, index),
        }
    }

    pub fn members(&self, aggregate: Value) -> List {
        (0..self.module().types.member_count(self.ty(aggregate)) as u32)
            .map(|index| self.member(aggregate, index))
            .collect()
    }

    pub fn aggregate(&self, ty: Type, members: &[Value]) -> Value {
        if !self.forms.holds(ty) {
            return self.join(ty, members);
        }
        let insert = |whole, (index, &member)| self.emit(Opcode::InsertValue, ty, &[whole, member, self.index(index)]);
        (0..).zip(members).fold(self.poison(ty), insert)
    }

    pub fn aggregate_rule(&self, operation: Operation) -> Option<Value> {
        let (ty, whole) = (operation.ty(), operation.operands[0]);
        let is_insertion = operation.opcode() == Opcode::InsertValue;
        let (&index, deeper) = operation.operands[1 + usize::from(is_insertion)..].split_first()?;
        let index = self.known(index).filter(|_| self.form(whole) != Form::Held)? as u32;
        let (member, given) = (self.member(whole, index), &operation.operands[1..1 + usize::from(is_insertion)]);
        let inner_operands: List = [member].iter().chain(given).chain(deeper).copied().collect();
        let inner = match deeper {
            [] => inner_operands[usize::from(is_insertion)],
            _ => self.repeat_on(operation, if is_insertion { self.ty(member) } else { ty }, &inner_operands),
        };
        Some(if is_insertion { self.with_part(whole, index, inner) } else { inner })
    }

    /// The type of a held vector's halves, if the target holds those too.
    pub fn half_type(&self, ty: Type) -> Option<Type> {
        let has_halves = ty.lanes() >= 4 && ty.lanes().is_power_of_two();
        Some(Type::vector(ty.scalar(), ty.lanes() / 2)).filter(|&half| has_halves && self.forms.holds(half))
    }

    /// Shuffles as the target is known to: takes a half, or joins two.
    fn run_of_lanes(&self, sources: [Value; 2], lanes: std::ops::Range<u32>) -> Value {
        let mask: List = lanes.map(|lane| self.index(lane)).collect();
        let mask_type = Type::vector(Type::I32, mask.len() as u32);
        let instruction = &self.instruction(Opcode::ShuffleVector, mask_type.with_scalar(self.ty(sources[0]).scalar()));
        let operands = &[sources[0], sources[1], self.constant_vector(mask_type, &mask)];
        self.place(Operation::plain(instruction, operands))
    }

    fn halves(&self, vector: Value) -> [Value; 2] {
        let ty = self.ty(vector);
        let half = Type::vector(ty.scalar(), ty.lanes() / 2);
        let joined = self.inspect(|view| match *view.operands(view.defined_by(vector, Opcode::ShuffleVector)?) {
            [low, high, mask] if view.type_of(low) == half && view.run_start(mask) == Some(0) => Some([low, high]),
            _ => None,
        });
        joined.unwrap_or_else(|| {
            [0, half.lanes()].map(|start| match start..start + half.lanes() {
                lanes if vector.is_constant() => {
                    self.constant_vector(half, &lanes.map(|lane| self.constant_member(vector, lane)).collect::<List>())
                }
                lanes => self.run_of_lanes([vector, self.poison(ty)], lanes),
            })
        })
    }

    /// The held vectors that a vector is, or is kept in.
    pub fn pieces(&self, vector: Value) -> List {
        if self.forms.holds(self.ty(vector)) { List::from_elem(vector, 1) } else { self.parts(vector) }
    }

    /// The held vectors of type `ty` that a vector consists of. Unless it is packed, its own must be no shorter.
    pub fn chunks(&self, vector: Value, ty: Type) -> List {
        let (whole, lanes) = (self.ty(vector), ty.lanes());
        let mut chunks = self.pieces(vector);
        if self.packed_piece(whole).is_some() {
            return self.regroup(chunks, whole.lanes(), ty);
        }
        while self.ty(chunks[0]).lanes() > lanes {
            chunks = chunks.iter().flat_map(|&chunk| self.halves(chunk)).collect();
        }
        chunks.truncate(whole.lanes().div_ceil(lanes) as usize);
        chunks
    }

    /// The reverse of [`Self::chunks`].
    pub fn concatenate(&self, ty: Type, mut chunks: List) -> Value {
        let piece = self.piece_type(ty).unwrap_or(ty);
        if self.packed_piece(ty).is_some() {
            chunks = self.regroup(chunks, ty.lanes(), piece);
        }
        while self.ty(chunks[0]) != piece {
            let lanes = 2 * self.ty(chunks[0]).lanes();
            assert!(lanes <= piece.lanes(), "chunks double to the length of a piece");
            chunks =
                chunks.chunks(2).map(|pair| self.run_of_lanes([pair[0], pair[pair.len() - 1]], 0..lanes)).collect();
        }
        if piece == ty { chunks[0] } else { self.join(ty, &chunks) }
    }

    /// The held vector that a vector is, or is kept in.
    pub fn piece_type(&self, ty: Type) -> Option<Type> {
        match self.forms.of(ty) {
            Form::Held => Some(ty),
            Form::Pieces(piece) => Some(piece),
            _ => None,
        }
    }

    /// The same, if its length is a power of two. A target may hold others, but they cannot be halved or doubled.
    pub fn regular_piece(&self, ty: Type) -> Option<Type> {
        self.piece_type(ty).filter(|piece| piece.lanes().is_power_of_two())
    }

    /// The held vectors that a vector can be cut into, longest first.
    pub fn chunk_types(&self, ty: Type) -> impl Iterator<Item = Type> {
        std::iter::successors(self.piece_type(ty), |&chunk| self.half_type(chunk))
    }

    /// The longest chunk of a vector whose lanes the target can reach one by one.
    pub fn lane_chunk(&self, ty: Type) -> Option<Type> {
        let has_lanes = |&chunk: &Type| {
            let instruction = &self.instruction(Opcode::ExtractElement, ty.scalar());
            self.is_legal(Operation::plain(instruction, &[self.poison(chunk), self.index(0)]))
        };
        self.packed_piece(ty).or_else(|| self.chunk_types(ty).find(has_lanes)).or_else(|| self.chunk_types(ty).last())
    }

    pub fn lanes(&self, vector: Value) -> List {
        let (vector, ty) = (self.resolve(vector), self.ty(vector));
        if vector.is_constant() {
            return self.members(vector);
        }
        if let Some(known) = self.known_lanes(vector) {
            return known;
        }
        let Some(chunk_type) = self.lane_chunk(ty) else { return self.parts(vector) };
        let lanes = |chunk| (0..chunk_type.lanes()).map(move |lane| self.extract(chunk, lane));
        self.chunks(vector, chunk_type).into_iter().flat_map(lanes).take(ty.lanes() as usize).collect()
    }

    /// Lanes past those given are arbitrary.
    pub fn assemble(&self, ty: Type, lanes: &[Value]) -> Value {
        if self.inspect(|view| lanes.iter().all(|&lane| is_data(view, lane))) {
            return self.constant_vector(ty, lanes);
        }
        let Some(chunk_type) = self.lane_chunk(ty) else { return self.join(ty, lanes) };
        let insert = |chunk, (index, lane)| self.insert(chunk, index, lane);
        let chunk = |lanes: &[Value]| (0..).zip(lanes.iter().copied()).fold(self.zero(chunk_type), insert);
        let mut chunks: List = lanes.chunks(chunk_type.lanes() as usize).map(chunk).collect();
        chunks.resize(ty.lanes().div_ceil(chunk_type.lanes()) as usize, self.zero(chunk_type));
        let vector = self.concatenate(ty, chunks);
        if lanes.len() == ty.lanes() as usize {
            self.remember_lanes(vector, lanes);
        }
        vector
    }

    fn extract(&self, chunk: Value, index: u32) -> Value {
        if self.packed_piece(self.ty(chunk)).is_some() {
            return self.extract_bit(chunk, index);
        }
        let instruction = &self.instruction(Opcode::ExtractElement, self.ty(chunk).scalar());
        self.place(Operation::plain(instruction, &[chunk, self.index(index)]))
    }

    fn insert(&self, chunk: Value, index: u32, lane: Value) -> Value {
        if self.packed_piece(self.ty(chunk)).is_some() {
            return self.insert_bit(chunk, index, lane);
        }
        let instruction = &self.instruction(Opcode::InsertElement, self.ty(chunk));
        self.place(Operation::plain(instruction, &[chunk, lane, self.index(index)]))
    }

    pub fn lane_rule(&self, operation: Operation) -> Option<Value> {
        let (vector, rest) = (operation.operands[0], &operation.operands[1..]);
        let (new, index) = match (operation.opcode(), rest) {
            (Opcode::ShuffleVector, &[other, mask]) => {
                return Some(self.pick_lanes([vector, other], &self.picks(mask)));
            }
            (_, &[new, index]) => (Some(new), index),
            _ => (None, rest[0]),
        };
        Some(match self.known(index) {
            Some(index) if index < self.ty(vector).lanes().into() => self.at_lane(vector, index as u32, new),
            Some(_) => self.poison(operation.ty()),
            None => self.at_variable_lane(vector, self.zext(index, Type::I64), new),
        })
    }

    /// Gives a lane, or with `new`, the vector with that in the lane.
    pub fn at_lane(&self, vector: Value, index: u32, new: Option<Value>) -> Value {
        let ty = self.ty(vector);
        if let Form::Pieces(piece) = self.forms.of(ty)
            && self.packed_piece(ty).is_none()
        {
            let number = index / piece.lanes();
            let result = self.at_lane(self.part(vector, number), index % piece.lanes(), new);
            return if new.is_some() { self.with_part(vector, number, result) } else { result };
        }
        let Some(chunk_type) = self.lane_chunk(ty) else {
            return new.map_or_else(|| self.part(vector, index), |new| self.with_part(vector, index, new));
        };
        let (mut chunks, lane) = (self.chunks(vector, chunk_type), index % chunk_type.lanes());
        let chunk = &mut chunks[(index / chunk_type.lanes()) as usize];
        let Some(new) = new else { return self.extract(*chunk, lane) };
        *chunk = self.insert(*chunk, lane, new);
        self.concatenate(ty, chunks)
    }

    fn at_variable_lane(&self, vector: Value, index: Value, new: Option<Value>) -> Value {
        let ty = self.ty(vector);
        if let Some(size) = self.lane_size(ty).filter(|_| ty.lanes() > MOST_COMPARED_LANES) {
            // An index past the end makes the result poison, but must not reach outside the slot.
            let index = self.emit(Opcode::Freeze, Type::I64, &[index]);
            let index = self.intrinsic(Intrinsic::Umin, &[index, self.like(index, ty.lanes() - 1)]);
            let slot = self.spill(vector);
            let place = self.element_place(slot, index, size);
            let Some(new) = new else { return self.load(ty.scalar(), place) };
            self.store(new, place);
            return self.load(ty, slot);
        }
        let (lanes, is_at) =
            (self.lanes(vector), |lane: u32| self.icmp(IntPredicate::Eq, index, self.like(index, lane)));
        let numbered = (0..).zip(lanes.iter().copied());
        match new {
            Some(new) => {
                self.assemble(ty, &numbered.map(|(at, old)| self.select(is_at(at), new, old)).collect::<List>())
            }
            None => numbered.fold(lanes[0], |other, (at, lane)| self.select(is_at(at), lane, other)),
        }
    }
}
