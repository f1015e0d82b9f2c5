//! How each kind of symbol is reached under each code model.

use lowr_codegen::machine::{Address, Anchor, Effects, Operand, RegisterSet, Role, Virtual};
use lowr_ir::{CodeModel, GlobalId, Linkage, TlsModel};

use super::address::Mem;
use super::build::{self, defines};
use super::{Selector, integer};
use crate::instructions::{Op, Pseudo, Reach, Size, names};
use crate::registers::{GENERAL_64, x};

/// The largest offset that goes in a relocation or is added to a place in the frame.
const MAX_OFFSET: i64 = 1 << 20;

/// How the address of an anchor is made: by its page, through the global offset table, or from absolute pieces.
pub fn reach(s: &Selector, anchor: Anchor) -> Reach {
    let is_absolute = s.program.code_model == CodeModel::Large && !s.program.is_position_independent();
    let may_be_null = matches!(anchor, Anchor::Global(id) if s.view.module[id].linkage == Linkage::ExternWeak);
    match (s.is_local(anchor), is_absolute) {
        (true, true) => Reach::Bits0,
        (true, false) if !may_be_null => Reach::Plain,
        _ => Reach::Got,
    }
}

/// Whether a relocation may hold the offset: the code model says nothing of what lies beyond a variable.
fn is_within(s: &Selector, anchor: Anchor, offset: i64) -> bool {
    let size = |id: GlobalId| s.view.module.layout(s.view.module[id].value_type).map_or(0, |layout| layout.size);
    offset == 0
        || (0..MAX_OFFSET).contains(&offset) && matches!(anchor, Anchor::Global(id) if offset as u64 <= size(id))
}

/// The operand for an access that can hold the low bits of a variable's address, which it can only if they are aligned.
#[inline]
pub fn in_page(s: &mut Selector, id: GlobalId, offset: i64, bytes: u64) -> Option<Mem> {
    let (global, anchor) = (&s.view.module[id], Anchor::Global(id));
    let natural = || global.as_variable().and(s.view.module.layout(global.value_type)).map(|layout| layout.align);
    let align = global.align.or_else(natural).unwrap_or_default();
    let fits = (align.bytes() | offset as u64).is_multiple_of(bytes)
        && global.thread_local.is_none()
        && is_within(s, anchor, offset);
    (fits && reach(s, anchor) == Reach::Plain).then(|| {
        let page = Op::Adrp.wide().symbol(anchor, Reach::Plain).number(offset).value(s);
        Mem { address: Address { offset: offset as i32, reach: Reach::Low as u8, ..anchor.into() }, ..Mem::at(page) }
    })
}

pub fn in_register(s: &mut Selector, anchor: Anchor, offset: i64) -> Virtual {
    let to = s.temporary(GENERAL_64);
    address_of(s, to, anchor, offset);
    to
}

pub fn address_of(s: &mut Selector, to: Virtual, anchor: Anchor, offset: i64) {
    let model = if let Anchor::Global(id) = anchor { s.thread_model(id) } else { None };
    let reach = if anchor.is_in_frame() { Reach::Plain } else { reach(s, anchor) };
    let holds_offset = match anchor.is_in_frame() {
        true => i32::try_from(offset).is_ok(),
        false => model.is_none() && reach != Reach::Got && is_within(s, anchor, offset),
    };
    match model {
        _ if offset != 0 && !holds_offset => {
            let start = in_register(s, anchor, 0);
            integer::add_constant(s, to, Size::X, start, offset);
        }
        Some(model) => thread_local(s, to, anchor, model),
        None => make(s, to, Address { offset: offset as i32, reach: reach as u8, ..anchor.into() }),
    }
}

fn make(s: &mut Selector, to: Virtual, address: Address) {
    let mut instruction = Pseudo::AddressOf.at(Size::X, 0);
    instruction.address = address;
    if !matches!(address.anchor, Anchor::Outgoing | Anchor::AboveOutgoing) {
        instruction.effects = Effects::None;
    }
    s.emit(instruction, &[Operand::new(Role::Define, to, 0)]);
}

pub fn thread_pointer(s: &mut Selector) -> Virtual {
    let pointer = Op::Mrs.wide().number(names::THREAD_POINTER).value(s);
    build::set_effects(s, Effects::None);
    pointer
}

fn thread_local(s: &mut Selector, to: Virtual, anchor: Anchor, model: TlsModel) {
    let offset = s.temporary(GENERAL_64);
    match model {
        TlsModel::LocalExec => {
            Op::AddNumber.wide().to(offset).n(thread_pointer(s)).symbol(anchor, Reach::ThreadHigh).emit(s);
            return Op::AddNumber.wide().to(to).n(offset).symbol(anchor, Reach::ThreadLow).emit(s);
        }
        TlsModel::InitialExec => make(s, offset, Address { reach: Reach::ThreadGot as u8, ..anchor.into() }),
        TlsModel::GeneralDynamic | TlsModel::LocalDynamic => {
            let mut call = Pseudo::Descriptor.at(Size::X, 0);
            (call.address, call.clobbers) = (anchor.into(), s.machine.clobbering(RegisterSet::of(&[x(0), x(1)])));
            s.machine.needs.makes_calls = true;
            s.emit(call, &[defines(offset, x(0))]);
        }
    }
    Op::Add.wide().to(to).n(thread_pointer(s)).m(offset).emit(s);
}
