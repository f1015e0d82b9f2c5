//! The type table. Typed pointers become opaque here, but what they pointed to is kept for the old records that need it.

use std::ops::Deref;

use lowr_ir::limits::MAX_NESTING;
use lowr_ir::{Error, Result, Span, TargetType, Type, Types, bail, ensure};
use rustc_hash::FxHashMap;

use super::fields::{Fields, pick, text};
use super::stream::Block;

const COUNT: u64 = 1;
const VOID: u64 = 2;
const FLOAT: u64 = 3;
const DOUBLE: u64 = 4;
const LABEL: u64 = 5;
const OPAQUE_STRUCT: u64 = 6;
const INTEGER: u64 = 7;
const TYPED_POINTER: u64 = 8;
const OLD_FUNCTION: u64 = 9;
const HALF: u64 = 10;
const ARRAY: u64 = 11;
const VECTOR: u64 = 12;
const X86_FP80: u64 = 13;
const FP128: u64 = 14;
const PPC_FP128: u64 = 15;
const METADATA: u64 = 16;
const X86_MMX: u64 = 17;
const LITERAL_STRUCT: u64 = 18;
const NAME: u64 = 19;
const NAMED_STRUCT: u64 = 20;
const FUNCTION: u64 = 21;
const TOKEN: u64 = 22;
const BFLOAT: u64 = 23;
const X86_AMX: u64 = 24;
const POINTER: u64 = 25;
const TARGET: u64 = 26;

/// A value's type as an old file has it. The file need not have an id for it.
#[derive(Clone, Copy)]
pub enum Known {
    Is(u32),
    PointerTo(u32),
    /// With an `i1`, as `cmpxchg` gives it.
    PairOf(u32),
    Nothing,
}

/// The type of each id.
#[derive(Default)]
pub struct TypeTable {
    types: Vec<Type>,
    /// Only with typed pointers: for each id, those of its pointee, its members, or its result and parameters.
    members: Vec<Span>,
    member_ids: Vec<u32>,
}

impl Deref for TypeTable {
    type Target = [Type];

    #[inline(always)]
    fn deref(&self) -> &[Type] {
        &self.types
    }
}

impl TypeTable {
    pub fn has_typed_pointers(&self) -> bool {
        !self.members.is_empty()
    }

    pub fn members(&self, id: u32) -> &[u32] {
        self.members.get(id as usize).map_or(&[], |span| span.of(&self.member_ids))
    }

    pub fn member(&self, aggregate: Known, index: u64) -> Known {
        let is_struct = |id: u32| self.get(id as usize).is_some_and(|ty| ty.is_struct());
        match aggregate {
            Known::Is(id) => {
                let member = self.members(id).get(if is_struct(id) { index as usize } else { 0 });
                member.map_or(Known::Nothing, |&member| Known::Is(member))
            }
            Known::PairOf(id) if index == 0 => Known::Is(id),
            _ => Known::Nothing,
        }
    }

    /// Of a pointer, or a vector of them.
    pub fn pointee_id(&self, pointer: Known) -> Result<u32> {
        let first = |id: u32| self.members(id).first().copied();
        let pointee = match pointer {
            Known::PointerTo(id) => Some(id),
            Known::Is(id) => match self.get(id as usize).filter(|ty| ty.scalar().is_ptr()) {
                Some(ty) if ty.is_vector() => first(id).and_then(first),
                ty => ty.and_then(|_| first(id)),
            },
            _ => None,
        };
        let pointee = pointee.filter(|&id| (id as usize) < self.len());
        pointee.ok_or_else(|| Error::new("an old record of the bitcode needs a typed pointer"))
    }

    pub fn pointee(&self, pointer: Known) -> Option<Type> {
        Some(self[self.pointee_id(pointer).ok()? as usize])
    }

    fn add_members(&mut self, code: u64, fields: &[u64]) {
        let ids = match code {
            TYPED_POINTER => fields.get(..1),
            ARRAY | VECTOR => fields.get(1..2),
            LITERAL_STRUCT | NAMED_STRUCT | FUNCTION => fields.get(1..),
            _ => None,
        };
        self.members.push(Span::extend(&mut self.member_ids, ids.unwrap_or_default().iter().map(|&id| id as u32)));
    }
}

/// Gives the type of each id. Named structs are made first, as other records may refer forward to them.
pub fn read(mut block: Block, types: &mut Types) -> Result<TypeTable> {
    let (mut fields, mut pool, mut name) = (Vec::new(), Vec::new(), Vec::new());
    let (mut records, mut table) = (Vec::new(), Vec::new());
    while let Some(mut code) = block.next_record(&mut fields)? {
        // LLVM 3.0 had an unused second field.
        if code == OLD_FUNCTION && fields.len() > 1 {
            fields.remove(1);
            code = FUNCTION;
        }
        match code {
            COUNT => {}
            NAME => name = text(&fields),
            _ => {
                let name = std::mem::take(&mut name);
                table.push(if matches!(code, NAMED_STRUCT | OPAQUE_STRUCT) {
                    types.named_struct(&name)
                } else {
                    Type::VOID
                });
                records.push((code, name, Span::extend(&mut pool, fields.iter().copied())));
            }
        }
    }
    let mut whole = TypeTable::default();
    if records.iter().any(|record| record.0 == TYPED_POINTER) {
        records.iter().for_each(|(code, _, span)| whole.add_members(*code, span.of(&pool)));
    }
    for (id, (code, name, span)) in records.into_iter().enumerate() {
        table[id] = Table { types, table: &table }.build(id, code, name, Fields(span.of(&pool)))?;
    }
    let mut depths = FxHashMap::default();
    table.iter().try_for_each(|&ty| depth(types, ty, MAX_NESTING, &mut depths).map(drop))?;
    Ok(TypeTable { types: table, ..whole })
}

struct Table<'t> {
    types: &'t Types,
    table: &'t [Type],
}

impl Table<'_> {
    fn build(&self, id: usize, code: u64, name: Vec<u8>, mut fields: Fields) -> Result<Type> {
        Ok(match code {
            VOID => Type::VOID,
            HALF => Type::HALF,
            BFLOAT => Type::BFLOAT,
            FLOAT => Type::FLOAT,
            DOUBLE => Type::DOUBLE,
            X86_FP80 => Type::X86_FP80,
            FP128 => Type::FP128,
            PPC_FP128 => Type::PPC_FP128,
            LABEL => Type::LABEL,
            METADATA => Type::METADATA,
            TOKEN => Type::TOKEN,
            X86_AMX => Type::X86_AMX,
            X86_MMX => Type::vector(Type::I64, 1),
            INTEGER => Type::checked_int(fields.next()?)?,
            POINTER => Type::pointer(fields.next()?)?,
            TYPED_POINTER => Type::pointer(fields.0.get(1).copied().unwrap_or(0))?,
            ARRAY => {
                let [count, element] = fields.array()?;
                self.types.array(self.member(element)?, count)
            }
            VECTOR => {
                let [lanes, element] = fields.array()?;
                Type::checked_vector(self.member(element)?, lanes, fields.or_zero() != 0)?
            }
            OPAQUE_STRUCT => self.table[id],
            LITERAL_STRUCT | NAMED_STRUCT => {
                let packed = fields.next()? != 0;
                let members = fields.0.iter().map(|&id| self.member(id)).collect::<Result<Vec<_>>>()?;
                if code == LITERAL_STRUCT {
                    return Ok(self.types.literal_struct(&members, packed));
                }
                self.types.define(self.table[id], &members, packed);
                self.table[id]
            }
            FUNCTION => {
                let [variadic, result] = fields.array()?;
                let (result, parameters) = (pick(self.table, result, "type")?, self.values(fields.0)?);
                let is_valid = !result.is_function() && result != Type::LABEL && result != Type::METADATA;
                ensure!(is_valid, "invalid result type of a function");
                self.types.function(result, &parameters, variadic != 0)
            }
            TARGET => {
                let count = fields.next()?;
                let types = self.values(fields.take(count)?)?.into();
                let integers = fields.0.iter().map(|&field| field as u32).collect();
                self.types.target(TargetType { name: name.into(), types, integers })
            }
            _ => bail!("unknown type record {code} in the bitcode"),
        })
    }

    /// A type that a value can have.
    fn value(&self, id: u64) -> Result<Type> {
        let ty = pick(self.table, id, "type")?;
        ensure!(ty != Type::VOID && !ty.is_function(), "type {id} of the bitcode cannot be part of another type");
        Ok(ty)
    }

    fn values(&self, ids: &[u64]) -> Result<Vec<Type>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    fn member(&self, id: u64) -> Result<Type> {
        let ty = self.value(id)?;
        ensure!(![Type::LABEL, Type::METADATA, Type::TOKEN].contains(&ty), "invalid member type");
        Ok(ty)
    }
}

/// How deeply `ty` nests, which must be at most `room`. This also refuses a struct that contains itself.
fn depth(types: &Types, ty: Type, room: u32, known: &mut FxHashMap<Type, u32>) -> Result<u32> {
    let element = types.array_parts(ty).map(|(element, _)| element);
    let members = if ty.kind() == lowr_ir::TypeKind::Target { &types.target_parts(ty).types } else { types.fields(ty) };
    if element.is_none() && members.is_empty() {
        return Ok(0);
    }
    let mut deepest = known.get(&ty).copied().unwrap_or(0);
    ensure!(deepest.max(1) <= room, "a type contains itself, or nests over {MAX_NESTING} deep");
    if deepest == 0 {
        for &member in element.iter().chain(members) {
            deepest = deepest.max(1 + depth(types, member, room - 1, known)?);
        }
        known.insert(ty, deepest);
    }
    Ok(deepest)
}
