//! The pass over a function, and the choice of a rule for each operation.
//!
//! The state sits in cells, so that rules can be written as nested expressions.

use std::cell::{Cell, RefCell};

use lowr_ir::{Block, Edit, Error, Instruction, InstructionId, Module, Opcode, Result, Type, Value, View, ensure};
use smallvec::SmallVec;

use super::forms::{Forms, Parts};
use super::{Capabilities, Operation};

/// The most parts that one value may be split into.
const MAX_PARTS: u64 = 1 << 17;
/// How many instructions and constants a function may gain, beyond a multiple of the instructions that it had.
/// Each costs the later stages some 700 bytes, and a few lines of input should not take a gigabyte.
const MAX_GROWTH: usize = 1 << 20;
const MAX_GROWTH_FACTOR: usize = 16;
/// Rules lead to each other only a few times, unless a target lacks something that they all need.
const MAX_RULE_DEPTH: u32 = 2 * lowr_ir::limits::MAX_NESTING;

pub type List = SmallVec<[Value; 8]>;

pub struct Rewriter<'r> {
    pub forms: Forms<'r, dyn Capabilities + 'r>,
    pub edit: RefCell<Edit<'r>>,
    pub parts: RefCell<&'r mut Parts>,
    /// The origin of the instruction being rewritten.
    origin: Cell<u32>,
    depth: Cell<u32>,
    size_limit: usize,
    /// The first failure. Rules carry on with `poison`, and the pass stops after the instruction.
    error: RefCell<Option<Error>>,
}

impl<'r> Rewriter<'r> {
    pub fn new(forms: Forms<'r, dyn Capabilities + 'r>, edit: Edit<'r>, parts: &'r mut Parts) -> Self {
        parts.clear();
        let size_limit = MAX_GROWTH + MAX_GROWTH_FACTOR * edit.function.instructions.len();
        let (origin, depth, error) = Default::default();
        Rewriter { forms, edit: edit.into(), parts: parts.into(), origin, depth, size_limit, error }
    }

    pub fn run(self) -> Result<()> {
        let (arguments, blocks) = self.inspect(|view| (view.function.arguments(), view.function.block_ids()));
        let signature = self.inspect(|view| self.module()[view.function.global].value_type);
        let signature = self.module().types.signature(signature);
        let passed = signature.parameters.iter().copied().chain([signature.result]);
        passed.filter(|&ty| !self.forms.holds(ty)).try_for_each(|ty| self.check_type(ty))?;
        self.receive_arguments(arguments);
        for block in blocks {
            if block != Block(0) {
                self.edit.borrow_mut().enter(block);
            }
            let mut ids = self.inspect(|view| view.function.ids(block));
            while let Some(id) = self.keep_legal(&mut ids) {
                self.rewrite(id).map_err(|error| error.in_instruction(self.origin.get()))?;
            }
        }
        self.error.take().map_or_else(|| self.edit.into_inner().finish(), Err)
    }

    /// Places instructions as they are up to the first that needs a rule, and gives that one.
    fn keep_legal(&self, ids: &mut impl Iterator<Item = InstructionId>) -> Option<InstructionId> {
        let mut edit = self.edit.borrow_mut();
        for id in ids {
            let view = View::new(self.module(), edit.function);
            let operation = Operation::of(view, &view.function[id]);
            if !self.is_legal_in(view, operation) {
                return Some(id);
            }
            edit.keep(id);
        }
        None
    }

    fn rewrite(&self, id: InstructionId) -> Result<()> {
        let (instruction, intrinsic, mut operands) = self.inspect(|view| {
            let operation = Operation::of(view, &view.function[id]);
            (*operation.instruction, operation.intrinsic, List::from_slice(operation.operands))
        });
        self.origin.set(instruction.origin);
        self.check_type(instruction.ty)?;
        for operand in &mut operands {
            *operand = self.resolve(*operand);
            self.check_type(self.ty(*operand))?;
        }
        let result = self.expand(Operation { instruction: &instruction, intrinsic, operands: &operands });
        if instruction.ty != Type::VOID {
            self.define(id, result);
        }
        self.error.take().map_or(Ok(()), Err)
    }

    fn check_type(&self, ty: Type) -> Result<()> {
        let weight = self.forms.weight(ty);
        let name = || lowr_ir::print::ty(self.module(), ty);
        ensure!(weight != u64::MAX, "this target does not support the type `{}`", name());
        ensure!(weight <= MAX_PARTS, "a value of type `{}` would need over {MAX_PARTS} registers", name());
        Ok(())
    }

    #[inline]
    fn is_legal_in(&self, view: View, operation: Operation) -> bool {
        let values =
            if operation.opcode() == Opcode::ShuffleVector { &operation.operands[..2] } else { operation.operands };
        self.forms.holds(operation.ty())
            && values.iter().all(|&value| value.as_block().is_some() || self.forms.holds(view.type_of(value)))
            && self.forms.target.supports(view, operation)
    }

    pub fn is_legal(&self, operation: Operation) -> bool {
        self.inspect(|view| self.is_legal_in(view, operation))
    }

    /// Adds an operation on any types to the current block, by a rule if the target does not take it as it is.
    pub fn build(&self, operation: Operation) -> Value {
        if self.is_legal(operation) { self.place(operation) } else { self.expand(operation) }
    }

    fn expand(&self, operation: Operation) -> Value {
        let size = self.inspect(|view| view.function.instructions.len() + view.function.constants.items.len());
        if size + self.parts.borrow().size() / 8 > self.size_limit {
            return self.fail("the function grows too large when its wide values are split", operation.ty());
        }
        if self.depth.get() > MAX_RULE_DEPTH {
            return self.fail("this target has no way to do this operation", operation.ty());
        }
        self.depth.update(|depth| depth + 1);
        let result = self.rule(operation).unwrap_or_else(|| self.pass_through(operation));
        self.depth.update(|depth| depth - 1);
        result
    }

    fn rule(&self, operation: Operation) -> Option<Value> {
        use Opcode::*;
        if let Some(intrinsic) = operation.intrinsic {
            return self.intrinsic_rule(intrinsic, operation);
        }
        let (ty, operands) = (operation.ty(), operation.operands);
        if let Some(result) = self.mask_rule(operation) {
            return Some(result);
        }
        match operation.opcode() {
            Select if self.ty(operands[0]).is_vector() => Some(self.lane_by_lane(operation)),
            Phi | Select | Freeze => self.part_by_part(operation),
            Load | Store if operation.instruction.access().ordering == lowr_ir::Ordering::NotAtomic => {
                self.access(operation)
            }
            Load | Store | CmpXchg | AtomicRmw => Some(self.atomic(operation)),
            ExtractValue | InsertValue => self.aggregate_rule(operation),
            ExtractElement | InsertElement | ShuffleVector => self.lane_rule(operation),
            BitCast => Some(self.reinterpret(operands[0], ty)),
            Switch => self.switch(operation),
            Call => self.library_call(operation),
            Argument | Invoke | CallBr | VaArg | LandingPad => None,
            opcode if opcode.is_cast() && ty.is_vector() => {
                Some(self.vector_cast_rule(operation).unwrap_or_else(|| self.lane_by_lane(operation)))
            }
            GetElementPtr if ty.is_vector() => {
                Some(self.vector_addresses(operation).unwrap_or_else(|| self.lane_by_lane(operation)))
            }
            _ if ty.is_vector() => Some(self.lane_by_lane(operation)),
            Alloca | GetElementPtr | PtrToInt | PtrToAddr | IntToPtr => self.address_rule(operation),
            Trunc | ZExt | SExt => self.resize_rule(operation),
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor | ICmp => {
                self.integer_rule(operation)
            }
            FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp => Some(self.float_rule(operation)),
            FpExt | FpTrunc | FpToSi | FpToUi | SiToFp | UiToFp => Some(self.conversion_rule(operation)),
            _ => None,
        }
    }

    /// A phi, a select or a freeze treats each part of a value alike.
    fn part_by_part(&self, operation: Operation) -> Option<Value> {
        let ty = operation.ty();
        if self.forms.holds(ty) {
            return None;
        }
        let split = |&operand: &Value| (self.ty(operand) == ty).then(|| self.parts(operand));
        let operand_parts: SmallVec<[Option<List>; 4]> = operation.operands.iter().map(split).collect();
        let part = |(index, part_type)| {
            let pick = |(&whole, parts): (&Value, &Option<List>)| parts.as_ref().map_or(whole, |parts| parts[index]);
            let operands: List = operation.operands.iter().zip(&operand_parts).map(pick).collect();
            self.emit(operation.opcode(), part_type, &operands)
        };
        Some(self.join(ty, &self.forms.part_types(ty).enumerate().map(part).collect::<List>()))
    }

    pub fn module(&self) -> &'r Module<'r> {
        self.forms.module
    }

    pub fn inspect<T>(&self, look: impl FnOnce(View) -> T) -> T {
        look(View::new(self.module(), self.edit.borrow().function))
    }

    pub fn ty(&self, value: Value) -> Type {
        self.inspect(|view| view.type_of(value))
    }

    pub fn resolve(&self, value: Value) -> Value {
        self.edit.borrow_mut().resolve(value)
    }

    pub fn instruction(&self, opcode: Opcode, ty: Type) -> Instruction {
        Instruction::new(opcode, ty, self.origin.get())
    }

    /// A name for a value, which is no instruction of the body.
    pub fn placeholder(&self, ty: Type) -> InstructionId {
        self.edit.borrow_mut().create(self.instruction(Opcode::Freeze, ty), &[])
    }

    /// Notes an error, and gives a value for the rule at hand to carry on with.
    pub fn fail(&self, message: &str, ty: Type) -> Value {
        self.error.borrow_mut().get_or_insert_with(|| Error::new(message));
        self.poison(ty)
    }
}
