//! A table that gives equal items one index, shared by all workers. Reads take no lock.
//!
//! Indices depend on which worker came first, so they must never reach the output.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

pub struct Interner<T> {
    items: boxcar::Vec<T>,
    index: Mutex<HashTable<u32>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { items: boxcar::Vec::new(), index: Mutex::default() }
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub fn intern(&self, item: T) -> u32 {
        let hash = FxBuildHasher.hash_one(&item);
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = index.find(hash, |&known| *self.get(known) == item) {
            return known;
        }
        let new = self.items.push(item) as u32;
        index.insert_unique(hash, new, |&known| FxBuildHasher.hash_one(self.get(known)));
        new
    }
}

impl<T> Interner<T> {
    #[inline]
    pub fn get(&self, index: u32) -> &T {
        &self.items[index as usize]
    }

    /// The indices handed out so far.
    pub fn indices(&self) -> std::ops::Range<u32> {
        0..self.items.count() as u32
    }
}
