//! Turns the IR of LLVM 3.0 to 21 into today's, whichever reader it came from.
//!
//! Old IR is told by what it holds, not by a version. For today's, a body costs one look at each of its pooled
//! constants. The readers themselves make pointers opaque and know the old grammar and records, for which they call
//! on the public modules here.

pub mod attributes;
mod calls;
pub mod constants;
pub mod debug;
mod declarations;
mod globals;
pub mod instructions;
mod intrinsics;
mod metadata;
pub mod words;

use lowr_ir::metadata::Node;
use lowr_ir::{Decoder, Editor, Function, GlobalId, MetadataId, Module, Result, Source};

use self::calls::Calls;
use self::debug::DebugInfo;
use self::declarations::{Declaration, Plan};
use self::metadata::{MadeNodes, Nodes};

pub fn upgraded<'a>(mut source: Box<dyn Source<'a> + 'a>) -> Box<dyn Source<'a> + 'a> {
    let debug_info = DebugInfo::keep_or_drop(&mut *source);
    let module = source.module_mut();
    globals::upgrade(module);
    let has_old_constants = constants::has_old(&module.constants) && constants::fold(module);
    let plan = Plan::new(module);
    let mut upgraded = Upgraded { source, plan, debug_info, made: MadeNodes::default(), has_old_constants };
    if upgraded.plan.has_recipes() {
        let wanted = upgraded.survey();
        upgraded.plan.declare(upgraded.source.module_mut(), wanted);
    }
    Box::new(upgraded)
}

struct Upgraded<'a> {
    source: Box<dyn Source<'a> + 'a>,
    plan: Plan<'a>,
    debug_info: DebugInfo,
    made: MadeNodes,
    has_old_constants: bool,
}

impl<'a> Upgraded<'a> {
    fn upgrading_decoder(&self, is_printing: bool) -> UpgradingDecoder<'_, 'a> {
        let nodes = Nodes::new(self.source.decoder(is_printing), &self.made, self.debug_info.has_lost_units());
        UpgradingDecoder { upgraded: self, nodes, is_printing, editor: Editor::default(), undeclared: Vec::new() }
    }

    /// The intrinsics that recipes will call, which the module cannot gain once workers share it. A body's errors
    /// wait for its decoder.
    fn survey(&self) -> Vec<Declaration> {
        let (module, mut decoder, mut body) = (self.module(), self.upgrading_decoder(false), Function::default());
        for id in module.global_ids().filter(|&id| module[id].as_function().is_some_and(|header| header.has_body)) {
            _ = decoder.body(id, &mut body);
        }
        decoder.undeclared
    }
}

impl<'a> Source<'a> for Upgraded<'a> {
    fn module(&self) -> &Module<'a> {
        self.source.module()
    }

    fn module_mut(&mut self) -> &mut Module<'a> {
        self.source.module_mut()
    }

    fn body_size(&self, function: GlobalId) -> usize {
        self.source.body_size(function)
    }

    fn decoder(&self, keep_names: bool) -> Box<dyn Decoder + '_> {
        Box::new(self.upgrading_decoder(keep_names))
    }

    fn warnings(&self) -> Vec<String> {
        self.debug_info.warning().into_iter().collect()
    }
}

struct UpgradingDecoder<'d, 'a> {
    upgraded: &'d Upgraded<'a>,
    nodes: Nodes<'d>,
    is_printing: bool,
    editor: Editor,
    undeclared: Vec<Declaration>,
}

impl UpgradingDecoder<'_, '_> {
    fn upgrade(&mut self, body: &mut Function) -> Result<()> {
        let (Upgraded { plan, debug_info, .. }, module) = (self.upgraded, self.upgraded.module());
        if body.notes.has_old_forms {
            instructions::upgrade(module, self.editor.start(body))?;
        }
        if plan.changes_calls() {
            let (nodes, undeclared) = (&mut self.nodes, &mut self.undeclared);
            Calls::new(module, plan, debug_info, nodes, undeclared, self.editor.start(body)).upgrade()?;
        }
        debug_info.upgrade_body(module, &mut self.nodes, body)?;
        if !body.constants.asm.is_empty() {
            instructions::upgrade_inline_asm(module, body);
        }
        if self.upgraded.has_old_constants || constants::has_old(&body.constants) {
            let is_old = |view: lowr_ir::View, value| view.constant(value).is_some_and(|it| constants::is_old(it.0));
            self.editor.expand_constants(module, body, is_old)?;
        }
        // No stage but the printer looks at the attachments that have changed.
        if self.is_printing { self.nodes.upgrade_attachments(module, body) } else { Ok(()) }
    }
}

impl Decoder for UpgradingDecoder<'_, '_> {
    fn body(&mut self, function: GlobalId, into: &mut Function) -> Result<()> {
        self.nodes.decoder.body(function, into)?;
        self.upgrade(into).map_err(|error| error.in_global(function))
    }

    fn node(&mut self, id: MetadataId, into: &mut Node) -> Result<()> {
        self.nodes.decode(id, into)
    }
}
