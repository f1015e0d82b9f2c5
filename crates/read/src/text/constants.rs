//! Parses constants into the pool of the parser's function.

use lowr_ir::{
    Block, ConstantKind, Flags, FloatPredicate, GlobalId, InlineAsm, IntPredicate, Opcode, Result, Span, Type, Value,
    spelling,
};
use smallvec::SmallVec;

use super::lexer::Token;
use super::numbers;
use super::parser::Parser;
use super::scope::Key;

/// A `blockaddress` whose label is yet to be looked up.
pub struct BlockAddress<'a> {
    /// The index of the constant in its pool.
    pub item: usize,
    pub function: GlobalId,
    pub label: Key<'a>,
    pub position: u32,
}

impl Parser<'_, '_> {
    pub fn typed_constant(&mut self) -> Result<(Value, Type)> {
        let ty = self.ty()?;
        Ok((self.constant(ty)?, ty))
    }

    pub fn constant(&mut self, ty: Type) -> Result<Value> {
        match self.lexer.token {
            Token::Number if ty.is_int() && self.lexer.number <= i64::MAX as u64 => {
                let value = self.function.constants.int(ty, self.lexer.number as i64);
                Ok(self.take(value))
            }
            Token::Global | Token::GlobalNumber => self.global_of_type(ty),
            _ => self.nested(|parser| parser.rarer_constant(ty)),
        }
    }

    #[inline(never)]
    fn rarer_constant(&mut self, ty: Type) -> Result<Value> {
        match self.lexer.token {
            Token::Number | Token::Integer if ty.is_int() => self.integer_constant(ty),
            Token::Float | Token::Word
                if ty.is_float() && (self.lexer.token == Token::Float || self.lexer.text.starts_with(b"f0x")) =>
            {
                let bits = self.take_checked(numbers::float(self.lexer.text, ty))?;
                Ok(self.function.constants.from_bytes(ty, &bits.to_le_bytes()))
            }
            Token::Symbol(b'[') if ty.is_array() => self.aggregate(ty, b"[]"),
            Token::Symbol(b'<') if ty.is_vector() => self.aggregate(ty, b"<>"),
            Token::Symbol(b'{' | b'<') if ty.is_struct() => self.struct_constant(ty),
            Token::Word => self.worded_constant(ty),
            _ => Err(self.expected_value(ty)),
        }
    }

    #[cold]
    fn expected_value(&self, ty: Type) -> lowr_ir::Error {
        self.expected(format_args!("a value of type '{}'", lowr_ir::print::ty(self.module, ty)))
    }

    fn push_constant(&mut self, ty: Type, kind: ConstantKind) -> Result<Value> {
        Ok(self.function.constants.push(ty, kind))
    }

    fn worded_constant(&mut self, ty: Type) -> Result<Value> {
        let kind = match self.lexer.text {
            b"true" if ty == Type::I1 => return Ok(self.take(Value::TRUE)),
            b"false" if ty == Type::I1 => return Ok(self.take(Value::FALSE)),
            b"null" if ty.is_ptr() => self.take(ConstantKind::Zero),
            b"none" if ty == Type::TOKEN => self.take(ConstantKind::Zero),
            b"undef" => self.take(ConstantKind::Undef),
            b"poison" => self.take(ConstantKind::Poison),
            b"zeroinitializer" => {
                self.lexer.advance();
                return Ok(self.function.constants.zero(ty));
            }
            b"c" => self.string_constant(ty)?,
            b"splat" => ConstantKind::Splat(self.after_word(Self::parenthesised_constant)?),
            b"blockaddress" => self.after_word(|parser| parser.parenthesised(Self::block_address))?,
            b"dso_local_equivalent" => ConstantKind::DsoLocalEquivalent(self.after_word(Self::global)?),
            b"no_cfi" => ConstantKind::NoCfi(self.after_word(Self::global)?),
            b"ptrauth" => ConstantKind::PtrAuth(self.after_word(|parser| parser.constant_list(b"()"))?),
            b"asm" if ty.is_ptr() => self.after_word(Self::inline_asm)?,
            [b'u' | b's', b'0', b'x', ..] if ty.is_int() => return self.integer_constant(ty),
            word => match Opcode::from_name(word) {
                Some(opcode) => return self.expression(opcode, ty),
                None => return Err(self.expected_value(ty)),
            },
        };
        self.push_constant(ty, kind)
    }

    fn after_word<T>(&mut self, rest: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.lexer.advance();
        rest(self)
    }

    fn parenthesised_constant(&mut self) -> Result<Value> {
        Ok(self.parenthesised(Self::typed_constant)?.0)
    }

    /// An integer literal of any length.
    pub fn integer_words(&mut self) -> Result<numbers::Words> {
        match (self.lexer.token, self.word()) {
            (Token::Number | Token::Integer, _) | (_, [b'u' | b's', b'0', b'x', ..]) => {
                self.take_checked(numbers::integer(self.lexer.text))
            }
            _ => Err(self.expected("an integer")),
        }
    }

    fn integer_constant(&mut self, ty: Type) -> Result<Value> {
        let words = self.integer_words()?;
        if let [word] = words[..] {
            return Ok(self.function.constants.int(ty, word as i64));
        }
        let bytes: SmallVec<[u8; 32]> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        Ok(self.function.constants.from_bytes(ty, &bytes))
    }

    #[inline]
    fn find_global(&self) -> Result<GlobalId> {
        if !matches!(self.lexer.token, Token::Global | Token::GlobalNumber) {
            return Err(self.expected("the name of a global"));
        }
        self.names.globals.get(&Key::of(&self.lexer)).ok_or_else(|| self.undefined("global"))
    }

    fn global(&mut self) -> Result<GlobalId> {
        self.take_checked(self.find_global())
    }

    fn global_of_type(&mut self, ty: Type) -> Result<Value> {
        let id = self.find_global()?;
        // While the header is parsed, the address spaces of globals are not known yet.
        let unknown = if ty.is_ptr() { ty } else { Type::PTR };
        let actual = self.module.globals.get(id.index()).map_or(unknown, |global| global.pointer_type);
        if actual == ty { Ok(self.take(id.into())) } else { Err(self.wrong_type(actual, ty)) }
    }

    fn string_constant(&mut self, ty: Type) -> Result<ConstantKind> {
        if !matches!(self.module.types.array_parts(ty), Some((Type::I8, _))) {
            return Err(self.expected_value(ty));
        }
        let text = self.after_word(Self::string)?;
        Ok(ConstantKind::Data(Span::extend(&mut self.function.constants.bytes, text.iter().copied())))
    }

    fn push_member(&mut self) -> Result<()> {
        let (value, _) = self.typed_constant()?;
        self.members.push(value);
        Ok(())
    }

    fn pop_members(&mut self, start: usize) -> Span {
        Span::extend(&mut self.function.constants.operands, self.members.drain(start..))
    }

    fn constant_list(&mut self, brackets: &[u8; 2]) -> Result<Span> {
        let start = self.members.len();
        self.list(brackets, Self::push_member)?;
        Ok(self.pop_members(start))
    }

    fn aggregate(&mut self, ty: Type, brackets: &[u8; 2]) -> Result<Value> {
        let members = self.constant_list(brackets)?;
        self.push_constant(ty, ConstantKind::Aggregate(members))
    }

    fn struct_constant(&mut self, ty: Type) -> Result<Value> {
        if !self.module.types.struct_body(ty).is_some_and(|body| body.packed) {
            return self.aggregate(ty, b"{}");
        }
        self.expect(b'<')?;
        let value = self.aggregate(ty, b"{}")?;
        self.expect(b'>')?;
        Ok(value)
    }

    fn block_address(&mut self) -> Result<ConstantKind> {
        let function = self.global()?;
        self.expect(b',')?;
        if !matches!(self.lexer.token, Token::Local | Token::LocalNumber) {
            return Err(self.expected("a label"));
        }
        let (item, label) = (self.function.constants.items.len(), Key::of(&self.lexer));
        self.block_addresses.push(BlockAddress { item, function, label, position: self.position() });
        Ok(self.take(ConstantKind::BlockAddress { function, block: Block(0) }))
    }

    fn inline_asm(&mut self) -> Result<ConstantKind> {
        let [side_effects, align_stack, intel_dialect, may_unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let text = self.string()?.into();
        self.expect(b',')?;
        let constraints = self.string()?.into();
        let pool = &mut self.function.constants.asm;
        pool.push(InlineAsm { text, constraints, side_effects, align_stack, intel_dialect, may_unwind });
        Ok(ConstantKind::InlineAsm(pool.len() as u32 - 1))
    }

    /// The words that qualify `opcode`, such as `nsw`.
    #[inline]
    pub fn flags(&mut self, opcode: Opcode) -> Flags {
        let mut flags = Flags::empty();
        while let Some(flag) = self.keyword(|word| spelling::look_up(spelling::flags(opcode), word)) {
            flags |= flag;
        }
        flags
    }

    /// The predicate of a comparison, as an instruction's detail; zero for other opcodes.
    #[inline]
    pub fn predicate(&mut self, opcode: Opcode) -> Result<u8> {
        match opcode {
            Opcode::ICmp => Ok(self.expect_keyword("a predicate", IntPredicate::from_name)? as u8),
            Opcode::FCmp => Ok(self.expect_keyword("a predicate", FloatPredicate::from_name)? as u8),
            _ => Ok(0),
        }
    }

    fn expression(&mut self, opcode: Opcode, ty: Type) -> Result<Value> {
        self.lexer.advance();
        let (mut flags, detail) = (self.flags(opcode), self.predicate(opcode)?);
        let (start, mut element) = (self.members.len(), Type::VOID);
        if opcode.is_cast() {
            let (operand, from) = self.cast_operand(ty)?;
            if let Some(cast) = (opcode == Opcode::BitCast).then(|| self.pointer_cast(operand, from, ty)).flatten() {
                return Ok(cast);
            }
            self.members.push(operand);
        } else if opcode == Opcode::GetElementPtr {
            element = self.address_operands(&mut flags)?;
        } else {
            self.list(b"()", |parser| match parser.lexer.token {
                Token::Number => parser.member_index().map(|(index, _)| parser.members.push(index)),
                _ => parser.push_member(),
            })?;
        }
        let operands = self.pop_members(start);
        self.push_constant(ty, ConstantKind::Expression { opcode, detail, flags, element, operands })
    }

    /// An index of `extractvalue` or `insertvalue`.
    pub fn member_index(&mut self) -> Result<(Value, u32)> {
        let index: u32 = self.number()?;
        Ok((self.function.constants.int(Type::I32, index.into()), index))
    }

    fn cast_operand(&mut self, ty: Type) -> Result<(Value, Type)> {
        self.parenthesised(|parser| {
            let operand = parser.typed_constant()?;
            parser.expect_word("to")?;
            let (position, to) = (parser.position(), parser.ty()?);
            if to == ty { Ok(operand) } else { Err(parser.mismatch("this cast", to, ty).at(position)) }
        })
    }

    /// Pushes the operands of a constant `getelementptr`, and gives its element type.
    fn address_operands(&mut self, flags: &mut Flags) -> Result<Type> {
        let range = if self.eat_word("inrange") { Some(self.parenthesised(Self::offset_range)?) } else { None };
        self.expect(b'(')?;
        let (element, pointer) = self.type_and_pointer()?;
        let base = self.constant(pointer)?;
        self.members.push(base);
        while self.eat(b',') {
            // Old IR marks an index instead. The mark only allows an optimisation, so it can be dropped.
            self.eat_word("inrange");
            self.push_member()?;
        }
        self.expect(b')')?;
        if let Some((lower, upper)) = range {
            *flags |= Flags::IN_RANGE;
            self.members.extend([lower, upper].map(|bound| self.function.constants.int(Type::I64, bound)));
        }
        Ok(element)
    }

    /// `lower, upper`
    pub fn offset_range(&mut self) -> Result<(i64, i64)> {
        let lower = self.number()?;
        self.expect(b',')?;
        Ok((lower, self.number()?))
    }

    /// The aliasee of an alias, whose type is left out when it is an expression.
    pub fn aliasee(&mut self) -> Result<(Value, Type)> {
        let Some(opcode) = Opcode::from_name(self.word()) else { return self.typed_constant() };
        let start = self.lexer;
        self.lexer.advance();
        self.flags(opcode);
        if self.eat_word("inrange") {
            self.parenthesised(Self::offset_range)?;
        }
        self.expect(b'(')?;
        let ty = if opcode.is_cast() {
            self.typed_constant()?;
            self.expect_word("to")?;
            self.ty()?
        } else {
            self.type_and_pointer()?.1
        };
        self.lexer = start;
        Ok((self.constant(ty)?, ty))
    }
}
