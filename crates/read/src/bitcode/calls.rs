//! The records of `call`, `invoke` and `callbr`, and of the operand bundles that come before them.

use lowr_ir::{Bundle, CallSite, CallingConvention, Flags, Instruction, Opcode, Result, Span, Type, Value, ensure};

use super::body::BodyDecoder;
use super::fields::{Fields, fast_math, flags, pick};

impl BodyDecoder<'_> {
    #[inline(always)]
    pub(super) fn call(&mut self, mut fields: Fields) -> Result<()> {
        const HAS_FAST_MATH: u64 = 1 << 17;
        let start = self.function.operands.len();
        let [attributes, options] = fields.array()?;
        let mut qualifiers = flags(options, [Flags::TAIL]) | flags(options >> 16, [Flags::NO_TAIL]);
        if options >> 14 & 1 != 0 {
            qualifiers = Flags::MUST_TAIL;
        }
        if options & HAS_FAST_MATH != 0 {
            qualifiers |= fast_math(fields.next()?);
        }
        let instruction = self.callee_and_arguments(Opcode::Call, attributes, options >> 1, fields)?;
        self.emit_since(instruction.with_flags(qualifiers), start);
        Ok(())
    }

    pub(super) fn invoke(&mut self, mut fields: Fields) -> Result<()> {
        let start = self.function.operands.len();
        let [attributes, convention, normal, unwind] = fields.array()?;
        let instruction = self.callee_and_arguments(Opcode::Invoke, attributes, convention, fields)?;
        self.push_blocks(&[normal, unwind])?;
        self.emit_since(instruction, start);
        Ok(())
    }

    pub(super) fn call_branch(&mut self, mut fields: Fields) -> Result<()> {
        let start = self.function.operands.len();
        let [attributes, options, fallthrough, indirect_count] = fields.array()?;
        let indirect = fields.take(indirect_count)?;
        let instruction = self.callee_and_arguments(Opcode::CallBr, attributes, options >> 1, fields)?;
        self.push_blocks(&[fallthrough])?;
        self.push_blocks(indirect)?;
        self.emit_since(instruction, start);
        Ok(())
    }

    /// Adds the operands and the call site, and gives the instruction.
    #[inline(always)]
    fn callee_and_arguments(
        &mut self,
        opcode: Opcode,
        attributes: u64,
        convention: u64,
        mut fields: Fields,
    ) -> Result<Instruction> {
        let (header, signature) = (self.header, self.ty(&mut fields)?);
        ensure!(signature.is_function(), "a call of the bitcode lacks a function type");
        let callee_type = header.module.types.signature(signature);
        self.push_typed(&mut fields)?;
        let first_argument = self.function.operands.len();
        for &parameter in &callee_type.parameters {
            let argument = match parameter {
                Type::METADATA => self.metadata_argument(&mut fields)?,
                Type::LABEL => self.block(fields.next()?)?,
                _ => self.value(&mut fields)?,
            };
            self.function.operands.push(argument);
        }
        while !fields.is_empty() {
            self.push_typed(&mut fields)?;
        }
        let mut site = CallSite {
            signature,
            attributes: pick(&header.attribute_lists, attributes, "attribute list")?,
            convention: CallingConvention(convention as u16 & 0x3ff),
            argument_count: (self.function.operands.len() - first_argument) as u32,
            bundles: Span::default(),
        };
        if !self.bundles.is_empty() {
            site.bundles = Span::extend(&mut self.function.bundles, self.bundles.drain(..));
            self.function.operands.append(&mut self.bundle_operands);
        }
        self.function.call_sites.push(site);
        Ok(self.instruction(opcode, callee_type.result).with_call_site(self.function.call_sites.len() as u32 - 1))
    }

    pub(super) fn bundle(&mut self, mut fields: Fields) -> Result<()> {
        const METADATA_FOLLOWS: u64 = 1 << 31;
        let tag = pick(&self.header.bundle_tags, fields.next()?, "bundle tag")?;
        let start = self.bundle_operands.len();
        while let Some(&first) = fields.0.first() {
            let operand = if first == METADATA_FOLLOWS {
                fields.next()?;
                self.metadata_argument(&mut fields)?
            } else {
                self.typed(&mut fields)?.value
            };
            self.bundle_operands.push(operand);
        }
        self.bundles.push(Bundle { tag, operand_count: (self.bundle_operands.len() - start) as u32 });
        Ok(())
    }

    /// Such an argument counts back from the next value's id, though it leads to the id of metadata.
    fn metadata_argument(&mut self, fields: &mut Fields) -> Result<Value> {
        let operand = self.metadata_operand(self.absolute(fields.next()?))?;
        let operands = &mut self.function.notes.metadata_operands;
        operands.push(operand);
        Ok(Value::metadata(operands.len() as u32 - 1))
    }
}
