//! A function's body: flat arrays that a worker clears and fills again for each function.

use std::ops::{Index, Range};

use crate::{
    Attachment, AttributeListId, Block, CallingConvention, Constants, GlobalId, Instruction, InstructionId, MetadataId,
    Opcode, Span, Type, Types, Value, keywords,
};

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub global: GlobalId,
    /// The arguments, then each block's instructions, block after block.
    pub instructions: Vec<Instruction>,
    pub operands: Vec<Value>,
    /// Each block's run of `instructions`.
    pub blocks: Vec<Span>,
    pub call_sites: Vec<CallSite>,
    pub bundles: Vec<Bundle>,
    pub constants: Constants,
    pub notes: Notes,
    /// The type that the legaliser made the result travel as, in place of the declared one.
    pub carried_result: Option<Type>,
}

#[derive(Clone, Copy, Debug)]
pub struct CallSite {
    /// The function type that the call is made with.
    pub signature: Type,
    pub attributes: AttributeListId,
    pub convention: CallingConvention,
    pub argument_count: u32,
    /// In the function's `bundles`.
    pub bundles: Span,
}

impl CallSite {
    /// In C's convention, with no attributes or bundles.
    pub fn plain(types: &Types, result: Type, parameters: &[Type]) -> CallSite {
        CallSite {
            signature: types.function(result, parameters, false),
            attributes: AttributeListId::default(),
            convention: CallingConvention::C,
            argument_count: parameters.len() as u32,
            bundles: Span::default(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Bundle {
    /// In the module's `words`.
    pub tag: u32,
    /// How many of the call's operands are this bundle's. They follow those of the bundle before.
    pub operand_count: u32,
}

/// What a body says beyond its meaning. Instructions are named by their [`origin`](Instruction::origin).
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// Each instruction's byte offset in textual input. Empty for bitcode.
    pub positions: Vec<u32>,
    /// Each instruction's `!dbg`. May stop early, or be empty.
    pub locations: Vec<Option<MetadataId>>,
    /// All other attachments of instructions, in order of origin.
    pub attachments: Vec<(u32, Attachment)>,
    /// The attachments of the function itself.
    pub function_attachments: Vec<Attachment>,
    /// In order of position.
    pub debug_records: Vec<DebugRecord>,
    /// What [`ValueKind::Metadata`](crate::ValueKind::Metadata) and debug records refer to.
    pub metadata_operands: Vec<MetadataOperand>,
    /// The members of argument lists. Kept apart from the operand pool, as they are not uses.
    pub listed_values: Vec<Value>,
    /// Names in `name_bytes`, by origin and by block, if the decoder was asked for them. Either may stop early.
    pub value_names: Vec<Span>,
    pub block_names: Vec<Span>,
    pub name_bytes: Vec<u8>,
    /// Set by a reader that leaves an instruction of an older LLVM for its upgrade to rewrite.
    pub has_old_forms: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum MetadataOperand {
    Node(MetadataId),
    Value(Value),
    /// `!DIArgList(...)`, in [`Notes::listed_values`].
    ArgumentList(Span),
}

keywords! {
    DebugRecordKind {
        Value = "dbg_value",
        Declare = "dbg_declare",
        DeclareValue = "dbg_declare_value",
        Assign = "dbg_assign",
        Label = "dbg_label",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct DebugRecord {
    pub kind: DebugRecordKind,
    /// The instruction that it stands before.
    pub before: u32,
    /// In [`Notes::metadata_operands`], as the textual form lists them: the debug location is last.
    pub operands: Span,
}

impl Notes {
    pub fn clear(&mut self) {
        self.positions.clear();
        self.locations.clear();
        self.attachments.clear();
        self.function_attachments.clear();
        self.debug_records.clear();
        self.metadata_operands.clear();
        self.listed_values.clear();
        self.value_names.clear();
        self.block_names.clear();
        self.name_bytes.clear();
        self.has_old_forms = false;
    }

    /// Every value that debug records and metadata arguments refer to.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let wrapped = self.metadata_operands.iter_mut().filter_map(|operand| match operand {
            MetadataOperand::Value(value) => Some(value),
            _ => None,
        });
        wrapped.chain(&mut self.listed_values)
    }

    pub fn location(&self, origin: u32) -> Option<MetadataId> {
        *self.locations.get(origin as usize)?
    }
}

impl Function {
    /// Adds the site, and makes the call refer to it.
    pub fn with_site(&mut self, call: Instruction, site: CallSite) -> Instruction {
        self.call_sites.push(site);
        call.with_call_site(self.call_sites.len() as u32 - 1)
    }

    /// Empties the function, keeping its memory, to become the body of `global`.
    pub fn reset(&mut self, global: GlobalId) {
        self.global = global;
        self.instructions.clear();
        self.operands.clear();
        self.blocks.clear();
        self.call_sites.clear();
        self.bundles.clear();
        self.constants.clear();
        self.notes.clear();
        self.carried_result = None;
    }

    /// The id that the next instruction will get.
    #[inline]
    pub fn next_id(&self) -> InstructionId {
        InstructionId(self.instructions.len() as u32)
    }

    #[inline]
    pub fn push(&mut self, instruction: Instruction, operands: &[Value]) -> InstructionId {
        let start = self.operands.len();
        self.operands.extend_from_slice(operands);
        self.push_since(instruction, start)
    }

    /// Adds an instruction whose operands are all that the pool gained since its length was `start`.
    #[inline(always)]
    pub fn push_since(&mut self, mut instruction: Instruction, start: usize) -> InstructionId {
        let id = self.next_id();
        instruction.operands = Span::since(start, &self.operands);
        self.instructions.push(instruction);
        id
    }

    /// Makes a block of the instructions from `start` on.
    #[inline(always)]
    pub fn close_block(&mut self, start: InstructionId) -> Block {
        self.blocks.push(Span::since(start.index(), &self.instructions));
        Block(self.blocks.len() as u32 - 1)
    }

    #[inline]
    pub fn operands_of(&self, instruction: &Instruction) -> &[Value] {
        instruction.operands.of(&self.operands)
    }

    /// For each operand, an instruction and how many uses that adds to it: one or none.
    #[inline]
    pub fn uses(&self) -> impl Iterator<Item = (InstructionId, u32)> {
        self.operands.iter().map(|operand| operand.local_or_first()).map(|(id, is_local)| (id, is_local.into()))
    }

    pub fn arguments(&self) -> impl DoubleEndedIterator<Item = InstructionId> + ExactSizeIterator + use<> {
        (0..self.blocks.first().map_or(self.next_id().0, |entry| entry.start)).map(InstructionId)
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        (0..self.blocks.len() as u32).map(Block)
    }

    #[inline]
    pub fn range(&self, block: Block) -> Range<u32> {
        let span = self.blocks[block.index()];
        span.start..span.end()
    }

    #[inline]
    pub fn ids(&self, block: Block) -> impl DoubleEndedIterator<Item = InstructionId> + use<> {
        self.range(block).map(InstructionId)
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = InstructionId> {
        self.ids(block).take_while(|&id| self[id].opcode == Opcode::Phi)
    }

    /// Readers end a block at its terminator, so every block has one.
    #[inline]
    pub fn terminator(&self, block: Block) -> &Instruction {
        &self.instructions[self.blocks[block.index()].end() as usize - 1]
    }

    /// Once for each edge, so a block may come up several times.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        self.operands_of(self.terminator(block)).iter().filter_map(|operand| operand.as_block())
    }
}

impl Index<InstructionId> for Function {
    type Output = Instruction;

    #[inline]
    fn index(&self, id: InstructionId) -> &Instruction {
        &self.instructions[id.index()]
    }
}
