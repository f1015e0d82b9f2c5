//! The way back to the input, for the parts of a module that are decoded on demand.

use crate::metadata::Node;
use crate::{Function, GlobalId, Module, Result};

/// A metadata node, string or value. The number means something only to the reader that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MetadataId(pub u32);

impl MetadataId {
    const LOCAL: u32 = 1 << 31;

    /// An id that holds only until its decoder reads another body, as bitcode keeps some nodes inside functions.
    pub fn local(index: u32) -> MetadataId {
        MetadataId(index | MetadataId::LOCAL)
    }

    pub fn is_local(self) -> bool {
        self.0 & MetadataId::LOCAL != 0
    }

    pub fn index(self) -> usize {
        (self.0 & !MetadataId::LOCAL) as usize
    }
}

/// An input whose header has been read.
pub trait Source<'a>: Sync {
    fn module(&self) -> &Module<'a>;

    /// For settling the triple and data layout, before any body is decoded.
    fn module_mut(&mut self) -> &mut Module<'a>;

    /// How many bytes of the input a function's body takes up, as a guess at the work that it is.
    fn body_size(&self, function: GlobalId) -> usize;

    /// One for each worker. The names of values and blocks cost time, so they are kept only on request.
    fn decoder(&self, keep_names: bool) -> Box<dyn Decoder + '_>;

    /// What has been left out of the parts decoded so far.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Every value, block and type that a decoder hands out exists, and every block ends with its only terminator.
/// All else is for the verifier to check.
pub trait Decoder {
    /// Replaces `into` with the body of `function`, which must have one.
    fn body(&mut self, function: GlobalId, into: &mut Function) -> Result<()>;

    fn node(&mut self, id: MetadataId, into: &mut Node) -> Result<()>;
}
