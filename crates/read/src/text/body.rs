//! Parses a function's body: its arguments, its blocks, and what surrounds each instruction.

use lowr_ir::limits::MAX_ITEMS;
use lowr_ir::{Block, Error, GlobalId, Instruction, InstructionId, Opcode, Result, Type};

use super::lexer::Token;
use super::parser::Parser;

/// Where the parts of a definition lie that are parsed with its body.
#[derive(Clone, Copy)]
pub struct Body {
    pub parameters: u32,
    /// The function's attachments, which the opening brace follows.
    pub attachments: u32,
    pub end: u32,
}

impl Parser<'_, '_> {
    /// Fills `self.function`, but for the blocks of its `blockaddress` constants.
    pub fn body(&mut self, global: GlobalId, body: Body) -> Result<()> {
        let Err(error) = self.whole_body(global, body).map_err(|error| error.at(self.position())) else {
            return Ok(());
        };
        // Before LLVM 9, `7:` was a name like any other, and took no number from the values.
        self.reset();
        self.locals.labels_are_names = true;
        let outcome = self.whole_body(global, body).map_err(|_| error);
        self.locals.labels_are_names = false;
        outcome
    }

    fn whole_body(&mut self, global: GlobalId, body: Body) -> Result<()> {
        self.function.reset(global);
        self.locals.clear();
        self.lexer.seek(body.parameters as usize);
        self.variadic_list(Self::argument)?;
        self.lexer.seek(body.attachments as usize);
        while self.lexer.token == Token::MetadataName {
            let attachment = self.attachment()?;
            self.function.notes.function_attachments.push(attachment);
        }
        self.expect(b'{')?;
        loop {
            self.block()?;
            // Only the order of use lists, which lowr does not have, can follow the last block.
            if self.at(b'}') || self.word() == b"uselistorder" {
                break;
            }
        }
        if self.function.instructions.len().max(self.function.constants.items.len()) >= MAX_ITEMS as usize {
            return Err(self.error(format!("a function is limited to {MAX_ITEMS} instructions and constants")));
        }
        self.resolve_forward_uses()
    }

    fn argument(&mut self) -> Result<()> {
        let position = self.position();
        let ty = self.ty()?;
        self.parameter_attributes()?;
        let id = self.function.push(Instruction::new(Opcode::Argument, ty, self.function.next_id().0), &[]);
        self.function.notes.positions.push(position);
        let name_position = self.position();
        let name = self.defined_name(Token::Local, Token::LocalNumber);
        self.define(name, id.into(), ty, name_position)
    }

    fn block(&mut self) -> Result<()> {
        let (position, start) = (self.position(), self.function.next_id());
        if self.locals.labels_are_names && self.lexer.token == Token::LabelNumber {
            self.lexer.token = Token::Label;
        }
        let label = self.defined_name(Token::Label, Token::LabelNumber);
        self.define(label, Block(self.function.blocks.len() as u32).into(), Type::LABEL, position)?;
        while !self.statement()?.is_terminator() {}
        self.function.close_block(start);
        Ok(())
    }

    /// An instruction with its debug records, name and attachments.
    #[inline]
    fn statement(&mut self) -> Result<Opcode> {
        while self.lexer.token == Token::Record {
            self.debug_record()?;
        }
        let (position, start) = (self.position(), self.function.operands.len());
        let name = self.defined_name(Token::Local, Token::LocalNumber);
        if name.is_some() {
            self.expect(b'=')?;
        }
        let instruction = self.instruction().map_err(|error| error.at(position))?;
        let id = self.function.push_since(instruction, start);
        self.function.notes.positions.push(position);
        if instruction.ty != Type::VOID {
            self.define(name, id.into(), instruction.ty, position)?;
        } else if name.is_some() {
            return Err(Error::new("an instruction without a result cannot have a name").at(position));
        }
        while std::mem::take(&mut self.took_comma) || self.eat(b',') {
            self.instruction_attachment(id)?;
        }
        Ok(instruction.opcode)
    }

    /// Takes a comma, and says whether it leads to another operand rather than to the attachments.
    #[inline]
    pub fn next_operand(&mut self) -> bool {
        self.eat(b',') && {
            self.took_comma = self.lexer.token == Token::MetadataName;
            !self.took_comma
        }
    }

    fn instruction_attachment(&mut self, id: InstructionId) -> Result<()> {
        if self.lexer.token == Token::MetadataName && self.lexer.text == b"dbg" {
            self.lexer.advance();
            let location = self.node_reference()?;
            let locations = &mut self.function.notes.locations;
            locations.resize(id.index(), None);
            locations.push(Some(location));
        } else {
            let attachment = self.attachment()?;
            self.function.notes.attachments.push((id.0, attachment));
        }
        Ok(())
    }
}
