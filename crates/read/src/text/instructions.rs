//! Parses instructions. Each function here pushes the operands and works out the type of the result.

use lowr_ir::{
    Access, Align, AtomicOp, Flags, Instruction, Opcode, Ordering, Result, SyncScope, Type, Value, bail, ensure,
    spelling,
};

use super::lexer::Token;
use super::parser::{Parser, Purpose};

impl Parser<'_, '_> {
    #[inline]
    pub fn instruction(&mut self) -> Result<Instruction> {
        use Opcode::*;
        let (opcode, mut flags) = self.opcode()?;
        let atomic = matches!(opcode, Load | Store) && self.eat_word("atomic");
        flags |= self.flags(opcode);
        let mut new = Instruction::new(opcode, Type::VOID, self.function.next_id().0).with_flags(flags);
        new.ty = match opcode {
            Load | Store => return self.load_or_store(new, atomic),
            Call | Invoke | CallBr => return self.call(new),
            GetElementPtr => return self.address(new),
            Alloca => return self.alloca(new),
            Fence => return Ok(new.with_access(self.ordering()?)),
            CmpXchg | AtomicRmw => return self.read_modify_write(new),
            LandingPad | CatchSwitch | CatchPad | CleanupPad | CatchRet | CleanupRet => return self.pad(new),
            ICmp | FCmp => {
                new.detail = self.predicate(opcode)?;
                self.operand_pair()?.with_scalar(Type::I1)
            }
            Ret | Br | Switch | IndirectBr | Resume | Unreachable => self.terminator(opcode).map(|()| Type::VOID)?,
            Phi => self.phi()?,
            FNeg | Freeze => self.operand()?,
            Select => self.operands::<3>()?[1],
            ExtractElement => self.operands::<2>()?[0].scalar(),
            InsertElement => self.operands::<3>()?[0],
            ShuffleVector => {
                let [vector, _, mask] = self.operands()?;
                ensure!(vector.is_vector() && mask.is_vector(), "'shufflevector' takes vectors");
                mask.with_scalar(vector.scalar())
            }
            ExtractValue => self.operand().and_then(|aggregate| self.member_path(aggregate))?,
            InsertValue => {
                let [aggregate, _] = self.operands()?;
                self.member_path(aggregate)?;
                aggregate
            }
            VaArg => {
                self.operand()?;
                self.expect(b',')?;
                self.ty()?
            }
            _ if opcode.is_cast() => {
                let from = self.operand()?;
                self.expect_word("to")?;
                let to = self.ty()?;
                if opcode == BitCast && from != to {
                    self.function.notes.has_old_forms |= from.scalar().is_ptr();
                }
                to
            }
            _ => self.operand_pair()?,
        };
        Ok(new)
    }

    #[inline]
    fn opcode(&mut self) -> Result<(Opcode, Flags)> {
        if let Some(opcode) = self.keyword(|word| Opcode::from_name(word).filter(|&it| it != Opcode::Argument)) {
            return Ok((opcode, Flags::empty()));
        }
        if matches!(self.lexer.token, Token::Symbol(b'}') | Token::Label | Token::LabelNumber) {
            return Err(self.expected("an instruction, as a block must end with a terminator"));
        }
        // It came first before LLVM 3.0, which still read that.
        if self.eat_word("volatile") {
            let access = |word: &[u8]| Opcode::from_name(word).filter(|it| matches!(it, Opcode::Load | Opcode::Store));
            return Ok((self.expect_keyword("'load' or 'store'", access)?, Flags::VOLATILE));
        }
        let tail = self.expect_keyword("an instruction", |word| spelling::look_up(spelling::TAIL_KINDS, word))?;
        self.expect_word("call")?;
        Ok((Opcode::Call, tail))
    }

    /// Pushes a value whose type is known.
    #[inline]
    pub fn operand_of(&mut self, ty: Type) -> Result<()> {
        let value = self.value(ty)?;
        self.function.operands.push(value);
        Ok(())
    }

    /// Pushes a value that is written with its type.
    pub fn operand(&mut self) -> Result<Type> {
        let ty = self.ty()?;
        self.operand_of(ty)?;
        Ok(ty)
    }

    #[inline]
    fn operands<const N: usize>(&mut self) -> Result<[Type; N]> {
        let mut types = [self.operand()?; N];
        for ty in &mut types[1..] {
            self.expect(b',')?;
            *ty = self.operand()?;
        }
        Ok(types)
    }

    /// `type left, right`
    fn operand_pair(&mut self) -> Result<Type> {
        let ty = self.operand()?;
        self.expect(b',')?;
        self.operand_of(ty)?;
        Ok(ty)
    }

    pub fn label(&mut self) -> Result<()> {
        self.expect_word("label")?;
        self.operand_of(Type::LABEL)
    }

    fn terminator(&mut self, opcode: Opcode) -> Result<()> {
        match opcode {
            Opcode::Unreachable => Ok(()),
            Opcode::Ret if self.word() == b"void" && self.lexer.peek().token != Token::Symbol(b'(') => {
                self.take(Ok(()))
            }
            Opcode::Br if self.word() == b"label" => self.label(),
            Opcode::Br => self.operands::<3>().map(drop),
            Opcode::Switch => {
                self.operands::<2>()?;
                self.expect(b'[')?;
                while !self.eat(b']') {
                    self.operands::<2>()?;
                }
                Ok(())
            }
            Opcode::IndirectBr => {
                self.operand()?;
                self.expect(b',')?;
                self.list(b"[]", Self::label)
            }
            _ => self.operand().map(drop),
        }
    }

    fn phi(&mut self) -> Result<Type> {
        let ty = self.ty()?;
        let mut more = self.at(b'[');
        while more {
            self.expect(b'[')?;
            self.operand_of(ty)?;
            self.expect(b',')?;
            self.operand_of(Type::LABEL)?;
            self.expect(b']')?;
            more = self.next_operand();
        }
        Ok(ty)
    }

    /// Pushes the indices that lead into `ty`, and gives the type that they reach.
    fn member_path(&mut self, mut ty: Type) -> Result<Type> {
        self.expect(b',')?;
        loop {
            let position = self.position();
            let (operand, index) = self.member_index()?;
            self.function.operands.push(operand);
            let Some(member) = self.module.types.member(ty, index.into()) else {
                let message = format!("'{}' has no member {index}", lowr_ir::print::ty(self.module, ty));
                return Err(lowr_ir::Error::new(message).at(position));
            };
            ty = member;
            if !self.next_operand() {
                return Ok(ty);
            }
        }
    }

    /// What a `load` or `getelementptr` starts with: the type that it works on, and that of its pointer.
    #[inline(always)]
    pub fn type_and_pointer(&mut self) -> Result<(Type, Type)> {
        let first = self.ty()?;
        if self.eat(b',') { Ok((first, self.ty()?)) } else { Ok((self.implied_type(first)?, first)) }
    }

    fn address(&mut self, mut new: Instruction) -> Result<Instruction> {
        let element;
        (element, new.ty) = self.type_and_pointer()?;
        self.operand_of(new.ty)?;
        while self.next_operand() {
            let index = self.operand()?;
            if index.is_vector() && new.ty.is_ptr() {
                new.ty = Type::checked_vector(new.ty, index.lanes().into(), index.is_scalable())?;
            }
        }
        Ok(new.with_element(element))
    }

    /// The alignment of an access to `ty` whose text gives none.
    #[cold]
    fn natural_alignment(&self, ty: Type) -> Result<Align> {
        if self.purpose == Purpose::Surveying { Ok(Align::ONE) } else { Ok(self.module.sized(ty)?.align) }
    }

    #[inline]
    fn optional_alignment(&mut self) -> Result<Option<Align>> {
        if !self.next_operand() {
            return Ok(None);
        }
        self.expect_word("align")?;
        self.alignment().map(Some)
    }

    fn alloca(&mut self, mut new: Instruction) -> Result<Instruction> {
        let element = self.ty()?;
        let (mut count, mut align) = (None::<Value>, None);
        new.ty = Type::PTR;
        while self.next_operand() {
            if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if let Some(pointer) = self.address_space()? {
                new.ty = pointer;
            } else if count.is_none() && align.is_none() {
                count = Some(self.typed_value()?.0);
            } else {
                return Err(self.expected("'align' or 'addrspace'"));
            }
        }
        let count = count.unwrap_or_else(|| self.function.constants.int(Type::I32, 1));
        self.function.operands.push(count);
        let align = match align {
            None if self.purpose != Purpose::Surveying => self.module.preferred_align(element)?,
            stated => stated.unwrap_or_default(),
        };
        Ok(new.with_element(element).with_detail(align.log2()))
    }

    fn load_or_store(&mut self, mut new: Instruction, atomic: bool) -> Result<Instruction> {
        let (ty, pointer);
        if new.opcode == Opcode::Store {
            ty = self.operand()?;
            self.expect(b',')?;
            pointer = self.ty()?;
        } else {
            (ty, pointer) = self.type_and_pointer()?;
            new.ty = ty;
        }
        self.operand_of(pointer)?;
        let mut access = if atomic { self.ordering()? } else { Access::default() };
        access.align = match self.optional_alignment()? {
            Some(align) => align,
            None if atomic => bail!("an atomic '{}' must state its alignment", new.opcode.name()),
            None => self.natural_alignment(ty)?,
        };
        Ok(new.with_access(access))
    }

    /// An optional `syncscope("name")`, and an ordering.
    fn ordering(&mut self) -> Result<Access> {
        let mut scope = SyncScope::SYSTEM;
        if self.eat_word("syncscope") {
            scope = self.module.sync_scope(&self.parenthesised(Self::string)?)?;
        } else if self.eat_word("singlethread") {
            scope = SyncScope::SINGLE_THREAD;
        }
        Ok(Access { scope, ordering: self.expect_keyword("an ordering", Ordering::from_name)?, ..Access::default() })
    }

    fn read_modify_write(&mut self, mut new: Instruction) -> Result<Instruction> {
        let (ty, mut access);
        if new.opcode == Opcode::AtomicRmw {
            new.detail = self.expect_keyword("an atomic operation", AtomicOp::from_name)? as u8;
            [_, ty] = self.operands()?;
            access = self.ordering()?;
            new.ty = ty;
        } else {
            [_, ty, _] = self.operands()?;
            access = self.ordering()?;
            let failure = self.keyword(Ordering::from_name);
            access.failure = failure.unwrap_or(access.ordering.on_failure());
            let start = self.types.stack.len();
            self.types.stack.extend([ty, Type::I1]);
            new.ty = self.pop_struct(start, false);
            // Before LLVM 3.5 there was one ordering, and the result was only the old value.
            if failure.is_none() {
                (new.ty, self.function.notes.has_old_forms) = (ty, true);
            }
        }
        let size = self.module.data_layout.bits(ty).div_ceil(8).next_power_of_two();
        access.align = self.optional_alignment()?.map_or_else(|| Align::checked(size), Ok)?;
        Ok(new.with_access(access))
    }

    /// The instructions that handle exceptions.
    fn pad(&mut self, mut new: Instruction) -> Result<Instruction> {
        if new.opcode == Opcode::LandingPad {
            return self.landing_pad(new);
        }
        let returns = matches!(new.opcode, Opcode::CatchRet | Opcode::CleanupRet);
        self.expect_word(if returns { "from" } else { "within" })?;
        self.operand_of(Type::TOKEN)?;
        new.ty = if returns { Type::VOID } else { Type::TOKEN };
        match new.opcode {
            Opcode::CatchRet => self.expect_word("to").and_then(|()| self.label())?,
            Opcode::CatchSwitch => {
                self.list(b"[]", Self::label)?;
                new.flags.set(Flags::UNWINDS, self.unwind_target()?);
            }
            Opcode::CleanupRet => drop(self.unwind_target()?),
            _ => self.list(b"[]", Self::operand_or_metadata)?,
        }
        Ok(new)
    }

    /// Says whether there is a label to unwind to.
    fn unwind_target(&mut self) -> Result<bool> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller").map(|()| false) } else { self.label().map(|()| true) }
    }

    fn landing_pad(&mut self, mut new: Instruction) -> Result<Instruction> {
        new.ty = self.ty()?;
        if self.word() == b"personality" {
            self.pad_personality()?;
        }
        new.flags.set(Flags::CLEANUP, self.eat_word("cleanup"));
        while let clause @ (b"catch" | b"filter") = self.word() {
            self.lexer.advance();
            ensure!(
                self.operand()?.is_array() == (clause == b"filter"),
                "only a 'filter' has, and must have, an array"
            );
        }
        Ok(new)
    }
}
