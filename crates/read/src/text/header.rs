//! Builds a module from the entities that the scan found, one kind after another.

use std::mem;

use lowr_ir::{Comdat, ComdatSelection, Module, NamedMetadata, Result, Type};

use super::body::Body;
use super::constants::BlockAddress;
use super::lexer::{Lexer, Token};
use super::parser::{Parser, Purpose};
use super::scan::{Entity, EntityKind, Names, defined_twice};
use super::scope::Key;
use crate::upgrade::words;

pub struct Header<'a> {
    pub input: &'a [u8],
    pub module: Module<'a>,
    pub names: Names<'a>,
    /// One for each global that the text defines or declares.
    pub bodies: Vec<Option<Body>>,
}

impl<'a> Parser<'_, 'a> {
    /// Runs `parse` on an entity, which it must use up.
    fn entity<T>(&mut self, entity: &Entity, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.lexer.seek(entity.start);
        let value = parse(self).map_err(|error| error.at(entity.start as u32))?;
        if self.lexer.position == entity.end { Ok(value) } else { Err(self.expected_entity()) }
    }

    fn expected_entity(&self) -> lowr_ir::Error {
        self.expected("a definition or declaration of LLVM IR")
    }

    /// Takes `name =` and `word`, and gives the name.
    fn definition_of(&mut self, word: &str) -> Result<Key<'a>> {
        let key = self.take(Key::of(&self.lexer));
        self.expect(b'=')?;
        self.expect_word(word)?;
        Ok(key)
    }

    fn named_metadata(&mut self) -> Result<NamedMetadata<'a>> {
        let (name, mut nodes) = (self.take(self.lexer.unescaped()), Vec::new());
        self.expect(b'=')?;
        self.expect(b'!')?;
        self.list(b"{}", |parser| parser.node_reference().map(|node| nodes.push(node)))?;
        Ok(NamedMetadata { name, nodes })
    }
}

impl<'a> Header<'a> {
    pub fn parser(&self, purpose: Purpose) -> Parser<'_, 'a> {
        Parser::new(self.input, &self.module, &self.names, purpose)
    }

    /// Fills the module. Gives the `blockaddress` constants in it, which cannot be resolved until then.
    pub fn parse(&mut self, entities: &[Entity]) -> Result<Vec<BlockAddress<'a>>> {
        let of_kind = |kind| entities.iter().filter(move |entity| entity.kind == kind);
        of_kind(EntityKind::Setting).try_for_each(|entity| self.setting(entity))?;
        self.types(of_kind(EntityKind::Type))?;
        of_kind(EntityKind::Comdat).try_for_each(|entity| self.comdat(entity))?;
        of_kind(EntityKind::AttributeGroup).try_for_each(|entity| self.attribute_group(entity))?;
        for entity in of_kind(EntityKind::NamedMetadata) {
            let named = self.parser(Purpose::Surveying).entity(entity, Parser::named_metadata)?;
            self.module.named_metadata.push(named);
        }
        self.globals(of_kind(EntityKind::Global))
    }

    fn setting(&mut self, entity: &Entity) -> Result<()> {
        let (name, text) = self.parser(Purpose::Surveying).entity(entity, |parser| {
            let is_target = parser.eat_word("target");
            let name = match parser.word() {
                b"triple" | b"datalayout" if is_target => parser.take(parser.word()),
                _ if is_target => return Err(parser.expected("'triple' or 'datalayout'")),
                b"source_filename" | b"module" => parser.take(parser.word()),
                _ => return Err(parser.expected_entity()),
            };
            if name == b"module" {
                parser.expect_word("asm")?
            } else {
                parser.expect(b'=')?
            };
            Ok((name, parser.string()?))
        })?;
        match name {
            b"triple" => self.module.triple = text,
            b"datalayout" => self.module.set_data_layout(text).map_err(|error| error.at(entity.start as u32))?,
            b"source_filename" => self.module.source_filename = text,
            _ => self.module.asm.extend(text.iter().chain((!text.ends_with(b"\n")).then_some(&b'\n'))),
        }
        Ok(())
    }

    fn name_type(&mut self, entity: &Entity, ty: Type) -> Result<()> {
        let name = Lexer::new(self.input, entity.start);
        if self.names.types.insert(Key::of(&name), ty) { Ok(()) } else { Err(defined_twice(&name)) }
    }

    /// Structs are named first, as any type may refer to them. Other names must be defined before they are used.
    fn types<'e>(&mut self, entities: impl Iterator<Item = &'e Entity>) -> Result<()> {
        let (mut structs, mut aliases) = (Vec::new(), Vec::new());
        for entity in entities {
            let name = Lexer::new(self.input, entity.start);
            let body = name.peek().peek().peek();
            let is_struct = body.spelling() == b"{" || body.spelling() == b"<" && body.peek().spelling() == b"{";
            let is_pointer = self.input.get(entity.last_braces.1) == Some(&b'*');
            if body.spelling() == b"opaque" || is_struct && !is_pointer {
                let ty = self.module.types.named_struct(&Key::of(&name).into_name());
                self.name_type(entity, ty)?;
                structs.push((entity, ty));
            } else {
                aliases.push(entity);
            }
        }
        for entity in aliases {
            let alias = |parser: &mut Parser| parser.definition_of("type").map(drop).and_then(|()| parser.ty());
            let mut parser = self.parser(Purpose::Surveying);
            let ty = parser.entity(entity, alias)?;
            if let Some(pointee) = parser.pointee() {
                self.names.pointees.insert(Key::of(&Lexer::new(self.input, entity.start)), pointee);
            }
            self.name_type(entity, ty)?;
        }
        let mut parser = self.parser(Purpose::Surveying);
        structs.into_iter().try_for_each(|(entity, ty)| {
            parser.entity(entity, |parser| {
                parser.definition_of("type")?;
                if !parser.eat_word("opaque") {
                    let packed = parser.push_fields()?;
                    parser.module.types.define(ty, &parser.types.stack, packed);
                    parser.types.stack.clear();
                }
                Ok(())
            })
        })
    }

    fn comdat(&mut self, entity: &Entity) -> Result<()> {
        let (key, selection) = self.parser(Purpose::Surveying).entity(entity, |parser| {
            let key = parser.definition_of("comdat")?;
            Ok((
                key,
                parser.expect_keyword("a kind of comdat, such as 'any'", |word| {
                    ComdatSelection::from_name(word).or_else(|| words::comdat_selection(word))
                })?,
            ))
        })?;
        if !self.names.comdats.insert(key.clone(), self.module.comdats.len() as u32) {
            return Err(defined_twice(&Lexer::new(self.input, entity.start)));
        }
        self.module.comdats.push(Comdat { name: key.into_name(), selection });
        Ok(())
    }

    fn attribute_group(&mut self, entity: &Entity) -> Result<()> {
        let (name, set) = self.parser(Purpose::Surveying).entity(entity, |parser| {
            parser.expect_word("attributes")?;
            if parser.lexer.token != Token::AttributeGroup {
                return Err(parser.expected("the number of an attribute group, such as '#0'"));
            }
            let name = parser.take(parser.lexer);
            parser.expect(b'=')?;
            parser.expect(b'{')?;
            let set = parser.function_attributes()?;
            if parser.eat(b'}') { Ok((name, set)) } else { Err(parser.expected("an attribute or '}'")) }
        })?;
        if self.names.attribute_groups.insert(name.number, set) { Ok(()) } else { Err(defined_twice(&name)) }
    }

    fn globals<'e>(&mut self, entities: impl Iterator<Item = &'e Entity>) -> Result<Vec<BlockAddress<'a>>> {
        let (constants, mut globals) = (mem::take(&mut self.module.constants), Vec::new());
        let mut parser = Parser::new(self.input, &self.module, &self.names, Purpose::Surveying);
        parser.function.constants = constants;
        for entity in entities {
            let (global, body) = parser.entity(entity, |parser| parser.global_entity(entity))?;
            globals.push(global);
            self.bodies.push(body);
        }
        let Parser { function, block_addresses, .. } = parser;
        (self.module.constants, self.module.globals) = (function.constants, globals);
        Ok(block_addresses)
    }
}
