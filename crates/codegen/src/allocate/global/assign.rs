//! Hands out registers to pieces of webs.
//!
//! Long pieces go first, as short ones fit in the gaps. One that finds no register evicts pieces that are used less
//! densely, or else waits until all others have had their turn, so that it is split around what is really in its way.

use std::collections::BinaryHeap;

use lowr_ir::Span;

use super::Range;
use super::liveness::Liveness;
use super::occupancy::Occupancy;
use super::region::Regions;
use super::touches::Touch;
use super::webs::Webs;
use crate::machine::{MachineFunction, Register, RegisterFile, RegisterSet, Virtual};

/// Added to a piece's length in its density, so that among short pieces the number of uses decides.
const LENGTH_BIAS: f32 = 50.0;
/// A constant costs less to make again than a value to reload.
const CONSTANT_DISCOUNT: f32 = 0.5;
/// How often a constant must be used, for each call of the function, to be worth saving a register for.
const WORTH_SAVING: f32 = 4.0;
const MAX_EVICTIONS: u8 = 3;

/// How a piece is split if it gets no register. Each way gives pieces of a later one, so splitting ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fallback {
    Region,
    Runs,
    Singles,
    /// It holds one instruction, which needs a register.
    None,
}

/// A part of a web's life that has one register throughout, or none.
#[derive(Clone, Copy)]
pub struct Piece {
    pub web: Virtual,
    /// In [`Assignment::ranges`].
    pub ranges: Span,
    /// In [`Assignment::touches`].
    pub touches: Span,
    pub register: Register,
    pub fallback: Fallback,
    pub density: f32,
    has_waited: bool,
    evictions: u8,
}

#[derive(Default)]
pub struct Assignment {
    pub pieces: Vec<Piece>,
    pub ranges: Vec<Range>,
    pub touches: Vec<Touch>,
    pub occupancy: Occupancy,
    /// By web: the register that a piece of it was given last.
    latest: Vec<Register>,
    /// Each entry is a priority above a piece's number. The whole webs are sorted once, which costs less than a heap.
    webs_to_place: Vec<u64>,
    parts_to_place: BinaryHeap<u64>,
    victims: Vec<u32>,
    pub cuts: Vec<Range>,
    pub regions: Regions,
}

/// What stays as it is while registers are assigned.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub function: &'a MachineFunction,
    pub file: &'a RegisterFile,
    pub liveness: &'a Liveness,
    pub webs: &'a Webs,
}

impl Context<'_> {
    pub fn candidates(self, web: Virtual) -> RegisterSet {
        self.file.class(self.webs.class(web)).registers - self.function.needs.reserved
    }

    pub fn is_constant(self, web: Virtual) -> bool {
        self.liveness.lives[web.index()].recipe.is_some()
    }
}

impl Assignment {
    pub fn run(&mut self, function: &mut MachineFunction, file: &RegisterFile, liveness: &Liveness, webs: &Webs) {
        self.occupancy.reset(function, file, liveness);
        self.pieces.clear();
        self.ranges.clear();
        self.touches.clear();
        self.latest.clear();
        self.latest.resize(function.classes.len(), Register::NONE);
        let context = Context { function, file, liveness, webs };
        for web in webs.all() {
            let (ranges, start) =
                (Span::extend(&mut self.ranges, webs.ranges(web).iter().copied()), self.touches.len());
            for value in webs.values(web) {
                // A value that arrives in a register and at once moves on to another has no life between.
                if !liveness.ranges_of(value).is_empty() {
                    let touches = liveness.lives[value.index()].touches.of(&liveness.touches).iter();
                    self.touches.extend(touches.filter(|touch| !touch.is_argument || webs.of(touch.partner) != web));
                }
            }
            if !self.touches[start..].is_sorted_by_key(|touch| touch.point) {
                self.touches[start..].sort_by_key(|touch| touch.point);
            }
            let piece = self.add_piece(context, web, ranges, Span::since(start, &self.touches), Fallback::Region);
            self.webs_to_place.push(self.entry(piece));
        }
        self.webs_to_place.sort_unstable();
        let mut used = function.needs.used;
        while let Some(piece) = self.dequeue() {
            self.place(context, piece, &mut used);
        }
        function.needs.used =
            self.pieces.iter().filter_map(|it| it.register.get()).fold(function.needs.used, |all, it| all | it);
    }

    pub fn add_piece(
        &mut self,
        context: Context,
        web: Virtual,
        ranges: Span,
        touches: Span,
        fallback: Fallback,
    ) -> u32 {
        let discount = if context.is_constant(web) { CONSTANT_DISCOUNT } else { 1.0 };
        let density = match fallback {
            Fallback::None => f32::INFINITY,
            _ => discount * self.weight(touches) / (self.length(ranges) as f32 + LENGTH_BIAS),
        };
        self.pieces.push(Piece {
            web,
            ranges,
            touches,
            register: Register::NONE,
            fallback,
            density,
            has_waited: false,
            evictions: 0,
        });
        self.pieces.len() as u32 - 1
    }

    pub fn weight(&self, touches: Span) -> f32 {
        touches.of(&self.touches).iter().map(|touch| touch.frequency).sum()
    }

    fn length(&self, ranges: Span) -> u32 {
        ranges.of(&self.ranges).iter().map(|range| range.to - range.from).sum()
    }

    pub fn enqueue(&mut self, id: u32) {
        self.parts_to_place.push(self.entry(id));
    }

    fn dequeue(&mut self) -> Option<u32> {
        let is_web = self.webs_to_place.last() > self.parts_to_place.peek();
        if is_web { self.webs_to_place.pop() } else { self.parts_to_place.pop() }.map(|entry| !entry as u32)
    }

    /// Those that wait go densest first, as they get the first choice of what is left.
    #[inline]
    fn entry(&self, id: u32) -> u64 {
        let piece = &self.pieces[id as usize];
        let has_hint = piece.touches.of(&self.touches).iter().any(|touch| touch.hint != Register::NONE);
        let priority = match piece.has_waited {
            true => piece.density.to_bits(),
            false => 1 << 31 | u32::from(has_hint) << 30 | self.length(piece.ranges).min((1 << 30) - 1),
        };
        u64::from(priority) << 32 | u64::from(!id)
    }

    fn place(&mut self, context: Context, id: u32, used: &mut RegisterSet) {
        let piece = self.pieces[id as usize];
        let (mut candidates, unsaved) = (context.candidates(piece.web), context.file.callee_saved - *used);
        if context.is_constant(piece.web)
            && piece.fallback != Fallback::None
            && self.weight(piece.touches) < WORTH_SAVING
        {
            candidates -= unsaved;
        }
        let mut free = self.occupancy.free(candidates, piece.ranges.of(&self.ranges));
        if let Some(register) = self.read_in_place(&piece, candidates - free) {
            free |= register;
        }
        let register = self
            .hint(context, &piece, free)
            .or((free & context.file.spare).first())
            .or((free - context.file.callee_saved).first());
        let register =
            register.or((free - unsaved).first()).or(free.first()).or_else(|| self.evict_for(&piece, candidates));
        if let Some(register) = register {
            self.give(id, register);
            *used |= register;
        } else if !piece.has_waited {
            self.pieces[id as usize].has_waited = true;
            self.enqueue(id);
        } else if let Some(register) = self.split(context, id, candidates) {
            *used |= register;
        }
    }

    /// A fixed register among `taken` that the piece can stay in, as it is only ever taken to read this very piece.
    fn read_in_place(&self, piece: &Piece, taken: RegisterSet) -> Option<Register> {
        let touches = piece.touches.of(&self.touches);
        let is_taken = |point, register| self.occupancy.at(point).contains(register);
        // A fixed use touches the point before its instruction's two.
        let reads = touches.iter().filter(|touch| {
            touch
                .hint
                .get()
                .is_some_and(|it| !touch.is_definition && taken.contains(it) && !is_taken(touch.point + 2, it))
        });
        let register = reads.clone().max_by_key(|touch| touch.frequency.to_bits())?.hint;
        let mut own = reads.filter(|touch| touch.hint == register).map(|touch| touch.point + 1);
        let points = piece.ranges.of(&self.ranges).iter().flat_map(|range| range.from..range.to);
        let displaces =
            |touch: &Touch| touch.is_definition && touch.hint != register && is_taken(touch.point, register);
        (points.filter(|&point| is_taken(point, register)).all(|point| own.any(|it| it == point))
            && !touches.iter().any(displaces))
        .then_some(register)
    }

    pub fn give(&mut self, id: u32, register: Register) {
        let piece = &mut self.pieces[id as usize];
        (piece.register, self.latest[piece.web.index()]) = (register, register);
        self.occupancy.take(register, piece.ranges.of(&self.ranges), id);
    }

    /// The one among `allowed` that saves the most frequent move.
    pub fn hint(&self, context: Context, piece: &Piece, allowed: RegisterSet) -> Option<Register> {
        let mut best = (self.latest[piece.web.index()].get().filter(|&it| allowed.contains(it)), -1.0);
        for touch in piece.touches.of(&self.touches) {
            let partner = || Some(context.webs.of(touch.partner)).filter(|&web| web != piece.web);
            let wish = touch.hint.get().or_else(|| self.latest[partner()?.index()].get());
            if touch.frequency > best.1 && wish.is_some_and(|register| allowed.contains(register)) {
                best = (wish, touch.frequency);
            }
        }
        best.0
    }

    /// Frees the register whose densest owner is the least dense, if that is less so than `piece`. What kept a piece
    /// waiting is nearly always still there, so it does not try again.
    fn evict_for(&mut self, piece: &Piece, candidates: RegisterSet) -> Option<Register> {
        if (piece.evictions >= MAX_EVICTIONS || piece.has_waited) && piece.fallback != Fallback::None {
            return None;
        }
        let ranges = piece.ranges.of(&self.ranges);
        let (mut choice, mut bar) = (None, piece.density);
        for register in (candidates - self.occupancy.fixed(ranges)).iter() {
            let mut densities =
                self.occupancy.owners(register, ranges).map(|owner| self.pieces[owner as usize].density);
            if let Some(densest) =
                densities.try_fold(0f32, |most, density| (density < bar).then_some(most.max(density)))
            {
                (choice, bar) = (Some(register), densest);
            }
        }
        let register = choice?;
        self.victims.extend(self.occupancy.owners(register, ranges));
        while let Some(id) = self.victims.pop() {
            let victim = &mut self.pieces[id as usize];
            if std::mem::replace(&mut victim.register, Register::NONE) == register {
                victim.evictions += 1;
                self.occupancy.release(register, victim.ranges.of(&self.ranges));
                self.enqueue(id);
            }
        }
        Some(register)
    }
}
