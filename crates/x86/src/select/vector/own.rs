//! Calls to x86's own intrinsics, as their rows in [`crate::intrinsics`] describe them.

use lowr_codegen::machine::{Operand, Register, Virtual};
use lowr_ir::{Error, InstructionId, Result, Value, ensure};

use super::access::Scattered;
use super::step::Step;
use super::{Selector, Vectors, address, any_operand, direct, masks};
use crate::features::Features;
use crate::instructions::{Access, Bank, Condition, Field, Modifier, Op, Traits, Width};
use crate::intrinsics::{Outcome, Own, Role};
use crate::legality::is_mask_type;
use crate::registers::{GENERAL_32, GENERAL_64, RAX, RCX, RDI, RDX, VECTOR, VECTOR_128, is_general, xmm};
use crate::select::build::{defines, uses};
use crate::select::{compare, memory};

struct Call<'c> {
    own: Own,
    arguments: &'c [Value],
}

pub fn select(s: &mut Selector, id: InstructionId, own: Own, arguments: &[Value]) -> Result<()> {
    let (call, to) = (Call::new(s, own, arguments)?, s.result(id));
    if call.own.has(Role::Index) {
        return call.scattered(s, to);
    }
    let mut step = call.step(s)?;
    let mask = call.get(Role::Mask).or(call.get(Role::Zero)).filter(|&mask| !masks::is_all_set(s, mask, own.lanes()));
    if let Some(mask) = mask {
        step = step.with(masks::register(s, mask), Field::Mask);
    }
    let flag = |s: &mut Selector, to: Virtual, condition| {
        let byte = s.temporary(GENERAL_32);
        compare::set(s, byte, condition);
        Op::MovZeroByte.plain().to(to).rm(byte).emit(s);
    };
    match own.entry().outcome {
        Outcome::Nothing => step.build.emit_with(s, &step.implicit),
        Outcome::Wipe => step.build.clobbering(s.machine.clobbering(VECTOR)).emit(s),
        Outcome::Value(_) => call.value(s, to, step, mask.is_some()),
        Outcome::Position => emit_defining(s, step, &[defines(to, RCX)]),
        Outcome::Matches => emit_defining(s, step, &[defines(to, xmm(0))]),
        Outcome::Flag(condition) => {
            step.build.emit_with(s, &step.implicit);
            flag(s, to, condition);
        }
        Outcome::Search(condition) => {
            let position = s.temporary(GENERAL_32);
            emit_defining(s, step, &[defines(position, RCX)]);
            flag(s, to, condition);
        }
        Outcome::Carried(_) => {
            step.emit(s, to.nth(1));
            compare::set(s, to, Condition::Below);
        }
        Outcome::Random(_) => {
            step.emit(s, to);
            flag(s, to.nth(1), Condition::Below);
        }
        outcome @ (Outcome::Halves | Outcome::HalvesAndRcx) => {
            let [low, high] = [(); 2].map(|()| s.temporary(GENERAL_64));
            let results = [defines(low, RAX), defines(high, RDX), defines(to.nth(1), RCX)];
            emit_defining(s, step, &results[..2 + usize::from(outcome == Outcome::HalvesAndRcx)]);
            let high = Op::ShlNumber.sized(Width::Qword).rm(high).number(32).value(s);
            Op::Or.sized(Width::Qword).to(to).reg(low).rm(high).emit(s);
        }
    }
    Ok(())
}

/// The instruction for a call, if a mask for the result's lanes can be added to it, and it can be moved.
pub fn step(s: &mut Selector, own: Own, arguments: &[Value]) -> Option<Step> {
    let result = own.operand(Role::Kept).filter(|it| it.bank == Bank::Vector && it.width(own.width) >= Width::Xmm);
    let is_plain = ![Role::M, Role::Mask, Role::Zero].into_iter().any(|role| own.has(role));
    let works_on_all_lanes = result.is_some() && own.entry().op.row().traits.contains(Traits::Z);
    (is_plain && works_on_all_lanes).then(|| Call::new(s, own, arguments).ok()?.step(s).ok())?
}

fn emit_defining(s: &mut Selector, mut step: Step, results: &[Operand]) {
    step.implicit.extend_from_slice(results);
    step.build.emit_with(s, &step.implicit);
}

impl<'c> Call<'c> {
    /// Takes the first of the intrinsic's instructions that the function may use.
    fn new(s: &Selector, own: Own, arguments: &'c [Value]) -> Result<Call<'c>> {
        let lacks = |own: Own| {
            let is_decorated = [Role::Mask, Role::Zero, Role::Round, Role::Round512].into_iter().any(|it| own.has(it));
            s.target.lacks(own.entry().op, own.width, is_decorated).unwrap_or(Features::all())
        };
        let own = own.alternatives().min_by_key(|&own| lacks(own).bits().count_ones()).unwrap_or(own);
        ensure!(lacks(own).is_empty(), "the intrinsic '{}' needs {}", own.name(), lacks(own).describe());
        let types = own.parameters().map(|(_, ty)| ty).chain([own.result(&s.view.module.types)]);
        ensure!(
            types.filter(|&ty| ty.is_vector() && !is_mask_type(ty)).all(|ty| s.target.holds_vector(ty)),
            "the intrinsic '{}' needs longer vectors than the function's \"min-legal-vector-width\"",
            own.name()
        );
        Ok(Call { own, arguments })
    }

    fn each(&self) -> impl Iterator<Item = (Role, Value)> {
        self.own.arguments().map(|(role, _)| role).zip(self.arguments.iter().copied())
    }

    fn get(&self, role: Role) -> Option<Value> {
        self.each().find(|it| it.0 == role).map(|it| it.1)
    }

    fn constant(&self, s: &Selector, value: Value) -> Result<u64> {
        let message = || Error::new(format!("the intrinsic '{}' needs a constant where it has none", self.own.name()));
        s.view.unsigned(value).ok_or_else(message)
    }

    /// All of the instruction but its result and its mask.
    fn step(&self, s: &mut Selector) -> Result<Step> {
        let (op, modifier) = (self.own.entry().op, self.modifier(s)?);
        let (row, mut step) = (op.row(), Step::from(op.sized(self.own.width).modified(modifier)));
        let has_tied_source = row.reg.is_some_and(|reg| reg.access != Access::Write);
        let fixed = |s: &mut Selector, value, register: Register| uses(s.register(value), register);
        for (role, value) in self.each() {
            match role {
                Role::V => step.build = step.build.reg(self.register(s, role, value)),
                Role::H if has_tied_source => step = step.with(s.register(value), Field::Vvvv),
                Role::H => step.build = step.build.reg(self.register(s, role, value)),
                Role::Both => step.build = step.build.reg(s.register(value)).rm(s.register(value)),
                Role::W if modifier == Modifier::None && op.may_fold_load() => {
                    step.build = step.build.rm(any_operand(s, value));
                }
                Role::W => step.build = step.build.rm(self.register(s, role, value)),
                Role::M => step.build = step.build.rm(address::of(s, value)),
                Role::L => step = step.with(s.register(value), Field::Mask),
                Role::I => step.build = step.build.number(self.immediate(s, value)?),
                Role::Count => step.build = self.shift(s, step.build, value),
                Role::Rax => step.implicit.push(fixed(s, value, RAX)),
                Role::Rcx => step.implicit.push(fixed(s, value, RCX)),
                Role::Rdx => step.implicit.push(fixed(s, value, RDX)),
                Role::Rdi => step.implicit.push(fixed(s, value, RDI)),
                Role::Xmm0 => step.implicit.push(fixed(s, value, xmm(0))),
                _ => {}
            }
        }
        if let Some(carry) = self.get(Role::Carry) {
            // Any byte but zero carries. This comes last, as making the other operands may change the flags.
            Op::AddNumber.sized(Width::Byte).rm(s.register(carry)).number(-1).value(s);
        }
        Ok(step)
    }

    fn register(&self, s: &mut Selector, role: Role, value: Value) -> Virtual {
        let is_mask = self.own.operand(role).is_some_and(|operand| operand.bank == Bank::Mask);
        if is_mask { masks::register(s, value) } else { s.register(value) }
    }

    fn immediate(&self, s: &Selector, value: Value) -> Result<i64> {
        let number = self.constant(s, value)? & 0xff;
        let compares = matches!(self.own.entry().op, Op::Cmpps | Op::Cmppd | Op::Cmpss | Op::Cmpsd);
        let is_known = !compares || number < 8 || s.target.has(Features::AVX);
        ensure!(
            is_known,
            "the intrinsic '{}' has predicate {number} only with {}",
            self.own.name(),
            Features::AVX.describe()
        );
        Ok(number as i64)
    }

    fn modifier(&self, s: &Selector) -> Result<Modifier> {
        let Some(value) = self.get(Role::Round).or(self.get(Role::Round512)) else { return Ok(Modifier::None) };
        let mode = self.constant(s, value)?;
        let message = || Error::new(format!("the intrinsic '{}' has no rounding mode {mode}", self.own.name()));
        self.own.modifier(mode).ok_or_else(message)
    }

    /// A count too large for an immediate shifts everything out, as the largest immediate does.
    fn shift(&self, s: &mut Selector, build: super::Build, count: Value) -> super::Build {
        match (direct::by_number(build.op()), build.source(), s.view.unsigned(count)) {
            (Some(op), Some(source), Some(count)) => {
                op.sized(self.own.width).rm(source).number(count.min(u8::MAX.into()) as i64)
            }
            _ => build.rm(Op::Movd.plain().rm(memory::operand(s, count)).make(s, VECTOR_128)),
        }
    }

    fn value(&self, s: &mut Selector, to: Virtual, step: Step, is_masked: bool) {
        match self.own.operand(Role::Kept).map(|result| result.bank) {
            Some(Bank::Mask) if is_general(s.machine.class(to)) => {
                let mask = s.temporary(s.target.mask_class());
                step.emit(s, mask);
                masks::to_general(s, to, mask, self.own.lanes());
            }
            Some(Bank::Vector) if is_masked => {
                let kept = match self.get(Role::Kept) {
                    Some(kept) => Vectors::new(s, s.view.type_of(kept)).unless_zero(kept),
                    None => step.build.source().filter(|_| self.own.has(Role::Mask)),
                };
                step.build.to(to).emit_masked(s, &step.implicit, kept);
            }
            _ => step.emit(s, to),
        }
    }

    fn scattered(&self, s: &mut Selector, to: Virtual) -> Result<()> {
        let get = |role| self.get(role).unwrap_or(self.arguments[0]);
        let scale = self.constant(s, get(Role::Scale))?;
        ensure!(matches!(scale, 1 | 2 | 4 | 8), "the intrinsic '{}' cannot scale by {scale}", self.own.name());
        let [data, base, indices] = [Role::V, Role::M, Role::Index].map(|role| s.register(get(role)));
        let mask = if self.own.has(Role::H) { s.register(get(Role::H)) } else { masks::register(s, get(Role::Mask)) };
        let (access, entry) =
            (Scattered { data, base: Some(base), indices, scale_log2: scale.ilog2() as u8, mask }, self.own.entry());
        access.emit(s, entry.op, self.own.width, (entry.outcome != Outcome::Nothing).then_some(to));
        Ok(())
    }
}
