//! Finds out what to call the instructions that an error names. Workers forget bodies, so this decodes one again.

use lowr_ir::metadata::{Field, Node};
use lowr_ir::{Decoder, Function, GlobalId, InstructionId, MetadataId, MetadataOperand, Module, Source, View, print};

pub struct Body<'a> {
    module: &'a Module<'a>,
    decoder: Box<dyn Decoder + 'a>,
    pub function: Function,
}

impl<'a> Body<'a> {
    pub fn decode(source: &'a dyn Source, id: GlobalId) -> Option<Self> {
        let (module, mut decoder, mut function) = (source.module(), source.decoder(true), Function::default());
        module[id].as_function().filter(|header| header.has_body)?;
        decoder.body(id, &mut function).ok()?;
        Some(Body { module, decoder, function })
    }

    pub fn instruction(&self, origin: u32) -> Option<String> {
        Some(print::instruction(View::new(self.module, &self.function), self.find(origin)?))
    }

    /// The file, line and column that the debug info gives.
    pub fn source_place(&mut self, origin: u32) -> Option<String> {
        let location = self.node(self.function.notes.location(origin)?)?;
        let scope = self.node(location.reference(Field::Scope)?)?;
        Some(format!("{}:{}:{}", self.file_name(&scope)?, location.number(Field::Line), location.number(Field::Column)))
    }

    /// The name and place of the source's variable that lives at an instruction's address.
    pub fn variable(&mut self, origin: u32) -> Option<String> {
        let (address, notes) = (self.find(origin)?.into(), &self.function.notes);
        let mut records = notes.debug_records.iter().map(|record| record.operands.of(&notes.metadata_operands));
        let names_address = |operand: &MetadataOperand| matches!(*operand, MetadataOperand::Value(it) if it == address);
        let &MetadataOperand::Node(id) = records.find(|operands| operands.iter().any(names_address))?.get(1)? else {
            return None;
        };
        let variable = self.node(id)?;
        let (name, line) = (variable.text(Field::Name).escape_ascii(), variable.number(Field::Line));
        Some(format!("'{name}' at {}:{line}", self.file_name(&variable)?))
    }

    fn find(&self, origin: u32) -> Option<InstructionId> {
        let index = self.function.instructions.iter().position(|instruction| instruction.origin == origin)?;
        Some(InstructionId(index as u32))
    }

    fn file_name(&mut self, owner: &Node) -> Option<String> {
        Some(String::from_utf8_lossy(self.node(owner.reference(Field::File)?)?.text(Field::Filename)).into())
    }

    fn node(&mut self, id: MetadataId) -> Option<Node> {
        let mut node = Node::default();
        self.decoder.node(id, &mut node).ok().map(|()| node)
    }
}
