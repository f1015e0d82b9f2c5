//! The source's variables in one function, and what each debug record says of one.

use lowr_ir::metadata::Field;
use lowr_ir::{DebugRecord, DebugRecordKind, Function, MetadataId, MetadataOperand, Notes, Result, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::Writer;
use super::expression::{Expression, Piece};
use crate::machine::Virtual;

/// What became of the value in a debug record.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Lost,
    Number(i64),
    /// It is the address of this slot.
    Slot(u32),
    /// With its width in bits.
    Register(Virtual, u8),
    /// It is an address, which the local allocator keeps in this slot from its definition on.
    Kept(Virtual, u32),
}

/// The value that a record is about, and whether it is the variable's address. An assignment to a variable that is
/// still in memory stands for that memory.
pub(crate) fn subject(function: &Function, record: &DebugRecord) -> (Option<Value>, bool) {
    let notes = &function.notes;
    let value = |index: usize| match *record.operands.of(&notes.metadata_operands).get(index)? {
        MetadataOperand::Value(value) => Some(value),
        MetadataOperand::ArgumentList(list) if list.len == 1 => Some(list.of(&notes.listed_values)[0]),
        _ => None,
    };
    let is_slot = |value: &Value| value.as_local().is_some_and(|id| function[id].opcode == lowr_ir::Opcode::Alloca);
    match (record.kind, value(4).filter(is_slot)) {
        (DebugRecordKind::Assign, Some(address)) => (Some(address), true),
        (kind, _) => (value(0), kind == DebugRecordKind::Declare),
    }
}

/// An assignment whose store was optimised away leaves the memory stale, so it only gives a value.
pub(super) fn note_lost_stores(notes: &mut Notes) {
    let is_assignment = |record: &DebugRecord| record.kind == DebugRecordKind::Assign;
    if notes.debug_records.iter().any(is_assignment) {
        let linked = FxHashSet::from_iter(notes.attachments.iter().map(|attachment| attachment.1.node));
        for index in 0..notes.debug_records.len() {
            let record = &notes.debug_records[index];
            if is_assignment(record) && node_at(notes, record, 3).is_some_and(|id| !linked.contains(&id)) {
                notes.debug_records[index].kind = DebugRecordKind::Value;
            }
        }
    }
}

/// A variable in one call that was inlined, or in the function itself.
pub struct Variable {
    pub node: MetadataId,
    pub scope: Option<MetadataId>,
    pub inlined_at: Option<MetadataId>,
    /// From 1; 0 for one that is no parameter.
    pub argument: u32,
    /// How many blocks there are, in reverse postorder, up to the last that has code in its scope.
    pub reach: u32,
    /// The claims that hold throughout the function.
    pub homes: smallvec::SmallVec<[u32; 1]>,
    /// Whether a record says that it is always in memory, and whether one gives it a value that is elsewhere.
    is_declared: bool,
    leaves_memory: bool,
}

/// That a piece of a variable is some expression of its holder. Claims that differ only in a register's value are one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Claim {
    pub variable: u32,
    pub piece: Piece,
    pub holder: Holder,
    pub expression: u32,
    pub is_address: bool,
}

/// A claim, and the value that it is about if that is in a register.
#[derive(Clone, Copy, PartialEq)]
pub struct Fact {
    pub claim: u32,
    pub value: Option<Virtual>,
}

#[derive(Default)]
pub struct Variables {
    pub list: Vec<Variable>,
    pub claims: Vec<Claim>,
    pub expressions: Vec<Expression>,
    /// What holds from some point on, each after the origin of the instruction there.
    pub changes: Vec<(u32, Fact)>,
    variable_numbers: FxHashMap<(MetadataId, Option<MetadataId>), u32>,
    expression_numbers: FxHashMap<MetadataId, u32>,
    claim_numbers: FxHashMap<Claim, u32>,
}

impl Variables {
    /// `holders` has one for each record.
    pub fn collect(&mut self, writer: &mut Writer, function: &Function, holders: &[Holder]) -> Result<()> {
        self.list.clear();
        self.claims.clear();
        self.expressions.clear();
        self.changes.clear();
        self.variable_numbers.clear();
        self.expression_numbers.clear();
        self.claim_numbers.clear();
        for (record, &holder) in function.notes.debug_records.iter().zip(holders) {
            let (holder, value) = match holder {
                Holder::Register(value, bits) => (Holder::Register(Virtual(0), bits), Some(value)),
                _ => (holder, None),
            };
            let Some(claim) = self.claim(writer, function, record, holder)? else { continue };
            let number = *self.claim_numbers.entry(claim).or_insert(self.claims.len() as u32);
            if number as usize == self.claims.len() {
                self.claims.push(claim);
            }
            let is_home = claim.is_address && matches!(holder, Holder::Slot(_) | Holder::Kept(..));
            if !is_home || record.kind == DebugRecordKind::Assign {
                self.changes.push((record.before, Fact { claim: number, value }));
            }
            let variable = &mut self.list[claim.variable as usize];
            variable.is_declared |= record.kind == DebugRecordKind::Declare;
            variable.leaves_memory |= !claim.is_address && claim.piece.is_whole() && holder != Holder::Lost;
            if is_home && variable.homes.iter().all(|&home| !self.claims[home as usize].piece.overlaps(claim.piece)) {
                variable.homes.push(number);
            }
        }
        self.list.iter_mut().filter(|it| it.leaves_memory && !it.is_declared).for_each(|it| it.homes.clear());
        let is_housed = |claim: &Claim| {
            self.list[claim.variable as usize]
                .homes
                .iter()
                .any(|&home| self.claims[home as usize].piece.overlaps(claim.piece))
        };
        self.changes.retain(|(_, fact)| !is_housed(&self.claims[fact.claim as usize]));
        Ok(())
    }

    /// Forgets the changes of the variables that no code can see.
    pub fn set_reaches(&mut self, reach: impl Fn(&Variable) -> Option<u32>) {
        self.list.iter_mut().for_each(|variable| variable.reach = reach(variable).unwrap_or(0));
        let mut changes = std::mem::take(&mut self.changes);
        changes.retain(|&(_, fact)| self.reach(fact) > 0);
        self.changes = changes;
    }

    pub fn reach(&self, fact: Fact) -> u32 {
        self.list[self.claims[fact.claim as usize].variable as usize].reach
    }

    fn claim(
        &mut self,
        writer: &mut Writer,
        function: &Function,
        record: &DebugRecord,
        holder: Holder,
    ) -> Result<Option<Claim>> {
        let node = |index| node_at(&function.notes, record, index);
        let last = (record.operands.len as usize).saturating_sub(1);
        let (Some(variable), Some(expression), Some(location)) = (node(1), node(2), node(last)) else {
            return Ok(None);
        };
        let inlined_at = writer.read(location, |_, it| Ok(it.reference(Field::InlinedAt)))?;
        let (variable, mut expression) =
            (self.add(writer, variable, inlined_at)?, self.expression(writer, expression)?);
        let (piece, is_address) = (self.expressions[expression as usize].piece, subject(function, record).1);
        if let Some(of_address) = node(5).filter(|_| is_address) {
            expression = self.expression(writer, of_address)?;
        }
        Ok(Some(Claim { variable, piece, holder, expression, is_address }))
    }

    pub fn add(&mut self, writer: &mut Writer, node: MetadataId, inlined_at: Option<MetadataId>) -> Result<u32> {
        let number = *self.variable_numbers.entry((node, inlined_at)).or_insert(self.list.len() as u32);
        if number as usize == self.list.len() {
            let (scope, argument) =
                writer.read(node, |_, it| Ok((it.reference(Field::Scope), it.number(Field::Argument) as u32)))?;
            let (reach, homes, is_declared, leaves_memory) = Default::default();
            self.list.push(Variable { node, scope, inlined_at, argument, reach, homes, is_declared, leaves_memory });
        }
        Ok(number)
    }

    fn expression(&mut self, writer: &mut Writer, node: MetadataId) -> Result<u32> {
        let number = *self.expression_numbers.entry(node).or_insert(self.expressions.len() as u32);
        if number as usize == self.expressions.len() {
            self.expressions.push(writer.read(node, |_, it| Ok(Expression::of(it)))?);
        }
        Ok(number)
    }
}

fn node_at(notes: &Notes, record: &DebugRecord, index: usize) -> Option<MetadataId> {
    match *record.operands.of(&notes.metadata_operands).get(index)? {
        MetadataOperand::Node(id) => Some(id),
        _ => None,
    }
}
