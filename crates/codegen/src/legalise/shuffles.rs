//! Shuffles of vectors of any length.

use lowr_ir::{Opcode, Type, Value};
use smallvec::SmallVec;

use super::Operation;
use super::rewriter::{List, Rewriter};

/// For each lane of a result, its index among the lanes of two sources; `None` if any value will do.
pub type Picks = SmallVec<[Option<u32>; 32]>;

/// The most chunks that one is shuffled together from.
const MOST_GATHERED: usize = 4;

impl Rewriter<'_> {
    pub fn picks(&self, mask: Value) -> Picks {
        let pick = |lane| self.inspect(|view| view.lane(mask, lane)).map(|pick| pick as u32);
        (0..self.ty(mask).lanes()).map(pick).collect()
    }

    /// Takes the longest chunks that the picks allow, or else single lanes.
    pub fn pick_lanes(&self, sources: [Value; 2], picks: &[Option<u32>]) -> Value {
        let source_type = self.ty(sources[0]);
        let ty = Type::vector(source_type.scalar(), picks.len() as u32);
        if let (Some(_), Some(piece)) = (self.packed_piece(source_type), self.packed_piece(ty)) {
            return self.pick_bits(sources, picks, piece);
        }
        let fits = ty == source_type || [ty, source_type].iter().all(|&it| self.regular_piece(it).is_some());
        let shorter = if ty.lanes() < source_type.lanes() { ty } else { source_type };
        let mut chunk_types = self.chunk_types(shorter).filter(|_| fits);
        chunk_types.find_map(|chunk_type| self.pick_chunks(ty, chunk_type, sources, picks)).unwrap_or_else(|| {
            let lanes: List = sources.into_iter().flat_map(|source| self.lanes(source)).collect();
            let lane = |pick: &Option<u32>| lanes.get((*pick)? as usize).copied();
            let unused = self.zero(ty.scalar());
            self.assemble(ty, &picks.iter().map(|pick| lane(pick).unwrap_or(unused)).collect::<List>())
        })
    }

    /// The `lanes` lanes of a vector from `start` on. Those past its end are zero.
    pub fn slice(&self, vector: Value, start: u32, lanes: u32) -> Value {
        let ty = self.ty(vector);
        let pick = |lane: u32| Some(if lane < ty.lanes() { lane } else { ty.lanes() + lane % ty.lanes() });
        self.pick_lanes([vector, self.zero(ty)], &(start..start + lanes).map(pick).collect::<Picks>())
    }

    /// A vector with a scalar in each of its lanes.
    pub fn broadcast(&self, scalar: Value, ty: Type) -> Value {
        let first = self.at_lane(self.poison(ty), 0, Some(scalar));
        self.pick_lanes([first; 2], &Picks::from_elem(Some(0), ty.lanes() as usize))
    }

    /// Works if each chunk of the result is a chunk of a source, or comes of a few by shuffles that the target has.
    fn pick_chunks(&self, ty: Type, chunk_type: Type, sources: [Value; 2], picks: &[Option<u32>]) -> Option<Value> {
        let (source_lanes, width) = (self.ty(sources[0]).lanes(), chunk_type.lanes());
        let chunks = sources.map(|source| self.chunks(source, chunk_type));
        let piece = |picks: &[Option<u32>]| {
            let (mut used, mut among_used) = (List::new(), Picks::from_elem(None, width as usize));
            for (position, pick) in (0..).zip(picks).filter_map(|(position, &pick)| Some((position, pick?))) {
                let lane = pick % source_lanes;
                let chunk = chunks.get((pick / source_lanes) as usize)?[(lane / width) as usize];
                used.extend((!used.contains(&chunk)).then_some(chunk));
                among_used[position] = Some(used.iter().position(|&it| it == chunk)? as u32 * width + lane % width);
            }
            used.first().map_or(Some(chunks[0][0]), |_| self.gather_chunks(&used, among_used))
        };
        Some(self.concatenate(ty, picks.chunks(width as usize).map(piece).collect::<Option<List>>()?))
    }

    /// Shuffles the first two chunks, and then the result with each further one, as long as that beats moving lanes.
    fn gather_chunks(&self, chunks: &[Value], mut picks: Picks) -> Option<Value> {
        let (ty, width) = (self.ty(chunks[0]), picks.len() as u32);
        if (0..).zip(&picks).all(|(position, pick)| pick.is_none_or(|pick| pick == position)) {
            return Some(chunks[0]);
        }
        (chunks.len() <= (width as usize / 2).clamp(2, MOST_GATHERED)).then_some(())?;
        let index = |pick: &Option<u32>| match pick.filter(|&pick| pick < 2 * width) {
            Some(pick) => self.int(Type::I32, pick.into()),
            None => self.poison(Type::I32),
        };
        let mask = self.constant_vector(ty.with_scalar(Type::I32), &picks.iter().map(index).collect::<List>());
        let (instruction, operands) =
            (&self.instruction(Opcode::ShuffleVector, ty), &[chunks[0], *chunks.get(1).unwrap_or(&chunks[0]), mask]);
        let shuffle = Operation::plain(instruction, operands);
        let first = self.is_legal(shuffle).then(|| self.place(shuffle))?;
        for (position, pick) in (0..).zip(&mut picks) {
            *pick = pick.map(|pick| if pick < 2 * width { position } else { pick - width });
        }
        self.gather_chunks(&[first].iter().chain(chunks.iter().skip(2)).copied().collect::<List>(), picks)
    }
}
