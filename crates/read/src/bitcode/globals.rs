//! The records of variables, functions, aliases, ifuncs and comdats.

use lowr_ir::limits::MAX_ITEMS;
use lowr_ir::{
    CallingConvention, CodeModel, Comdat, ComdatSelection, DllStorage, Error, FunctionHeader, Global, GlobalId,
    GlobalKind, Linkage, Module, Name, Result, Sanitizer, TlsModel, Type, UnnamedAddr, Value, Variable, Visibility,
    ensure,
};

use super::Header;
use super::fields::{Fields, alignment, pick, pick_optional, text, undefined};
use super::types::Known;
use super::values::{Slot, Values};
use crate::upgrade::attributes::with_pointees;

const SECTION_NAME: u64 = 5;
const VARIABLE: u64 = 7;
const FUNCTION: u64 = 8;
const OLD_ALIAS: u64 = 9;
const COLLECTOR_NAME: u64 = 11;
const COMDAT: u64 = 12;
const ALIAS: u64 = 14;
const IFUNC: u64 = 18;

/// What a global wants a constant for. Constants come later in the file.
#[derive(Clone, Copy)]
enum Role {
    /// An initialiser, a personality, an aliasee or a resolver.
    Main,
    Prefix,
    Prologue,
}

#[derive(Default)]
pub struct GlobalReader<'a> {
    strings: &'a [u8],
    sections: Vec<Vec<u8>>,
    collectors: Vec<Vec<u8>>,
    wanted: Vec<(GlobalId, Role, u64)>,
}

impl<'a> GlobalReader<'a> {
    pub fn new(strings: &'a [u8]) -> Self {
        GlobalReader { strings, ..Self::default() }
    }

    /// Reads a record of the module's block, and gives the value that it defines, if any.
    pub fn record(&mut self, header: &mut Header<'a>, code: u64, mut fields: Fields) -> Result<Option<Slot>> {
        match code {
            SECTION_NAME => self.sections.push(text(fields.0)),
            COLLECTOR_NAME => self.collectors.push(text(fields.0)),
            COMDAT => {
                let mut name = self.own_name(header, &mut fields)?;
                let selection = pick(ComdatSelection::ALL, fields.next()?.wrapping_sub(1), "comdat selection")?;
                if header.version < 2 {
                    name = text(fields.next().and_then(|length| fields.take(length))?).into();
                }
                header.module.comdats.push(Comdat { name, selection });
            }
            VARIABLE | FUNCTION | ALIAS | OLD_ALIAS | IFUNC => return self.global(header, code, fields).map(Some),
            _ => {}
        }
        Ok(None)
    }

    fn global(&mut self, header: &mut Header<'a>, code: u64, mut fields: Fields) -> Result<Slot> {
        let id = GlobalId(header.module.globals.len() as u32);
        ensure!(id.0 < MAX_ITEMS, "there are over {MAX_ITEMS} globals");
        let (name, mut type_id) = (self.own_name(header, &mut fields)?, fields.next()?);
        let stated = pick(&header.types, type_id, "type")?;
        // Before LLVM 3.7 or 3.8, the type was that of the global's address.
        let is_address = match code {
            VARIABLE => fields.0.first().is_some_and(|options| options & 2 == 0),
            _ => code == OLD_ALIAS || code == FUNCTION && stated.is_ptr(),
        };
        if is_address {
            type_id = header.types.pointee_id(Known::Is(type_id as u32))?.into();
        }
        if header.is_old() {
            header.known.push(Known::PointerTo(type_id as u32));
        }
        let mut global = Global::new(name, GlobalKind::Alias(Value::FALSE), header.types[type_id as usize]);
        match code {
            VARIABLE => self.variable(header, id, &mut global, fields)?,
            FUNCTION => self.function(header, id, &mut global, fields)?,
            _ => self.indirect(code, id, &mut global, fields)?,
        }
        if is_address {
            global.pointer_type = stated;
        }
        if let (GlobalKind::Function(function), true) = (&mut global.kind, header.is_old()) {
            let parameters = header.types.members(type_id as u32);
            let pointee = |index: usize| header.types.pointee(Known::Is(*parameters.get(index + 1)?));
            function.attributes = with_pointees(&header.module, function.attributes, pointee);
        }
        // It meant nothing, but could be said before LLVM 3.5.
        if global.linkage.is_local() {
            global.visibility = Visibility::Default;
        }
        let is_hidden = global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
        global.dso_local |= global.linkage.is_local() || is_hidden;
        let slot = Slot { value: id.into(), ty: global.pointer_type };
        header.module.globals.push(global);
        Ok(slot)
    }

    fn variable(&mut self, header: &Header, id: GlobalId, global: &mut Global<'a>, mut fields: Fields) -> Result<()> {
        let [options, initialiser, linkage_code, align, section] = fields.array()?;
        global.pointer_type = Type::pointer(options >> 2)?;
        self.want(id, Role::Main, initialiser);
        linkage(global, linkage_code)?;
        global.align = alignment(align)?;
        self.section(global, section)?;
        global.visibility = visibility(fields.or_zero())?;
        global.thread_local = thread_local(fields.or_zero())?;
        global.unnamed_addr = unnamed_addr(fields.or_zero())?;
        let externally_initialised = fields.or_zero() != 0;
        dll_storage(global, fields.or_zero())?;
        global.comdat = comdat(&header.module, fields.or_zero())?;
        let attributes = pick(&header.attribute_lists, fields.or_zero(), "attribute list")?;
        global.dso_local = fields.or_zero() != 0;
        self.partition(global, &mut fields)?;
        let sanitizers = fields.or_zero();
        for &sanitizer in Sanitizer::ALL.iter().filter(|&&sanitizer| sanitizers >> sanitizer as u32 & 1 != 0) {
            global.rare_mut().sanitizers.push(sanitizer);
        }
        if let Some(model) = pick_optional(CodeModel::ALL, fields.or_zero(), "code model")? {
            global.rare_mut().code_model = Some(model);
        }
        let is_constant = options & 1 != 0;
        global.kind =
            GlobalKind::Variable(Variable { initialiser: None, is_constant, externally_initialised, attributes });
        Ok(())
    }

    fn function(&mut self, header: &Header, id: GlobalId, global: &mut Global<'a>, mut fields: Fields) -> Result<()> {
        ensure!(global.value_type.is_function(), "a function of the bitcode lacks a function type");
        let [convention, is_declaration, linkage_code, attributes, align, section] = fields.array()?;
        let function = FunctionHeader {
            has_body: is_declaration == 0,
            convention: CallingConvention(convention as u16 & 0x3ff),
            attributes: pick(&header.attribute_lists, attributes, "attribute list")?,
            ..FunctionHeader::default()
        };
        global.kind = GlobalKind::Function(function.named(&global.name));
        linkage(global, linkage_code)?;
        global.align = alignment(align)?;
        self.section(global, section)?;
        global.visibility = visibility(fields.or_zero())?;
        if let Some(collector) = pick_optional(&self.collectors, fields.or_zero(), "garbage collector")? {
            global.rare_mut().gc = collector.into();
        }
        global.unnamed_addr = unnamed_addr(fields.or_zero())?;
        self.want(id, Role::Prologue, fields.or_zero());
        dll_storage(global, fields.or_zero())?;
        global.comdat = comdat(&header.module, fields.or_zero())?;
        self.want(id, Role::Prefix, fields.or_zero());
        self.want(id, Role::Main, fields.or_zero());
        global.dso_local = fields.or_zero() != 0;
        global.pointer_type = Type::pointer(fields.or_zero())?;
        self.partition(global, &mut fields)
    }

    /// An alias or an ifunc.
    fn indirect(&mut self, code: u64, id: GlobalId, global: &mut Global<'a>, mut fields: Fields) -> Result<()> {
        global.pointer_type = Type::pointer(if code == OLD_ALIAS { 0 } else { fields.next()? })?;
        let [target, linkage_code] = fields.array()?;
        self.wanted.push((id, Role::Main, target));
        linkage(global, linkage_code)?;
        global.visibility = visibility(fields.or_zero())?;
        if code == IFUNC {
            global.kind = GlobalKind::IFunc(Value::FALSE);
        } else {
            dll_storage(global, fields.or_zero())?;
            global.thread_local = thread_local(fields.or_zero())?;
            global.unnamed_addr = unnamed_addr(fields.or_zero())?;
        }
        global.dso_local = fields.or_zero() != 0;
        self.partition(global, &mut fields)
    }

    /// Takes a field that is 0, or 1 more than the id of a constant.
    fn want(&mut self, global: GlobalId, role: Role, field: u64) {
        self.wanted.extend(field.checked_sub(1).map(|id| (global, role, id)));
    }

    /// Gives each global the constants that it wanted.
    pub fn resolve(&self, module: &mut Module, values: &Values) -> Result<()> {
        for &(global, role, id) in &self.wanted {
            let (global, value) = (&mut module.globals[global.index()], values.get(id)?.value);
            match (role, &mut global.kind) {
                (Role::Prefix, _) => global.rare_mut().prefix = Some(value),
                (Role::Prologue, _) => global.rare_mut().prologue = Some(value),
                (Role::Main, GlobalKind::Variable(variable)) => variable.initialiser = Some(value),
                (Role::Main, GlobalKind::Function(function)) => function.personality = Some(value),
                (Role::Main, GlobalKind::Alias(target) | GlobalKind::IFunc(target)) => *target = value,
            }
        }
        Ok(())
    }

    /// Empty for now in a file that has no string table.
    fn own_name(&self, header: &Header, fields: &mut Fields) -> Result<Name<'a>> {
        if header.version < 2 { Ok(Name::default()) } else { self.name(fields) }
    }

    fn name(&self, fields: &mut Fields) -> Result<Name<'a>> {
        let (offset, length) = (fields.or_zero() as usize, fields.or_zero() as usize);
        let name = self.strings.get(offset..).and_then(|rest| rest.get(..length));
        name.map(Name::Borrowed).ok_or_else(|| Error::new("a name lies outside the bitcode's string table"))
    }

    fn section(&self, global: &mut Global<'a>, field: u64) -> Result<()> {
        if let Some(section) = pick_optional(&self.sections, field, "section")? {
            global.rare_mut().section = section.into();
        }
        Ok(())
    }

    fn partition(&self, global: &mut Global<'a>, fields: &mut Fields) -> Result<()> {
        let partition = self.name(fields)?;
        if !partition.is_empty() {
            global.rare_mut().partition = partition;
        }
        Ok(())
    }
}

/// Where two codes mean the same, the lower is of an older LLVM. 5 and 6 were `dllimport` and `dllexport`.
fn linkage(global: &mut Global, code: u64) -> Result<()> {
    global.linkage = match code {
        0 | 5 | 6 => Linkage::External,
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 | 13 | 14 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        1 | 16 => Linkage::Weak,
        10 | 17 => Linkage::WeakOdr,
        4 | 18 => Linkage::LinkOnce,
        11 | 15 | 19 => Linkage::LinkOnceOdr,
        _ => return Err(undefined("linkage", code)),
    };
    if let 5 | 6 = code { dll_storage(global, code - 4) } else { Ok(()) }
}

fn visibility(code: u64) -> Result<Visibility> {
    pick(Visibility::ALL, code, "visibility")
}

fn thread_local(code: u64) -> Result<Option<TlsModel>> {
    pick_optional(TlsModel::ALL, code, "thread-local model")
}

fn unnamed_addr(code: u64) -> Result<Option<UnnamedAddr>> {
    pick_optional(UnnamedAddr::ALL, code, "kind of `unnamed_addr`")
}

fn dll_storage(global: &mut Global, code: u64) -> Result<()> {
    if let Some(storage) = pick_optional(DllStorage::ALL, code, "DLL storage class")? {
        global.rare_mut().dll_storage = Some(storage);
    }
    Ok(())
}

fn comdat(module: &Module, field: u64) -> Result<Option<u32>> {
    if field <= module.comdats.len() as u64 {
        Ok((field as u32).checked_sub(1))
    } else {
        Err(undefined("comdat", field))
    }
}
