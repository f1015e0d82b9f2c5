//! A block of constants, of the module or of one function.
//!
//! Operands may refer forward, so they are stored as ids at first, and resolved when the block ends.

use lowr_ir::limits::{MAX_ITEMS, MAX_NESTING};
use lowr_ir::{
    Block as BasicBlock, ConstantKind, Constants, Flags, GlobalId, InlineAsm, InstructionId, Opcode, Result, Span,
    Type, Types, Value, ValueKind, bail, ensure,
};

use super::fields::{Fields, address_flags, binary_operator, cast_operator, comparison, pick, signed, text, undefined};
use super::stream::{Block, Entry};
use super::types::{Known, TypeTable};
use super::values::{Slot, Values};
use crate::upgrade::constants::across_address_spaces;

const SET_TYPE: u64 = 1;
const NULL: u64 = 2;
const UNDEF: u64 = 3;
const INTEGER: u64 = 4;
const WIDE_INTEGER: u64 = 5;
const FLOAT: u64 = 6;
const AGGREGATE: u64 = 7;
const STRING: u64 = 8;
const C_STRING: u64 = 9;
const BINARY: u64 = 10;
const CAST: u64 = 11;
const OLD_GEP: u64 = 12;
const SELECT: u64 = 13;
const EXTRACT_ELEMENT: u64 = 14;
const INSERT_ELEMENT: u64 = 15;
const SHUFFLE: u64 = 16;
const COMPARE: u64 = 17;
const OLDEST_INLINE_ASM: u64 = 18;
const RESIZING_SHUFFLE: u64 = 19;
const OLD_IN_BOUNDS_GEP: u64 = 20;
const BLOCK_ADDRESS: u64 = 21;
const DATA: u64 = 22;
const OLDER_INLINE_ASM: u64 = 23;
const OLD_IN_RANGE_GEP: u64 = 24;
const UNARY: u64 = 25;
const POISON: u64 = 26;
const DSO_LOCAL_EQUIVALENT: u64 = 27;
const UNTYPED_INLINE_ASM: u64 = 28;
const NO_CFI: u64 = 29;
const INLINE_ASM: u64 = 30;
const IN_RANGE_GEP: u64 = 31;
const GEP: u64 = 32;
const PTRAUTH: u64 = 33;
const PTRAUTH_WITH_SYMBOL: u64 = 34;

/// Adds constants to a pool, and numbers them in a table of values.
pub struct ConstantReader<'r, 'v> {
    pub types: &'r Types,
    pub type_table: &'r TypeTable,
    pub values: &'r mut Values<'v>,
    pub pool: &'r mut Constants,
}

/// Until its block ends, an operand or a slot names another constant by id. No constant is a local otherwise.
fn deferred(id: u64) -> Result<Value> {
    if id < MAX_ITEMS.into() { Ok(InstructionId(id as u32).into()) } else { Err(undefined("value", id)) }
}

impl ConstantReader<'_, '_> {
    pub fn read(&mut self, mut block: Block, record: &mut Vec<u64>) -> Result<()> {
        let (first_slot, first_operand) = (self.values.own.len(), self.pool.operands.len());
        let mut ty = Type::I32;
        loop {
            let (entry, tail) = block.begin(record)?;
            let value = match entry {
                Entry::End => break,
                Entry::Block(_) => continue,
                // Strings can be huge, so they go straight to the pool.
                Entry::Record(code @ (STRING | C_STRING)) => {
                    let start = self.pool.bytes.len();
                    self.pool.bytes.extend(record.iter().map(|&field| field as u8));
                    block.finish(tail, &mut self.pool.bytes, |field| field as u8)?;
                    self.pool.bytes.extend((code == C_STRING).then_some(0));
                    self.data(ty, start)?
                }
                Entry::Record(code) => {
                    block.finish(tail, record, |field| field)?;
                    if code == SET_TYPE {
                        ty = pick(self.type_table, Fields(record).next()?, "type")?;
                        let is_valid = !ty.is_function() && ![Type::VOID, Type::LABEL, Type::METADATA].contains(&ty);
                        ensure!(is_valid, "a constant of the bitcode has an invalid type");
                        continue;
                    }
                    self.constant(code, ty, Fields(record))?
                }
            };
            self.values.own.push(Slot { value, ty });
        }
        ensure!(self.values.count() < MAX_ITEMS, "there are over {MAX_ITEMS} constants");
        for index in first_slot..self.values.own.len() {
            self.values.own[index].value = self.resolve(self.values.own[index].value)?;
        }
        for index in first_operand..self.pool.operands.len() {
            self.pool.operands[index] = self.resolve(self.pool.operands[index])?;
        }
        Ok(())
    }

    #[inline]
    fn resolve(&self, mut value: Value) -> Result<Value> {
        for _ in 0..MAX_NESTING {
            let Some(id) = value.as_local() else { return Ok(value) };
            let slot = self.values.get(id.0.into())?;
            ensure!(!self.values.is_argument(id.0), "a constant of the bitcode refers to an argument");
            value = slot.value;
        }
        bail!("a constant contains itself, or nests over {MAX_NESTING} deep")
    }

    fn constant(&mut self, code: u64, ty: Type, mut fields: Fields) -> Result<Value> {
        let kind = match code {
            INTEGER if ty.is_int() => return Ok(self.pool.int(ty, signed(fields.next()?))),
            NULL => return Ok(self.pool.zero(ty)),
            UNDEF => ConstantKind::Undef,
            POISON => ConstantKind::Poison,
            INTEGER | WIDE_INTEGER | FLOAT => {
                let scalar = self.number(code, ty.scalar(), fields)?;
                if !ty.is_vector() {
                    return Ok(scalar);
                }
                ConstantKind::Splat(scalar)
            }
            DATA => {
                let (start, size) = (self.pool.bytes.len(), self.data_element(ty)?);
                self.pool.bytes.extend(fields.0.iter().flat_map(|field| field.to_le_bytes().into_iter().take(size)));
                return self.data(ty, start);
            }
            AGGREGATE => ConstantKind::Aggregate(self.operands(fields.0.iter().copied())?),
            PTRAUTH | PTRAUTH_WITH_SYMBOL => {
                ConstantKind::PtrAuth(self.operands(fields.take(4 + code - PTRAUTH)?.iter().copied())?)
            }
            BLOCK_ADDRESS => {
                let [_, function, block] = fields.array()?;
                ConstantKind::BlockAddress { function: self.global(function)?, block: BasicBlock(block as u32) }
            }
            DSO_LOCAL_EQUIVALENT => ConstantKind::DsoLocalEquivalent(self.global(fields.array::<2>()?[1])?),
            NO_CFI => ConstantKind::NoCfi(self.global(fields.array::<2>()?[1])?),
            INLINE_ASM | UNTYPED_INLINE_ASM | OLDER_INLINE_ASM | OLDEST_INLINE_ASM => {
                fields.take((code == INLINE_ASM).into())?;
                self.pool.asm.push(inline_asm(fields)?);
                ConstantKind::InlineAsm(self.pool.asm.len() as u32 - 1)
            }
            CAST => {
                let [operator, from, operand] = fields.array()?;
                let (opcode, flags) = cast_operator(operator, 0)?;
                // Once pointers are opaque, the casts between them are nothing.
                if opcode == Opcode::BitCast {
                    let (from, operand) = (pick(self.type_table, from, "type")?, deferred(operand)?);
                    let cast =
                        if from == ty { Some(operand) } else { across_address_spaces(self.pool, operand, from, ty) };
                    if let Some(cast) = cast {
                        return Ok(cast);
                    }
                }
                self.expression(opcode, 0, flags, [operand])?
            }
            GEP | IN_RANGE_GEP | OLD_GEP | OLD_IN_BOUNDS_GEP | OLD_IN_RANGE_GEP => self.address(code, fields)?,
            _ => self.operation(code, ty, fields)?,
        };
        Ok(self.pool.push(ty, kind))
    }

    fn number(&mut self, code: u64, ty: Type, mut fields: Fields) -> Result<Value> {
        ensure!(if code == FLOAT { ty.is_float() } else { ty.is_int() }, "a number of the bitcode has the wrong type");
        let low = fields.next()?;
        Ok(match code {
            INTEGER => self.pool.int(ty, signed(low)),
            WIDE_INTEGER => {
                let words = [low].into_iter().chain(fields.0.iter().copied()).chain([0]);
                self.pool.from_bytes(ty, &words.flat_map(|word| signed(word).to_le_bytes()).collect::<Vec<_>>())
            }
            // The first field has the sign, the exponent and all but 16 bits of the significand.
            _ if ty == Type::X86_FP80 => {
                self.pool.from_bytes(ty, &(u128::from(low) << 16 | u128::from(fields.next()? as u16)).to_le_bytes())
            }
            _ => self.pool.from_bytes(ty, &(u128::from(fields.or_zero()) << 64 | u128::from(low)).to_le_bytes()),
        })
    }

    /// The size of each element, if `ty` can be plain data.
    fn data_element(&self, ty: Type) -> Result<usize> {
        match self.types.member(ty, 0).filter(|element| !ty.is_struct() && !element.is_vector()).map(Type::bits) {
            Some(bits @ (8 | 16 | 32 | 64)) => Ok(bits as usize / 8),
            _ => bail!("constant data of the bitcode has the wrong type"),
        }
    }

    /// Makes a constant of the bytes that the pool gained since `start`.
    fn data(&mut self, ty: Type, start: usize) -> Result<Value> {
        let size = self.types.member_count(ty).saturating_mul(self.data_element(ty)? as u64);
        ensure!(size == (self.pool.bytes.len() - start) as u64, "constant data of the bitcode has the wrong length");
        ensure!(u32::try_from(self.pool.bytes.len()).is_ok(), "there is over 4 GiB of constant data");
        Ok(self.pool.push(ty, ConstantKind::Data(Span::since(start, &self.pool.bytes))))
    }

    fn global(&self, id: u64) -> Result<GlobalId> {
        match self.values.get(id)?.value.kind() {
            ValueKind::Global(global) => Ok(global),
            _ => Err(undefined("global", id)),
        }
    }

    fn operands(&mut self, ids: impl IntoIterator<Item = u64>) -> Result<Span> {
        let start = self.pool.operands.len();
        for id in ids {
            self.pool.operands.push(deferred(id)?);
        }
        Ok(Span::since(start, &self.pool.operands))
    }

    fn expression<const N: usize>(
        &mut self,
        opcode: Opcode,
        detail: u8,
        flags: Flags,
        ids: [u64; N],
    ) -> Result<ConstantKind> {
        Ok(ConstantKind::Expression { opcode, detail, flags, element: Type::VOID, operands: self.operands(ids)? })
    }

    fn operation(&mut self, code: u64, ty: Type, mut fields: Fields) -> Result<ConstantKind> {
        let none = Flags::empty();
        match code {
            BINARY => {
                let [operator, left, right] = fields.array()?;
                let (opcode, flags) = binary_operator(operator, ty, fields.or_zero())?;
                self.expression(opcode, 0, flags, [left, right])
            }
            UNARY => self.expression(Opcode::FNeg, 0, none, [fields.array::<2>()?[1]]),
            COMPARE => {
                let [_, left, right, predicate] = fields.array()?;
                let (opcode, detail) = comparison(predicate)?;
                self.expression(opcode, detail, none, [left, right])
            }
            SELECT => self.expression(Opcode::Select, 0, none, fields.array::<3>()?),
            // The index has had its type before it since LLVM 3.5.
            EXTRACT_ELEMENT => {
                let ([_, vector], index) = (fields.array()?, fields.last()?);
                self.expression(Opcode::ExtractElement, 0, none, [vector, index])
            }
            INSERT_ELEMENT => {
                let ([vector, element], index) = (fields.array()?, fields.last()?);
                self.expression(Opcode::InsertElement, 0, none, [vector, element, index])
            }
            SHUFFLE | RESIZING_SHUFFLE => {
                fields.take((code == RESIZING_SHUFFLE).into())?;
                self.expression(Opcode::ShuffleVector, 0, none, fields.array::<3>()?)
            }
            _ => bail!("unknown constant record {code} in the bitcode"),
        }
    }

    fn address(&mut self, code: u64, mut fields: Fields) -> Result<ConstantKind> {
        let element = match fields.0 {
            // Before LLVM 3.7, it followed from the base.
            &[base, ..] if matches!(code, OLD_GEP | OLD_IN_BOUNDS_GEP) && fields.0.len().is_multiple_of(2) => {
                self.type_table.pointee_id(Known::Is(base as u32))?.into()
            }
            _ => fields.next()?,
        };
        let element = pick(self.type_table, element, "type")?;
        let mut flags = address_flags(match code {
            OLD_GEP => 0,
            OLD_IN_BOUNDS_GEP => 1,
            // The index that was in range has no equivalent today, and is only a hint.
            OLD_IN_RANGE_GEP => fields.next()? & 1,
            _ => fields.next()?,
        });
        let mut bounds = None;
        if code == IN_RANGE_GEP {
            let bits = fields.next()?;
            let to_bytes = |words: Box<[u64]>| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
            let range = fields.range(bits)?.map(to_bytes);
            bounds = Some(range.map(|bytes| self.pool.from_bytes(Type::int(bits as u32), &bytes)));
            flags |= Flags::IN_RANGE;
        }
        ensure!(fields.0.len() >= 2, "a constant `getelementptr` of the bitcode has no base");
        let start = self.operands(fields.0.iter().copied().skip(1).step_by(2))?.start;
        self.pool.operands.extend(bounds.into_iter().flatten());
        let operands = Span::since(start as usize, &self.pool.operands);
        Ok(ConstantKind::Expression { opcode: Opcode::GetElementPtr, detail: 0, flags, element, operands })
    }
}

/// Adds the type that the file gives each constant of a block.
pub fn list_types(mut block: Block, record: &mut Vec<u64>, known: &mut Vec<Known>) -> Result<()> {
    let mut current = Known::Nothing;
    while let Some(code) = block.next_record(record)? {
        if code == SET_TYPE { current = Known::Is(Fields(record).next()? as u32) } else { known.push(current) }
    }
    Ok(())
}

fn inline_asm(mut fields: Fields) -> Result<InlineAsm> {
    let options = fields.next()?;
    let mut counted = || -> Result<Box<[u8]>> {
        let length = fields.next()?;
        Ok(text(fields.take(length)?).into())
    };
    Ok(InlineAsm {
        text: counted()?,
        constraints: counted()?,
        side_effects: options & 1 != 0,
        align_stack: options & 2 != 0,
        intel_dialect: options & 4 != 0,
        may_unwind: options & 8 != 0,
    })
}
