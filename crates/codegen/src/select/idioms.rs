//! What several targets ask of the IR as they select.

use lowr_ir::{ConstantKind, GlobalId, InstructionId, Opcode, Result, TlsModel, Value};

use super::{Select, Selector};
use crate::machine::Anchor;

/// The most frames that `llvm.frameaddress` and `llvm.returnaddress` walk up.
const MAX_FRAME_DEPTH: u64 = 1 << 12;

/// An integer constant or null pointer, sign-extended; but `true` is 1.
#[inline]
pub fn constant<T: Select>(s: &Selector<T>, value: Value) -> Option<i64> {
    if value == Value::TRUE {
        return Some(1);
    }
    s.view.int(value).or_else(|| {
        s.view.constant(value).filter(|(it, _)| it.ty.is_ptr() && matches!(it.kind, ConstantKind::Zero)).map(|_| 0)
    })
}

impl<T: Select> Selector<'_, T> {
    /// Whether the linker will bind the symbol within what it is linking.
    #[inline]
    pub fn is_local(&self, anchor: Anchor) -> bool {
        match anchor {
            Anchor::Global(id) => self.view.module[id].dso_local || self.view.module[id].linkage.is_local(),
            Anchor::Runtime(_) => false,
            _ => true,
        }
    }

    /// `None` unless the global is thread-local. The stated model is only a floor: an executable, or a variable that
    /// is bound here, allows a cheaper one.
    #[inline]
    pub fn thread_model(&self, id: GlobalId) -> Option<TlsModel> {
        Some(self.view.module[id].thread_local?.max(
            match (self.program.is_library, self.is_local(Anchor::Global(id))) {
                (true, _) => TlsModel::GeneralDynamic,
                (false, false) => TlsModel::InitialExec,
                (false, true) => TlsModel::LocalExec,
            },
        ))
    }

    /// If the high half of an `i128` only extends the low one: a value that gives that half when it is extended.
    pub fn low_half(&self, value: Value, signed: bool) -> Option<Value> {
        match self.view.word(value, 0) {
            Some(low) => {
                (self.view.word(value, 1) == Some(if signed { (low as i64 >> 63) as u64 } else { 0 })).then_some(value)
            }
            None => self
                .view
                .defined_by(value, if signed { Opcode::SExt } else { Opcode::ZExt })
                .map(|it| self.view.operands(it)[0]),
        }
    }

    /// The routine that a call to `llvm.trap` or the like names in the place of an instruction.
    pub fn trap_routine(&self, id: InstructionId) -> Option<String> {
        let attributes = self.view.module.attributes.function(self.view.call(&self.view.function[id]).site.attributes);
        attributes.string("trap-func-name").map(|name| String::from_utf8_lossy(name).into_owned())
    }

    /// The argument of `llvm.frameaddress` or `llvm.returnaddress`.
    pub fn frame_depth(&self, depth: Value) -> Result<u64> {
        let depth = self.view.unsigned(depth).filter(|&depth| depth <= MAX_FRAME_DEPTH);
        depth.ok_or_else(|| self.unsupported(&format!("a frame more than {MAX_FRAME_DEPTH} calls up")))
    }
}
