//! `.BTF.ext`: which function, which line of source and which patch belongs to which instruction.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use lowr_codegen::Program;
use lowr_codegen::emit::Remarks;
use lowr_codegen::machine::Anchor;
use lowr_ir::metadata::{Field, Kind as NodeKind, Node, dwarf};
use lowr_ir::{Function, MetadataId, MetadataOperand, Result};
use lowr_mc::Symbol;
use rustc_hash::FxHashMap;

use super::globals::{GLOBAL, Globals, STATIC};
use super::table::{Kind, Record, TypeId};
use super::types::Builder;
use super::{Output, TRAP_ANCHOR, accessed_type, attached};
use crate::ReadSource;
use crate::patch::Patch;

const COLUMN_BITS: u32 = 10;

/// By the name of the section: each entry's instruction, and its `N` further words.
type Entries<const N: usize> = BTreeMap<u32, Vec<(Symbol, [u32; N])>>;

#[derive(Default)]
struct SourceFile {
    name: u32,
    text: Vec<u8>,
    line_starts: Vec<usize>,
}

pub struct CodeTables<'a> {
    program: &'a Program<'a>,
    read_source: Option<ReadSource>,
    body: Function,
    functions: Entries<1>,
    lines: Entries<3>,
    patches: Entries<3>,
    /// By path.
    files: FxHashMap<Vec<u8>, SourceFile>,
}

impl<'a> CodeTables<'a> {
    pub fn new(program: &'a Program<'a>, read_source: Option<ReadSource>) -> Self {
        let (body, functions, lines, patches, files) = Default::default();
        CodeTables { program, read_source, body, functions, lines, patches, files }
    }

    pub fn add_function(&mut self, builder: &mut Builder, globals: &mut Globals, remarks: &Remarks) -> Result<()> {
        let module = self.program.module;
        // Bitcode keeps the nodes that one function alone uses within its body.
        builder.forget_local_nodes();
        builder.decoder.body(remarks.function, &mut self.body)?;
        let section = builder.types.table.string(&self.program.function_section(remarks.function).name);
        let subprogram =
            attached(module, &self.body.notes.function_attachments, "dbg").map(|id| builder.node(id)).transpose()?;
        if let Some(record) = self.function_record(builder, subprogram.as_deref())? {
            let start = Symbol::Shared(remarks.fragment, remarks.list[0].label);
            self.functions.entry(section).or_default().push((start, [record]));
            self.add_lines(builder, subprogram.as_deref(), section, remarks)?;
        }
        for remark in &remarks.list {
            globals.uses_trap |= remark.anchor == TRAP_ANCHOR;
            let Anchor::Global(id) = remark.anchor else { continue };
            globals.add_extern(builder, id)?;
            if let Some(patch) = Patch::of_global(module, id) {
                let root = builder.complete(accessed_type(module, &module[id].attachments))?;
                let words = [root, builder.types.table.string(patch.access), patch.kind];
                self.patches.entry(section).or_default().push((Symbol::Shared(remarks.fragment, remark.label), words));
            }
        }
        Ok(())
    }

    /// A loader refuses a program that calls a function with no record, so an internal one always gets one.
    fn function_record(&self, builder: &mut Builder, subprogram: Option<&Node>) -> Result<Option<TypeId>> {
        let global = &self.program.module[self.body.global];
        let Some(subprogram) = subprogram else {
            return Ok(global.linkage.is_local().then(|| {
                let (name, prototype) =
                    (builder.identifier(&global.name), builder.add(Record::new(Kind::Prototype, 0, 0)));
                builder.add(Record { count: STATIC, ..Record::new(Kind::Function, name, prototype) })
            }));
        };
        let parameters = self.parameters(builder, subprogram)?;
        let signature = builder.child(subprogram, Field::Type)?;
        // The kernel wants a name for each. In C, one that was left out stays so, as `llc` has it.
        let is_rust =
            builder.child(subprogram, Field::Unit)?.is_some_and(|it| it.number(Field::Language) == dwarf::RUST);
        let prototype = builder.prototype(signature.as_deref(), |builder, index| {
            match parameters.get(&index).map_or(&[][..], |it| it.text(Field::Name)) {
                [] if is_rust => builder.identifier(format!("arg{index}").as_bytes()),
                name => builder.identifier(name),
            }
        })?;
        let is_static =
            global.linkage.is_local() || subprogram.number(Field::SubprogramFlags) & dwarf::LOCAL_TO_UNIT != 0;
        let record = builder.add_function(subprogram, prototype, if is_static { STATIC } else { GLOBAL })?;
        parameters.iter().try_for_each(|(&index, it)| builder.add_declaration_tags(it, record, Some(index)))?;
        Ok(Some(record))
    }

    /// By index. Unoptimised code names them only in its debug records.
    fn parameters(&self, builder: &mut Builder, subprogram: &Node) -> Result<BTreeMap<u32, Box<Node>>> {
        let notes = &self.body.notes;
        let mut variables = Vec::from_iter(builder.list(subprogram, Field::RetainedNodes)?.into_iter().flatten());
        if variables.is_empty() {
            let operands = notes.debug_records.iter().filter_map(|it| it.operands.of(&notes.metadata_operands).get(1));
            variables
                .extend(operands.filter_map(|it| if let MetadataOperand::Node(id) = it { Some(id) } else { None }));
        }
        let (own, mut parameters) =
            (attached(self.program.module, &notes.function_attachments, "dbg"), BTreeMap::new());
        for id in variables {
            let variable = builder.node(id)?;
            if variable.kind == NodeKind::LocalVariable
                && variable.reference(Field::Scope) == own
                && let Some(index) = variable.number(Field::Argument).checked_sub(1)
            {
                parameters.insert(index as u32, variable);
            }
        }
        Ok(parameters)
    }

    /// The kernel wants a line for the first instruction, and no two for any.
    fn add_lines(
        &mut self,
        builder: &mut Builder,
        subprogram: Option<&Node>,
        section: u32,
        remarks: &Remarks,
    ) -> Result<()> {
        let (mut last, mut files) = (None, FxHashMap::default());
        for remark in &remarks.list {
            let location = self.body.notes.location(remark.origin).map(|id| builder.node(id)).transpose()?;
            let (file, line, column) = match location.filter(|location| location.number(Field::Line) != 0) {
                Some(location) => {
                    let file = builder.child(&location, Field::Scope)?.and_then(|scope| scope.reference(Field::File));
                    (file, location.number(Field::Line), location.number(Field::Column))
                }
                None if last.is_some() => continue,
                None => subprogram.map_or((None, 0, 0), |it| (it.reference(Field::File), it.number(Field::Line), 0)),
            };
            if last.replace((file, line, column)) == last {
                continue;
            }
            let path = match files.entry(file) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.open(builder, file)?),
            };
            let file = &self.files[path];
            let position = (line as u32) << COLUMN_BITS | column.min((1 << COLUMN_BITS) - 1) as u32;
            let words = [file.name, builder.types.table.string(file.line(line as usize)), position];
            self.lines.entry(section).or_default().push((Symbol::Shared(remarks.fragment, remark.label), words));
        }
        Ok(())
    }

    /// Returns its path.
    fn open(&mut self, builder: &mut Builder, file: Option<MetadataId>) -> Result<Vec<u8>> {
        let file = file.map_or_else(|| Ok(Box::default()), |id| builder.node(id))?;
        let path = match [Field::Directory, Field::Filename].map(|field| file.text(field)) {
            [b"", name] | [_, name @ [b'/', ..]] => name.to_vec(),
            [directory, name] => [directory, b"/", name].concat(),
        };
        self.files.entry(path.clone()).or_insert_with(|| {
            let text = match file.text(Field::Source) {
                [] => self.read_source.zip(str::from_utf8(&path).ok()).and_then(|(read, path)| read(path.as_ref())),
                embedded => Some(embedded.to_vec()),
            };
            let text = text.unwrap_or_default();
            let line_starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', &text).map(|end| end + 1)).collect();
            SourceFile { name: builder.types.table.string(&path), text, line_starts }
        });
        Ok(path)
    }

    pub(super) fn write(&self, output: &mut Output) {
        if self.functions.is_empty() && self.patches.is_empty() {
            return;
        }
        output.begin(".BTF.ext", &[length(&self.functions), length(&self.lines), length(&self.patches)]);
        write(&self.functions, output);
        write(&self.lines, output);
        write(&self.patches, output);
        output.flush();
    }
}

impl SourceFile {
    fn line(&self, number: usize) -> &[u8] {
        let Some(&start) = number.checked_sub(1).and_then(|index| self.line_starts.get(index)) else { return &[] };
        self.text[start..self.line_starts.get(number).copied().unwrap_or(self.text.len())].trim_ascii_end()
    }
}

fn length<const N: usize>(entries: &Entries<N>) -> u32 {
    let words: usize = entries.values().map(|section| 2 + section.len() * (1 + N)).sum();
    if entries.is_empty() { 0 } else { 4 + 4 * words as u32 }
}

fn write<const N: usize>(entries: &Entries<N>, output: &mut Output) {
    output.words((!entries.is_empty()).then_some(4 + 4 * N as u32).as_slice());
    for (&name, section) in entries {
        output.words(&[name, section.len() as u32]);
        for (instruction, words) in section {
            output.offset(*instruction);
            output.words(words);
        }
    }
}
