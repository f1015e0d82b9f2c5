//! The instructions that take several consecutive registers: loads and stores of structures, and look-ups in tables.
//!
//! The allocator knows no such runs, so each list is fixed to one of a few *windows*.

use lowr_codegen::machine::{Operand, Role, Virtual};
use lowr_ir::{InstructionId, Opcode, Value};
use smallvec::SmallVec;

use super::{Selector, size_of};
use crate::instructions::{Field, Kind};
use crate::intrinsics::Own;
use crate::registers::v;
use crate::select::build::{Build, simd_class};

/// Where each starts. Arguments and results lie in the first, and no call preserves any.
const WINDOWS: [u8; 5] = [0, 16, 20, 24, 28];

/// Gives the same window to lists that hold the same values, and takes the windows in turn for others.
#[derive(Default)]
pub struct Windows {
    owners: [Option<Value>; WINDOWS.len()],
    next: usize,
}

impl Windows {
    fn of(&mut self, owner: Value) -> usize {
        self.owners.iter().position(|&it| it == Some(owner)).unwrap_or_else(|| {
            let window = self.next;
            (self.owners[window], self.next) = (Some(owner), (window + 1) % WINDOWS.len());
            window
        })
    }
}

/// What a list is known by: the load that gave its first member, or else that member.
fn owner(s: &Selector, first: Value) -> Value {
    s.view.defined_by(first, Opcode::ExtractValue).map_or(first, |it| s.view.operands(it)[0])
}

/// Only the first member is encoded.
fn member(role: Role, value: Virtual, window: usize, position: usize, field: Field) -> Operand {
    let register = v(WINDOWS[window] + position as u8);
    Operand { field: if position == 0 { field as u8 } else { 0 }, ..Operand::fixed(role, value, register) }
}

fn uses(s: &mut Selector, values: &[Value], window: usize, field: Field) -> SmallVec<[Operand; 8]> {
    values
        .iter()
        .enumerate()
        .map(|(position, &it)| member(Role::Use, s.register(it), window, position, field))
        .collect()
}

/// `None` if its lane is not a constant in range.
pub(super) fn access(s: &mut Selector, id: InstructionId, own: Own, count: usize, arguments: &[Value]) -> Option<()> {
    let (&pointer, rest) = arguments.split_last()?;
    let (read, is_load) = (rest.get(..count).unwrap_or(&[]), s.view.function[id].ty.is_struct());
    let lane = match own.op.row().operands()[0] {
        Kind::LaneList(_) => s.view.unsigned(rest[count]).filter(|&lane| lane < size_of(s, rest[0]).lanes().into())?,
        _ => 0,
    };
    let source = read.first().map(|&first| owner(s, first));
    let window = s.state.windows.of(source.filter(|_| !is_load).unwrap_or(id.into()));
    s.state.windows.owners[window] = source;
    let mut operands = SmallVec::<[Operand; 8]>::new();
    if is_load {
        let to = s.result(id);
        operands.extend((0..count).map(|position| member(Role::Define, to.nth(position), window, position, Field::D)));
    }
    operands.extend(uses(s, read, window, Field::D));
    own.op.at(own.size).n(s.register(pointer)).second(lane as u8).emit_with(s, &operands);
    Some(())
}

/// Finishes a `tbl` or a `tbx` that lacks only its tables.
pub(super) fn look_up(s: &mut Selector, build: Build, tables: &[Value]) -> Virtual {
    if let &[table] = tables {
        return build.n(s.register(table)).simd_value(s);
    }
    let window = s.state.windows.of(owner(s, tables[0]));
    let (operands, to) = (uses(s, tables, window, Field::N), s.temporary(simd_class(build.size())));
    build.to(to).emit_with(s, &operands);
    to
}
