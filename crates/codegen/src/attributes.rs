//! Refuses the attributes that no target follows.

use lowr_ir::{AttributeKind, AttributeSet, Result, bail};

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
