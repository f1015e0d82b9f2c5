//! What a module's named metadata says of it as a whole.

use lowr_ir::metadata::Node;
use lowr_ir::{Decoder, Module, Result};

/// The tuples of `llvm.module.flags`.
pub struct ModuleFlags(Vec<Vec<Item>>);

impl ModuleFlags {
    pub fn read(module: &Module, decoder: &mut dyn Decoder) -> Result<ModuleFlags> {
        named_tuples(module, decoder, "llvm.module.flags").map(ModuleFlags)
    }

    fn get(&self, name: &str) -> Option<&Item> {
        self.0.iter().find_map(|tuple| match &tuple[..] {
            [_, Item::Text(key), value] if key == name.as_bytes() => Some(value),
            _ => None,
        })
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        if let Item::Number(number) = self.get(name)? { Some(*number) } else { None }
    }

    pub fn text(&self, name: &str) -> Option<&[u8]> {
        if let Item::Text(text) = self.get(name)? { Some(text) } else { None }
    }
}

pub(super) enum Item {
    Text(Vec<u8>),
    Number(i64),
    Other,
}

/// The strings and numbers in each tuple of some named metadata.
pub(super) fn named_tuples(module: &Module, decoder: &mut dyn Decoder, name: &str) -> Result<Vec<Vec<Item>>> {
    let (mut tuple, mut member) = (Node::default(), Node::default());
    let mut tuples = Vec::new();
    for &id in module.named_metadata.iter().filter(|named| *named.name == *name.as_bytes()).flat_map(|it| &it.nodes) {
        decoder.node(id, &mut tuple)?;
        let mut items = Vec::new();
        for &id in tuple.as_tuple().unwrap_or_default().iter().flatten() {
            decoder.node(id, &mut member)?;
            let number = member.inspect_value(module, |view, value| view.int(value));
            let text = member.as_string().map(|text| Item::Text(text.into()));
            items.push(text.or(number.map(Item::Number)).unwrap_or(Item::Other));
        }
        tuples.push(items);
    }
    Ok(tuples)
}
