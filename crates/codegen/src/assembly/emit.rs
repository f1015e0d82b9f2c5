//! Writes statements, and the module's own assembly, to a stream.

use std::sync::Arc;

use lowr_ir::{Error, Result, bail};
use lowr_mc::assembler::{Assembler, Definitions, Syntax};
use lowr_mc::{Format, Section, SectionKind, Stream};

use super::{Argument, Assembly, Printed, Style, template};
use crate::Program;
use crate::emit::Emitter;
use crate::machine::{Anchor, Block, Instruction};

/// What one worker keeps for the assembly in its fragments.
pub struct Session {
    syntax: &'static dyn Syntax,
    /// What the text before the fragment at hand has defined.
    inherited: Arc<Definitions>,
    /// That of the latest fragment, if it had any assembly.
    assembler: Option<Assembler>,
    fragment: u32,
    failure: Option<Error>,
}

impl Session {
    pub fn new(syntax: &'static dyn Syntax, inherited: Arc<Definitions>) -> Session {
        Session { syntax, inherited, assembler: None, fragment: 0, failure: None }
    }

    pub fn start(&mut self, fragment: u32) {
        (self.fragment, self.assembler) = (fragment, None);
    }

    /// `None` unless the latest fragment had assembly; and then whether the order of fragments matters to it.
    pub fn needs_order(&self) -> Option<bool> {
        self.assembler.as_ref().map(Assembler::needs_order)
    }

    /// Lets the next fragment see what the latest one defined. Returns all that it will see.
    pub fn hand_on(&mut self) -> &Arc<Definitions> {
        if let Some(assembler) = self.assembler.take() {
            // Letting go first spares a copy.
            self.inherited = Arc::default();
            self.inherited = assembler.into_definitions();
        }
        &self.inherited
    }

    /// Has `write` write a fragment that holds assembly, as often as the assembler needs. Text is assembled as
    /// well, for the sake of its errors.
    #[cold]
    pub fn write<'a, R>(
        &mut self,
        program: &'a Program,
        stream: &mut Stream<'a>,
        mut write: impl FnMut(&mut Stream<'a>, &mut Session) -> Result<R>,
    ) -> Result<R> {
        self.assembler = Some(Assembler::new(self.syntax, self.inherited.clone(), self.fragment));
        if let Stream::Assembly(_) = stream {
            self.settle(&mut Stream::new(&program.unit, Format::Object), &mut write)?;
        }
        self.settle(stream, &mut write)
    }

    fn settle<'a, R>(
        &mut self,
        stream: &mut Stream<'a>,
        write: &mut impl FnMut(&mut Stream<'a>, &mut Session) -> Result<R>,
    ) -> Result<R> {
        loop {
            let result = write(stream, self)?;
            self.failure.take().map_or(Ok(()), Err)?;
            let (Stream::Object(stream), Some(assembler)) = (&mut *stream, &mut self.assembler) else {
                return Ok(result);
            };
            if assembler.finish(stream).map_err(|it| Error::new(it.error.0).in_instruction(it.tag))? {
                return Ok(result);
            }
        }
    }

    pub fn write_module<'a>(&mut self, program: &'a Program, stream: &mut Stream<'a>) -> Result<()> {
        self.write(program, stream, |stream, session| {
            stream.begin(Section::new(".text", SectionKind::Code), 0);
            session.put(stream, &program.module.asm, 0, None);
            Ok(())
        })
    }

    /// `origin` is that of the call, unless the text is the module's.
    pub fn put(&mut self, stream: &mut Stream, text: &[u8], dialect: u8, origin: Option<u32>) {
        match (stream, &mut self.assembler) {
            (Stream::Assembly(stream), _) => {
                stream.foreign_text(self.syntax.conventions().comment, &self.syntax.passed_on(text, dialect));
            }
            (Stream::Object(stream), Some(assembler)) => {
                assembler.assemble(stream, text, dialect, origin.is_some(), origin.unwrap_or(0))
            }
            (Stream::Object(_), None) => {}
        }
    }
}

impl Emitter<'_, '_> {
    /// Writes an instruction of `block` whose opcode is `ASSEMBLY`.
    #[cold]
    pub fn assembly<T: Assembly>(&mut self, frame: &T::Frame, instruction: &Instruction, block: Block) {
        let (statement, module) = (&self.function.assembly[instruction.immediate as usize], self.view.module);
        let Some(asm) = super::of(self.view, statement.callee).filter(|asm| !asm.text.is_empty()) else { return };
        let unique =
            instruction.immediate as u64 * module.globals.len() as u64 + u64::from(self.view.function.global.0);
        let text = template::fill(asm, unique, T::SYNTAX.conventions().comment, |number, modifier, out| {
            let Some(&argument) = statement.arguments.get(number) else {
                bail!("the assembly has no operand {number}")
            };
            let operand = self.printed(argument, instruction, block);
            let style = Style { modifier, is_intel: asm.intel_dialect, spelling: statement.spellings[number] };
            if !T::print(frame, self, &operand, style, out) && !print_plainly(&operand, modifier, out) {
                let modifier = char::from(modifier.unwrap_or(b' ')).escape_default();
                bail!("the assembly's operand {number} cannot be printed with the modifier '{modifier}'");
            }
            Ok(())
        });
        match text {
            Ok(text) => self.session.put(self.stream, &text, asm.intel_dialect.into(), Some(instruction.origin)),
            Err(error) => _ = self.session.failure.get_or_insert(error.in_instruction(instruction.origin)),
        }
    }

    /// Of the template of such an instruction.
    pub fn assembly_length(&self, instruction: &Instruction) -> usize {
        super::of(self.view, self.function.assembly[instruction.immediate as usize].callee)
            .map_or(0, |asm| asm.text.len())
    }

    fn printed(&mut self, argument: Argument, instruction: &Instruction, block: Block) -> Printed {
        let operands = self.function.operands_of(instruction);
        match argument {
            Argument::Register(position, ty) => Printed::Register(operands[position].register, ty),
            Argument::Reserved(register, ty) => Printed::Register(register, ty),
            Argument::Number(number) => Printed::Number(number),
            Argument::Special(code, rank) => Printed::Special(code, rank),
            Argument::Memory(memory) => {
                let name = self.symbol(memory.address.anchor).map(|symbol| self.name(symbol));
                Printed::Memory(memory.map(|position| operands[position].register), name)
            }
            Argument::Label(edge) => {
                Printed::Label(self.name(self.label(self.function.edges_of(block)[edge].target).into()))
            }
            Argument::Symbol(anchor, offset) => {
                // The text may add a modifier that a local twin of the symbol would not suit.
                let symbol = if let Anchor::Global(id) = anchor {
                    Some(lowr_mc::Symbol::Listed(id.0))
                } else {
                    self.symbol(anchor)
                };
                let mut text = symbol.map(|symbol| self.name(symbol)).unwrap_or_default();
                if offset != 0 {
                    text.extend(format!("{offset:+}").bytes());
                }
                Printed::Symbol(text)
            }
        }
    }

    /// As assembly spells it, and such that the assembler knows it.
    fn name(&mut self, symbol: lowr_mc::Symbol) -> Vec<u8> {
        let name = self.stream.spelling(&self.program.unit, self.session.fragment, symbol);
        if let (lowr_mc::Symbol::Label(label), Some(assembler)) = (symbol, &mut self.session.assembler) {
            assembler.bind(&name, label);
        }
        name
    }
}

/// The modifiers that mean the same for every target.
fn print_plainly(operand: &Printed, modifier: Option<u8>, out: &mut Vec<u8>) -> bool {
    match (operand, modifier) {
        (Printed::Number(number), None | Some(b'c' | b'a')) => out.extend(number.to_string().bytes()),
        (Printed::Number(number), Some(b'n')) => out.extend(number.wrapping_neg().to_string().bytes()),
        (Printed::Symbol(text) | Printed::Label(text), None | Some(b'c' | b'a' | b'l')) => out.extend(text),
        _ => return false,
    }
    true
}
