//! Attribute groups, each a set for one place in a signature, and the lists that are made of them.

use lowr_ir::attributes::{AttributeList, AttributeSetId, Payload};
use lowr_ir::{Attribute, AttributeKind, AttributeListId, Attributes, Error, Result, Type, bail, ensure};
use rustc_hash::FxHashMap;

use super::fields::{Fields, pick, signed, text, undefined};
use super::stream::Block;
use crate::upgrade::attributes::{self, upgrade_function_attributes, widen_memory_effects};

const FUNCTION: u64 = 0xffff_ffff;
/// Until LLVM 3.3, a list had pairs of a place and a bit for each attribute.
const PACKED_LIST: u64 = 1;
const RESULT: u64 = 0;
/// A list has room for each parameter up to its last with attributes, so that one's number must be bounded.
const MAX_PARAMETER: u64 = 1 << 16;

/// Each group's place and set, by its id.
#[derive(Default)]
pub struct Groups(FxHashMap<u64, (u64, AttributeSetId)>);

impl Groups {
    pub fn read(mut block: Block, types: &[Type], store: &Attributes) -> Result<Groups> {
        let (mut groups, mut record) = (Groups::default(), Vec::new());
        while block.next_record(&mut record)?.is_some() {
            let mut fields = Fields(&record);
            let [id, place] = fields.array()?;
            let (mut attributes, mut old) = (Vec::new(), Vec::new());
            while let Some(form) = fields.optional() {
                let known = fields.0.first().filter(|_| form == 0).and_then(|&code| attributes::from_old_code(code));
                match known {
                    Some(attribute) => old.push(fields.next().map(|_| attribute)?),
                    None => attributes.push(attribute(form, &mut fields, types)?),
                }
            }
            attributes.extend(old);
            groups.0.insert(id, group(place, attributes, store)?);
        }
        Ok(groups)
    }

    /// The lists by their ids, of which 0 is the empty one.
    pub fn read_lists(&self, mut block: Block, store: &Attributes) -> Result<Vec<AttributeListId>> {
        let (mut lists, mut record) = (vec![AttributeListId::default()], Vec::new());
        while let Some(code) = block.next_record(&mut record)? {
            let mut list = AttributeList::default();
            for entry in record.chunks_exact(if code == PACKED_LIST { 2 } else { 1 }) {
                let found = || self.0.get(&entry[0]).copied().ok_or_else(|| undefined("attribute group", entry[0]));
                match if code == PACKED_LIST {
                    group(entry[0], attributes::unpack(entry[1])?, store)?
                } else {
                    found()?
                } {
                    (FUNCTION, set) => list.function = set,
                    (RESULT, set) => list.result = set,
                    (place, set) => {
                        list.parameters.resize(list.parameters.len().max(place as usize), AttributeSetId::default());
                        list.parameters[place as usize - 1] = set;
                    }
                }
            }
            lists.push(store.intern_list(list));
        }
        Ok(lists)
    }
}

fn group(place: u64, mut attributes: Vec<Attribute>, store: &Attributes) -> Result<(u64, AttributeSetId)> {
    ensure!(place == FUNCTION || place <= MAX_PARAMETER, "attributes past parameter {MAX_PARAMETER}");
    if place == FUNCTION {
        upgrade_function_attributes(&mut attributes);
    }
    Ok((place, store.intern_set(attributes.into_iter().collect())))
}

fn attribute(form: u64, fields: &mut Fields, types: &[Type]) -> Result<Attribute> {
    const KEY: u64 = 3;
    const KEY_AND_VALUE: u64 = 4;
    if let KEY | KEY_AND_VALUE = form {
        let key = terminated(fields)?;
        return Ok(Attribute::String { key, value: if form == KEY { [].into() } else { terminated(fields)? } });
    }
    let code = fields.next()?;
    let kind =
        AttributeKind::from_code(code).ok_or_else(|| Error::new(format!("unknown attribute {code} in the bitcode")))?;
    Ok(match (form, kind.payload()) {
        (0, Payload::Flag) => Attribute::Flag(kind),
        (0, _) if kind == AttributeKind::UwTable => Attribute::Integer(kind, 2),
        (1, Payload::Integer) => Attribute::Integer(kind, integer(kind, fields.next()?)?),
        (0 | 5, Payload::Type) => Attribute::Type(kind, attributes::POINTEE),
        (6, Payload::Type) => Attribute::Type(kind, pick(types, fields.next()?, "type")?),
        (7, Payload::Range) => {
            let bits = fields.next()?;
            let [lower, upper] = fields.range(bits)?;
            Attribute::Range { bits: bits as u32, lower, upper }
        }
        (8, Payload::RangeList) => {
            let [count, _bits] = fields.array()?;
            let bounds = fields.take(count.saturating_mul(2))?;
            Attribute::RangeList(bounds.chunks(2).map(|pair| (signed(pair[0]), signed(pair[1]))).collect())
        }
        _ => bail!("the attribute `{}` has the wrong form in the bitcode", kind.name()),
    })
}

fn integer(kind: AttributeKind, value: u64) -> Result<u64> {
    const VERSION_SHIFT: u32 = 56;
    Ok(match kind {
        AttributeKind::Align | AttributeKind::AlignStack => lowr_ir::Align::checked(value)?.bytes(),
        AttributeKind::Memory if value >> VERSION_SHIFT == 0 => widen_memory_effects(value),
        AttributeKind::Memory => value & ((1 << VERSION_SHIFT) - 1),
        _ => value,
    })
}

fn terminated(fields: &mut Fields) -> Result<Box<[u8]>> {
    let length = fields.0.iter().take_while(|&&field| field != 0).count();
    let bytes = text(fields.take(length as u64)?);
    fields.next()?;
    Ok(bytes.into())
}
