//! A run of items in a shared pool.

use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    /// Appends `items` to `pool`, and says where they went.
    #[inline]
    pub fn extend<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Span {
        let start = pool.len();
        pool.extend(items);
        Span::since(start, pool)
    }

    /// All that `pool` gained since its length was `start`.
    #[inline]
    pub fn since<T>(start: usize, pool: &[T]) -> Span {
        Span { start: start as u32, len: (pool.len() - start) as u32 }
    }

    /// Starts a counting sort: takes spans whose lengths are counts, puts them end to end, and empties them again for
    /// [`Span::grow`]. Returns the length that the pool must have.
    pub fn lay_out<'a>(spans: impl Iterator<Item = &'a mut Span>) -> usize {
        spans.fold(0, |start, span| start + std::mem::replace(span, Span { start, len: 0 }).len) as usize
    }

    /// Takes in one more item, and returns its index.
    #[inline]
    pub fn grow(&mut self) -> usize {
        self.len += 1;
        self.end() as usize - 1
    }

    #[inline]
    pub fn end(self) -> u32 {
        self.start + self.len
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    #[inline]
    pub fn of<T>(self, pool: &[T]) -> &[T] {
        &pool[self.range()]
    }
}
