//! Labels, variables, and the directives that say what a symbol is.

use super::expression::decimal;
use super::{Statement, Value};
use crate::object::Declaration;
use crate::{Binding, Directives, Label, Result, Section, SectionKind, Symbol, SymbolKind, Visibility, refuse};

impl Statement<'_> {
    /// A new symbol for the place where the next byte goes. Its name is the same in each pass.
    pub fn here(&mut self) -> Symbol {
        let (fragment, pass) = (self.assembler.fragment, &mut self.assembler.pass);
        pass.mark_count += 1;
        let symbol =
            self.stream.named(format!(".Lhere{fragment}_{}_{}", pass.statement_count, pass.mark_count).as_bytes());
        self.stream.define(symbol);
        self.stream.declare(symbol, Declaration::Label);
        symbol
    }

    pub(super) fn value_of(&mut self, name: &[u8]) -> Value {
        if let Some(&label) = self.assembler.pass.bound.get(name) {
            return Symbol::from(label).into();
        }
        let symbol = self.stream.named(name);
        let value = self.assembler.variable(name, self.stream).or_else(|| self.assembler.foresight.variable(symbol));
        // The linker may bind an exported name to something other than what it is set to here.
        value
            .filter(|it| it.as_address().is_none() || !self.assembler.foresight.is_exported(symbol))
            .unwrap_or(symbol.into())
    }

    pub(super) fn is_defined(&mut self, name: &[u8]) -> bool {
        let labels = [&self.assembler.pass.definitions.labels, &self.assembler.inherited.labels];
        labels.iter().any(|labels| labels.contains(name)) || self.assembler.variable(name, self.stream).is_some()
    }

    pub(super) fn label_of(&mut self, symbol: Symbol) -> Label {
        match symbol {
            Symbol::Label(label) => label,
            _ => *self.assembler.pass.labels.entry(symbol).or_insert_with(|| self.stream.labels(1)),
        }
    }

    /// The latest definition of a numeric label, or the next one.
    pub(super) fn numeric_label(&mut self, number: u64, is_next: bool) -> Result<Symbol> {
        let instance = self.assembler.pass.instances.get(&number).unwrap_or(&0) + u32::from(is_next);
        if instance == 0 {
            refuse!("no label {number} comes before this");
        }
        let symbol = self.stream.named(format!(".L{number}_{instance}_{}", self.assembler.fragment).as_bytes());
        if is_next {
            self.assembler.pass.awaited.insert(number, self.assembler.pass.tag);
        }
        Ok(symbol)
    }

    pub(super) fn define_label(&mut self, name: &[u8]) -> Result<()> {
        let symbol = match decimal(name) {
            Some(number) => {
                *self.assembler.pass.instances.entry(number).or_default() += 1;
                self.assembler.pass.awaited.remove(&number);
                self.numeric_label(number, false)?
            }
            None => self.new_symbol(name)?,
        };
        let label = self.label_of(symbol);
        self.stream.define(label.into());
        self.stream.define(symbol);
        self.stream.declare(symbol, Declaration::Label);
        if matches!(self.stream.section().kind, SectionKind::ThreadData | SectionKind::ThreadZeroes) {
            self.stream.declare(symbol, Declaration::Kind(SymbolKind::ThreadLocal));
        }
        Ok(())
    }

    fn new_symbol(&mut self, name: &[u8]) -> Result<Symbol> {
        self.expect_undefined(name)?;
        self.assembler.pass.definitions.labels.insert(name.into());
        Ok(self.stream.named(name))
    }

    fn expect_undefined(&mut self, name: &[u8]) -> Result<()> {
        if self.is_defined(name) {
            refuse!("the symbol '{}' is defined twice", name.escape_ascii());
        }
        Ok(())
    }

    /// Reads a value for a variable.
    pub(super) fn assign(&mut self, name: &[u8]) -> Result<()> {
        if name == b"." {
            return self.advance_to();
        }
        if self.assembler.variable(name, self.stream).is_none() {
            self.expect_undefined(name)?;
        }
        let value = self.expression()?;
        self.assembler.set_variable(name, value, self.stream)
    }

    pub(super) fn symbol_directive(&mut self, directive: &str) -> Result<bool> {
        match directive {
            ".globl" | ".global" => self.declare_each(Declaration::Binding(Binding::Global)),
            ".weak" => self.declare_each(Declaration::Binding(Binding::Weak)),
            ".local" => self.declare_each(Declaration::Binding(Binding::Local)),
            ".hidden" | ".internal" => self.declare_each(Declaration::Visibility(Visibility::Hidden)),
            ".protected" => self.declare_each(Declaration::Visibility(Visibility::Protected)),
            ".type" => self.declare_first(Self::kind),
            ".size" => self.declare_first(Self::size),
            ".symver" => self.declare_first(Self::version),
            ".comm" | ".common" | ".lcomm" => self.common(directive == ".lcomm"),
            ".set" | ".equ" | ".equiv" => {
                let name = self.name()?;
                if directive == ".equiv" {
                    self.expect_undefined(&name)?;
                }
                self.expect(",").and_then(|()| self.assign(&name))
            }
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    fn symbol(&mut self) -> Result<Symbol> {
        self.name().map(|name| self.stream.named(&name))
    }

    fn declare_each(&mut self, declaration: Declaration) -> Result<()> {
        self.list(|statement| {
            let symbol = statement.symbol()?;
            if let Declaration::Binding(Binding::Local) = declaration {
                statement.assembler.pass.locals.insert(symbol);
            }
            statement.stream.declare(symbol, declaration);
            Ok(())
        })
    }

    /// For a directive whose first operand is the symbol that the rest is about.
    fn declare_first(&mut self, rest: fn(&mut Self) -> Result<Declaration>) -> Result<()> {
        let symbol = self.symbol()?;
        self.eat(",");
        rest(self).map(|declaration| self.stream.declare(symbol, declaration))
    }

    fn kind(&mut self) -> Result<Declaration> {
        Ok(Declaration::Kind(match &*self.type_name()? {
            b"function" | b"STT_FUNC" => SymbolKind::Function,
            b"object" | b"STT_OBJECT" | b"common" => SymbolKind::Object,
            b"tls_object" | b"STT_TLS" => SymbolKind::ThreadLocal,
            b"gnu_indirect_function" | b"STT_GNU_IFUNC" => SymbolKind::IndirectFunction,
            b"notype" | b"STT_NOTYPE" => SymbolKind::Unknown,
            other => refuse!("the symbol type '{}' is not supported", other.escape_ascii()),
        }))
    }

    /// The type of a symbol or a section, in any of its spellings.
    pub(super) fn type_name(&mut self) -> Result<Vec<u8>> {
        let _ = self.eat("@") || self.eat("%");
        self.loose_name().map(Vec::from)
    }

    fn size(&mut self) -> Result<Declaration> {
        match u64::try_from(self.number()?) {
            Ok(size) => Ok(Declaration::Size(size)),
            Err(_) => refuse!("the size is negative"),
        }
    }

    fn version(&mut self) -> Result<Declaration> {
        let name = self.loose_name()?;
        let Some(at) = name.iter().position(|&byte| byte == b'@') else {
            refuse!("the name lacks an '@' and a version")
        };
        if self.eat(", remove") || name[at..].starts_with(b"@@@") {
            refuse!("a version that replaces its symbol is not supported");
        }
        Ok(Declaration::Version(self.stream.named(&name)))
    }

    fn common(&mut self, is_local: bool) -> Result<()> {
        let name = self.name()?;
        let (size, align) = (self.further_number()?.unwrap_or(-1), self.further_number()?.unwrap_or(1));
        let (Ok(size), align_log2) = (u64::try_from(size), super::data::logarithm(align)?) else {
            refuse!("the size is missing or negative");
        };
        let symbol = self.stream.named(&name);
        self.stream.declare(symbol, Declaration::Kind(SymbolKind::Object));
        if !is_local && !self.assembler.pass.locals.contains(&symbol) {
            return self
                .new_symbol(&name)
                .map(|_| self.stream.declare(symbol, Declaration::Common { size, align_log2 }));
        }
        self.stream.declare(symbol, Declaration::Size(size));
        self.within(Section::new(".bss", SectionKind::Zeroes), |statement| {
            statement.pad(align_log2, None, u32::MAX)?;
            statement.define_label(&name)?;
            statement.repeat(size as i64, &[0])
        })
    }
}
