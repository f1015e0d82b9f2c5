//! Works out the lines and the scopes of a function's code, and so the places in it that need labels.
//!
//! A *position* counts the instructions before some place, in the order of the code.

use std::ops::Range;

use lowr_ir::metadata::{Field, Kind};
use lowr_ir::{Function, MetadataId, Result};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::entries::Writer;
use super::invalid;
use super::lines::File;
use crate::machine::{MachineFunction, Opcode};

/// The most scopes that a location may be in beyond those that are known already. Only a cycle has more.
const MAX_DEPTH: usize = 1 << 16;
/// How many ranges the scopes may have, and for each instruction. Past that, code is counted to the scope before it.
const RANGES: usize = 1 << 18;
const RANGES_PER_POSITION: usize = 16;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub struct Line {
    pub file: u32,
    pub number: u32,
    pub column: u32,
}

#[derive(Clone, Copy)]
pub struct Row {
    pub position: u32,
    pub line: Line,
    pub ends_prologue: bool,
}

/// The function itself, which is the first; a block; or a call that was inlined.
pub struct Scope {
    pub node: MetadataId,
    pub parent: u32,
    /// The location of the call, for the outermost scope of one.
    pub call: Option<MetadataId>,
    depth: u32,
    pub ranges: SmallVec<[Range<u32>; 1]>,
}

impl Scope {
    pub fn meets(&self, positions: Range<u32>) -> bool {
        let next = self.ranges.partition_point(|range| range.end <= positions.start);
        self.ranges.get(next).is_some_and(|range| range.start < positions.end)
    }
}

#[derive(Default)]
pub struct Plan {
    pub rows: Vec<Row>,
    /// Each after its parent.
    pub scopes: Vec<Scope>,
    /// By block: the position of its first instruction, if it is in the code.
    pub starts: Vec<Option<u32>>,
    pub end: u32,
    /// By node and the call that it was inlined at: the scope and the file.
    known: FxHashMap<(MetadataId, Option<MetadataId>), (u32, u32)>,
}

impl Plan {
    pub fn start(&mut self, writer: &mut Writer, subprogram: MetadataId) -> Result<()> {
        self.rows.clear();
        self.scopes.clear();
        self.known.clear();
        let line = writer.read(subprogram, |writer, node| {
            let file = match node.reference(Field::File) {
                Some(file) => writer.file_number(file)?,
                None => writer.shared.files.number(File::of(node)),
            };
            Ok(Line { file, number: node.number(Field::ScopeLine).max(node.number(Field::Line)) as u32, column: 0 })
        })?;
        self.scopes.push(Scope { node: subprogram, parent: NONE, call: None, depth: 0, ranges: SmallVec::new() });
        self.known.insert((subprogram, None), (0, line.file));
        self.rows.push(Row { position: 0, line, ends_prologue: false });
        Ok(())
    }

    /// By scope: how many blocks there are, in reverse postorder, up to the last that has code in it.
    pub fn survey(&mut self, writer: &mut Writer, body: &Function, function: &MachineFunction) -> Result<Vec<u32>> {
        let mut reaches = Vec::new();
        for (count, &block) in (1..).zip(function.postorder.iter().rev()) {
            let mut last = None;
            for location in function.instructions_of(block).iter().filter_map(|it| body.notes.location(it.origin)) {
                if last.replace(location) != last {
                    let scope = self.locate(writer, location)?.1;
                    reaches.resize(self.scopes.len(), 0);
                    reaches[scope as usize] = count;
                }
            }
        }
        reaches.resize(self.scopes.len(), 0);
        for (index, scope) in self.scopes.iter().enumerate().skip(1).rev() {
            reaches[scope.parent as usize] = reaches[scope.parent as usize].max(reaches[index]);
        }
        reaches[0] = u32::MAX;
        Ok(reaches)
    }

    pub fn make(&mut self, writer: &mut Writer, body: &Function, function: &MachineFunction) -> Result<()> {
        self.starts.clear();
        self.starts.resize(function.blocks.len(), None);
        let (mut line, mut range_count) = (self.rows[0].line, 0);
        let (mut position, mut scope, mut last, mut is_in_prologue) = (0, 0, None, true);
        for &block in &function.layout {
            self.starts[block.index()] = Some(position);
            let mut is_first = position > 0;
            for instruction in function.instructions_of(block) {
                position += 1;
                let is_silent = matches!(instruction.opcode, Opcode::COPY | Opcode::ENTER | Opcode::UNREACHABLE);
                // What a pass has made up has no origin, and a constant may have come a long way from its own.
                let is_adrift = instruction.origin == 0 && instruction.opcode == Opcode::JUMP
                    || function.blocks[block.index()].is_merged
                    || function.is_refined() && instruction.is_constant(function.operands_of(instruction));
                let location = body.notes.location(instruction.origin).filter(|_| !is_adrift);
                if is_silent
                    || !std::mem::take(&mut is_first) && location.is_none()
                    || location.is_some() && location == last
                {
                    continue;
                }
                let (new_line, new_scope) = location
                    .map_or(Ok((Line { number: 0, column: 0, ..line }, scope)), |it| self.locate(writer, it))?;
                let ends_prologue = new_line.number != 0 && std::mem::take(&mut is_in_prologue);
                if new_line != line || ends_prologue {
                    self.rows.push(Row { position: position - 1, line: new_line, ends_prologue });
                }
                if range_count < RANGES + RANGES_PER_POSITION * position as usize {
                    range_count += self.move_between(std::mem::replace(&mut scope, new_scope), new_scope, position - 1);
                }
                (line, last) = (new_line, location);
            }
        }
        self.move_between(scope, 0, position);
        self.end = position;
        self.scopes[0].ranges.push(0..position);
        Ok(())
    }

    /// `None` if no code is in it.
    pub fn find(&self, node: MetadataId, inlined_at: Option<MetadataId>) -> Option<u32> {
        self.known.get(&(node, inlined_at)).map(|known| known.0)
    }

    fn locate(&mut self, writer: &mut Writer, location: MetadataId) -> Result<(Line, u32)> {
        let (key, number, column) = writer.read(location, |_, it| {
            Ok((scope_of(it)?, it.number(Field::Line) as u32, it.number(Field::Column) as u32))
        })?;
        let (scope, file) = self.known.get(&key).copied().map_or_else(|| self.add(writer, key), Ok)?;
        Ok((Line { file, number, column }, scope))
    }

    /// Climbs to a scope that is known, and adds those on the way back down.
    fn add(&mut self, writer: &mut Writer, mut key: (MetadataId, Option<MetadataId>)) -> Result<(u32, u32)> {
        let mut chain = SmallVec::<[_; 8]>::new();
        let (mut parent, mut file) = loop {
            if let Some(&known) = self.known.get(&key) {
                break known;
            }
            let (kind, outer, file) =
                writer.read(key.0, |_, it| Ok((it.kind, it.reference(Field::Scope), it.reference(Field::File))))?;
            chain.push((key, kind, file));
            key = match (kind, outer, key.1) {
                _ if chain.len() > MAX_DEPTH => return Err(invalid("a scope lies within itself")),
                (Kind::LexicalBlock | Kind::LexicalBlockFile, Some(outer), _) => (outer, key.1),
                (_, _, Some(call)) => writer.read(call, |_, it| scope_of(it))?,
                _ => return Err(invalid("an instruction's location is in another function")),
            };
        };
        for ((node, inlined_at), kind, own_file) in chain.into_iter().rev() {
            file = own_file.map_or(Ok(file), |it| writer.file_number(it))?;
            if kind != Kind::LexicalBlockFile {
                let (call, depth) =
                    (inlined_at.filter(|_| kind != Kind::LexicalBlock), self.scopes[parent as usize].depth + 1);
                self.scopes.push(Scope { node, parent, call, depth, ranges: SmallVec::new() });
                parent = self.scopes.len() as u32 - 1;
            }
            self.known.insert((node, inlined_at), (parent, file));
        }
        Ok((parent, file))
    }

    /// Ends the ranges of the scopes that are left, and starts those of the ones that are entered, which it counts.
    fn move_between(&mut self, mut old: u32, mut new: u32, position: u32) -> usize {
        let mut entered = 0;
        while old != new {
            if self.scopes[old as usize].depth >= self.scopes[new as usize].depth {
                let scope = &mut self.scopes[old as usize];
                scope.ranges.last_mut().into_iter().for_each(|range| range.end = position);
                old = scope.parent;
            } else {
                let scope = &mut self.scopes[new as usize];
                scope.ranges.push(position..position);
                (new, entered) = (scope.parent, entered + 1);
            }
        }
        entered
    }
}

/// A location's scope, and the call that this was inlined at.
fn scope_of(location: &lowr_ir::metadata::Node) -> Result<(MetadataId, Option<MetadataId>)> {
    let scope = location.reference(Field::Scope).ok_or_else(|| invalid("a location has no scope"))?;
    Ok((scope, location.reference(Field::InlinedAt)))
}
