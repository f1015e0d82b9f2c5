//! Parses types. A typed pointer, such as `i8*`, becomes `ptr`.

use lowr_ir::{Result, TargetType, Type};
use rustc_hash::FxHashMap;

use super::lexer::Token;
use super::parser::Parser;
use super::scope::Key;

/// The types that this parser has interned, so that it seldom takes the module's lock.
#[derive(Default)]
pub struct TypeCache {
    /// The members of the types that are still open.
    pub stack: Vec<Type>,
    /// What the latest typed pointer pointed to, and the position after it.
    pub pointee: Option<(Type, usize)>,
    arrays: FxHashMap<(Type, u64), Type>,
    /// Keyed by fields; the packed ones second.
    structs: [FxHashMap<Box<[Type]>, Type>; 2],
    /// Keyed by result and parameters; the variadic ones second.
    functions: [FxHashMap<Box<[Type]>, Type>; 2],
}

/// Pops what lies above `start`, and gives the type that `cache` or else `make` has for it.
fn pop_cached(
    stack: &mut Vec<Type>,
    start: usize,
    cache: &mut FxHashMap<Box<[Type]>, Type>,
    make: impl FnOnce(&[Type]) -> Type,
) -> Type {
    let key = &stack[start..];
    let ty = cache.get(key).copied().unwrap_or_else(|| *cache.entry(key.into()).or_insert(make(key)));
    stack.truncate(start);
    ty
}

impl Parser<'_, '_> {
    pub fn ty(&mut self) -> Result<Type> {
        let ty = match self.word() {
            b"ptr" => self.take(Type::PTR),
            b"i32" => self.take(Type::I32),
            b"i64" => self.take(Type::I64),
            b"i8" => self.take(Type::I8),
            b"i1" => self.take(Type::I1),
            _ => self.rarer_type()?,
        };
        let has_suffix = self.at(b'*') || self.at(b'(') || self.word() == b"addrspace";
        if has_suffix { self.type_suffixes(ty) } else { Ok(ty) }
    }

    #[inline(never)]
    fn rarer_type(&mut self) -> Result<Type> {
        match self.lexer.token {
            Token::Word => self.named_primitive(),
            Token::Local | Token::LocalNumber => match self.names.types.get(&Key::of(&self.lexer)) {
                Some(ty) if ty.scalar().is_ptr() => {
                    let pointee = self.take(self.names.pointees.get(&Key::of(&self.lexer)));
                    self.types.pointee = pointee.map(|pointee| (pointee, self.lexer.position));
                    Ok(ty)
                }
                Some(ty) => Ok(self.take(ty)),
                None => Err(self.undefined("type")),
            },
            Token::Symbol(b'[') => self.nested(Self::array_type),
            Token::Symbol(b'<') if self.lexer.peek().token != Token::Symbol(b'{') => self.nested(Self::vector_type),
            Token::Symbol(b'{' | b'<') => {
                let start = self.types.stack.len();
                let packed = self.nested(Self::push_fields)?;
                Ok(self.pop_struct(start, packed))
            }
            _ => Err(self.expected("a type")),
        }
    }

    fn named_primitive(&mut self) -> Result<Type> {
        let ty = match self.lexer.text {
            b"void" => Ok(Type::VOID),
            b"label" => Ok(Type::LABEL),
            b"double" => Ok(Type::DOUBLE),
            b"float" => Ok(Type::FLOAT),
            b"half" => Ok(Type::HALF),
            b"bfloat" => Ok(Type::BFLOAT),
            b"x86_fp80" => Ok(Type::X86_FP80),
            b"fp128" => Ok(Type::FP128),
            b"ppc_fp128" => Ok(Type::PPC_FP128),
            b"metadata" => Ok(Type::METADATA),
            b"token" => Ok(Type::TOKEN),
            b"x86_amx" => Ok(Type::X86_AMX),
            b"x86_mmx" => Ok(Type::vector(Type::I64, 1)),
            b"target" => return self.nested(Self::target_type),
            [b'i', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                let append = |bits: u64, digit: &u8| bits.saturating_mul(10).saturating_add((digit - b'0').into());
                Type::checked_int(digits.iter().fold(0, append))
            }
            _ => return Err(self.expected("a type")),
        };
        self.take_checked(ty)
    }

    #[inline(never)]
    fn type_suffixes(&mut self, mut ty: Type) -> Result<Type> {
        loop {
            if self.eat(b'*') {
                self.types.pointee = Some((ty, self.lexer.position));
                ty = Type::PTR;
            } else if self.at(b'(') {
                ty = self.nested(|parser| parser.function_type(ty))?;
            } else if let Some(pointer) = self.address_space()? {
                // `ptr addrspace(1)` has no star, and `i8 addrspace(1)*` has one.
                if self.eat(b'*') {
                    self.types.pointee = Some((ty, self.lexer.position));
                } else if ty != Type::PTR {
                    return Err(self.expected("'*'"));
                }
                ty = pointer;
            } else {
                return Ok(ty);
            }
        }
    }

    /// The pointer type that an optional `addrspace(n)` stands for.
    #[inline]
    pub fn address_space(&mut self) -> Result<Option<Type>> {
        if self.eat_word("addrspace") { self.parenthesised(Self::address_space_number).map(Some) } else { Ok(None) }
    }

    fn address_space_number(&mut self) -> Result<Type> {
        let layout = &self.module.data_layout;
        let number = match (self.lexer.token, self.lexer.text) {
            (Token::Number, _) => self.lexer.number,
            (Token::String, b"A") => layout.alloca_address_space.into(),
            (Token::String, b"P") => layout.program_address_space.into(),
            (Token::String, b"G") => layout.global_address_space.into(),
            _ => return Err(self.expected("an address space")),
        };
        self.take_checked(Type::pointer(number))
    }

    /// The type of a function's address, unless the text gives another address space.
    pub fn code_pointer(&mut self) -> Result<Type> {
        let default = self.module.data_layout.program_address_space;
        self.address_space()?.map_or_else(|| Type::pointer(default.into()), Ok)
    }

    fn count_and_element(&mut self, close: u8) -> Result<(u64, Type)> {
        let count = self.number()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(close)?;
        Ok((count, element))
    }

    fn array_type(&mut self) -> Result<Type> {
        self.expect(b'[')?;
        let (count, element) = self.count_and_element(b']')?;
        Ok(*self.types.arrays.entry((element, count)).or_insert_with(|| self.module.types.array(element, count)))
    }

    fn vector_type(&mut self) -> Result<Type> {
        let position = self.take(self.position());
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let (lanes, element) = self.count_and_element(b'>')?;
        Type::checked_vector(element, lanes, scalable).map_err(|error| error.at(position))
    }

    fn push_type(&mut self) -> Result<()> {
        let ty = self.ty()?;
        self.types.stack.push(ty);
        Ok(())
    }

    /// Pushes the fields of `{...}` or `<{...}>`, and says whether they are packed.
    pub fn push_fields(&mut self) -> Result<bool> {
        let packed = self.eat(b'<');
        self.list(b"{}", Self::push_type)?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(packed)
    }

    /// The struct of the types that were pushed since the stack's length was `start`.
    pub fn pop_struct(&mut self, start: usize, packed: bool) -> Type {
        let TypeCache { stack, structs, .. } = &mut self.types;
        pop_cached(stack, start, &mut structs[packed as usize], |key| self.module.types.literal_struct(key, packed))
    }

    /// As [`Parser::pop_struct`], for a result and its parameters.
    pub fn pop_function(&mut self, start: usize, variadic: bool) -> Type {
        let TypeCache { stack, functions, .. } = &mut self.types;
        let make = |key: &[Type]| self.module.types.function(key[0], &key[1..], variadic);
        pop_cached(stack, start, &mut functions[variadic as usize], make)
    }

    /// A list in parentheses that may end with `...`. Says whether it did.
    #[inline]
    pub fn variadic_list(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<bool> {
        let mut variadic = false;
        self.list(b"()", |parser| {
            if variadic {
                return Err(parser.error("nothing may follow '...'"));
            }
            variadic = parser.lexer.token == Token::Ellipsis && parser.take(true);
            if variadic { Ok(()) } else { item(parser) }
        })?;
        Ok(variadic)
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        if result.is_function() {
            return Err(self.error("a function cannot return a function"));
        }
        let start = self.types.stack.len();
        self.types.stack.push(result);
        let variadic = self.variadic_list(Self::push_type)?;
        Ok(self.pop_function(start, variadic))
    }

    fn target_type(&mut self) -> Result<Type> {
        self.lexer.advance();
        self.expect(b'(')?;
        let name = self.string()?.into();
        let (mut types, mut integers) = (Vec::new(), Vec::new());
        while self.eat(b',') {
            if self.lexer.token == Token::Number || !integers.is_empty() {
                integers.push(self.number()?);
            } else {
                types.push(self.ty()?);
            }
        }
        self.expect(b')')?;
        Ok(self.module.types.target(TargetType { name, types: types.into(), integers: integers.into() }))
    }
}
