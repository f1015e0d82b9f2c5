//! What each field of a specialised node's record means, after the first, which says whether it is distinct.

use lowr_ir::metadata::{Field, Kind};

/// How to read one field. A record may stop early, as those of older versions do.
#[derive(Clone, Copy)]
pub enum Column {
    Number(Field),
    /// A number that is absent when it has the given value.
    NumberUnless(Field, u64),
    /// 0 for none, or 1 more than a number.
    NumberPlusOne(Field),
    /// A signed 32-bit number.
    Signed(Field),
    /// 0 for none, or 1 more than an id.
    Reference(Field),
    /// An id, with no way to say none.
    Required(Field),
    /// A reference to a string.
    Text(Field),
    /// A reference, which stands for a number if it leads to an integer constant.
    Bound(Field),
    /// A bound if the first field has the given bit, as it does since LLVM 21; before that, a number.
    Size(Field, u64),
    /// Takes no field: a truth value in the given bit of the first.
    Bit(Field, u64),
    /// Unused, or read by code for this kind of node.
    Skip,
}

#[rustfmt::skip]
pub fn layout(code: u64) -> Option<(Kind, &'static [Column])> {
    use Column::*;
    use Field as F;
    const NAME: Column = Text(F::Name);
    const TAG: Column = Number(F::Tag);
    const FILE: Column = Reference(F::File);
    const LINE: Column = Number(F::Line);
    const SCOPE: Column = Reference(F::Scope);
    const TYPE: Column = Reference(F::Type);
    const BASE: Column = Reference(F::BaseType);
    const SIZE: Column = Size(F::Size, 2);
    const ALIGN: Column = Number(F::Align);
    const FLAGS: Column = Number(F::Flags);
    const ENCODING: Column = Number(F::Encoding);
    const ANNOTATIONS: Column = Reference(F::Annotations);
    const BOUNDS: &[Column] = &[Bound(F::Count), Bound(F::LowerBound), Bound(F::UpperBound), Bound(F::Stride)];
    Some(match code {
        7 => (Kind::Location, &[
            LINE, Number(F::Column), Required(F::Scope), Reference(F::InlinedAt), Number(F::IsImplicitCode),
            Number(F::AtomGroup), Number(F::AtomRank),
        ]),
        12 => (Kind::GenericNode, &[TAG, Skip, Text(F::Header)]),
        13 => (Kind::Subrange, BOUNDS),
        14 => (Kind::Enumerator, &[Bit(F::IsUnsigned, 2), Skip, NAME]),
        15 => (Kind::BasicType, &[
            TAG, NAME, SIZE, ALIGN, ENCODING, FLAGS, Number(F::NumExtraInhabitants), Number(F::DataSize),
        ]),
        16 => (Kind::File, &[
            Text(F::Filename), Text(F::Directory), NumberUnless(F::ChecksumKind, 0), Text(F::Checksum), Text(F::Source),
        ]),
        17 => (Kind::DerivedType, &[
            TAG, NAME, FILE, LINE, SCOPE, BASE, SIZE, ALIGN, Size(F::Offset, 2), FLAGS, Reference(F::ExtraData),
            NumberPlusOne(F::DwarfAddressSpace), ANNOTATIONS,
        ]),
        18 => (Kind::CompositeType, &[
            TAG, NAME, FILE, LINE, SCOPE, BASE, Size(F::Size, 4), ALIGN, Size(F::Offset, 4), FLAGS,
            Reference(F::Elements), Number(F::RuntimeLang), Reference(F::VtableHolder), Reference(F::TemplateParams),
            Text(F::Identifier), Reference(F::Discriminator), Reference(F::DataLocation), Reference(F::Associated),
            Reference(F::Allocated), Bound(F::Rank), ANNOTATIONS, Number(F::NumExtraInhabitants),
            Reference(F::Specification), NumberUnless(F::EnumKind, 0xffff_ffff), Reference(F::BitStride),
        ]),
        19 => (Kind::SubroutineType, &[FLAGS, Reference(F::Types), Number(F::Convention)]),
        20 => (Kind::CompileUnit, &[
            Skip, FILE, Text(F::Producer), Number(F::IsOptimized), Text(F::Flags), Number(F::RuntimeVersion),
            Text(F::SplitDebugFilename), Number(F::EmissionKind), Reference(F::Enums), Reference(F::RetainedTypes),
            Skip, Reference(F::Globals), Reference(F::Imports), Number(F::DwoId), Reference(F::Macros),
            Number(F::SplitDebugInlining), Number(F::DebugInfoForProfiling), Number(F::NameTableKind),
            Number(F::RangesBaseAddress), Text(F::Sysroot), Text(F::Sdk), Number(F::SourceLanguageVersion),
        ]),
        21 => (Kind::Subprogram, &[
            SCOPE, NAME, Text(F::LinkageName), FILE, LINE, TYPE, Number(F::ScopeLine), Reference(F::ContainingType),
            Number(F::SubprogramFlags), Number(F::VirtualIndex), FLAGS, Reference(F::Unit),
            Reference(F::TemplateParams), Reference(F::Declaration), Reference(F::RetainedNodes),
            Signed(F::ThisAdjustment), Reference(F::ThrownTypes), ANNOTATIONS, Text(F::TargetFuncName),
            Number(F::KeyInstructions),
        ]),
        22 => (Kind::LexicalBlock, &[SCOPE, FILE, LINE, Number(F::Column)]),
        23 => (Kind::LexicalBlockFile, &[SCOPE, FILE, Number(F::Discriminator)]),
        24 => (Kind::Namespace, &[Bit(F::ExportSymbols, 2), SCOPE, NAME]),
        25 => (Kind::TemplateTypeParameter, &[NAME, TYPE, Number(F::Defaulted)]),
        26 => (Kind::TemplateValueParameter, &[TAG, NAME, TYPE, Number(F::Defaulted), Reference(F::Value)]),
        27 => (Kind::GlobalVariable, &[
            SCOPE, NAME, Text(F::LinkageName), FILE, LINE, TYPE, Number(F::IsLocal), Number(F::IsDefinition),
            Reference(F::Declaration), Reference(F::TemplateParams), ALIGN, ANNOTATIONS,
        ]),
        28 => (Kind::LocalVariable, &[SCOPE, NAME, FILE, LINE, TYPE, Number(F::Argument), FLAGS, ALIGN, ANNOTATIONS]),
        29 => (Kind::Expression, &[]),
        30 => (Kind::ObjCProperty, &[NAME, FILE, LINE, Text(F::Setter), Text(F::Getter), Number(F::Attributes), TYPE]),
        31 => (Kind::ImportedEntity, &[TAG, SCOPE, Reference(F::Entity), LINE, NAME, FILE, Reference(F::Elements)]),
        32 => (Kind::Module, &[
            FILE, SCOPE, NAME, Text(F::ConfigMacros), Text(F::IncludePath), Text(F::ApiNotes), LINE, Number(F::IsDecl),
        ]),
        33 => (Kind::Macro, &[Number(F::Type), LINE, NAME, Text(F::Value)]),
        34 => (Kind::MacroFile, &[Number(F::Type), LINE, FILE, Reference(F::Nodes)]),
        37 => (Kind::GlobalVariableExpression, &[Reference(F::Variable), Reference(F::Expression)]),
        40 => (Kind::Label, &[
            Bit(F::IsArtificial, 2), SCOPE, NAME, FILE, LINE, Number(F::Column),
            NumberUnless(F::CoroSuspendIdx, u64::MAX),
        ]),
        41 => (Kind::StringType, &[
            TAG, NAME, Reference(F::StringLength), Reference(F::StringLengthExpression),
            Reference(F::StringLocationExpression), SIZE, ALIGN, ENCODING,
        ]),
        44 => (Kind::CommonBlock, &[SCOPE, Reference(F::Declaration), NAME, FILE, LINE]),
        45 => (Kind::GenericSubrange, BOUNDS),
        47 => (Kind::AssignId, &[]),
        48 => (Kind::SubrangeType, &[
            NAME, FILE, LINE, SCOPE, SIZE, ALIGN, FLAGS, BASE, Bound(F::LowerBound), Bound(F::UpperBound),
            Bound(F::Stride), Bound(F::Bias),
        ]),
        49 => (Kind::FixedPointType, &[TAG, NAME, SIZE, ALIGN, ENCODING, FLAGS, Number(F::Kind), Signed(F::Factor)]),
        _ => return None,
    })
}
