//! Prints types.

use super::Printer;
use crate::{StructType, Type, TypeKind};

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: Type) {
        match ty.kind() {
            TypeKind::Int => self.show(format_args!("i{}", ty.bits())),
            TypeKind::Ptr => {
                self.text("ptr");
                self.address_space(ty, 0);
            }
            TypeKind::Void => self.text("void"),
            TypeKind::Half => self.text("half"),
            TypeKind::BFloat => self.text("bfloat"),
            TypeKind::Float => self.text("float"),
            TypeKind::Double => self.text("double"),
            TypeKind::X86Fp80 => self.text("x86_fp80"),
            TypeKind::Fp128 => self.text("fp128"),
            TypeKind::PpcFp128 => self.text("ppc_fp128"),
            TypeKind::Label => self.text("label"),
            TypeKind::Metadata => self.text("metadata"),
            TypeKind::Token => self.text("token"),
            TypeKind::X86Amx => self.text("x86_amx"),
            TypeKind::Vector => {
                self.show(format_args!("<{}{} x ", if ty.is_scalable() { "vscale x " } else { "" }, ty.lanes()));
                self.ty(ty.scalar());
                self.text(">");
            }
            TypeKind::Array | TypeKind::Struct => self.nested(|printer| printer.aggregate_type(ty)),
            TypeKind::Function => self.nested(|printer| printer.function_type(ty)),
            TypeKind::Target => self.nested(|printer| printer.target_type(ty)),
        }
    }

    /// ` addrspace(n)`, unless `pointer` lies in the space that goes without saying.
    pub(super) fn address_space(&mut self, pointer: Type, default: u32) {
        if pointer.address_space() != 0 || default != 0 {
            self.show(format_args!(" addrspace({})", pointer.address_space()));
        }
    }

    fn aggregate_type(&mut self, ty: Type) {
        let types = &self.module.types;
        if let Some((element, count)) = types.array_parts(ty) {
            self.show(format_args!("[{count} x "));
            self.ty(element);
            self.text("]");
        } else if let Some(name) = types.struct_name(ty) {
            self.struct_name(ty, name);
        } else {
            self.struct_body(types.struct_body(ty));
        }
    }

    fn struct_name(&mut self, ty: Type, name: &[u8]) {
        if !name.is_empty() {
            return self.name("%", name);
        }
        if self.struct_numbers.is_empty() {
            let types = &self.module.types;
            let unnamed = types.named_structs().iter().filter(|&&ty| types.struct_name(ty) == Some(b""));
            self.struct_numbers = unnamed.copied().zip(0..).collect();
        }
        let number = self.struct_numbers[&ty];
        self.show(format_args!("%{number}"));
    }

    pub(super) fn struct_body(&mut self, body: Option<&StructType>) {
        match body {
            Some(body) => self.list(struct_brackets(body), body.fields.iter().copied(), Self::ty),
            None => self.text("opaque"),
        }
    }

    fn function_type(&mut self, ty: Type) {
        let signature = self.module.types.signature(ty);
        self.ty(signature.result);
        self.text(" ");
        self.parameter_list(signature.parameters.iter().copied(), signature.variadic, Self::ty);
    }

    pub(super) fn parameter_list<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        variadic: bool,
        mut print: impl FnMut(&mut Self, T),
    ) {
        self.list(["(", ")"], items.map(Some).chain(variadic.then_some(None)), |printer, item| match item {
            Some(item) => print(printer, item),
            None => printer.text("..."),
        });
    }

    fn target_type(&mut self, ty: Type) {
        let parts = self.module.types.target_parts(ty);
        self.text("target(");
        self.string(&parts.name);
        for &ty in &parts.types {
            self.text(", ");
            self.ty(ty);
        }
        parts.integers.iter().for_each(|integer| self.show(format_args!(", {integer}")));
        self.text(")");
    }
}

pub(super) fn struct_brackets(body: &StructType) -> [&'static str; 2] {
    match (body.packed, body.fields.is_empty()) {
        (false, false) => ["{ ", " }"],
        (false, true) => ["{", "}"],
        (true, false) => ["<{ ", " }>"],
        (true, true) => ["<{", "}>"],
    }
}
