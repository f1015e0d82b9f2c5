//! Rewrites the calls of the intrinsics that the plan names.

use lowr_ir::{
    Align, Attachment, Attribute, AttributeKind, DebugRecord, DebugRecordKind, Edit, Error, Function, Instruction,
    InstructionId, MetadataOperand, Module, Opcode, Result, Span, Value, ValueKind, View, print,
};
use smallvec::SmallVec;

use super::attributes::{with_attribute, without_parameters};
use super::debug::{self, DebugInfo};
use super::declarations::{Change, Declaration, Old, Plan};
use super::intrinsics::Builder;
use super::metadata::{Made, Nodes};

/// How many casts may lie between a lifetime marker and its `alloca`.
const MOST_CASTS: usize = 8;

/// The rewriting of one body.
pub struct Calls<'c, 'd> {
    pub module: &'c Module<'c>,
    pub plan: &'c Plan<'c>,
    debug_info: &'c DebugInfo,
    pub nodes: &'c mut Nodes<'d>,
    /// What recipes have called that the module lacks.
    pub undeclared: &'c mut Vec<Declaration>,
    pub edit: Edit<'c>,
    /// The origins of the calls that recipes have replaced, whose attachments mean nothing to what they became.
    pub replaced: Vec<u32>,
    pub new_attachments: Vec<(u32, Attachment)>,
    /// Found out at the first lifetime marker.
    keeps_markers: Option<bool>,
}

impl<'c, 'd> Calls<'c, 'd> {
    pub fn new(
        module: &'c Module<'c>,
        plan: &'c Plan<'c>,
        debug_info: &'c DebugInfo,
        nodes: &'c mut Nodes<'d>,
        undeclared: &'c mut Vec<Declaration>,
        edit: Edit<'c>,
    ) -> Self {
        let (replaced, new_attachments, keeps_markers) = Default::default();
        Calls { module, plan, debug_info, nodes, undeclared, edit, replaced, new_attachments, keeps_markers }
    }

    pub fn upgrade(mut self) -> Result<()> {
        self.edit.function.arguments().for_each(|id| self.edit.place(id));
        // The records from this one on wait for the next instruction that stays.
        let mut waiting = self.edit.function.notes.debug_records.len();
        for block in self.edit.function.block_ids() {
            self.edit.enter(block);
            for id in self.edit.function.ids(block) {
                let origin = self.edit.function[id].origin;
                if self.instruction(id).map_err(|error| self.locate(error, origin))? {
                    let records = &mut self.edit.function.notes.debug_records;
                    records[waiting..].iter_mut().for_each(|record| record.before = origin);
                    waiting = records.len();
                }
            }
        }
        let notes = &mut self.edit.function.notes;
        notes.debug_records.sort_by_key(|record| record.before);
        if !self.replaced.is_empty() {
            notes.attachments.retain(|(origin, _)| self.replaced.binary_search(origin).is_err());
            notes.attachments.append(&mut self.new_attachments);
            notes.attachments.sort_by_key(|attachment| attachment.0);
        }
        self.edit.finish()
    }

    /// Says whether an instruction with its origin is left.
    #[inline]
    fn instruction(&mut self, id: InstructionId) -> Result<bool> {
        let (view, instruction) = (View::new(self.module, self.edit.function), &self.edit.function[id]);
        let callee = instruction.opcode.is_call().then(|| view.operands(instruction)[0].as_global()).flatten();
        let Some(old) = callee.and_then(|callee| self.plan.old(callee)) else {
            self.edit.place(id);
            return Ok(true);
        };
        let (call, parameters) = (view.call(instruction), &self.module.types.signature(old.signature).parameters);
        let fits = parameters.iter().copied().eq(call.arguments.iter().map(|&it| view.type_of(it)));
        if instruction.opcode != Opcode::Call || call.site.signature != old.signature || !fits {
            return Err(self.misfit(old));
        }
        match old.change {
            Change::Recipe(recipe) => {
                self.replaced.push(instruction.origin);
                Builder::expand(self, id, &old.name, recipe).ok_or_else(|| self.misfit(old))
            }
            Change::Record(_) | Change::AddressRecord => self.add_record(old.change, id).map(|()| false),
            Change::Lifetime if !self.keeps_markers() => Ok(false),
            _ => Ok(remove_argument(self.module, self.edit.function, old.change, id)
                .map(|()| self.edit.place(id))
                .is_some()),
        }
    }

    /// A marker that may be for any `alloca` must go. The others then tell half the story, so they go too.
    fn keeps_markers(&mut self) -> bool {
        let view = View::new(self.module, self.edit.function);
        let is_marker = |callee| self.plan.old(callee).is_some_and(|old| matches!(old.change, Change::Lifetime));
        let is_stray = |call: &Instruction| match *view.operands(call) {
            [callee, _, pointer, ..] if callee.as_global().is_some_and(is_marker) => {
                let is_computed = pointer.as_local().is_some_and(|id| view.function[id].opcode != Opcode::Argument);
                is_computed && underlying_alloca(view, pointer).is_none()
            }
            _ => false,
        };
        let mut calls = view.function.instructions.iter().filter(|it| it.opcode == Opcode::Call);
        *self.keeps_markers.get_or_insert_with(|| !calls.any(is_stray))
    }

    /// The body cannot be decoded again to find the instruction, so text's position is given here.
    #[cold]
    fn locate(&self, error: Error, origin: u32) -> Error {
        self.edit
            .function
            .notes
            .positions
            .get(origin as usize)
            .into_iter()
            .fold(error, |error, &position| error.at(position))
    }

    #[cold]
    fn misfit(&self, old: &Old) -> Error {
        let (name, ty) = (old.name.escape_ascii(), print::ty(self.module, old.signature));
        Error::new(format!("this is not how the old intrinsic '{name}', declared as '{ty}', was called"))
    }

    /// A call without a location, or with an offset, says nothing that a debugger could use, and makes no record.
    fn add_record(&mut self, change: Change, id: InstructionId) -> Result<()> {
        if !self.debug_info.is_kept() {
            self.debug_info.note_loss();
            return Ok(());
        }
        let (view, call) = (View::new(self.module, self.edit.function), self.edit.function[id]);
        let mut operands = SmallVec::<[MetadataOperand; 7]>::new();
        for &argument in view.call(&call).arguments {
            match argument.kind() {
                ValueKind::Metadata(index) => operands.push(view.function.notes.metadata_operands[index as usize]),
                _ if view.int(argument) == Some(0) => {}
                _ => return Ok(()),
            }
        }
        let Some(location) = view.function.notes.location(call.origin) else { return Ok(()) };
        match (change, &mut operands[..]) {
            (Change::AddressRecord, [_, _, MetadataOperand::Node(expression)]) => {
                let mut words = self.nodes.decoded(*expression)?.words;
                debug::add_dereference(&mut words);
                *expression = self.nodes.make(Made::Expression(words));
            }
            // There was no expression before LLVM 3.6.
            (_, [_, _]) => operands.push(MetadataOperand::Node(self.nodes.make(Made::Expression(Vec::new())))),
            _ => {}
        }
        operands.push(MetadataOperand::Node(location));
        let kind = if let Change::Record(kind) = change { kind } else { DebugRecordKind::Value };
        let notes = &mut self.edit.function.notes;
        let operands = Span::extend(&mut notes.metadata_operands, operands);
        notes.debug_records.push(DebugRecord { kind, before: call.origin, operands });
        Ok(())
    }
}

/// Gives `None` if the call must go altogether.
fn remove_argument(module: &Module, function: &mut Function, change: Change, id: InstructionId) -> Option<()> {
    let (instruction, removed) = (function[id], change.removed_argument()?);
    let view = View::new(module, function);
    let (call, first_argument) = (view.call(&instruction), instruction.operands.start as usize + 1);
    let mut site = *call.site;
    site.signature = module[call.callee.as_global()?].value_type;
    site.argument_count -= 1;
    site.attributes = without_parameters(module, site.attributes, removed..removed + 1);
    if let Change::Alignment { pointers, .. } = change {
        let align = view.unsigned(call.arguments[removed]).and_then(|bytes| Align::checked(bytes).ok());
        let attribute = Attribute::Integer(AttributeKind::Align, align.unwrap_or(Align::ONE).bytes());
        for pointer in (0..removed).filter(|index| pointers >> index & 1 != 0) {
            site.attributes = with_attribute(module, site.attributes, pointer, attribute.clone());
        }
    } else {
        function.operands[first_argument + 1] = underlying_alloca(view, call.arguments[1])?;
    }
    let gap = first_argument + removed;
    function.operands.copy_within(gap + 1..instruction.operands.end() as usize, gap);
    function.instructions[id.index()].operands.len -= 1;
    function.call_sites[instruction.call_site()] = site;
    Some(())
}

fn underlying_alloca(view: View, pointer: Value) -> Option<Value> {
    let same_address = |&value: &Value| {
        let instruction = &view.function[value.as_local()?];
        let (&base, indices) = view.operands(instruction).split_first()?;
        let is_cast = matches!(instruction.opcode, Opcode::BitCast | Opcode::GetElementPtr);
        (is_cast && indices.iter().all(|&index| view.int(index) == Some(0))).then_some(base)
    };
    let mut chain = std::iter::successors(Some(pointer), same_address).take(MOST_CASTS);
    chain.find(|&value| view.defined_by(value, Opcode::Alloca).is_some())
}
