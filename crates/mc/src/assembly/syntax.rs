//! How names, strings, data and sections are spelt.

use std::io::Write;

use crate::{Binding, ByteOrder, Placement, Section, SymbolEntry, SymbolKind, Visibility};

fn push(text: &str, out: &mut Vec<u8>) {
    out.extend_from_slice(text.as_bytes());
}

/// Quoted where it has to be, so that no name can become a directive.
pub fn name(name: &[u8], out: &mut Vec<u8>) {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
    if name.iter().all(is_plain) && !matches!(name, [] | [b'.'] | [b'0'..=b'9' | b'$', ..]) {
        return out.extend_from_slice(name);
    }
    out.push(b'"');
    for &byte in name {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => push("\\n", out),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}

pub fn string_directive(word: &str, bytes: &[u8], out: &mut Vec<u8>) {
    let _ = write!(out, "\t{word}\t\"");
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => push("\\n", out),
            b' '..=b'~' => out.push(byte),
            _ => out.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
        }
    }
    push("\"\n", out);
}

pub fn integer_directive(size: usize) -> &'static str {
    match size {
        1 => ".byte",
        2 => ".short",
        4 => ".long",
        _ => ".quad",
    }
}

/// Text as a string, and the rest as numbers.
pub fn data(mut bytes: &[u8], order: ByteOrder, out: &mut Vec<u8>) {
    let text = bytes.strip_suffix(&[0]).unwrap_or(bytes);
    if text.len() > 1 && text.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) {
        return string_directive(if text.len() < bytes.len() { ".asciz" } else { ".ascii" }, text, out);
    }
    while !bytes.is_empty() {
        let (chunk, rest) = bytes.split_at(1 << bytes.len().min(8).ilog2());
        let value = order.read(chunk);
        let _ = writeln!(out, "\t{}\t{value:#x}", integer_directive(chunk.len()));
        bytes = rest;
    }
}

pub fn declaration(entry: &SymbolEntry, out: &mut Vec<u8>) {
    let full_name = entry.full_name();
    let mut line = |word: &str, rest: &str| {
        let _ = write!(out, "\t{word}\t");
        name(&full_name, out);
        let _ = writeln!(out, "{rest}");
    };
    match (entry.binding, entry.placement) {
        (Binding::Global, Placement::Defined | Placement::Alias(_)) => line(".globl", ""),
        (Binding::Weak, _) => line(".weak", ""),
        _ => {}
    }
    match entry.visibility {
        Visibility::Default => {}
        Visibility::Hidden => line(".hidden", ""),
        Visibility::Protected => line(".protected", ""),
    }
    match entry.kind {
        SymbolKind::Unknown => {}
        SymbolKind::Function => line(".type", ",@function"),
        SymbolKind::Object => line(".type", ",@object"),
        SymbolKind::ThreadLocal => line(".type", ",@tls_object"),
        SymbolKind::IndirectFunction => line(".type", ",@gnu_indirect_function"),
    }
}

/// A `number` above 0 keeps the section apart from earlier ones of the same name.
pub fn section(section: &Section, number: usize, out: &mut Vec<u8>) {
    push("\t.section\t", out);
    name(&section.name, out);
    push(",\"", out);
    out.extend(
        Section::FLAG_LETTERS.iter().filter(|(flag, _)| section.elf_flags() & flag != 0).map(|(_, letter)| letter),
    );
    let _ = write!(out, "{}\",@", section.processor_flags.map_or("", |flags| flags.1));
    let _ = match Section::TYPE_WORDS.iter().find(|known| known.0 == section.kind.elf_type()) {
        Some((_, word)) => write!(out, "{word}"),
        None => write!(out, "{:#x}", section.kind.elf_type()),
    };
    if section.kind.entry_size() > 0 {
        let _ = write!(out, ",{}", section.kind.entry_size());
    }
    if let Some(group) = &section.group {
        out.push(b',');
        name(group, out);
        push(if section.comdat { ",comdat" } else { "" }, out);
    }
    if number > 0 {
        let _ = write!(out, ",unique,{number}");
    }
    out.push(b'\n');
}
