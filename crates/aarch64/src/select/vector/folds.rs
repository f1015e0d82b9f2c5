//! Joins a step with those that give its operands: accumulation, long and narrow forms, and constant counts.

use lowr_codegen::Goal;
use lowr_ir::{Instruction, Opcode, Value};

use super::step::{Source, Step, whole_of};
use super::{Selector, direct, size_of};
use crate::instructions::{Op, Size, immediates};

/// How many definitions deep the operands are looked at.
const DEPTH: u32 = 2;

/// The step for an instruction. If nothing was folded, the target may lack it at its size.
pub fn step(s: &Selector, instruction: &Instruction) -> Option<Step> {
    Folder { s, depth: DEPTH }.step(instruction)
}

/// The step that gives `value` to its only user.
pub fn source(s: &Selector, value: Value) -> Option<Step> {
    Folder { s, depth: DEPTH + 1 }.source(value)
}

/// The instruction that applies `outer` to a register and to what `inner` gives.
fn accumulating(outer: Op, inner: Op) -> Option<Op> {
    use Op::*;
    Some(match (outer, inner) {
        (AddVector, MulVector) => Mla,
        (SubVector, MulVector) => Mls,
        (AddVector, SmullVector) => Smlal,
        (SubVector, SmullVector) => Smlsl,
        (AddVector, UmullVector) => Umlal,
        (SubVector, UmullVector) => Umlsl,
        (Sqadd, Sqdmull) => Sqdmlal,
        (Sqsub, Sqdmull) => Sqdmlsl,
        (FaddVector, FmulVector) => Fmla,
        (FsubVector, FmulVector) => Fmls,
        (AddVector, Sabd) => Saba,
        (AddVector, Uabd) => Uaba,
        (AddVector, Sabdl) => Sabal,
        (AddVector, Uabdl) => Uabal,
        (AddVector, Saddlp) => Sadalp,
        (AddVector, Uaddlp) => Uadalp,
        (AddVector, Sshr) => Ssra,
        (AddVector, Ushr) => Usra,
        (AddVector, Srshr) => Srsra,
        (AddVector, Urshr) => Ursra,
        _ => return None,
    })
}

/// A vector whose lanes were doubled.
#[derive(Clone, Copy)]
struct Extension {
    narrow: Value,
    is_signed: bool,
}

impl Extension {
    /// Of an unsigned and a signed instruction, the one that takes this vector.
    fn step(self, s: &Selector, ops: [Op; 2]) -> Step {
        Step::new(ops[usize::from(self.is_signed)], size_of(s, self.narrow), self.narrow)
    }
}

#[derive(Clone, Copy)]
struct Folder<'f, 'a> {
    s: &'f Selector<'a>,
    depth: u32,
}

impl Folder<'_, '_> {
    fn step(self, instruction: &Instruction) -> Option<Step> {
        let plain = direct::step(self.s, instruction)?;
        Some(self.fold(plain).filter(|it| self.s.target.has_op(it.op, it.size)).unwrap_or(plain))
    }

    fn source(self, value: Value) -> Option<Step> {
        let step = Folder { depth: self.depth.checked_sub(1)?, ..self }.step(self.s.foldable(value)?)?;
        self.s.target.has_op(step.op, step.size).then_some(step)
    }

    /// An extension is folded whatever other users it has, as that costs nothing.
    fn extension(self, value: Value) -> Option<Extension> {
        let cast = self.s.repeatable(value).filter(|it| matches!(it.opcode, Opcode::SExt | Opcode::ZExt))?;
        Some(Extension { narrow: self.s.view.operands(cast)[0], is_signed: cast.opcode == Opcode::SExt })
    }

    fn fold(self, step: Step) -> Option<Step> {
        use Op::*;
        match step.op {
            AddVector => self.accumulate(step, true).or_else(|| self.long_sum(step)),
            SubVector => self.negation(step).or_else(|| self.accumulate(step, false)).or_else(|| self.long_sum(step)),
            Sqadd | Sqsub => self.accumulate(step, step.op == Sqadd),
            FaddVector | FsubVector if step.may_fuse && self.s.goal != Goal::Quick => {
                self.accumulate(step, step.op == FaddVector)
            }
            MulVector => self.long_product(step),
            Fmla => self.negated_product(step),
            Ushl | Sshl | Urshl | Srshl | Uqshl | Sqshl => self.constant_shift(step),
            Xtn => self.narrowing(step).or_else(|| self.saturation(step)),
            Uxtl | AbsVector | FabsVector => self.distance(step),
            _ => None,
        }
    }

    fn accumulate(self, step: Step, commutes: bool) -> Option<Step> {
        super::both_ways(step.pair()?).take(1 + usize::from(commutes)).find_map(|[kept, term]| {
            let inner = self.source(term).filter(|inner| inner.may_fuse || inner.op != Op::FmulVector)?;
            Some(Step { op: accumulating(step.op, inner.op)?, kept: Some(kept), ..inner })
        })
    }

    fn negation(self, step: Step) -> Option<Step> {
        let [left, right] = step.pair()?;
        (self.s.view.uniform(left)? == 0).then(|| Step::new(Op::NegVector, step.size, right))
    }

    fn long_sum(self, step: Step) -> Option<Step> {
        use Op::*;
        let ([left, right], adds) = (step.pair()?, step.op == AddVector);
        let (long, wide) = if adds { ([Uaddl, Saddl], [Uaddw, Saddw]) } else { ([Usubl, Ssubl], [Usubw, Ssubw]) };
        let to_wide = |first, term: Extension| Step { first, ..term.step(self.s, wide) }.with(term.narrow);
        match (self.extension(left), self.extension(right)) {
            (Some(one), Some(other)) if one.is_signed == other.is_signed => {
                Some(one.step(self.s, long).with(other.narrow))
            }
            (_, Some(term)) => Some(to_wide(left, term)),
            (term, None) => term.filter(|_| adds).map(|term| to_wide(right, term)),
        }
    }

    fn long_product(self, step: Step) -> Option<Step> {
        let [left, right] = step.pair()?;
        let mut factor = self.extension(left)?;
        let second = match self.extension(right) {
            Some(other) if other.is_signed == factor.is_signed => Source::Whole(other.narrow),
            Some(other) => {
                self.was_zero_extended(if factor.is_signed { other } else { factor }.narrow).then_some(())?;
                factor.is_signed = true;
                Source::Whole(other.narrow)
            }
            None => {
                let (number, half) = (self.constant(right, step.size)?, step.size.bits() / 2);
                let fits = if factor.is_signed { matches!(number >> (half - 1), 0 | -1) } else { number >> half == 0 };
                fits.then_some(Source::Repeated(number as u64 & immediates::ones(half)))?
            }
        };
        Some(Step { second: Some(second), ..factor.step(self.s, [Op::UmullVector, Op::SmullVector]) })
    }

    /// Whether the lanes of a vector, or of the one that it is half of, are the same with a sign as without.
    fn was_zero_extended(self, vector: Value) -> bool {
        let whole = [false, true].into_iter().find_map(|is_upper| whole_of(self.s, vector, is_upper)).unwrap_or(vector);
        size_of(self.s, whole).lane() == size_of(self.s, vector).lane()
            && self.s.view.defined_by(whole, Opcode::ZExt).is_some()
    }

    fn negated_product(self, step: Step) -> Option<Step> {
        super::both_ways(step.pair()?).find_map(|[negated, other]| {
            let first = self.source(negated).filter(|it| it.op == Op::FnegVector)?.first;
            Some(Step { op: Op::Fmls, first, ..step }.with(other))
        })
    }

    /// What is in every lane, or in a scalar, with its sign.
    fn constant(self, value: Value, size: Size) -> Option<i64> {
        let spare = 64 - size.bits();
        self.s.view.int(value).or_else(|| Some((self.s.view.uniform(value)? << spare) as i64 >> spare))
    }

    /// A negative count shifts to the right.
    fn constant_shift(self, step: Step) -> Option<Step> {
        use Op::*;
        let (count, bits) = (self.constant(step.pair()?[1], step.size)?, i64::from(step.size.bits()));
        let op = match (step.op, count < 0) {
            _ if !(-bits..bits).contains(&count) => return None,
            (Ushl | Sshl, false) => match self.extension(step.first).filter(|_| 2 * count <= bits) {
                Some(source) if 2 * count == bits => return Some(source.step(self.s, [Shll; 2]).number(count)),
                Some(source) => return Some(source.step(self.s, [Ushll, Sshll]).number(count)),
                None => Shl,
            },
            (Uqshl, false) => UqshlNumber,
            (Sqshl, false) => SqshlNumber,
            (Ushl, true) => Ushr,
            (Sshl, true) => Sshr,
            (Urshl, true) => Urshr,
            (Srshl, true) => Srshr,
            _ => return None,
        };
        Some(Step::new(op, step.size, step.first).number(count.abs()))
    }

    fn narrowing(self, step: Step) -> Option<Step> {
        use Op::*;
        let bits = i64::from(step.size.bits());
        let shift = self.source(step.first).filter(|it| matches!(it.op, Ushr | Sshr) && it.number <= bits)?;
        let joined = self.source(shift.first).and_then(|sum| {
            let op = match (sum.op, shift.number) {
                (Uaddl, 1) => Uhadd,
                (Saddl, 1) => Shadd,
                (AddVector, count) if count == bits => Addhn,
                (SubVector, count) if count == bits => Subhn,
                _ => return None,
            };
            Some(Step { op, size: step.size, ..sum })
        });
        let shift = Step { op: Shrn, size: step.size, ..shift };
        self.rounded_mean(shift).or_else(|| self.rounding(shift)).or(joined).or(Some(shift))
    }

    fn terms(self, sum: Value) -> Option<[Value; 2]> {
        self.s.view.operands(self.s.foldable(sum).filter(|it| it.opcode == Opcode::Add)?).try_into().ok()
    }

    /// Half of the sum of two extensions and one, in any order.
    fn rounded_mean(self, shift: Step) -> Option<Step> {
        let [left, right] = self.terms(shift.first).filter(|_| shift.number == 1)?;
        let ([first, second], third) =
            self.terms(left).map(|it| (it, right)).or_else(|| Some((self.terms(right)?, left)))?;
        let mut rest = [first, second, third].into_iter().filter(|&term| self.s.view.uniform(term) != Some(1));
        let (one, other) = (self.extension(rest.next()?)?, self.extension(rest.next()?)?);
        (rest.next().is_none() && one.is_signed == other.is_signed)
            .then(|| one.step(self.s, [Op::Urhadd, Op::Srhadd]).with(other.narrow))
    }

    /// A narrowing shift of a sum with half of what it divides by.
    fn rounding(self, shift: Step) -> Option<Step> {
        let [first, half] = self.terms(shift.first)?;
        (self.s.view.uniform(half)? == 1 << (shift.number - 1)).then_some(Step { op: Op::Rshrn, first, ..shift })
    }

    /// Lanes that are kept within the narrow ones' range.
    fn saturation(self, step: Step) -> Option<Step> {
        use Op::*;
        let bound = |value| {
            let extreme = self.source(value)?;
            let [inner, limit] = extreme.pair()?;
            Some(((extreme.op, self.constant(limit, extreme.size)?), inner))
        };
        let (outer, inner) = bound(step.first)?;
        let (most, half) = (immediates::ones(step.size.bits()) as i64, 1 << (step.size.bits() - 1));
        let both = bound(inner).and_then(|(other, first)| {
            let are = |one, another| [outer, other] == [one, another] || [other, outer] == [one, another];
            let is_unsigned =
                are((SminVector, most), (SmaxVector, 0)) || [outer, other] == [(UminVector, most), (SmaxVector, 0)];
            let is_signed = are((SminVector, half - 1), (SmaxVector, -half));
            (is_signed || is_unsigned).then_some(Step { op: if is_signed { Sqxtn } else { Sqxtun }, first, ..step })
        });
        both.or((outer == (UminVector, most)).then_some(Step { op: Uqxtn, first: inner, ..step }))
    }

    /// The magnitude of a difference.
    fn distance(self, step: Step) -> Option<Step> {
        use Op::*;
        let inner = self.source(step.first)?;
        Some(inner.as_op(match (step.op, inner.op) {
            (Uxtl, Uabd) | (AbsVector, Usubl) => Uabdl,
            (Uxtl, Sabd) | (AbsVector, Ssubl) => Sabdl,
            (FabsVector, FsubVector) => Fabd,
            _ => return None,
        }))
    }
}
