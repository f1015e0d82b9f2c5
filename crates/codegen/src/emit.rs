//! Writes an allocated function to a stream: its code, then its jump tables and constants.

use lowr_ir::{Align, AttributeKind, Function, GlobalId, Result, Value, View};
use lowr_mc::{Label, Stream, Symbol, Unwind};

use crate::Program;
use crate::assembly::Session;
use crate::exceptions::Sites;
use crate::machine::{Anchor, Block, MachineFunction, PoolEntry, Register};
use crate::module::Image;

/// The target's part of the last two stages.
pub trait Emit {
    type Frame;

    const FUNCTION_ALIGN: Align;
    /// For the innermost loops that run often.
    const LOOP_ALIGN: Align = Align::new(16);
    const HAS_UNWIND_TABLES: bool = true;

    /// Gives the slots their offsets, now that the registers to be saved are known.
    fn lay_out_frame(&self, view: View, function: &mut MachineFunction) -> Result<Self::Frame>;
    /// Improves the code of a function that was refined, now that the slots have their places.
    fn polish_in_frame(_: &Self::Frame, _: &mut MachineFunction) {}
    /// Anything that is to stand just before the function's symbol.
    fn emit_prefix(&self, _: &mut Emitter) {}
    /// With the prologue, if the block is the one that opens the frame. Calls [`Emitter::before`] as it goes.
    fn emit_block(&self, frame: &Self::Frame, emitter: &mut Emitter, block: Block);

    /// The register that the slots' offsets are from.
    fn slot_base(frame: &Self::Frame) -> Register;
    fn dwarf_number(register: Register) -> u16;

    fn emit_jump_tables(&self, emitter: &mut Emitter) {
        emitter.jump_tables();
    }
}

/// A place in a function's code that [`Target::describe`](crate::Target::describe) is to tell of.
#[derive(Clone, Copy)]
pub struct Remark {
    pub label: Label,
    /// The IR instruction that the code there came from.
    pub origin: u32,
    /// What the code there refers to.
    pub anchor: Anchor,
}

/// Those of one function, in the order of its code.
pub struct Remarks {
    pub function: GlobalId,
    /// What [`Symbol::Shared`] needs to name a label.
    pub fragment: u32,
    pub list: Vec<Remark>,
}

pub struct Emitter<'e, 'a> {
    pub program: &'e Program<'e>,
    pub view: View<'e>,
    pub function: &'e MachineFunction,
    pub stream: &'e mut Stream<'a>,
    /// The blocks on either side of the one being written.
    pub previous_block: Option<Block>,
    pub next_block: Option<Block>,
    pub remarks: Vec<Remark>,
    pub(crate) session: &'e mut Session,
    pub(crate) sites: Option<Sites>,
    /// The places that are to be listed, each with the name of its list.
    listed: Vec<(&'static str, Label)>,
    unwinds: bool,
    /// For debug info: the positions in the code that still need a label, and the next one's label.
    stops: &'e [u32],
    next_stop: Label,
    /// How many instructions there are up to the end of the block being written.
    block_end: u32,
    block_labels: Label,
    table_labels: Label,
    pool_labels: Label,
}

impl Program<'_> {
    /// Whether jump tables hold 32-bit distances from their own start, and not addresses.
    pub fn has_relative_tables(&self) -> bool {
        self.is_position_independent()
    }
}

/// Also returns the label of the first stop.
pub(crate) fn run<T: Emit>(
    program: &Program,
    target: &T,
    body: &Function,
    function: &MachineFunction,
    (frame, stops): (&T::Frame, &[u32]),
    image: &mut Image,
    (stream, session): (&mut Stream, &mut Session),
) -> Result<(Vec<Remark>, Label)> {
    let view = View::new(program.module, body);
    let attributes = view.attributes();
    let mut emitter = Emitter {
        program,
        view,
        function,
        previous_block: None,
        next_block: None,
        remarks: Vec::new(),
        unwinds: T::HAS_UNWIND_TABLES
            && (attributes.has(AttributeKind::UwTable)
                || !attributes.has(AttributeKind::NoUnwind)
                || function.handlers.is_used
                || !stops.is_empty()),
        sites: None,
        listed: Vec::new(),
        block_labels: stream.labels(function.blocks.len() as u32),
        table_labels: stream.labels(function.jump_tables.len() as u32),
        pool_labels: stream.labels(function.pool.len() as u32),
        stops,
        next_stop: stream.labels(stops.len() as u32),
        block_end: 0,
        stream,
        session,
    };
    let first_stop = emitter.next_stop;
    emitter.code(target, frame, image)?;
    emitter.close_exception_table();
    program.define_personality(body.global, emitter.stream);
    target.emit_jump_tables(&mut emitter);
    emitter.pool(image)?;
    emitter.lists();
    Ok((emitter.remarks, first_stop))
}

impl Emitter<'_, '_> {
    #[inline]
    pub fn label(&self, block: Block) -> Label {
        self.block_labels.nth(block.0)
    }

    /// `None` for a place in the frame.
    #[inline(always)]
    pub fn symbol(&mut self, anchor: Anchor) -> Option<Symbol> {
        Some(match anchor {
            Anchor::None | Anchor::Slot(_) | Anchor::Incoming | Anchor::Outgoing | Anchor::AboveOutgoing => {
                return None;
            }
            Anchor::Global(id) => self.program.code_symbol(id),
            Anchor::Runtime(name) => self.stream.named(self.function.runtime_names[name as usize].as_bytes()),
            Anchor::Pool(entry) => self.pool_labels.nth(entry).into(),
            Anchor::JumpTable(table) => self.table_labels.nth(table).into(),
            Anchor::Block(block) => Program::block_symbol(self.view.function.global, block, self.stream),
        })
    }

    /// Says that the next code is that of the instruction from which on the block has `count` more.
    #[inline]
    pub fn before(&mut self, count: usize) {
        while let [stop, rest @ ..] = self.stops
            && stop + count as u32 <= self.block_end
        {
            self.stream.define(self.next_stop.into());
            (self.stops, self.next_stop) = (rest, self.next_stop.nth(1));
        }
    }

    /// Makes a remark on the code that is written next.
    pub fn remark(&mut self, origin: u32, anchor: Anchor) {
        let label = self.stream.here();
        self.stream.share_labels();
        self.remarks.push(Remark { label, origin, anchor });
    }

    /// Adds the address of the code that is written next to the section of this name.
    pub fn list_here(&mut self, section: &'static str) {
        let label = self.stream.here();
        self.listed.push((section, label));
    }

    fn lists(&mut self) {
        for &(section, label) in &self.listed {
            self.stream.begin(self.program.list_section(self.view.function.global, section), 3);
            self.stream.address(8, label.into(), None, 0);
        }
    }

    pub fn unwind(&mut self, step: Unwind) {
        if self.unwinds {
            self.stream.unwind(step);
        }
    }

    fn code<T: Emit>(&mut self, target: &T, frame: &T::Frame, image: &mut Image) -> Result<()> {
        let id = self.view.function.global;
        let (global, attributes) = (&self.program.module[id], self.view.attributes());
        let wants_size = attributes.has(AttributeKind::OptSize) || attributes.has(AttributeKind::MinSize);
        let least = Align::new(self.program.unit.architecture.unwind.code_unit.into());
        let align = global.align.unwrap_or_default().max(if wants_size { least } else { T::FUNCTION_ALIGN });
        self.stream.begin(self.program.function_section(id), align.log2());
        self.inline_data(global.rare.as_ref().and_then(|rare| rare.prefix), image)?;
        target.emit_prefix(self);
        self.stream.define(Symbol::Listed(id.0));
        self.before(0);
        self.unwind(Unwind::Start);
        if self.function.handlers.is_used {
            self.open_exception_table()?;
        }
        self.inline_data(global.rare.as_ref().and_then(|rare| rare.prologue), image)?;
        for (index, &block) in self.function.layout.iter().enumerate() {
            self.next_block = self.function.layout.get(index + 1).copied();
            let data = &self.function.blocks[block.index()];
            if data.align > Align::ONE {
                self.stream.align_code(data.align.log2());
            }
            self.stream.define(self.block_labels.nth(block.0).into());
            if let Some(original) = data.address_of {
                let symbol = Program::block_symbol(id, original, self.stream);
                self.stream.define(symbol);
            }
            self.block_end += data.instructions.len;
            target.emit_block(frame, self, block);
            self.before(0);
            self.previous_block = Some(block);
        }
        self.stream.end_symbol();
        self.unwind(Unwind::End);
        Ok(())
    }

    fn inline_data(&mut self, data: Option<Value>, image: &mut Image) -> Result<()> {
        if let Some(data) = data {
            image.set_constant(self.view, data)?;
            image.write(self.stream);
            // Trailing zeroes must become bytes before any code follows them.
            self.stream.bytes(&[]);
        }
        Ok(())
    }

    fn jump_tables(&mut self) {
        let (function, relative) = (self.function, self.program.has_relative_tables());
        let size: u8 = if relative { 4 } else { 8 };
        for (index, table) in (0..).zip(&function.jump_tables) {
            let start = self.table_labels.nth(index).into();
            self.stream.begin(self.program.table_section(self.view.function.global), size.ilog2() as u8);
            self.stream.define(start);
            for &edge in table.of(&function.table_entries) {
                let target = self.label(function.edges[edge as usize].target).into();
                self.stream.address(size, target, relative.then_some(start), 0);
            }
        }
    }

    fn pool(&mut self, image: &mut Image) -> Result<()> {
        for (index, &entry) in (0..).zip(&self.function.pool) {
            match entry {
                PoolEntry::Value(value) => image.set_constant(self.view, value)?,
                PoolEntry::Bits { bits, size } => image.set_bytes(&bits.to_le_bytes()[..size.into()]),
                PoolEntry::Bytes(bytes) => image.set_bytes(bytes.of(&self.function.pool_bytes)),
            }
            let align = Align::new(image.size());
            let section = if image.needs_fixups() {
                self.program.pool_section(self.view.function.global)
            } else {
                self.program.constant_section(image, align, true)
            };
            self.stream.begin(section, align.log2());
            self.stream.define(self.pool_labels.nth(index).into());
            image.write(self.stream);
        }
        Ok(())
    }
}
