//! The type table. Typed pointers become opaque here; no record of LLVM 13 or later needs what they pointed to.

use lowr_ir::limits::MAX_NESTING;
use lowr_ir::{Result, Span, TargetType, Type, Types, bail, ensure};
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

/// Gives the type of each id. Named structs are made first, as other records may refer forward to them.
pub fn read(mut block: Block, types: &mut Types) -> Result<Vec<Type>> {
    let (mut fields, mut pool, mut name) = (Vec::new(), Vec::new(), Vec::new());
    let (mut records, mut table) = (Vec::new(), Vec::new());
    while let Some(code) = block.next_record(&mut fields)? {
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
    for (id, (code, name, span)) in records.into_iter().enumerate() {
        table[id] = Table { types, table: &table }.build(id, code, name, Fields(span.of(&pool)))?;
    }
    let mut depths = FxHashMap::default();
    table.iter().try_for_each(|&ty| depth(types, ty, MAX_NESTING, &mut depths).map(drop))?;
    Ok(table)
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
