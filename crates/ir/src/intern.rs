//! A table that gives equal items one index, shared by all workers. Reads take no lock.
//!
//! Indices depend on which worker came first, so they must never reach the output.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

pub struct Interner<T> {
    /// The first items, which are quicker to reach than those that workers may still add to.
    settled: Vec<T>,
    later: boxcar::Vec<T>,
    index: Mutex<HashTable<u32>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { settled: Vec::new(), later: boxcar::Vec::new(), index: Mutex::default() }
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub fn intern(&self, item: T) -> u32 {
        let hash = FxBuildHasher.hash_one(&item);
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = index.find(hash, |&known| *self.get(known) == item) {
            return known;
        }
        let new = (self.settled.len() + self.later.push(item)) as u32;
        index.insert_unique(hash, new, |&known| FxBuildHasher.hash_one(self.get(known)));
        new
    }
}

impl<T> Interner<T> {
    #[inline]
    pub fn get(&self, index: u32) -> &T {
        self.settled.get(index as usize).unwrap_or_else(|| self.get_later(index))
    }

    #[inline(never)]
    fn get_later(&self, index: u32) -> &T {
        &self.later[index as usize - self.settled.len()]
    }

    pub(crate) fn settle(&mut self) {
        self.settled.extend(std::mem::take(&mut self.later));
    }

    /// The indices handed out so far.
    pub fn indices(&self) -> std::ops::Range<u32> {
        0..(self.settled.len() + self.later.count()) as u32
    }
}
