//! Debug info, as DWARF 4 or 5.
//!
//! Each metadata node becomes one entry, written by whichever worker first needs it. What depends on other workers is
//! left as a hole: a reference to an entry, the number of a file or of an abbreviation. The join sorts the entries into
//! their tree and fills the holes, so the output is the same whoever wrote what.
//!
//! What the source says of a function is such an entry. Its code gets another that refers to it, just as an inlined
//! call does, and holds only addresses and locations.
//!
//! All of a module goes in one unit, which has the name and the language of its first.

#![expect(non_upper_case_globals, reason = "DWARF's constants are spelt as the standard has them")]

mod draft;
mod entries;
mod expression;
mod function;
mod join;
mod lines;
mod lists;
mod plan;
mod tracking;
mod types;
mod variables;

use std::sync::{Mutex, PoisonError};

use lowr_ir::metadata::{Field, Kind, Node};
use lowr_ir::{Decoder, Error, GlobalId, MetadataId, Module, Result};
use lowr_mc::ByteOrder;
use rustc_hash::{FxHashMap, FxHashSet};

use self::draft::Interner;
pub(crate) use self::draft::Part;
pub(crate) use self::function::Describer;
pub(crate) use self::join::join;
pub use self::variables::Holder;
pub(crate) use self::variables::subject;

/// So many locks guard the set of nodes that have been taken, that two workers seldom want the same.
const SHARDS: usize = 64;

/// A global, unless the piece is a constant, and an expression over it.
type GlobalPiece = (Option<GlobalId>, Option<MetadataId>);

/// What the workers share.
pub(crate) struct DebugInfo {
    version: u16,
    order: ByteOrder,
    unit: MetadataId,
    /// The nodes that are described though no function refers to them.
    pub roots: Vec<MetadataId>,
    /// By variable of the source.
    globals: FxHashMap<MetadataId, Vec<GlobalPiece>>,
    taken: [Mutex<FxHashSet<MetadataId>>; SHARDS],
    abbreviations: Interner<Box<[u16]>>,
    files: Interner<lines::File>,
    /// The entries of the module's own nodes, from each worker that has ended.
    parts: Mutex<Vec<Part>>,
}

impl DebugInfo {
    /// `None` for a module that asks for none.
    pub fn new(module: &Module, decoder: &mut dyn Decoder, version: Option<i64>) -> Result<Option<DebugInfo>> {
        let units =
            module.named_metadata.iter().filter(|named| *named.name == *b"llvm.dbg.cu").flat_map(|it| &it.nodes);
        let (mut first, mut roots, mut expressions) = (None, Vec::new(), Vec::new());
        let (mut unit, mut node) = (Node::default(), Node::default());
        for &id in units {
            decoder.node(id, &mut unit)?;
            if unit.kind != Kind::CompileUnit || unit.number(Field::EmissionKind) == 0 {
                continue;
            }
            first.get_or_insert(id);
            for field in [Field::Enums, Field::RetainedTypes, Field::Imports, Field::Globals] {
                let Some(list) = unit.reference(field) else { continue };
                decoder.node(list, &mut node)?;
                if field == Field::Globals { &mut expressions } else { &mut roots }
                    .extend(node.elements.iter().flatten());
            }
        }
        let Some(unit) = first else { return Ok(None) };
        let mut globals = FxHashMap::<_, Vec<_>>::default();
        let variables = module.global_ids().filter(|&id| module[id].as_variable().is_some());
        let attached =
            variables.flat_map(|id| module.attached(&module[id].attachments, "dbg").map(move |it| (Some(id), it)));
        let mut seen = FxHashSet::default();
        for (global, id) in attached.chain(expressions.into_iter().map(|id| (None, id))).filter(|it| seen.insert(it.1))
        {
            decoder.node(id, &mut node)?;
            if let Some(variable) = node.reference(Field::Variable) {
                roots.push(variable);
                globals.entry(variable).or_default().push((global, node.reference(Field::Expression)));
            }
        }
        Ok(Some(DebugInfo {
            version: if version.is_some_and(|it| it >= 5) { 5 } else { 4 },
            order: if module.data_layout.big_endian { ByteOrder::Big } else { ByteOrder::Little },
            unit,
            roots,
            globals,
            taken: std::array::from_fn(|_| Mutex::default()),
            abbreviations: Interner::default(),
            files: Interner::default(),
            parts: Mutex::default(),
        }))
    }

    /// Returns whether the caller is the first to ask, and so has to write the node's entry.
    fn take(&self, node: MetadataId) -> bool {
        lock(&self.taken[node.index() % SHARDS]).insert(node)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cold]
fn invalid(what: &str) -> Error {
    Error::new(format!("the debug info is invalid: {what}"))
}
