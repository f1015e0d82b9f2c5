//! The attributes and flags that mean the same for the targets that run on an operating system.

use lowr_ir::{AttributeKind, AttributeSet, Error, Result, bail};
use lowr_mc::{Section, SectionKind, Stream};

use crate::emit::Emitter;

/// Attributes that ask for code which lowr does not add. Leaving it out in silence would weaken the program.
const UNSUPPORTED: [AttributeKind; 4] = [
    AttributeKind::SafeStack,
    AttributeKind::ShadowCallStack,
    AttributeKind::SpeculativeLoadHardening,
    AttributeKind::FnRetThunkExtern,
];
/// Likewise, unless their value says that they are off.
const UNSUPPORTED_KEYS: [&str; 4] = ["function-instrument", "split-stack", "use-soft-float", "zero-call-used-regs"];

pub fn check(attributes: &AttributeSet) -> Result<()> {
    let is_on =
        |key: &&str| attributes.string(key).is_some_and(|it| !matches!(it, b"false" | b"0" | b"skip" | b"xray-never"));
    let kind = UNSUPPORTED.into_iter().find(|&kind| attributes.has(kind)).map(AttributeKind::name);
    match kind.or_else(|| UNSUPPORTED_KEYS.into_iter().find(is_on)) {
        Some(name) => bail!("the attribute '{name}' is not supported"),
        None => Ok(()),
    }
}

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

/// Tells the linker which of the processor's checks on control flow the code is fit for, if any.
pub fn note_property(kind: u32, features: u32, stream: &mut Stream) {
    const GNU_PROPERTY: u32 = 5;
    if features != 0 {
        let words = [4, 16, GNU_PROPERTY, u32::from_le_bytes(*b"GNU\0"), kind, 4, features, 0];
        stream.begin(Section::new(".note.gnu.property", SectionKind::Note), 3);
        words.into_iter().for_each(|word| stream.bytes(&word.to_le_bytes()));
    }
}
