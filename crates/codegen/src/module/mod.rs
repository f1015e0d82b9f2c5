//! What all of a module's functions share: its symbols, its sections, and the data outside them.

mod data;
mod image;
mod personalities;
mod relocatable;
mod sections;
mod symbols;

use std::sync::{Mutex, PoisonError};

use lowr_ir::metadata::Node;
use lowr_ir::{
    Block, CodeModel, ConstantKind, Decoder, Function, GlobalId, Intrinsic, Module, Result, Source, View, bail,
};
use lowr_mc::{Stream, Symbol, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use data::emit_variable;
pub(crate) use image::Image;
pub use relocatable::{Referent, Relocatable};

use crate::debug::DebugInfo;
use crate::{Generator, Options, RelocationModel};

/// A module and the options that it is compiled with.
pub struct Program<'a> {
    pub module: &'a Module<'a>,
    pub options: &'a Options,
    pub code_model: CodeModel,
    /// Whether the code may end up in a shared library.
    pub is_library: bool,
    /// Whether calls to the runtime go through the global offset table.
    pub avoids_plt: bool,
    /// Whether the targets of indirect branches must be marked.
    pub protects_branches: bool,
    pub flags: ModuleFlags,
    /// Whether some function may read or write a register by its name.
    pub(crate) names_registers: bool,
    /// A global's id is its index among the listed symbols.
    pub(crate) unit: Unit<'a>,
    /// The private twins of symbols that are bound within a library, though others can see them.
    local_aliases: FxHashMap<GlobalId, u32>,
    /// By routine.
    personalities: FxHashMap<GlobalId, personalities::Pointer>,
    /// The members of `llvm.used`.
    retained: FxHashSet<GlobalId>,
    /// The blocks whose address the module's constants take, sorted.
    taken_blocks: Vec<(GlobalId, Block)>,
    /// Those whose address another function's body takes, which is known only once that one has been decoded.
    foreign_blocks: Mutex<Vec<(GlobalId, Block)>>,
    /// In the medium code model, larger variables are kept out of the 2 GiB that short addresses reach.
    large_data_threshold: u64,
    large_section_flag: Option<(u32, &'static str)>,
    pub(crate) has_verifier: bool,
    /// The kind of the attachment `!nontemporal`.
    pub(crate) non_temporal: u32,
    pub(crate) debug_info: Option<DebugInfo>,
    no_function: Function,
}

impl<'a> Program<'a> {
    pub(crate) fn new<'s: 'a, T: Generator>(
        source: &'a dyn Source<'s>,
        target: &T,
        options: &'a Options,
    ) -> Result<Self> {
        let module = source.module();
        let mut decoder = source.decoder(false);
        let flags = ModuleFlags::read(module, &mut *decoder)?;
        let flag = |name| flags.number(name);
        let declares = |intrinsics: &[Intrinsic]| {
            module
                .globals
                .iter()
                .any(|it| it.as_function().and_then(|it| it.intrinsic).is_some_and(|it| intrinsics.contains(&it)))
        };
        let module_code_model = flag("Code Model").and_then(|code| CodeModel::ALL.get(code as usize).copied());
        let code_model = options.code_model.or(module_code_model).unwrap_or(CodeModel::Small);
        if !T::CODE_MODELS.contains(&code_model) {
            bail!("the target does not support the {} code model", code_model.name());
        }
        let mut comments = vec![format!("lowr version {}", env!("CARGO_PKG_VERSION")).into_bytes()];
        let mut seen = FxHashSet::default();
        for item in named_tuples(module, &mut *decoder, "llvm.ident")?.into_iter().flatten() {
            if let Item::Text(text) = item
                && seen.insert(text.clone())
            {
                comments.push(text);
            }
        }
        let mut taken_blocks = Vec::from_iter(block_addresses(&module.constants.items));
        taken_blocks.sort_unstable();
        let source_name = module.source_filename.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let mut program = Program {
            module,
            options,
            code_model,
            is_library: options.relocation_model == RelocationModel::Pic && flag("PIE Level").unwrap_or(0) == 0,
            avoids_plt: flag("RtLibUseGOT").is_some_and(|value| value != 0),
            unit: Unit {
                architecture: target.architecture(),
                identity: target.elf_identity(&flags)?,
                symbols: Vec::new(),
                source_name,
                comments,
                has_executable_stack: declares(&[Intrinsic::InitTrampoline]),
            },
            names_registers: declares(&[
                Intrinsic::ReadRegister,
                Intrinsic::ReadVolatileRegister,
                Intrinsic::WriteRegister,
            ]),
            protects_branches: flag("cf-protection-branch").is_some_and(|value| value != 0),
            local_aliases: FxHashMap::default(),
            personalities: FxHashMap::default(),
            retained: FxHashSet::default(),
            taken_blocks,
            foreign_blocks: Mutex::default(),
            large_data_threshold: flag("Large Data Threshold").unwrap_or(0) as u64,
            large_section_flag: T::LARGE_SECTION_FLAG,
            has_verifier: T::HAS_VERIFIER,
            non_temporal: module.words.intern(b"nontemporal"[..].into()),
            debug_info: match T::HAS_DEBUG_INFO {
                true => DebugInfo::new(module, &mut *decoder, flag("Dwarf Version"))?,
                false => None,
            },
            no_function: Function::default(),
            flags,
        };
        program.list_symbols()?;
        program.list_personalities();
        Ok(program)
    }

    pub fn is_position_independent(&self) -> bool {
        self.options.relocation_model == RelocationModel::Pic
    }

    pub fn symbol_entry(&self, id: GlobalId) -> &lowr_mc::SymbolEntry<'a> {
        &self.unit.symbols[id.index()]
    }

    /// For the module's own constants.
    pub fn view(&self) -> View<'_> {
        View::new(self.module, &self.no_function)
    }

    /// The symbol by which code refers to a global.
    #[inline]
    pub fn code_symbol(&self, id: GlobalId) -> Symbol {
        Symbol::Listed(self.local_aliases.get(&id).copied().unwrap_or(id.0))
    }

    /// A block's address has a name, as data or another function may hold it.
    pub(crate) fn block_symbol(function: GlobalId, block: Block, stream: &mut Stream) -> Symbol {
        stream.named(format!(".Laddress{}_{}", function.0, block.0).as_bytes())
    }

    /// The blocks of `function` whose address is taken, in it or by the module.
    pub(crate) fn taken_blocks(&self, function: &Function) -> impl Iterator<Item = Block> {
        let from_module = &self.taken_blocks[self.taken_blocks.partition_point(|taken| taken.0 < function.global)..];
        let is_own = |taken: &(GlobalId, Block)| taken.0 == function.global;
        let from_body = block_addresses(&function.constants.items).filter(move |taken| {
            if !is_own(taken) {
                self.foreign_blocks.lock().unwrap_or_else(PoisonError::into_inner).push(*taken);
            }
            is_own(taken)
        });
        from_module.iter().copied().take_while(is_own).chain(from_body).map(|taken| taken.1)
    }

    /// Returns whether a function turned out to name another's block, so that the module has to be compiled again.
    pub(crate) fn learn_foreign_blocks(&mut self) -> bool {
        let known = self.taken_blocks.len();
        self.taken_blocks.append(self.foreign_blocks.get_mut().unwrap_or_else(PoisonError::into_inner));
        self.taken_blocks.sort_unstable();
        self.taken_blocks.len() > known
    }
}

fn block_addresses(constants: &[lowr_ir::Constant]) -> impl Iterator<Item = (GlobalId, Block)> {
    constants.iter().filter_map(|constant| match constant.kind {
        ConstantKind::BlockAddress { function, block } => Some((function, block)),
        _ => None,
    })
}

/// The tuples of `llvm.module.flags`.
pub struct ModuleFlags(Vec<Vec<Item>>);

impl ModuleFlags {
    pub fn read(module: &Module, decoder: &mut dyn Decoder) -> Result<ModuleFlags> {
        named_tuples(module, decoder, "llvm.module.flags").map(ModuleFlags)
    }

    fn get(&self, name: &str) -> Option<&Item> {
        self.0.iter().find_map(|tuple| match &tuple[..] {
            [_, Item::Text(key), value] if key == name.as_bytes() => Some(value),
            _ => None,
        })
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        if let Item::Number(number) = self.get(name)? { Some(*number) } else { None }
    }

    pub fn text(&self, name: &str) -> Option<&[u8]> {
        if let Item::Text(text) = self.get(name)? { Some(text) } else { None }
    }
}

enum Item {
    Text(Vec<u8>),
    Number(i64),
    Other,
}

/// The strings and numbers in each tuple of some named metadata.
fn named_tuples(module: &Module, decoder: &mut dyn Decoder, name: &str) -> Result<Vec<Vec<Item>>> {
    let (mut tuple, mut member, mut holder) = (Node::default(), Node::default(), Function::default());
    let mut tuples = Vec::new();
    for &id in module.named_metadata.iter().filter(|named| *named.name == *name.as_bytes()).flat_map(|it| &it.nodes) {
        decoder.node(id, &mut tuple)?;
        let mut items = Vec::new();
        for &id in tuple.as_tuple().unwrap_or_default().iter().flatten() {
            decoder.node(id, &mut member)?;
            std::mem::swap(&mut holder.constants, &mut member.constants);
            let number = member.as_value().and_then(|value| View::new(module, &holder).int(value));
            let text = member.as_string().map(|text| Item::Text(text.into()));
            items.push(text.or(number.map(Item::Number)).unwrap_or(Item::Other));
        }
        tuples.push(items);
    }
    Ok(tuples)
}
