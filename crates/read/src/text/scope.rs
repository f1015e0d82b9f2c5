//! Tables of things that text refers to by name or by number.

use std::collections::hash_map::Entry;
use std::fmt;

use lowr_ir::Name;
use rustc_hash::FxHashMap;

use super::lexer::{Lexer, Token};

#[derive(Clone, Debug)]
pub enum Key<'a> {
    Named(Name<'a>),
    Numbered(u64),
}

impl<'a> Key<'a> {
    /// The name or number in the current token.
    #[inline]
    pub fn of(lexer: &Lexer<'a>) -> Self {
        match lexer.token {
            Token::LocalNumber | Token::GlobalNumber | Token::LabelNumber => Key::Numbered(lexer.number),
            _ => Key::Named(lexer.unescaped()),
        }
    }

    /// Empty for a number.
    pub fn into_name(self) -> Name<'a> {
        if let Key::Named(name) = self { name } else { Name::default() }
    }
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Named(name) => String::from_utf8_lossy(name).fmt(f),
            Key::Numbered(number) => number.fmt(f),
        }
    }
}

/// Numbers are nearly always dense, but a huge one must not cost a huge array.
pub struct Numbered<T> {
    dense: Vec<Option<T>>,
    sparse: FxHashMap<u64, T>,
}

/// The most unused numbers that one insertion adds to the array.
const WIDEST_GAP: u64 = 64;

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Numbered { dense: Vec::new(), sparse: FxHashMap::default() }
    }
}

impl<T: Copy> Numbered<T> {
    #[inline]
    pub fn get(&self, number: u64) -> Option<T> {
        match self.dense.get(number as usize) {
            Some(&Some(item)) => Some(item),
            _ if self.sparse.is_empty() => None,
            _ => self.sparse.get(&number).copied(),
        }
    }

    /// Returns false if the number is taken.
    #[inline]
    pub fn insert(&mut self, number: u64, item: T) -> bool {
        let length = self.dense.len() as u64;
        if self.get(number).is_some() {
            return false;
        } else if number == length {
            self.dense.push(Some(item));
        } else if number < length + WIDEST_GAP {
            self.dense.resize(length.max(number + 1) as usize, None);
            self.dense[number as usize] = Some(item);
        } else {
            self.sparse.insert(number, item);
        }
        true
    }
}

pub struct Scope<'a, T> {
    named: FxHashMap<Name<'a>, T>,
    numbered: Numbered<T>,
}

impl<T> Default for Scope<'_, T> {
    fn default() -> Self {
        Scope { named: FxHashMap::default(), numbered: Numbered::default() }
    }
}

impl<'a, T: Copy> Scope<'a, T> {
    #[inline(always)]
    pub fn get(&self, key: &Key) -> Option<T> {
        match key {
            Key::Named(name) => self.named.get(&**name).copied(),
            Key::Numbered(number) => self.numbered.get(*number),
        }
    }

    /// Returns false if the key is taken.
    #[inline]
    pub fn insert(&mut self, key: Key<'a>, item: T) -> bool {
        match key {
            Key::Numbered(number) => self.numbered.insert(number, item),
            Key::Named(name) => match self.named.entry(name) {
                Entry::Occupied(_) => false,
                Entry::Vacant(entry) => {
                    entry.insert(item);
                    true
                }
            },
        }
    }

    pub fn clear(&mut self) {
        // Clearing a map costs its capacity, which one huge function must not leave behind for all the others.
        if self.named.capacity() > 4096.max(16 * self.named.len()) {
            self.named = FxHashMap::default();
        }
        self.named.clear();
        self.numbered = Numbered { dense: std::mem::take(&mut self.numbered.dense), ..Numbered::default() };
        self.numbered.dense.clear();
    }
}
