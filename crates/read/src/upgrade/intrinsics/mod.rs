//! The intrinsics that were removed or changed, each with a recipe for what it means today.
//!
//! A table's row has a [pattern](matches) of names, perhaps a condition, and the recipe. The first that fits counts.

/// Returns the step of the first row that fits the name, if any does.
macro_rules! table {
    ($name:expr; $($pattern:literal $(if $condition:expr)? => $step:expr,)*) => {
        $(if $crate::upgrade::intrinsics::starts_alike($pattern, $name)
            && $crate::upgrade::intrinsics::matches($pattern, $name) $(&& $condition)?
        {
            let step: $crate::upgrade::intrinsics::Step = $step;
            return Some(step);
        })*
    };
}

mod amdgpu;
mod arm;
mod builder;
mod generic;
pub mod names;
pub mod properties;
mod x86;

use lowr_ir::{Intrinsic, Signature, Value};

pub use self::builder::Builder;

/// No old name is longer, and this bounds the work of matching.
const LONGEST_NAME: usize = 100;

/// Builds a call's result, which for `void` is any value. `None` if the call does not fit.
type Step = fn(&mut Builder) -> Option<Value>;

#[derive(Clone, Copy)]
pub struct Recipe {
    step: Step,
    /// Runs the step, with what a whole family of intrinsics does before and after it.
    around: fn(&mut Builder, Step) -> Option<Value>,
}

impl Recipe {
    fn plain(step: Step) -> Recipe {
        Recipe { step, around: |builder, step| step(builder) }
    }
}

/// `intrinsic` is what the name stands for today, if that is target-independent.
pub fn recipe(name: &[u8], intrinsic: Option<Intrinsic>, signature: &Signature) -> Option<Recipe> {
    if let Some(intrinsic) = intrinsic {
        return generic::with_more_arguments(intrinsic, signature).map(Recipe::plain);
    }
    let name = name.strip_prefix(b"llvm.").filter(|name| name.len() <= LONGEST_NAME)?;
    let step = match split_first_part(name) {
        (b"x86", rest) => return x86::recipe(rest, signature),
        (b"aarch64" | b"arm64" | b"arm", rest) => arm::step(rest, signature),
        (b"amdgcn" | b"AMDGPU", rest) => amdgpu::step(rest),
        _ => generic::step(name, signature),
    };
    step.map(Recipe::plain)
}

/// What lies before the first dot, and after it.
fn split_first_part(name: &[u8]) -> (&[u8], &[u8]) {
    name.iter().position(|&byte| byte == b'.').map_or((name, &[]), |dot| (&name[..dot], &name[dot + 1..]))
}

/// Spares most rows the call of [`matches`].
#[inline(always)]
fn starts_alike(pattern: &str, name: &[u8]) -> bool {
    pattern.starts_with('{') || pattern.as_bytes().first() == name.first()
}

/// In a pattern, `?` is any byte, `*` any bytes, and `{a,b}` one of several words.
pub fn matches(pattern: &str, name: &[u8]) -> bool {
    let common = pattern
        .bytes()
        .zip(name)
        .take_while(|&(wanted, &byte)| wanted == b'?' || wanted == byte && !b"*{".contains(&byte));
    let common = common.count();
    let (pattern, name) = (&pattern[common..], &name[common..]);
    if let Some(rest) = pattern.strip_prefix('*') {
        rest.is_empty() || (0..=name.len()).any(|skipped| matches(rest, &name[skipped..]))
    } else if let Some((words, rest)) = pattern.strip_prefix('{').and_then(|inside| inside.split_once('}')) {
        words.split(',').any(|word| name.strip_prefix(word.as_bytes()).is_some_and(|after| matches(rest, after)))
    } else {
        pattern.is_empty() && name.is_empty()
    }
}
