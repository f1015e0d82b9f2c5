//! The record of each instruction but the calls.

use lowr_ir::{Access, Align, AtomicOp, DebugRecordKind, Error, Flags, Opcode, Ordering, Result, Type, bail, ensure};

use self::code::*;
use super::body::BodyDecoder;
use super::fields::{
    Fields, address_flags, alignment, binary_operator, cast_operator, comparison, fast_math, flags, pick, signed,
};

pub mod code {
    pub const BINARY: u64 = 2;
    pub const CAST: u64 = 3;
    pub const EXTRACT_ELEMENT: u64 = 6;
    pub const INSERT_ELEMENT: u64 = 7;
    pub const SHUFFLE: u64 = 8;
    pub const RETURN: u64 = 10;
    pub const BRANCH: u64 = 11;
    pub const SWITCH: u64 = 12;
    pub const INVOKE: u64 = 13;
    pub const UNREACHABLE: u64 = 15;
    pub const PHI: u64 = 16;
    pub const ALLOCA: u64 = 19;
    pub const LOAD: u64 = 20;
    pub const VA_ARG: u64 = 23;
    pub const EXTRACT_VALUE: u64 = 26;
    pub const INSERT_VALUE: u64 = 27;
    pub const COMPARE: u64 = 28;
    pub const SELECT: u64 = 29;
    pub const INDIRECT_BRANCH: u64 = 31;
    pub const SAME_LOCATION: u64 = 33;
    pub const CALL: u64 = 34;
    pub const LOCATION: u64 = 35;
    pub const FENCE: u64 = 36;
    pub const RESUME: u64 = 39;
    pub const ATOMIC_LOAD: u64 = 41;
    pub const GEP: u64 = 43;
    pub const STORE: u64 = 44;
    pub const ATOMIC_STORE: u64 = 45;
    pub const COMPARE_EXCHANGE: u64 = 46;
    pub const LANDING_PAD: u64 = 47;
    pub const CLEANUP_RETURN: u64 = 48;
    pub const CATCH_RETURN: u64 = 49;
    pub const CATCH_PAD: u64 = 50;
    pub const CLEANUP_PAD: u64 = 51;
    pub const CATCH_SWITCH: u64 = 52;
    pub const BUNDLE: u64 = 55;
    pub const UNARY: u64 = 56;
    pub const CALL_BRANCH: u64 = 57;
    pub const FREEZE: u64 = 58;
    pub const ATOMIC_RMW: u64 = 59;
    pub const BLOCK_ADDRESS_USERS: u64 = 60;
    pub const DEBUG_VALUE: u64 = 61;
    pub const DEBUG_DECLARE: u64 = 62;
    pub const DEBUG_ASSIGN: u64 = 63;
    pub const DEBUG_SIMPLE_VALUE: u64 = 64;
    pub const DEBUG_LABEL: u64 = 65;
    pub const DEBUG_DECLARE_VALUE: u64 = 66;
}

impl BodyDecoder<'_> {
    /// The commonest records are decoded in line; the rest go to [`Self::rare_record`].
    #[inline(always)]
    pub(super) fn record(&mut self, code: u64, fields: Fields) -> Result<()> {
        match code {
            LOAD => self.load(fields, false),
            STORE => self.store(fields, false),
            GEP => self.address(fields),
            CALL => self.call(fields),
            BRANCH => self.branch(fields),
            BINARY => self.binary(fields),
            CAST => self.cast(fields),
            COMPARE => self.compare(fields),
            PHI => self.phi(fields),
            ALLOCA => self.alloca(fields),
            LOCATION => self.location(Some(fields)),
            SAME_LOCATION => self.location(None),
            _ => self.rare_record(code, fields),
        }
    }

    /// As [`Self::record`], for a caller that must not keep the main loop from inlining its parts.
    #[inline(never)]
    pub(super) fn any_record(&mut self, code: u64, fields: Fields) -> Result<()> {
        self.record(code, fields)
    }

    #[inline(never)]
    fn rare_record(&mut self, code: u64, fields: Fields) -> Result<()> {
        match code {
            SELECT => self.select(fields),
            EXTRACT_VALUE => self.extract_value(fields),
            INSERT_VALUE => self.insert_value(fields),
            UNARY | FREEZE | EXTRACT_ELEMENT | INSERT_ELEMENT | SHUFFLE => self.lane_or_unary(code, fields),
            RETURN | RESUME | UNREACHABLE | SWITCH | INDIRECT_BRANCH => self.terminator(code, fields),
            LANDING_PAD => self.landing_pad(fields),
            CLEANUP_RETURN | CATCH_RETURN | CATCH_PAD | CLEANUP_PAD | CATCH_SWITCH => self.funclet(code, fields),
            INVOKE => self.invoke(fields),
            CALL_BRANCH => self.call_branch(fields),
            BUNDLE => self.bundle(fields),
            VA_ARG => self.va_arg(fields),
            ATOMIC_LOAD => self.load(fields, true),
            ATOMIC_STORE => self.store(fields, true),
            FENCE => self.fence(fields),
            COMPARE_EXCHANGE => self.compare_exchange(fields),
            ATOMIC_RMW => self.atomic_rmw(fields),
            DEBUG_VALUE => self.debug_record(DebugRecordKind::Value, fields),
            DEBUG_DECLARE => self.debug_record(DebugRecordKind::Declare, fields),
            DEBUG_DECLARE_VALUE => self.debug_record(DebugRecordKind::DeclareValue, fields),
            DEBUG_ASSIGN => self.debug_record(DebugRecordKind::Assign, fields),
            DEBUG_LABEL => self.debug_record(DebugRecordKind::Label, fields),
            DEBUG_SIMPLE_VALUE => self.simple_debug_value(fields),
            BLOCK_ADDRESS_USERS => Ok(()),
            _ => bail!("unknown instruction record {code} in the bitcode"),
        }
    }

    #[inline(always)]
    fn binary(&mut self, mut fields: Fields) -> Result<()> {
        let (left, right) = (self.typed(&mut fields)?, self.value(&mut fields)?);
        let (opcode, flags) = binary_operator(fields.next()?, left.ty, fields.or_zero())?;
        self.emit(self.instruction(opcode, left.ty).with_flags(flags), [left.value, right]);
        Ok(())
    }

    #[inline(always)]
    fn cast(&mut self, mut fields: Fields) -> Result<()> {
        let (operand, ty) = (self.typed(&mut fields)?, self.ty(&mut fields)?);
        let (opcode, flags) = cast_operator(fields.next()?, fields.or_zero())?;
        if opcode == Opcode::BitCast && operand.ty != ty {
            self.function.notes.has_old_forms |= ty.scalar().is_ptr();
        }
        self.emit(self.instruction(opcode, ty).with_flags(flags), [operand.value]);
        Ok(())
    }

    #[inline(always)]
    fn compare(&mut self, mut fields: Fields) -> Result<()> {
        let (left, right) = (self.typed(&mut fields)?, self.value(&mut fields)?);
        let ((opcode, predicate), qualifiers) = (comparison(fields.next()?)?, fields.or_zero());
        let flags = if opcode == Opcode::FCmp { fast_math(qualifiers) } else { flags(qualifiers, [Flags::SAME_SIGN]) };
        let instruction = self.instruction(opcode, left.ty.with_scalar(Type::I1));
        self.emit(instruction.with_detail(predicate).with_flags(flags), [left.value, right]);
        Ok(())
    }

    fn select(&mut self, mut fields: Fields) -> Result<()> {
        let (if_true, if_false) = (self.typed(&mut fields)?, self.value(&mut fields)?);
        let condition = self.typed(&mut fields)?;
        let instruction = self.instruction(Opcode::Select, if_true.ty).with_flags(fast_math(fields.or_zero()));
        self.emit(instruction, [condition.value, if_true.value, if_false]);
        Ok(())
    }

    #[inline(always)]
    fn phi(&mut self, mut fields: Fields) -> Result<()> {
        let (start, ty) = (self.function.operands.len(), self.ty(&mut fields)?);
        while let &[distance, block, ref rest @ ..] = fields.0 {
            let pair = [self.value_by_id(self.absolute(signed(distance) as u64))?, self.block(block)?];
            self.function.operands.extend(pair);
            fields.0 = rest;
        }
        self.emit_since(self.instruction(Opcode::Phi, ty).with_flags(fast_math(fields.or_zero())), start);
        Ok(())
    }

    fn lane_or_unary(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        let start = self.function.operands.len();
        let ty = self.push_typed(&mut fields)?;
        let instruction = match code {
            FREEZE => self.instruction(Opcode::Freeze, ty),
            UNARY => {
                ensure!(fields.next()? == 0, "unknown unary operator in the bitcode");
                self.instruction(Opcode::FNeg, ty).with_flags(fast_math(fields.or_zero()))
            }
            EXTRACT_ELEMENT => {
                self.push_typed(&mut fields)?;
                self.instruction(Opcode::ExtractElement, ty.scalar())
            }
            _ => {
                self.push_value(&mut fields)?;
                let last = self.push_typed(&mut fields)?;
                if code == INSERT_ELEMENT {
                    self.instruction(Opcode::InsertElement, ty)
                } else {
                    ensure!(ty.is_vector() && last.is_vector(), "`shufflevector` needs vectors");
                    self.instruction(Opcode::ShuffleVector, last.with_scalar(ty.scalar()))
                }
            }
        };
        self.emit_since(instruction, start);
        Ok(())
    }

    fn extract_value(&mut self, mut fields: Fields) -> Result<()> {
        let start = self.function.operands.len();
        let aggregate = self.push_typed(&mut fields)?;
        let member = self.push_indices(aggregate, fields)?;
        self.emit_since(self.instruction(Opcode::ExtractValue, member), start);
        Ok(())
    }

    fn insert_value(&mut self, mut fields: Fields) -> Result<()> {
        let start = self.function.operands.len();
        let aggregate = self.push_typed(&mut fields)?;
        self.push_typed(&mut fields)?;
        self.push_indices(aggregate, fields)?;
        self.emit_since(self.instruction(Opcode::InsertValue, aggregate), start);
        Ok(())
    }

    /// Gives the type of the member that the indices lead to.
    fn push_indices(&mut self, mut ty: Type, indices: Fields) -> Result<Type> {
        for &index in indices.0 {
            let member = self.header.module.types.member(ty, index).filter(|_| ty.is_aggregate());
            ty = member.ok_or_else(|| Error::new("an index lies outside its aggregate"))?;
            let index = self.function.constants.int(Type::I32, index as i64);
            self.function.operands.push(index);
        }
        Ok(ty)
    }

    #[inline(always)]
    fn address(&mut self, mut fields: Fields) -> Result<()> {
        let start = self.function.operands.len();
        let (flags, element) = (address_flags(fields.next()?), self.ty(&mut fields)?);
        let mut ty = self.push_typed(&mut fields)?;
        while !fields.is_empty() {
            let index = self.push_typed(&mut fields)?;
            if index.is_vector() && ty.is_ptr() {
                ty = Type::checked_vector(ty, index.lanes().into(), index.is_scalable())?;
            }
        }
        self.emit_since(self.instruction(Opcode::GetElementPtr, ty).with_flags(flags).with_element(element), start);
        Ok(())
    }

    #[inline(always)]
    fn alloca(&mut self, mut fields: Fields) -> Result<()> {
        let element = self.ty(&mut fields)?;
        let [_, count, options] = fields.array()?;
        let space = fields.optional().unwrap_or(self.header.module.data_layout.alloca_address_space.into());
        // The alignment has five bits below the three flags, and three above them.
        let align = match options & 0x1f | options >> 8 << 5 {
            0 => self.header.module.preferred_align(element)?,
            stated => Align::from_log2(stated - 1)?,
        };
        let flags = flags(options >> 5, [Flags::IN_ALLOCA, Flags::empty(), Flags::SWIFT_ERROR]);
        let (count, instruction) = (self.value_by_id(count)?, self.instruction(Opcode::Alloca, Type::pointer(space)?));
        self.emit(instruction.with_element(element).with_detail(align.log2()).with_flags(flags), [count]);
        Ok(())
    }

    #[inline(always)]
    fn load(&mut self, mut fields: Fields, is_atomic: bool) -> Result<()> {
        let (pointer, ty) = (self.typed(&mut fields)?, self.ty(&mut fields)?);
        let (access, flags) = self.access(ty, fields, is_atomic)?;
        self.emit(self.instruction(Opcode::Load, ty).with_access(access).with_flags(flags), [pointer.value]);
        Ok(())
    }

    #[inline(always)]
    fn store(&mut self, mut fields: Fields, is_atomic: bool) -> Result<()> {
        let (pointer, stored) = (self.typed(&mut fields)?, self.typed(&mut fields)?);
        let (access, flags) = self.access(stored.ty, fields, is_atomic)?;
        let instruction = self.instruction(Opcode::Store, Type::VOID).with_access(access).with_flags(flags);
        self.emit(instruction, [stored.value, pointer.value]);
        Ok(())
    }

    /// The last fields of a load or a store.
    #[inline(always)]
    fn access(&self, ty: Type, mut fields: Fields, is_atomic: bool) -> Result<(Access, Flags)> {
        let [align, volatile] = fields.array()?;
        let ordered = if is_atomic { self.ordering(&mut fields)? } else { Access::default() };
        let align = if align == 0 { self.natural_alignment(ty)? } else { Align::from_log2(align - 1)? };
        Ok((Access { align, ..ordered }, flags(volatile, [Flags::VOLATILE])))
    }

    /// Before LLVM 11, an access could leave its alignment unsaid.
    #[cold]
    #[inline(never)]
    fn natural_alignment(&self, ty: Type) -> Result<Align> {
        Ok(self.header.module.sized(ty)?.align)
    }

    /// Before LLVM 13, it was always the value's size.
    fn atomic_alignment(&self, ty: Type, mut fields: Fields) -> Result<Align> {
        let size = self.header.module.data_layout.bits(ty).div_ceil(8).next_power_of_two();
        alignment(fields.or_zero())?.map_or_else(|| Align::checked(size), Ok)
    }

    fn ordering(&self, fields: &mut Fields) -> Result<Access> {
        let ordering = pick(Ordering::ALL, fields.next()?, "atomic ordering")?;
        let scope = pick(&self.header.sync_scopes, fields.next()?, "sync scope")?;
        Ok(Access { ordering, scope, ..Access::default() })
    }

    fn fence(&mut self, mut fields: Fields) -> Result<()> {
        let access = self.ordering(&mut fields)?;
        self.emit(self.instruction(Opcode::Fence, Type::VOID).with_access(access), []);
        Ok(())
    }

    fn compare_exchange(&mut self, mut fields: Fields) -> Result<()> {
        let (pointer, expected, new) = (self.typed(&mut fields)?, self.typed(&mut fields)?, self.value(&mut fields)?);
        let (volatile, mut access) = (fields.next()?, self.ordering(&mut fields)?);
        let [failure, weak] = fields.array()?;
        access.failure = pick(Ordering::ALL, failure, "atomic ordering")?;
        access.align = self.atomic_alignment(expected.ty, fields)?;
        ensure!(expected.ty.is_int() || expected.ty.is_ptr(), "`cmpxchg` needs an integer or a pointer");
        let ty = self.header.module.types.literal_struct(&[expected.ty, Type::I1], false);
        let flags = flags(volatile, [Flags::VOLATILE]) | flags(weak, [Flags::WEAK]);
        let instruction = self.instruction(Opcode::CmpXchg, ty).with_access(access).with_flags(flags);
        self.emit(instruction, [pointer.value, expected.value, new]);
        Ok(())
    }

    fn atomic_rmw(&mut self, mut fields: Fields) -> Result<()> {
        let (pointer, operand) = (self.typed(&mut fields)?, self.typed(&mut fields)?);
        let operation = pick(AtomicOp::ALL, fields.next()?, "atomic operation")?;
        let (volatile, mut access) = (fields.next()?, self.ordering(&mut fields)?);
        access.align = self.atomic_alignment(operand.ty, fields)?;
        let instruction = self.instruction(Opcode::AtomicRmw, operand.ty).with_detail(operation as u8);
        let instruction = instruction.with_access(access).with_flags(flags(volatile, [Flags::VOLATILE]));
        self.emit(instruction, [pointer.value, operand.value]);
        Ok(())
    }

    fn va_arg(&mut self, mut fields: Fields) -> Result<()> {
        let (_, list, ty) = (fields.next()?, self.value(&mut fields)?, self.ty(&mut fields)?);
        self.emit(self.instruction(Opcode::VaArg, ty), [list]);
        Ok(())
    }

    #[inline(always)]
    fn branch(&mut self, mut fields: Fields) -> Result<()> {
        let (instruction, target) = (self.instruction(Opcode::Br, Type::VOID), self.block(fields.next()?)?);
        match fields.optional() {
            None => self.emit(instruction, [target]),
            Some(other) => {
                let operands = [self.value(&mut fields)?, target, self.block(other)?];
                self.emit(instruction, operands);
            }
        }
        Ok(())
    }

    fn terminator(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        let start = self.function.operands.len();
        let opcode = match code {
            UNREACHABLE => Opcode::Unreachable,
            RETURN if fields.is_empty() => Opcode::Ret,
            RETURN => self.push_typed(&mut fields).map(|_| Opcode::Ret)?,
            RESUME => self.push_typed(&mut fields).map(|_| Opcode::Resume)?,
            INDIRECT_BRANCH => {
                fields.next()?;
                self.push_value(&mut fields)?;
                self.push_blocks(fields.0)?;
                Opcode::IndirectBr
            }
            _ => {
                fields.next()?;
                self.push_value(&mut fields)?;
                self.push_blocks(fields.take(1)?)?;
                while !fields.is_empty() {
                    let [case, target] = fields.array()?;
                    let pair = [self.values.get(case)?.value, self.block(target)?];
                    self.function.operands.extend(pair);
                }
                Opcode::Switch
            }
        };
        self.emit_since(self.instruction(opcode, Type::VOID), start);
        Ok(())
    }

    fn landing_pad(&mut self, mut fields: Fields) -> Result<()> {
        let (start, ty) = (self.function.operands.len(), self.ty(&mut fields)?);
        let [cleanup, clauses] = fields.array()?;
        for _ in 0..clauses {
            fields.next()?;
            self.push_typed(&mut fields)?;
        }
        self.emit_since(self.instruction(Opcode::LandingPad, ty).with_flags(flags(cleanup, [Flags::CLEANUP])), start);
        Ok(())
    }

    /// The instructions of Windows' exception handling. Each starts with a pad.
    fn funclet(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        let start = self.function.operands.len();
        self.push_value(&mut fields)?;
        let instruction = match code {
            CLEANUP_RETURN => self.instruction(Opcode::CleanupRet, Type::VOID),
            CATCH_RETURN => self.instruction(Opcode::CatchRet, Type::VOID),
            CATCH_SWITCH => {
                let has_unwind = fields.next()? < fields.0.len() as u64;
                self.instruction(Opcode::CatchSwitch, Type::TOKEN)
                    .with_flags(flags(has_unwind.into(), [Flags::UNWINDS]))
            }
            _ => {
                for _ in 0..fields.next()? {
                    self.push_typed(&mut fields)?;
                }
                self.instruction(if code == CATCH_PAD { Opcode::CatchPad } else { Opcode::CleanupPad }, Type::TOKEN)
            }
        };
        let most_blocks = if code == CATCH_SWITCH { usize::MAX } else { instruction.opcode.is_terminator().into() };
        let least_blocks = matches!(code, CATCH_RETURN | CATCH_SWITCH).into();
        ensure!((least_blocks..=most_blocks).contains(&fields.0.len()), "a funclet instruction has the wrong targets");
        self.push_blocks(fields.0)?;
        self.emit_since(instruction, start);
        Ok(())
    }
}
