//! What all of a module's functions share: its symbols, its sections, and the data outside them.

mod data;
mod flags;
mod image;
mod personalities;
mod relocatable;
mod sections;
mod symbols;

use std::sync::{Mutex, OnceLock, PoisonError};

use lowr_ir::{Block, CodeModel, Function, GlobalId, Intrinsic, Module, Result, Source, View, bail};
use lowr_mc::{Stream, Symbol, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use data::emit_variable;
pub use flags::ModuleFlags;
use flags::{Item, named_tuples};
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
    /// By name, once something has asked for one.
    definitions: OnceLock<FxHashMap<Box<[u8]>, GlobalId>>,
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
        let mut taken_blocks = Vec::from_iter(module.constants.block_addresses());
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
            definitions: OnceLock::new(),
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

    pub fn definition_named(&self, name: &str) -> Option<GlobalId> {
        let module = self.module;
        let emitted = module.global_ids().filter(|&id| module[id].is_emitted());
        self.definitions
            .get_or_init(|| emitted.map(|id| (module[id].name.as_ref().into(), id)).collect())
            .get(name.as_bytes())
            .copied()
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
        let from_body = function.constants.block_addresses().filter(move |taken| {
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
