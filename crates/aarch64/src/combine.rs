//! Joins machine instructions: two accesses into a pair, and an access with the step of its base.
//!
//! It runs before allocation, where no register is reused yet, and for the slots' sake once more when they are placed.

use lowr_codegen::machine::{
    Address, Anchor, Block, Effects, Instruction, MachineFunction, Opcode, Operand, Register, Role, Virtual,
};
use lowr_ir::Span;

use crate::frame::Frame;
use crate::instructions::{EXACT, Field, Kind, Modifier, Op, Pseudo, Size, Traits, Word};
use crate::{emit, encode};

/// How far apart the halves of a pair may stand.
const WINDOW: usize = 12;

/// Takes the place of an instruction that was joined to another, until its block closes up.
const GONE: Opcode = Opcode(u16::MAX);

pub fn before_allocation(function: &mut MachineFunction) {
    let mut steps = Steps::new(function);
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        Pairer { function, frame: None }.run(block);
        steps.run(function, block);
        close_up(function, block);
    }
}

pub fn in_frame(function: &mut MachineFunction, frame: &Frame) {
    for index in 0..if function.slots.is_empty() { 0 } else { function.layout.len() } {
        let block = function.layout[index];
        Pairer { function, frame: Some(frame) }.run(block);
        close_up(function, block);
    }
}

/// Drops a comparison that only sets the flags to what they are.
pub fn drop_repeated_comparisons(function: &mut MachineFunction) {
    let traits = |it: &Instruction| Op::of(it.opcode).map_or(Traits::empty(), |op| op.row().traits);
    function.drop_repeated_comparisons(
        |it, operands| {
            traits(it).contains(Traits::SETS_FLAGS)
                && it.effects != Effects::ReadsFlags
                && !operands.iter().any(Operand::is_definition)
        },
        |it| is_computation(it) && !traits(it).contains(Traits::SETS_FLAGS) || Access::ops(it.opcode).is_some(),
    );
}

fn close_up(function: &mut MachineFunction, block: Block) {
    let span = &mut function.blocks[block.index()].instructions;
    let mut kept = Span { len: 0, ..*span };
    for index in span.range() {
        if function.instructions[index].opcode != GONE {
            let place = kept.grow();
            if place != index {
                function.instructions[place] = function.instructions[index];
            }
        }
    }
    *span = kept;
}

/// Whether it touches nothing but its operands and the flags.
fn is_computation(instruction: &Instruction) -> bool {
    match Op::of(instruction.opcode).map(Op::row) {
        Some(row) => {
            row.traits.intersects(Traits::PURE | Traits::READS_FLAGS | Traits::SETS_FLAGS)
                || instruction.effects == Effects::None && !instruction.address.anchor.is_in_frame()
        }
        None => {
            matches!(instruction.opcode, Opcode::MOVE | Opcode::COPY | GONE)
                || matches!(
                    Pseudo::of(instruction.opcode),
                    Some(Pseudo::Number | Pseudo::FloatNumber | Pseudo::AddressOf)
                )
        }
    }
}

fn rebuilt(
    function: &mut MachineFunction,
    mut instruction: Instruction,
    operands: impl IntoIterator<Item = Operand>,
) -> Instruction {
    let start = function.operands.len();
    function.operands.extend(operands);
    instruction.take_operands(start, &function.operands);
    instruction
}

/// What an operand is known by: its register once it has one, and until then its value.
fn name(operand: &Operand, is_allocated: bool) -> u32 {
    if is_allocated { operand.register.0.into() } else { operand.value.0 }
}

/// A plain load or store of one register, at an offset from a base.
#[derive(Clone, Copy)]
struct Access {
    /// The instruction that does two such.
    pair: Op,
    size: Size,
    is_store: bool,
    /// None for zero.
    data: Option<Operand>,
    base: Option<Operand>,
    /// Once the frame is laid out, all its slots count as the first.
    anchor: Anchor,
    offset: i64,
}

impl Access {
    /// The pair, and whether it stores. The allocator's own are put right by their class.
    fn ops(opcode: Opcode) -> Option<(Op, bool)> {
        Some(match Op::of(opcode) {
            Some(Op::Ldr) => (Op::Ldp, false),
            Some(Op::Str) => (Op::Stp, true),
            Some(Op::Ldrs) => (Op::Ldpsw, false),
            Some(Op::LdrSimd) => (Op::LdpSimd, false),
            Some(Op::StrSimd) => (Op::StpSimd, true),
            _ if matches!(opcode, Opcode::SPILL | Opcode::RELOAD) => (Op::Ldp, opcode == Opcode::SPILL),
            _ => return None,
        })
    }

    fn may_overlap(&self, other: &Access, is_allocated: bool) -> bool {
        let end = |access: &Access| access.offset + i64::from(access.size.bits() / 8);
        match (self.anchor, other.anchor) {
            _ if self.has_same_base(other, is_allocated) => self.offset < end(other) && other.offset < end(self),
            (Anchor::Slot(_), Anchor::Slot(_)) => false,
            _ => true,
        }
    }

    fn has_same_base(&self, other: &Access, is_allocated: bool) -> bool {
        let base = |access: &Access| access.base.map(|base| name(&base, is_allocated));
        self.anchor == other.anchor && base(self) == base(other)
    }
}

struct Pairer<'p> {
    function: &'p mut MachineFunction,
    frame: Option<&'p Frame>,
}

impl Pairer<'_> {
    fn run(&mut self, block: Block) {
        let range = self.function.blocks[block.index()].instructions.range();
        for first in range.clone() {
            let is_wanted = |it: &Access| it.size.0 >= Size::S.0 && (self.frame.is_none() || it.base.is_none());
            if let Some(access) = self.access(first).filter(is_wanted) {
                self.find_partner(first, access, range.end.min(first + 1 + WINDOW));
            }
        }
    }

    #[inline]
    fn access(&self, index: usize) -> Option<Access> {
        let instruction = &self.function.instructions[index];
        let (pair, is_store) = Access::ops(instruction.opcode)?;
        let Address { mut anchor, offset, .. } = instruction.address;
        let (operands, mut offset) =
            (self.function.operands_of(instruction), i64::from(offset) + instruction.immediate);
        if instruction.condition != Modifier::NONE as u8 || anchor != Anchor::None && !anchor.is_in_frame() {
            return None;
        }
        let in_field = |field: Field| operands.iter().find(|it| it.field == field as u8).copied();
        let (pair, size, data) = match (Op::of(instruction.opcode), self.frame) {
            (None, Some(frame)) => {
                let word = emit::slot_access(instruction, self.function, frame);
                (Access::ops(word.op.into())?.0, word.size, Some(operands[0]))
            }
            _ => (pair, Size(instruction.width), in_field(Field::D)),
        };
        if let (Anchor::Slot(slot), Some(_)) = (anchor, self.frame) {
            offset += i64::from(self.function.slots[slot as usize].offset - self.function.slots[0].offset);
            anchor = Anchor::Slot(0);
        }
        Some(Access { pair, size, is_store, data, base: in_field(Field::N), anchor, offset })
    }

    fn find_partner(&mut self, first: usize, access: Access, end: usize) {
        for second in first + 1..end {
            match self.access(second) {
                Some(other) if self.join([first, second], [access, other]) => return,
                None if !is_computation(&self.function.instructions[second]) => return,
                _ => {}
            }
        }
    }

    /// Returns whether they made a pair. Loads would rather rise, and stores sink.
    fn join(&mut self, [first, second]: [usize; 2], [one, other]: [Access; 2]) -> bool {
        let is_allocated = self.frame.is_some();
        let [low, high] = if one.offset < other.offset { [one, other] } else { [other, one] };
        let data = |access: Access| access.data.map(|it| name(&it, is_allocated));
        let start =
            self.frame.filter(|_| low.base.is_none()).map_or(0, |it| it.locate(&self.function.slots, low.anchor).1);
        let is_pair = (one.pair, one.size) == (other.pair, other.size)
            && one.has_same_base(&other, is_allocated)
            && high.offset - low.offset == i64::from(one.size.bits() / 8)
            && (one.is_store || data(one) != data(other))
            && encode::fits(&Word::new(one.pair, one.size).number(start + low.offset));
        let ways = if one.is_store { [(one, second), (other, first)] } else { [(other, first), (one, second)] };
        let is_free =
            |(moved, _): &(Access, usize)| is_pair && (first + 1..second).all(|index| self.may_pass(moved, index));
        let Some((_, place)) = ways.into_iter().find(is_free) else { return false };
        let mut pair = Instruction::new(one.pair.into());
        (pair.width, pair.origin) = (one.size.0, self.function.instructions[place].origin);
        pair.address = Address { offset: low.offset as i32, ..low.anchor.into() };
        let fields = [(low.data, Field::D), (high.data, Field::A), (low.base, Field::N)];
        let operands =
            fields.into_iter().filter_map(|(operand, field)| Some(Operand { field: field as u8, ..operand? }));
        self.function.instructions[place] = rebuilt(self.function, pair, operands);
        self.function.instructions[first + second - place] = Instruction::new(GONE);
        true
    }

    fn may_pass(&self, moved: &Access, index: usize) -> bool {
        let (is_allocated, data) = (self.frame.is_some(), moved.data.map(|it| name(&it, self.frame.is_some())));
        let clashes = |it: &Operand| Some(name(it, is_allocated)) == data && (it.is_definition() || !moved.is_store);
        let is_ordered = |other: Access| (other.is_store || moved.is_store) && other.may_overlap(moved, is_allocated);
        !self.function.operands_of(&self.function.instructions[index]).iter().any(clashes)
            && !self.access(index).is_some_and(is_ordered)
    }
}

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
struct Steps(Vec<Uses>);

impl Steps {
    fn new(function: &MachineFunction) -> Steps {
        let mut all = vec![Uses::default(); function.classes.len()];
        for &block in &function.layout {
            function.parameters_of(block).iter().for_each(|value| all[value.index()].is_parameter = true);
            each_use(function, block, |value, _| all[value.index()].total += 1);
        }
        Steps(all)
    }

    fn run(&mut self, function: &mut MachineFunction, block: Block) {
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

    /// Nothing is gained unless the access and the sum are the last to use the base.
    fn fold(&mut self, function: &mut MachineFunction, block: Block, index: usize) -> Option<()> {
        let sum = function.instructions[index];
        let (result, base, step) = match *function.operands_of(&sum) {
            _ if Address { scale_log2: 0, ..sum.address } != Address::default() || sum.condition != 0 => return None,
            [result, base] if sum.opcode != Op::Add.into() => (result.value, base.value, None),
            [result, base, step] => (result.value, base.value, Some(step.value)),
            _ => return None,
        };
        let shift = sum.address.scale_log2;
        (shift == 0 || step.is_some()).then_some(())?;
        let amount = if sum.opcode == Op::SubNumber.into() { -sum.immediate } else { sum.immediate };
        let (uses, later, here) = (self.0[base.index()], self.0[result.index()], index as u32);
        let first_need = if later.block == Some(block) { later.first } else { u32::MAX };
        (uses.local == uses.total || uses.is_parameter).then_some(())?;
        let other = if uses.last == here { uses.last_but_one } else { uses.last };
        let tries = [
            (other, base, 0, Modifier::After),
            (other, base, amount, Modifier::Before),
            (first_need, result, 0, Modifier::Before),
        ];
        tries.into_iter().find_map(|(at, addressed, offset, modifier)| {
            let is_in_time =
                if addressed == base { at != here && at < first_need } else { uses.last == here && at != u32::MAX };
            let mut access = *function.instructions.get(at as usize).filter(|_| is_in_time)?;
            let op = steppable(function, &access, addressed, offset)?;
            let word = Word::new(op, Size(access.width)).modified(modifier).number(amount);
            let takes_register = matches!(op.row().operands().last(), Some(Kind::Stepping(..)));
            let is_ready =
                |step| is_defined_before(function, step, at as usize, index) && (shift == 0 || at + 1 >= here);
            (step.is_none_or(|step| takes_register && step != base && is_ready(step))
                && encode::fits(&step.map_or(word, |_| word.m(Register(0)))))
            .then_some(())?;
            let rest =
                Vec::from_iter(function.operands_of(&access).iter().copied().filter(|it| it.field != Field::N as u8));
            rest.iter().all(|it| it.value != base && it.value != result).then_some(())?;
            let tie = [(Role::Reuse, result), (Role::Use, base)]
                .map(|(role, value)| Operand::new(role, value, Field::N as u8));
            // A step that is scaled needs its shift first, so the two may change places.
            let [spare, place] = if shift > 0 && at < here { [at as usize, index] } else { [index, at as usize] };
            function.instructions[spare] = Instruction::new(GONE);
            let step = step.map(|step| if shift > 0 { shift_at(function, spare, &sum, step) } else { step });
            let step = step.map(|step| Operand::new(Role::Use, step, Field::M as u8));
            (access.condition, access.immediate, access.address.offset) =
                (modifier as u8 | access.condition, amount, 0);
            access.effects = Effects::Unknown;
            function.instructions[place] = rebuilt(function, access, tie.into_iter().chain(rest).chain(step));
            Some(())
        })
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
