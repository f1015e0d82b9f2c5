//! A set of small numbers that gives them back in order, for much less than sorting them would cost.

#[derive(Default)]
pub struct SortedSet {
    words: Vec<u64>,
    /// The indices of those that are not zero, so that the others cost nothing.
    occupied: Vec<u32>,
}

impl SortedSet {
    /// Makes room for the numbers below `limit`.
    pub fn allow(&mut self, limit: usize) {
        self.words.resize(limit.div_ceil(64), 0);
    }

    #[inline]
    pub fn insert(&mut self, number: u32) {
        let word = &mut self.words[number as usize / 64];
        if *word == 0 {
            self.occupied.push(number / 64);
        }
        *word |= 1 << (number % 64);
    }

    /// Empties it, from the least on.
    #[inline]
    pub fn drain(&mut self, mut take: impl FnMut(u32)) {
        self.occupied.sort_unstable();
        for index in self.occupied.drain(..) {
            let mut word = std::mem::take(&mut self.words[index as usize]);
            while word != 0 {
                take(64 * index + word.trailing_zeros());
                word &= word - 1;
            }
        }
    }
}
