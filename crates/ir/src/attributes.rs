//! Attributes of functions, results and parameters, and the store that shares equal sets and lists.

use crate::Type;
use crate::intern::Interner;

/// What follows an attribute's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload {
    Flag,
    Integer,
    Type,
    Range,
    RangeList,
}

macro_rules! attribute_kinds {
    ($($variant:ident = $code:literal, $name:literal, $payload:ident;)*) => {
        /// An attribute that LLVM knows by name. The discriminant is its code in bitcode.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum AttributeKind {
            $($variant = $code,)*
        }

        impl AttributeKind {
            pub fn from_name(name: &[u8]) -> Option<Self> {
                match str::from_utf8(name).ok()? {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn from_code(code: u64) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn payload(self) -> Payload {
                match self {
                    $(Self::$variant => Payload::$payload,)*
                }
            }
        }
    };
}

attribute_kinds! {
    Align = 1, "align", Integer;
    AlwaysInline = 2, "alwaysinline", Flag;
    ByVal = 3, "byval", Type;
    InlineHint = 4, "inlinehint", Flag;
    InReg = 5, "inreg", Flag;
    MinSize = 6, "minsize", Flag;
    Naked = 7, "naked", Flag;
    Nest = 8, "nest", Flag;
    NoAlias = 9, "noalias", Flag;
    NoBuiltin = 10, "nobuiltin", Flag;
    NoDuplicate = 12, "noduplicate", Flag;
    NoImplicitFloat = 13, "noimplicitfloat", Flag;
    NoInline = 14, "noinline", Flag;
    NonLazyBind = 15, "nonlazybind", Flag;
    NoRedZone = 16, "noredzone", Flag;
    NoReturn = 17, "noreturn", Flag;
    NoUnwind = 18, "nounwind", Flag;
    OptSize = 19, "optsize", Flag;
    ReadNone = 20, "readnone", Flag;
    ReadOnly = 21, "readonly", Flag;
    Returned = 22, "returned", Flag;
    ReturnsTwice = 23, "returns_twice", Flag;
    SignExt = 24, "signext", Flag;
    AlignStack = 25, "alignstack", Integer;
    Ssp = 26, "ssp", Flag;
    SspReq = 27, "sspreq", Flag;
    SspStrong = 28, "sspstrong", Flag;
    StructRet = 29, "sret", Type;
    SanitizeAddress = 30, "sanitize_address", Flag;
    SanitizeThread = 31, "sanitize_thread", Flag;
    SanitizeMemory = 32, "sanitize_memory", Flag;
    UwTable = 33, "uwtable", Integer;
    ZeroExt = 34, "zeroext", Flag;
    Builtin = 35, "builtin", Flag;
    Cold = 36, "cold", Flag;
    OptNone = 37, "optnone", Flag;
    InAlloca = 38, "inalloca", Type;
    NonNull = 39, "nonnull", Flag;
    JumpTable = 40, "jumptable", Flag;
    Dereferenceable = 41, "dereferenceable", Integer;
    DereferenceableOrNull = 42, "dereferenceable_or_null", Integer;
    Convergent = 43, "convergent", Flag;
    SafeStack = 44, "safestack", Flag;
    SwiftSelf = 46, "swiftself", Flag;
    SwiftError = 47, "swifterror", Flag;
    NoRecurse = 48, "norecurse", Flag;
    AllocSize = 51, "allocsize", Integer;
    WriteOnly = 52, "writeonly", Flag;
    Speculatable = 53, "speculatable", Flag;
    StrictFp = 54, "strictfp", Flag;
    SanitizeHwAddress = 55, "sanitize_hwaddress", Flag;
    NoCfCheck = 56, "nocf_check", Flag;
    OptForFuzzing = 57, "optforfuzzing", Flag;
    ShadowCallStack = 58, "shadowcallstack", Flag;
    SpeculativeLoadHardening = 59, "speculative_load_hardening", Flag;
    ImmArg = 60, "immarg", Flag;
    WillReturn = 61, "willreturn", Flag;
    NoFree = 62, "nofree", Flag;
    NoSync = 63, "nosync", Flag;
    SanitizeMemTag = 64, "sanitize_memtag", Flag;
    Preallocated = 65, "preallocated", Type;
    NoMerge = 66, "nomerge", Flag;
    NullPointerIsValid = 67, "null_pointer_is_valid", Flag;
    NoUndef = 68, "noundef", Flag;
    ByRef = 69, "byref", Type;
    MustProgress = 70, "mustprogress", Flag;
    NoCallback = 71, "nocallback", Flag;
    Hot = 72, "hot", Flag;
    NoProfile = 73, "noprofile", Flag;
    VScaleRange = 74, "vscale_range", Integer;
    SwiftAsync = 75, "swiftasync", Flag;
    NoSanitizeCoverage = 76, "nosanitize_coverage", Flag;
    ElementType = 77, "elementtype", Type;
    DisableSanitizerInstrumentation = 78, "disable_sanitizer_instrumentation", Flag;
    NoSanitizeBounds = 79, "nosanitize_bounds", Flag;
    AllocAlign = 80, "allocalign", Flag;
    AllocPtr = 81, "allocptr", Flag;
    AllocKind = 82, "allockind", Integer;
    PresplitCoroutine = 83, "presplitcoroutine", Flag;
    FnRetThunkExtern = 84, "fn_ret_thunk_extern", Flag;
    SkipProfile = 85, "skipprofile", Flag;
    Memory = 86, "memory", Integer;
    NoFpClass = 87, "nofpclass", Integer;
    OptDebug = 88, "optdebug", Flag;
    Writable = 89, "writable", Flag;
    CoroOnlyDestroyWhenComplete = 90, "coro_only_destroy_when_complete", Flag;
    DeadOnUnwind = 91, "dead_on_unwind", Flag;
    Range = 92, "range", Range;
    SanitizeNumericalStability = 93, "sanitize_numerical_stability", Flag;
    Initializes = 94, "initializes", RangeList;
    HybridPatchable = 95, "hybrid_patchable", Flag;
    SanitizeRealtime = 96, "sanitize_realtime", Flag;
    SanitizeRealtimeBlocking = 97, "sanitize_realtime_blocking", Flag;
    CoroElideSafe = 98, "coro_elide_safe", Flag;
    NoExt = 99, "noext", Flag;
    NoDivergenceSource = 100, "nodivergencesource", Flag;
    SanitizeType = 101, "sanitize_type", Flag;
    Captures = 102, "captures", Integer;
    DeadOnReturn = 103, "dead_on_return", Flag;
    SanitizeAllocToken = 104, "sanitize_alloc_token", Flag;
    NoCreateUndefOrPoison = 105, "nocreateundeforpoison", Flag;
}

/// One attribute with its payload.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Flag(AttributeKind),
    /// Alignments are in bytes. The other payloads are packed as in bitcode:
    ///
    /// | Kind | Payload |
    /// |---|---|
    /// | `uwtable` | 1 for `sync`, 2 for `async` (the default) |
    /// | `allocsize` | the size argument in the high half; the count argument, or all ones, in the low half |
    /// | `vscale_range` | the minimum in the high half; the maximum, or 0, in the low half |
    /// | `allockind` | from bit 0: alloc, realloc, free, uninitialized, zeroed, aligned |
    /// | `memory` | read (1) and write (2) for each of argmem, inaccessiblemem, errnomem, other, target_mem0 and 1 |
    /// | `nofpclass` | the mask that `llvm.is.fpclass` takes |
    /// | `captures` | four bits for the returned value, then four for all else |
    ///
    /// In `captures`, 1 is address_is_null, 3 address, 4 read_provenance and 12 provenance.
    Integer(AttributeKind, u64),
    Type(AttributeKind, Type),
    /// `range`: the values from `lower` up to `upper`, each as `bits` bits in words from the lowest.
    Range {
        bits: u32,
        lower: Box<[u64]>,
        upper: Box<[u64]>,
    },
    /// `initializes`: half-open ranges of byte offsets.
    RangeList(Box<[(i64, i64)]>),
    /// `"key"="value"`. A key alone has an empty value.
    String {
        key: Box<[u8]>,
        value: Box<[u8]>,
    },
}

impl Attribute {
    /// The kind, which string attributes lack.
    pub fn kind(&self) -> Option<AttributeKind> {
        match *self {
            Self::Flag(kind) | Self::Integer(kind, _) | Self::Type(kind, _) => Some(kind),
            Self::Range { .. } => Some(AttributeKind::Range),
            Self::RangeList(_) => Some(AttributeKind::Initializes),
            Self::String { .. } => None,
        }
    }

    /// What a set holds at most once, and sorts by: kinds first, then string keys.
    fn identity(&self) -> (u8, &[u8]) {
        match self {
            Self::String { key, .. } => (u8::MAX, key),
            _ => (self.kind().map_or(0, |kind| kind as u8), &[]),
        }
    }
}

/// The attributes of one function, result or parameter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeSet {
    /// One bit for each kind that is present.
    kinds: u128,
    /// A bit for the length of each string's key, which rules most others out.
    key_lengths: u64,
    sorted: Vec<Attribute>,
}

static EMPTY: AttributeSet = AttributeSet { kinds: 0, key_lengths: 0, sorted: Vec::new() };

impl AttributeSet {
    pub fn is_empty(&self) -> bool {
        self.sorted.is_empty()
    }

    #[inline]
    pub fn has(&self, kind: AttributeKind) -> bool {
        self.kinds >> kind as u8 & 1 != 0
    }

    pub fn get(&self, kind: AttributeKind) -> Option<&Attribute> {
        let before = self.kinds & ((1 << kind as u8) - 1);
        self.has(kind).then(|| &self.sorted[before.count_ones() as usize])
    }

    pub fn int(&self, kind: AttributeKind) -> Option<u64> {
        match self.get(kind)? {
            Attribute::Integer(_, value) => Some(*value),
            _ => None,
        }
    }

    pub fn ty(&self, kind: AttributeKind) -> Option<Type> {
        match self.get(kind)? {
            Attribute::Type(_, ty) => Some(*ty),
            _ => None,
        }
    }

    #[inline]
    pub fn string(&self, key: &str) -> Option<&[u8]> {
        if self.key_lengths & length_bit(key.as_bytes()) == 0 {
            return None;
        }
        let index = self.sorted.binary_search_by(|each| each.identity().cmp(&(u8::MAX, key.as_bytes()))).ok()?;
        match &self.sorted[index] {
            Attribute::String { value, .. } => Some(value),
            _ => None,
        }
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Attribute> {
        self.sorted.iter()
    }
}

/// Of two attributes with the same kind or key, the later one stays.
impl FromIterator<Attribute> for AttributeSet {
    fn from_iter<I: IntoIterator<Item = Attribute>>(attributes: I) -> Self {
        let mut sorted: Vec<_> = attributes.into_iter().collect();
        sorted.reverse();
        sorted.sort_by(|a, b| a.identity().cmp(&b.identity()));
        sorted.dedup_by(|a, b| a.identity() == b.identity());
        let kinds = sorted.iter().filter_map(Attribute::kind).fold(0, |kinds, kind| kinds | 1 << kind as u8);
        let key_lengths = sorted.iter().fold(0, |lengths, each| lengths | length_bit(each.identity().1));
        Self { kinds, key_lengths, sorted }
    }
}

#[inline]
fn length_bit(key: &[u8]) -> u64 {
    1 << (key.len() % 64)
}

/// A set in a module's [`Attributes`]. The default is the empty set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeSetId(u32);

/// The sets of a function or a call, in a module's [`Attributes`]. The default is the empty list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeListId(u32);

/// A set for the function, one for its result and one for each parameter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeList {
    pub function: AttributeSetId,
    pub result: AttributeSetId,
    /// Parameters past the end have no attributes.
    pub parameters: Vec<AttributeSetId>,
}

/// Every set and list of a module. Workers may add to it while others read.
#[derive(Default)]
pub struct Attributes {
    sets: Interner<AttributeSet>,
    lists: Interner<AttributeList>,
}

impl Attributes {
    pub fn intern_set(&self, set: AttributeSet) -> AttributeSetId {
        AttributeSetId(if set.is_empty() { 0 } else { self.sets.intern(set) + 1 })
    }

    pub fn intern_list(&self, mut list: AttributeList) -> AttributeListId {
        while list.parameters.last() == Some(&AttributeSetId::default()) {
            list.parameters.pop();
        }
        AttributeListId(if list == AttributeList::default() { 0 } else { self.lists.intern(list) + 1 })
    }

    pub(crate) fn settle(&mut self) {
        self.sets.settle();
        self.lists.settle();
    }

    #[inline]
    pub fn set(&self, set: AttributeSetId) -> &AttributeSet {
        set.0.checked_sub(1).map_or(&EMPTY, |index| self.sets.get(index))
    }

    #[inline]
    pub fn list(&self, list: AttributeListId) -> &AttributeList {
        static EMPTY: AttributeList =
            AttributeList { function: AttributeSetId(0), result: AttributeSetId(0), parameters: Vec::new() };
        list.0.checked_sub(1).map_or(&EMPTY, |index| self.lists.get(index))
    }

    pub fn function(&self, list: AttributeListId) -> &AttributeSet {
        self.set(self.list(list).function)
    }

    pub fn result(&self, list: AttributeListId) -> &AttributeSet {
        self.set(self.list(list).result)
    }

    #[inline]
    pub fn parameter(&self, list: AttributeListId, index: usize) -> &AttributeSet {
        self.set(self.list(list).parameters.get(index).copied().unwrap_or_default())
    }
}

/// The payload of `memory`: a bit for reading, and one for writing, in each of the six kinds of location.
pub mod effects {
    pub const READS: u64 = 0x555;
    pub const WRITES: u64 = READS << 1;
    pub const ARGUMENTS: u64 = 0b11;
    pub const INACCESSIBLE: u64 = 0b1111_0000_1100;
}
