//! Parses `call`, `invoke` and `callbr`.

use lowr_ir::{Bundle, CallSite, CallingConvention, Instruction, Opcode, Result, Span, Type};

use super::lexer::Token;
use super::parser::Parser;
use crate::upgrade::words;

/// LLVM's number for `riscv_vls_cc(32)`. Each doubling of the length adds one.
const FIRST_RISCV_VLS_CONVENTION: u16 = 112;
const LAST_CONVENTION: u16 = 1023;

impl Parser<'_, '_> {
    pub fn call(&mut self, mut new: Instruction) -> Result<Instruction> {
        let convention = self.convention()?;
        let result_attributes = self.parameter_attributes()?;
        let callee_type = self.code_pointer()?;
        let (written, written_type) = (self.lexer.position, self.ty()?);
        self.operand_of(callee_type)?;

        let (start, first_argument) = (self.types.stack.len(), self.function.operands.len());
        self.types.stack.push(written_type);
        self.attributes.start_list(result_attributes);
        // A `musttail` call forwards its caller's variable arguments with a final `...`.
        self.variadic_list(Self::call_argument)?;
        let argument_count = (self.function.operands.len() - first_argument) as u32;
        let signature = if written_type.is_function() {
            self.types.stack.truncate(start);
            new.ty = self.module.types.signature(written_type).result;
            written_type
        } else {
            new.ty = written_type;
            self.pop_function(start, false)
        };

        let function_attributes = self.function_attributes()?;
        let attributes = self.finish_attribute_list(function_attributes);
        let first_bundle = self.function.bundles.len();
        if self.at(b'[') {
            self.list(b"[]", Self::bundle)?;
        }
        let bundles = Span::since(first_bundle, &self.function.bundles);
        self.call_targets(new.opcode)?;
        let mut site = CallSite { signature, attributes, convention, argument_count, bundles };
        if self.types.pointee.is_some_and(|(_, end)| end > written) {
            self.typed_call(&mut site, self.function.operands[first_argument - 1], written)?;
            new.ty = self.module.types.signature(site.signature).result;
        }
        self.function.call_sites.push(site);
        Ok(new.with_call_site(self.function.call_sites.len() as u32 - 1))
    }

    pub fn convention(&mut self) -> Result<CallingConvention> {
        let number = match self.word() {
            [b'c', b'c', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => {
                self.lexer.seek(self.lexer.position + 2);
                self.number()?
            }
            b"riscv_vls_cc" => {
                self.lexer.advance();
                let bits: u32 = if self.at(b'(') { self.parenthesised(Self::number)? } else { 128 };
                FIRST_RISCV_VLS_CONVENTION + (bits / 32).trailing_zeros() as u16
            }
            _ => {
                let look_up = |word: &[u8]| CallingConvention::from_name(word).or_else(|| words::convention(word));
                return Ok(self.keyword(look_up).unwrap_or_default());
            }
        };
        lowr_ir::ensure!(number <= LAST_CONVENTION, "a calling convention's number is at most {LAST_CONVENTION}");
        Ok(CallingConvention(number))
    }

    fn call_argument(&mut self) -> Result<()> {
        let ty = self.ty()?;
        self.types.stack.push(ty);
        let attributes = self.parameter_attributes()?;
        self.attributes.add_parameter(attributes);
        self.operand_or_metadata_of(ty)
    }

    pub fn operand_or_metadata(&mut self) -> Result<()> {
        let ty = self.ty()?;
        self.operand_or_metadata_of(ty)
    }

    #[inline]
    fn operand_or_metadata_of(&mut self, ty: Type) -> Result<()> {
        if ty != Type::METADATA {
            return self.operand_of(ty);
        }
        let operand = self.metadata_operand()?;
        self.function.operands.push(operand);
        Ok(())
    }

    fn bundle(&mut self) -> Result<()> {
        if self.lexer.token != Token::String {
            return Err(self.expected("the tag of an operand bundle"));
        }
        let (tag, start) = (self.interned_word(), self.function.operands.len());
        self.list(b"()", Self::operand_or_metadata)?;
        self.function.bundles.push(Bundle { tag, operand_count: (self.function.operands.len() - start) as u32 });
        Ok(())
    }

    fn call_targets(&mut self, opcode: Opcode) -> Result<()> {
        if opcode == Opcode::Call {
            return Ok(());
        }
        self.expect_word("to")?;
        self.label()?;
        if opcode == Opcode::CallBr {
            return self.list(b"[]", Self::label);
        }
        self.expect_word("unwind")?;
        self.label()
    }
}
