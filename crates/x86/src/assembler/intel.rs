//! Operands in Intel's syntax.

use lowr_mc::assembler::{Operator, Statement, Value};
use lowr_mc::{Result, refuse};

use super::names::Name;
use super::written::{Address, Operand, register, scale_log2, segment};
use crate::instructions::Width;
use crate::registers::RSP;

const SIZES: [(&str, u32); 11] = [
    ("byte ptr", 1),
    ("word ptr", 2),
    ("dword ptr", 4),
    ("fword ptr", 6),
    ("qword ptr", 8),
    ("tbyte ptr", 10),
    ("xword ptr", 10),
    ("oword ptr", 16),
    ("xmmword ptr", 16),
    ("ymmword ptr", 32),
    ("zmmword ptr", 64),
];

pub fn operand(statement: &mut Statement) -> Result<Operand> {
    if statement.eat("offset flat:") || statement.eat("offset") {
        return statement.expression().map(Operand::Immediate);
    }
    let size = SIZES.into_iter().find(|size| statement.eat(size.0)).map(|size| size.1);
    let mut address = Address { size, segment: segment(statement, true), ..Address::default() };
    let is_plain = size.is_none() && address.segment.is_none();
    if is_plain && let Some(name) = register(statement, true) {
        return Ok(Operand::Register(name));
    }
    statement.eat("short");
    if statement.peek() != Some(b'[') {
        address.displacement = statement.expression()?;
    }
    address.is_bare = is_plain && statement.peek() != Some(b'[');
    if address.is_bare && (address.displacement.symbol.is_none() || address.displacement.minus.is_some()) {
        return Ok(Operand::Immediate(address.displacement));
    }
    while statement.eat("[") {
        address.segment = segment(statement, true).or(address.segment);
        term(statement, &mut address)?;
        while matches!(statement.peek(), Some(b'+' | b'-')) {
            term(statement, &mut address)?;
        }
        statement.expect("]")?;
    }
    // Neither of these can be where it was written.
    if let (_, Some(Name::Sized(RSP, _))) | (Some(Name::Sized(_, Width::Xmm | Width::Ymm | Width::Zmm)), _) =
        (address.base, address.index)
        && address.scale_log2 == 0
    {
        (address.base, address.index) = (address.index, address.base);
    }
    Ok(Operand::Memory(address))
}

/// Adds a product, with its sign, to the address.
fn term(statement: &mut Statement, address: &mut Address) -> Result<()> {
    const OPERATORS: [(&str, Operator); 4] =
        [("*", Operator::Multiply), ("/", Operator::Divide), ("<<", Operator::ShiftLeft), (">>", Operator::ShiftRight)];
    statement.eat("+");
    let sign = if statement.eat("-") { Operator::Subtract } else { Operator::Add };
    let (mut name, mut product, mut operator) = (None, None::<Value>, Some(Operator::Multiply));
    while let Some(by) = operator {
        match register(statement, true) {
            Some(_) if name.is_some() || by != Operator::Multiply || sign != Operator::Add => {
                refuse!("an address can only add registers and multiply them by a number")
            }
            found @ Some(_) => name = found,
            None => {
                let factor = statement.factor()?;
                let left = product.or((by != Operator::Multiply).then_some(1.into()));
                product = Some(left.map_or(Ok(factor), |left| statement.apply(by, left, factor))?);
            }
        }
        operator = OPERATORS.into_iter().find(|known| statement.eat(known.0)).map(|known| known.1);
    }
    match (name, product) {
        (None, _) => address.displacement = statement.apply(sign, address.displacement, product.unwrap_or_default())?,
        (_, None) if address.base.is_none() => address.base = name,
        _ if address.index.is_none() => {
            (address.index, address.scale_log2) = (name, scale_log2(product.map_or(Ok(1), Value::number)?)?)
        }
        _ => refuse!("an address can have only one base and one index"),
    }
    Ok(())
}
