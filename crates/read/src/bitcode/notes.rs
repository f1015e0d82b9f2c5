//! What a body says beyond its meaning: locations, debug records, attachments and names.

use lowr_ir::{Attachment, DebugRecord, DebugRecordKind, MetadataOperand, Result, Span, bail, ensure};

use super::body::BodyDecoder;
use super::fields::{Fields, undefined};
use super::metadata::Wrapped;
use super::stream::Block;

impl BodyDecoder<'_> {
    /// The instruction that the record at hand is about.
    #[inline]
    fn latest(&self) -> Result<u32> {
        let count = self.function.instructions.len();
        ensure!(count > self.values.arguments, "debug information of the bitcode precedes the first instruction");
        Ok(count as u32 - 1)
    }

    /// Gives the latest instruction a new location, or without `fields` the one before.
    pub(super) fn location(&mut self, fields: Option<Fields>) -> Result<()> {
        let latest = self.latest()? as usize;
        let locations = &mut self.function.notes.locations;
        let location = match fields {
            Some(fields) => Some(self.metadata.add_location(fields)?),
            None => locations.last().copied().flatten(),
        };
        locations.resize(latest, None);
        locations.push(location);
        Ok(())
    }

    /// Metadata that may wrap values of the function.
    pub(super) fn metadata_operand(&mut self, id: u64) -> Result<MetadataOperand> {
        let id = self.metadata.id(id)?;
        Ok(match self.metadata.wrapped(id)? {
            Wrapped::Nothing => MetadataOperand::Node(id),
            Wrapped::Value(value) => MetadataOperand::Value(self.value_by_id(value)?),
            Wrapped::List(members) => {
                let start = self.function.notes.listed_values.len();
                for member in members {
                    let Wrapped::Value(value) = self.metadata.wrapped(self.metadata.id(member)?)? else {
                        bail!("a `DIArgList` may hold only values");
                    };
                    let value = self.value_by_id(value)?;
                    self.function.notes.listed_values.push(value);
                }
                MetadataOperand::ArgumentList(Span::since(start, &self.function.notes.listed_values))
            }
        })
    }

    fn node(&self, id: u64) -> Result<MetadataOperand> {
        self.metadata.id(id).map(MetadataOperand::Node)
    }

    pub(super) fn debug_record(&mut self, kind: DebugRecordKind, mut fields: Fields) -> Result<()> {
        let (location, subject) = (self.node(fields.next()?)?, self.node(fields.next()?)?);
        if kind == DebugRecordKind::Label {
            return self.add_debug_record(kind, [subject, location]);
        }
        let (expression, value) = (self.node(fields.next()?)?, self.metadata_operand(fields.next()?)?);
        if kind != DebugRecordKind::Assign {
            return self.add_debug_record(kind, [value, subject, expression, location]);
        }
        let (assignment, address_expression) = (self.node(fields.next()?)?, self.node(fields.next()?)?);
        let address = self.metadata_operand(fields.next()?)?;
        self.add_debug_record(kind, [value, subject, expression, assignment, address, address_expression, location])
    }

    /// A `#dbg_value` that names its value directly.
    pub(super) fn simple_debug_value(&mut self, mut fields: Fields) -> Result<()> {
        let [location, variable, expression] = fields.array()?;
        let value = MetadataOperand::Value(self.typed(&mut fields)?.value);
        let operands = [value, self.node(variable)?, self.node(expression)?, self.node(location)?];
        self.add_debug_record(DebugRecordKind::Value, operands)
    }

    fn add_debug_record<const N: usize>(
        &mut self,
        kind: DebugRecordKind,
        operands: [MetadataOperand; N],
    ) -> Result<()> {
        let (before, notes) = (self.latest()?, &mut self.function.notes);
        let operands = Span::extend(&mut notes.metadata_operands, operands);
        notes.debug_records.push(DebugRecord { kind, before, operands });
        Ok(())
    }

    /// Each record has pairs of a kind and a node, after the number of an instruction unless it is the function's.
    pub(super) fn attachments(&mut self, mut block: Block, record: &mut Vec<u64>) -> Result<()> {
        let (arguments, notes) = (self.values.arguments as u64, &mut self.function.notes);
        while block.next_record(record)?.is_some() {
            let (instruction, pairs) = record.split_at(record.len() % 2);
            let origin = instruction.first().map(|index| index.saturating_add(arguments));
            for pair in pairs.chunks(2) {
                let attachment =
                    Attachment { kind: self.header.attachment_kind(pair[0])?, node: self.metadata.id(pair[1])? };
                let Some(origin) = origin else {
                    notes.function_attachments.push(attachment);
                    continue;
                };
                let earliest = notes.attachments.last().map_or(0, |last| last.0.into());
                if !(earliest..self.function.instructions.len() as u64).contains(&origin) {
                    return Err(undefined("instruction", origin));
                }
                notes.attachments.push((origin as u32, attachment));
            }
        }
        Ok(())
    }

    pub(super) fn names(&mut self, mut block: Block, record: &mut Vec<u64>) -> Result<()> {
        const OF_BLOCK: u64 = 2;
        let notes = &mut self.function.notes;
        notes.value_names.resize(self.function.instructions.len(), Span::default());
        notes.block_names.resize(self.function.blocks.len(), Span::default());
        while let Some(code) = block.next_record(record)? {
            let mut fields = Fields(record);
            let id = fields.next()?;
            let place = match code {
                OF_BLOCK => notes.block_names.get_mut(id as usize),
                _ => self.values.get(id)?.value.as_local().map(|local| &mut notes.value_names[local.index()]),
            };
            let name = Span::extend(&mut notes.name_bytes, fields.0.iter().map(|&field| field as u8));
            *place.ok_or_else(|| undefined("named value", id))? = name;
        }
        Ok(())
    }
}
