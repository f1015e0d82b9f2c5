//! Proves that an allocation keeps the function's meaning, whichever allocator made it.
//!
//! Each use demands that its register hold its value. Demands travel backwards: a move, spill or reload passes them
//! on to its source, and an edge from parameters to arguments. The value's definition meets a demand; anything else
//! that writes the place breaks it, and so does reaching the function's entry.

use std::collections::BTreeSet;

use lowr_ir::{Error, Result, ensure};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::machine::{Block, Instruction, MachineFunction, Opcode, Place, Register, RegisterFile, Role, Virtual};

/// Stands for what the caller, or an invoke's call, left in a register.
const ARRIVED: Virtual = Virtual(u32::MAX);

/// How often demands may cross an edge. That grows with the blocks times the values that are live in them.
const MAX_CROSSINGS: usize = 1 << 24;

type Demands = BTreeSet<(Place, Virtual)>;

pub fn check(function: &MachineFunction, file: &RegisterFile) -> Result<()> {
    let broken = |error: Error| Error::new(format!("internal error: wrong register allocation: {error}"));
    let instructions = function.layout.iter().flat_map(|&block| function.instructions_of(block));
    for instruction in instructions {
        check_constraints(function, file, instruction)
            .map_err(|error| broken(error).in_instruction(instruction.origin))?;
    }
    let mut at_tops = vec![Demands::new(); function.blocks.len()];
    let (mut changed, mut crossings) = (true, 0);
    while std::mem::take(&mut changed) {
        for &block in function.layout.iter().rev() {
            crossings += function.edges_of(block).iter().map(|edge| at_tops[edge.target.index()].len()).sum::<usize>();
            ensure!(crossings <= MAX_CROSSINGS, "too large to verify: values cross edges over {MAX_CROSSINGS} times");
            let mut demands = demands_of_successors(function, block, &at_tops);
            for instruction in function.instructions_of(block).iter().rev() {
                step_back(function, instruction, &mut demands)
                    .map_err(|it| broken(it).in_instruction(instruction.origin))?;
            }
            changed |= demands != at_tops[block.index()];
            at_tops[block.index()] = demands;
        }
    }
    match at_tops[0].iter().find(|&&(_, value)| value != ARRIVED) {
        Some((place, value)) => Err(broken(Error::new(format!("nothing puts {value:?} in {place:?}")))),
        None => Ok(()),
    }
}

fn check_constraints(function: &MachineFunction, file: &RegisterFile, instruction: &Instruction) -> Result<()> {
    let operands = function.operands_of(instruction);
    for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.role != Role::Reserved) {
        if let Place::Slot(_) = instruction.place(operand) {
            ensure!(instruction.freedom.slot_operand() == Some(index), "{:?} has no register", operand.value);
            continue;
        }
        let (value, register) = (operand.value, operand.register);
        let allowed = file.class(function.class(value)).registers - function.needs.reserved;
        ensure!(register.get().is_some_and(|it| allowed.contains(it)), "{value:?} may not be in {register:?}");
        ensure!(function.needs.used.contains(register), "{register:?} is not listed as used");
        ensure!(operand.fixed.get().is_none_or(|fixed| fixed == register), "{value:?} is not in its fixed register");
        ensure!(operand.role != Role::Reuse || operands[index + 1].register == register, "{value:?} is not tied");
        let is_clobbered = function.clobber_sets[usize::from(instruction.clobbers)].contains(register);
        let must_survive = instruction.opcode == Opcode::ASSEMBLY && operand.fixed == Register::NONE;
        ensure!(!(must_survive && is_clobbered), "{value:?} is in a register that is clobbered");
        let mut sharers = operands.iter().enumerate().filter(|&(at, other)| at != index && other.register == register);
        let collides = sharers
            .any(|(_, other)| operand.role == Role::DefineEarly || (operand.is_definition() && other.is_definition()));
        ensure!(!collides, "{value:?} shares its register with another operand");
    }
    Ok(())
}

fn demands_of_successors(function: &MachineFunction, block: Block, at_tops: &[Demands]) -> Demands {
    let mut demands = Vec::new();
    for edge in function.edges_of(block) {
        let arguments: FxHashMap<_, _> =
            function.transfers(edge).map(|(argument, parameter)| (parameter, argument)).collect();
        let passed = |&(place, value)| (place, arguments.get(&value).copied().unwrap_or(value));
        demands.extend(at_tops[edge.target.index()].iter().map(passed));
    }
    Demands::from_iter(demands)
}

/// Removes the demands on a place, and gives their values.
fn take(demands: &mut Demands, place: Place) -> SmallVec<[Virtual; 2]> {
    let values: SmallVec<_> = demands.range((place, Virtual(0))..=(place, ARRIVED)).map(|demand| demand.1).collect();
    values.iter().for_each(|&value| _ = demands.remove(&(place, value)));
    values
}

fn step_back(function: &MachineFunction, instruction: &Instruction, demands: &mut Demands) -> Result<()> {
    let operands = function.operands_of(instruction);
    if let Some((to, from)) = instruction.transfer(operands) {
        for value in take(demands, to) {
            let is_copied = instruction.opcode == Opcode::COPY && value == operands[0].value;
            demands.insert((from, if is_copied { operands[1].value } else { value }));
        }
        return Ok(());
    }
    let results = operands.iter().filter(|operand| operand.is_definition()).map(|it| (instruction.place(it), it.value));
    let clobbered = function.clobber_sets[usize::from(instruction.clobbers)]
        .iter()
        .map(|register| (Place::Register(register), ARRIVED));
    for (place, value) in results.chain(clobbered) {
        let lost = take(demands, place).into_iter().find(|&wanted| wanted != value);
        ensure!(lost.is_none(), "{place:?} is overwritten while it holds {lost:?}");
    }
    if instruction.opcode == Opcode::ENTER {
        demands.extend(operands.iter().map(|operand| (Place::Register(operand.register), ARRIVED)));
    }
    for operand in operands.iter().filter(|operand| operand.role == Role::Use) {
        demands.insert((instruction.place(operand), operand.value));
    }
    Ok(())
}
