//! The table of lines: one sequence for each function, after a header that lists the files.

use gimli::constants::*;
use lowr_ir::metadata::{Field, Node};
use lowr_mc::{ByteOrder, leb128};
use rustc_hash::FxHashMap;

use super::draft::{Draft, Hole};
use super::lists::{Code, Point};
use super::plan::{Line, Plan};

const LINE_BASE: i64 = -5;
const LINE_RANGE: i64 = 14;
/// How many operands each standard opcode has. The special opcodes follow them.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const OPCODE_BASE: i64 = OPERAND_COUNTS.len() as i64 + 1;
/// LLVM's code for the kind of checksum.
const MD5: u64 = 1;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct File {
    pub directory: Box<[u8]>,
    pub name: Box<[u8]>,
    checksum: Option<[u8; 16]>,
}

impl File {
    pub fn of(node: &Node) -> File {
        let text = |field| node.text(field).split(|&byte| byte == 0).next().unwrap_or_default();
        let digits =
            str::from_utf8(node.text(Field::Checksum)).ok().filter(|_| node.number(Field::ChecksumKind) == MD5);
        let checksum = digits.and_then(|it| u128::from_str_radix(it, 16).ok()).map(u128::to_be_bytes);
        let name = Some(text(Field::Filename)).filter(|name| !name.is_empty()).unwrap_or(b"<unknown>");
        File { directory: text(Field::Directory).into(), name: name.into(), checksum }
    }

    pub fn path(&self) -> Vec<u8> {
        if self.directory.is_empty() || self.name.starts_with(b"/") {
            self.name.to_vec()
        } else {
            [&self.directory[..], b"/", &self.name].concat()
        }
    }
}

pub fn write_sequence(plan: &Plan, code: &Code, out: &mut Draft) {
    let (mut last, mut reached) = (Line { file: u32::MAX, number: 1, column: 0 }, None);
    let (mut is_statement, mut last_statement, mut ends_prologue) = (true, (0, 0), false);
    for (index, row) in plan.rows.iter().enumerate() {
        let (line, next) = (row.line, plan.rows.get(index + 1).map_or(plan.end, |next| next.position));
        ends_prologue |= row.ends_prologue;
        if index > 0 && code.is_empty(&(Point::at(row.position)..Point::at(next))) {
            continue;
        }
        if line.file != last.file {
            out.bytes.push(DW_LNS_set_file.0);
            out.hole(Hole::File(line.file));
        }
        if line.column != last.column {
            out.bytes.push(DW_LNS_set_column.0);
            out.unsigned(line.column.into());
        }
        // A debugger stops only where a line begins.
        let begins_line = line.number != 0
            && (std::mem::replace(&mut last_statement, (line.file, line.number)) != last_statement || ends_prologue);
        out.bytes
            .extend((std::mem::replace(&mut is_statement, begins_line) != begins_line).then_some(DW_LNS_negate_stmt.0));
        out.bytes.extend(std::mem::take(&mut ends_prologue).then_some(DW_LNS_set_prologue_end.0));
        let bytes = advance(code, row.position, &mut reached, out);
        add_row(i64::from(line.number) - i64::from(last.number), bytes, out);
        last = line;
    }
    let bytes = advance(code, plan.end, &mut reached, out);
    out.bytes.push(DW_LNS_advance_pc.0);
    out.unsigned(bytes.into());
    out.bytes.extend([0, 1, DW_LNE_end_sequence.0]);
}

/// Returns how many bytes there are still to go. An address that only an assembler will know is stated whole.
fn advance(code: &Code, position: u32, reached: &mut Option<u32>, out: &mut Draft) -> u32 {
    let offset = code.offset(Point::at(position));
    if let Some((from, to)) = std::mem::replace(reached, offset).zip(offset) {
        return to - from;
    }
    out.bytes.extend([0, 9, DW_LNE_set_address.0]);
    out.hole(code.address(Point::at(position)));
    0
}

fn add_row(mut lines: i64, bytes: u32, out: &mut Draft) {
    if !(LINE_BASE..LINE_BASE + LINE_RANGE).contains(&lines) {
        out.bytes.push(DW_LNS_advance_line.0);
        leb128::signed(std::mem::take(&mut lines), &mut out.bytes);
    }
    let in_place = lines - LINE_BASE + OPCODE_BASE;
    let opcode = u8::try_from(in_place + LINE_RANGE * i64::from(bytes)).unwrap_or_else(|_| {
        out.bytes.push(DW_LNS_advance_pc.0);
        out.unsigned(bytes.into());
        in_place as u8
    });
    out.bytes.push(opcode);
}

/// All that follows the table's length. The files count from 1; in DWARF 5 the unit's own is number 0.
pub fn header(version: u16, order: ByteOrder, own: &File, files: &[File]) -> Vec<u8> {
    let mut numbers = FxHashMap::from_iter([(&*own.directory, 0)]);
    let (mut directories, mut listed) = (Vec::new(), Vec::new());
    let has_checksums = version >= 5 && files.iter().chain([own]).all(|file| file.checksum.is_some());
    for file in (version >= 5).then_some(own).into_iter().chain(files) {
        let next = numbers.len() as u64;
        let number = if file.directory.is_empty() { 0 } else { *numbers.entry(&file.directory).or_insert(next) };
        if number == next {
            directories.extend(file.directory.iter().chain(&[0]));
        }
        listed.extend(file.name.iter().chain(&[0]));
        leb128::unsigned(number, &mut listed);
        match file.checksum.filter(|_| has_checksums) {
            Some(checksum) => listed.extend(checksum),
            None => listed.extend(std::iter::repeat_n(0, if version >= 5 { 0 } else { 2 })),
        }
    }
    let mut rest = vec![1, 1, 1, LINE_BASE as u8, LINE_RANGE as u8, OPCODE_BASE as u8];
    rest.extend(OPERAND_COUNTS);
    if version >= 5 {
        let path = [DW_LNCT_path.0 as u8, DW_FORM_string.0 as u8];
        rest.extend([1, path[0], path[1]]);
        leb128::unsigned(numbers.len() as u64, &mut rest);
        rest.extend(own.directory.iter().chain(&[0]).chain(&directories));
        rest.extend([
            2 + u8::from(has_checksums),
            path[0],
            path[1],
            DW_LNCT_directory_index.0 as u8,
            DW_FORM_udata.0 as u8,
        ]);
        rest.extend([DW_LNCT_MD5.0 as u8, DW_FORM_data16.0 as u8].iter().filter(|_| has_checksums));
        leb128::unsigned(files.len() as u64 + 1, &mut rest);
        rest.extend(listed);
    } else {
        rest.extend([directories, vec![0], listed, vec![0]].concat());
    }
    let mut header = Vec::new();
    order.push(version.into(), 2, &mut header);
    header.extend([8, 0].iter().filter(|_| version >= 5));
    order.push(rest.len() as u64, 4, &mut header);
    [header, rest].concat()
}
