//! Prints operands and constants.

use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::Printer;
use super::functions::LocalNames;
use super::types::struct_brackets;
use crate::{
    Block, Constant, ConstantKind, Constants, Flags, Function, GlobalId, InlineAsm, Instruction, Opcode, Type,
    TypeKind, Value, ValueKind, View, extended_byte,
};

/// Wider integers are written in hexadecimal, as decimal takes quadratic time.
const MAX_DECIMAL_WORDS: usize = 64;

impl Printer<'_> {
    pub(super) fn typed_value(&mut self, function: &Function, value: Value) {
        self.ty(View::new(self.module, function).type_of(value));
        self.text(" ");
        self.value(function, value);
    }

    pub(super) fn typed_values(&mut self, function: &Function, brackets: [&str; 2], values: &[Value]) {
        self.list(brackets, values, |printer, &value| printer.typed_value(function, value));
    }

    pub(super) fn value(&mut self, function: &Function, value: Value) {
        match value.kind() {
            ValueKind::SmallInt(ty, number) => self.scalar(ty, i128::from(number) as u128),
            ValueKind::Global(id) => self.global_name(id),
            ValueKind::Local(_) | ValueKind::Block(_) => self.local_name("%", value),
            ValueKind::Metadata(index) => {
                self.metadata_operand(function, function.notes.metadata_operands[index as usize])
            }
            ValueKind::ModuleConstant(_) | ValueKind::LocalConstant(_) => {
                if let Some((constant, pool)) = View::new(self.module, function).constant(value) {
                    self.nested(|printer| printer.constant(function, constant, pool));
                }
            }
        }
    }

    pub(super) fn global_name(&mut self, id: GlobalId) {
        let module = self.module;
        if !module[id].name.is_empty() {
            return self.name("@", &module[id].name);
        }
        if self.global_numbers.is_empty() {
            // In the order of printing, which has the functions last.
            let mut unnamed: Vec<_> = module.global_ids().filter(|&id| module[id].name.is_empty()).collect();
            unnamed.sort_by_key(|&id| module[id].as_function().is_some());
            self.global_numbers = unnamed.into_iter().zip(0..).collect();
        }
        let number = self.global_numbers[&id];
        self.show(format_args!("@{number}"));
    }

    fn constant(&mut self, function: &Function, constant: &Constant, pool: &Constants) {
        let ty = constant.ty;
        match constant.kind {
            ConstantKind::Zero if ty.is_ptr() => self.text("null"),
            ConstantKind::Zero if ty == Type::TOKEN => self.text("none"),
            ConstantKind::Zero => self.text("zeroinitializer"),
            ConstantKind::Undef => self.text("undef"),
            ConstantKind::Poison => self.text("poison"),
            ConstantKind::Bits(bits) => self.scalar(ty, bits.into()),
            ConstantKind::Wide(bytes) => self.wide(ty, bytes.of(&pool.bytes)),
            ConstantKind::Data(bytes) => self.data_constant(ty, bytes.of(&pool.bytes)),
            ConstantKind::Aggregate(members) => {
                self.typed_values(function, self.brackets(ty), members.of(&pool.operands))
            }
            ConstantKind::Splat(lane) => self.typed_values(function, ["splat (", ")"], &[lane]),
            ConstantKind::Expression { opcode, detail, flags, element, operands } => {
                let shape = Instruction::new(opcode, ty, 0).with_detail(detail).with_flags(flags).with_element(element);
                self.expression(function, &shape, operands.of(&pool.operands));
            }
            ConstantKind::BlockAddress { function: owner, block } => self.block_address(function, owner, block),
            ConstantKind::DsoLocalEquivalent(id) => self.list(["dso_local_equivalent ", ""], [id], Self::global_name),
            ConstantKind::NoCfi(id) => self.list(["no_cfi ", ""], [id], Self::global_name),
            ConstantKind::PtrAuth(parts) => self.typed_values(function, ["ptrauth (", ")"], parts.of(&pool.operands)),
            ConstantKind::InlineAsm(index) => self.inline_asm(&pool.asm[index as usize]),
            ConstantKind::Runtime(name) => self.name("@", name.as_bytes()),
            ConstantKind::Intrinsic(intrinsic) => self.name("@", intrinsic.name().as_bytes()),
        }
    }

    fn brackets(&self, ty: Type) -> [&'static str; 2] {
        self.module.types.struct_body(ty).map_or(if ty.is_vector() { ["<", ">"] } else { ["[", "]"] }, struct_brackets)
    }

    /// An integer or float of at most 128 bits.
    fn scalar(&mut self, ty: Type, bits: u128) {
        let (low, high) = (bits as u64, (bits >> 64) as u64);
        match ty.kind() {
            TypeKind::Half => self.show(format_args!("0xH{:04X}", low as u16)),
            TypeKind::BFloat => self.show(format_args!("0xR{:04X}", low as u16)),
            TypeKind::Float => self.double(widen(bits)),
            TypeKind::Double => self.double(low),
            TypeKind::X86Fp80 => self.show(format_args!("0xK{:04X}{low:016X}", high as u16)),
            TypeKind::Fp128 => self.show(format_args!("0xL{low:016X}{high:016X}")),
            TypeKind::PpcFp128 => self.show(format_args!("0xM{low:016X}{high:016X}")),
            _ if ty == Type::I1 => self.show(bits & 1 != 0),
            _ => {
                let unused = 128 - ty.bits().clamp(1, 128);
                self.show((bits as i128) << unused >> unused);
            }
        }
    }

    /// In decimal where six places give the exact bits back.
    fn double(&mut self, bits: u64) {
        let decimal = format!("{:.6e}", f64::from_bits(bits));
        match decimal.split_once('e').filter(|_| decimal.parse().map(f64::to_bits) == Ok(bits)) {
            Some((digits, exponent)) => self.show(format_args!("{digits}e{:+03}", exponent.parse().unwrap_or(0))),
            None => self.show(format_args!("0x{bits:016X}")),
        }
    }

    fn wide(&mut self, ty: Type, bytes: &[u8]) {
        if ty.bits() <= 128 {
            return self.scalar(ty, u128::from_le_bytes(std::array::from_fn(|at| extended_byte(bytes, at))));
        }
        let word = |index: usize| u64::from_le_bytes(std::array::from_fn(|at| extended_byte(bytes, 8 * index + at)));
        let words: Vec<_> = (0..bytes.len().div_ceil(8).max(1)).map(word).collect();
        self.wide_integer(&words, ty.bits());
    }

    /// A signed integer of `bits` bits, lowest word first. Words that stop early are sign-extended.
    pub(super) fn wide_integer(&mut self, words: &[u64], bits: u32) {
        let count = bits.div_ceil(64) as usize;
        let mut words = words[..words.len().min(count)].to_vec();
        let unused = if words.len() == count { bits.wrapping_neg() % 64 } else { 0 };
        let Some(top) = words.last_mut() else { return self.text("0") };
        *top = ((*top as i64) << unused >> unused) as u64;
        let negative = (*top as i64) < 0;
        if words.len() > MAX_DECIMAL_WORDS {
            words.resize(count, if negative { u64::MAX } else { 0 });
            self.text("u0x");
            return words.iter().rev().for_each(|word| self.show(format_args!("{word:016X}")));
        }
        if negative {
            self.text("-");
            let mut carry = true;
            words.iter_mut().for_each(|word| (*word, carry) = (!*word).overflowing_add(carry.into()));
        }
        self.decimal(&mut words);
    }

    /// Consumes an unsigned integer, 19 digits at a time.
    fn decimal(&mut self, words: &mut [u64]) {
        const BASE: u128 = 10u128.pow(19);
        let mut remainder = 0;
        for word in words.iter_mut().rev() {
            let dividend = remainder << 64 | u128::from(*word);
            (*word, remainder) = ((dividend / BASE) as u64, dividend % BASE);
        }
        if words.iter().all(|&word| word == 0) {
            return self.show(remainder);
        }
        self.decimal(words);
        self.show(format_args!("{remainder:019}"));
    }

    fn data_constant(&mut self, ty: Type, bytes: &[u8]) {
        let element = self.module.types.array_parts(ty).map_or(ty.scalar(), |parts| parts.0);
        if ty.is_array() && element == Type::I8 {
            self.text("c");
            return self.string(bytes);
        }
        self.list(self.brackets(ty), bytes.chunks((element.bits() as usize / 8).max(1)), |printer, bytes| {
            printer.ty(element);
            printer.text(" ");
            printer.wide(element, bytes);
        });
    }

    fn expression(&mut self, function: &Function, shape: &Instruction, mut operands: &[Value]) {
        self.opcode(shape);
        if let (true, [rest @ .., lower, upper]) = (shape.flags.contains(Flags::IN_RANGE), operands) {
            self.list([" inrange(", ")"], [lower, upper], |printer, &bound| printer.value(function, bound));
            operands = rest;
        }
        self.text(" (");
        if shape.opcode == Opcode::GetElementPtr {
            self.list(["", ", "], [shape.element()], Self::ty);
        }
        self.typed_values(function, ["", ""], operands);
        if shape.opcode.is_cast() {
            self.list([" to ", ""], [shape.ty], Self::ty);
        }
        self.text(")");
    }

    fn block_address(&mut self, function: &Function, owner: GlobalId, block: Block) {
        self.list(["blockaddress(", ", "], [owner], Self::global_name);
        let labels = self.foreign_labels.remove(&owner).or_else(|| self.labels_of(owner));
        match labels {
            Some(mut labels) => {
                std::mem::swap(&mut self.locals, &mut labels);
                self.local_name("%", block.into());
                self.foreign_labels.insert(owner, std::mem::replace(&mut self.locals, labels));
            }
            None if owner == function.global => self.local_name("%", block.into()),
            None => self.show(format_args!("<block {}>", block.0)),
        }
        self.text(")");
    }

    fn labels_of(&mut self, owner: GlobalId) -> Option<LocalNames> {
        let mut body = Function::default();
        self.decoders.as_mut()?.labels.body(owner, &mut body).map_err(|error| self.fail(error)).ok()?;
        Some(LocalNames::of(&body))
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.text("asm");
        self.word_if(asm.side_effects, "sideeffect");
        self.word_if(asm.align_stack, "alignstack");
        self.word_if(asm.intel_dialect, "inteldialect");
        self.word_if(asm.may_unwind, "unwind");
        self.list([" ", ""], [&*asm.text, &asm.constraints], Self::string);
    }
}

/// The `double` that text writes for a `float`. A signalling NaN stays one.
fn widen(bits: u128) -> u64 {
    let single = Single::from_bits(bits & u128::from(u32::MAX));
    let double: Double = single.convert(&mut false).value;
    double.to_bits() as u64 & !(u64::from(single.is_signaling()) << (Double::PRECISION - 2))
}
