//! Chooses the size of each branch and of each run of padding.
//!
//! The code is written without them. Branches start short and only ever grow, so the rounds end; input that keeps
//! them going for long gets long branches throughout, which keeps the work linear.

use crate::{Architecture, Label};

const MAX_ROUNDS: u32 = 12;

/// A position in code that is not yet relaxed.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    /// Counting only the bytes of fixed size.
    pub offset: u32,
    pub gaps_before: u32,
}

#[derive(Clone, Copy)]
pub enum Filling {
    Branch {
        kind: u64,
        target: Label,
    },
    /// Code that does nothing, unless there is a `fill`. None at all where it would take more than `limit` bytes.
    Padding {
        align_log2: u8,
        fill: Option<u8>,
        limit: u32,
    },
}

struct Gap {
    offset: u32,
    filling: Filling,
    size: u32,
}

#[derive(Default)]
pub struct Relaxer {
    gaps: Vec<Gap>,
    /// The total size of the gaps before each one, and then of all.
    shifts: Vec<u32>,
}

impl Relaxer {
    pub fn clear(&mut self) {
        self.gaps.clear();
    }

    #[inline]
    pub fn mark(&self, offset: usize) -> Mark {
        Mark { offset: offset as u32, gaps_before: self.gaps.len() as u32 }
    }

    #[inline]
    pub fn leave_gap(&mut self, offset: usize, filling: Filling) {
        self.gaps.push(Gap { offset: offset as u32, filling, size: 0 });
    }

    /// Where a mark ends up, once [`Relaxer::relax`] has run.
    #[inline]
    pub fn offset(&self, mark: Mark) -> u32 {
        mark.offset + self.shifts[mark.gaps_before as usize]
    }

    /// Appends `fixed` to `out` with the gaps filled. Returns whether every branch reaches its target.
    pub fn relax(&mut self, architecture: &Architecture, fixed: &[u8], labels: &[Mark], out: &mut Vec<u8>) -> bool {
        self.resize_branches(architecture, |_, _, _| 0);
        for round in 0.. {
            self.lay_out();
            let grew = self.resize_branches(architecture, |relaxer, index, target| {
                if round < MAX_ROUNDS { relaxer.distance(index, labels[target.0 as usize]) } else { i64::MAX }
            });
            if !grew {
                break;
            }
        }
        let (mut copied, mut all_reach) = (0, true);
        for (index, gap) in self.gaps.iter().enumerate() {
            out.extend_from_slice(&fixed[copied..gap.offset as usize]);
            copied = gap.offset as usize;
            match gap.filling {
                Filling::Padding { fill: Some(fill), .. } => out.resize(out.len() + gap.size as usize, fill),
                Filling::Padding { .. } => (architecture.write_padding)(gap.size as usize, out),
                Filling::Branch { kind, target } => {
                    all_reach &= (architecture.write_branch)(
                        kind,
                        gap.size,
                        self.distance(index, labels[target.0 as usize]),
                        out,
                    );
                }
            }
        }
        out.extend_from_slice(&fixed[copied..]);
        all_reach
    }

    /// In a pass of the assembler that guessed wrong, the target may be a mark of another piece.
    fn distance(&self, gap: usize, target: Mark) -> i64 {
        let shift = self.shifts.get(target.gaps_before as usize).unwrap_or(&0);
        i64::from(target.offset + shift) - i64::from(self.gaps[gap].offset + self.shifts[gap])
    }

    fn resize_branches(&mut self, architecture: &Architecture, distance: impl Fn(&Self, usize, Label) -> i64) -> bool {
        let mut grew = false;
        for index in 0..self.gaps.len() {
            if let Filling::Branch { kind, target } = self.gaps[index].filling {
                let size = (architecture.branch_size)(kind, distance(self, index, target));
                if size > self.gaps[index].size {
                    self.gaps[index].size = size;
                    grew = true;
                }
            }
        }
        grew
    }

    fn lay_out(&mut self) {
        self.shifts.clear();
        let mut shift = 0;
        for gap in &mut self.gaps {
            self.shifts.push(shift);
            if let Filling::Padding { align_log2, limit, .. } = gap.filling {
                let size = (gap.offset + shift).wrapping_neg() & ((1 << align_log2) - 1);
                gap.size = if size <= limit { size } else { 0 };
            }
            shift += gap.size;
        }
        self.shifts.push(shift);
    }
}
