//! Small sets of types that are known when lowr is built.

use crate::Type;

/// A lookup takes no branch. Comparing with each member would, and an instruction's type is hard to predict.
pub struct TypeSet([Type; 16]);

/// The factor keeps apart `void`, `label`, `ptr`, `i1` and the usual integers.
#[inline(always)]
const fn slot(ty: Type) -> usize {
    (ty.to_bits().wrapping_mul(0x9e37_79b9) >> 28) as usize
}

impl TypeSet {
    /// Fails, in a constant at build time, if two members would share a slot.
    pub const fn of(mut members: &[Type]) -> TypeSet {
        let (mut slots, mut taken) = ([members[0]; 16], 0u16);
        while let &[member, ref rest @ ..] = members {
            assert!(taken >> slot(member) & 1 == 0, "two types share a slot");
            (slots[slot(member)], taken, members) = (member, taken | 1 << slot(member), rest);
        }
        TypeSet(slots)
    }

    #[inline(always)]
    pub fn contains(&self, ty: Type) -> bool {
        self.0[slot(ty)] == ty
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_its_members_and_nothing_else() {
        let members = [Type::I8, Type::PTR, Type::I64];
        let set = TypeSet::of(&members);
        for ty in (1..=1024).map(Type::int).chain([Type::VOID, Type::PTR, Type::FLOAT, Type::vector(Type::I8, 16)]) {
            assert_eq!(set.contains(ty), members.contains(&ty), "{ty:?}");
        }
    }
}
