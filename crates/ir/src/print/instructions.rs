//! Prints instructions. It must cope with invalid ones, as the verifier's messages quote them.

use super::Printer;
use crate::{Flags, Function, Instruction, InstructionId, Opcode, Ordering, SyncScope, Type, Value, View, spelling};

impl Printer<'_> {
    pub(super) fn instruction(&mut self, function: &Function, id: InstructionId) {
        let instruction = &function[id];
        if instruction.ty != Type::VOID {
            self.local_name("%", id.into());
            self.text(" = ");
        }
        self.opcode(instruction);
        self.operands(function, instruction);
        use Opcode::*;
        match instruction.opcode {
            Load | Store | Fence | CmpXchg | AtomicRmw => self.access(instruction),
            Alloca => {
                self.show(format_args!(", align {}", instruction.alloca_align().bytes()));
                self.text(if instruction.ty.address_space() == 0 { "" } else { "," });
                self.address_space(instruction.ty, 0);
            }
            VaArg => self.list([", ", ""], [instruction.ty], Self::ty),
            opcode if opcode.is_cast() => self.list([" to ", ""], [instruction.ty], Self::ty),
            _ => {}
        }
    }

    /// The opcode with its flags and its predicate or operation.
    pub(super) fn opcode(&mut self, instruction: &Instruction) {
        let (opcode, mut flags) = (instruction.opcode, instruction.flags);
        if let Some((word, _)) = spelling::TAIL_KINDS.iter().find(|row| opcode == Opcode::Call && flags.contains(row.1))
        {
            self.show(format_args!("{word} "));
        }
        self.text(opcode.name());
        if matches!(opcode, Opcode::Load | Opcode::Store) {
            self.word_if(instruction.access().ordering != Ordering::NotAtomic, "atomic");
        }
        for &(word, flag) in spelling::flags(opcode) {
            if flags.contains(flag) {
                self.word(word);
                flags.remove(flag);
            }
        }
        match opcode {
            Opcode::ICmp => self.word(instruction.int_predicate().name()),
            Opcode::FCmp => self.word(instruction.float_predicate().name()),
            Opcode::AtomicRmw => self.word(instruction.atomic_op().name()),
            _ => {}
        }
    }

    fn operands(&mut self, function: &Function, instruction: &Instruction) {
        use Opcode::*;
        let view = View::new(self.module, function);
        match (instruction.opcode, view.operands(instruction)) {
            (Call | Invoke | CallBr, _) => self.call(function, instruction),
            (Ret, []) => self.word("void"),
            (Switch, [value, default, cases @ ..]) => {
                self.typed_values(function, [" ", " [\n"], &[*value, *default]);
                cases.chunks(2).for_each(|case| self.typed_values(function, ["    ", "\n"], case));
                self.text("  ]");
            }
            (IndirectBr, [address, targets @ ..]) => {
                self.typed_values(function, [" ", ", "], &[*address]);
                self.typed_values(function, ["[", "]"], targets);
            }
            (Phi, incoming) => {
                self.list([" ", " "], [instruction.ty], Self::ty);
                self.separated(", ", incoming.chunks(2), |printer, pair| printer.values(function, ["[ ", " ]"], pair));
            }
            (Alloca, &[count]) => {
                self.list([" ", ""], [instruction.element()], Self::ty);
                if Some(count) != Value::small_int(Type::I32, 1) {
                    self.typed_values(function, [", ", ""], &[count]);
                }
            }
            (opcode @ (Load | GetElementPtr), operands) => {
                self.list([" ", ", "], [if opcode == Load { instruction.ty } else { instruction.element() }], Self::ty);
                self.typed_values(function, ["", ""], operands);
            }
            (opcode @ (ExtractValue | InsertValue), operands) => {
                let (values, indices) = operands.split_at(operands.len().min(1 + usize::from(opcode == InsertValue)));
                self.typed_values(function, [" ", ", "], values);
                self.separated(", ", indices, |printer, &index| printer.show(view.unsigned(index).unwrap_or(0)));
            }
            (LandingPad, clauses) => {
                self.list([" ", ""], [instruction.ty], Self::ty);
                self.word_if(instruction.flags.contains(Flags::CLEANUP), "cleanup");
                for &clause in clauses {
                    let lead = if view.type_of(clause).is_array() { " filter " } else { " catch " };
                    self.typed_values(function, [lead, ""], &[clause]);
                }
            }
            (CatchSwitch | CatchPad | CleanupPad | CatchRet | CleanupRet, [pad, rest @ ..]) => {
                self.funclet(function, instruction, *pad, rest);
            }
            (opcode, &[left, right]) if opcode.is_binary() || matches!(opcode, ICmp | FCmp) => {
                self.typed_values(function, [" ", ", "], &[left]);
                self.value(function, right);
            }
            (_, []) => {}
            (_, operands) => self.typed_values(function, [" ", ""], operands),
        }
    }

    fn values(&mut self, function: &Function, brackets: [&str; 2], values: &[Value]) {
        self.list(brackets, values, |printer, &value| printer.value(function, value));
    }

    fn access(&mut self, instruction: &Instruction) {
        let access = instruction.access();
        if access.scope != SyncScope::SYSTEM && access.ordering != Ordering::NotAtomic {
            self.list([" syncscope(", ")"], [self.module.sync_scope_name(access.scope)], Self::string);
        }
        for ordering in [access.ordering, access.failure] {
            self.word_if(ordering != Ordering::NotAtomic, ordering.name());
        }
        if instruction.opcode != Opcode::Fence {
            self.show(format_args!(", align {}", access.align.bytes()));
        }
    }

    fn funclet(&mut self, function: &Function, instruction: &Instruction, pad: Value, rest: &[Value]) {
        let lead = if instruction.ty == Type::VOID { " from " } else { " within " };
        self.values(function, [lead, ""], &[pad]);
        let unwind = match instruction.opcode {
            Opcode::CatchRet => return self.typed_values(function, [" to ", ""], rest),
            Opcode::CleanupRet => rest,
            Opcode::CatchSwitch => {
                let unwinds = instruction.flags.contains(Flags::UNWINDS);
                let (handlers, unwind) = rest.split_at(rest.len().saturating_sub(unwinds.into()));
                self.typed_values(function, [" [", "]"], handlers);
                unwind
            }
            _ => return self.typed_values(function, [" [", "]"], rest),
        };
        self.typed_values(function, [" unwind ", if unwind.is_empty() { "to caller" } else { "" }], unwind);
    }

    fn call(&mut self, function: &Function, instruction: &Instruction) {
        let (module, view) = (self.module, View::new(self.module, function));
        let call = view.call(instruction);
        let signature = module.types.signature(call.site.signature);
        self.convention(call.site.convention);
        self.attributes(module.attributes.result(call.site.attributes));
        self.address_space(view.type_of(call.callee), module.data_layout.program_address_space);
        self.list([" ", " "], [if signature.variadic { call.site.signature } else { signature.result }], Self::ty);
        self.value(function, call.callee);
        let forwards = instruction.flags.contains(Flags::MUST_TAIL)
            && module.types.signature(module[function.global].value_type).variadic;
        self.parameter_list(call.arguments.iter().enumerate(), forwards, |printer, (index, &argument)| {
            printer.ty(view.type_of(argument));
            printer.attributes(module.attributes.parameter(call.site.attributes, index));
            printer.values(function, [" ", ""], &[argument]);
        });
        self.function_attributes(call.site.attributes);

        let mut rest = &view.operands(instruction)[1 + call.arguments.len()..];
        if call.site.bundles.len != 0 {
            self.list([" [ ", " ]"], call.site.bundles.of(&function.bundles), |printer, bundle| {
                let operands;
                (operands, rest) = rest.split_at(bundle.operand_count as usize);
                printer.string(module.words.get(bundle.tag));
                printer.typed_values(function, ["(", ")"], operands);
            });
        }
        if let [normal, others @ ..] = rest {
            self.typed_values(function, [" to ", ""], &[*normal]);
            let brackets = if instruction.opcode == Opcode::Invoke { [" unwind ", ""] } else { [" [", "]"] };
            self.typed_values(function, brackets, others);
        }
    }
}
