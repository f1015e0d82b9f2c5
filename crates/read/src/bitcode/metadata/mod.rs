//! Decodes metadata on demand, from the module's block or from that of the latest body.

mod index;
mod layouts;
mod old;

use lowr_ir::limits::MAX_ITEMS;
use lowr_ir::metadata::{Content, Field, Kind, Node};
use lowr_ir::{Function, MetadataId, Result, Type, View, bail, ensure};
use smallvec::SmallVec;

pub use self::index::{Annotation, Index};
use self::layouts::Column;
use super::Header;
use super::fields::{Fields, pick, signed, text, undefined};
use super::stream::Extent;
use crate::upgrade::debug;

const OLD_STRING: u64 = 1;
const VALUE: u64 = 2;
const TUPLE: u64 = 3;
const DISTINCT_TUPLE: u64 = 5;
const OLD_TUPLE: u64 = 8;
const OLD_LOCAL_TUPLE: u64 = 9;
const ARGUMENT_LIST: u64 = 46;

/// Instructions' locations are records of the body, with no id in the file. They get the local ids from this one on.
const FIRST_LOCATION: usize = MAX_ITEMS as usize;
/// Before LLVM 3.6, a tuple held constants directly. They get local ids too, from this one on by their values' ids.
const FIRST_CONSTANT: usize = 2 * FIRST_LOCATION;

/// The values that a piece of metadata stands for.
pub enum Wrapped {
    Nothing,
    /// The id of a value.
    Value(u64),
    /// The ids of metadata that each wrap a value.
    List(SmallVec<[u64; 4]>),
}

struct Location {
    line: u32,
    column: u32,
    scope: MetadataId,
    inlined_at: Option<MetadataId>,
    is_implicit: bool,
    atom_rank: u8,
    atom_group: u64,
}

pub struct Metadata<'h> {
    header: &'h Header<'h>,
    local: Index<'h>,
    locations: Vec<Location>,
    /// For a record that is read while another is being decoded.
    inner_record: Vec<u64>,
    /// What a [`View`] needs to look at the module's constants.
    no_body: Function,
}

impl<'h> Metadata<'h> {
    pub(super) fn new(header: &'h Header<'h>) -> Self {
        let (locations, inner_record) = Default::default();
        Metadata { header, local: Index::default(), locations, inner_record, no_body: Function::default() }
    }

    pub fn clear(&mut self) {
        self.local.clear();
        self.locations.clear();
    }

    pub fn read_local(&mut self, extent: Extent, record: &mut Vec<u64>) -> Result<()> {
        self.local.read(self.header.bytes, &self.header.block_info, extent, record).map(drop)
    }

    /// The file numbers a body's metadata after the module's.
    #[inline]
    pub fn id(&self, id: u64) -> Result<MetadataId> {
        let module = &self.header.metadata;
        let local = || self.local.id(id - module.count() as u64).map(|id| MetadataId::local(id.0));
        module.id(id).or_else(local).ok_or_else(|| undefined("metadata node", id))
    }

    #[inline]
    fn optional_id(&self, field: u64) -> Result<Option<MetadataId>> {
        field.checked_sub(1).map(|id| self.id(id)).transpose()
    }

    fn index_of(&self, id: MetadataId) -> &Index<'h> {
        if id.is_local() { &self.local } else { &self.header.metadata }
    }

    #[inline]
    pub fn add_location(&mut self, mut fields: Fields) -> Result<MetadataId> {
        let [line, column, scope, inlined_at] = fields.array()?;
        self.locations.push(Location {
            line: line as u32,
            column: column as u32,
            scope: self.id(scope.wrapping_sub(1))?,
            inlined_at: self.optional_id(inlined_at)?,
            is_implicit: fields.or_zero() != 0,
            atom_group: fields.or_zero(),
            atom_rank: fields.or_zero() as u8,
        });
        Ok(MetadataId::local((FIRST_LOCATION + self.locations.len() - 1) as u32))
    }

    pub fn wrapped(&mut self, id: MetadataId) -> Result<Wrapped> {
        let index = if id.is_local() { &self.local } else { &self.header.metadata };
        if index.string(id.index()).is_some() {
            return Ok(Wrapped::Nothing);
        }
        Ok(match index.record(self.header.bytes, id.index(), &mut self.inner_record)? {
            VALUE => Wrapped::Value(Fields(&self.inner_record).array::<2>()?[1]),
            OLD_LOCAL_TUPLE => match self.inner_record[..] {
                [ty, value] if !matches!(pick(&self.header.types, ty, "type")?, Type::METADATA | Type::VOID) => {
                    Wrapped::Value(value)
                }
                _ => Wrapped::Nothing,
            },
            ARGUMENT_LIST => Wrapped::List(SmallVec::from_slice(&self.inner_record)),
            _ => Wrapped::Nothing,
        })
    }

    pub fn node(&mut self, id: MetadataId, node: &mut Node, record: &mut Vec<u64>) -> Result<()> {
        if let Some(location) = self.locations.get(id.index().wrapping_sub(FIRST_LOCATION)) {
            location.describe(node);
            return Ok(());
        }
        if let Some(string) = self.index_of(id).string(id.index()) {
            node.start(Kind::String, false);
            node.bytes.extend_from_slice(string);
            return Ok(());
        }
        if let Some(value) = id.index().checked_sub(FIRST_CONSTANT) {
            return self.constant(value as u64, node);
        }
        match self.index_of(id).record(self.header.bytes, id.index(), record)? {
            VALUE => self.constant(Fields(record).array::<2>()?[1], node)?,
            OLD_STRING => {
                node.start(Kind::String, false);
                node.bytes = text(record);
            }
            OLD_TUPLE => return self.old_tuple(id, node, record),
            // No tuple can hold a function's values today.
            OLD_LOCAL_TUPLE => node.start(Kind::Tuple, false),
            code @ (TUPLE | DISTINCT_TUPLE) => {
                node.start(Kind::Tuple, code == DISTINCT_TUPLE);
                self.elements(node, record)?;
            }
            code => self.specialised(code, node, record)?,
        }
        // A local id would mean something else after the next body.
        let references = node.kind.fields().iter().map(|schema| node.reference(schema.field));
        let escapes = || node.elements.iter().copied().chain(references).flatten().any(MetadataId::is_local);
        ensure!(id.is_local() || self.local.count() == 0 || !escapes(), "a module's metadata refers to a function's");
        Ok(())
    }

    fn constant(&self, value: u64, node: &mut Node) -> Result<()> {
        node.start(Kind::Value, false);
        node.value = Some(pick(&self.header.values, value, "constant")?.value);
        Ok(())
    }

    /// Each element is a type and an id.
    fn old_tuple(&self, id: MetadataId, node: &mut Node, record: &[u64]) -> Result<()> {
        node.start(Kind::Tuple, false);
        for pair in record.chunks_exact(2) {
            node.elements.push(match pick(&self.header.types, pair[0], "type")? {
                Type::VOID => None,
                Type::METADATA => Some(self.id(pair[1])?).filter(|element| id.is_local() || !element.is_local()),
                _ => self
                    .header
                    .values
                    .get(pair[1] as usize)
                    .map(|_| MetadataId::local(FIRST_CONSTANT as u32 + pair[1] as u32)),
            });
        }
        Ok(())
    }

    fn elements(&self, node: &mut Node, fields: &[u64]) -> Result<()> {
        for &field in fields {
            node.elements.push(self.optional_id(field)?);
        }
        Ok(())
    }

    fn specialised(&mut self, code: u64, node: &mut Node, record: &mut Vec<u64>) -> Result<()> {
        let Some((kind, columns)) = layouts::layout(code) else {
            bail!("unknown metadata record {code} in the bitcode");
        };
        let first = Fields(record).next()?;
        node.start(kind, first & 1 != 0);
        old::rewrite(kind, record);
        if kind == Kind::Subrange {
            old::take_bounds(node, record);
        }
        let mut fields = Fields(&record[1..]);
        for &column in columns {
            if let Column::Bit(field, bit) = column {
                node.set_number(field, (first & bit != 0).into());
            } else if let Some(value) = fields.optional() {
                self.column(node, column, value, first)?;
            }
        }
        self.irregular_fields(node, record, fields)
    }

    fn column(&mut self, node: &mut Node, column: Column, value: u64, first: u64) -> Result<()> {
        match column {
            Column::Number(field) => node.set_number(field, value),
            Column::NumberUnless(field, absent) if value != absent => node.set_number(field, value),
            Column::NumberPlusOne(field) if value != 0 => node.set_number(field, value - 1),
            Column::Signed(field) => node.set_number(field, value as i32 as u64),
            Column::Reference(field) => node.set_reference(field, self.optional_id(value)?),
            Column::Required(field) => node.set_reference(field, Some(self.id(value)?)),
            Column::Text(field) if value != 0 => {
                let id = self.id(value - 1)?;
                if let Some(text) = self.index_of(id).string(id.index()) {
                    node.set_text(field, text);
                } else {
                    let mut record = Vec::new();
                    let code = self.index_of(id).record(self.header.bytes, id.index(), &mut record)?;
                    ensure!(code == OLD_STRING, "`{}` must be a string", field.name());
                    node.set_text(field, &text(&record));
                }
            }
            Column::Size(field, bit) if first & bit == 0 => node.set_number(field, value),
            Column::Size(field, _) | Column::Bound(field) if value != 0 => node.set(field, self.bound(value - 1)?),
            _ => {}
        }
        Ok(())
    }

    fn bound(&mut self, id: u64) -> Result<Content> {
        let id = self.id(id)?;
        let Wrapped::Value(value) = self.wrapped(id)? else { return Ok(Content::Reference(id)) };
        let value = pick(&self.header.values, value, "constant")?.value;
        let number = View::new(&self.header.module, &self.no_body).int(value);
        Ok(number.map_or(Content::Reference(id), |number| Content::Number(number as u64)))
    }

    /// Reads what no column describes. `rest` is what follows the columns in `record`.
    fn irregular_fields(&self, node: &mut Node, record: &[u64], mut rest: Fields) -> Result<()> {
        let second = record.get(1).copied().unwrap_or(0);
        match node.kind {
            Kind::Expression => debug::read_expression(&mut node.words, record[0] >> 1, rest.0),
            Kind::GenericNode => self.elements(node, rest.0)?,
            Kind::Enumerator => set_wide(node, Field::Value, rest.0, second, node.number(Field::IsUnsigned) == 0)?,
            Kind::CompileUnit => {
                const OLD_SUBPROGRAMS: usize = 11;
                node.elements.extend(self.optional_id(record.get(OLD_SUBPROGRAMS).copied().unwrap_or(0))?.map(Some));
                match second >> 63 {
                    0 => node.set_number(Field::Language, second),
                    _ => node.set_number(Field::SourceLanguageName, second & 0xffff),
                }
            }
            Kind::DerivedType => set_pointer_authentication(node, rest.or_zero()),
            Kind::FixedPointType => {
                const RATIONAL: u64 = 2;
                for field in [Field::Numerator, Field::Denominator] {
                    let shape = rest.next()?;
                    let words = rest.take(shape >> 32)?;
                    if node.number(Field::Kind) == RATIONAL {
                        set_wide(node, field, words, shape & 0xffff_ffff, true)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn set_wide(node: &mut Node, field: Field, fields: &[u64], bits: u64, is_signed: bool) -> Result<()> {
    let words: SmallVec<[u64; 2]> = fields.iter().map(|&field| signed(field) as u64).collect();
    node.set_wide(field, &words, Type::checked_int(bits)?.bits(), is_signed);
    Ok(())
}

fn set_pointer_authentication(node: &mut Node, mut packed: u64) {
    const WIDTHS: [(Field, u32); 5] = [
        (Field::PtrAuthKey, 4),
        (Field::PtrAuthIsAddressDiscriminated, 1),
        (Field::PtrAuthExtraDiscriminator, 16),
        (Field::PtrAuthIsaPointer, 1),
        (Field::PtrAuthAuthenticatesNullValues, 1),
    ];
    if packed == 0 {
        return;
    }
    for (field, width) in WIDTHS {
        node.set_number(field, packed & ((1 << width) - 1));
        packed >>= width;
    }
}

impl Location {
    fn describe(&self, node: &mut Node) {
        node.start(Kind::Location, false);
        node.set_number(Field::Line, self.line.into());
        node.set_number(Field::Column, self.column.into());
        node.set_reference(Field::Scope, Some(self.scope));
        node.set_reference(Field::InlinedAt, self.inlined_at);
        node.set_number(Field::IsImplicitCode, self.is_implicit.into());
        node.set_number(Field::AtomGroup, self.atom_group);
        node.set_number(Field::AtomRank, self.atom_rank.into());
    }
}
