//! What an instruction may move past.

use lowr_ir::{InstructionId, Intrinsic, Opcode, View};

#[derive(Clone, Copy, PartialEq)]
pub enum Mobility {
    Free,
    /// It may move past anything that does not write to memory.
    Reads,
    Fixed,
    Writes,
}

#[inline]
pub fn mobility(view: View, id: InstructionId) -> Mobility {
    use Intrinsic::*;
    use Opcode::*;
    let instruction = &view.function[id];
    match instruction.opcode {
        GetElementPtr | ICmp | FCmp | Select | FNeg | Freeze => Mobility::Free,
        ExtractElement | InsertElement | ShuffleVector => Mobility::Free,
        Load if instruction.is_plain_access() => Mobility::Reads,
        Br | Switch | Phi | Argument | ExtractValue | InsertValue => Mobility::Fixed,
        Call => match view.intrinsic(view.operands(instruction)[0]) {
            Some(Smin | Smax | Umin | Umax | Abs | Fshl | Fshr | Bswap | Ctlz | Cttz | Ctpop | Fabs) => Mobility::Free,
            _ => Mobility::Writes,
        },
        opcode if opcode.is_binary() || opcode.is_cast() => Mobility::Free,
        _ => Mobility::Writes,
    }
}
