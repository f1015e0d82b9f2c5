//! What lies outside function bodies. Names are borrowed from the input where its form allows.

use std::borrow::Cow;
use std::ops::Index;

use crate::intern::Interner;
use crate::{
    Align, AttributeListId, AttributeSet, Attributes, Constants, DataLayout, Error, GlobalId, Intrinsic, MetadataId,
    Result, SyncScope, Type, Types, Value, keywords,
};

pub type Name<'a> = Cow<'a, [u8]>;

pub struct Module<'a> {
    pub source_filename: Name<'a>,
    pub triple: Name<'a>,
    pub data_layout_text: Name<'a>,
    pub data_layout: DataLayout,
    /// Module-level inline assembly, each line with its newline.
    pub asm: Vec<u8>,
    pub types: Types,
    pub attributes: Attributes,
    pub constants: Constants,
    pub globals: Vec<Global<'a>>,
    pub comdats: Vec<Comdat<'a>>,
    pub named_metadata: Vec<NamedMetadata<'a>>,
    /// Names that bodies can introduce: kinds of attachment and tags of operand bundles.
    pub words: Interner<Box<[u8]>>,
    sync_scopes: Interner<Box<[u8]>>,
}

impl Default for Module<'_> {
    fn default() -> Self {
        let sync_scopes = Interner::default();
        for name in ["", "singlethread"] {
            sync_scopes.intern(name.as_bytes().into());
        }
        Module {
            source_filename: Name::default(),
            triple: Name::default(),
            data_layout_text: Name::default(),
            data_layout: DataLayout::default(),
            asm: Vec::new(),
            types: Types::default(),
            attributes: Attributes::default(),
            constants: Constants::of_module(),
            globals: Vec::new(),
            comdats: Vec::new(),
            named_metadata: Vec::new(),
            words: Interner::default(),
            sync_scopes,
        }
    }
}

impl<'a> Module<'a> {
    pub fn set_data_layout(&mut self, text: Name<'a>) -> Result<()> {
        self.data_layout = DataLayout::parse(&text)?;
        self.data_layout_text = text;
        Ok(())
    }

    /// Makes the types and attributes so far quicker to reach. More can still be added.
    pub fn settle(&mut self) {
        self.types.settle();
        self.attributes.settle();
    }

    pub fn global_ids(&self) -> impl DoubleEndedIterator<Item = GlobalId> + use<> {
        (0..self.globals.len() as u32).map(GlobalId)
    }

    /// The system's scope has the empty name.
    pub fn sync_scope(&self, name: &[u8]) -> Result<SyncScope> {
        let index = self.sync_scopes.intern(name.into());
        u16::try_from(index).map(SyncScope).map_err(|_| Error::new("a module is limited to 65536 sync scopes"))
    }

    pub fn sync_scope_name(&self, scope: SyncScope) -> &[u8] {
        self.sync_scopes.get(scope.0.into())
    }

    /// The nodes of one kind among some attachments.
    pub fn attached(&self, attachments: &[Attachment], kind: &str) -> impl Iterator<Item = MetadataId> {
        attachments.iter().filter(move |it| **self.words.get(it.kind) == *kind.as_bytes()).map(|it| it.node)
    }

    /// The attributes of a function, its result and its parameters; empty for other globals.
    #[inline]
    pub fn attribute_list(&self, id: GlobalId) -> AttributeListId {
        self[id].as_function().map_or_else(AttributeListId::default, |header| header.attributes)
    }

    /// The attributes of a function itself; empty for other globals.
    pub fn function_attributes(&self, id: GlobalId) -> &AttributeSet {
        self.attributes.function(self.attribute_list(id))
    }
}

impl<'a> Index<GlobalId> for Module<'a> {
    type Output = Global<'a>;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global<'a> {
        &self.globals[id.index()]
    }
}

#[derive(Clone, Debug)]
pub struct Global<'a> {
    /// Empty for a numbered global.
    pub name: Name<'a>,
    pub kind: GlobalKind,
    /// The type of the global as an operand: a pointer in its address space.
    pub pointer_type: Type,
    /// The type of what it holds; a function type for a function.
    pub value_type: Type,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub thread_local: Option<TlsModel>,
    pub unnamed_addr: Option<UnnamedAddr>,
    /// As written, or as implied by a local linkage or a visibility.
    pub dso_local: bool,
    pub align: Option<Align>,
    /// An index into the module's comdats.
    pub comdat: Option<u32>,
    /// The byte offset of its definition in textual input.
    pub position: Option<u32>,
    /// Those of a variable or a declaration. A defined function's come with its body.
    pub attachments: Vec<Attachment>,
    pub rare: Option<Box<RareProperties<'a>>>,
}

/// What most globals lack.
#[derive(Clone, Debug, Default)]
pub struct RareProperties<'a> {
    pub section: Name<'a>,
    pub partition: Name<'a>,
    pub gc: Name<'a>,
    pub dll_storage: Option<DllStorage>,
    pub code_model: Option<CodeModel>,
    pub sanitizers: Vec<Sanitizer>,
    pub prefix: Option<Value>,
    pub prologue: Option<Value>,
}

#[derive(Clone, Copy, Debug)]
pub enum GlobalKind {
    Function(FunctionHeader),
    Variable(Variable),
    Alias(Value),
    /// Holds the resolver.
    IFunc(Value),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FunctionHeader {
    pub has_body: bool,
    pub convention: CallingConvention,
    pub attributes: AttributeListId,
    /// Whether its name starts with `llvm.`, which makes it an intrinsic.
    pub has_reserved_name: bool,
    /// Set for the target-independent intrinsics.
    pub intrinsic: Option<Intrinsic>,
    pub personality: Option<Value>,
}

impl FunctionHeader {
    /// With what its name says of it, so that calls need not look at the name.
    pub fn named(self, name: &[u8]) -> Self {
        FunctionHeader { has_reserved_name: name.starts_with(b"llvm."), intrinsic: Intrinsic::from_name(name), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Variable {
    pub initialiser: Option<Value>,
    pub is_constant: bool,
    pub externally_initialised: bool,
    /// Only the list's function attributes are used.
    pub attributes: AttributeListId,
}

impl<'a> Global<'a> {
    /// The name of each old intrinsic whose calls have all become something else. Globals keep their ids, so it stays.
    pub const RETIRED: &'static [u8] = b"llvm.lowr.retired";

    /// An external global in address space 0 with nothing else said of it.
    pub fn new(name: Name<'a>, kind: GlobalKind, value_type: Type) -> Self {
        Global {
            name,
            kind,
            pointer_type: Type::PTR,
            value_type,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            thread_local: None,
            unnamed_addr: None,
            dso_local: false,
            align: None,
            comdat: None,
            position: None,
            attachments: Vec::new(),
            rare: None,
        }
    }

    #[inline]
    pub fn as_function(&self) -> Option<&FunctionHeader> {
        match &self.kind {
            GlobalKind::Function(header) => Some(header),
            _ => None,
        }
    }

    #[inline]
    pub fn as_variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// Whether it is a function with a reserved name, be it generic, a target's or unknown.
    #[inline]
    pub fn is_intrinsic(&self) -> bool {
        self.as_function().is_some_and(|header| header.has_reserved_name)
    }

    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(header) => !header.has_body,
            GlobalKind::Variable(variable) => variable.initialiser.is_none(),
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }

    /// Whether this module's object file defines it.
    pub fn is_emitted(&self) -> bool {
        !self.is_declaration() && self.linkage != Linkage::AvailableExternally
    }

    pub fn section(&self) -> Option<&[u8]> {
        self.rare.as_ref().map(|rare| &*rare.section).filter(|name| !name.is_empty())
    }

    pub fn rare_mut(&mut self) -> &mut RareProperties<'a> {
        self.rare.get_or_insert_default()
    }
}

/// LLVM's number for a calling convention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallingConvention(pub u16);

impl CallingConvention {
    pub const C: Self = Self(0);
    pub const FAST: Self = Self(8);
    pub const COLD: Self = Self(9);
    pub const GHC: Self = Self(10);
    pub const PRESERVE_MOST: Self = Self(14);
    pub const PRESERVE_ALL: Self = Self(15);
    pub const TAIL: Self = Self(18);
    pub const PRESERVE_NONE: Self = Self(21);
    pub const X86_64_SYSV: Self = Self(78);
    pub const WIN64: Self = Self(79);
}

#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    /// In the module's `words`.
    pub kind: u32,
    pub node: MetadataId,
}

#[derive(Clone, Debug)]
pub struct NamedMetadata<'a> {
    pub name: Name<'a>,
    pub nodes: Vec<MetadataId>,
}

#[derive(Clone, Debug)]
pub struct Comdat<'a> {
    pub name: Name<'a>,
    pub selection: ComdatSelection,
}

keywords! {
    ComdatSelection {
        Any = "any",
        ExactMatch = "exactmatch",
        Largest = "largest",
        NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

keywords! {
    Linkage {
        External = "external",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Appending = "appending",
        Internal = "internal",
        Private = "private",
        ExternWeak = "extern_weak",
        Common = "common",
    }
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Internal | Linkage::Private)
    }

    /// Whether the linker may choose another definition, or none.
    pub fn is_weak(self) -> bool {
        use Linkage::*;
        matches!(self, LinkOnce | LinkOnceOdr | Weak | WeakOdr | ExternWeak)
    }
}

keywords! {
    Visibility {
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}

keywords! {
    /// From the most general to the most restricted.
    TlsModel {
        GeneralDynamic = "generaldynamic",
        LocalDynamic = "localdynamic",
        InitialExec = "initialexec",
        LocalExec = "localexec",
    }
}

keywords! {
    UnnamedAddr {
        Global = "unnamed_addr",
        Local = "local_unnamed_addr",
    }
}

keywords! {
    DllStorage {
        Import = "dllimport",
        Export = "dllexport",
    }
}

keywords! {
    /// In the order of LLVM's codes.
    CodeModel {
        Tiny = "tiny",
        Small = "small",
        Kernel = "kernel",
        Medium = "medium",
        Large = "large",
    }
}

keywords! {
    /// In the order of their bits in bitcode.
    Sanitizer {
        NoAddress = "no_sanitize_address",
        NoHwAddress = "no_sanitize_hwaddress",
        Memtag = "sanitize_memtag",
        AddressDynamicInit = "sanitize_address_dyninit",
    }
}
