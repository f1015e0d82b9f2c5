//! The GPU's own intrinsics, and the common ones that have effects.

use lowr_codegen::legalise::Operation;
use lowr_ir::{
    Error, FloatPredicate, InstructionId, IntPredicate, Intrinsic, Opcode, Result, Type, ValueKind, bail, ensure,
};
use smallvec::{SmallVec, smallvec};

use super::build::{dwords_of, number, wide_number};
use super::control::ACTIVE;
use super::values::pair;
use super::{Dword, Dwords, Selector, ZERO, unsupported};
use crate::attributes::{Convention, Input};
use crate::instructions::Op::{self, *};
use crate::instructions::fields::{self, BANK_MASK, CLAMP, HALVES, LANES, MATRIX, ROW_MASK, ZERO_OUTSIDE};
use crate::instructions::{Format, Kind};
use crate::intrinsics::Action;
use crate::machine::{Encoding, Instruction, Operand, Reach, Referent, Role};
use crate::registers::{Bank, EXEC, LANE_COUNT, M0};

/// What the runtime's handler is told.
const TRAP: u64 = 2;
const DEBUG_TRAP: u64 = 3;
const ITEM_BITS: u32 = 10;

pub(super) fn immediate(value: &[Dword]) -> Result<i64> {
    number(value[0]).map(i64::from).ok_or_else(|| Error::new("the argument must be a constant"))
}

impl Selector<'_> {
    pub(super) fn effect(&mut self, intrinsic: Intrinsic, operation: Operation) -> Result<Dwords> {
        use Intrinsic::*;
        match intrinsic {
            Trap | Ubsantrap => self.emit(Instruction::of(s_trap, &[Operand::Number(TRAP)])),
            Debugtrap => self.emit(Instruction::of(s_trap, &[Operand::Number(DEBUG_TRAP)])),
            Readcyclecounter => return Ok(self.wide(s_memtime, &[])),
            Readsteadycounter => return Ok(self.wide(s_memrealtime, &[])),
            Stacksave if self.size(operation.ty()) == 1 => return Ok(self.stack_pointer()),
            ReadRegister | ReadVolatileRegister => {
                let first = immediate(&self.value(operation.operands[0]))? as u32 - EXEC.first;
                let halves = ACTIVE[first as usize..].get(..self.size(operation.ty()));
                let halves = halves.ok_or_else(|| Error::new("the register is narrower than the type"))?;
                return Ok(dwords_of(self.copy(Bank::Scalar, halves, Role::Value)));
            }
            Stackrestore => {
                let saved = self.value(operation.operands[0]);
                self.move_stack(saved[0]);
            }
            _ if intrinsic.is_only_a_hint() || intrinsic == Prefetch => {}
            _ => return Err(unsupported(&format!("'{}'", intrinsic.name()))),
        }
        Ok(smallvec![ZERO; self.size(operation.ty())])
    }

    pub(super) fn own_intrinsic(&mut self, id: InstructionId, action: Action, operation: Operation) -> Result<Dwords> {
        let operands = operation.operands.iter().filter(|it| !matches!(it.kind(), ValueKind::Metadata(_)));
        let values = SmallVec::<[Dwords; 6]>::from_iter(operands.map(|&it| self.value(it)));
        ensure!(values.iter().all(|it| !it.is_empty()), "the intrinsic has the wrong type");
        let result = self.act(id, action, operation, &values)?;
        ensure!(result.len() == self.size(operation.ty()), "the intrinsic has the wrong type");
        Ok(result)
    }

    fn act(&mut self, id: InstructionId, action: Action, operation: Operation, values: &[Dwords]) -> Result<Dwords> {
        let sources = SmallVec::<[&[Dword]; 6]>::from_iter(values.iter().map(|it| &it[..]));
        let (ty, first) = (operation.ty(), operation.operands.first().map_or(Type::VOID, |&it| self.view.type_of(it)));
        Ok(match action {
            // A wait that the program asks for is never dropped.
            Action::Plain(op @ s_waitcnt) => self.place(Instruction::new(op).pinned(), &sources),
            Action::Plain(op) | Action::AcrossLanes(op) => self.wide(op, &sources),
            Action::ByType(ops) => {
                let op = [Type::HALF, Type::FLOAT, Type::DOUBLE]
                    .iter()
                    .zip(ops)
                    .find(|it| *it.0 == first)
                    .and_then(|it| it.1);
                self.wide(op.ok_or_else(|| unsupported("the intrinsic on this type"))?, &sources)
            }
            Action::Dot(op) => self.place(Instruction::new(op).with(CLAMP, immediate(sources[3])? & 1), &sources[..3]),
            Action::Matrix(op) => self.matrix(op, &sources)?,
            Action::Unpack(op) => {
                let bits = if op.row().results() == [Kind::PairF32] {
                    16 * (immediate(sources[1])? & 1)
                } else {
                    8 * immediate(sources[1])?
                };
                let part = self.shift(Opcode::LShr, sources[0][0], bits as u32);
                self.wide(op, &[&[part]])
            }
            Action::Pack(op) => {
                let instruction = Instruction::new(op).with(HALVES, immediate(sources[3])? & 8);
                dwords_of(self.place_anew(instruction, &sources[..2], sources[2]))
            }
            Action::Input(input) if input >= Input::ItemX => smallvec![self.work_item(input)?],
            Action::Input(Input::Arguments) if self.profile.convention != Convention::Kernel => pair(0),
            Action::Input(input) => self.input(input)?,
            Action::HiddenArguments => self.hidden_arguments()?,
            Action::WaveSize => smallvec![Dword::Number(LANE_COUNT)],
            Action::SharedSize => smallvec![Dword::Number(self.profile.shared.size)],
            Action::Relocated => {
                let (result, name) = (self.new_register(Bank::Scalar, 1, Role::Value), self.machine.names.len() as u32);
                self.machine.names.push(lowr_codegen::text_of(
                    self.view.function,
                    operation.operands[0],
                    self.decoder,
                )?);
                let symbol = Instruction::of(s_mov_b32, &[result.into(), Operand::Symbol(Reach::Low)]);
                self.emit(Instruction { referent: Referent::Name(name), ..symbol });
                dwords_of(result)
            }
            Action::DivScale => {
                self.division_scale(first, [sources[0], sources[1]], usize::from(immediate(sources[2])? == 0))
            }
            Action::DivFmas => self.division_step(first, [sources[0], sources[1], sources[2]], sources[3]),
            Action::IsIn(space) => {
                let aperture = self.aperture(space);
                self.compare_integers(IntPredicate::Eq, &sources[0][sources[0].len() - 1..], &[aperture])
            }
            Action::CastNotNull => {
                self.cast_address(sources[0], first, ty, false).ok_or_else(|| unsupported("this cast"))?
            }
            Action::Boundary => self.wide(p_boundary, &[]),
            Action::Message(op) => {
                self.set_m0(sources[1][0]);
                // The message would find what `m0` held before.
                self.emit(Instruction::of(s_nop, &[Operand::Number(0)]));
                self.wide(op, &sources[..1])
            }
            Action::MakeBuffer => self.make_buffer(&sources),
            Action::BufferLoad(_) | Action::BufferStore(_) | Action::BufferAtomic(..) | Action::ScalarBufferLoad => {
                self.buffer_access(id, action, operation, &sources)?
            }
            _ => self.across_lanes(action, first, ty, &sources)?,
        })
    }

    fn work_item(&mut self, input: Input) -> Result<Dword> {
        let (axis, limits) = (input as usize - Input::ItemX as usize, self.profile.limits);
        let (all, bits) = (self.input(input)?[0], limits.extent(axis).next_power_of_two().ilog2());
        // A kernel gets no more axes than it asks for.
        let is_last = |later: usize| {
            limits.extent(later) == 1
                || self.profile.convention == Convention::Kernel
                    && self.inputs[Input::ItemX as usize + later..].iter().all(|it| it.is_empty())
        };
        if axis == 0 && bits > 0 && is_last(1) && is_last(2) && self.profile.convention == Convention::Kernel {
            return Ok(self.within(all, bits));
        }
        let lowered = self.shift(Opcode::LShr, all, ITEM_BITS * axis as u32);
        Ok(self.bitwise(Opcode::And, lowered, Dword::Number((1 << bits) - 1)))
    }

    fn across_lanes(&mut self, action: Action, first: Type, ty: Type, sources: &[&[Dword]]) -> Result<Dwords> {
        if first == Type::I1 && action != Action::Ballot && action != Action::CompareLanes {
            let numbers = [self.resized(sources[0], first, Type::I32, false)];
            ensure!(
                matches!(action, Action::ReadLane | Action::ReadFirstLane),
                "the intrinsic is not supported on an `i1`"
            );
            let read =
                self.across_lanes(action, Type::I32, Type::I32, &[&[&numbers[0][..]], &sources[1..]].concat())?;
            return Ok(self.resized(&read, Type::I32, ty, false));
        }
        Ok(match action {
            Action::ReadLane | Action::ReadFirstLane if self.is_scalar(sources[0]) => sources[0].into(),
            Action::ReadFirstLane => dwords_of(self.copy(Bank::Scalar, sources[0], Role::Value)),
            Action::ReadLane => sources[0].iter().map(|&it| self.op(v_readlane_b32, &[it, sources[1][0]])).collect(),
            Action::WriteLane => {
                sources[0].iter().zip(sources[2]).map(|(&new, &old)| self.write_lane(new, sources[1][0], old)).collect()
            }
            Action::Ballot if first == Type::I1 => self.ballot(sources[0])[..self.size(ty).min(2)].into(),
            Action::InverseBallot => dwords_of(self.copy(Bank::Scalar, sources[0], Role::Value)),
            Action::CompareLanes => {
                let mask = self.lane_test(first, sources)?;
                self.ballot(&mask)[..self.size(ty).min(2)].into()
            }
            Action::MoveDpp => self.dpp(sources[0], sources)?,
            Action::UpdateDpp => self.dpp(sources[0], &sources[1..])?,
            Action::Swizzle => {
                let swizzle = Instruction::new(ds_swizzle_b32);
                self.place(swizzle.clone().with(swizzle.offset_field(), immediate(sources[1])?), &sources[..1])
            }
            _ => bail!("the intrinsic has the wrong type"),
        })
    }

    fn lane_test(&mut self, ty: Type, sources: &[&[Dword]]) -> Result<Dwords> {
        const FIRST_ON_INTEGERS: usize = 32;
        let code = immediate(sources[2])? as usize;
        match (FloatPredicate::ALL.get(code), IntPredicate::ALL.get(code.wrapping_sub(FIRST_ON_INTEGERS))) {
            (Some(&predicate), _) if matches!(ty, Type::HALF | Type::FLOAT | Type::DOUBLE) => {
                Ok(self.compare_floats(predicate, ty, sources[0], sources[1]))
            }
            (_, Some(&predicate)) if ty.is_int() => {
                let [left, right] =
                    [0, 1].map(|it| self.resized(sources[it], ty, Type::int(ty.bits().max(32)), predicate.is_signed()));
                Ok(self.compare_integers(predicate, &left, &right))
            }
            _ => bail!("the comparison does not suit its operands"),
        }
    }

    fn set_m0(&mut self, value: Dword) {
        let value = self.registers(Bank::Scalar, &[value]);
        self.emit(Instruction::copy(M0, value).pinned());
    }

    /// The value and the lane cannot both come from ordinary scalars.
    fn write_lane(&mut self, new: Dword, mut lane: Dword, old: Dword) -> Dword {
        if let Some(known) = number(lane) {
            lane = Dword::Number(known % LANE_COUNT);
        } else {
            self.set_m0(lane);
            lane = Dword::Fixed(M0.first as u8);
        }
        Dword::Unit(self.place_anew(Instruction::new(v_writelane_b32).pinned(), &[&[new], &[lane]], &[old]).first)
    }

    /// `sources` are the value, the pattern, the two masks, and whether lanes without a source get zero.
    fn dpp(&mut self, old: &[Dword], sources: &[&[Dword]]) -> Result<Dwords> {
        let mut instruction = Instruction { encoding: Encoding::Dpp, ..Instruction::new(v_mov_b32) };
        for (field, source) in [LANES, ROW_MASK, BANK_MASK, ZERO_OUTSIDE].into_iter().zip(&sources[1..]) {
            instruction.set(field, immediate(source)?);
        }
        ensure!(fields::lane_pattern(immediate(sources[1])?).is_some(), "the processor has no such pattern of lanes");
        let each = |(&value, &old)| Dword::Unit(self.place_anew(instruction.clone(), &[&[value]], &[old]).first);
        Ok(sources[0].iter().zip(old).map(each).collect())
    }

    /// The sum is added to in place, so that it and the result are in one bank.
    fn matrix(&mut self, op: Op, sources: &[&[Dword]]) -> Result<Dwords> {
        let (row, sum, mut instruction) = (op.row(), sources[2], Instruction::new(op));
        let is_sparse = row.sources()[2] == Kind::B32;
        ensure!(
            row.format == Format::Matrix && sum.len() == row.results()[0].dwords(),
            "the intrinsic has the wrong type"
        );
        for (&field, source) in MATRIX.iter().zip(&sources[3 + usize::from(is_sparse)..]) {
            instruction.set(field, immediate(source)?);
        }
        if is_sparse {
            return Ok(dwords_of(self.place_anew(instruction, &[sources[0], sources[1], sources[3]], sum)));
        }
        if sum.chunks(2).any(|pair| wide_number(pair) != Some(0)) {
            return Ok(dwords_of(self.place_anew(instruction, &sources[..2], sum)));
        }
        let result = self.place_anew(instruction, &sources[..2], &[]);
        self.latest().operands.push(Operand::Number(0));
        Ok(dwords_of(result))
    }
}
