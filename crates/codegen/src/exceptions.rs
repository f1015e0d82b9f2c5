//! Notes where a function's calls unwind to as it is emitted, and writes its exception table.

use lowr_ir::{Result, bail};
use lowr_mc::{CallSite, ExceptionTable, Label, PointerEncoding, Unwind};

use crate::emit::Emitter;
use crate::machine::{Block, Instruction};

/// What is kept while a function with invokes is emitted.
pub(crate) struct Sites {
    start: Label,
    table: Label,
    list: Vec<CallSite>,
    /// Sorted. Listed only if branches are protected.
    landing_pads: Vec<Block>,
}

impl Emitter<'_, '_> {
    /// At the start of a function that has invokes.
    pub(crate) fn open_exception_table(&mut self) -> Result<()> {
        let Some(personality) = self.program.personality(self.view.function.global) else {
            bail!("the personality must be a function");
        };
        let [start, table] = [(); 2].map(|()| self.stream.labels(1));
        self.stream.define(start.into());
        self.stream.unwind(Unwind::Personality(PointerEncoding::INDIRECT, personality));
        self.stream.unwind(Unwind::Table(PointerEncoding::RELATIVE, table.into()));
        let function = self.function;
        let blocks = if self.program.protects_branches { &function.layout[..] } else { &[] };
        let invokes = blocks.iter().filter(|block| function.blocks[block.index()].action.is_some());
        let mut landing_pads = Vec::from_iter(invokes.map(|&block| function.edges_of(block)[1].target));
        landing_pads.sort_unstable();
        self.sites = Some(Sites { start, table, list: Vec::new(), landing_pads });
        Ok(())
    }

    /// Whether branches are protected, and an indirect one may come to the block.
    #[inline]
    pub fn is_indirect_target(&self, block: Block) -> bool {
        let is_landing_pad = |sites: &Sites| sites.landing_pads.binary_search(&block).is_ok();
        self.program.protects_branches
            && (self.function.blocks[block.index()].address_of.is_some()
                || self.sites.as_ref().is_some_and(is_landing_pad))
    }

    /// The target calls this before it writes an instruction of `block` that may throw.
    #[inline]
    pub fn before_call(&mut self, block: Block, call: &Instruction) {
        if self.sites.is_some() {
            self.note_call(block, call);
        }
    }

    fn note_call(&mut self, block: Block, call: &Instruction) {
        let function = self.function;
        let is_last = function.instructions_of(block).last().is_some_and(|last| std::ptr::eq(last, call));
        let action = function.blocks[block.index()].action.filter(|_| is_last);
        let (landing_pad, action) =
            (action.map(|_| self.label(function.edges_of(block)[1].target)), action.unwrap_or(0));
        let Some(Sites { list, .. }) = &mut self.sites else { return };
        if list.last().is_none_or(|last| (last.landing_pad, last.action) != (landing_pad, action)) {
            let start = self.stream.here();
            list.push(CallSite { start, landing_pad, action });
        }
    }

    /// At the end of any function's code.
    #[inline]
    pub(crate) fn close_exception_table(&mut self) {
        if let Some(sites) = self.sites.take() {
            self.write_exception_table(sites);
        }
    }

    fn write_exception_table(&mut self, Sites { start, table, list, .. }: Sites) {
        let (handlers, end) = (&self.function.handlers, self.stream.here());
        self.stream.begin(self.program.exception_section(self.view.function.global), 0);
        self.stream.define(table.into());
        let types = &Vec::from_iter(handlers.types.iter().map(|&holder| self.symbol(holder)));
        let (actions, filters) = (&handlers.actions, &handlers.filters);
        ExceptionTable { bounds: [start, end], sites: &list, actions, types, filters }.write(self.stream);
    }
}
