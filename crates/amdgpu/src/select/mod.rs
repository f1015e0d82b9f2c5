//! Instruction selection, in one pass in the wave's order.
//!
//! A value is a list of [`Dword`]s, each a unit or a number. An operation goes to the scalar unit if all its operands
//! are there, and else to the vector unit. The selector remembers how it made each unit, which lets a later operation
//! take that one's operands instead; whatever is then left unused is pruned.

mod address;
mod aggregates;
mod assembly;
mod atomic;
mod buffer;
mod build;
mod call;
mod compare;
mod control;
mod convert;
mod division;
mod entry;
mod float;
mod integer;
mod intrinsic;
mod lanes;
mod maths;
mod memory;
mod values;
mod wide;

use lowr_codegen::Task;
use lowr_codegen::legalise::Operation;
use lowr_ir::{Decoder, Error, InstructionId, Intrinsic, Opcode, Result, Type, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::atomic::atomic_instruction;
use self::build::{Fact, Known};
use self::values::Home;
use crate::attributes::{Input, Inputs};
use crate::flow::Flow;
use crate::generator::Profile;
use crate::machine::{Function, Units};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Dword {
    Unit(u32),
    Number(u32),
    /// A scalar register that is never allocated.
    Fixed(u8),
    Undefined,
}

/// An integer narrower than its dword has no particular upper bits. An `i1` is a mask, in which the bits of inactive
/// lanes are arbitrary. The lanes of a vector are packed.
type Dwords = SmallVec<[Dword; 4]>;

const ZERO: Dword = Dword::Number(0);
const ONES: Dword = Dword::Number(u32::MAX);

#[derive(Default)]
pub struct Buffers {
    /// By instruction.
    homes: Vec<Home>,
    pool: Vec<Dword>,
    /// In the order of their edges.
    feeds: Vec<values::Feed>,
    /// By unit.
    facts: Vec<Fact>,
    tests: Vec<compare::Test>,
    products: Vec<[Dwords; 2]>,
    gathered: Vec<[lanes::Byte; 4]>,
    /// What the open block has worked out already.
    known: FxHashMap<Known, (Units, usize)>,
    /// By label: its block. Each node has two labels, for its gate and for itself.
    labels: Vec<u32>,
    /// By node: the lanes that wait for it.
    masks: Vec<Option<Units>>,
}

struct Selector<'s> {
    view: View<'s>,
    goal: lowr_codegen::Goal,
    decoder: &'s mut dyn Decoder,
    profile: &'s Profile,
    flow: &'s Flow,
    machine: &'s mut Function,
    buffers: &'s mut Buffers,
    node: u32,
    inputs: [Dwords; Input::ALL.len()],
    /// Where each `ret` leaves its value for the exit, or the address that it stores it at.
    results: Dwords,
    result_address: Option<Dword>,
    /// The node and the instruction before which global memory is as the kernel found it.
    first_write: (u32, u32),
    has_hidden_arguments: bool,
    /// Kept here so that building needs no `Result`.
    failure: Option<Error>,
}

/// One lane's worth of an instruction.
#[derive(Clone, Copy)]
struct Scalar<'s> {
    instruction: &'s lowr_ir::Instruction,
    intrinsic: Option<Intrinsic>,
    /// The types of the result and of the first operand.
    to: Type,
    from: Type,
    operands: &'s [Dwords],
}

/// Returns the inputs that the function needs, and whether the hidden arguments are among them.
pub fn run(
    task: &mut Task,
    profile: &Profile,
    flow: &Flow,
    buffers: &mut Buffers,
    machine: &mut Function,
) -> Result<(Inputs, bool)> {
    machine.clear();
    buffers.facts.clear();
    buffers.tests.clear();
    buffers.products.clear();
    buffers.gathered.clear();
    let (view, (inputs, results, result_address, first_write, failure)) =
        (View::new(task.program.module, task.function), Default::default());
    let decoder = &mut *task.decoder;
    let mut selector = Selector {
        view,
        goal: task.goal,
        decoder,
        profile,
        flow,
        machine,
        buffers,
        node: 0,
        inputs,
        results,
        result_address,
        first_write,
        has_hidden_arguments: false,
        failure,
    };
    selector.check_aggregates()?;
    selector.open_function();
    selector.prepare_values();
    selector.first_write = selector.find_first_write();
    let inputs = selector.enter()?;
    (0..flow.graph.nodes.len() as u32).try_for_each(|node| selector.select_node(node))?;
    selector.resolve_labels();
    Ok((inputs, selector.has_hidden_arguments))
}

impl Selector<'_> {
    fn select(&mut self, id: InstructionId) -> Result<()> {
        let instruction = &self.view.function[id];
        let operation = Operation::of(self.view, instruction);
        let result = match (instruction.opcode, operation.intrinsic) {
            (Opcode::Phi, _) => self.receive(id),
            (Opcode::Alloca, _) if self.is_slot(id) => return Ok(()),
            (Opcode::Alloca, _) => self.grow_stack(instruction)?,
            (Opcode::GetElementPtr, _) => self.element_address(id),
            (Opcode::ExtractValue, _) => self.extract_member(operation.operands),
            (Opcode::InsertValue, _) if self.insert_in_place(id, operation.operands) => {
                return self.failure.take().map_or(Ok(()), Err);
            }
            (Opcode::InsertValue, _) => self.insert_member(operation.operands),
            (Opcode::Load, _) => self.load(id, instruction)?,
            (Opcode::Store, _) => self.store(instruction)?,
            (Opcode::Fence, _) => self.fence(instruction)?,
            (Opcode::AtomicRmw | Opcode::CmpXchg, _) => self.atomic(id, operation)?,
            (Opcode::Ret, _) => self.give_result(operation.operands.first().copied())?,
            (Opcode::Br | Opcode::Switch | Opcode::Unreachable, _) => return Ok(()),
            (_, Some(Intrinsic::Target(own))) => self.own_intrinsic(id, crate::intrinsics::action(own), operation)?,
            (_, Some(intrinsic)) if intrinsic.has_side_effects() || instruction.ty == Type::VOID => {
                self.effect(intrinsic, operation)?
            }
            (Opcode::Call, None) => self.call(id, instruction)?,
            _ => self.compute(operation)?,
        };
        self.define(id, &result);
        self.failure.take().map_or(Ok(()), Err)
    }

    /// An operation that only makes one value from others.
    fn compute(&mut self, operation: Operation) -> Result<Dwords> {
        use Opcode::*;
        let (ty, opcode, view) = (operation.ty(), operation.opcode(), self.view);
        let first = operation.operands.first().map_or(Type::VOID, |&it| view.type_of(it));
        let count = if opcode == ShuffleVector { 2 } else { operation.operands.len() };
        let values: SmallVec<[Dwords; 3]> = operation.operands[..count].iter().map(|&it| self.value(it)).collect();
        Ok(match opcode {
            BitCast => values[0].clone(),
            Freeze => values[0].iter().map(|&it| if it == Dword::Undefined { ZERO } else { it }).collect(),
            Select => self.select_value(ty, &values[0], &values[1], &values[2]),
            And | Or | Xor if ty == Type::I1 => self.mask_logic(opcode, &values[0], &values[1]),
            And | Or | Xor => self.logic(opcode, &values[0], &values[1]),
            ExtractElement | InsertElement | ShuffleVector => self.rearrange(operation, first, &values),
            _ if ty.is_vector() => self.each_lane(operation, first, &values)?,
            _ => {
                let (instruction, intrinsic) = (operation.instruction, operation.intrinsic);
                self.scalar(Scalar { instruction, intrinsic, to: ty, from: first, operands: &values })?
            }
        })
    }

    fn scalar(&mut self, scalar: Scalar) -> Result<Dwords> {
        let opcode = scalar.instruction.opcode;
        let result = match opcode {
            Opcode::ICmp | Opcode::FCmp => Some(self.comparison(scalar)),
            _ if opcode.is_cast() => self.cast(scalar),
            _ if scalar.from.is_float() => self.on_floats(scalar).or_else(|| self.maths(scalar)),
            _ if scalar.from.is_int() => self.on_integers(scalar),
            _ => None,
        };
        result.ok_or_else(|| {
            unsupported(&format!("'{}' on this type", scalar.intrinsic.map_or(opcode.name(), Intrinsic::name)))
        })
    }

    /// Fails the current instruction once it has been selected.
    #[cold]
    fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }
}

#[cold]
fn unsupported(what: &str) -> Error {
    Error::new(format!("{what} is not supported on a GPU"))
}
