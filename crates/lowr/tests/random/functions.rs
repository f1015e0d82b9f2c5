//! Makes whole functions that are free of undefined behaviour: a random graph of blocks, irreducible more often than
//! not, over a few or many variables of odd types, with aggregates, memory and calls.
//!
//! A variable is an `alloca`, and each operation is one of [`cases`] in a function of its own. It is left to `opt` to
//! inline those and to make the phis.

use fastrand::Rng;

use crate::cases::{self, Ty, pick, word};

const BIT: Ty = Ty { bits: 1, is_float: false, lanes: 0 };
const WORD: Ty = Ty { bits: 32, ..BIT };
const LONG: Ty = Ty { bits: 64, ..BIT };

/// Where in `%out` the statements may load and store, and where the variables are summed up.
const MEMORY: u32 = 256;
const SUMS: u32 = 1280;

/// A value of the function that is being made.
#[derive(Clone)]
struct Value {
    ty: Ty,
    name: String,
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

struct Maker<'a> {
    random: &'a mut Rng,
    /// Words that the target refuses.
    forbidden: &'a [&'a str],
    name: String,
    /// How much deeper the calls may go.
    depth: u32,
    /// The address of each, with the type of what it holds.
    variables: Vec<Value>,
    entry: String,
    body: String,
    callees: String,
    count: u32,
}

/// `@case{index}`, with all that it calls.
pub fn random(random: &mut Rng, index: usize, forbidden: &[&str]) -> String {
    let mut maker = Maker::new(random, forbidden, format!("case{index}"), 2);
    let types = Vec::from_iter((0..maker.random.u32(1..5)).map(|_| maker.new_type()));
    for _ in 0..pick(maker.random, &[2, 4, 8, 20, 45]) {
        let ty = pick(maker.random, &types);
        let value = maker.input(ty);
        maker.new_variable(&value);
    }
    let block_count = pick(maker.random, &[1, 2, 4, 8, 16]);
    maker.blocks(block_count);
    maker.sum_up();
    maker.finish("void", "", "ret void")
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

impl<'a> Maker<'a> {
    fn new(random: &'a mut Rng, forbidden: &'a [&'a str], name: String, depth: u32) -> Maker<'a> {
        let (entry, body, callees) = Default::default();
        Maker { random, forbidden, name, depth, variables: Vec::new(), entry, body, callees, count: 0 }
    }

    fn finish(self, result: &str, parameters: &str, last: &str) -> String {
        let Maker { name, entry, body, callees, .. } = self;
        let locals = "  %fuel = alloca i32\n  store i32 6, ptr %fuel\n  %local = alloca [512 x i8], align 16\n  \
                      call void @llvm.memcpy(ptr %local, ptr %in, i64 512, i1 false)";
        format!(
            "{callees}define {result} @{name}(ptr %in, ptr %out{parameters}) noinline {{\n\
             {locals}\n{entry}{body}  {last}\n}}\n"
        )
    }

    fn allows(&self, text: &str) -> bool {
        !self.forbidden.iter().any(|word| text.contains(word))
    }

    fn allowed_word(&mut self, words: &'static str) -> &'static str {
        let word = word(self.random, words);
        if self.allows(word) { word } else { self.allowed_word(words) }
    }

    fn line(&mut self, text: &str) {
        self.body += &format!("  {text}\n");
    }

    fn named(&mut self, instruction: &str) -> String {
        self.count += 1;
        self.line(&format!("%t{} = {instruction}", self.count));
        format!("%t{}", self.count)
    }

    fn value(&mut self, ty: Ty, instruction: &str) -> Value {
        Value { ty, name: self.named(instruction) }
    }

    fn new_type(&mut self) -> Ty {
        let ty = match self.random.u32(..4) {
            0 => cases::random_type(self.random),
            1 => Ty { bits: pick(self.random, &[32, 64]), is_float: true, lanes: pick(self.random, &[0, 0, 4]) },
            _ => {
                Ty { bits: pick(self.random, &[8, 16, 32, 32, 64, 64]), lanes: pick(self.random, &[0, 0, 0, 8]), ..BIT }
            }
        };
        if self.allows(&ty.to_string()) { ty } else { self.new_type() }
    }

    fn new_variable(&mut self, value: &Value) {
        let (ty, name) = (value.ty, format!("%v{}", self.variables.len()));
        self.entry += &format!("  {name} = alloca {ty}\n  store {ty} zeroinitializer, ptr {name}\n");
        self.line(&format!("store {value}, ptr {name}"));
        self.variables.push(Value { ty, name });
    }

    fn variable_of(&mut self, suits: impl Fn(Ty) -> bool) -> Option<Value> {
        self.random.choice(Vec::from_iter(self.variables.iter().filter(|it| suits(it.ty)).cloned()))
    }

    fn read(&mut self, variable: &Value) -> Value {
        self.value(variable.ty, &format!("load {}, ptr {}", variable.ty, variable.name))
    }

    /// Most often the variable's old value still counts.
    fn assign(&mut self, mut value: Value) {
        let Some(variable) = self.variable_of(|ty| ty == value.ty) else { return self.new_variable(&value) };
        if !value.ty.is_float && self.random.u32(..3) > 0 {
            let (operator, old) = (word(self.random, "add sub xor"), self.read(&variable));
            value = self.value(value.ty, &format!("{operator} {old}, {}", value.name));
        }
        self.line(&format!("store {value}, ptr {}", variable.name));
    }

    fn constant(&mut self, ty: Ty) -> Value {
        let scalar = |random: &mut Rng| {
            let (width, bit) = (ty.bits.min(128), 1i128 << random.u32(..ty.bits.min(127)));
            let edges = [0, 1, -1, 2, 255, bit, bit - 1, -bit, bit + 1, !bit, (bit - 1) << random.u32(..width)];
            let number = match random.u32(..4) {
                0 => random.i128(..) >> random.u32(..128),
                1 => random.i128(-9..40),
                _ => pick(random, &edges),
            };
            (number << (128 - width) >> (128 - width)).to_string()
        };
        let (integer, first) = (ty.int(ty.bits), scalar(self.random));
        let name = match ty.lanes > 0 && self.random.bool() {
            true => format!("<{}>", list((0..ty.lanes).map(|_| format!("i{} {}", ty.bits, scalar(self.random))))),
            false => integer.splat(first),
        };
        self.as_type(Value { ty: integer, name }, ty)
    }

    /// Floats come from small integers, and so are never NaNs, whose bits may differ.
    fn as_type(&mut self, integer: Value, ty: Ty) -> Value {
        if ty.is_float {
            let byte = self.resized(integer, 8);
            return self.value(ty, &format!("sitofp {byte} to {ty}"));
        }
        self.resized(integer, ty.bits)
    }

    fn resized(&mut self, value: Value, bits: u32) -> Value {
        let (ty, extension) = (value.ty.int(bits), word(self.random, "sext zext"));
        let cast = if bits < value.ty.bits { "trunc" } else { extension };
        if ty == value.ty { value } else { self.value(ty, &format!("{cast} {value} to {ty}")) }
    }

    fn load(&mut self, ty: Ty, address: &str) -> Value {
        let stored = if ty.is_float { ty.int(8) } else { ty.padded() };
        let value = self.value(stored, &format!("load {stored}, ptr {address}, align 1"));
        self.as_type(value, ty)
    }

    fn input(&mut self, ty: Ty) -> Value {
        let offset = self.random.u32(..1024);
        let address = self.named(&format!("getelementptr i8, ptr %in, i64 {offset}"));
        self.load(ty, &address)
    }

    /// Somewhere with room for the largest type.
    fn address(&mut self) -> String {
        let (base, start) = pick(self.random, &[("%out", MEMORY), ("%local", 0)]);
        let offset = start + (self.random.u32(..16) << self.random.u32(..4));
        let fixed = self.named(&format!("getelementptr inbounds i8, ptr {base}, i64 {offset}"));
        if self.random.bool() {
            return fixed;
        }
        let (index, size) = (self.bounded(7), pick(self.random, &[1, 2, 3, 4, 8, 16]));
        self.named(&format!("getelementptr inbounds [{size} x i8], ptr {fixed}, {index}"))
    }

    fn integer(&mut self, depth: u32) -> Value {
        let ty = self.variable_of(|ty| !ty.is_float && ty.lanes == 0 && ty.bits >= 8).map_or(LONG, |it| it.ty);
        self.operand(ty, depth)
    }

    fn bounded(&mut self, mask: u32) -> Value {
        let number = self.integer(1);
        self.value(number.ty, &format!("and {number}, {mask}"))
    }

    fn operand(&mut self, ty: Ty, depth: u32) -> Value {
        match (self.random.u32(..8), self.variable_of(|it| it == ty)) {
            (0 | 1, _) if depth > 0 => {
                let first = self.operand(ty, depth - 1);
                self.operate(first, depth - 1, true)
            }
            (2, _) if depth > 0 => {
                let address = self.address();
                self.load(ty, &address)
            }
            (3, _) => self.constant(ty),
            (_, Some(variable)) => self.read(&variable),
            (_, None) => self.input(ty),
        }
    }

    /// Does something to a value and to others of its type.
    fn operate(&mut self, first: Value, depth: u32, keeps_type: bool) -> Value {
        let ty = first.ty;
        let second = if self.random.u32(..3) == 0 { self.constant(ty) } else { self.operand(ty, depth) };
        if !ty.is_float && self.random.bool() {
            return self.operate_plainly(first, second, depth);
        }
        let (code, result) = loop {
            let (code, result) = cases::operation(self.random, ty);
            if self.allows(&code) && (result == ty || !keeps_type) {
                break (code, result);
            }
        };
        let uses = |name: &str| [",", ")", "\n", " "].iter().any(|next| code.contains(&format!("{name}{next}")));
        let mut operands = [first, second];
        self.random.shuffle(&mut operands[..1 + usize::from(uses("%b"))]);
        let [third, mask, number] = [("%c", ty), ("%m", ty.int(1)), ("%n", WORD)]
            .map(|(name, ty)| if uses(name) || uses("%i") { self.operand(ty, depth) } else { self.constant(ty) });
        let (name, [first, second]) = (format!("@{}.{}", self.name, self.callees.len()), operands);
        self.callees += &format!(
            "define internal {result} {name}(ptr %in, ptr %out, {ty} %a, {ty} %b, {ty} %c, {} %m, i32 %n) alwaysinline \
             {{\nentry:\n{code}}}\n",
            mask.ty
        );
        self.value(
            result,
            &format!("call {result} {name}(ptr %in, ptr %out, {first}, {second}, {third}, {mask}, {number})"),
        )
    }

    /// The operations that selection folds into one another.
    fn operate_plainly(&mut self, first: Value, second: Value, depth: u32) -> Value {
        let (ty, other) = (first.ty, &second.name);
        let instruction = match self.random.u32(..8) {
            0 => {
                let predicate = word(self.random, "eq ne ult ugt ule slt sgt sge");
                let holds = self.value(ty.int(1), &format!("icmp {predicate} {first}, {other}"));
                let [chosen, otherwise] = [(); 2].map(|()| self.operand(ty, depth));
                format!("select {holds}, {}, {otherwise}", pick(self.random, &[&first, &second, &chosen]))
            }
            1 => {
                let bits = pick(self.random, &[1, 8, 16, 32]);
                let resized = self.resized(first, bits);
                return self.resized(resized, ty.bits);
            }
            2 | 3 => {
                format!("{} {first}, {}", word(self.random, "shl lshr ashr"), ty.splat(self.random.u32(..ty.bits)))
            }
            _ => format!("{} {first}, {other}", word(self.random, "add add sub mul and and or xor")),
        };
        self.value(ty, &instruction)
    }

    fn expression(&mut self) -> Value {
        let variable = self.variable_of(|_| true).expect("a function starts with variables");
        let first = self.read(&variable);
        (0..self.random.u32(..4)).fold(first, |value, _| self.operate(value, 1, false))
    }

    fn condition(&mut self) -> Value {
        let first = self.integer(2);
        let (second, predicate) = (self.operand(first.ty, 1), word(self.random, "eq ne ult uge slt sgt sle"));
        let holds = self.value(BIT, &format!("icmp {predicate} {first}, {}", second.name));
        match self.random.u32(..6) {
            0 => self.operand(BIT, 1),
            1 | 2 => {
                let (other, operator) = (self.condition(), word(self.random, "and or xor"));
                self.value(BIT, &format!("{operator} {holds}, {}", other.name))
            }
            _ => holds,
        }
    }

    fn statement(&mut self) {
        match self.random.u32(..12) {
            0 | 1 => {
                let (value, address) = (self.expression(), self.address());
                let stored = self.as_bits(value);
                self.line(&format!("store {stored}, ptr {address}, align 1"));
            }
            2 => {
                let (to, from, byte) = (self.address(), self.address(), self.operand(BIT.int(8), 0));
                let size = if self.random.bool() {
                    self.bounded(63)
                } else {
                    Value { ty: LONG, name: self.random.u32(..200).to_string() }
                };
                let (size, sets) = (self.resized(size, 64), self.random.bool());
                let (routine, source) =
                    if sets { ("memset", byte.to_string()) } else { ("memmove", format!("ptr {from}")) };
                self.line(&format!("call void @llvm.{routine}(ptr {to}, {source}, {size}, i1 false)"));
            }
            3 => self.swap_through_aggregate(),
            4 if self.depth > 0 => self.call(),
            _ => {
                let value = self.expression();
                self.assign(value);
            }
        }
    }

    fn as_bits(&mut self, value: Value) -> Value {
        let integer = value.ty.int(value.ty.bits);
        let bits = self.value(integer, &format!("bitcast {value} to {integer}"));
        self.resized(bits, integer.padded().bits)
    }

    fn some_values(&mut self, most: u32) -> Vec<Value> {
        let variables = Vec::from_iter((0..self.random.u32(1..=most)).filter_map(|_| self.variable_of(|_| true)));
        Vec::from_iter(variables.iter().map(|it| self.operand(it.ty, 0)))
    }

    /// With a field that has no size, and each value in an array of its own.
    fn aggregate_type(values: &[Value]) -> String {
        format!("{{{}, {{}}}}", list(values.iter().map(|value| format!("[1 x {}]", value.ty))))
    }

    fn pack(&mut self, values: &[Value]) -> String {
        let ty = Self::aggregate_type(values);
        values.iter().enumerate().fold(format!("{ty} zeroinitializer"), |whole, (index, value)| {
            format!("{ty} {}", self.named(&format!("insertvalue {whole}, {value}, {index}, 0")))
        })
    }

    fn unpack(&mut self, name: &str, like: &[Value]) {
        let ty = Self::aggregate_type(like);
        for (index, field) in like.iter().enumerate() {
            let value = self.value(field.ty, &format!("extractvalue {ty} {name}, {index}, 0"));
            self.assign(value);
        }
    }

    fn swap_through_aggregate(&mut self) {
        let (values, holds) = (self.some_values(5), self.condition());
        let others = Vec::from_iter(values.iter().map(|it| self.operand(it.ty, 0)));
        let (one, other) = (self.pack(&values), self.pack(&others));
        let chosen = self.named(&format!("select {holds}, {one}, {other}"));
        self.unpack(&chosen, &values);
    }

    fn call(&mut self) {
        let most = pick(self.random, &[3, 12, 24]);
        let (values, packed) = (self.some_values(most), self.some_values(3));
        let linkage = self.allowed_word("internal external");
        let convention = self.allowed_word("ccc ccc fastcc tailcc coldcc preserve_mostcc preserve_nonecc");
        let copied = if convention == "preserve_nonecc" { "noundef" } else { "noundef byval([40xi8])" };
        let copied = self.allowed_word(copied).replace('x', " x ");
        let name = format!("{}.{}", self.name, self.callees.len());

        let mut callee = Maker::new(self.random, self.forbidden, name.clone(), self.depth - 1);
        let parameters = Vec::from_iter((0..).zip(&values).map(|(at, it)| Value { name: format!("%p{at}"), ..*it }));
        parameters.iter().for_each(|parameter| callee.new_variable(parameter));
        callee.unpack("%packed", &packed);
        callee.line("call void @llvm.memcpy(ptr %local, ptr %bytes, i64 40, i1 false)");
        let block_count = callee.random.u32(1..4);
        callee.blocks(block_count);
        callee.sum_up();
        let results = callee.some_values(4);
        let (result, whole) = (format!("{convention} {}", Self::aggregate_type(&results)), callee.pack(&results));
        let parameters =
            format!(", {}, ptr {copied} %bytes, {} %packed", list(parameters), Self::aggregate_type(&packed));
        self.callees += &callee.finish(&format!("{linkage} {result}"), &parameters, &format!("ret {whole}"));

        let (values, packed) = (list(values), self.pack(&packed));
        let (mut target, mut count) = (format!("@{name}"), 1);
        if self.allowed_word("plain plain indirect") == "indirect" {
            self.callees += &format!("@{name}.address = internal global ptr {target}\n");
            (target, count) = (self.named(&format!("load volatile ptr, ptr @{name}.address")), self.random.u32(1..3));
        }
        for _ in 0..count {
            let call = format!("call {result} {target}(ptr %in, ptr %out, {values}, ptr {copied} %local, {packed})");
            let whole = self.named(&call);
            self.unpack(&whole, &results);
        }
    }

    /// A way back uses up fuel, so that every loop ends.
    fn blocks(&mut self, count: u32) {
        self.line("br label %b0");
        for block in 0..count {
            self.body += &format!("b{block}:\n");
            (0..self.random.u32(..4)).for_each(|_| self.statement());
            let target = |random: &mut Rng| match random.u32(..=count) {
                back if back <= block => format!("label %again{back}"),
                ahead => format!("label %b{ahead}"),
            };
            let next = format!("label %b{}", block + 1);
            let last = match self.random.u32(..6) {
                0 => {
                    let (key, step) = (self.bounded(31), pick(self.random, &[1, 1, 3]));
                    let keys = (0..self.random.u32(1..10)).map(|index| index * step);
                    let arms = String::from_iter(keys.map(|it| format!("{} {it}, {} ", key.ty, target(self.random))));
                    format!("switch {key}, {next} [{arms}]")
                }
                1 => format!("br {next}"),
                _ => format!("br {}, {}, {next}", self.condition(), target(self.random)),
            };
            self.line(&last);
            self.body += &format!("again{block}:\n");
            let fuel = self.value(WORD, "load i32, ptr %fuel");
            let left = self.value(WORD, &format!("sub {fuel}, 1"));
            let has_some = self.value(BIT, &format!("icmp ne {left}, 0"));
            self.line(&format!("store {left}, ptr %fuel\n  br {has_some}, label %b{block}, label %b{count}"));
        }
        self.body += &format!("b{count}:\n");
    }

    fn sum_up(&mut self) {
        for (index, variable) in (0..).zip(self.variables.clone()) {
            let value = self.read(&variable);
            let bits = self.as_bits(value);
            let address = self.named(&format!("getelementptr i8, ptr %out, i64 {}", SUMS + index * 24 % 512));
            let old = self.load(bits.ty, &address);
            let sum = self.value(bits.ty, &format!("add {old}, {}", bits.name));
            self.line(&format!("store {sum}, ptr {address}, align 1"));
        }
    }
}
