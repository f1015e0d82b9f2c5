//! The names that code and data refer to.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// An index into the unit's symbols.
    Listed(u32),
    /// A name that the fragment brought up. It may turn out to be a listed one, or another fragment's.
    Named(u32),
    Label(Label),
    /// A label of the fragment with this number.
    Shared(u32, Label),
}

/// A place in one fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub(crate) u32);

impl Label {
    /// A later label of a run that [`Directives::labels`](crate::Directives::labels) made.
    pub fn nth(self, index: u32) -> Label {
        Label(self.0 + index)
    }
}

impl From<Label> for Symbol {
    fn from(label: Label) -> Symbol {
        Symbol::Label(label)
    }
}

#[derive(Clone, Debug)]
pub struct SymbolEntry<'a> {
    /// Without the prefix that marks a private symbol.
    pub name: Cow<'a, [u8]>,
    pub binding: Binding,
    pub visibility: Visibility,
    pub kind: SymbolKind,
    pub placement: Placement,
}

/// Assemblers keep a name that starts with this out of the symbol table.
pub(crate) const PRIVATE_PREFIX: &[u8] = b".L";

impl<'a> SymbolEntry<'a> {
    /// What is known of a name that only a fragment brought up.
    pub(crate) fn implied(name: &'a [u8]) -> Self {
        let (name, binding) =
            name.strip_prefix(PRIVATE_PREFIX).map_or((name, Binding::Global), |n| (n, Binding::Private));
        let (visibility, kind) = (Visibility::Default, SymbolKind::Unknown);
        SymbolEntry { name: name.into(), binding, visibility, kind, placement: Placement::External }
    }

    pub fn full_name(&self) -> Cow<'_, [u8]> {
        match self.binding {
            Binding::Private => [PRIVATE_PREFIX, &self.name].concat().into(),
            _ => Cow::Borrowed(&self.name),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Local, and left out of the symbol table where the relocations allow.
    Private,
    Local,
    Global,
    Weak,
}

impl Binding {
    pub(crate) fn is_local(self) -> bool {
        matches!(self, Binding::Private | Binding::Local)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Unknown,
    Function,
    Object,
    ThreadLocal,
    IndirectFunction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// Defined in another object, and written out only if something refers to it.
    External,
    /// A fragment defines it.
    Defined,
    Common {
        size: u64,
        align_log2: u8,
    },
    Alias(Alias),
    /// A number, which only assembly makes a symbol of.
    Absolute(i64),
    /// No symbol of its own, but the listed one that has the same name.
    SameAs(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alias {
    /// A listed symbol that a fragment defines.
    pub target: u32,
    pub offset: i64,
    /// `None` takes the target's.
    pub size: Option<u64>,
}

/// The names behind one fragment's [`Symbol::Named`].
#[derive(Default)]
pub(crate) struct Names(rustc_hash::FxHashMap<Box<[u8]>, u32>, Vec<Box<[u8]>>);

impl Names {
    pub fn add(&mut self, name: &[u8]) -> Symbol {
        let Names(indices, names) = self;
        Symbol::Named(indices.get(name).copied().unwrap_or_else(|| {
            indices.insert(name.into(), names.len() as u32);
            names.push(name.into());
            names.len() as u32 - 1
        }))
    }

    pub fn get(&self, index: u32) -> &[u8] {
        &self.1[index as usize]
    }

    pub fn take(&mut self) -> Vec<Box<[u8]>> {
        self.0.clear();
        std::mem::take(&mut self.1)
    }
}
