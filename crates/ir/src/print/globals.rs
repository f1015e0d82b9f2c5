//! Prints what lies outside functions, and the parts that all kinds of global share.

use super::Printer;
use crate::{
    ConstantKind, Function, Global, GlobalId, GlobalKind, Linkage, Opcode, TlsModel, Value, Variable, View, Visibility,
};

impl Printer<'_> {
    /// All that comes before the globals.
    pub(super) fn preamble(&mut self) {
        let module = self.module;
        for (lead, text) in [
            ("source_filename = ", &module.source_filename),
            ("target datalayout = ", &module.data_layout_text),
            ("target triple = ", &module.triple),
        ] {
            if !text.is_empty() {
                self.list([lead, "\n"], [&**text], Self::string);
            }
        }
        self.paragraph(module.asm.split_inclusive(|&byte| byte == b'\n'), |printer, line| {
            printer.text("module asm ");
            printer.string(line.strip_suffix(b"\n").unwrap_or(line));
        });
        self.paragraph(module.types.named_structs(), |printer, &ty| {
            printer.ty(ty);
            printer.text(" = type ");
            printer.struct_body(module.types.struct_body(ty));
        });
        self.paragraph(&module.comdats, |printer, comdat| {
            printer.name("$", &comdat.name);
            printer.show(format_args!(" = comdat {}", comdat.selection.name()));
        });
    }

    pub(super) fn linkage_and_visibility(&mut self, global: &Global) {
        let says_external = global.is_declaration() && global.as_variable().is_some();
        self.word_if(global.linkage != Linkage::External || says_external, global.linkage.name());
        let is_hidden = global.visibility != Visibility::Default;
        let implied = global.linkage.is_local() || is_hidden && global.linkage != Linkage::ExternWeak;
        self.word_if(global.dso_local && !implied, "dso_local");
        self.word_if(is_hidden, global.visibility.name());
        if let Some(storage) = global.rare.as_ref().and_then(|rare| rare.dll_storage) {
            self.word(storage.name());
        }
    }

    pub(super) fn unnamed_addr(&mut self, global: &Global) {
        if let Some(unnamed) = global.unnamed_addr {
            self.word(unnamed.name());
        }
    }

    /// A variable, alias or ifunc.
    pub(super) fn data(&mut self, empty: &Function, id: GlobalId) {
        let global = &self.module[id];
        self.global_name(id);
        self.text(" =");
        self.linkage_and_visibility(global);
        match global.thread_local {
            Some(TlsModel::GeneralDynamic) => self.word("thread_local"),
            Some(model) => self.show(format_args!(" thread_local({})", model.name())),
            None => {}
        }
        self.unnamed_addr(global);
        match global.kind {
            GlobalKind::Variable(variable) => self.variable(empty, global, &variable),
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                let lead = if matches!(global.kind, GlobalKind::Alias(_)) { " alias " } else { " ifunc " };
                self.list([lead, ", "], [global.value_type], Self::ty);
                self.aliasee(empty, target);
            }
            GlobalKind::Function(_) => {}
        }
        self.placement(global, ", ");
        self.attachments(", ", &global.attachments);
        if let Some(variable) = global.as_variable() {
            self.function_attributes(variable.attributes);
        }
    }

    fn aliasee(&mut self, empty: &Function, target: Value) {
        use Opcode::*;
        match View::new(self.module, empty).constant(target).map(|(constant, _)| constant.kind) {
            // LLVM refuses these with their type.
            Some(ConstantKind::Expression { opcode: BitCast | GetElementPtr | AddrSpaceCast | IntToPtr, .. }) => {
                self.value(empty, target);
            }
            _ => self.typed_value(empty, target),
        }
    }

    fn variable(&mut self, empty: &Function, global: &Global, variable: &Variable) {
        self.address_space(global.pointer_type, 0);
        self.word_if(variable.externally_initialised, "externally_initialized");
        self.text(if variable.is_constant { " constant " } else { " global " });
        self.ty(global.value_type);
        if let Some(initialiser) = variable.initialiser {
            self.text(" ");
            self.value(empty, initialiser);
        }
    }

    /// Section, comdat, alignment and the like, each after `lead`.
    pub(super) fn placement(&mut self, global: &Global, lead: &str) {
        if let Some(rare) = &global.rare {
            for (word, name) in [("section", &rare.section), ("partition", &rare.partition)] {
                if !name.is_empty() {
                    self.show(format_args!("{lead}{word} "));
                    self.string(name);
                }
            }
            if let Some(model) = rare.code_model {
                self.show(format_args!("{lead}code_model \"{}\"", model.name()));
            }
            rare.sanitizers.iter().for_each(|sanitizer| self.show(format_args!("{lead}{}", sanitizer.name())));
        }
        if let Some(index) = global.comdat {
            let name = &self.module.comdats[index as usize].name;
            self.show(format_args!("{lead}comdat"));
            if *name != global.name {
                self.name("($", name);
                self.text(")");
            }
        }
        if let Some(align) = global.align {
            self.show(format_args!("{lead}align {}", align.bytes()));
        }
    }
}
