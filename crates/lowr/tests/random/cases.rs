//! Makes small functions that read operands from `%in`, do one thing free of undefined behaviour, and write `%out`.
//!
//! In a template, `$T` is the operands' type, `$M` their mask, and `$E` their
//! element. `%a`, `%b` and `%c` are operands, `%m` is a mask, and `%i` is the index of a lane.
//! The guards on widths leave out what llc cannot compile.

use std::fmt::{self, Display};

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub struct Ty {
    pub bits: u32,
    pub is_float: bool,
    pub lanes: u32,
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.lanes, self.is_float, self.bits) {
            (1.., ..) => write!(f, "<{} x {}>", self.lanes, self.scalar()),
            (_, false, bits) => write!(f, "i{bits}"),
            (_, _, 16) => f.write_str("half"),
            (_, _, 32) => f.write_str("float"),
            (_, _, 64) => f.write_str("double"),
            (_, _, 80) => f.write_str("x86_fp80"),
            _ => f.write_str("fp128"),
        }
    }
}

impl Ty {
    fn scalar(self) -> Ty {
        Ty { lanes: 0, ..self }
    }

    pub fn int(self, bits: u32) -> Ty {
        Ty { bits, is_float: false, ..self }
    }

    /// The type that stands for this one in memory, so that no padding is read or written.
    pub fn padded(self) -> Ty {
        self.int(self.bits.next_power_of_two().max(8))
    }

    pub fn splat(self, value: impl Display) -> String {
        if self.lanes == 0 { value.to_string() } else { format!("splat ({} {value})", self.scalar()) }
    }
}

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub fn word(random: &mut Rng, words: &'static str) -> &'static str {
    pick(random, &words.split(' ').collect::<Vec<_>>())
}

fn element(random: &mut Rng, is_float: bool, lanes: u32) -> Ty {
    let widths: &[u32] = match (is_float, lanes) {
        (true, 0) => &[16, 32, 64, 80, 128],
        (true, _) => &[16, 32, 64],
        (false, 0) => &[1, 3, 8, 16, 24, 32, 33, 48, 64, 65, 96, 128, 129, 192, 256, 300, 512],
        (false, _) => &[1, 5, 8, 8, 16, 24, 32, 32, 64, 64, 128],
    };
    Ty { bits: pick(random, widths), is_float, lanes }
}

pub struct Case<'r> {
    pub random: &'r mut Rng,
    pub ty: Ty,
    body: String,
}

pub fn random_type(random: &mut Rng) -> Ty {
    let (lanes, is_float) = (pick(random, &[0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 7, 8, 16]), random.u32(..3) == 0);
    element(random, is_float, lanes)
}

pub fn random(random: &mut Rng, index: usize) -> String {
    let ty = random_type(random);
    generate(random, ty, index, |case| case.anything())
}

/// On a vector whose length is no power of two, and which is long enough to be split once its lanes are wide.
pub fn on_odd_vector(random: &mut Rng, index: usize) -> String {
    let (lanes, is_float) = (pick(random, &[11, 17, 24, 31]), random.u32(..3) == 0);
    let ty = element(random, is_float, lanes);
    generate(random, Ty { bits: ty.bits.min(64), ..ty }, index, |case| case.anything())
}

/// The body of a function that takes the operands and `%n`, and the type that it returns. It never returns a NaN.
pub fn operation(random: &mut Rng, ty: Ty) -> (String, Ty) {
    let mut case = Case { random, ty, body: String::new() };
    case.add(&format!("%i = urem i32 %n, {}", ty.lanes.max(1)));
    let result = case.anything();
    let name = case.without_nans("%r", result);
    case.add(&format!("ret {result} {name}"));
    (case.body, result)
}

pub fn generate(random: &mut Rng, ty: Ty, index: usize, generator: impl FnOnce(&mut Case) -> Ty) -> String {
    let mut case = Case { random, ty, body: String::new() };
    for (slot, name) in ["%a", "%b", "%c"].into_iter().enumerate() {
        case.load(name, ty, slot);
    }
    case.load("%m", ty.int(1), 3);
    case.load("%n", ty.scalar().int(32), 4);
    case.add(&format!("%i = urem i32 %n, {}", ty.lanes.max(1)));
    let result = generator(&mut case);
    case.store("%r", result, 0);
    format!("define void @case{index}(ptr %in, ptr %out) {{\nentry:\n{}  ret void\n}}\n", case.body)
}

/// Each generator adds code that leaves its result in `%r`, and gives that value's type.
impl Case<'_> {
    /// Gives `%r` the name `%q`, so that more can be done with it.
    pub fn set_result_aside(&mut self) {
        self.body = self.body.replace("%r ", "%q ");
    }

    /// Takes instructions separated by `; `.
    pub fn add(&mut self, template: &str) {
        let names = [("$T", self.ty), ("$M", self.ty.int(1)), ("$E", self.ty.scalar())];
        let text = names.iter().fold(template.to_owned(), |text, (name, ty)| text.replace(name, &ty.to_string()));
        self.body.extend(text.split("; ").map(|line| format!("  {line}\n")));
    }

    fn load(&mut self, name: &str, ty: Ty, slot: usize) {
        let (padded, integer) = (ty.padded(), ty.int(ty.bits));
        self.add(&format!("{name}.at = getelementptr i8, ptr %in, i64 {}", 256 * slot));
        self.add(&format!("{name}.raw = load {padded}, ptr {name}.at, align 1"));
        let cast = if padded == integer { "bitcast" } else { "trunc" };
        if !ty.is_float {
            return self.add(&format!("{name} = {cast} {padded} {name}.raw to {ty}"));
        }
        // Half the time, quarters of small integers, which have ties to round. Otherwise any bits but a signalling NaN.
        let (bytes, double) = (ty.int(8), Ty { bits: 64, ..ty });
        let is_small = self.random.bool();
        self.add(&match (is_small, ty.bits) {
            (true, _) => format!(
                "{name}.byte = trunc {padded} {name}.raw to {bytes}; \
                 {name}.whole = sitofp {bytes} {name}.byte to {ty}; \
                 {name}.four = sitofp {bytes} {} to {ty}; {name} = fdiv {ty} {name}.whole, {name}.four",
                bytes.splat(4)
            ),
            (_, 80) => format!("{name}.in = load {double}, ptr {name}.at; {name} = fpext {double} {name}.in to {ty}"),
            _ => format!(
                "{name}.any = bitcast {padded} {name}.raw to {ty}; {name}.is = fcmp ord {ty} {name}.any, {name}.any; \
                 {name}.nan = bitcast {padded} {} to {ty}; \
                 {name} = select $M {name}.is, {ty} {name}.any, {ty} {name}.nan",
                padded.splat(-1)
            ),
        });
    }

    fn without_nans(&mut self, name: &str, ty: Ty) -> String {
        if !ty.is_float {
            return name.into();
        }
        self.add(&format!("{name}.is = fcmp ord {ty} {name}, {name}"));
        self.add(&format!("{name}.number = select {} {name}.is, {ty} {name}, {ty} zeroinitializer", ty.int(1)));
        format!("{name}.number")
    }

    fn store(&mut self, name: &str, ty: Ty, slot: usize) {
        let (stored, value) = (if ty.is_float { ty } else { ty.padded() }, self.without_nans(name, ty));
        let cast = if stored == ty { "bitcast" } else { "sext" };
        self.add(&format!("{name}.to = getelementptr i8, ptr %out, i64 {}", 1024 * slot));
        self.add(&format!(
            "{name}.out = {cast} {ty} {value} to {stored}; store {stored} {name}.out, ptr {name}.to, align 1"
        ));
    }

    fn anything(&mut self) -> Ty {
        match self.random.u32(..8) {
            0 => self.movement(),
            1 if self.ty.lanes > 0 => self.lanes(),
            2 => self.conversion(),
            _ if self.ty.is_float => self.float_operation(),
            _ => self.integer_operation(),
        }
    }

    pub fn call(&mut self, result: Ty, names: &'static str, arguments: &str) -> Ty {
        let name = word(self.random, names);
        self.add(&format!("%r = call {result} @llvm.{name}({arguments})"));
        result
    }

    pub fn operate(&mut self, result: Ty, operators: &'static str, operands: &str) -> Ty {
        let operator = word(self.random, operators).replace('-', " ");
        self.add(&format!("%r = {operator} $T {operands}"));
        result
    }

    /// `%r` and `%s` become the two results of an intrinsic.
    fn call_for_pair(&mut self, second: Ty, names: &'static str, arguments: &str) -> Ty {
        let (name, pair) = (word(self.random, names), format!("{{$T, {second}}}"));
        self.add(&format!("%p = call {pair} @llvm.{name}({arguments}); %r = extractvalue {pair} %p, 0"));
        self.add(&format!("%s = extractvalue {pair} %p, 1"));
        self.store("%s", second, 1);
        self.ty
    }

    pub fn integer_operation(&mut self) -> Ty {
        let (ty, both) = (self.ty, "$T %a, $T %b");
        if ty.bits == 1 {
            return self.operate(ty, "add sub mul and or xor icmp-slt icmp-uge icmp-eq", "%a, %b");
        }
        let constant = ty.splat(self.random.u32(..ty.bits));
        self.add(&format!("%by = and $T %c, {}", ty.splat((1 << ty.bits.ilog2()) - 1)));
        self.add(&format!("%up = add $T %b, {}; %unsafe = icmp ult $T %up, {}", ty.splat(1), ty.splat(2)));
        self.add(&format!("%divisor = select $M %unsafe, $T {}, $T %b", ty.splat(3)));
        let (amount, scale) = (pick(self.random, &["%by", &constant]), self.random.u32(..ty.bits - 1));
        match self.random.u32(..15) {
            0 => self.operate(ty, "add sub mul and or xor", "%a, %b"),
            1 => self.operate(ty, "shl lshr ashr", &format!("%a, {amount}")),
            2 => self.operate(ty, "udiv sdiv urem srem", "%a, %divisor"),
            3 => self.operate(ty.int(1), "icmp-eq icmp-ne icmp-ult icmp-uge icmp-sle icmp-sgt", "%a, %b"),
            4 => self.call(ty, "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat", both),
            5 if ty.bits.is_multiple_of(16) => self.call(ty, "bswap", "$T %a"),
            5 | 6 => self.call(ty, "ctpop bitreverse", "$T %a"),
            7 => self.call(ty, "ctlz cttz abs", "$T %a, i1 false"),
            8 if ty.bits <= 128 || ty.bits.is_power_of_two() => {
                self.call(ty, "fshl fshr", &format!("{both}, $T {}", amount.replace("%by", "%c")))
            }
            9 => self.call(ty.int(8), "scmp ucmp", both),
            10 => self.call(ty, "sshl.sat ushl.sat", "$T %a, $T %by"),
            11 if ty.bits <= 64 => {
                self.call(ty, "smul.fix umul.fix smul.fix.sat umul.fix.sat", &format!("{both}, i32 {scale}"))
            }
            12 if ty.bits <= 32 && ty.lanes == 0 => {
                self.call(ty, "sdiv.fix.sat udiv.fix.sat", &format!("$T %a, $T %divisor, i32 {scale}"))
            }
            13 if ty.lanes > 0 => {
                self.call(ty.scalar(), "vector.reduce.add vector.reduce.xor vector.reduce.smax", "$T %a")
            }
            _ => self.call_for_pair(
                ty.int(1),
                "sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow \
                 smul.with.overflow umul.with.overflow",
                both,
            ),
        }
    }

    pub fn float_operation(&mut self) -> Ty {
        let (ty, both, classes) = (self.ty, "$T %a, $T %b", self.random.u32(..1024));
        match self.random.u32(..9) {
            0 => self.operate(ty, "fadd fsub fmul fdiv frem", "%a, %b"),
            1 => self.operate(
                ty.int(1),
                "fcmp-oeq fcmp-one fcmp-olt fcmp-oge fcmp-ueq fcmp-ugt fcmp-ule fcmp-uno",
                "%a, %b",
            ),
            2 => self.operate(ty, "fneg", "%a"),
            3 if ty.bits > 64 => self.call(ty, "copysign pow", both),
            3 => self.call(ty, "copysign minimum maximum minimumnum maximumnum pow", both),
            4 if ty.bits != 80 => self.call(ty.int(1), "is.fpclass", &format!("$T %a, i32 {classes}")),
            5 if ty.bits > 16 => self.call(ty, "fma", "$T %a, $T %b, $T %c"),
            6 if ty.lanes == 0 && ty.bits > 16 => self.call_for_pair(ty, "modf", "$T %a"),
            6 if ty.bits > 16 => self.call(ty.scalar(), "vector.reduce.fadd vector.reduce.fmul", "$E 1.0, $T %a"),
            _ => self.call(ty, "fabs sqrt floor ceil trunc rint round roundeven exp2", "$T %a"),
        }
    }

    pub fn conversion(&mut self) -> Ty {
        let (ty, is_float) = (self.ty, self.random.bool());
        let mut other = element(self.random, is_float, ty.lanes);
        let casts = match (ty.is_float, other.is_float, other.bits > ty.bits) {
            _ if ty == other => "bitcast",
            (true, false, _) => {
                // llc has no saturating conversions to more than 128 bits.
                other.bits = other.bits.min(128);
                return self.call(other, "fptosi.sat fptoui.sat", "$T %a");
            }
            (false, true, _) => {
                // From more than 128 bits, llc gets the other floats wrong.
                other.bits = if ty.bits > 128 { 64 } else { other.bits };
                "sitofp uitofp"
            }
            (false, false, true) => "zext sext",
            (false, false, false) => "trunc",
            (true, true, true) => "fpext",
            (true, true, false) => "fptrunc",
        };
        self.operate(other, casts, &format!("%a to {other}"))
    }

    pub fn lanes(&mut self) -> Ty {
        let (ty, count, start) = (self.ty, self.random.u32(1..20), self.random.u32(..2) * self.ty.lanes);
        let index = if self.random.bool() { "%i".to_owned() } else { self.random.u32(..ty.lanes).to_string() };
        match self.random.u32(..6) {
            0 => self.operate(ty.scalar(), "extractelement", &format!("%a, i32 {index}")),
            1 => {
                self.add("%lane = extractelement $T %b, i32 0");
                self.operate(ty, "insertelement", &format!("%a, $E %lane, i32 {index}"))
            }
            2 => {
                let whole = ty.scalar().int(ty.bits * ty.lanes);
                self.add(&format!("%whole = bitcast $T %a to {whole}; %moved = mul {whole} %whole, -1"));
                self.add(&format!("%r = bitcast {whole} %moved to {}", ty.int(ty.bits)));
                ty.int(ty.bits)
            }
            3 if ty.padded().bits == ty.bits => {
                self.add(
                    "%to = getelementptr i8, ptr %out, i64 1024; call void @llvm.masked.store($T %b, ptr %to, $M %m)",
                );
                self.call(ty, "masked.load masked.expandload", "ptr %in, $M %m, $T %c")
            }
            choice => {
                let lane = |at| if choice == 4 { start + at } else { self.random.u32(..64) } % (2 * ty.lanes);
                let mask: Vec<String> = (0..count).map(lane).map(|lane| format!("i32 {lane}")).collect();
                self.operate(
                    Ty { lanes: count, ..ty },
                    "shufflevector",
                    &format!("%a, $T %b, <{count} x i32> <{}>", mask.join(", ")),
                )
            }
        }
    }

    /// Values that pass through memory, aggregates and control flow.
    pub fn movement(&mut self) -> Ty {
        let ty = self.ty;
        let is_atomic = !ty.is_float && ty.lanes == 0 && ty.padded() == ty && ty.bits <= 64;
        let atomic = word(self.random, "xchg nand or max umin uinc_wrap udec_wrap usub_cond usub_sat");
        let template = match self.random.u32(..5) {
            _ if is_atomic => &format!(
                "store atomic $T %a, ptr %out seq_cst, align 8; %old = atomicrmw {atomic} ptr %out, $T %b acq_rel; \
                 %r = load atomic $T, ptr %out acquire, align 8"
            ),
            0 => "%r = select $M %m, $T %a, $T %b",
            1 => {
                "%slot = alloca {i8, [2 x $T]}; %one = insertvalue {i8, [2 x $T]} zeroinitializer, $T %a, 1, 1; \
                  store {i8, [2 x $T]} %one, ptr %slot; %two = load {i8, [2 x $T]}, ptr %slot; \
                  %r = extractvalue {i8, [2 x $T]} %two, 1, 1"
            }
            2 if ty.lanes == 0 && !ty.is_float => {
                "switch $T %a, label %end [$T 0, label %zero $T -1, label %ones]; zero:; br label %end; ones:; \
                 br label %end; end:; %r = phi $T [%a, %entry], [%b, %zero], [%c, %ones]"
            }
            // The blocks are out of order, so that values are used before they are defined.
            _ => {
                "%times = and i32 %n, 3; br label %head; end:; %r = freeze $T %y; br label %last; tail:; \
                  %next = add i32 %count, 1; %done = icmp eq i32 %count, %times; br i1 %done, label %end, label %head; \
                  head:; %count = phi i32 [0, %entry], [%next, %tail]; %x = phi $T [%a, %entry], [%y, %tail]; \
                  %y = phi $T [zeroinitializer, %entry], [%x, %tail]; br label %tail; last:"
            }
        };
        self.add(template);
        ty
    }
}
