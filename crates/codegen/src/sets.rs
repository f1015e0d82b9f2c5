//! Disjoint sets, in which each member has a parent and the leader is its own.

/// Halves the way to it.
#[inline]
pub fn leader(parents: &mut [u32], mut member: u32) -> u32 {
    while parents[member as usize] != member {
        parents[member as usize] = parents[parents[member as usize] as usize];
        member = parents[member as usize];
    }
    member
}
