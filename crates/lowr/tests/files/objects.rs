//! Compares what lowr and `llc` put in an object file: sections, symbols, data and relocations, but not code.

use std::collections::{BTreeSet, HashMap};
use std::process::Command;

use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64, SectionHeader};
use object::{
    LittleEndian, Object, ObjectSection, ObjectSymbol, Relocation, RelocationTarget, SectionIndex, SymbolIndex,
    SymbolKind, elf,
};

use crate::support::{llvm, lowr, output};
use crate::words;

type File<'a> = ElfFile64<'a, LittleEndian>;
type Section<'a> = ElfSection64<'a, 'a, LittleEndian>;
type Symbol<'a> = ElfSymbol64<'a, 'a, LittleEndian>;

/// Of lowr's object, and of what each of these assemblers makes of lowr's assembly.
pub fn assert_same_as_llc(case: &str, assemblers: &[&str]) {
    let compile = |mut compiler: Command, kind| {
        output(compiler.args(words(case, "flags")).args([kind, "-o", "-"]), case.as_bytes())
    };
    let expected = describe(&compile(llvm(22, "llc"), "-filetype=obj"));
    let assembly = compile(lowr(), "-filetype=asm");
    let assembled = assemblers.iter().map(|&assembler| (assembler, assemble(assembler, &assembly)));
    for (maker, object) in [("lowr", compile(lowr(), "-filetype=obj"))].into_iter().chain(assembled) {
        let actual = describe(&object);
        let only_in = |one: &BTreeSet<String>, other| Vec::from_iter(one.difference(other).cloned()).join("\n");
        let (missing, extra) = (only_in(&expected, &actual), only_in(&actual, &expected));
        assert!(actual == expected, "only from llc:\n{missing}\nonly from {maker}:\n{extra}");
    }
}

fn assemble(assembler: &str, assembly: &[u8]) -> Vec<u8> {
    let object = tempfile::NamedTempFile::new().unwrap();
    let (mut command, flag) = match assembler {
        "llvm-mc" => (llvm(22, assembler), "-filetype=obj"),
        _ => (Command::new(assembler), "--64"),
    };
    output(command.args([flag, "-o"]).arg(object.path()), assembly);
    std::fs::read(object).unwrap()
}

/// One line for each fact that does not depend on the code or on the order of the tables.
fn describe(bytes: &[u8]) -> BTreeSet<String> {
    let file = File::parse(bytes).unwrap();
    let describer = Describer { file: &file, groups: groups(&file) };
    let sections = file.sections().filter(is_of_interest).flat_map(|section| describer.section(&section));
    sections.chain(file.symbols().filter(is_named).map(|symbol| describer.symbol(&symbol))).collect()
}

fn is_of_interest(section: &Section) -> bool {
    let is_loaded = section.elf_section_header().sh_flags(LittleEndian) as u32 & elf::SHF_ALLOC != 0;
    // Assemblers make these of their own accord.
    let is_idle = section.size() == 0 && matches!(section.name(), Ok(".text" | ".data" | ".bss"));
    is_loaded && !is_idle && section.name() != Ok(".eh_frame")
}

fn is_named(symbol: &Symbol) -> bool {
    let name = symbol.name_bytes().unwrap();
    !matches!(symbol.kind(), SymbolKind::File | SymbolKind::Section)
        // An assembler makes up a local symbol of no type to name a group.
        && symbol.elf_symbol().st_info != 0
        && !name.starts_with(b".L")
        && name != b"_GLOBAL_OFFSET_TABLE_"
}

fn is_code(section: &Section) -> bool {
    section.kind() == object::SectionKind::Text
}

/// The name and the flags of each section's group.
fn groups(file: &File) -> HashMap<SectionIndex, String> {
    let mut groups = HashMap::new();
    for header in file.elf_section_table().iter() {
        let Some((flags, members)) = header.group(LittleEndian, file.data()).unwrap() else { continue };
        let signature = file.symbol_by_index(SymbolIndex(header.sh_info(LittleEndian) as usize)).unwrap();
        let text = format!(" in group {}/{flags}", signature.name_bytes().unwrap().escape_ascii());
        groups.extend(members.iter().map(|member| (SectionIndex(member.get(LittleEndian) as usize), text.clone())));
    }
    groups
}

struct Describer<'a> {
    file: &'a File<'a>,
    groups: HashMap<SectionIndex, String>,
}

impl<'a> Describer<'a> {
    fn title(&self, section: &Section) -> String {
        let (name, header) = (section.name_bytes().unwrap().escape_ascii(), section.elf_section_header());
        let (kind, flags) = (header.sh_type(LittleEndian), header.sh_flags(LittleEndian));
        format!("{name} (type {kind}, flags {flags:#x}){}", self.groups.get(&section.index()).map_or("", |it| it))
    }

    fn section(&self, section: &Section) -> Vec<String> {
        let mut lines = vec![format!("{} aligned to {}", self.title(section), section.align())];
        if !is_code(section) {
            lines[0] += &format!(": {} bytes {}", section.size(), section.data().unwrap().escape_ascii());
            lines.extend(section.relocations().map(|(offset, relocation)| {
                format!("{}+{offset}: {:?} {}", self.title(section), relocation.flags(), self.target(&relocation))
            }));
        }
        lines
    }

    fn home(&self, symbol: &Symbol) -> Option<Section<'a>> {
        Some(self.file.section_by_index(symbol.section_index()?).unwrap())
    }

    /// A local symbol may stand as a section and an offset. In code, only the function there can be compared.
    fn target(&self, relocation: &Relocation) -> String {
        let RelocationTarget::Symbol(index) = relocation.target() else { return "nothing".into() };
        let symbol = self.file.symbol_by_index(index).unwrap();
        let Some(section) = self.home(&symbol).filter(|_| symbol.is_local()) else {
            return format!("{}{:+}", symbol.name_bytes().unwrap().escape_ascii(), relocation.addend());
        };
        let offset = symbol.address().wrapping_add_signed(relocation.addend());
        let neighbours = self.file.symbols().filter(|it| is_named(it) && it.section_index() == Some(section.index()));
        let starts = neighbours.filter(|it| is_code(&section) && it.address() == offset);
        let function = starts.map(|it| it.name_bytes().unwrap().escape_ascii().to_string()).min();
        function.unwrap_or_else(|| format!("{}+{offset}", self.title(&section)))
    }

    fn symbol(&self, symbol: &Symbol) -> String {
        let (name, entry) = (symbol.name_bytes().unwrap().escape_ascii(), symbol.elf_symbol());
        let place = match self.home(symbol) {
            Some(section) if is_code(&section) => self.title(&section),
            Some(section) => format!("{}+{}, {} bytes", self.title(&section), symbol.address(), symbol.size()),
            None => format!("{:?} {}, {} bytes", symbol.section(), entry.st_value.get(LittleEndian), symbol.size()),
        };
        format!("{name}: info {:#x}, visibility {}, {place}", entry.st_info, entry.st_other)
    }
}
