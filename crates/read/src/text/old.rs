//! The grammar that LLVM 22 no longer has. The rest of the parser comes here only when today's does not fit.
//!
//! Old text writes every operand with its typed pointer, so what an instruction leaves unsaid is always the pointee
//! of the type that was parsed last.

use lowr_ir::{Attribute, AttributeKind, CallSite, Global, GlobalKind, Linkage, Result, Type, Value, View, Visibility};

use super::lexer::{Lexer, Token};
use super::parser::{Parser, Purpose};
use crate::upgrade::constants::across_address_spaces;
use crate::upgrade::{attributes, words};

/// How much text may lie between a typed pointer and what needs its pointee: a `>`, or a parameter's attributes.
const POINTEE_REACH: usize = 256;

impl<'a> Parser<'_, 'a> {
    /// What the type just parsed points to, if it was written as a typed pointer or a vector of them.
    #[cold]
    pub fn pointee(&self) -> Option<Type> {
        let (pointee, end) = self.types.pointee?;
        let between = self.input.get(end..self.lexer.position).filter(|it| it.len() < POINTEE_REACH)?;
        (!between.contains(&b',') && memchr::memmem::find(between, b"ptr").is_none()).then_some(pointee)
    }

    /// The type that a `load` or `getelementptr` did not state before LLVM 3.7, when no comma follows `written`.
    #[cold]
    pub fn implied_type(&self, written: Type) -> Result<Type> {
        self.pointee().filter(|_| written.scalar().is_ptr()).ok_or_else(|| self.expected("','"))
    }

    /// `byval`, `sret` or `inalloca` without a type.
    #[cold]
    pub fn untyped_attribute(&self, kind: AttributeKind) -> Result<Attribute> {
        Ok(Attribute::Type(kind, self.pointee().ok_or_else(|| self.expected("'('"))?))
    }

    /// Whether the first `load` or `getelementptr` of the module lacks its type. `None` if there is neither.
    fn is_before_3_7(&self) -> Option<bool> {
        *self.names.is_before_3_7.get_or_init(|| {
            let mut scout = Parser::new(self.input, self.module, self.names, Purpose::Surveying);
            scout.lexer.seek(0);
            while !matches!(scout.word(), b"load" | b"getelementptr") {
                (scout.lexer.token != Token::End).then(|| scout.lexer.advance())?;
            }
            scout.lexer.advance();
            while matches!(scout.word(), b"atomic" | b"volatile" | b"inbounds") || scout.at(b'(') {
                scout.lexer.advance();
            }
            Some(scout.ty().is_ok() && !scout.at(b','))
        })
    }

    /// Completes a call that has typed pointers in it. `written` is where its type is.
    #[cold]
    pub fn typed_call(&mut self, site: &mut CallSite, callee: Value, written: usize) -> Result<()> {
        let (end, mut pointees) = (self.lexer, Vec::new());
        self.lexer.seek(written);
        let is_pointer = self.ty()?.is_ptr();
        if let Some(function) = self.pointee().filter(|&it| is_pointer && self.is_callee_type(it, site, callee)) {
            site.signature = function;
        }
        if attributes::wants_element_types(View::new(self.module, &self.function), callee) {
            self.skip_to_arguments();
            while self.eat(b'(') || self.eat(b',') {
                pointees.push(self.ty().ok().and_then(|_| self.pointee()));
                self.skip_to_next_argument()?;
            }
            let view = View::new(self.module, &self.function);
            attributes::add_element_types(view, callee, site, |index| *pointees.get(index)?);
        }
        self.lexer = end;
        Ok(())
    }

    /// Before LLVM 3.7, a pointer to a function after `call` was the callee's type. Since then it is the result's.
    fn is_callee_type(&self, pointee: Type, site: &CallSite, callee: Value) -> bool {
        if !pointee.is_function() {
            return false;
        }
        let (written, given) = (self.module.types.signature(pointee), self.module.types.signature(site.signature));
        let fits = given.parameters.starts_with(&written.parameters)
            && (written.variadic || given.parameters.len() == written.parameters.len());
        let declared = callee.as_global().map(|id| self.module[id].value_type);
        fits && (declared == Some(pointee) || declared != Some(site.signature) && self.is_before_3_7() != Some(false))
    }

    /// From a callee that is a name or inline assembly.
    fn skip_to_arguments(&mut self) {
        while !self.at(b'(') && self.lexer.token != Token::End {
            self.lexer.advance();
        }
    }

    pub fn skip_to_next_argument(&mut self) -> Result<()> {
        while !self.at(b',') && !self.at(b')') && self.lexer.token != Token::End {
            match self.lexer.token {
                Token::Symbol(b'(' | b'[' | b'{' | b'<') => self.skip_brackets()?,
                _ => self.lexer.advance(),
            }
        }
        Ok(())
    }

    /// Before LLVM 3.7, each `landingpad` named the personality.
    #[cold]
    pub fn pad_personality(&mut self) -> Result<()> {
        self.lexer.advance();
        self.personality = Some(self.typed_constant()?.0);
        Ok(())
    }

    /// What follows `alias` before LLVM 3.8: perhaps a linkage, and then only the aliasee.
    #[cold]
    pub fn old_alias(&mut self, global: &mut Global<'a>, start: Lexer<'a>) -> Result<()> {
        self.lexer = start;
        if let Some(linkage) = self.keyword(|word| Linkage::from_name(word).or_else(|| words::linkage(word))) {
            global.linkage = linkage;
            global.dso_local |= linkage.is_local();
        }
        let start = self.lexer;
        let states_type = self.ty().is_ok();
        let stated = self.pointee();
        self.lexer = start;
        let target;
        (target, global.pointer_type) = self.aliasee()?;
        // An expression's type is the last thing in a cast. That of an address takes more than it is worth.
        let is_cast = start.text != b"getelementptr";
        let cast = self.types.pointee.filter(|it| is_cast && it.1 > start.position).map(|it| it.0);
        global.value_type = if states_type { stated } else { cast }.unwrap_or(Type::I8);
        global.kind = GlobalKind::Alias(target);
        Ok(())
    }

    /// Before LLVM 3.5, a local symbol could have a visibility, which meant nothing.
    pub fn check_visibility(&self, global: &mut Global) {
        if global.visibility != Visibility::Default && global.linkage.is_local() && self.is_before_3_7() == Some(true) {
            global.visibility = Visibility::Default;
        }
    }

    /// A constant `bitcast` of a pointer. Those within an address space are nothing once pointers are opaque.
    pub fn pointer_cast(&mut self, operand: Value, from: Type, to: Type) -> Option<Value> {
        if from == to { Some(operand) } else { across_address_spaces(&mut self.function.constants, operand, from, to) }
    }
}
