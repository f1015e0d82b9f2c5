//! The commands' allocator. mimalloc takes memory from the kernel in large pages, and threads do not wait for each
//! other in it. But clearing the first large page is an eighth of all the time for a small module, so the first blocks
//! come from a small area instead, one after the other, and are never reused.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering};

use mimalloc::MiMalloc;

const AREA_SIZE: usize = 96 << 10;

static mut AREA: [u8; AREA_SIZE] = [0; AREA_SIZE];
/// Past the area's size once a block has not fitted, as there is then nothing more to save.
static USED: AtomicUsize = AtomicUsize::new(0);

pub struct Allocator;

#[inline]
fn is_in_area(block: *mut u8) -> bool {
    block.addr().wrapping_sub((&raw const AREA).addr()) < AREA_SIZE
}

/// Its bytes are zero.
#[inline]
fn from_area(layout: Layout) -> Option<*mut u8> {
    if USED.load(Ordering::Relaxed) < AREA_SIZE { claim(layout) } else { None }
}

#[cold]
fn claim(layout: Layout) -> Option<*mut u8> {
    let room = (layout.size() + (layout.align() - 1)).min(AREA_SIZE);
    let start = USED.fetch_add(room, Ordering::Relaxed);
    let block = (start + room < AREA_SIZE).then(|| (&raw mut AREA).cast::<u8>().wrapping_add(start))?;
    Some(block.map_addr(|address| address.next_multiple_of(layout.align())))
}

/// mimalloc sets 512 KiB aside for each size of middling block in use, and with large pages all of it is resident and
/// must be cleared. Powers of two make the sizes few.
#[inline]
fn rounded(size: usize) -> usize {
    const MIDDLING: RangeInclusive<usize> = (8 << 10) + 1..=128 << 10;
    if MIDDLING.contains(&size) { size.next_power_of_two() } else { size }
}

#[inline]
fn padded(layout: Layout) -> Layout {
    Layout::from_size_align(rounded(layout.size()), layout.align()).unwrap_or(layout)
}

// SAFETY: `claim` hands out each byte of the area at most once, with room to align the block, and nothing else touches
// the area. Every other block is mimalloc's, and only those go back to it.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        from_area(layout).unwrap_or_else(|| unsafe { MiMalloc.alloc(padded(layout)) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: likewise.
        from_area(layout).unwrap_or_else(|| unsafe { MiMalloc.alloc_zeroed(padded(layout)) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !is_in_area(block) {
            // SAFETY: likewise.
            unsafe { MiMalloc.dealloc(block, padded(layout)) }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the new size makes a valid layout, and the two blocks are apart.
        unsafe {
            if !is_in_area(block) {
                return MiMalloc.realloc(block, padded(layout), rounded(size));
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
            }
            moved
        }
    }
}
