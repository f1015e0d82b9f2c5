//! Parses variables, aliases, ifuncs and the headers of functions.

use lowr_ir::attributes::AttributeSetId;
use lowr_ir::{
    AttributeKind, AttributeListId, CodeModel, DllStorage, FunctionHeader, Global, GlobalKind, Linkage, Name, Result,
    Sanitizer, TlsModel, Type, UnnamedAddr, Variable, Visibility,
};

use super::body::Body;
use super::lexer::Token;
use super::parser::Parser;
use super::scan::Entity;
use super::scope::Key;
use crate::upgrade::words;

impl<'a> Parser<'_, 'a> {
    pub fn global_entity(&mut self, entity: &Entity) -> Result<(Global<'a>, Option<Body>)> {
        let mut global = Global::new(Name::default(), GlobalKind::Variable(Variable::default()), Type::VOID);
        global.position = Some(self.position());
        if self.eat_word("declare") {
            while self.lexer.token == Token::MetadataName {
                global.attachments.push(self.attachment()?);
            }
            self.function_header(&mut global, false)?;
        } else if self.eat_word("define") {
            let parameters = self.function_header(&mut global, true)?;
            return Ok((global, Some(self.skip_body(parameters, entity)?)));
        } else {
            if self.lexer.token != Token::Word {
                global.name = self.global_name()?;
                self.expect(b'=')?;
            }
            self.data(&mut global)?;
            self.check_visibility(&mut global);
        }
        Ok((global, None))
    }

    fn global_name(&mut self) -> Result<Name<'a>> {
        let key = self.defined_name(Token::Global, Token::GlobalNumber);
        key.map(Key::into_name).ok_or_else(|| self.expected("the name of a global"))
    }

    /// The linkage and the words after it. Says whether the linkage was written.
    fn linkage_and_visibility(&mut self, global: &mut Global) -> bool {
        let linkage = self.keyword(|word| Linkage::from_name(word).or_else(|| words::linkage(word)));
        global.linkage = linkage.unwrap_or(Linkage::External);
        let dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        global.visibility = self.keyword(Visibility::from_name).unwrap_or(Visibility::Default);
        let is_hidden = global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
        global.dso_local = dso_local || global.linkage.is_local() || is_hidden;
        if let Some(storage) = self.keyword(DllStorage::from_name) {
            global.rare_mut().dll_storage = Some(storage);
        }
        // Before LLVM 3.5, `dllimport` was a linkage itself.
        linkage.is_some() || global.rare.as_ref().is_some_and(|rare| rare.dll_storage == Some(DllStorage::Import))
    }

    /// All that is written `@name = ...`.
    fn data(&mut self, global: &mut Global<'a>) -> Result<()> {
        let has_linkage = self.linkage_and_visibility(global);
        if self.eat_word("thread_local") {
            let model =
                |parser: &mut Self| parser.expect_keyword("a model of thread-local storage", TlsModel::from_name);
            global.thread_local =
                Some(if self.at(b'(') { self.parenthesised(model)? } else { TlsModel::GeneralDynamic });
        }
        global.unnamed_addr = self.keyword(UnnamedAddr::from_name);
        if let word @ (b"alias" | b"ifunc") = self.word() {
            self.lexer.advance();
            let (start, value_type) = (self.lexer, self.ty());
            if word == b"alias" && !self.at(b',') {
                self.old_alias(global, start)?;
                return self.properties(global);
            }
            global.value_type = value_type?;
            self.expect(b',')?;
            let target;
            (target, global.pointer_type) = self.aliasee()?;
            global.kind = if word == b"alias" { GlobalKind::Alias(target) } else { GlobalKind::IFunc(target) };
            return self.properties(global);
        }
        let is_declaration = has_linkage && matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
        self.variable(global, is_declaration)
    }

    fn variable(&mut self, global: &mut Global<'a>, is_declaration: bool) -> Result<()> {
        global.pointer_type = self.address_space()?.unwrap_or(Type::PTR);
        // It stood here before LLVM 3.5.
        global.unnamed_addr = global.unnamed_addr.or_else(|| self.keyword(UnnamedAddr::from_name));
        let externally_initialised = self.eat_word("externally_initialized");
        let is_constant = self.eat_word("constant");
        if !is_constant && !self.eat_word("global") {
            return Err(self.expected("'global', 'constant', 'alias' or 'ifunc'"));
        }
        global.value_type = self.ty()?;
        let initialiser = if is_declaration { None } else { Some(self.constant(global.value_type)?) };
        self.properties(global)?;
        let set = self.function_attributes()?;
        let mut attributes = AttributeListId::default();
        if set != AttributeSetId::default() {
            self.attributes.start_list(AttributeSetId::default());
            attributes = self.finish_attribute_list(set);
        }
        global.kind = GlobalKind::Variable(Variable { initialiser, is_constant, externally_initialised, attributes });
        Ok(())
    }

    /// What follows a variable or an alias, each part after a comma.
    fn properties(&mut self, global: &mut Global<'a>) -> Result<()> {
        while self.eat(b',') {
            if self.lexer.token == Token::MetadataName {
                global.attachments.push(self.attachment()?);
            } else if let Some(sanitizer) = self.keyword(Sanitizer::from_name) {
                global.rare_mut().sanitizers.push(sanitizer);
            } else if self.eat_word("code_model") {
                let model = CodeModel::from_name(self.lexer.text).filter(|_| self.lexer.token == Token::String);
                global.rare_mut().code_model = Some(model.ok_or_else(|| self.expected("a code model"))?);
                self.lexer.advance();
            } else if !self.placement(global)? {
                return Err(self.expected("a property of a global, such as 'align'"));
            }
        }
        Ok(())
    }

    /// One of the properties that functions and variables share, if there is one.
    fn placement(&mut self, global: &mut Global<'a>) -> Result<bool> {
        if self.eat_word("align") {
            global.align = Some(self.alignment()?);
        } else if self.eat_word("section") {
            global.rare_mut().section = self.string()?;
        } else if self.eat_word("partition") {
            global.rare_mut().partition = self.string()?;
        } else if self.word() == b"comdat" {
            global.comdat = Some(self.comdat_reference(&global.name)?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn comdat_reference(&mut self, own_name: &[u8]) -> Result<u32> {
        let position = self.take(self.position());
        // LLVM 3.5 had no parentheses.
        if self.lexer.token == Token::Comdat && self.lexer.peek().token != Token::Symbol(b'=') {
            return self.comdat_name();
        } else if !self.at(b'(') {
            let undefined = || format!("use of undefined comdat '${}'", String::from_utf8_lossy(own_name));
            let comdat = self.names.comdats.get(&Key::Named(own_name.into()));
            return comdat.ok_or_else(|| lowr_ir::Error::new(undefined()).at(position));
        }
        self.parenthesised(Self::comdat_name)
    }

    fn comdat_name(&mut self) -> Result<u32> {
        if self.lexer.token != Token::Comdat {
            return Err(self.expected("the name of a comdat"));
        }
        let comdat = self.names.comdats.get(&Key::of(&self.lexer)).ok_or_else(|| self.undefined("comdat"))?;
        Ok(self.take(comdat))
    }

    /// Gives the position of the parameters.
    fn function_header(&mut self, global: &mut Global<'a>, has_body: bool) -> Result<u32> {
        self.linkage_and_visibility(global);
        let mut header = FunctionHeader { has_body, convention: self.convention()?, ..FunctionHeader::default() };
        let result_attributes = self.parameter_attributes()?;
        self.attributes.start_list(result_attributes);
        let (start, result) = (self.types.stack.len(), self.ty()?);
        self.types.stack.push(result);
        global.name = self.global_name()?;
        let parameters = self.position();
        let variadic = self.variadic_list(Self::parameter)?;
        global.value_type = self.pop_function(start, variadic);
        global.unnamed_addr = self.keyword(UnnamedAddr::from_name);
        global.pointer_type = self.code_pointer()?;
        let attributes = self.function_attributes()?;
        header.attributes = self.finish_attribute_list(self.split_alignment(attributes, global));
        while self.placement(global)? {}
        if self.eat_word("gc") {
            global.rare_mut().gc = self.string()?;
        }
        if self.eat_word("prefix") {
            global.rare_mut().prefix = Some(self.typed_constant()?.0);
        }
        if self.eat_word("prologue") {
            global.rare_mut().prologue = Some(self.typed_constant()?.0);
        }
        if self.eat_word("personality") {
            header.personality = Some(self.typed_constant()?.0);
        }
        global.kind = GlobalKind::Function(header);
        self.check_visibility(global);
        Ok(parameters)
    }

    /// Text may give a function's alignment among its attributes. Moves it to `global`, and gives the others.
    fn split_alignment(&self, id: AttributeSetId, global: &mut Global) -> AttributeSetId {
        let set = self.module.attributes.set(id);
        let Some(bytes) = set.int(AttributeKind::Align) else { return id };
        global.align = Some(lowr_ir::Align::new(bytes));
        let others = set.iter().filter(|attribute| attribute.kind() != Some(AttributeKind::Align));
        self.module.attributes.intern_set(others.cloned().collect())
    }

    fn parameter(&mut self) -> Result<()> {
        let ty = self.ty()?;
        self.types.stack.push(ty);
        let attributes = self.parameter_attributes()?;
        self.attributes.add_parameter(attributes);
        self.defined_name(Token::Local, Token::LocalNumber);
        Ok(())
    }

    fn skip_body(&mut self, parameters: u32, entity: &Entity) -> Result<Body> {
        let attachments = self.position();
        while self.lexer.token == Token::MetadataName {
            self.attachment()?;
        }
        let (open, after) = entity.last_braces;
        if self.lexer.position == open {
            self.lexer.seek(after);
        } else if self.at(b'{') {
            self.skip_brackets()?;
        } else {
            return Err(self.expected("'{'"));
        }
        Ok(Body { parameters, attachments, end: self.lexer.position as u32 })
    }
}
