//! What a recipe builds with: the old call's arguments, and a way to make each kind of instruction.
//!
//! Types are not checked here. The verifier sees what comes out, as it does any other code.

use lowr_ir::{
    Access, Align, Attachment, Attribute, AttributeKind, AttributeListId, CallSite, ConstantKind, Flags, Instruction,
    InstructionId, IntPredicate, Intrinsic, Module, Opcode, Span, Type, Value, View,
};
use smallvec::SmallVec;

use super::{Recipe, matches, names};
use crate::upgrade::attributes::with_attribute;
use crate::upgrade::calls::Calls;
use crate::upgrade::instructions::{origin_after, pass_name};
use crate::upgrade::metadata::Made;

pub struct Builder<'b, 'c, 'd> {
    calls: &'b mut Calls<'c, 'd>,
    /// The old name, after `llvm.`.
    pub name: &'b [u8],
    pub arguments: SmallVec<[Value; 8]>,
    pub result: Type,
    call: Instruction,
    /// The last instruction made.
    latest: Option<InstructionId>,
}

impl<'b, 'c, 'd> Builder<'b, 'c, 'd> {
    /// Places what a call becomes, and says whether that is any instruction. `None` if the call does not fit.
    pub fn expand(calls: &'b mut Calls<'c, 'd>, id: InstructionId, name: &'b [u8], recipe: Recipe) -> Option<bool> {
        let call = calls.edit.function[id];
        let arguments = View::new(calls.module, calls.edit.function).call(&call).arguments.into();
        let mut builder =
            Builder { calls, name: &name["llvm.".len()..], arguments, result: call.ty, call, latest: None };
        let value = (recipe.around)(&mut builder, recipe.step)?;
        if call.ty != Type::VOID {
            // Only code that cannot be reached may use its own result.
            let is_circular = builder.calls.edit.resolve(value) == id.into();
            let value = if is_circular { builder.poison(call.ty) } else { value };
            (builder.ty(value) == call.ty).then(|| builder.calls.edit.replace(id, value))?;
            if let Some(latest) = builder.latest {
                let function = &mut *builder.calls.edit.function;
                pass_name(function, call.origin, function[latest].origin);
            }
        }
        Some(builder.latest.is_some())
    }

    pub fn module(&self) -> &'c Module<'c> {
        self.calls.module
    }

    pub fn view(&self) -> View<'_> {
        View::new(self.calls.module, self.calls.edit.function)
    }

    pub fn is(&self, pattern: &str) -> bool {
        matches(pattern, self.name)
    }

    pub fn flags(&self) -> Flags {
        self.call.flags
    }

    /// All the arguments, if there are so many.
    pub fn take<const N: usize>(&self) -> Option<[Value; N]> {
        self.arguments[..].try_into().ok()
    }

    pub fn ty(&self, value: Value) -> Type {
        self.view().type_of(value)
    }

    pub fn immediate(&self, value: Value) -> Option<u32> {
        self.view().unsigned(value).map(|number| number as u32)
    }

    /// An integer, or a vector with it in each lane.
    pub fn int(&mut self, ty: Type, number: i64) -> Option<Value> {
        let pool = &mut self.calls.edit.function.constants;
        let scalar = ty.scalar().is_int().then(|| pool.int(ty.scalar(), number))?;
        Some(if ty.is_vector() { pool.push(ty, ConstantKind::Splat(scalar)) } else { scalar })
    }

    pub fn i32(&mut self, number: u32) -> Value {
        self.calls.edit.function.constants.int(Type::I32, number.into())
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.calls.edit.function.constants.zero(ty)
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.calls.edit.function.constants.push(ty, ConstantKind::Poison)
    }

    /// The first instruction takes the call's place among the notes.
    pub fn add(&mut self, mut instruction: Instruction, operands: &[Value]) -> Value {
        let (edit, origin) = (&mut self.calls.edit, self.call.origin);
        instruction.origin = if self.latest.is_some() { origin_after(edit.function, origin) } else { origin };
        let value = edit.append(instruction, operands);
        self.latest = value.as_local();
        value
    }

    pub fn make(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Value {
        self.add(Instruction::new(opcode, ty, 0), operands)
    }

    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.make(opcode, self.ty(left), &[left, right])
    }

    pub fn with_int(&mut self, opcode: Opcode, left: Value, right: i64) -> Option<Value> {
        let right = self.int(self.ty(left), right)?;
        Some(self.binary(opcode, left, right))
    }

    pub fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.make(opcode, ty, &[value]) }
    }

    /// Cuts or extends a scalar integer, and takes the bits of anything else as they are. Constants stay constants.
    pub fn convert(&mut self, value: Value, ty: Type) -> Value {
        let from = self.ty(value);
        match self.view().unsigned(value) {
            Some(number) if ty.is_int() => self.calls.edit.function.constants.int(ty, number as i64),
            _ if !from.is_int() || !ty.is_int() => self.cast(Opcode::BitCast, value, ty),
            _ => self.cast(if from.bits() < ty.bits() { Opcode::ZExt } else { Opcode::Trunc }, value, ty),
        }
    }

    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let ty = self.ty(left).with_scalar(Type::I1);
        self.add(Instruction::new(Opcode::ICmp, ty, 0).with_detail(predicate as u8), &[left, right])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.make(Opcode::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    pub fn lane(&mut self, vector: Value, index: u32) -> Value {
        let index = self.i32(index);
        self.make(Opcode::ExtractElement, self.ty(vector).scalar(), &[vector, index])
    }

    pub fn with_first_lane(&mut self, vector: Value, scalar: Value) -> Value {
        let index = self.i32(0);
        self.make(Opcode::InsertElement, self.ty(vector), &[vector, scalar, index])
    }

    pub fn member(&mut self, pair: Value, index: u32) -> Option<Value> {
        let (ty, index) = (self.module().types.member(self.ty(pair), index.into())?, self.i32(index));
        Some(self.make(Opcode::ExtractValue, ty, &[pair, index]))
    }

    /// `source` says which lane of the two vectors each of the result's comes from.
    pub fn shuffle(&mut self, [left, right]: [Value; 2], lanes: u32, source: impl Fn(u32) -> u32) -> Option<Value> {
        let ty = Some(self.ty(left)).filter(|ty| ty.is_vector() && lanes != 0)?;
        let indices: Vec<_> = (0..lanes).map(|lane| self.i32(source(lane))).collect();
        let mask = self.calls.edit.function.constants.aggregate(Type::vector(Type::I32, lanes), indices);
        Some(self.make(Opcode::ShuffleVector, Type::vector(ty.scalar(), lanes), &[left, right, mask]))
    }

    pub fn permute(&mut self, vector: Value, lanes: u32, source: impl Fn(u32) -> u32) -> Option<Value> {
        let unused = self.poison(self.ty(vector));
        self.shuffle([vector, unused], lanes, source)
    }

    /// The first lanes of a vector, and then zeros.
    pub fn resize(&mut self, vector: Value, lanes: u32) -> Option<Value> {
        let ty = self.ty(vector);
        if ty.lanes() == lanes {
            return Some(vector);
        }
        let rest = if lanes < ty.lanes() { self.poison(ty) } else { self.zero(ty) };
        self.shuffle([vector, rest], lanes, |lane| lane.min(ty.lanes()))
    }

    pub fn splat(&mut self, scalar: Value, ty: Type) -> Option<Value> {
        let empty = self.poison(ty);
        let first = self.with_first_lane(empty, scalar);
        self.permute(first, ty.lanes(), |_| 0)
    }

    pub fn load(&mut self, ty: Type, pointer: Value, align: Align) -> Value {
        self.add(Instruction::new(Opcode::Load, ty, 0).with_access(Access::plain(align)), &[pointer])
    }

    pub fn store(&mut self, value: Value, pointer: Value, align: Align) -> Value {
        self.add(Instruction::new(Opcode::Store, Type::VOID, 0).with_access(Access::plain(align)), &[value, pointer])
    }

    /// Attaches a tuple of `i32`s to an instruction just made.
    pub fn attach(&mut self, instruction: Value, kind: &str, numbers: &[i64]) -> Option<Value> {
        let Calls { module, nodes, edit, new_attachments, .. } = self.calls;
        let elements = numbers.iter().map(|&number| Some(nodes.make(Made::Integer(Type::I32, number)))).collect();
        let attachment =
            Attachment { kind: module.words.intern(kind.as_bytes().into()), node: nodes.make(Made::Tuple(elements)) };
        new_attachments.push((edit.function[instruction.as_local()?].origin, attachment));
        Some(instruction)
    }

    /// Leaves the call's attachments to the first instruction made.
    pub fn keep_attachments(&mut self) {
        self.calls.replaced.pop();
    }

    fn signature(&self, result: Type, arguments: &[Value]) -> Type {
        let parameters: SmallVec<[Type; 8]> = arguments.iter().map(|&argument| self.ty(argument)).collect();
        self.module().types.function(result, &parameters, false)
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, result: Type, arguments: &[Value]) -> Option<Value> {
        let name = names::full_name(self.module(), intrinsic, self.signature(result, arguments))?;
        Some(self.call_named(name, result, arguments))
    }

    /// Calls the intrinsic that has this name after `llvm.`, and suffixes for `overloads`.
    pub fn call(&mut self, name: &str, overloads: &[Type], result: Type, arguments: &[Value]) -> Option<Value> {
        let name = names::with_suffixes(&format!("llvm.{name}"), overloads)?;
        Some(self.call_named(name.into_bytes(), result, arguments))
    }

    fn call_named(&mut self, name: Vec<u8>, result: Type, arguments: &[Value]) -> Value {
        let signature = self.signature(result, arguments);
        // It can be missing only while the module is surveyed, when the code is of no use.
        let callee = self.calls.plan.declared(&name).unwrap_or_else(|| {
            self.calls.undeclared.push((name, signature));
            self.calls.edit.function.global
        });
        let (sites, argument_count) = (&mut self.calls.edit.function.call_sites, arguments.len() as u32);
        let (attributes, convention, bundles) = (AttributeListId::default(), Default::default(), Span::default());
        sites.push(CallSite { signature, attributes, convention, argument_count, bundles });
        let flags = if result.scalar().is_float() { self.call.flags & Flags::FAST } else { Flags::empty() };
        let call = Instruction::new(Opcode::Call, result, 0).with_call_site(sites.len() as u32 - 1).with_flags(flags);
        self.add(call, &[&[callee.into()], arguments].concat())
    }

    /// Says how an argument of the call just made is aligned.
    pub fn align_argument(&mut self, index: usize, align: Align) {
        if let Some(site) = self.calls.edit.function.call_sites.last_mut() {
            let attribute = Attribute::Integer(AttributeKind::Align, align.bytes());
            site.attributes = with_attribute(self.calls.module, site.attributes, index, attribute);
        }
    }

    /// The same arguments and result, with another intrinsic.
    pub fn as_intrinsic(&mut self, intrinsic: Intrinsic) -> Option<Value> {
        self.intrinsic(intrinsic, self.result, &self.arguments.clone())
    }

    pub fn as_call(&mut self, name: &str, overloads: &[Type]) -> Option<Value> {
        self.call(name, overloads, self.result, &self.arguments.clone())
    }

    pub fn as_binary(&mut self, opcode: Opcode) -> Option<Value> {
        self.take().map(|[left, right]| self.binary(opcode, left, right))
    }

    pub fn with_argument(&mut self, argument: Value) -> &mut Self {
        self.arguments.push(argument);
        self
    }

    /// Converts the argument at `index` to the type that it has today.
    pub fn retype(&mut self, index: usize, ty: impl Fn(Type) -> Type) -> Option<&mut Self> {
        let old = *self.arguments.get(index)?;
        self.arguments[index] = self.convert(old, ty(self.ty(old)));
        Some(self)
    }

    /// Calls the intrinsic of the old name.
    pub fn again(&mut self) -> Option<Value> {
        self.as_call(str::from_utf8(self.name).ok()?, &[])
    }
}
