//! Rewrites the records of debug info that LLVM 4 to 13 laid out differently.

use lowr_ir::metadata::{Field, Kind, Node};

use crate::bitcode::fields::signed;
use crate::upgrade::debug;

/// The first field has a bit for `distinct`, and above it what tells a record's version.
pub fn rewrite(kind: Kind, record: &mut Vec<u64>) {
    let (Some(&first), length) = (record.first(), record.len()) else { return };
    match kind {
        Kind::StringType if length == 8 => record.insert(5, 0),
        Kind::TemplateValueParameter if length == 5 => record.insert(4, 0),
        Kind::Namespace if length == 5 => _ = record.remove(2),
        Kind::LocalVariable if first & 2 == 0 && length > 8 => _ = record.remove(1),
        // A line means nothing without the file that came later.
        Kind::ImportedEntity if length == 6 => record[4] = 0,
        Kind::Module if (5..8).contains(&length) => *record = [&[first, 0], &record[1..5]].concat(),
        Kind::GlobalVariable if first >> 1 < 2 && length > 10 => (record[9], record[10]) = (record[10], 0),
        Kind::Enumerator if first & 4 == 0 && length == 3 => {
            *record = vec![first, 64, record[2], with_sign_bit(record[1])]
        }
        Kind::Subprogram if first & 4 == 0 && length >= 18 => subprogram(record),
        _ => {}
    }
}

/// These records inverted a negative number where all others negate it.
fn with_sign_bit(field: u64) -> u64 {
    field.wrapping_add(2 * (field & 1))
}

/// Before LLVM 8, what is now `spFlags` lay in four fields.
fn subprogram(record: &mut Vec<u64>) {
    let has_unit = record[0] & 2 != 0;
    if record.len() == 18 {
        record.insert(15, 0);
    }
    let &[local, definition, scope_line, containing_type, virtuality, index, flags, optimised, unit] = &record[7..16]
    else {
        return;
    };
    let bits = [(local, debug::LOCAL), (definition, debug::DEFINITION), (optimised, debug::OPTIMISED)];
    let packed = bits.iter().filter(|bit| bit.0 != 0).fold(virtuality & 3, |packed, bit| packed | bit.1);
    record.splice(7..16, [scope_line, containing_type, packed, index, flags, if has_unit { unit } else { 0 }]);
}

/// A subrange's bounds were plain numbers: the count until LLVM 7, and the lower bound until 11. Takes them out.
pub fn take_bounds(node: &mut Node, record: &mut [u64]) {
    let [first @ ..4, count, lower] = record else { return };
    if *first < 2 {
        node.set_number(Field::Count, std::mem::take(count));
    }
    if *lower != 0 {
        node.set_number(Field::LowerBound, signed(with_sign_bit(std::mem::take(lower))) as u64);
    }
}
