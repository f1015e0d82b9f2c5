//! Prints attributes, in place or as numbered groups.

use super::Printer;
use crate::attributes::AttributeSetId;
use crate::{Attribute, AttributeKind, AttributeListId, AttributeSet, CallingConvention, spelling};

impl Printer<'_> {
    pub(super) fn convention(&mut self, convention: CallingConvention) {
        match convention.name() {
            Some(name) => self.word_if(convention != CallingConvention::C, name),
            None => self.show(format_args!(" cc {}", convention.0)),
        }
    }

    /// Each attribute after a space.
    pub(super) fn attributes(&mut self, set: &AttributeSet) {
        set.iter().for_each(|attribute| self.attribute(attribute, false));
    }

    /// A reference to the group that holds a list's function attributes; in place if no module is being printed.
    pub(super) fn function_attributes(&mut self, list: AttributeListId) {
        let (set, next) = (self.module.attributes.list(list).function, self.groups.len());
        if self.decoders.is_none() {
            self.attributes(self.module.attributes.set(set));
        } else if set != AttributeSetId::default() {
            let number = *self.groups.entry(set).or_insert(next);
            self.show(format_args!(" #{number}"));
        }
    }

    pub(super) fn attribute_groups(&mut self) {
        let mut groups: Vec<_> = self.groups.drain().collect();
        groups.sort_unstable_by_key(|group| group.1);
        self.paragraph(groups, |printer, (set, number)| {
            printer.show(format_args!("attributes #{number} = {{"));
            printer.module.attributes.set(set).iter().for_each(|attribute| printer.attribute(attribute, true));
            printer.text(" }");
        });
    }

    fn attribute(&mut self, attribute: &Attribute, in_group: bool) {
        self.word(attribute.kind().map_or("", AttributeKind::name));
        match attribute {
            Attribute::Flag(_) | Attribute::Integer(AttributeKind::UwTable, 2) => {}
            Attribute::Integer(AttributeKind::Align | AttributeKind::AlignStack, bytes) if in_group => {
                self.show(format_args!("={bytes}"));
            }
            Attribute::Integer(AttributeKind::Align, bytes) => self.show(format_args!(" {bytes}")),
            &Attribute::Integer(kind, payload) => {
                self.list(["(", ")"], [payload], |printer, payload| printer.integer_payload(kind, payload));
            }
            &Attribute::Type(_, ty) => self.list(["(", ")"], [ty], Self::ty),
            Attribute::Range { bits, lower, upper } => {
                self.show(format_args!("(i{bits} "));
                self.list(["", ")"], [lower, upper], |printer, words| printer.wide_integer(words, *bits));
            }
            Attribute::RangeList(ranges) => {
                self.list(["(", ")"], ranges, |printer, (start, end)| printer.show(format_args!("({start}, {end})")));
            }
            Attribute::String { key, value } => {
                self.string(key);
                if !value.is_empty() {
                    self.text("=");
                    self.string(value);
                }
            }
        }
    }

    fn integer_payload(&mut self, kind: AttributeKind, payload: u64) {
        let (high, low) = (payload >> 32, payload as u32);
        match kind {
            AttributeKind::UwTable => self.text("sync"),
            AttributeKind::AllocSize if low == u32::MAX => self.show(high),
            AttributeKind::AllocSize | AttributeKind::VScaleRange => self.show(format_args!("{high},{low}")),
            AttributeKind::AllocKind => {
                self.text("\"");
                self.named_bits(",", spelling::ALLOCATION_KINDS, payload);
                self.text("\"");
            }
            AttributeKind::NoFpClass => self.named_bits(" ", spelling::FLOAT_CLASSES, payload),
            AttributeKind::Memory => self.memory_effects(payload),
            AttributeKind::Captures => self.captures(payload >> 4 & 15, payload & 15),
            _ => self.show(payload),
        }
    }

    fn memory_effects(&mut self, effects: u64) {
        let access = |index: usize| spelling::MEMORY_ACCESSES[(effects >> (2 * index) & 3) as usize];
        let locations = spelling::MEMORY_LOCATIONS.iter().enumerate();
        let default = locations.clone().find(|(_, name)| name.is_empty()).map_or("", |(index, _)| access(index));
        let mut exceptions = locations.filter(|&(index, _)| access(index) != default).peekable();
        if default != "none" || exceptions.peek().is_none() {
            self.text(default);
            self.text(if exceptions.peek().is_some() { ", " } else { "" });
        }
        self.separated(", ", exceptions, |printer, (index, name)| {
            printer.show(format_args!("{name}: {}", access(index)))
        });
    }

    fn captures(&mut self, other: u64, returned: u64) {
        let components = |printer: &mut Self, bits| match bits {
            0 => printer.text("none"),
            _ => printer.named_bits(", ", spelling::CAPTURES, bits),
        };
        if other != 0 || returned == 0 {
            components(self, other);
        }
        if returned != other {
            self.text(if other != 0 { ", ret: " } else { "ret: " });
            components(self, returned);
        }
    }
}
