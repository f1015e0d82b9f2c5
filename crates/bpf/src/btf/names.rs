//! The kernel takes only C's identifiers, and refuses all of BTF for one name such as Rust's `Option<u32>`.

use std::borrow::Cow;
use std::hash::Hasher;

/// What the kernels with the lowest limit take.
const MAX_LENGTH: usize = 127;
const HASH_DIGITS: usize = 16;

/// Spells any other byte as `_3C_`, and ends a name that is too long in a hash of the whole.
pub fn identifier(name: &[u8]) -> Cow<'_, [u8]> {
    let is_allowed = |index: usize, byte: u8| {
        byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'.') || index > 0 && byte.is_ascii_digit()
    };
    if name.iter().enumerate().all(|(index, &byte)| is_allowed(index, byte)) && name.len() <= MAX_LENGTH {
        return name.into();
    }
    let mut spelt = Vec::with_capacity(2 * name.len());
    for (index, &byte) in name.iter().enumerate() {
        if is_allowed(index, byte) { spelt.push(byte) } else { spelt.extend(format!("_{byte:02X}_").bytes()) }
    }
    if spelt.len() > MAX_LENGTH {
        let mut hasher = rustc_hash::FxHasher::default();
        hasher.write(name);
        spelt.truncate(MAX_LENGTH - HASH_DIGITS - 1);
        spelt.extend(format!("_{:0HASH_DIGITS$x}", hasher.finish()).bytes());
    }
    spelt.into()
}

#[cfg(test)]
mod tests {
    use super::{MAX_LENGTH, identifier};

    #[test]
    fn odd_bytes_are_spelt_out() {
        assert_eq!(*identifier(b"task.count_2"), *b"task.count_2");
        assert_eq!(*identifier(b"Option<&u8>"), *b"Option_3C__26_u8_3E_");
        assert_eq!(*identifier(b"0"), *b"_30_");
    }

    #[test]
    fn long_names_stay_apart() {
        let [one, other] = [b'1', b'2'].map(|last| identifier(&[&[b'a'; 200][..], &[last]].concat()).into_owned());
        assert_eq!((one.len(), other.len()), (MAX_LENGTH, MAX_LENGTH));
        assert_ne!(one, other);
    }
}
