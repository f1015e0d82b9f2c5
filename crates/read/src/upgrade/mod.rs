//! Turns the IR of LLVM 13 to 21 into today's, whichever reader it came from.
//!
//! Old IR is told by what it holds, not by a version. For today's, a body costs one look at each of its pooled
//! constants. The readers themselves make pointers opaque, and call on [`attributes`].

pub mod attributes;
mod calls;
mod declarations;

use lowr_ir::metadata::Node;
use lowr_ir::{
    Constant, ConstantKind, Constants, Decoder, Editor, Function, GlobalId, MetadataId, Module, Opcode, Result, Source,
};

use self::declarations::Changes;

pub fn upgraded<'a>(mut source: Box<dyn Source<'a> + 'a>) -> Box<dyn Source<'a> + 'a> {
    let changes = declarations::upgrade(source.module_mut());
    let has_old_constants = has_old_constants(&source.module().constants);
    Box::new(Upgraded { source, changes, has_old_constants })
}

struct Upgraded<'a> {
    source: Box<dyn Source<'a> + 'a>,
    changes: Changes,
    has_old_constants: bool,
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
        Box::new(UpgradingDecoder {
            upgraded: self,
            decoder: self.source.decoder(keep_names),
            editor: Editor::default(),
        })
    }
}

struct UpgradingDecoder<'d, 'a> {
    upgraded: &'d Upgraded<'a>,
    decoder: Box<dyn Decoder + 'd>,
    editor: Editor,
}

impl Decoder for UpgradingDecoder<'_, '_> {
    fn body(&mut self, function: GlobalId, into: &mut Function) -> Result<()> {
        self.decoder.body(function, into)?;
        let module = self.upgraded.module();
        if !self.upgraded.changes.is_empty() {
            calls::upgrade_intrinsics(module, &self.upgraded.changes, self.editor.start(into))?;
        }
        if !into.constants.asm.is_empty() {
            calls::upgrade_inline_asm(module, into);
        }
        if self.upgraded.has_old_constants || has_old_constants(&into.constants) {
            self.editor
                .expand_constants(module, into, |view, value| view.constant(value).is_some_and(|it| is_old(it.0)))?;
        }
        Ok(())
    }

    fn node(&mut self, id: MetadataId, into: &mut Node) -> Result<()> {
        self.decoder.node(id, into)
    }
}

fn has_old_constants(pool: &Constants) -> bool {
    pool.items.iter().any(is_old)
}

/// Whether a constant is an expression that only an instruction can be today.
fn is_old(constant: &Constant) -> bool {
    use Opcode::*;
    let ConstantKind::Expression { opcode, .. } = constant.kind else { return false };
    !matches!(opcode, Add | Sub | Xor | Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
        && !matches!(opcode, GetElementPtr | ExtractElement | InsertElement | ShuffleVector)
}
