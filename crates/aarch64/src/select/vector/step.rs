//! One instruction whose operands are still values of the IR, so that others can be folded into it.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Opcode, Value};

use super::{Selector, constants, direct, lanes, shuffle, size_of, uncast};
use crate::instructions::{Field, Kind, Op, Shape, Size, Traits};
use crate::select::build::{general_class, simd_class};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Whole(Value),
    /// One lane of a vector, or a scalar float, in every lane.
    Lane(Value, u8),
    /// These bits in every lane.
    Repeated(u64),
}

#[derive(Clone, Copy)]
pub struct Step {
    pub op: Op,
    pub size: Size,
    /// What the result's register starts out with.
    pub kept: Option<Value>,
    pub first: Value,
    pub second: Option<Source>,
    pub number: i64,
    /// Whether a sum or a product of floats may be fused with the other.
    pub may_fuse: bool,
}

impl Step {
    pub fn new(op: Op, size: Size, first: Value) -> Step {
        Step { op, size: direct::fitted(op, size), kept: None, first, second: None, number: 0, may_fuse: false }
    }

    pub fn with(self, second: Value) -> Step {
        Step { second: Some(Source::Whole(second)), ..self }
    }

    pub fn number(self, number: i64) -> Step {
        Step { number, ..self }
    }

    pub fn as_op(self, op: Op) -> Step {
        Step { op, ..self }
    }

    /// Both sources, if each is a whole value.
    pub fn pair(self) -> Option<[Value; 2]> {
        if let Source::Whole(second) = self.second? { Some([self.first, second]) } else { None }
    }

    /// Whether it has a form that fills the upper half of a register with narrowed lanes.
    pub fn narrows(self) -> bool {
        let row = self.op.row();
        row.traits.contains(Traits::UPPER) && row.operands()[0] == Kind::Simd(Field::D, Shape::Same)
    }

    /// The one step that takes the mean of two vectors, if these take those of their halves.
    pub fn joined_mean(self, s: &Selector, upper: Step) -> Option<Step> {
        let is_mean = matches!(self.op, Op::Uhadd | Op::Shadd | Op::Urhadd | Op::Srhadd) && upper.op == self.op;
        let (lows, highs) = (self.pair().filter(|_| is_mean)?, upper.pair()?);
        let whole =
            |index: usize| whole_of(s, lows[index], false).filter(|&it| whole_of(s, highs[index], true) == Some(it));
        Some(Step::new(self.op, self.size.vector(true), whole(0)?).with(whole(1)?))
    }

    pub fn emit(self, s: &mut Selector) -> Virtual {
        let step = self.with_lane(s).unwrap_or(self);
        let Step { mut op, size, kept, first, second, number, .. } = step.on_upper_halves(s).unwrap_or(step);
        let kinds = op.row().operands();
        let kept = kept.map(|kept| lanes::in_vector_register(s, kept));
        let first =
            if matches!(kinds[1], Kind::General(..)) { s.register(first) } else { lanes::in_vector_register(s, first) };
        let mut lane = 0;
        let second = second.map(|second| match (second, step.by_lane()) {
            (Source::Whole(value), _) => lanes::in_vector_register(s, value),
            (Source::Repeated(bits), _) => constants::repeated(s, size, bits),
            (Source::Lane(vector, index), Some(by_lane)) => {
                (op, lane) = (by_lane, index);
                s.register(vector)
            }
            (Source::Lane(vector, index), None) => {
                Op::DupLane.at(size).n(s.register(vector)).second(index).simd_value(s)
            }
        });
        let class = match kinds[0] {
            Kind::General(_, shape) => general_class(shape.at(size)),
            Kind::Simd(_, shape) => simd_class(shape.at(size)),
            _ => simd_class(size),
        };
        op.at(size).d(kept).n(first).m(second).number(number).second(lane).make(s, class)
    }

    /// The form that takes one lane of its last operand. That for lanes of 16 bits reaches only half of the registers,
    /// which the allocator cannot be asked for.
    fn by_lane(self) -> Option<Op> {
        self.op.by_lane().filter(|_| self.size.bits() > 16)
    }

    /// All the instructions that can take a lane multiply, so their sources may change places.
    fn with_lane(self, s: &Selector) -> Option<Step> {
        let pair = self.by_lane().and(self.pair()).filter(|_| self.size.is_vector())?;
        super::both_ways(pair).find_map(|[first, repeated]| {
            let repeated = Some(uncast(s, repeated)).filter(|&it| size_of(s, it).lane() == self.size.lane())?;
            let (vector, lane) = shuffle::repeated_lane(s, s.repeatable(repeated)?)?;
            let (vector, lane) = match lanes::inserted(s, vector, lane) {
                Some(scalar) if s.view.type_of(scalar).is_float() => (scalar, 0),
                Some(_) => return None,
                None => (vector, lane),
            };
            Some(Step { first, second: Some(Source::Lane(vector, lane)), ..self })
        })
    }

    /// The form of a widening instruction whose mnemonic ends in `2`.
    fn on_upper_halves(self, s: &Selector) -> Option<Step> {
        let row = self.op.row();
        (row.traits.contains(Traits::UPPER) && !self.narrows() && self.size.is_vector()).then_some(())?;
        let is_first_wide = row.operands()[1] == Kind::Simd(Field::N, Shape::Widened);
        let first = if is_first_wide { self.first } else { whole_of(s, self.first, true)? };
        let second = match self.second {
            Some(Source::Whole(half)) => Some(Source::Whole(whole_of(s, half, true)?)),
            other => other,
        };
        Some(Step { size: self.size.vector(true), first, second, ..self })
    }
}

/// The vector whose upper or lower half this is.
pub fn whole_of(s: &Selector, half: Value, is_upper: bool) -> Option<Value> {
    let instruction = s.repeatable(uncast(s, half))?;
    let (whole, start) = match (instruction.opcode, s.view.operands(instruction)) {
        (Opcode::ShuffleVector, &[whole, _, mask]) => (whole, s.view.run_start(mask)?.into()),
        (Opcode::ExtractElement, &[whole, lane]) => (whole, s.view.unsigned(lane)?),
        _ => return None,
    };
    let size = size_of(s, whole);
    (size.is_long() && start * u64::from(size.bits()) == 64 * u64::from(is_upper)).then_some(whole)
}
