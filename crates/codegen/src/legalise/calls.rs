//! Calls, and how values that are not held cross them: each as its *carrier*, which is held.

use lowr_ir::{AttributeKind, AttributeSet, CallSite, ConstantKind, Instruction, InstructionId, Opcode, Type, Value};
use smallvec::SmallVec;

use super::Operation;
use super::forms::{Form, WORD_BITS};
use super::integers::Extension;
use super::rewriter::{List, Rewriter};

type TypeList = SmallVec<[Type; 8]>;

impl Rewriter<'_> {
    /// Adds an operation to the current block as it is.
    pub fn place(&self, operation: Operation) -> Value {
        let (instruction, operands) = match operation.intrinsic {
            Some(intrinsic) => &self.new_call(ConstantKind::Intrinsic(intrinsic), operation.ty(), operation.operands),
            None => return self.edit.borrow_mut().append(*operation.instruction, operation.operands),
        };
        self.edit.borrow_mut().append(*instruction, operands)
    }

    /// Calls a routine of the C or compiler runtime.
    pub fn runtime(&self, name: &'static str, result: Type, arguments: &[Value]) -> Value {
        let (instruction, operands) = self.new_call(ConstantKind::Runtime(name), result, arguments);
        self.emit_as(instruction, &operands)
    }

    fn new_call(&self, callee: ConstantKind, result: Type, arguments: &[Value]) -> (Instruction, List) {
        let parameters: TypeList = arguments.iter().map(|&argument| self.ty(argument)).collect();
        let site = CallSite::plain(&self.module().types, result, &parameters);
        let callee = self.make(|pool| pool.push(Type::PTR, callee));
        let operands = [callee].into_iter().chain(arguments.iter().copied()).collect();
        (self.with_site(self.instruction(Opcode::Call, result), site), operands)
    }

    fn signature(&self, result: Type, arguments: &[Value], is_variadic: bool) -> Type {
        let parameters: TypeList = arguments.iter().map(|&argument| self.ty(argument)).collect();
        self.module().types.function(result, &parameters, is_variadic)
    }

    fn with_site(&self, instruction: Instruction, site: CallSite) -> Instruction {
        self.edit.borrow_mut().function.with_site(instruction, site)
    }

    /// Places the arguments, and starts the entry block by taking their values from their carriers.
    pub fn receive_arguments(&self, arguments: impl Iterator<Item = InstructionId>) {
        let mut carried = SmallVec::<[(InstructionId, Value); 4]>::new();
        for id in arguments {
            let mut argument = self.inspect(|view| view.function[id]);
            if self.forms.passes(argument.ty) {
                self.edit.borrow_mut().place(id);
            } else {
                argument.ty = self.carrier(argument.ty);
                carried.push((id, self.edit.borrow_mut().append(argument, &[])));
            }
        }
        self.edit.borrow_mut().function.carried_result =
            Some(self.carrier(self.inspect(|view| view.signature().result)));
        self.edit.borrow_mut().enter(lowr_ir::Block(0));
        for (id, carrier) in carried {
            self.define(id, self.unload(carrier, self.ty(id.into())));
        }
    }

    /// Keeps a call, a `ret` or an operation that no rule covers, with carriers in place of its values.
    pub fn pass_through(&self, operation: Operation) -> Value {
        let (mut instruction, ty) = (*operation.instruction, operation.ty());
        let is_call = instruction.opcode.is_call() && operation.intrinsic.is_none();
        let site = is_call.then(|| self.inspect(|view| view.function.call_sites[instruction.call_site()]));
        if let Some(result) = site.and_then(|_| self.assembly_on_bits(operation)) {
            return result;
        }
        if self.misplaces_result(operation, is_call) {
            return self.fail("returning a vector with odd lanes to another module in memory is not supported", ty);
        }
        let carry = |(index, &operand)| self.carry(operand, self.extension_of(operation, site, index));
        let mut operands: List = operation.operands.iter().enumerate().map(carry).collect();
        instruction.ty = self.carrier(ty);
        if let Some(site) = site {
            let old = self.module().types.signature(site.signature);
            let signature = self.signature(instruction.ty, &operands[1..=old.parameters.len()], old.variadic);
            instruction = self.with_site(instruction, CallSite { signature, ..site });
        }
        if instruction.ty == ty || !instruction.opcode.is_terminator() {
            return self
                .unload(self.place(Operation { instruction: &instruction, operands: &operands, ..operation }), ty);
        }
        // The result of an `invoke` exists only on its normal edge, so it is unloaded in a new block there.
        let normal = operands.len().saturating_sub(2);
        let Some(successor) = operands[normal].as_block().filter(|_| instruction.opcode == Opcode::Invoke) else {
            return self.fail("`callbr` is not supported with a result of this type", ty);
        };
        let edge = self.edit.borrow_mut().new_block();
        operands[normal] = edge.into();
        let carrier = self.place(Operation { instruction: &instruction, operands: &operands, ..operation });
        self.edit.borrow_mut().enter_edge(edge, successor);
        let result = self.unload(carrier, ty);
        self.emit(Opcode::Br, Type::VOID, &[successor.into()]);
        result
    }

    /// Assembly takes and gives a vector of bits as the integer that has them, and not as calls would carry it.
    fn assembly_on_bits(&self, operation: Operation) -> Option<Value> {
        self.inspect(|view| crate::assembly::of(view, operation.operands[0]).map(drop))?;
        let packed = |ty: Type| if ty.is_vector() && ty.scalar() == Type::I1 { Type::int(ty.lanes()) } else { ty };
        let operands: List = operation.operands.iter().map(|&it| self.bitcast(it, packed(self.ty(it)))).collect();
        let mut instruction = *operation.instruction;
        instruction.ty = self.map_results(operation.ty(), packed);
        let is_same_type = instruction.ty == self.map_results(operation.ty(), |ty| ty);
        if operation.opcode() != Opcode::Call || (is_same_type && *operands == *operation.operands) {
            return None;
        }
        let results = self.pass_through(Operation { instruction: &instruction, operands: &operands, ..operation });
        if instruction.ty == Type::VOID {
            return Some(results);
        }
        Some(self.gather_results(operation.ty(), |index, ty| self.bitcast(self.result(results, index), ty)))
    }

    /// In memory, another compiler packs the lanes that a carrier extends. Within a module both sides agree.
    fn misplaces_result(&self, operation: Operation, is_call: bool) -> bool {
        let (ty, function) = match (operation.opcode(), operation.operands) {
            (Opcode::Ret, &[value]) => (self.ty(value), Some(self.inspect(|view| view.function.global))),
            (_, &[callee, ..]) if is_call => (operation.ty(), callee.as_global()),
            _ => return false,
        };
        let has_odd_lanes = ty.is_vector() && ty.scalar().is_int() && !matches!(ty.bits(), 8 | 16 | 32 | 64 | 128);
        has_odd_lanes
            && !self.forms.passes(ty)
            && function.is_none_or(|id| !self.module()[id].linkage.is_local())
            && self.forms.target.returns_in_memory(&self.units_of(ty))
    }

    fn extension_of(&self, operation: Operation, site: Option<CallSite>, index: usize) -> Extension {
        let (module, is_signed) = (self.module(), |set: &AttributeSet| set.has(AttributeKind::SignExt));
        let declared = |global: Option<lowr_ir::GlobalId>| Some(module[global?].as_function()?.attributes);
        let is_assembly = || self.inspect(|view| crate::assembly::of(view, operation.operands[0]).is_some());
        Extension::signed_if(match (site, index.checked_sub(1)) {
            (Some(_), Some(_)) if is_assembly() => self.ty(operation.operands[index]) != Type::I1,
            (Some(site), Some(parameter)) => [Some(site.attributes), declared(operation.operands[0].as_global())]
                .into_iter()
                .any(|list| list.is_some_and(|list| is_signed(module.attributes.parameter(list, parameter)))),
            _ if operation.opcode() == Opcode::Ret => declared(Some(self.inspect(|view| view.function.global)))
                .is_some_and(|list| is_signed(module.attributes.result(list))),
            _ => false,
        })
    }

    /// The types of the units that a type which is not held travels in.
    fn units_of(&self, ty: Type) -> TypeList {
        if ty.is_aggregate() || ty.is_float() {
            return self.forms.part_types(ty).map(|part| self.carrier(part)).collect();
        }
        let unit = self.forms.target.carrier(ty);
        match (ty.is_vector(), unit.is_vector()) {
            (false, _) => {
                let words = ty.bits().saturating_sub(unit.bits()).div_ceil(WORD_BITS) as usize;
                [unit].into_iter().chain(std::iter::repeat_n(Type::I64, words)).collect()
            }
            (true, true) => TypeList::from_elem(unit, ty.lanes().div_ceil(unit.lanes()) as usize),
            (true, false) => TypeList::from_elem(self.carrier(ty.scalar()), ty.lanes() as usize),
        }
    }

    /// The one unit, or a struct of them all.
    fn carrier(&self, ty: Type) -> Type {
        if self.forms.passes(ty) {
            return ty;
        }
        match &self.units_of(ty)[..] {
            &[unit] => unit,
            units => self.module().types.literal_struct(units, false),
        }
    }

    fn carry(&self, value: Value, extension: Extension) -> Value {
        let ty = self.ty(value);
        if self.forms.passes(ty) {
            return value;
        }
        let types = self.units_of(ty);
        let each = |parts: List| parts.into_iter().map(|part| self.carry(part, extension)).collect();
        let units: List = match types.first() {
            Some(&unit) if ty.is_int() && types.len() == 1 => return self.resize(value, unit, extension),
            Some(&Type::I128) if ty.is_int() => {
                let words = self.words(value, extension);
                [self.truncate(value, Type::I128)].into_iter().chain(words[2..].iter().copied()).collect()
            }
            _ if ty.is_int() => self.words(value, extension),
            Some(&unit) if ty.is_vector() && self.forms.of(ty) == Form::Pieces(unit) => self.parts(value),
            Some(&unit) if self.is_widened_mask(ty, unit) => {
                self.chunks(self.cast(Opcode::SExt, value, ty.with_scalar(unit.scalar())), unit)
            }
            Some(&unit) if ty.is_vector() && unit.is_vector() => {
                let lanes: List =
                    self.lanes(value).into_iter().map(|lane| self.fit_lane(lane, unit.scalar())).collect();
                lanes.chunks(unit.lanes() as usize).map(|lanes| self.assemble(unit, lanes)).collect()
            }
            _ if ty.is_vector() => each(self.lanes(value)),
            _ => each(self.parts(value)),
        };
        if let [unit] = units[..] { unit } else { self.aggregate(self.carrier(ty), &units) }
    }

    /// The reverse of [`Self::carry`].
    fn unload(&self, carrier: Value, ty: Type) -> Value {
        if self.forms.passes(ty) {
            return carrier;
        }
        let types = self.units_of(ty);
        let units = if types.len() == 1 { List::from_elem(carrier, 1) } else { self.members(carrier) };
        match types.first() {
            _ if ty.is_int() && types.len() == 1 => self.truncate(carrier, ty),
            Some(&Type::I128) if ty.is_int() => {
                let first = [units[0], self.lshr_by(units[0], WORD_BITS)].map(|half| self.truncate(half, Type::I64));
                self.with_words(ty, &[&first, &units[1..]].concat())
            }
            _ if ty.is_int() => self.with_words(ty, &units),
            Some(&unit) if ty.is_vector() && self.forms.of(ty) == Form::Pieces(unit) => self.join(ty, &units),
            Some(&unit) if self.is_widened_mask(ty, unit) => {
                self.cast(Opcode::Trunc, self.concatenate(ty.with_scalar(unit.scalar()), units), ty)
            }
            Some(&unit) if ty.is_vector() && unit.is_vector() => {
                let lanes = units.into_iter().flat_map(|unit| self.lanes(unit)).take(ty.lanes() as usize);
                self.assemble(ty, &lanes.map(|lane| self.fit_lane(lane, ty.scalar())).collect::<List>())
            }
            _ if ty.is_vector() => {
                self.assemble(ty, &units.into_iter().map(|unit| self.unload(unit, ty.scalar())).collect::<List>())
            }
            _ => {
                let parts = units.into_iter().zip(self.forms.part_types(ty));
                self.join(ty, &parts.map(|(unit, part)| self.unload(unit, part)).collect::<List>())
            }
        }
    }

    /// Whether a mask that has registers of its own travels in vectors of wider lanes.
    fn is_widened_mask(&self, ty: Type, unit: Type) -> bool {
        unit.is_vector() && self.packed_piece(ty).is_some()
    }

    fn fit_lane(&self, lane: Value, ty: Type) -> Value {
        if self.ty(lane) == ty {
            lane
        } else {
            self.with_bits(ty, self.zext(self.bits_of(lane), self.integer_like(ty)))
        }
    }
}
