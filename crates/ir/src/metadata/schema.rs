//! The kinds of metadata node, and the fields of each in the order that they are printed.

use super::names::*;

/// What a field may hold.
#[derive(Clone, Copy, Debug)]
pub enum FieldType {
    Unsigned,
    Signed,
    Bool,
    /// An integer of any width.
    Wide,
    Text,
    Reference,
    UnsignedOrReference,
    SignedOrReference,
    /// A number that text may give by name.
    Named(&'static Names),
    /// Named bits, joined by `|` in text.
    Flags(&'static Names),
    /// The node's `elements`.
    Operands,
}

/// What it means when text leaves a field out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// It is an error.
    Required,
    /// The field is absent, which is not the same as zero or empty.
    Optional,
    /// The field holds this number. Zero also stands for a null reference and for empty text.
    Default(u64),
}

/// One field of one kind of node.
#[derive(Clone, Copy, Debug)]
pub struct FieldSchema {
    pub field: Field,
    pub holds: FieldType,
    pub presence: Presence,
}

macro_rules! fields {
    ($($field:ident $name:literal,)*) => {
        /// The name of a field. Kinds share a name where text does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $($field,)* }

        impl Field {
            const NAMES: &[&str] = &[$($name,)*];
            pub const COUNT: usize = Self::NAMES.len();

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }
    };
}

macro_rules! kinds {
    (@presence) => { Presence::Default(0) };
    (@presence $presence:expr) => { $presence };
    ($($kind:ident $name:literal { $($field:ident: $holds:expr $(=> $presence:expr)?),* $(,)? })*) => {
        /// What a node is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            /// `!{...}`
            Tuple,
            /// `!"..."`
            String,
            /// A constant, such as `i32 1`.
            Value,
            $(#[doc = concat!("`!", $name, "(...)`")] $kind,)*
        }

        impl Kind {
            /// The specialised kind that text calls `name`.
            pub fn from_name(name: &str) -> Option<Kind> {
                match name {
                    $($name => Some(Kind::$kind),)*
                    _ => None,
                }
            }

            /// The name of a specialised kind in text; empty for the others.
            pub fn name(self) -> &'static str {
                match self {
                    Kind::Tuple | Kind::String | Kind::Value => "",
                    $(Kind::$kind => $name,)*
                }
            }

            pub fn fields(self) -> &'static [FieldSchema] {
                use {FieldType::*, Presence::*};
                match self {
                    Kind::Tuple | Kind::String | Kind::Value => &[],
                    $(Kind::$kind => {
                        static FIELDS: &[FieldSchema] = &[$(FieldSchema {
                            field: Field::$field,
                            holds: $holds,
                            presence: kinds!(@presence $($presence)?),
                        }),*];
                        FIELDS
                    })*
                }
            }
        }
    };
}

fields! {
    Align "align", Allocated "allocated", Annotations "annotations", ApiNotes "apinotes", Argument "arg",
    Associated "associated", AtomGroup "atomGroup", AtomRank "atomRank", Attributes "attributes", BaseType "baseType",
    Bias "bias", BitStride "bitStride", Checksum "checksum", ChecksumKind "checksumkind", Column "column",
    ConfigMacros "configMacros", ContainingType "containingType", Convention "cc", CoroSuspendIdx "coroSuspendIdx",
    Count "count", DataLocation "dataLocation", DataSize "dataSize", DebugInfoForProfiling "debugInfoForProfiling",
    Declaration "declaration", Defaulted "defaulted", Denominator "denominator", Directory "directory",
    Discriminator "discriminator", DwarfAddressSpace "dwarfAddressSpace", DwoId "dwoId", Elements "elements",
    EmissionKind "emissionKind", Encoding "encoding", Entity "entity", EnumKind "enumKind", Enums "enums",
    ExportSymbols "exportSymbols", Expression "expr", ExtraData "extraData", Factor "factor", File "file",
    Filename "filename", Flags "flags", Getter "getter", Globals "globals", Header "header", Identifier "identifier",
    Imports "imports", IncludePath "includePath", InlinedAt "inlinedAt", IsArtificial "isArtificial", IsDecl "isDecl",
    IsDefinition "isDefinition", IsImplicitCode "isImplicitCode", IsLocal "isLocal", IsOptimized "isOptimized",
    IsUnsigned "isUnsigned", KeyInstructions "keyInstructions", Kind "kind", Language "language", Line "line",
    LinkageName "linkageName", LowerBound "lowerBound", Macros "macros", Name "name", NameTableKind "nameTableKind",
    Nodes "nodes", NumExtraInhabitants "num_extra_inhabitants", Numerator "numerator", Offset "offset",
    Operands "operands", Producer "producer", PtrAuthAuthenticatesNullValues "ptrAuthAuthenticatesNullValues",
    PtrAuthExtraDiscriminator "ptrAuthExtraDiscriminator",
    PtrAuthIsAddressDiscriminated "ptrAuthIsAddressDiscriminated", PtrAuthIsaPointer "ptrAuthIsaPointer",
    PtrAuthKey "ptrAuthKey", RangesBaseAddress "rangesBaseAddress", Rank "rank", RetainedNodes "retainedNodes",
    RetainedTypes "retainedTypes", RuntimeLang "runtimeLang", RuntimeVersion "runtimeVersion", Scope "scope",
    ScopeLine "scopeLine", Sdk "sdk", Setter "setter", Size "size", Source "source",
    SourceLanguageName "sourceLanguageName", SourceLanguageVersion "sourceLanguageVersion",
    Specification "specification", SplitDebugFilename "splitDebugFilename", SplitDebugInlining "splitDebugInlining",
    Stride "stride", StringLength "stringLength", StringLengthExpression "stringLengthExpression",
    StringLocationExpression "stringLocationExpression", SubprogramFlags "spFlags", Sysroot "sysroot", Tag "tag",
    TargetFuncName "targetFuncName", TemplateParams "templateParams", ThisAdjustment "thisAdjustment",
    ThrownTypes "thrownTypes", Type "type", Types "types", Unit "unit", UpperBound "upperBound", Value "value",
    Variable "var", VirtualIndex "virtualIndex", VtableHolder "vtableHolder",
}

kinds! {
    Location "DILocation" {
        Line: Unsigned => Required, Column: Unsigned, Scope: Reference => Required, InlinedAt: Reference,
        IsImplicitCode: Bool, AtomGroup: Unsigned, AtomRank: Unsigned,
    }
    Expression "DIExpression" {}
    GlobalVariableExpression "DIGlobalVariableExpression" {
        Variable: Reference => Required, Expression: Reference => Required,
    }
    GenericNode "GenericDINode" { Tag: Named(&TAGS) => Required, Header: Text, Operands: Operands }
    Subrange "DISubrange" {
        Count: SignedOrReference => Optional, LowerBound: SignedOrReference => Optional,
        UpperBound: SignedOrReference => Optional, Stride: SignedOrReference => Optional,
    }
    GenericSubrange "DIGenericSubrange" {
        Count: SignedOrReference => Optional, LowerBound: SignedOrReference => Optional,
        UpperBound: SignedOrReference => Optional, Stride: SignedOrReference => Optional,
    }
    Enumerator "DIEnumerator" { Name: Text => Required, Value: Wide => Required, IsUnsigned: Bool }
    BasicType "DIBasicType" {
        Tag: Named(&TAGS) => Default(0x24), Name: Text, Size: UnsignedOrReference, Align: Unsigned, DataSize: Unsigned,
        Encoding: Named(&ENCODINGS), NumExtraInhabitants: Unsigned, Flags: Flags(&FLAGS),
    }
    FixedPointType "DIFixedPointType" {
        Tag: Named(&TAGS) => Default(0x24), Name: Text, Size: UnsignedOrReference, Align: Unsigned,
        Encoding: Named(&ENCODINGS), Flags: Flags(&FLAGS), Kind: Named(&FIXED_POINT_KINDS), Factor: Signed,
        Numerator: Wide => Optional, Denominator: Wide => Optional,
    }
    StringType "DIStringType" {
        Tag: Named(&TAGS) => Default(0x12), Name: Text, StringLength: Reference, StringLengthExpression: Reference,
        StringLocationExpression: Reference, Size: UnsignedOrReference, Align: Unsigned, Encoding: Named(&ENCODINGS),
    }
    DerivedType "DIDerivedType" {
        Tag: Named(&TAGS) => Required, Name: Text, Scope: Reference, File: Reference, Line: Unsigned,
        BaseType: Reference => Required, Size: UnsignedOrReference, Align: Unsigned, Offset: UnsignedOrReference,
        Flags: Flags(&FLAGS), ExtraData: Reference, DwarfAddressSpace: Unsigned => Optional, Annotations: Reference,
        PtrAuthKey: Unsigned => Optional, PtrAuthIsAddressDiscriminated: Bool => Optional,
        PtrAuthExtraDiscriminator: Unsigned => Optional, PtrAuthIsaPointer: Bool => Optional,
        PtrAuthAuthenticatesNullValues: Bool => Optional,
    }
    SubrangeType "DISubrangeType" {
        Name: Text, Scope: Reference, File: Reference, Line: Unsigned, Size: UnsignedOrReference, Align: Unsigned,
        Flags: Flags(&FLAGS), BaseType: Reference, LowerBound: SignedOrReference => Optional,
        UpperBound: SignedOrReference => Optional, Stride: SignedOrReference => Optional,
        Bias: SignedOrReference => Optional,
    }
    CompositeType "DICompositeType" {
        Tag: Named(&TAGS) => Required, Name: Text, Scope: Reference, File: Reference, Line: Unsigned,
        BaseType: Reference, Size: UnsignedOrReference, Align: Unsigned, Offset: UnsignedOrReference,
        NumExtraInhabitants: Unsigned, Flags: Flags(&FLAGS), Elements: Reference, RuntimeLang: Named(&LANGUAGES),
        VtableHolder: Reference, TemplateParams: Reference, Identifier: Text, Discriminator: Reference,
        DataLocation: Reference, Associated: Reference, Allocated: Reference, Rank: SignedOrReference => Optional,
        Annotations: Reference, Specification: Reference, EnumKind: Named(&ENUM_KINDS) => Optional,
        BitStride: Reference,
    }
    SubroutineType "DISubroutineType" {
        Flags: Flags(&FLAGS), Convention: Named(&CONVENTIONS), Types: Reference => Required,
    }
    File "DIFile" {
        Filename: Text => Required, Directory: Text => Required, ChecksumKind: Named(&CHECKSUM_KINDS) => Optional,
        Checksum: Text => Optional, Source: Text => Optional,
    }
    CompileUnit "DICompileUnit" {
        Language: Named(&LANGUAGES) => Optional, SourceLanguageName: Named(&LANGUAGE_NAMES) => Optional,
        SourceLanguageVersion: Unsigned, File: Reference => Required, Producer: Text, IsOptimized: Bool, Flags: Text,
        RuntimeVersion: Unsigned, SplitDebugFilename: Text, EmissionKind: Named(&EMISSION_KINDS), Enums: Reference,
        RetainedTypes: Reference, Globals: Reference, Imports: Reference, Macros: Reference, DwoId: Unsigned,
        SplitDebugInlining: Bool => Default(1), DebugInfoForProfiling: Bool, NameTableKind: Named(&NAME_TABLE_KINDS),
        RangesBaseAddress: Bool, Sysroot: Text, Sdk: Text,
    }
    Subprogram "DISubprogram" {
        Name: Text, LinkageName: Text, Scope: Reference, File: Reference, Line: Unsigned, Type: Reference,
        ScopeLine: Unsigned, ContainingType: Reference, VirtualIndex: Unsigned, ThisAdjustment: Signed,
        Flags: Flags(&FLAGS), SubprogramFlags: Flags(&SUBPROGRAM_FLAGS) => Default(8), Unit: Reference,
        TemplateParams: Reference, Declaration: Reference, RetainedNodes: Reference, ThrownTypes: Reference,
        Annotations: Reference, TargetFuncName: Text, KeyInstructions: Bool,
    }
    LexicalBlock "DILexicalBlock" { Scope: Reference => Required, File: Reference, Line: Unsigned, Column: Unsigned }
    LexicalBlockFile "DILexicalBlockFile" {
        Scope: Reference => Required, File: Reference, Discriminator: Unsigned => Required,
    }
    CommonBlock "DICommonBlock" {
        Scope: Reference => Required, Declaration: Reference, Name: Text, File: Reference, Line: Unsigned,
    }
    Namespace "DINamespace" { Name: Text, Scope: Reference => Required, ExportSymbols: Bool }
    Module "DIModule" {
        Scope: Reference => Required, Name: Text => Required, ConfigMacros: Text, IncludePath: Text, ApiNotes: Text,
        File: Reference, Line: Unsigned, IsDecl: Bool,
    }
    TemplateTypeParameter "DITemplateTypeParameter" { Name: Text, Type: Reference => Required, Defaulted: Bool }
    TemplateValueParameter "DITemplateValueParameter" {
        Tag: Named(&TAGS) => Default(0x30), Name: Text, Type: Reference, Defaulted: Bool, Value: Reference => Required,
    }
    GlobalVariable "DIGlobalVariable" {
        Name: Text, LinkageName: Text, Scope: Reference, File: Reference, Line: Unsigned, Type: Reference,
        IsLocal: Bool, IsDefinition: Bool => Default(1), Declaration: Reference, TemplateParams: Reference,
        Align: Unsigned, Annotations: Reference,
    }
    LocalVariable "DILocalVariable" {
        Name: Text, Argument: Unsigned, Scope: Reference => Required, File: Reference, Line: Unsigned, Type: Reference,
        Flags: Flags(&FLAGS), Align: Unsigned, Annotations: Reference,
    }
    Label "DILabel" {
        Scope: Reference => Required, Name: Text => Required, File: Reference => Required, Line: Unsigned => Required,
        Column: Unsigned, IsArtificial: Bool, CoroSuspendIdx: Unsigned => Optional,
    }
    ObjCProperty "DIObjCProperty" {
        Name: Text, File: Reference, Line: Unsigned, Setter: Text, Getter: Text, Attributes: Unsigned, Type: Reference,
    }
    ImportedEntity "DIImportedEntity" {
        Tag: Named(&TAGS) => Required, Name: Text, Scope: Reference => Required, Entity: Reference, File: Reference,
        Line: Unsigned, Elements: Reference,
    }
    AssignId "DIAssignID" {}
    Macro "DIMacro" { Type: Named(&MACRO_KINDS) => Required, Line: Unsigned, Name: Text => Required, Value: Text }
    MacroFile "DIMacroFile" {
        Type: Named(&MACRO_KINDS) => Default(3), Line: Unsigned, File: Reference => Required, Nodes: Reference,
    }
}
