//! The reader for textual IR.
//!
//! [`scan`] finds the top-level entities and their names, and [`header`] parses all but bodies and numbered metadata.
//! Those stay in the input until a worker's decoder is asked for them.

mod attributes;
mod body;
mod calls;
mod constants;
mod globals;
mod header;
mod instructions;
mod lexer;
mod locals;
mod metadata;
mod numbers;
mod old;
mod parser;
mod scan;
mod scope;
mod types;

use std::collections::hash_map::Entry;
use std::mem;
use std::sync::{Mutex, PoisonError};

use lowr_ir::metadata::Node;
use lowr_ir::{
    ConstantKind, Constants, Decoder, Error, Function, FunctionHeader, Global, GlobalId, GlobalKind, MetadataId,
    Module, Result, Source, Type, Value, ensure,
};
use rustc_hash::FxHashMap;

use self::constants::BlockAddress;
use self::header::Header;
use self::lexer::Lexer;
use self::parser::{Parser, Purpose};
use self::scope::{Key, Scope};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

struct Text<'a> {
    header: Header<'a>,
    /// The declarations that stand for calls of undeclared intrinsics, by the first of that name and the call's type.
    implicit: FxHashMap<(GlobalId, Type), GlobalId>,
    /// The local names of the functions that a `blockaddress` refers to.
    labels: Mutex<FxHashMap<GlobalId, Scope<'a, (Value, Type)>>>,
}

pub fn read<'a>(input: &'a [u8]) -> Result<Box<dyn Source<'a> + 'a>> {
    // Positions serve as the ids of metadata, whose top bit is taken.
    ensure!(input.len() < 1 << 31, "textual IR is limited to 2 GiB");
    let start = if input.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let outline = scan::scan(input, start)?;
    let mut header = Header { input, module: Module::default(), names: outline.names, bodies: Vec::new() };
    let mut block_addresses = header.parse(&outline.entities)?;
    let mut text = Text { header, implicit: FxHashMap::default(), labels: Mutex::default() };
    text.declare_intrinsics(&outline.intrinsic_uses)?;
    text.find_personalities(&outline.typed_bodies);
    let mut constants = mem::take(&mut text.header.module.constants);
    text.resolve_block_addresses(&mut block_addresses, &mut constants)?;
    text.header.module.constants = constants;
    for global in &mut text.header.module.globals {
        if let GlobalKind::Function(function) = &mut global.kind {
            *function = function.named(&global.name);
        }
    }
    Ok(Box::new(text))
}

impl<'a> Text<'a> {
    /// Parses a body for its names or its calls. `None` if the global has none.
    fn survey(&self, function: GlobalId) -> Result<Option<Parser<'_, 'a>>> {
        let Some(&Some(body)) = self.header.bodies.get(function.index()) else { return Ok(None) };
        let mut parser = self.header.parser(Purpose::Surveying);
        parser.body(function, body)?;
        Ok(Some(parser))
    }

    /// Intrinsics need no declaration, but the module cannot gain one once workers share it.
    fn declare_intrinsics(&mut self, uses: &[(GlobalId, usize)]) -> Result<()> {
        let Header { input, module, names, bodies } = &mut self.header;
        let mut callers = Vec::new();
        for &(caller, position) in uses {
            let key = Key::of(&Lexer::new(input, position));
            let known = names.globals.get(&key);
            if known.is_none() {
                names.globals.insert(key.clone(), GlobalId(module.globals.len() as u32));
                let mut global =
                    Global::new(key.into_name(), GlobalKind::Function(FunctionHeader::default()), Type::VOID);
                global.position = Some(position as u32);
                module.globals.push(global);
            }
            if known.is_none_or(|id| id.index() >= bodies.len()) && callers.last() != Some(&caller) {
                callers.push(caller);
            }
        }
        for caller in callers {
            let Some(Parser { function, .. }) = self.survey(caller)? else { continue };
            for (operand, signature) in callees(&function) {
                self.declare_overload(function.operands[operand], signature);
            }
        }
        match self.header.module.globals[self.header.bodies.len()..].iter().find(|it| it.value_type == Type::VOID) {
            Some(global) => Err(Error::new("an intrinsic can only be called").at(global.position.unwrap_or(0))),
            None => Ok(()),
        }
    }

    /// Before LLVM 3.7, only a function's landing pads named its personality. A body's errors wait for its decoder.
    fn find_personalities(&mut self, functions: &[GlobalId]) {
        for &function in functions {
            let Some(&Some(body)) = self.header.bodies.get(function.index()) else { continue };
            let text = &self.header.input[body.attachments as usize..body.end as usize];
            let parser = memchr::memmem::find(text, b"personality").and_then(|_| self.survey(function).ok()?);
            let named = parser.and_then(|parser| parser.personality).filter(|it| it.as_global().is_some());
            if let GlobalKind::Function(header) = &mut self.header.module.globals[function.index()].kind {
                header.personality = header.personality.or(named);
            }
        }
    }

    /// One undeclared name may be called with several types, and each needs a declaration.
    fn declare_overload(&mut self, callee: Value, signature: Type) {
        let Some(first) = callee.as_global().filter(|id| id.index() >= self.header.bodies.len()) else { return };
        let globals = &mut self.header.module.globals;
        self.implicit.entry((first, signature)).or_insert_with(|| {
            if globals[first.index()].value_type == Type::VOID {
                globals[first.index()].value_type = signature;
                return first;
            }
            globals.push(Global { value_type: signature, ..globals[first.index()].clone() });
            GlobalId(globals.len() as u32 - 1)
        });
    }

    fn resolve_block_addresses(&self, addresses: &mut Vec<BlockAddress<'a>>, pool: &mut Constants) -> Result<()> {
        for BlockAddress { item, function, label, position } in addresses.drain(..) {
            let mut labels = self.labels.lock().unwrap_or_else(PoisonError::into_inner);
            let scope = match labels.entry(function) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(self.survey(function)?.map(|it| it.locals.scope).unwrap_or_default())
                }
            };
            let block = scope.get(&label).and_then(|(value, _)| value.as_block());
            let block = block.ok_or_else(|| Error::new(format!("use of undefined label '%{label}'")).at(position))?;
            pool.items[item].kind = ConstantKind::BlockAddress { function, block };
        }
        Ok(())
    }
}

/// For each call, the callee's index among the operands, and the type that it is called with.
fn callees(function: &Function) -> Vec<(usize, Type)> {
    let calls = function.instructions.iter().filter(|instruction| instruction.opcode.is_call());
    calls.map(|call| (call.operands.start as usize, function.call_sites[call.call_site()].signature)).collect()
}

impl<'a> Source<'a> for Text<'a> {
    fn module(&self) -> &Module<'a> {
        &self.header.module
    }

    fn module_mut(&mut self) -> &mut Module<'a> {
        &mut self.header.module
    }

    fn body_size(&self, function: GlobalId) -> usize {
        let body = self.header.bodies.get(function.index()).copied().flatten();
        body.map_or(0, |body| (body.end - body.parameters) as usize)
    }

    fn decoder(&self, keep_names: bool) -> Box<dyn Decoder + '_> {
        let purpose = if keep_names { Purpose::Printing } else { Purpose::Compiling };
        Box::new(TextDecoder { text: self, parser: self.header.parser(purpose) })
    }
}

struct TextDecoder<'s, 'a> {
    text: &'s Text<'a>,
    parser: Parser<'s, 'a>,
}

impl<'a> TextDecoder<'_, 'a> {
    /// Runs `parse`, and completes the constants that it made.
    fn run(&mut self, parse: impl FnOnce(&mut Parser<'_, 'a>) -> Result<()>) -> Result<()> {
        self.parser.reset();
        parse(&mut self.parser)?;
        self.text.resolve_block_addresses(&mut self.parser.block_addresses, &mut self.parser.function.constants)
    }
}

impl Decoder for TextDecoder<'_, '_> {
    fn body(&mut self, function: GlobalId, into: &mut Function) -> Result<()> {
        let body = self.text.header.bodies.get(function.index()).copied().flatten();
        let body = body.ok_or_else(|| Error::new("a declaration has no body").in_global(function))?;
        mem::swap(into, &mut self.parser.function);
        let outcome = self.run(|parser| parser.body(function, body));
        mem::swap(into, &mut self.parser.function);
        outcome.map_err(|error| error.at(self.parser.position()).in_global(function))?;
        if !self.text.implicit.is_empty() {
            for (operand, signature) in callees(into) {
                let callee = &mut into.operands[operand];
                let overload = callee.as_global().and_then(|first| self.text.implicit.get(&(first, signature)));
                *callee = overload.map_or(*callee, |&overload| overload.into());
            }
        }
        Ok(())
    }

    fn node(&mut self, id: MetadataId, into: &mut Node) -> Result<()> {
        self.parser.function.constants.clear();
        self.run(|parser| parser.node(id, into))?;
        mem::swap(&mut into.constants, &mut self.parser.function.constants);
        Ok(())
    }
}
