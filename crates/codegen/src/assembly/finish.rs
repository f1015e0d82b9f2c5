//! What a function with inline assembly needs before its registers are allocated, and after.

use lowr_ir::{AttributeKind, Result, Span, View, bail, ensure};

use crate::machine::{
    Block, BlockData, FrameNeeds, Instruction, MachineFunction, Opcode, Operand, Register, RegisterFile, RegisterSet,
    Role,
};

/// Makes sure that every statement can be given its registers, now that the frame has taken its own.
pub fn check_registers(function: &mut MachineFunction, file: &RegisterFile) -> Result<()> {
    let statements = function.instructions.iter().filter(|instruction| instruction.opcode == Opcode::ASSEMBLY);
    let mut is_tight = false;
    for statement in statements {
        is_tight |=
            check_statement(function, file, statement).map_err(|error| error.in_instruction(statement.origin))?;
    }
    // The global allocator may strand an operand unless there is a register for each.
    function.is_tight |= is_tight;
    Ok(())
}

/// Returns whether some inputs have to share their registers with outputs.
fn check_statement(function: &MachineFunction, file: &RegisterFile, statement: &Instruction) -> Result<bool> {
    let operands = function.operands_of(statement);
    let (mut read, mut written) = (RegisterSet::EMPTY, RegisterSet::EMPTY);
    for operand in operands.iter().filter(|operand| operand.fixed != Register::NONE) {
        let sets = [(operand.role != Role::Define, &mut read), (operand.is_definition(), &mut written)];
        for (_, set) in sets.into_iter().filter(|(applies, _)| *applies) {
            ensure!(
                !set.contains(operand.fixed),
                "two operands both need the register {}",
                file.names[operand.fixed.index()]
            );
            *set |= operand.fixed;
        }
    }
    let taken = read | written | function.clobber_sets[usize::from(statement.clobbers)];
    if let Some(register) = (taken & function.needs.reserved).first() {
        bail!(
            "the assembly needs the register {}, which this function keeps for its frame",
            file.names[register.index()]
        );
    }
    let mut is_tight = false;
    for bank in operands.iter().map(|operand| file.class(function.class(operand.value)).registers) {
        let is_rival =
            |it: &&Operand| it.fixed == Register::NONE && file.class(function.class(it.value)).registers == bank;
        let count = |role| operands.iter().filter(is_rival).filter(|it| it.role == role).count() as u32;
        let (inputs, outputs) = (count(Role::Use) + count(Role::DefineEarly), count(Role::Define));
        let free = (bank - function.needs.reserved - taken).len();
        let needed = inputs.max(outputs + count(Role::DefineEarly) + count(Role::Reuse));
        ensure!(needed <= free, "the assembly needs {needed} more registers of one kind, and only {free} are left");
        is_tight |= inputs + outputs > free;
    }
    Ok(is_tight)
}

/// Ends each `asm goto`'s block with the statement itself, and leaves a naked function without a frame.
pub fn finish(view: View, function: &mut MachineFunction) -> Result<()> {
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        if function.instructions_of(block).last().is_some_and(|last| last.opcode == Opcode::FALL_THROUGH) {
            move_tail_to_edges(function, block);
        }
    }
    if view.attributes().has(AttributeKind::Naked) {
        ensure!(function.slots.is_empty(), "a naked function cannot keep anything on the stack");
        function.needs = FrameNeeds::default();
    }
    Ok(())
}

/// The code that follows the statement must run whichever way the statement leaves, so each edge gets a copy.
fn move_tail_to_edges(function: &mut MachineFunction, block: Block) {
    let span = function.blocks[block.index()].instructions;
    let statement = function.instructions_of(block).iter().rposition(|it| it.opcode == Opcode::ASSEMBLY);
    let tail = span.start as usize + statement.map_or(0, |at| at + 1)..span.range().end - 1;
    if tail.is_empty() {
        return;
    }
    for id in function.edge_ids(block) {
        let start = function.instructions.len();
        function.instructions.extend_from_within(tail.clone());
        function.instructions.push(Instruction::new(Opcode::JUMP));
        let (instructions, frequency) =
            (Span::since(start, &function.instructions), function.edge_frequency(block, id));
        let data = BlockData { instructions, frequency, ..BlockData::default() };
        function.edges[id as usize].target =
            function.add_jumping_block(data, function.edges[id as usize].target, Span::default());
    }
    function.instructions[tail.start] = Instruction::new(Opcode::FALL_THROUGH);
    function.blocks[block.index()].instructions.len -= tail.len() as u32;
}
