//! How each kind of symbol is reached under each code model.

use lowr_codegen::machine::{Anchor, Instruction as Machine, Operand, Role, Virtual};
use lowr_ir::{CodeModel, GlobalId, TlsModel};

use super::Selector;
use super::build::{Mem, defines};
use crate::instructions::{Op, Pseudo, Reach, Width};
use crate::registers::{CALLER_SAVED, GENERAL_64, RAX};

pub fn is_far(s: &Selector, anchor: Anchor) -> bool {
    match anchor {
        Anchor::Global(id) => s.program.is_far(id),
        Anchor::Block(_) => false,
        _ => s.program.code_model == CodeModel::Large,
    }
}

/// The operand for what lies at an anchor.
pub fn anchored(s: &mut Selector, anchor: Anchor) -> Mem {
    if anchor.is_in_frame() {
        return Mem::in_frame(anchor);
    }
    if let Anchor::Global(id) = anchor
        && let Some(model) = s.thread_model(id)
    {
        return thread_local(s, id, model);
    }
    let load = |s: &mut Selector, entry: Mem| Mem::at(Op::Mov.sized(Width::Qword).rm(entry).value(s));
    let number = |s: &mut Selector, reach| Op::MovAbs.sized(Width::Qword).symbol(anchor, reach).value(s);
    match (s.is_local(anchor), is_far(s, anchor), s.program.is_position_independent()) {
        (true, false, _) => Mem::of(anchor, Reach::Relative),
        (_, true, false) => Mem::at(number(s, Reach::Absolute)),
        (true, true, true) => Mem::at(got_base(s)).indexed(number(s, Reach::GotOffset), 0),
        (false, ..) if s.program.code_model != CodeModel::Large => load(s, Mem::of(anchor, Reach::GotEntry)),
        (false, ..) => {
            let entry = Mem::at(got_base(s)).indexed(number(s, Reach::GotIndex), 0);
            load(s, entry)
        }
    }
}

fn got_base(s: &mut Selector) -> Virtual {
    let registers = [(); 2].map(|()| Operand::new(Role::Define, s.temporary(GENERAL_64), 0));
    s.emit(Machine::new(Pseudo::GotBase.into()), &registers);
    registers[0].value
}

pub fn thread_pointer(s: &mut Selector) -> Virtual {
    Op::Mov.sized(Width::Qword).rm(Mem::of(Anchor::None, Reach::ThreadSegment)).value(s)
}

fn thread_local(s: &mut Selector, id: GlobalId, model: TlsModel) -> Mem {
    let anchor = Anchor::Global(id);
    match model {
        TlsModel::LocalExec => Mem { base: Some(thread_pointer(s)), ..Mem::of(anchor, Reach::ThreadOffset) },
        TlsModel::InitialExec => {
            let thread = thread_pointer(s);
            Mem::at(Op::Add.sized(Width::Qword).reg(thread).rm(Mem::of(anchor, Reach::ThreadOffsetEntry)).value(s))
        }
        TlsModel::GeneralDynamic | TlsModel::LocalDynamic => {
            let (mut call, result) = (Machine::new(Pseudo::ThreadAddress.into()), s.temporary(GENERAL_64));
            (call.address, call.clobbers) =
                (Mem::of(anchor, Reach::ThreadIndex).address, s.machine.clobbering(CALLER_SAVED));
            s.machine.needs.makes_calls = true;
            s.emit(call, &[defines(result, RAX)]);
            Mem::at(result)
        }
    }
}
