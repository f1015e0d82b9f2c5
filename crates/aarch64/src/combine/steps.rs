//! Joins an access with the step of its base.
//!
//! Beside `q = p + n`, an access at `p` steps after it is done, and one at `p + n` or at `q` steps before. Nothing is
//! gained unless the two are the last to use `p`. A joined instruction takes the place of one of the two, and the other
//! leaves a gap, so positions in the block stay true.

use lowr_codegen::machine::{
    Address, Anchor, Block, Effects, Instruction, MachineFunction, Operand, Register, Role, Virtual,
};

use super::{GONE, WINDOW, rebuilt};
use crate::encode;
use crate::instructions::{EXACT, Field, Kind, Modifier, Op, Size, Word};

/// Where one value is used. The positions are those in the latest block that had any.
#[derive(Clone, Copy, Default)]
struct Uses {
    total: u32,
    block: Option<Block>,
    local: u32,
    first: u32,
    last: u32,
    last_but_one: u32,
    is_parameter: bool,
}

/// Turns an addition to a base into the writing back of an access.
pub struct Steps(Vec<Uses>);

impl Steps {
    pub fn new(function: &MachineFunction) -> Steps {
        let mut all = vec![Uses::default(); function.classes.len()];
        for &block in &function.layout {
            function.parameters_of(block).iter().for_each(|value| all[value.index()].is_parameter = true);
            each_use(function, block, |value, _| all[value.index()].total += 1);
        }
        Steps(all)
    }

    pub fn run(&mut self, function: &mut MachineFunction, block: Block) {
        let is_sum = |it: &Instruction| {
            matches!(Op::of(it.opcode), Some(Op::AddNumber | Op::SubNumber | Op::Add)) && it.width == Size::X.0
        };
        if !function.instructions_of(block).iter().any(is_sum) {
            return;
        }
        each_use(function, block, |value, index| {
            let uses = &mut self.0[value.index()];
            if uses.block.replace(block) != Some(block) {
                (uses.local, uses.first, uses.last) = (0, index, index);
            }
            (uses.local, uses.last_but_one, uses.last) = (uses.local + 1, uses.last, index);
        });
        for index in function.blocks[block.index()].instructions.range() {
            if is_sum(&function.instructions[index]) {
                self.fold(function, block, index);
            }
        }
    }

    fn fold(&self, function: &mut MachineFunction, block: Block, index: usize) -> Option<()> {
        let sum = Sum::at(function, index)?;
        let (uses, later, here) = (self.0[sum.base.index()], self.0[sum.result.index()], index as u32);
        let first_need = if later.block == Some(block) { later.first } else { u32::MAX };
        (uses.local == uses.total || uses.is_parameter).then_some(())?;
        let other = if uses.last == here { uses.last_but_one } else { uses.last };
        let through_base = Some(other).filter(|&at| at != here && at < first_need);
        let through_result = Some(first_need).filter(|&at| at != u32::MAX && uses.last == here);
        (through_base.and_then(|at| sum.join(function, at as usize, (sum.base, 0), Modifier::After)))
            .or_else(|| sum.join(function, through_base? as usize, (sum.base, sum.amount), Modifier::Before))
            .or_else(|| sum.join(function, through_result? as usize, (sum.result, 0), Modifier::Before))
    }
}

/// `result = base + amount`, or `base + (step << shift)`.
struct Sum {
    index: usize,
    instruction: Instruction,
    result: Virtual,
    base: Virtual,
    amount: i64,
    step: Option<Virtual>,
    shift: u8,
}

impl Sum {
    fn at(function: &MachineFunction, index: usize) -> Option<Sum> {
        let sum = function.instructions[index];
        let shift = sum.address.scale_log2;
        let (result, base, step) = match *function.operands_of(&sum) {
            _ if Address { scale_log2: 0, ..sum.address } != Address::default() || sum.condition != 0 => return None,
            [result, base] if sum.opcode != Op::Add.into() && shift == 0 => (result.value, base.value, None),
            [result, base, step] => (result.value, base.value, Some(step.value)),
            _ => return None,
        };
        let amount = if sum.opcode == Op::SubNumber.into() { -sum.immediate } else { sum.immediate };
        Some(Sum { index, instruction: sum, result, base, amount, step, shift })
    }

    /// Has the instruction `at` do this too, if it is an access to `address` that can.
    fn join(&self, function: &mut MachineFunction, at: usize, address: (Virtual, i64), when: Modifier) -> Option<()> {
        let Sum { index, result, base, amount, step, shift, .. } = *self;
        let mut access = *function.instructions.get(at)?;
        let op = steppable(function, &access, address.0, address.1)?;
        let word = Word::new(op, Size(access.width)).modified(when).number(amount);
        let takes_register = matches!(op.row().operands().last(), Some(Kind::Stepping(..)));
        let is_ready = |step| is_defined_before(function, step, at, index) && (shift == 0 || at + 1 >= index);
        let rest =
            Vec::from_iter(function.operands_of(&access).iter().copied().filter(|it| it.field != Field::N as u8));
        if step.is_some_and(|step| !takes_register || step == base || !is_ready(step))
            || !encode::fits(&step.map_or(word, |_| word.m(Register(0))))
            || rest.iter().any(|it| it.value == base || it.value == result)
        {
            return None;
        }
        // A step that is scaled needs its shift first, so the two may change places.
        let [spare, place] = if shift > 0 && at < index { [at, index] } else { [index, at] };
        function.instructions[spare] = Instruction::new(GONE);
        let step = step.map(|step| if shift > 0 { shift_at(function, spare, &self.instruction, step) } else { step });
        let step = step.map(|step| Operand::new(Role::Use, step, Field::M as u8));
        let tie =
            [(Role::Reuse, result), (Role::Use, base)].map(|(role, value)| Operand::new(role, value, Field::N as u8));
        (access.condition, access.immediate, access.address.offset) = (when as u8 | access.condition, amount, 0);
        access.effects = Effects::Unknown;
        function.instructions[place] = rebuilt(function, access, tie.into_iter().chain(rest).chain(step));
        Some(())
    }
}

/// Shifts a value as a sum would have, with an instruction at `index`.
fn shift_at(function: &mut MachineFunction, index: usize, sum: &Instruction, value: Virtual) -> Virtual {
    let (mut shift, result) = (*sum, function.new_register(crate::registers::GENERAL_64));
    (shift.opcode, shift.immediate, shift.address) =
        (Op::LslNumber.into(), sum.address.scale_log2.into(), Address::default());
    let operands = [Operand::new(Role::Define, result, Field::D as u8), Operand::new(Role::Use, value, Field::N as u8)];
    function.instructions[index] = rebuilt(function, shift, operands);
    result
}

/// The arguments of edges count as uses of the terminator.
fn each_use(function: &MachineFunction, block: Block, mut visit: impl FnMut(Virtual, u32)) {
    let span = function.blocks[block.index()].instructions;
    for (index, instruction) in (span.start..).zip(function.instructions_of(block)) {
        function
            .operands_of(instruction)
            .iter()
            .filter(|it| it.role == Role::Use)
            .for_each(|it| visit(it.value, index));
    }
    let arguments = function.edges_of(block).iter().flat_map(|edge| edge.arguments.of(&function.lists));
    arguments.for_each(|&value| visit(value, span.end().saturating_sub(1)));
}

/// The instruction's row, if it is an access at this offset from this base, and does not step already.
fn steppable(function: &MachineFunction, access: &Instruction, base: Virtual, offset: i64) -> Option<Op> {
    let op = Op::of(access.opcode)?;
    let is_base = |it: &Operand| it.field == Field::N as u8 && it.value == base;
    (matches!(op.row().operands().last()?, Kind::Address | Kind::PairAddress { .. } | Kind::Stepping(..))
        && access.condition & !EXACT == Modifier::NONE as u8
        && access.address.anchor == Anchor::None
        && i64::from(access.address.offset) + access.immediate == offset
        && function.operands_of(access).iter().any(is_base))
    .then_some(op)
}

/// For a value that the instruction at `user` reads.
fn is_defined_before(function: &MachineFunction, value: Virtual, at: usize, user: usize) -> bool {
    let defines = |it: &Instruction| function.operands_of(it).iter().any(|it| it.is_definition() && it.value == value);
    at > user || user - at <= WINDOW && !function.instructions[at..user].iter().any(defines)
}
