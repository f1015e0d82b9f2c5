//! Reads the bodies of LLVM 3.0 to 13, by rewriting each record into today's before it is decoded.
//!
//! Those records leave out types that followed from typed pointers. So beside each value lies what is [`Known`] of its
//! type as the file has it.

use lowr_ir::{Instruction, Opcode, Ordering, Result, Type, Value, View, bail, ensure};

use super::body::BodyDecoder;
use super::fields::{Fields, pick, signed, undefined};
use super::instructions::code::*;
use super::stream::Block;
use super::types::{Known, TypeTable};
use crate::upgrade::attributes;

const OLD_GEP: u64 = 4;
const OLD_SELECT: u64 = 5;
const OLD_COMPARE: u64 = 9;
const OLD_STORE: u64 = 24;
const OLD_IN_BOUNDS_GEP: u64 = 30;
const OLD_COMPARE_EXCHANGE: u64 = 37;
const OLD_ATOMIC_RMW: u64 = 38;
const OLD_LANDING_PAD: u64 = 40;
const OLD_ATOMIC_STORE: u64 = 42;

/// In the first field of a `switch` of LLVM 3.1 to 3.3, whose cases were lists of ranges.
const RANGED_SWITCH: u64 = 0x4b5;
/// The most cases that such ranges may add to a function. No front end wrote any.
const MOST_ADDED_CASES: u64 = 1 << 12;

/// One worker's buffers.
#[derive(Default)]
pub struct OldState {
    /// By value of the function.
    pub known: Vec<Known>,
    /// What the latest body's landing pads named.
    pub personality: Option<Value>,
    added_cases: u64,
    record: Vec<u64>,
    arguments: Vec<Known>,
}

/// A record on its way from the old form to the new.
struct Rewrite<'r> {
    decoder: &'r BodyDecoder<'r>,
    types: &'r TypeTable,
    old: Fields<'r>,
    new: &'r mut Vec<u64>,
    /// Of a call.
    arguments: &'r mut Vec<Known>,
}

impl BodyDecoder<'_> {
    pub(super) fn old_records(&mut self, mut block: Block, record: &mut Vec<u64>) -> Result<()> {
        let signature = self.header.known[self.function.global.index()];
        let parameters = self.header.types.members(self.header.types.pointee_id(signature)?).iter().skip(1);
        self.old.known.clear();
        self.old.known.extend(parameters.map(|&id| Known::Is(id)));
        (self.old.personality, self.old.added_cases) = (None, 0);
        while let Some(code) = self.next_record(&mut block, record)? {
            let known = self.old_record(code, Fields(record))?;
            self.old.known.resize(self.values.own.len(), known);
        }
        Ok(())
    }

    fn known(&self, id: u64) -> Option<Known> {
        let outer = &self.header.known;
        outer.get(id as usize).or_else(|| self.old.known.get(id as usize - outer.len())).copied()
    }

    fn old_record(&mut self, code: u64, old: Fields) -> Result<Known> {
        if code == SWITCH && old.0.first().is_some_and(|first| first >> 16 == RANGED_SWITCH) {
            return self.ranged_switch(old).map(|()| Known::Nothing);
        }
        let (mut new, mut arguments) = (std::mem::take(&mut self.old.record), std::mem::take(&mut self.old.arguments));
        new.clear();
        arguments.clear();
        let mut rewrite =
            Rewrite { decoder: self, types: &self.header.types, old, new: &mut new, arguments: &mut arguments };
        let (new_code, known) = rewrite.record(code)?;
        rewrite.new.extend_from_slice(rewrite.old.0);
        if code == OLD_LANDING_PAD {
            self.old.personality = self.values.find(self.absolute(new.remove(1))).map(|slot| slot.value);
        }
        self.any_record(new_code, Fields(&new))?;
        let latest = self.function.instructions.len().wrapping_sub(1);
        match code {
            CALL | INVOKE | CALL_BRANCH => self.add_pointees(self.function.instructions[latest], &arguments),
            OLD_COMPARE_EXCHANGE if matches!(known, Known::Is(_)) => self.without_success_flag(latest),
            _ => {}
        }
        (self.old.record, self.old.arguments) = (new, arguments);
        Ok(known)
    }

    fn add_pointees(&mut self, call: Instruction, arguments: &[Known]) {
        let pointee = |index: usize| self.header.types.pointee(*arguments.get(index)?);
        let (view, mut site) =
            (View::new(&self.header.module, &self.function), self.function.call_sites[call.call_site()]);
        site.attributes = attributes::with_pointees(view.module, site.attributes, pointee);
        let callee = view.operands(&call)[0];
        if callee.as_local().is_none() && attributes::wants_element_types(view, callee) {
            attributes::add_element_types(view, callee, &mut site, pointee);
        }
        self.function.call_sites[call.call_site()] = site;
    }

    /// Before LLVM 3.5, `cmpxchg` gave only the old value.
    fn without_success_flag(&mut self, index: usize) {
        let instruction = &mut self.function.instructions[index];
        instruction.ty = self.header.module.types.fields(instruction.ty)[0];
        self.values.own.last_mut().into_iter().for_each(|slot| slot.ty = instruction.ty);
        self.function.notes.has_old_forms = true;
    }

    fn ranged_switch(&mut self, mut fields: Fields) -> Result<()> {
        fields.next()?;
        let (start, ty, condition) = (self.function.operands.len(), self.ty(&mut fields)?, fields.next()?);
        ensure!(ty.is_int(), "`switch` needs an integer");
        let condition = self.value_by_id(self.old_id(condition))?;
        self.function.operands.push(condition);
        self.push_blocks(fields.take(1)?)?;
        for _ in 0..fields.next()? {
            let mut cases = Vec::new();
            for _ in 0..fields.next()? {
                self.case_range(ty, &mut fields, &mut cases)?;
            }
            let target = self.block(fields.next()?)?;
            self.function.operands.extend(cases.into_iter().flat_map(|case| [case, target]));
        }
        self.emit_since(self.instruction(Opcode::Switch, Type::VOID), start);
        Ok(())
    }

    fn case_range(&mut self, ty: Type, fields: &mut Fields, cases: &mut Vec<Value>) -> Result<()> {
        let is_single = fields.next()? != 0;
        let mut bound = || {
            let count = if ty.bits() > 64 { fields.next()? } else { 1 };
            Ok(fields.take(count)?.iter().map(|&word| signed(word)).collect::<Vec<_>>())
        };
        let (low, pool) = (bound()?, &mut self.function.constants);
        let high = if is_single { low.clone() } else { bound()? };
        let (Some((&first, upper)), Some((&last, same))) = (low.split_first(), high.split_first()) else {
            bail!("a case of the bitcode has no value");
        };
        let span = last.wrapping_sub(first) as u64 & u64::MAX >> 64u32.saturating_sub(ty.bits());
        self.old.added_cases = self.old.added_cases.saturating_add(span.saturating_mul(low.len() as u64));
        ensure!(
            upper == same && self.old.added_cases <= MOST_ADDED_CASES,
            "a function's ranges hold over {MOST_ADDED_CASES} cases"
        );
        for step in 0..=span as i64 {
            let words = [first.wrapping_add(step)].into_iter().chain(upper.iter().copied()).chain([0]);
            cases.push(pool.from_bytes(ty, &words.flat_map(i64::to_le_bytes).collect::<Vec<_>>()));
        }
        Ok(())
    }

    /// Operands counted from the module's first value until LLVM 3.3.
    fn old_id(&self, field: u64) -> u64 {
        if self.header.version == 0 { field } else { self.absolute(field) }
    }
}

impl Rewrite<'_> {
    /// Gives today's code and the result's type. What it leaves of `old` is the same in both forms.
    fn record(&mut self, code: u64) -> Result<(u64, Known)> {
        let known = match code {
            OLD_GEP | OLD_IN_BOUNDS_GEP | GEP => return Ok((GEP, self.address(code)?)),
            OLD_STORE | OLD_ATOMIC_STORE | OLD_ATOMIC_RMW => return self.untyped_store(code),
            OLD_COMPARE_EXCHANGE | COMPARE_EXCHANGE => return Ok((COMPARE_EXCHANGE, self.compare_exchange(code)?)),
            OLD_SELECT | SELECT => return Ok((SELECT, self.operands(if code == SELECT { "tvt" } else { "tvv" })?)),
            OLD_COMPARE | COMPARE => return Ok((COMPARE, self.operands("tv")?)),
            OLD_LANDING_PAD => return Ok((LANDING_PAD, self.old_landing_pad()?)),
            LOAD | ATOMIC_LOAD => self.load(code)?,
            ALLOCA => self.alloca()?,
            CALL | INVOKE | CALL_BRANCH => self.call(code)?,
            PHI => self.phi()?,
            EXTRACT_VALUE => {
                let aggregate = self.typed()?;
                self.old.0.iter().fold(aggregate, |outer, &index| self.types.member(outer, index))
            }
            CAST => self.operands("t").and_then(|_| self.operands("T"))?,
            VA_ARG => self.operands("nv").and_then(|_| self.operands("T"))?,
            ATOMIC_RMW => self.typed().and_then(|_| self.typed())?,
            // An element points to what its vector does.
            EXTRACT_ELEMENT | INSERT_VALUE | STORE | ATOMIC_STORE => self.operands("tt")?,
            INSERT_ELEMENT | SHUFFLE => self.operands("tvt")?,
            BINARY => self.operands("tv")?,
            RETURN | RESUME | UNARY | FREEZE if !self.old.is_empty() => self.typed()?,
            BRANCH if self.old.0.len() > 1 => self.operands("nnv")?,
            SWITCH | INDIRECT_BRANCH => self.operands("nv")?,
            LANDING_PAD => self.operands("T")?,
            _ => Known::Nothing,
        };
        Ok((code, known))
    }

    /// Passes on a field for each letter: a number, a `T`ype, a `v`alue, or a value that is `t`yped if it lies ahead.
    /// Gives the type of the first.
    fn operands(&mut self, letters: &str) -> Result<Known> {
        let mut first = None;
        for letter in letters.bytes() {
            let known = match letter {
                b't' => self.typed()?,
                b'v' => self.value()?.unwrap_or(Known::Nothing),
                _ => Known::Is(self.number()? as u32),
            };
            first.get_or_insert(known);
        }
        Ok(first.unwrap_or(Known::Nothing))
    }

    fn number(&mut self) -> Result<u64> {
        self.old.next().inspect(|&number| self.new.push(number))
    }

    /// `None` if it lies ahead.
    fn value(&mut self) -> Result<Option<Known>> {
        let id = self.decoder.old_id(self.old.next()?);
        self.new.push(self.decoder.absolute(id));
        Ok(self.decoder.known(id))
    }

    fn typed(&mut self) -> Result<Known> {
        self.value()?.map_or_else(|| Ok(Known::Is(self.number()? as u32)), Ok)
    }

    /// A value that had no type beside it, as `pointer` gave that away.
    fn pointed_to(&mut self, pointer: Known) -> Result<Known> {
        let id = self.types.pointee_id(pointer)?;
        if self.value()?.is_none() {
            self.new.push(id.into());
        }
        Ok(Known::Is(id))
    }

    fn untyped_store(&mut self, code: u64) -> Result<(u64, Known)> {
        let known = self.typed().and_then(|pointer| self.pointed_to(pointer))?;
        let code = match code {
            OLD_STORE => STORE,
            OLD_ATOMIC_STORE => ATOMIC_STORE,
            _ => ATOMIC_RMW,
        };
        Ok((code, known))
    }

    fn load(&mut self, code: u64) -> Result<Known> {
        let pointee = self.typed().and_then(|pointer| self.types.pointee_id(pointer))?;
        if self.old.0.len() == if code == LOAD { 2 } else { 4 } {
            self.new.push(pointee.into());
        }
        Ok(Known::Is(pointee))
    }

    fn alloca(&mut self) -> Result<Known> {
        const STATES_ELEMENT: u64 = 1 << 6;
        let first = self.old.next()? as u32;
        let states_element = self.old.0.get(2).is_some_and(|options| options & STATES_ELEMENT != 0);
        let element = if states_element { first } else { self.types.pointee_id(Known::Is(first))? };
        self.new.push(element.into());
        Ok(Known::PointerTo(element))
    }

    fn address(&mut self, code: u64) -> Result<Known> {
        let flags = if code == GEP { self.old.array::<2>()?[0] } else { (code == OLD_IN_BOUNDS_GEP).into() };
        self.new.extend([flags, 0]);
        let element = self.typed().and_then(|base| self.types.pointee_id(base))?;
        self.new[1] = element.into();
        let (mut reached, mut is_first) = (Known::Is(element), true);
        while let Some(&field) = self.old.0.first() {
            self.typed()?;
            if !std::mem::take(&mut is_first) {
                reached = self.types.member(reached, self.constant(field).unwrap_or(0));
            }
        }
        Ok(if let Known::Is(id) = reached { Known::PointerTo(id) } else { Known::Nothing })
    }

    fn constant(&self, field: u64) -> Option<u64> {
        let value = self.decoder.values.find(self.decoder.old_id(field))?.value;
        let view = View::new(&self.decoder.header.module, &self.decoder.function);
        view.unsigned(value).or_else(|| view.lane(value, 0))
    }

    fn compare_exchange(&mut self, code: u64) -> Result<Known> {
        let pointer = self.typed()?;
        let known = if code == COMPARE_EXCHANGE { self.typed()? } else { self.pointed_to(pointer)? };
        self.operands("vn")?;
        let success = pick(Ordering::ALL, self.number()?, "atomic ordering")?;
        self.number()?;
        self.new.push(self.old.optional().unwrap_or(success.on_failure() as u64));
        let weak = self.old.optional();
        self.new.push(weak.unwrap_or(0));
        Ok(match known {
            Known::Is(id) if weak.is_some() => Known::PairOf(id),
            _ => known,
        })
    }

    fn phi(&mut self) -> Result<Known> {
        let known = self.operands("T")?;
        while self.decoder.header.version == 0 && !self.old.is_empty() {
            let distance = i64::from(self.decoder.absolute(self.old.next()?) as i32);
            self.new.push(distance.unsigned_abs() << 1 | u64::from(distance < 0));
            self.number()?;
        }
        Ok(known)
    }

    /// The personality stays as the second field, for the caller to take out.
    fn old_landing_pad(&mut self) -> Result<Known> {
        let known = self.operands("T")?;
        self.value()?.ok_or_else(|| undefined("personality", 0))?;
        self.operands("nn")?;
        while !self.old.is_empty() {
            self.operands("nt")?;
        }
        Ok(known)
    }

    fn call(&mut self, code: u64) -> Result<Known> {
        let (_, options) = (self.number()?, self.number()?);
        let (more, states_type) = match code {
            CALL => (options >> 17 & 1, options >> 15 & 1 != 0),
            INVOKE => (2, options >> 13 & 1 != 0),
            _ => (self.old.0.get(1).map_or(0, |count| count.saturating_add(2)), true),
        };
        self.new.extend_from_slice(self.old.take(more)?);
        self.old.take(states_type.into())?;
        let place = self.new.len();
        self.new.push(0);
        let function = self.typed().and_then(|callee| self.types.pointee_id(callee))?;
        self.new[place] = function.into();
        let Some((&result, parameters)) = self.types.members(function).split_first() else { return Ok(Known::Nothing) };
        for &parameter in parameters {
            self.operands(if self.types[parameter as usize] == Type::LABEL { "n" } else { "v" })?;
            self.arguments.push(Known::Is(parameter));
        }
        while !self.old.is_empty() {
            let known = self.typed()?;
            self.arguments.push(known);
        }
        Ok(Known::Is(result))
    }
}
