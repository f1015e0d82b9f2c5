//! Describes a function's code: its lines, its scopes, and where its variables are.

use std::ops::Range;

use gimli::constants::*;
use lowr_ir::metadata::{Field, Kind};
use lowr_ir::{Decoder, Function, MetadataId, Result};
use lowr_mc::{Label, Stream};

use super::draft::{Entry, Hole, Key, Part};
use super::entries::{Scribe, Writer};
use super::expression::Origin;
use super::lists::{Code, Point};
use super::plan::{Plan, Scope};
use super::tracking::Tracker;
use super::variables::{Claim, Holder, Variables};
use super::{DebugInfo, lines};
use crate::Program;
use crate::emit::Emit;
use crate::machine::{MachineFunction, Place};

/// A claim that holds over some code.
#[derive(Clone, Copy)]
struct Span {
    variable: u32,
    from: Point,
    to: Point,
    claim: u32,
    place: Option<Place>,
}

/// One worker's part. Its methods are called in their order here, as a function goes through the stages.
pub(crate) struct Describer<'a> {
    scribe: Scribe<'a>,
    subprogram: Option<MetadataId>,
    variables: Variables,
    tracker: Tracker,
    plan: Plan,
    /// By variable, and then in the order of the code.
    spans: Vec<Span>,
    /// The positions that need labels, in order.
    stops: Vec<u32>,
    /// By position: its index among the stops.
    labels: Vec<u32>,
    offsets: Vec<u32>,
}

impl<'a> Describer<'a> {
    pub fn new(program: &'a Program<'a>, shared: &'a DebugInfo) -> Self {
        let (variables, tracker, plan, spans, stops, labels, offsets) = Default::default();
        Describer {
            scribe: Scribe::new(program, shared),
            subprogram: None,
            variables,
            tracker,
            plan,
            spans,
            stops,
            labels,
            offsets,
        }
    }

    /// For nodes that belong to no function.
    pub fn write_roots(&mut self, decoder: &mut dyn Decoder, roots: &[MetadataId]) {
        roots.iter().for_each(|&root| _ = self.scribe.want(root));
        Writer { scribe: &mut self.scribe, decoder }.write_pending(&mut Part::default());
    }

    /// Once it is decoded. `None` if it has no debug info.
    pub fn start(
        &mut self,
        decoder: &mut dyn Decoder,
        body: &mut Function,
        fragment: u32,
    ) -> Result<Option<&mut Self>> {
        super::variables::note_lost_stores(&mut body.notes);
        self.scribe.start_function(fragment);
        self.subprogram = self.scribe.program.module.attached(&body.notes.function_attachments, "dbg").next();
        self.tracker.note_blocks(body);
        let (Some(subprogram), mut writer) = (self.subprogram, Writer { scribe: &mut self.scribe, decoder }) else {
            return Ok(None);
        };
        let unit = writer.read(subprogram, |_, it| Ok(it.reference(Field::Unit)))?;
        let is_wanted =
            unit.map_or(Ok(false), |unit| writer.read(unit, |_, it| Ok(it.number(Field::EmissionKind) != 0)))?;
        self.plan.start(&mut writer, subprogram)?;
        Ok(is_wanted.then_some(self))
    }

    /// Once it has its registers, and while its blocks are still those of the IR.
    pub fn track(&mut self, decoder: &mut dyn Decoder, body: &Function, function: &MachineFunction) -> Result<()> {
        let mut writer = Writer { scribe: &mut self.scribe, decoder };
        self.variables.collect(&mut writer, body, &function.holders)?;
        self.tracker.stays.clear();
        if !self.variables.changes.is_empty() {
            let reaches = self.plan.survey(&mut writer, body, function)?;
            self.variables.set_reaches(|it| self.plan.find(it.scope?, it.inlined_at).map(|it| reaches[it as usize]));
            self.tracker.run(function, &self.variables);
        }
        Ok(())
    }

    /// Once its blocks are in order. Returns the stops.
    pub fn plan(&mut self, decoder: &mut dyn Decoder, body: &Function, function: &MachineFunction) -> Result<&[u32]> {
        let (Some(subprogram), mut writer) = (self.subprogram, Writer { scribe: &mut self.scribe, decoder }) else {
            return Ok(&[]);
        };
        self.plan.make(&mut writer, body, function)?;
        // A debugger lists the parameters that it finds here, so those without a location are wanted too.
        writer.read(subprogram, |writer, node| {
            writer.each(node, Field::RetainedNodes, |writer, id, it| {
                let is_parameter = it.kind == Kind::LocalVariable && it.number(Field::Argument) != 0;
                is_parameter.then(|| self.variables.add(writer, id, None)).transpose().map(drop)
            })
        })?;
        self.find_spans(function);

        let (plan, labels) = (&self.plan, &mut self.labels);
        labels.clear();
        labels.resize(plan.end as usize + 1, 0);
        let of_scopes = plan.scopes.iter().flat_map(|scope| &scope.ranges).flat_map(|range| [range.start, range.end]);
        let of_spans = self.spans.iter().flat_map(|span| [span.from, span.to]).map(Point::position);
        plan.rows
            .iter()
            .map(|row| row.position)
            .chain(of_scopes)
            .chain(of_spans)
            .for_each(|it| labels[it as usize] = 1);
        self.stops.clear();
        for (position, label) in (0..).zip(labels).filter(|(_, label)| **label != 0) {
            *label = self.stops.len() as u32;
            self.stops.push(position);
        }
        Ok(&self.stops)
    }

    fn find_spans(&mut self, function: &MachineFunction) {
        self.spans.clear();
        for stay in &self.tracker.stays {
            let Some(start) = self.plan.starts[stay.block.index()] else { continue };
            // The end of the block may have been merged with another's.
            let to = stay.to.min(function.blocks[stay.block.index()].instructions.len);
            // The first instruction only names the arguments, which are there from the very start.
            let from = Point::at(if start + stay.from <= 1 { 0 } else { start + stay.from });
            let to =
                if stay.ends_in_call && to == stay.to { Point::just_before(start + to) } else { Point::at(start + to) };
            let variable = self.variables.claims[stay.claim as usize].variable;
            let scope = &self.variables.list[variable as usize];
            let scope = scope.scope.and_then(|it| self.plan.find(it, scope.inlined_at));
            if from < to && scope.is_some_and(|it| self.plan.scopes[it as usize].meets(from.position()..to.position()))
            {
                self.spans.push(Span { variable, from, to, claim: stay.claim, place: stay.place });
            }
        }
        self.spans.sort_unstable_by_key(|span| (span.variable, span.claim, span.from));
        self.spans.dedup_by(|next, span| {
            let goes_on = (next.claim, next.from) == (span.claim, span.to) && next.place == span.place;
            span.to = if goes_on { next.to } else { span.to };
            goes_on
        });
        self.spans.sort_by_key(|span| (span.variable, span.from));
    }

    /// Once it has been written, with a label from `first_label` on at each stop.
    pub fn finish<T: Emit>(
        &mut self,
        decoder: &mut dyn Decoder,
        (function, frame): (&MachineFunction, &T::Frame),
        (stream, first_label): (&mut Stream, Label),
    ) -> Result<Part> {
        stream.share_labels();
        stream.measure(first_label, self.stops.len() as u32, &mut self.offsets);
        let (shared, fragment, mut part) = (self.scribe.shared, self.scribe.fragment, Part::default());
        let code = Code {
            fragment,
            first_label,
            labels: &self.labels,
            offsets: &self.offsets,
            version: shared.version,
            order: shared.order,
        };
        lines::write_sequence(&self.plan, &code, &mut part.lines);
        part.code = Some(([0, self.plan.end].map(|it| code.symbol(it)), code.offset(Point::at(self.plan.end))));

        let mut writer = Writer { scribe: &mut self.scribe, decoder };
        let (plan, variables, spans) = (&self.plan, &self.variables, &self.spans[..]);
        let mut tree = Tree {
            writer: &mut writer,
            part: &mut part,
            code: &code,
            plan,
            variables,
            spans,
            function,
            bytes: Vec::new(),
            dwarf_number: T::dwarf_number,
        };
        tree.write(T::slot_base(frame))?;
        part.info = std::mem::take(&mut writer.pen.draft);
        part.entries.push(Entry {
            key: Key::of_code(fragment),
            parent: Key::UNIT,
            rank: u32::MAX,
            extent: part.info.whole(),
        });
        writer.write_pending(&mut part);
        Ok(part)
    }
}

/// Writes the record of a function's code, with all that is in it.
struct Tree<'t, 'w, 'a> {
    writer: &'t mut Writer<'w, 'a>,
    part: &'t mut Part,
    code: &'t Code<'t>,
    plan: &'t Plan,
    variables: &'t Variables,
    spans: &'t [Span],
    function: &'t MachineFunction,
    /// For expressions.
    bytes: Vec<u8>,
    dwarf_number: fn(crate::machine::Register) -> u16,
}

impl Tree<'_, '_, '_> {
    fn write(&mut self, frame_base: crate::machine::Register) -> Result<()> {
        let (plan, variables) = (self.plan, self.variables);
        // Each scope's children: its parameters in order, its other variables, and its scopes.
        let mut children = Vec::from_iter((0..).zip(&variables.list).filter_map(|(index, it)| {
            Some((plan.find(it.scope?, it.inlined_at)?, false, it.argument.wrapping_sub(1), index))
        }));
        let mut has_variables = vec![false; plan.scopes.len()];
        children.iter().for_each(|child| has_variables[child.0 as usize] = true);
        children.extend((0..).zip(&plan.scopes).skip(1).map(|(index, scope)| (scope.parent, true, 0, index)));
        children.sort_unstable();
        let of = |scope: u32| {
            children[children.partition_point(|it| it.0 < scope)..].iter().take_while(move |it| it.0 == scope)
        };

        self.open_scope(DW_TAG_subprogram, &plan.scopes[0])?;
        let base = Origin::Register((self.dwarf_number)(frame_base), 64);
        self.bytes.clear();
        super::expression::Expression::default().write(base, false, &mut self.bytes);
        self.writer.pen.expression(DW_AT_frame_base, &self.bytes);
        let mut open = vec![(of(0), true)];
        while let Some((rest, has_record)) = open.last_mut() {
            match rest.next() {
                Some(&(_, false, _, variable)) => self.variable(variable),
                Some(&(_, true, _, index)) if self.ranges(&plan.scopes[index as usize]).next().is_some() => {
                    // A block without variables only passes on what is in it.
                    let scope = &plan.scopes[index as usize];
                    let has_record = scope.call.is_some() || has_variables[index as usize];
                    if has_record {
                        self.open_scope(
                            if scope.call.is_some() { DW_TAG_inlined_subroutine } else { DW_TAG_lexical_block },
                            scope,
                        )?;
                    }
                    open.push((of(index), has_record));
                }
                Some(_) => {}
                None => {
                    if *has_record {
                        self.writer.pen.close();
                    }
                    open.pop();
                }
            }
        }
        Ok(())
    }

    fn ranges<'s>(&self, scope: &'s Scope) -> impl Iterator<Item = Range<Point>> + use<'s, '_> {
        let all = scope.ranges.iter().map(|range| Point::at(range.start)..Point::at(range.end));
        all.filter(|range| !self.code.is_empty(range))
    }

    fn open_scope(&mut self, tag: DwTag, scope: &Scope) -> Result<()> {
        self.writer.pen.open(tag);
        self.writer.refer(DW_AT_abstract_origin, Some(scope.node));
        let (code, pen) = (self.code, &mut self.writer.pen);
        if let [Range { start, end }] = scope.ranges[..] {
            pen.hole(DW_AT_low_pc, DW_FORM_addr, code.address(Point::at(start)));
            match code.offset(Point::at(start)).zip(code.offset(Point::at(end))) {
                Some((start, end)) => pen.unsigned(DW_AT_high_pc, (end - start).into()),
                None => pen.hole(DW_AT_high_pc, DW_FORM_data4, Hole::Length(code.symbol(end), code.symbol(start))),
            }
        } else {
            let ranges = scope.ranges.iter().map(|range| (Point::at(range.start)..Point::at(range.end), None));
            pen.hole(
                DW_AT_ranges,
                DW_FORM_sec_offset,
                Hole::Ranges(code.write_list(ranges, false, &mut self.part.ranges)),
            );
        }
        let Some(call) = scope.call else { return Ok(()) };
        self.writer.read(call, |writer, call| {
            let file = call
                .reference(Field::Scope)
                .map(|it| writer.read(it, |_, it| Ok(it.reference(Field::File))))
                .transpose()?;
            writer.source_place([DW_AT_call_file, DW_AT_call_line], file.flatten(), call.number(Field::Line))?;
            writer.pen.unless_zero(DW_AT_call_column, call.number(Field::Column));
            Ok(())
        })
    }

    fn variable(&mut self, index: u32) {
        let variable = &self.variables.list[index as usize];
        self.writer.pen.open(if variable.argument == 0 { DW_TAG_variable } else { DW_TAG_formal_parameter });
        self.writer.refer(DW_AT_abstract_origin, Some(variable.node));
        let spans = &self.spans[self.spans.partition_point(|span| span.variable < index)..];
        let spans = &spans[..spans.partition_point(|span| span.variable == index)];
        let homes = || variable.homes.iter().map(|&claim| (claim, None));
        self.bytes.clear();
        if spans.is_empty() {
            if self.compose(homes()) {
                self.writer.pen.expression(DW_AT_location, &self.bytes);
            }
            return self.writer.pen.close();
        }
        // The pieces come and go apart, and each stretch lists all that are there.
        let mut points = Vec::from_iter(spans.iter().flat_map(|span| [span.from, span.to]));
        points.extend(variable.homes.first().into_iter().flat_map(|_| [Point::at(0), Point::at(self.plan.end)]));
        points.sort_unstable();
        points.dedup();
        let (mut items, mut active, mut rest) = (Vec::new(), Vec::<&Span>::new(), spans.iter().peekable());
        for pair in points.windows(2) {
            active.retain(|span| span.to > pair[0]);
            active.extend(std::iter::from_fn(|| rest.next_if(|span| span.from <= pair[0])));
            let start = self.bytes.len();
            if self.compose(active.iter().map(|span| (span.claim, span.place)).chain(homes())) {
                items.push((pair[0]..pair[1], start..self.bytes.len()));
            }
        }
        if !items.is_empty() {
            let items = items.into_iter().map(|(range, bytes)| (range, Some(&self.bytes[bytes])));
            let list = self.code.write_list(items, true, &mut self.part.locations);
            self.writer.pen.hole(DW_AT_location, DW_FORM_sec_offset, Hole::Locations(list));
        }
        self.writer.pen.close();
    }

    /// Appends the expression for a variable that is made of these pieces. Returns whether it says anything.
    fn compose(&mut self, pieces: impl Iterator<Item = (u32, Option<Place>)>) -> bool {
        let mut pieces = smallvec::SmallVec::<[_; 4]>::from_iter(
            pieces.map(|(claim, it)| (self.variables.claims[claim as usize], it)),
        );
        pieces.sort_by_key(|(claim, _)| claim.piece);
        pieces.dedup_by(|next, piece| next.0.piece.overlaps(piece.0.piece));
        let (first, mut end) = (self.bytes.len(), 0);
        for (claim, place) in pieces {
            let (start, old_end) = (self.bytes.len(), end);
            claim.piece.open(&mut end, &mut self.bytes);
            let expression = &self.variables.expressions[claim.expression as usize];
            match self.origin(&claim, place).and_then(|it| expression.write(it, claim.is_address, &mut self.bytes)) {
                Some(()) if self.bytes.len() - first < u16::MAX as usize / 2 => claim.piece.close(&mut self.bytes),
                _ => {
                    self.bytes.truncate(start);
                    end = old_end;
                }
            }
        }
        self.bytes.len() > first
    }

    fn origin(&self, claim: &Claim, place: Option<Place>) -> Option<Origin> {
        let offset = |slot: u32| self.function.slots[slot as usize].offset;
        let is_big_endian = self.code.order == lowr_mc::ByteOrder::Big;
        Some(match (claim.holder, place) {
            (Holder::Number(number), _) => Origin::Number(number),
            (Holder::Slot(slot), _) => Origin::Frame(offset(slot)),
            (Holder::Kept(_, slot), _) => Origin::Spilled(offset(slot), 64),
            (Holder::Register(_, bits), Some(Place::Register(register))) => {
                Origin::Register((self.dwarf_number)(register), bits)
            }
            (Holder::Register(_, bits), Some(Place::Slot(slot))) => {
                let unused = self.function.slots[slot as usize].layout.size.saturating_sub(bits.div_ceil(8).into());
                Origin::Spilled(offset(slot) + if is_big_endian { unused as i32 } else { 0 }, bits)
            }
            _ => return None,
        })
    }
}
