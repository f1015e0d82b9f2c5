//! The records of types, and of what they are made of.

use gimli::constants::*;
use lowr_ir::metadata::{Content, Field, Kind, Node, dwarf};
use lowr_ir::{Function, MetadataId, Result, View};
use lowr_mc::leb128;

use super::draft::{Hole, Key};
use super::entries::Writer;
use super::expression::{Expression, Origin};
use super::invalid;

/// Of variants within variants, of packs of template parameters, and of aliases of an integer.
const MAX_DEPTH: u32 = 32;

/// A pack of template parameters that holds itself would grow without end.
const MAX_NESTED_PACKS: u32 = 2;

impl Writer<'_, '_> {
    /// Leaves the record open.
    pub fn type_record(&mut self, node: &Node, depth: u32) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(invalid("a type holds itself"));
        }
        let tag = match (node.kind, node.number(Field::Tag)) {
            (Kind::SubroutineType, _) => DW_TAG_subroutine_type,
            (Kind::SubrangeType, _) => DW_TAG_subrange_type,
            (_, 0) => DW_TAG_unspecified_type,
            (_, tag) => DwTag(tag as u16),
        };
        self.declared(tag, node)?;
        self.refer(if tag == DW_TAG_friend { DW_AT_friend } else { DW_AT_type }, node.reference(Field::BaseType));
        match (node.kind, tag) {
            (Kind::SubroutineType, _) => {
                self.pen.flag(DW_AT_prototyped, node.number(Field::Flags) & dwarf::PROTOTYPED == 0);
                self.signature(node, true)
            }
            (Kind::CompositeType, _) => self.composite(tag, node, depth),
            (_, DW_TAG_member | DW_TAG_inheritance | DW_TAG_variable) => self.member(tag, node),
            (_, DW_TAG_ptr_to_member_type) => {
                self.refer(DW_AT_containing_type, node.reference(Field::ExtraData));
                Ok(())
            }
            (Kind::DerivedType, _) | (_, DW_TAG_unspecified_type) => Ok(()),
            _ => {
                self.pen.unless_zero(DW_AT_encoding, node.number(Field::Encoding));
                self.pen.unsigned(DW_AT_byte_size, node.number(Field::Size).div_ceil(8));
                self.bounds(node)
            }
        }
    }

    pub fn signature(&mut self, node: &Node, with_parameters: bool) -> Result<()> {
        let Some(types) = node.reference(Field::Types) else { return Ok(()) };
        self.read(types, |writer, types| {
            writer.refer(DW_AT_type, types.elements.first().copied().flatten());
            for (index, &parameter) in types.elements.iter().enumerate().skip(1).filter(|_| with_parameters) {
                writer.pen.open(if parameter.is_some() {
                    DW_TAG_formal_parameter
                } else {
                    DW_TAG_unspecified_parameters
                });
                writer.refer(DW_AT_type, parameter);
                if let Some(first) = parameter.filter(|_| index == 1) {
                    let flags = writer.read(first, |_, it| Ok(it.number(Field::Flags)))?;
                    writer.pen.flag(DW_AT_artificial, flags & dwarf::ARTIFICIAL != 0);
                }
                writer.pen.close();
            }
            Ok(())
        })
    }

    fn member(&mut self, tag: DwTag, node: &Node) -> Result<()> {
        let (flags, offset) = (node.number(Field::Flags), node.number(Field::Offset));
        if flags & dwarf::STATIC_MEMBER != 0 {
            self.pen.flag(DW_AT_external, true);
            self.pen.flag(DW_AT_declaration, flags & dwarf::FORWARD_DECLARATION == 0);
            self.constant(DW_AT_const_value, node.reference(Field::ExtraData), node.reference(Field::BaseType))?;
        } else if flags & dwarf::BIT_FIELD != 0 {
            self.pen.unsigned(DW_AT_bit_size, node.number(Field::Size));
            self.pen.unsigned(DW_AT_data_bit_offset, offset);
        } else if tag == DW_TAG_inheritance && flags & dwarf::VIRTUAL != 0 {
            // The offset is that of the entry in the object's virtual table which says where the base is.
            let mut location = vec![DW_OP_dup.0, DW_OP_deref.0, DW_OP_constu.0];
            leb128::unsigned(offset, &mut location);
            location.extend([DW_OP_minus.0, DW_OP_deref.0, DW_OP_plus.0]);
            self.pen.expression(DW_AT_data_member_location, &location);
            self.pen.unsigned(DW_AT_virtuality, DW_VIRTUALITY_virtual.0.into());
        } else {
            self.pen.unsigned(DW_AT_data_member_location, offset / 8);
        }
        Ok(())
    }

    fn composite(&mut self, tag: DwTag, node: &Node, depth: u32) -> Result<()> {
        let flags = node.number(Field::Flags);
        let has_size = if tag == DW_TAG_array_type { flags & dwarf::VECTOR != 0 } else { tag != DW_TAG_variant_part };
        if has_size && flags & dwarf::FORWARD_DECLARATION == 0 {
            self.pen.unsigned(DW_AT_byte_size, node.number(Field::Size).div_ceil(8));
        }
        for (flag, convention) in
            [(dwarf::PASS_BY_VALUE, DW_CC_pass_by_value), (dwarf::PASS_BY_REFERENCE, DW_CC_pass_by_reference)]
        {
            self.pen.unless_zero(DW_AT_calling_convention, if flags & flag != 0 { convention.0.into() } else { 0 });
        }
        self.refer(DW_AT_containing_type, node.reference(Field::VtableHolder));
        self.bounds(node)?;
        let discriminant = self.discriminant(node, depth)?;
        self.template_parameters(node, Field::TemplateParams, 0)?;
        self.each(node, Field::Elements, |writer, id, element| {
            match element.kind {
                Kind::Enumerator => writer.enumerator(element),
                Kind::Subrange | Kind::GenericSubrange => {
                    writer.pen.open(DW_TAG_subrange_type);
                    writer.bounds(element)?;
                }
                Kind::DerivedType if tag == DW_TAG_variant_part => {
                    writer.pen.open(DW_TAG_variant);
                    writer.constant(DW_AT_discr_value, element.reference(Field::ExtraData), discriminant)?;
                    writer.type_record(element, depth + 1)?;
                    writer.pen.close();
                }
                _ if is_part_of_its_owner(element) => writer.type_record(element, depth + 1)?,
                _ => {
                    writer.want(id);
                    return Ok(());
                }
            }
            writer.pen.close();
            Ok(())
        })
    }

    /// Writes the member that tells variants apart, and returns its type.
    fn discriminant(&mut self, node: &Node, depth: u32) -> Result<Option<MetadataId>> {
        let Some(id) = node.reference(Field::Discriminator) else { return Ok(None) };
        let key = Key::new(id, self.fragment);
        self.pen.hole(DW_AT_discr, DW_FORM_ref4, Hole::Reference(key));
        self.pen.draft.hole(Hole::Mark(key));
        self.read(id, |writer, member| {
            writer.type_record(member, depth + 1)?;
            writer.pen.close();
            Ok(member.reference(Field::BaseType))
        })
    }

    fn enumerator(&mut self, node: &Node) {
        self.pen.open(DW_TAG_enumerator);
        self.pen.string(DW_AT_name, node.text(Field::Name));
        let words = node.wide(Field::Value);
        let low = words.first().copied().unwrap_or(0);
        let high = words.get(1).copied().unwrap_or((low as i64 >> 63) as u64);
        self.integer(DW_AT_const_value, [low, high], node.number(Field::IsUnsigned) == 0);
    }

    fn integer(&mut self, name: DwAt, [low, high]: [u64; 2], is_signed: bool) {
        if is_signed && high == (low as i64 >> 63) as u64 {
            self.pen.signed(name, low as i64);
        } else if high == 0 {
            self.pen.unsigned(name, low);
        } else {
            self.pen.wide(name, [low, high]);
        }
    }

    /// The number in a node that wraps a constant of the type `ty`. Anything else is left out.
    fn constant(&mut self, name: DwAt, value: Option<MetadataId>, ty: Option<MetadataId>) -> Result<()> {
        let Some(value) = value else { return Ok(()) };
        let found = self.read(value, |writer, node| {
            let holder = Function { constants: node.constants.clone(), ..Function::default() };
            let view = View::new(writer.program.module, &holder);
            Ok(node.as_value().and_then(|it| Some((view.type_of(it).bits(), view.word(it, 0)?, view.word(it, 1)?))))
        })?;
        if let Some((bits @ 1..=128, low, high)) = found {
            let (raised, is_signed) = ((u128::from(high) << 64 | u128::from(low)) << (128 - bits), self.is_signed(ty)?);
            let number = if is_signed { (raised as i128 >> (128 - bits)) as u128 } else { raised >> (128 - bits) };
            self.integer(name, [number as u64, (number >> 64) as u64], is_signed);
        }
        Ok(())
    }

    fn is_signed(&mut self, mut ty: Option<MetadataId>) -> Result<bool> {
        let mut encoding = 0;
        for _ in 0..MAX_DEPTH {
            let Some(id) = ty else { break };
            (ty, encoding) = self.read(id, |_, it| Ok((it.reference(Field::BaseType), it.number(Field::Encoding))))?;
        }
        Ok(matches!(encoding, dwarf::SIGNED | dwarf::SIGNED_CHAR))
    }

    /// The attributes that may be numbers or expressions. One that is a variable is left unknown.
    fn bounds(&mut self, node: &Node) -> Result<()> {
        const BOUNDS: [(Field, DwAt); 8] = [
            (Field::LowerBound, DW_AT_lower_bound),
            (Field::Count, DW_AT_count),
            (Field::UpperBound, DW_AT_upper_bound),
            (Field::Stride, DW_AT_byte_stride),
            (Field::DataLocation, DW_AT_data_location),
            (Field::Associated, DW_AT_associated),
            (Field::Allocated, DW_AT_allocated),
            (Field::StringLengthExpression, DW_AT_string_length),
        ];
        for (field, name) in BOUNDS {
            match node.get(field) {
                Content::Number(u64::MAX) if field == Field::Count => {}
                Content::Number(number) => self.pen.signed(name, number as i64),
                Content::Reference(id) => self.read(id, |writer, bound| {
                    let mut bytes = Vec::new();
                    if bound.kind == Kind::Expression
                        && Expression::of(bound).write(Origin::Stack, true, &mut bytes).is_some()
                    {
                        writer.pen.expression(name, &bytes);
                    }
                    Ok(())
                })?,
                _ => {}
            }
        }
        Ok(())
    }

    pub fn template_parameters(&mut self, owner: &Node, field: Field, depth: u32) -> Result<()> {
        self.each(owner, field, |writer, _, node| {
            let is_type = node.kind == Kind::TemplateTypeParameter;
            let tag = if is_type { DW_TAG_template_type_parameter } else { DwTag(node.number(Field::Tag) as u16) };
            writer.pen.open(if tag == DW_TAG_null { DW_TAG_template_value_parameter } else { tag });
            writer.pen.string(DW_AT_name, node.text(Field::Name));
            writer.refer(DW_AT_type, node.reference(Field::Type));
            match tag {
                DW_TAG_template_value_parameter => {
                    writer.constant(DW_AT_const_value, node.reference(Field::Value), node.reference(Field::Type))?
                }
                DW_TAG_GNU_template_parameter_pack if depth < MAX_NESTED_PACKS => {
                    writer.template_parameters(node, Field::Value, depth + 1)?
                }
                _ => {}
            }
            writer.pen.close();
            Ok(())
        })
    }
}

/// The other elements of a type have entries of their own, as definitions refer to them.
fn is_part_of_its_owner(element: &Node) -> bool {
    let tags = [DW_TAG_member, DW_TAG_inheritance, DW_TAG_friend, DW_TAG_variant_part];
    tags.contains(&DwTag(element.number(Field::Tag) as u16)) && element.number(Field::Flags) & dwarf::STATIC_MEMBER == 0
}
