//! Upgrades metadata as it is decoded, and holds the nodes that upgrades make.

use lowr_ir::intern::Interner;
use lowr_ir::limits::MAX_NESTING;
use lowr_ir::metadata::{Field, Kind, Node};
use lowr_ir::{Decoder, Function, InstructionId, MetadataId, Module, Opcode, Result, Type};

use super::debug;

/// No reader has local ids from this one on.
const FIRST_MADE: u32 = 1 << 30;

/// Starts of strings, and what they are today.
const RENAMED: [(&str, &str); 3] = [
    ("llvm.vectorizer.unroll", "llvm.loop.interleave.count"),
    ("llvm.vectorizer.", "llvm.loop.vectorize."),
    ("llvm.loop.vectorize.unroll", "llvm.loop.interleave.count"),
];

#[derive(PartialEq, Eq, Hash)]
pub enum Made {
    Tuple(Vec<Option<MetadataId>>),
    Integer(Type, i64),
    Expression(Vec<u64>),
}

pub type MadeNodes = Interner<Made>;

/// A reader's decoder, whose nodes come out as today's.
pub struct Nodes<'d> {
    pub decoder: Box<dyn Decoder + 'd>,
    made: &'d MadeNodes,
    /// Whether loops must lose the locations that they name.
    drops_locations: bool,
}

impl<'d> Nodes<'d> {
    pub fn new(decoder: Box<dyn Decoder + 'd>, made: &'d MadeNodes, drops_locations: bool) -> Self {
        Nodes { decoder, made, drops_locations }
    }

    pub fn make(&self, node: Made) -> MetadataId {
        MetadataId::local(FIRST_MADE + self.made.intern(node))
    }

    #[inline]
    pub fn decode(&mut self, id: MetadataId, node: &mut Node) -> Result<()> {
        if id.0 >= MetadataId::local(FIRST_MADE).0 {
            self.made.get(id.index() as u32 - FIRST_MADE).describe(node);
            return Ok(());
        }
        self.decoder.node(id, node)?;
        match node.kind {
            Kind::String if node.bytes.starts_with(b"llvm.") => rename(&mut node.bytes),
            Kind::Tuple if self.drops_locations => self.drop_locations(node)?,
            Kind::CompileUnit => node.distinct = true,
            Kind::Subprogram => debug::upgrade_subprogram(node),
            Kind::GlobalVariableExpression if node.reference(Field::Expression).is_none() => {
                node.set_reference(Field::Expression, Some(self.make(Made::Expression(Vec::new()))));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn decoded(&mut self, id: MetadataId) -> Result<Node> {
        let mut node = Node::default();
        self.decode(id, &mut node).map(|()| node)
    }

    fn drop_locations(&mut self, tuple: &mut Node) -> Result<()> {
        let mut inner = Node::default();
        for element in std::mem::take(&mut tuple.elements) {
            element.map(|id| self.decoder.node(id, &mut inner)).transpose()?;
            if element.is_none() || inner.kind != Kind::Location {
                tuple.elements.push(element);
            }
        }
        Ok(())
    }

    pub fn upgrade_attachments(&mut self, module: &Module, function: &mut Function) -> Result<()> {
        let mut branches: Vec<_> = function.block_ids().map(|block| function.blocks[block.index()].end() - 1).collect();
        branches.sort_by_key(|&id| function[InstructionId(id)].origin);
        for (origin, mut attachment) in std::mem::take(&mut function.notes.attachments) {
            match &**module.words.get(attachment.kind) {
                b"tbaa" => attachment.node = self.access_tag(attachment.node)?,
                b"llvm.loop" if !self.drops_locations => {
                    self.drops_locations = self.is_of_another_function(module, function, attachment.node)?;
                }
                b"prof" => {
                    let branch = branches.binary_search_by_key(&origin, |&id| function[InstructionId(id)].origin);
                    if let Ok(index) = branch
                        && self.has_wrong_weights(function, InstructionId(branches[index]), attachment.node)?
                    {
                        continue;
                    }
                }
                _ => {}
            }
            function.notes.attachments.push((origin, attachment));
        }
        Ok(())
    }

    /// Before LLVM 9, inlining left a loop's locations as they were, which makes all the debug info invalid today.
    fn is_of_another_function(&mut self, module: &Module, function: &Function, hints: MetadataId) -> Result<bool> {
        let Some(&Some(mut id)) = self.decoded(hints)?.elements.get(1) else { return Ok(false) };
        let mut node = self.decoded(id)?;
        for _ in 0..MAX_NESTING {
            if node.kind == Kind::Subprogram {
                return Ok(module.attached(&function.notes.function_attachments, "dbg").all(|own| own != id));
            }
            let Some(outer) = node.reference(Field::InlinedAt).or(node.reference(Field::Scope)) else { break };
            id = outer;
            self.decode(id, &mut node)?;
        }
        Ok(false)
    }

    /// Before LLVM 3.4, an access named just its type: a name, a parent, and perhaps that it is constant.
    fn access_tag(&mut self, id: MetadataId) -> Result<MetadataId> {
        let elements = self.decoded(id)?.elements;
        let Some(&Some(first)) = elements.first() else { return Ok(id) };
        if self.decoded(first)?.kind != Kind::String {
            return Ok(id);
        }
        let offset = Some(self.make(Made::Integer(Type::I64, 0)));
        Ok(self.make(Made::Tuple(match elements[..] {
            [name, parent, is_constant] => {
                let scalar = Some(self.make(Made::Tuple(vec![name, parent])));
                vec![scalar, scalar, offset, is_constant]
            }
            _ => vec![Some(id), Some(id), offset],
        })))
    }

    /// Nothing checked their number before LLVM 4.
    fn has_wrong_weights(&mut self, function: &Function, branch: InstructionId, profile: MetadataId) -> Result<bool> {
        let (branch, mut weights) = (&function[branch], 0);
        for element in self.decoded(profile)?.elements.into_iter().flatten() {
            weights += usize::from(self.decoded(element)?.kind == Kind::Value);
        }
        let targets = function.operands_of(branch).iter().filter(|operand| operand.as_block().is_some()).count();
        Ok(matches!(branch.opcode, Opcode::Br | Opcode::Switch) && weights != 0 && weights != targets)
    }
}

fn rename(string: &mut Vec<u8>) {
    if let Some((old, new)) = RENAMED.iter().find(|(old, _)| string.starts_with(old.as_bytes())) {
        string.splice(..old.len(), new.bytes());
    }
}

impl Made {
    fn describe(&self, node: &mut Node) {
        match self {
            Made::Tuple(elements) => {
                node.start(Kind::Tuple, false);
                node.elements.extend(elements);
            }
            Made::Integer(ty, number) => {
                node.start(Kind::Value, false);
                node.value = Some(node.constants.int(*ty, *number));
            }
            Made::Expression(words) => {
                node.start(Kind::Expression, false);
                node.words.extend(words);
            }
        }
    }
}
