//! Room at a function's entry, for a tracer to patch.

use lowr_ir::{AttributeSet, Error, Result};

use crate::emit::Emitter;

/// How many instructions that do nothing stand before a function, and after its entry, to be patched.
#[derive(Clone, Copy)]
pub struct Patchable {
    prefix: u16,
    pub entry: u16,
}

impl Patchable {
    pub fn of(attributes: &AttributeSet) -> Result<Patchable> {
        let count = |key| {
            let count = attributes.string(key).map_or(Some(0), |text| str::from_utf8(text).ok()?.parse().ok());
            count.ok_or_else(|| Error::new(format!("the attribute '{key}' must be a number up to {}", u16::MAX)))
        };
        Ok(Patchable { prefix: count("patchable-function-prefix")?, entry: count("patchable-function-entry")? })
    }

    /// `nothing` is the shortest instruction that does nothing, as a patch may end at any of them.
    #[inline]
    pub fn write_prefix(self, emitter: &mut Emitter, nothing: &[u8]) {
        if self.prefix > 0 {
            pad(emitter, &nothing.repeat(self.prefix.into()), true);
        }
    }

    #[inline]
    pub fn write_entry(self, emitter: &mut Emitter, nothing: &[u8]) {
        if self.entry > 0 {
            pad(emitter, &nothing.repeat(self.entry.into()), self.prefix == 0);
        }
    }
}

/// The first room of a function is listed for the patcher.
fn pad(emitter: &mut Emitter, code: &[u8], is_first: bool) {
    if is_first {
        emitter.list_here("__patchable_function_entries");
    }
    emitter.stream.bytes(code);
}
