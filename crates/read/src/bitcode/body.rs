//! Decodes a function's block: the loop over its records, and how records name values.

use lowr_ir::limits::MAX_ITEMS;
use lowr_ir::metadata::Node;
use lowr_ir::{
    Bundle, Decoder, Function, GlobalId, Instruction, InstructionId, MetadataId, Opcode, Result, Type, Value, View,
    ensure,
};

use super::constants::{self, ConstantReader};
use super::fields::{Fields, pick, undefined};
use super::metadata::Metadata;
use super::old::OldState;
use super::stream::{Block, Entry, Extent, SHORT_RECORD};
use super::values::{ConstantCheck, Slot, Values};
use super::{Header, block};

/// Added to the id of a value that is used before its record. No real instruction has so high an index.
const FORWARD: u32 = MAX_ITEMS;

/// One worker's buffers.
pub struct BodyDecoder<'h> {
    pub(super) header: &'h Header<'h>,
    keep_names: bool,
    pub(super) values: Values<'h>,
    pub(super) metadata: Metadata<'h>,
    /// The function being read, which the caller lends for the time.
    pub(super) function: Function,
    record: Vec<u64>,
    constant_depths: Vec<u16>,
    pub(super) block_count: u32,
    block_start: InstructionId,
    has_forward_references: bool,
    /// The operand bundles of the next call, and their operands.
    pub(super) bundles: Vec<Bundle>,
    pub(super) bundle_operands: Vec<Value>,
    is_old: bool,
    pub(super) old: OldState,
}

impl Decoder for BodyDecoder<'_> {
    fn body(&mut self, function: GlobalId, into: &mut Function) -> Result<()> {
        std::mem::swap(&mut self.function, into);
        let mut record = std::mem::take(&mut self.record);
        let outcome = self.read(function, &mut record);
        self.record = record;
        std::mem::swap(&mut self.function, into);
        outcome.map_err(|error| self.header.producer.blame(error).in_global(function))
    }

    fn node(&mut self, id: MetadataId, into: &mut Node) -> Result<()> {
        self.metadata.node(id, into, &mut self.record).map_err(|error| self.header.producer.blame(error))
    }
}

impl<'h> BodyDecoder<'h> {
    pub(super) fn new(header: &'h Header<'h>, keep_names: bool) -> Self {
        BodyDecoder {
            header,
            keep_names,
            values: Values { outer: &header.values, ..Values::default() },
            metadata: Metadata::new(header),
            function: Function::default(),
            record: Vec::new(),
            constant_depths: Vec::new(),
            block_count: 0,
            block_start: InstructionId(0),
            has_forward_references: false,
            bundles: Vec::new(),
            bundle_operands: Vec::new(),
            is_old: header.is_old(),
            old: OldState::default(),
        }
    }

    fn read(&mut self, function: GlobalId, record: &mut Vec<u64>) -> Result<()> {
        let (mut block, block_count) = self.header.open_body(function, record)?;
        self.start(function, block_count);
        if self.is_old {
            return self.old_records(block, record).and_then(|()| self.finish());
        }
        let mut short = [0; SHORT_RECORD];
        loop {
            let (code, fields) = match block.next_short(&mut short) {
                Some((code, count)) => (code.into(), &short[..count as usize]),
                None => match self.next_record(&mut block, record)? {
                    Some(code) => (code, &record[..]),
                    None => return self.finish(),
                },
            };
            self.record(code, Fields(fields))?;
        }
    }

    /// Reads any nested blocks on the way. `None` at the end.
    #[inline(never)]
    pub(super) fn next_record(&mut self, block: &mut Block, record: &mut Vec<u64>) -> Result<Option<u64>> {
        loop {
            match block.next(record)? {
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(extent) => self.nested_block(extent, record)?,
                Entry::End => return Ok(None),
            }
        }
    }

    fn start(&mut self, function: GlobalId, block_count: u32) {
        let module = &self.header.module;
        self.function.reset(function);
        self.values.own.clear();
        self.metadata.clear();
        self.bundles.clear();
        self.bundle_operands.clear();
        for &ty in &module.types.signature(module[function].value_type).parameters {
            self.emit(self.instruction(Opcode::Argument, ty), []);
        }
        self.values.arguments = self.values.own.len();
        self.block_count = block_count;
        self.block_start = self.function.next_id();
        self.has_forward_references = false;
    }

    fn nested_block(&mut self, extent: Extent, record: &mut Vec<u64>) -> Result<()> {
        let header = self.header;
        match extent.id {
            block::CONSTANTS => {
                ensure!(self.values.own.len() == self.values.arguments, "a block of constants is out of place");
                let (types, pool) = (&header.module.types, &mut self.function.constants);
                let mut reader = ConstantReader { types, type_table: &header.types, values: &mut self.values, pool };
                reader.read(header.open(extent), record)?;
                if self.is_old {
                    constants::list_types(header.open(extent), record, &mut self.old.known)?;
                }
                let view = View::new(&header.module, &self.function);
                ConstantCheck { header, view, depths: &mut self.constant_depths }.run(&self.function.constants)
            }
            block::METADATA => self.metadata.read_local(extent, record),
            block::ATTACHMENTS => self.attachments(header.open(extent), record),
            block::VALUE_NAMES if self.keep_names => self.names(header.open(extent), record),
            _ => Ok(()),
        }
    }

    fn finish(&mut self) -> Result<()> {
        let Function { operands, notes, blocks, instructions, .. } = &mut self.function;
        let is_whole = blocks.len() == self.block_count as usize && self.block_start.index() == instructions.len();
        ensure!(is_whole, "a body of the bitcode does not have the blocks that it declares");
        ensure!(instructions.len() < MAX_ITEMS as usize, "a function has over {MAX_ITEMS} instructions");
        if !self.has_forward_references {
            return Ok(());
        }
        let mut resolve = |value: &mut Value| -> Result<()> {
            if let Some(InstructionId(id @ FORWARD..)) = value.as_local() {
                *value = self.values.get((id - FORWARD).into())?.value;
            }
            Ok(())
        };
        operands.iter_mut().try_for_each(&mut resolve)?;
        notes.values_mut().try_for_each(resolve)
    }

    #[inline(always)]
    pub(super) fn instruction(&self, opcode: Opcode, ty: Type) -> Instruction {
        Instruction::new(opcode, ty, self.function.next_id().0)
    }

    #[inline(always)]
    pub(super) fn emit<const N: usize>(&mut self, instruction: Instruction, operands: [Value; N]) {
        let start = self.function.operands.len();
        self.function.operands.extend(operands);
        self.emit_since(instruction, start);
    }

    /// Adds an instruction whose operands are all that the pool gained since its length was `start`.
    #[inline(always)]
    pub(super) fn emit_since(&mut self, instruction: Instruction, start: usize) {
        let id = self.function.push_since(instruction, start);
        if instruction.ty != Type::VOID {
            self.values.own.push(Slot { value: id.into(), ty: instruction.ty });
        }
        if instruction.opcode.is_terminator() {
            self.function.close_block(self.block_start);
            self.block_start = self.function.next_id();
        }
    }

    #[inline(always)]
    pub(super) fn ty(&self, fields: &mut Fields) -> Result<Type> {
        pick(&self.header.types, fields.next()?, "type")
    }

    #[inline(always)]
    pub(super) fn block(&self, id: u64) -> Result<Value> {
        if id < self.block_count.into() { Ok(lowr_ir::Block(id as u32).into()) } else { Err(undefined("block", id)) }
    }

    /// The id that lies `distance` before the next result's. It wraps around to refer forward.
    #[inline(always)]
    pub(super) fn absolute(&self, distance: u64) -> u64 {
        self.values.count().wrapping_sub(distance as u32).into()
    }

    #[inline(always)]
    pub(super) fn value_by_id(&mut self, id: u64) -> Result<Value> {
        match self.values.find(id) {
            Some(slot) => Ok(slot.value),
            None => self.forward(id),
        }
    }

    fn forward(&mut self, id: u64) -> Result<Value> {
        self.has_forward_references = true;
        if id < FORWARD.into() { Ok(InstructionId(FORWARD + id as u32).into()) } else { Err(undefined("value", id)) }
    }

    /// An operand whose type follows from the others'.
    #[inline(always)]
    pub(super) fn value(&mut self, fields: &mut Fields) -> Result<Value> {
        self.value_by_id(self.absolute(fields.next()?))
    }

    /// An operand that is followed by its type if it refers forward.
    #[inline(always)]
    pub(super) fn typed(&mut self, fields: &mut Fields) -> Result<Slot> {
        let id = self.absolute(fields.next()?);
        match self.values.find(id) {
            Some(slot) => Ok(slot),
            None => Ok(Slot { value: self.forward(id)?, ty: self.ty(fields)? }),
        }
    }

    #[inline(always)]
    pub(super) fn push_value(&mut self, fields: &mut Fields) -> Result<()> {
        let value = self.value(fields)?;
        self.function.operands.push(value);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn push_typed(&mut self, fields: &mut Fields) -> Result<Type> {
        let slot = self.typed(fields)?;
        self.function.operands.push(slot.value);
        Ok(slot.ty)
    }

    #[inline(always)]
    pub(super) fn push_blocks(&mut self, ids: &[u64]) -> Result<()> {
        for &id in ids {
            self.function.operands.push(self.block(id)?);
        }
        Ok(())
    }
}
