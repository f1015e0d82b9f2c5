//! Operands in AT&T's syntax.

use lowr_mc::Result;
use lowr_mc::assembler::Statement;

use super::names::Name;
use super::written::{Address, Operand, register, scale_log2, segment};
use crate::instructions::Width;
use crate::registers::RDX;

pub fn operand(statement: &mut Statement) -> Result<Operand> {
    if statement.eat("$") {
        return statement.expression().map(Operand::Immediate);
    }
    if statement.eat("(%dx)") {
        return Ok(Operand::Register(Name::Sized(RDX, Width::Word)));
    }
    let mut address = Address { segment: segment(statement, false), ..Address::default() };
    if statement.peek() == Some(b'%') && address.segment.is_none() {
        return register(statement, false).map(Operand::Register).ok_or_else(|| statement.expected("a register"));
    }
    if !["(%", "(,"].into_iter().any(|opening| statement.cursor.clone().eat(opening)) {
        address.displacement = statement.expression()?;
    }
    if !statement.eat("(") {
        return Ok(Operand::Memory(Address { is_bare: address.segment.is_none(), ..address }));
    }
    address.base = register(statement, false);
    if statement.eat(",") {
        address.index = register(statement, false);
        let has_scale = address.index.is_none() || (statement.eat(",") && statement.peek() != Some(b')'));
        address.scale_log2 = if has_scale { scale_log2(statement.number()?)? } else { 0 };
    }
    statement.expect(")").map(|()| Operand::Memory(address))
}
