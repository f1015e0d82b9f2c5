//! Keeps the debug info of LLVM 4 and later as today's, and drops what is older.

use std::sync::atomic::{AtomicBool, Ordering};

use lowr_ir::metadata::{Field, Kind, Node, expression_argument_count};
use lowr_ir::{
    Attachment, DebugRecordKind, Decoder, Function, MetadataId, MetadataOperand, Module, NamedMetadata, Opcode, Result,
    Source, View,
};

use super::metadata::{Made, Nodes};

/// The bits of `spFlags` that were fields of their own.
pub const LOCAL: u64 = 4;
pub const DEFINITION: u64 = 8;
pub const OPTIMISED: u64 = 16;
const MAIN: u64 = 0x100;
/// Where `flags` had that last one before LLVM 9.
pub const OLD_MAIN_FLAG: u64 = 1 << 21;

const DEREFERENCE: u64 = 0x6;
const CONSTANT: u64 = 0x10;
const MINUS: u64 = 0x1c;
const PLUS: u64 = 0x22;
const PLUS_CONSTANT: u64 = 0x23;
const BIT_PIECE: u64 = 0x9d;
const FRAGMENT: u64 = 0x1000;

/// The value of the module flag `Debug Info Version` since LLVM 3.7.
const VERSION: i64 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Age {
    /// The module states this version, or 0 for none.
    OtherVersion(i64),
    Before4,
    /// It says `DW_OP_deref` of a variable whose address is computed or passed.
    Clang4,
    Recent,
}

pub struct DebugInfo {
    age: Age,
    has_lost_units: bool,
    has_lost_any: AtomicBool,
}

impl DebugInfo {
    /// Takes outdated debug info out of the module's header.
    pub fn keep_or_drop(source: &mut dyn Source) -> DebugInfo {
        // Whoever needs a damaged node reports it.
        let age = age(source).unwrap_or(Age::Recent);
        let mut info = DebugInfo { age, has_lost_units: false, has_lost_any: AtomicBool::new(false) };
        if !info.is_kept() {
            let mut outdated = source
                .module()
                .named_metadata
                .iter()
                .map(|named| is_outdated(source, named))
                .collect::<Vec<_>>()
                .into_iter();
            let module = source.module_mut();
            let count = module.named_metadata.len();
            module.named_metadata.retain(|_| outdated.next() == Some(false));
            info.has_lost_units = module.named_metadata.len() < count;
            for global in module.globals.iter_mut().filter(|global| !global.attachments.is_empty()) {
                info.drop_attachments(&mut global.attachments, |kind| module.words.get(kind));
            }
        }
        info
    }

    pub fn is_kept(&self) -> bool {
        matches!(self.age, Age::Clang4 | Age::Recent)
    }

    pub fn has_lost_units(&self) -> bool {
        self.has_lost_units
    }

    pub fn note_loss(&self) {
        self.has_lost_any.store(true, Ordering::Relaxed);
    }

    pub fn warning(&self) -> Option<String> {
        let reason = match self.age {
            Age::OtherVersion(0) => "states no version".to_owned(),
            Age::OtherVersion(version) => format!("has the outdated version {version}"),
            _ => "is older than LLVM 4's".to_owned(),
        };
        let has_lost = self.has_lost_units || self.has_lost_any.load(Ordering::Relaxed);
        has_lost.then(|| format!("ignoring debug info that {reason}"))
    }

    fn drop_attachments<'m>(&self, attachments: &mut Vec<Attachment>, name: impl Fn(u32) -> &'m [u8]) {
        attachments.extract_if(.., |attachment| name(attachment.kind) == b"dbg").for_each(|_| self.note_loss());
    }

    #[inline]
    pub fn upgrade_body(&self, module: &Module, nodes: &mut Nodes, function: &mut Function) -> Result<()> {
        let notes = &mut function.notes;
        if self.age == Age::Clang4 {
            return drop_dereferences(module, nodes, function);
        } else if !self.is_kept() {
            if !notes.locations.is_empty() || !notes.debug_records.is_empty() {
                self.note_loss();
            }
            notes.locations.clear();
            notes.debug_records.clear();
            self.drop_attachments(&mut notes.function_attachments, |kind| module.words.get(kind));
        }
        Ok(())
    }
}

/// Whether a list of a module without valid debug info is a part of that, or would bring a part back.
fn is_outdated(source: &dyn Source, list: &NamedMetadata) -> bool {
    if list.name.starts_with(b"llvm.") {
        return list.name.starts_with(b"llvm.dbg.") || *list.name == *b"llvm.gcov";
    }
    let (mut decoder, mut node) = (source.decoder(false), Node::default());
    list.nodes.iter().any(|&id| {
        let is_read = decoder.node(id, &mut node).is_ok();
        let lacks_unit = node.number(Field::SubprogramFlags) & DEFINITION != 0 && node.reference(Field::Unit).is_none();
        is_read && (lacks_unit || node.kind == Kind::CompileUnit)
    })
}

fn age(source: &dyn Source) -> Result<Age> {
    let module = source.module();
    let named = |name: &'static str| {
        module.named_metadata.iter().filter(move |named| *named.name == *name.as_bytes()).flat_map(|it| &it.nodes)
    };
    if named("llvm.module.flags").next().is_none() {
        return Ok(Age::OtherVersion(0));
    }
    let (mut decoder, mut node) = (source.decoder(false), Node::default());
    let version = version(module, &mut *decoder, named("llvm.module.flags"))?;
    if version != VERSION {
        return Ok(Age::OtherVersion(version));
    }
    let mut age = Age::Recent;
    for &unit in named("llvm.dbg.cu") {
        decoder.node(unit, &mut node)?;
        if node.text(Field::Producer).starts_with(b"clang version 4.") {
            age = Age::Clang4;
        }
        let lists_subprograms = !node.elements.is_empty();
        if lists_subprograms || lists_bare_variables(&mut *decoder, &mut node)? {
            return Ok(Age::Before4);
        }
    }
    Ok(age)
}

fn version<'i>(module: &Module, decoder: &mut dyn Decoder, flags: impl Iterator<Item = &'i MetadataId>) -> Result<i64> {
    let mut node = Node::default();
    for &flag in flags {
        decoder.node(flag, &mut node)?;
        let [_, Some(key), Some(value)] = node.elements[..] else { continue };
        decoder.node(key, &mut node)?;
        if node.as_string() == Some(b"Debug Info Version") {
            decoder.node(value, &mut node)?;
            let holder = Function { constants: node.constants, ..Function::default() };
            return Ok(node.value.and_then(|value| View::new(module, &holder).int(value)).unwrap_or(0));
        }
    }
    Ok(0)
}

/// Since LLVM 4, an expression lies between a unit and each of its variables. Overwrites `node`, which is the unit.
fn lists_bare_variables(decoder: &mut dyn Decoder, node: &mut Node) -> Result<bool> {
    let Some(list) = node.reference(Field::Globals) else { return Ok(false) };
    decoder.node(list, node)?;
    let Some(&Some(first)) = node.elements.first() else { return Ok(false) };
    decoder.node(first, node).map(|()| node.kind == Kind::GlobalVariable)
}

fn drop_dereferences(module: &Module, nodes: &mut Nodes, function: &mut Function) -> Result<()> {
    for index in 0..function.notes.debug_records.len() {
        let (view, record) = (View::new(module, function), function.notes.debug_records[index]);
        let &[MetadataOperand::Value(address), _, MetadataOperand::Node(expression), _] =
            record.operands.of(&function.notes.metadata_operands)
        else {
            continue;
        };
        let is_slot = view.defined_by(address, Opcode::Alloca).is_some_and(|it| view.operands(it)[0].is_constant());
        if record.kind == DebugRecordKind::Declare && !is_slot && nodes.decoded(expression)?.words == [DEREFERENCE] {
            let empty = nodes.make(Made::Expression(Vec::new()));
            function.notes.metadata_operands[record.operands.start as usize + 2] = MetadataOperand::Node(empty);
        }
    }
    Ok(())
}

#[inline]
pub fn upgrade_subprogram(node: &mut Node) {
    let (flags, own_flags) = (node.number(Field::Flags), node.number(Field::SubprogramFlags));
    node.distinct |= own_flags & DEFINITION != 0;
    if flags & OLD_MAIN_FLAG != 0 {
        node.set_number(Field::Flags, flags & !OLD_MAIN_FLAG);
        node.set_number(Field::SubprogramFlags, own_flags | MAIN);
    }
}

/// Whether an operation was followed by a number before LLVM 5, and is not today.
pub fn took_operand(operation: u64) -> bool {
    matches!(operation, PLUS | MINUS | BIT_PIECE)
}

pub fn push_old_operation(words: &mut Vec<u64>, operation: u64, operand: u64) {
    match operation {
        PLUS => words.extend([PLUS_CONSTANT, operand]),
        MINUS => words.extend([CONSTANT, operand, MINUS]),
        _ => words.extend([FRAGMENT, operand]),
    }
}

/// Fills `words` from a record of bitcode. Its `version` is 1 for LLVM 4, and has been 3 since LLVM 5.
pub fn read_expression(words: &mut Vec<u64>, version: u64, mut record: &[u64]) {
    if version >= 3 {
        return words.extend_from_slice(record);
    }
    let dereferences_last = version < 2 && record.first() == Some(&DEREFERENCE);
    record = &record[usize::from(dereferences_last)..];
    while let Some((&operation, rest)) = record.split_first() {
        let count = match operation {
            BIT_PIECE => 2,
            _ => expression_argument_count(operation) + usize::from(took_operand(operation)),
        };
        let operands;
        (operands, record) = rest.split_at(count.min(rest.len()));
        match operands.split_first().filter(|_| took_operand(operation)) {
            Some((&first, others)) => {
                push_old_operation(words, operation, first);
                words.extend(others);
            }
            None => words.extend([operation].iter().chain(operands)),
        }
    }
    if dereferences_last {
        add_dereference(words);
    }
}

/// It goes last, but for a fragment.
pub fn add_dereference(words: &mut Vec<u64>) {
    let has_fragment = matches!(words[..], [.., FRAGMENT, _, _]);
    words.insert(words.len() - if has_fragment { 3 } else { 0 }, DEREFERENCE);
}
