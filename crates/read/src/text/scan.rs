//! The first pass: finds each top-level entity and what it defines, so that the parser meets no unknown name.
//!
//! Only the outermost tokens are lexed. Whatever lies in brackets, bodies included, is skipped with `memchr`.

use std::sync::OnceLock;

use lowr_ir::attributes::AttributeSetId;
use lowr_ir::limits::{MAX_ITEMS, MAX_NESTING};
use lowr_ir::{Error, GlobalId, Linkage, MetadataId, Result, Type};

use super::lexer::{Lexer, Token, comment_end, line_end, string_end};
use super::scope::{Key, Numbered, Scope};

/// What the names outside functions stand for.
#[derive(Default)]
pub struct Names<'a> {
    pub globals: Scope<'a, GlobalId>,
    pub types: Scope<'a, Type>,
    /// For the names that stand for typed pointers.
    pub pointees: Scope<'a, Type>,
    pub comdats: Scope<'a, u32>,
    pub attribute_groups: Numbered<AttributeSetId>,
    /// A node's id is the position of its text.
    pub metadata: Numbered<MetadataId>,
    /// Found out when old text is first ambiguous.
    pub is_before_3_7: OnceLock<Option<bool>>,
}

/// In the order that they are parsed in: each kind refers only to those before it, and to names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EntityKind {
    /// `target`, `source_filename` or `module asm`.
    Setting,
    Type,
    Comdat,
    AttributeGroup,
    Global,
    NamedMetadata,
    /// Numbered metadata, which is parsed on demand, and what means nothing to a code generator.
    Skipped,
}

#[derive(Clone, Copy, Debug)]
pub struct Entity {
    pub kind: EntityKind,
    pub start: usize,
    /// Where the next entity starts.
    pub end: usize,
    /// Where its last pair of braces opens, and where the token after that pair is.
    pub last_braces: (usize, usize),
}

#[derive(Default)]
pub struct Outline<'a> {
    pub entities: Vec<Entity>,
    /// With the globals and the metadata filled in.
    pub names: Names<'a>,
    /// Each place where a global's body mentions an intrinsic.
    pub intrinsic_uses: Vec<(GlobalId, usize)>,
    /// The globals that mention another through a typed pointer.
    pub typed_bodies: Vec<GlobalId>,
}

struct Scanner<'a> {
    input: &'a [u8],
    lexer: Lexer<'a>,
    outline: Outline<'a>,
    current: Entity,
    global_count: u32,
    /// Whether the next global to come up is the name of the function being scanned.
    awaits_name: bool,
    /// Whether the word that says what a named global is, such as `constant`, is yet to come.
    awaits_kind: bool,
    /// The number that the next global without a name gets.
    next_number: u64,
}

pub fn scan(input: &[u8], start: usize) -> Result<Outline<'_>> {
    let lexer = Lexer::new(input, start);
    // Whatever stands before the first entity is left for the parser to refuse.
    let current = Entity { kind: EntityKind::Setting, start: lexer.position, end: 0, last_braces: (0, 0) };
    let (outline, awaits_name, awaits_kind) = Default::default();
    let mut scanner =
        Scanner { input, lexer, outline, current, global_count: 0, awaits_name, awaits_kind, next_number: 0 };
    while scanner.lexer.token != Token::End {
        match scanner.step() {
            // This may not be IR at all, which the parser says better, as it starts with the settings.
            Err(_) if scanner.current.kind == EntityKind::Setting => break,
            outcome => outcome?,
        }
    }
    scanner.begin(EntityKind::Skipped, input.len());
    Ok(scanner.outline)
}

impl<'a> Scanner<'a> {
    fn begin(&mut self, kind: EntityKind, start: usize) {
        if self.current.kind != EntityKind::Skipped && self.current.start < start {
            self.outline.entities.push(Entity { end: start, ..self.current });
        }
        self.current = Entity { kind, start, end: 0, last_braces: (0, 0) };
        (self.awaits_name, self.awaits_kind) = (false, false);
    }

    fn step(&mut self) -> Result<()> {
        let first = self.lexer;
        if let Token::Symbol(b'(' | b'[' | b'{') = first.token {
            return self.brackets();
        }
        self.lexer.advance();
        match first.token {
            Token::Word => return self.keyword(&first),
            Token::Symbol(b'^') => self.begin(EntityKind::Skipped, first.position),
            Token::Global | Token::GlobalNumber if self.awaits_name => return self.name_global(&first),
            Token::UnclosedString | Token::UnclosedComment => return Err(never_closed(first.position)),
            _ if self.lexer.token == Token::Symbol(b'=') => return self.definition(&first),
            _ => {}
        }
        Ok(())
    }

    fn keyword(&mut self, word: &Lexer<'a>) -> Result<()> {
        match word.text {
            b"define" | b"declare" => {
                self.begin(EntityKind::Global, word.position);
                self.awaits_name = true;
            }
            b"attributes" => self.begin(EntityKind::AttributeGroup, word.position),
            b"target" if self.lexer.token == Token::Symbol(b'(') => {}
            b"target" | b"source_filename" | b"module" => self.begin(EntityKind::Setting, word.position),
            b"uselistorder" | b"uselistorder_bb" | b"deplibs" => self.begin(EntityKind::Skipped, word.position),
            b"global" | b"constant" | b"alias" | b"ifunc" if self.awaits_kind => self.awaits_kind = false,
            _ if !self.awaits_name && !self.awaits_kind && self.starts_unnamed_variable(word) => {
                self.begin(EntityKind::Global, word.position);
                self.awaits_kind = !matches!(word.text, b"global" | b"constant");
                return self.name_global(word);
            }
            _ => {}
        }
        Ok(())
    }

    /// Before LLVM 3.8, a variable needed no `@0 =`.
    fn starts_unnamed_variable(&self, word: &Lexer) -> bool {
        let starts_line = self.input[..word.position].last().is_none_or(|&byte| byte == b'\n');
        starts_line && (matches!(word.text, b"global" | b"constant") || Linkage::from_name(word.text).is_some())
    }

    /// At the `=` that follows `name`.
    fn definition(&mut self, name: &Lexer<'a>) -> Result<()> {
        match name.token {
            Token::Local | Token::LocalNumber => self.begin(EntityKind::Type, name.position),
            Token::Comdat => self.begin(EntityKind::Comdat, name.position),
            Token::MetadataName => self.begin(EntityKind::NamedMetadata, name.position),
            Token::Global | Token::GlobalNumber => {
                self.begin(EntityKind::Global, name.position);
                self.awaits_kind = true;
                self.name_global(name)?;
            }
            Token::MetadataNumber => {
                self.begin(EntityKind::Skipped, name.position);
                self.metadata(name.number, name.position)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn name_global(&mut self, name: &Lexer<'a>) -> Result<()> {
        self.awaits_name = false;
        let is_unnamed = name.token == Token::Word || name.token == Token::Global && name.text.is_empty();
        let key = if is_unnamed { Key::Numbered(self.next_number) } else { Key::of(name) };
        if let Key::Numbered(number) = key {
            self.next_number = number.saturating_add(1);
        }
        if !self.outline.names.globals.insert(key, GlobalId(self.global_count)) {
            return Err(defined_twice(name));
        }
        self.global_count += 1;
        if self.global_count >= MAX_ITEMS {
            return Err(Error::new(format!("a module is limited to {MAX_ITEMS} globals")).at(name.position as u32));
        }
        Ok(())
    }

    /// Notes the node that is being defined, and those on the lines after it. They can be most of a file.
    fn metadata(&mut self, mut number: u64, mut start: usize) -> Result<()> {
        let mut content = self.lexer.position + 1;
        loop {
            if !self.outline.names.metadata.insert(number, MetadataId(content as u32)) {
                return Err(defined_twice(&Lexer::new(self.input, start)));
            }
            let Some(line) = next_plain_line(self.input, content) else { break };
            let next = Lexer::new(self.input, line);
            let end = next.position + next.spelling().len();
            if next.token != Token::MetadataNumber || !self.input[end..].starts_with(b" =") {
                break;
            }
            (number, start, content) = (next.number, next.position, end + 2);
        }
        self.lexer.seek(content);
        Ok(())
    }

    fn brackets(&mut self) -> Result<()> {
        let (input, open) = (self.input, self.lexer.position);
        let owner = self.global_count.checked_sub(1).filter(|_| self.current.kind == EntityKind::Global);
        let end = skip_brackets(input, open, |at| {
            if input[at..].starts_with(b"@llvm.") || input[at..].starts_with(b"@\"llvm.") {
                self.outline.intrinsic_uses.extend(owner.map(|owner| (GlobalId(owner), at)));
            } else if input[..at].ends_with(b"* ") && self.outline.typed_bodies.last().map(|last| last.0) != owner {
                self.outline.typed_bodies.extend(owner.map(GlobalId));
            }
        })?;
        self.lexer.seek(end);
        if input[open] == b'{' {
            self.current.last_braces = (open, self.lexer.position);
        }
        // What follows is left for the parser to refuse, unless it starts an entity.
        if self.current.kind == EntityKind::Skipped && input[end..self.lexer.position].contains(&b'\n') {
            self.begin(EntityKind::Setting, self.lexer.position);
        }
        Ok(())
    }
}

/// Where the next line starts, if this one has no comment, leaves no string open, and can define nothing more.
#[inline]
fn next_plain_line(input: &[u8], position: usize) -> Option<usize> {
    let end = position + memchr::memchr(b'\n', &input[position..])?;
    if memchr::memchr2(b'=', b'@', &input[position..end]).is_some() {
        return None;
    }
    let mut position = position;
    while let Some(length) = memchr::memchr3(b'"', b';', b'/', &input[position..end]) {
        let at = position + length;
        position = string_end(&input[..end], at).filter(|_| input[at] == b'"')?;
    }
    Some(end + 1)
}

/// The position after the bracket that closes the one at `start`. Tells `on_global` of each `@` in between.
pub fn skip_brackets(input: &[u8], start: usize, mut on_global: impl FnMut(usize)) -> Result<usize> {
    let open = input[start];
    let close = if open == b'(' { b')' } else { open + 2 };
    let (mut depth, mut position, mut stop) = (1, start + 1, start);
    loop {
        if stop < position {
            stop =
                position + memchr::memchr3(close, b'"', b';', &input[position..]).ok_or_else(|| never_closed(start))?;
        }
        let at = memchr::memchr3(open, b'/', b'@', &input[position..stop]).map_or(stop, |length| position + length);
        position = at + 1;
        match input[at] {
            b'@' => on_global(at),
            b'"' => position = string_end(input, at).ok_or_else(|| never_closed(at))?,
            b';' => position = line_end(input, at),
            b'/' if input[position] == b'*' => position = comment_end(input, at).ok_or_else(|| never_closed(at))?,
            b'/' => {}
            byte if byte == close && depth == 1 => return Ok(position),
            byte if byte == close => depth -= 1,
            _ if depth > MAX_NESTING => return Err(too_deep(at)),
            _ => depth += 1,
        }
    }
}

fn never_closed(position: usize) -> Error {
    Error::new("this is never closed").at(position as u32)
}

pub fn too_deep(position: usize) -> Error {
    Error::new(format!("types, constants and metadata may nest at most {MAX_NESTING} deep")).at(position as u32)
}

pub fn defined_twice(name: &Lexer) -> Error {
    Error::new(format!("'{}' is defined twice", String::from_utf8_lossy(name.spelling()))).at(name.position as u32)
}
