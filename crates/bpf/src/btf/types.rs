//! Turns the types of debug info into BTF's.
//!
//! A pointer in one struct to another would pull in most of the kernel's types. As in `llc`, such a pointer gets a
//! forward declaration unless something else needs the whole. Programs depend on which do, so the rules are `llc`'s.
//!
//! A type gets its id when it is first named, and what it holds is filled in from a queue, so nothing recurses.

use lowr_ir::metadata::{Content, Field, Kind as NodeKind, Node, dwarf};
use lowr_ir::{Decoder, MetadataId, Result, ensure};
use rustc_hash::FxHashMap;

use super::names::identifier;
use super::table::{Kind, MAX_ITEMS, Record, Table, TypeId};

/// A new record's id, the record that awaits the id of its base, and that base.
type Link = (TypeId, Option<TypeId>, Option<MetadataId>);

/// The most pointers, qualifiers and typedefs in a row. Only a cycle has more.
const MAX_CHAIN: usize = 1 << 12;

const SIGNED: u32 = 1 << 24;
const BOOLEAN: u32 = 4 << 24;

/// How a type was come to.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// All that it points to is needed too.
    Whole,
    Member,
    /// Through a pointer in a member.
    Distant,
}

#[derive(Clone, Copy)]
struct Known {
    id: TypeId,
    /// What a pointer, a qualifier or a typedef is of.
    base: Option<MetadataId>,
    is_pointer: bool,
}

#[derive(Default)]
pub struct Types {
    pub table: Table,
    known: FxHashMap<MetadataId, Known>,
    /// Those of `known` that belong to one function's body.
    local: Vec<MetadataId>,
    /// Records that refer to a struct or a union by its name, and whether it is a union.
    by_name: Vec<(TypeId, u32, bool)>,
    index_type: Option<TypeId>,
}

pub struct Builder<'a> {
    pub decoder: Box<dyn Decoder + 'a>,
    pub types: Types,
    queue: Vec<(TypeId, MetadataId)>,
}

impl<'a> Builder<'a> {
    pub fn new(decoder: Box<dyn Decoder + 'a>, types: Types) -> Self {
        Builder { decoder, types, queue: Vec::new() }
    }

    pub fn node(&mut self, id: MetadataId) -> Result<Box<Node>> {
        let mut node = Box::default();
        self.decoder.node(id, &mut node).map(|()| node)
    }

    pub fn child(&mut self, node: &Node, field: Field) -> Result<Option<Box<Node>>> {
        node.reference(field).map(|id| self.node(id)).transpose()
    }

    pub fn list(&mut self, node: &Node, field: Field) -> Result<Vec<Option<MetadataId>>> {
        Ok(self.child(node, field)?.map_or_else(Vec::new, |tuple| tuple.elements))
    }

    pub fn add(&mut self, record: Record) -> TypeId {
        self.types.table.add(record)
    }

    pub fn identifier(&mut self, name: &[u8]) -> u32 {
        self.types.table.string(&identifier(name))
    }

    pub fn is_known(&self, node: MetadataId) -> bool {
        self.types.known.contains_key(&node)
    }

    /// Before the decoder goes on to another body.
    pub fn forget_local_nodes(&mut self) {
        self.types.local.drain(..).for_each(|node| _ = self.types.known.remove(&node));
    }

    /// The id of a type, with all that it needs.
    pub fn complete(&mut self, node: Option<MetadataId>) -> Result<TypeId> {
        let id = self.id(node, Reach::Whole)?;
        self.empty_queue().map(|()| id)
    }

    pub fn add_function(&mut self, subprogram: &Node, prototype: Record, linkage: u32) -> Result<TypeId> {
        let (name, prototype) = (self.identifier(subprogram.text(Field::Name)), self.add(prototype));
        let id = self.add(Record { count: linkage, ..Record::new(Kind::Function, name, prototype) });
        self.add_declaration_tags(subprogram, id, None)?;
        self.empty_queue().map(|()| id)
    }

    fn empty_queue(&mut self) -> Result<()> {
        while let Some((id, node)) = self.queue.pop() {
            let node = self.node(node)?;
            *self.types.table.record(id) = self.contents(id, &node)?;
        }
        Ok(())
    }

    /// Goes down a chain of pointers, qualifiers and typedefs, and links each new record to the next.
    fn id(&mut self, mut next: Option<MetadataId>, mut reach: Reach) -> Result<TypeId> {
        let (mut first, mut referrer) = (None, None);
        for _ in 0..MAX_CHAIN {
            let Some(current) = next else { return Ok(first.unwrap_or(0)) };
            let (id, last);
            if let Some(known) = self.types.known.get(&current) {
                (id, last) = (known.id, None);
                next = self.first_unknown_base(current, &mut reach)?;
            } else {
                let node = self.node(current)?;
                let Some(link) = self.add_link(current, &node, &mut reach)? else {
                    next = node.reference(Field::BaseType);
                    continue;
                };
                (id, last, next) = link;
            }
            first.get_or_insert(id);
            if let Some(referrer) = std::mem::replace(&mut referrer, last) {
                self.types.table.record(referrer).value = id;
            }
        }
        lowr_ir::bail!("the debug info has a type that is made of itself, or of a chain of over {MAX_CHAIN}")
    }

    /// A type that was cut short behind a pointer may be needed whole now.
    fn first_unknown_base(&mut self, mut node: MetadataId, reach: &mut Reach) -> Result<Option<MetadataId>> {
        for _ in 0..if *reach == Reach::Distant { 0 } else { MAX_CHAIN } {
            let Known { base: Some(base), is_pointer, .. } = self.types.known[&node] else { break };
            if !self.is_known(base) {
                *reach = if is_pointer && *reach == Reach::Member { Reach::Distant } else { *reach };
                let stays_short = *reach == Reach::Distant && is_deferrable(&*self.node(base)?);
                return Ok((!stays_short).then_some(base));
            }
            node = base;
        }
        Ok(None)
    }

    /// Adds the record for a new node. `None` for a qualifier that BTF lacks.
    fn add_link(&mut self, current: MetadataId, node: &Node, reach: &mut Reach) -> Result<Option<Link>> {
        let kind = match (node.kind, node.number(Field::Tag)) {
            (NodeKind::DerivedType, dwarf::POINTER_TYPE | dwarf::REFERENCE_TYPE | dwarf::RVALUE_REFERENCE_TYPE) => {
                Kind::Pointer
            }
            (NodeKind::DerivedType, dwarf::TYPEDEF) => Kind::Typedef,
            (NodeKind::DerivedType, dwarf::CONST_TYPE) => Kind::Const,
            (NodeKind::DerivedType, dwarf::VOLATILE_TYPE) => Kind::Volatile,
            (NodeKind::DerivedType, dwarf::RESTRICT_TYPE) => Kind::Restrict,
            (NodeKind::DerivedType | NodeKind::SubrangeType, _) => return Ok(None),
            _ => {
                let id = self.add(Record::new(Kind::Struct, 0, 0));
                self.queue.push((id, current));
                self.remember(current, Known { id, base: None, is_pointer: false });
                return Ok(Some((id, None, None)));
            }
        };
        let name = if kind == Kind::Typedef { self.identifier(node.text(Field::Name)) } else { 0 };
        let (id, base) = (self.add(Record::new(kind, name, 0)), node.reference(Field::BaseType));
        self.remember(current, Known { id, base, is_pointer: kind == Kind::Pointer });
        let mut last = id;
        match kind {
            Kind::Typedef => self.add_declaration_tags(node, id, None)?,
            Kind::Pointer => {
                for name in self.annotations(node, "btf_type_tag")?.into_iter().rev() {
                    let tag = self.add(Record::new(Kind::TypeTag, name, 0));
                    self.types.table.record(std::mem::replace(&mut last, tag)).value = tag;
                }
                // The kernel looks into what a tagged pointer points to.
                if *reach == Reach::Member && node.reference(Field::Annotations).is_none() {
                    *reach = Reach::Distant;
                }
            }
            _ => {}
        }
        if *reach == Reach::Distant
            && let Some(target) = self.child(node, Field::BaseType)?.filter(|it| is_deferrable(it))
        {
            let name = self.identifier(target.text(Field::Name));
            self.types.by_name.push((last, name, target.number(Field::Tag) == dwarf::UNION_TYPE));
            return Ok(Some((id, None, None)));
        }
        Ok(Some((id, Some(last), base)))
    }

    fn remember(&mut self, node: MetadataId, known: Known) {
        self.types.known.insert(node, known);
        self.types.local.extend(node.is_local().then_some(node));
    }

    /// The strings of a node's annotations of one kind.
    fn annotations(&mut self, node: &Node, kind: &str) -> Result<Vec<u32>> {
        let mut found = Vec::new();
        for annotation in self.list(node, Field::Annotations)?.into_iter().flatten() {
            if let [Some(key), Some(value)] = self.node(annotation)?.elements[..]
                && self.node(key)?.as_string() == Some(kind.as_bytes())
            {
                let value = self.node(value)?;
                found.push(self.types.table.string(&value.bytes));
            }
        }
        Ok(found)
    }

    /// `part` is the index of the member or the parameter that `node` is.
    pub fn add_declaration_tags(&mut self, node: &Node, subject: TypeId, part: Option<u32>) -> Result<()> {
        for name in self.annotations(node, "btf_decl_tag")? {
            self.add(Record::new(Kind::DeclarationTag, name, subject).with_words(&[part.unwrap_or(u32::MAX)]));
        }
        Ok(())
    }

    fn contents(&mut self, id: TypeId, node: &Node) -> Result<Record> {
        Ok(match (node.kind, node.number(Field::Tag)) {
            (NodeKind::SubroutineType, _) => self.prototype(Some(node), |_, _| 0)?,
            (NodeKind::CompositeType, dwarf::ARRAY_TYPE) => self.array(node)?,
            (NodeKind::CompositeType, dwarf::ENUMERATION_TYPE) => self.enumeration(node)?,
            (NodeKind::CompositeType, _) => self.composite(id, node)?,
            _ => self.scalar(node),
        })
    }

    /// One that BTF has no kind for becomes a struct of its size.
    fn scalar(&mut self, node: &Node) -> Record {
        let (bits, name) = (node.number(Field::Size) as u32, node.text(Field::Name));
        let (kind, encoding) = match node.number(Field::Encoding) {
            _ if !matches!(bits, 8 | 16 | 32 | 64 | 128) => (Kind::Struct, None),
            dwarf::BOOLEAN => (Kind::Integer, Some(BOOLEAN)),
            dwarf::SIGNED | dwarf::SIGNED_CHAR => (Kind::Integer, Some(SIGNED)),
            dwarf::UNSIGNED | dwarf::UNSIGNED_CHAR | dwarf::UTF => (Kind::Integer, Some(0)),
            dwarf::FLOAT => (Kind::Float, None),
            _ => (Kind::Struct, None),
        };
        let name = if kind == Kind::Struct { self.identifier(name) } else { self.types.table.string(name) };
        Record::new(kind, name, size_in_bytes(node)).with_words(encoding.map(|it| it | bits).as_slice())
    }

    /// `name` gives that of each parameter, counting from 0.
    pub fn prototype(&mut self, node: Option<&Node>, mut name: impl FnMut(&mut Self, u32) -> u32) -> Result<Record> {
        let types = node.map_or(Ok(Vec::new()), |node| self.list(node, Field::Types))?;
        ensure!(types.len() <= MAX_ITEMS, "BTF cannot describe a function of over {MAX_ITEMS} parameters");
        let mut record = Record::new(Kind::Prototype, 0, self.id(types.first().copied().flatten(), Reach::Whole)?);
        for (index, &parameter) in (0..).zip(types.iter().skip(1)) {
            let name = if parameter.is_some() { name(self, index) } else { 0 };
            record.push_item(&[name, self.id(parameter, Reach::Whole)?]);
        }
        Ok(record)
    }

    fn array(&mut self, node: &Node) -> Result<Record> {
        let table = &mut self.types.table;
        let index_type = *self.types.index_type.get_or_insert_with(|| {
            let name = table.string(b"__ARRAY_SIZE_TYPE__");
            table.add(Record::new(Kind::Integer, name, 4).with_words(&[32]))
        });
        let of = |element, count| Record::new(Kind::Array, 0, 0).with_words(&[element, index_type, count]);
        let (mut element, mut count) = (self.id(node.reference(Field::BaseType), Reach::Whole)?, None);
        for dimension in self.list(node, Field::Elements)?.into_iter().flatten().rev() {
            let stated = if let Content::Number(number) = self.node(dimension)?.get(Field::Count) { number } else { 0 };
            if let Some(inner) = count.replace(u32::try_from(stated).unwrap_or(0)) {
                element = self.add(of(element, inner));
            }
        }
        Ok(of(element, count.unwrap_or(0)))
    }

    fn enumeration(&mut self, node: &Node) -> Result<Record> {
        let mut base = self.child(node, Field::BaseType)?;
        for _ in 0..MAX_CHAIN {
            let Some(alias) = base.take_if(|base| base.kind == NodeKind::DerivedType) else { break };
            base = self.child(&alias, Field::BaseType)?;
        }
        let [bits, encoding] =
            [Field::Size, Field::Encoding].map(|field| base.as_ref().map_or(0, |it| it.number(field)));
        let kind = if bits > 32 { Kind::Enum64 } else { Kind::Enum };
        let mut record = Record::new(kind, self.identifier(node.text(Field::Name)), size_in_bytes(node));
        record.flag = matches!(encoding, dwarf::SIGNED | dwarf::SIGNED_CHAR);
        for enumerator in self.list(node, Field::Elements)?.into_iter().flatten().take(MAX_ITEMS) {
            let enumerator = self.node(enumerator)?;
            let value = enumerator.wide(Field::Value).first().copied().unwrap_or(0);
            let words = [self.identifier(enumerator.text(Field::Name)), value as u32, (value >> 32) as u32];
            record.push_item(&words[..if kind == Kind::Enum64 { 3 } else { 2 }]);
        }
        Ok(record)
    }

    fn composite(&mut self, id: TypeId, node: &Node) -> Result<Record> {
        let (name, tag) = (self.identifier(node.text(Field::Name)), node.number(Field::Tag));
        if is_declaration(node) {
            return Ok(Record { flag: tag == dwarf::UNION_TYPE, ..Record::new(Kind::Forward, name, 0) });
        }
        let kind = if matches!(tag, dwarf::UNION_TYPE | dwarf::VARIANT_PART) { Kind::Union } else { Kind::Struct };
        let mut record = Record::new(kind, name, size_in_bytes(node));
        let mut members = Vec::new();
        // A Rust enum with data is a union of its discriminant and its variants.
        for element in node
            .reference(Field::Discriminator)
            .into_iter()
            .chain(self.list(node, Field::Elements)?.into_iter().flatten())
        {
            let member = self.node(element)?;
            let is_static = member.number(Field::Flags) & dwarf::STATIC_MEMBER != 0;
            match member.number(Field::Tag) {
                dwarf::MEMBER | dwarf::INHERITANCE if !is_static => {
                    members.push((member.reference(Field::BaseType), member))
                }
                dwarf::VARIANT_PART => members.push((Some(element), member)),
                _ => {}
            }
        }
        ensure!(members.len() <= MAX_ITEMS, "BTF cannot describe a struct of over {MAX_ITEMS} members");
        // Rust lists fields as they were declared, and the kernel wants them as they lie.
        members.sort_by_key(|(_, member)| member.number(Field::Offset));
        let width =
            |it: &Node| if it.number(Field::Flags) & dwarf::BIT_FIELD != 0 { it.number(Field::Size) as u32 } else { 0 };
        record.flag = members.iter().any(|(_, member)| width(member) != 0);
        self.add_declaration_tags(node, id, None)?;
        for (index, (base, member)) in (0..).zip(members) {
            let place = width(&member) << 24 | member.number(Field::Offset) as u32;
            let mut item = [self.identifier(member.text(Field::Name)), self.id(base, Reach::Member)?, place];
            if kind == Kind::Union && member.number(Field::Offset) != 0 {
                // The kernel wants all of a union's members at its start.
                let mut holder = Record { flag: record.flag, ..Record::new(Kind::Struct, 0, record.value) };
                holder.push_item(&item);
                item = [0, self.add(holder), 0];
            }
            record.push_item(&item);
            self.add_declaration_tags(&member, id, Some(index))?;
        }
        Ok(record)
    }

    /// Points each record that has only a name at the struct of that name, or else at a forward declaration.
    pub fn finish(self) -> Table {
        let Types { mut table, by_name, .. } = self.types;
        let mut composites = table.named_composites();
        for (referrer, name, is_union) in by_name {
            let declare = || table.add(Record { flag: is_union, ..Record::new(Kind::Forward, name, 0) });
            let target = *composites.entry((name, is_union)).or_insert_with(declare);
            table.record(referrer).value = target;
        }
        table
    }
}

fn size_in_bytes(node: &Node) -> u32 {
    node.number(Field::Size).div_ceil(8) as u32
}

pub fn is_declaration(node: &Node) -> bool {
    node.number(Field::Flags) & dwarf::FORWARD_DECLARATION != 0
}

/// Whether a forward declaration can stand in for a definition.
fn is_deferrable(node: &Node) -> bool {
    node.kind == NodeKind::CompositeType
        && matches!(node.number(Field::Tag), dwarf::STRUCTURE_TYPE | dwarf::UNION_TYPE)
        && !node.text(Field::Name).is_empty()
        && !is_declaration(node)
}
