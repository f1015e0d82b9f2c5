//! The numbering of values: the module's globals and constants, then a function's arguments, constants and results.

use lowr_ir::limits::MAX_NESTING;
use lowr_ir::{ConstantKind, Result, Type, Value, ValueKind, View, ensure};

use super::Header;
use super::fields::undefined;

#[derive(Clone, Copy)]
pub struct Slot {
    pub value: Value,
    pub ty: Type,
}

#[derive(Default)]
pub struct Values<'m> {
    /// The module's values, while a function is being read.
    pub outer: &'m [Slot],
    pub own: Vec<Slot>,
    /// How many of `own` are arguments.
    pub arguments: usize,
}

impl Values<'_> {
    #[inline(always)]
    pub fn count(&self) -> u32 {
        (self.outer.len() + self.own.len()) as u32
    }

    #[inline(always)]
    pub fn find(&self, id: u64) -> Option<Slot> {
        self.own.get((id as usize).wrapping_sub(self.outer.len())).or_else(|| self.outer.get(id as usize)).copied()
    }

    #[inline(always)]
    pub fn get(&self, id: u64) -> Result<Slot> {
        self.find(id).ok_or_else(|| undefined("value", id))
    }

    pub fn is_argument(&self, id: u32) -> bool {
        (id as usize).wrapping_sub(self.outer.len()) < self.arguments
    }
}

/// Checks what text guarantees by its form: that constants nest finitely, and fit their types and functions.
pub struct ConstantCheck<'c> {
    pub header: &'c Header<'c>,
    pub view: View<'c>,
    /// The depth of each constant of the pool in question, or 0 until it is checked.
    pub depths: &'c mut Vec<u16>,
}

impl ConstantCheck<'_> {
    pub fn run(&mut self, pool: &lowr_ir::Constants) -> Result<()> {
        self.depths.clear();
        self.depths.resize(pool.items.len(), 0);
        (0..pool.items.len() as u32).try_for_each(|index| self.depth(pool.value(index), MAX_NESTING as u16).map(drop))
    }

    fn depth(&mut self, value: Value, room: u16) -> Result<u16> {
        let Some((constant, pool)) = self.view.constant(value) else { return Ok(0) };
        let (ValueKind::ModuleConstant(index) | ValueKind::LocalConstant(index)) = value.kind() else { return Ok(0) };
        let of_module = matches!(value.kind(), ValueKind::ModuleConstant(_));
        let checked = self.header.constant_depths.get(index as usize).filter(|_| of_module);
        let known = *checked.unwrap_or_else(|| &self.depths[index as usize]);
        ensure!(known.max(1) <= room, "a constant contains itself, or nests over {MAX_NESTING} deep");
        if known != 0 {
            return Ok(known);
        }
        let operands = match constant.kind {
            ConstantKind::Aggregate(members) => {
                self.check_members(constant.ty, members.of(&pool.operands))?;
                members.of(&pool.operands)
            }
            ConstantKind::Expression { operands, .. } | ConstantKind::PtrAuth(operands) => operands.of(&pool.operands),
            ConstantKind::BlockAddress { function, block } => {
                ensure!(block.0 < self.header.block_count(function)?, "a `blockaddress` names no block");
                &[]
            }
            _ => &[],
        };
        let mut depth = 1;
        for &operand in operands {
            depth = depth.max(1 + self.depth(operand, room - 1)?);
        }
        self.depths[index as usize] = depth;
        Ok(depth)
    }

    fn check_members(&self, ty: Type, members: &[Value]) -> Result<()> {
        let types = &self.view.module.types;
        let fits = |(index, &member): (u64, &Value)| types.member(ty, index) == Some(self.view.type_of(member));
        let is_whole = !members.is_empty() && types.member_count(ty) == members.len() as u64;
        ensure!(is_whole && (0..).zip(members).all(fits), "an aggregate constant does not match its type");
        Ok(())
    }
}
