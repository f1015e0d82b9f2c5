//! Machine IR as text, for `-print-after`.

use lowr_ir::Module;

use super::{Anchor, Block, Instruction, MachineFunction, Operand, Role, Virtual};
use crate::{Stage, Subtarget};

pub(crate) fn print<T: Subtarget>(module: &Module, function: &MachineFunction, stage: Stage, out: &mut Vec<u8>) {
    let mut line = |text: String| out.extend(text.trim_end().bytes().chain([b'\n']));
    for (index, slot) in function.slots.iter().enumerate() {
        let place = if stage >= Stage::Frame { format!(", at {}", slot.offset) } else { String::new() };
        line(format!("slot{index}: {} bytes, align {}{place}", slot.layout.size, slot.layout.align.bytes()));
    }
    for &block in &function.layout {
        let data = &function.blocks[block.index()];
        let frequency = if data.frequency > 0.0 { format!(" ; runs {:.3}", data.frequency) } else { String::new() };
        let frame = if data.is_frameless { ", no frame" } else { "" };
        line(format!("{}:{frequency}{frame}", with_values(block, function.parameters_of(block))));
        for instruction in function.instructions_of(block) {
            line(format!("    {}", self::instruction::<T>(module, function, instruction)));
        }
        for edge in function.edges_of(block) {
            line(format!("    -> {}", with_values(edge.target, edge.arguments.of(&function.lists))));
        }
    }
    line(String::new());
}

fn with_values(block: Block, values: &[Virtual]) -> String {
    let list = Vec::from_iter(values.iter().map(|value| format!("v{}", value.0))).join(", ");
    if values.is_empty() { format!("block{}", block.0) } else { format!("block{}({list})", block.0) }
}

fn instruction<T: Subtarget>(module: &Module, function: &MachineFunction, instruction: &Instruction) -> String {
    let operands = |definitions: bool| {
        let wanted = function.operands_of(instruction).iter().filter(|it| it.is_definition() == definitions);
        Vec::from_iter(wanted.map(|it| operand::<T>(function, it)))
    };
    let (results, mut inputs) = (operands(true), operands(false));
    let address = instruction.address;
    let scale = if address.scale_log2 > 0 { format!(" *{}", 1 << address.scale_log2) } else { String::new() };
    if address.anchor != Anchor::None || address.offset != 0 || address.scale_log2 > 0 {
        inputs.push(format!("[{}{:+}{scale}]", anchor(module, function, address.anchor), address.offset));
    }
    if instruction.immediate != 0 {
        inputs.push(format!("${}", instruction.immediate));
    }
    let name = instruction.opcode.shared_name().map_or_else(|| T::mnemonic(instruction), String::from);
    format!("{}{}{name} {}", results.join(", "), if results.is_empty() { "" } else { " = " }, inputs.join(", "))
}

fn operand<T: Subtarget>(function: &MachineFunction, operand: &Operand) -> String {
    let register = operand.register.get().map(|register| T::REGISTERS.names[register.index()]);
    match (operand.role, register) {
        (Role::Reserved, _) => register.unwrap_or_default().into(),
        (_, Some(register)) => format!("v{}@{register}", operand.value.0),
        (Role::Use, None) => format!("v{}", operand.value.0),
        (_, None) => format!("v{}:{}", operand.value.0, T::REGISTERS.class(function.class(operand.value)).name),
    }
}

fn anchor(module: &Module, function: &MachineFunction, anchor: Anchor) -> String {
    match anchor {
        Anchor::None => String::new(),
        Anchor::Slot(slot) => format!("slot{slot}"),
        Anchor::Incoming => "incoming".into(),
        Anchor::Outgoing => "outgoing".into(),
        Anchor::AboveOutgoing => "above-outgoing".into(),
        Anchor::Global(id) => format!("@{}", module[id].name.escape_ascii()),
        Anchor::Runtime(name) => format!("@{}", function.runtime_names[name as usize]),
        Anchor::Pool(entry) => format!("pool{entry}"),
        Anchor::JumpTable(table) => format!("table{table}"),
        Anchor::Block(block) => format!("block{}", block.0),
    }
}
