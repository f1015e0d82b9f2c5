//! A tree of values: a note in MessagePack, or in assembly a directive with YAML.

use std::fmt::{self, Display};

use lowr_mc::{Section, SectionKind, Stream};
use rmp::encode::{self, ByteBuf};

const NOTE_TYPE: u32 = 32;

pub enum Document {
    Flag(bool),
    Number(u32),
    /// One that needs no quotes.
    Word(&'static str),
    Text(String),
    List(Vec<Document>),
    Map(Vec<(Document, Document)>),
}

impl Document {
    pub fn map(entries: impl IntoIterator<Item = (&'static str, Document)>) -> Document {
        Document::Map(entries.into_iter().map(|(key, value)| (Document::Word(key), value)).collect())
    }

    pub fn write(&self, directive: &str, stream: &mut Stream) {
        if let Stream::Assembly(stream) = stream {
            return writeln!(stream, "\t.{directive}\n---{}\n...\n\t.end_{directive}", Indented(self, 0));
        }
        let mut packed = ByteBuf::new();
        self.pack(&mut packed);
        let packed = packed.as_slice();
        stream.begin(Section::new(".note", SectionKind::Note), 2);
        stream.bytes(&[7, packed.len() as u32, NOTE_TYPE].map(u32::to_le_bytes).concat());
        stream.bytes(&[b"AMDGPU\0\0", packed, &[0; 3][..packed.len().wrapping_neg() % 4]].concat());
    }

    /// Writing to a buffer cannot fail.
    fn pack(&self, out: &mut ByteBuf) {
        match self {
            Document::Flag(flag) => _ = encode::write_bool(out, *flag),
            Document::Number(number) => _ = encode::write_uint(out, (*number).into()),
            Document::Word(text) => _ = encode::write_str(out, text),
            Document::Text(text) => _ = encode::write_str(out, text),
            Document::List(items) => {
                _ = encode::write_array_len(out, items.len() as u32);
                items.iter().for_each(|item| item.pack(out));
            }
            Document::Map(entries) => {
                _ = encode::write_map_len(out, entries.len() as u32);
                entries.iter().flat_map(|(key, value)| [key, value]).for_each(|it| it.pack(out));
            }
        }
    }
}

/// What follows a colon or a dash, at some depth.
struct Indented<'d>(&'d Document, usize);

impl Display for Indented<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Indented(document, depth) = *self;
        match document {
            Document::Flag(flag) => write!(out, " {flag}"),
            Document::Number(number) => write!(out, " {number}"),
            Document::Word(word) => write!(out, " {word}"),
            // Without the tag, a name such as `n` would be a truth value.
            Document::Text(text) => {
                out.write_str(" !str \"")?;
                text.chars().try_for_each(|it| match it.is_control() || matches!(it, '"' | '\\') {
                    true => write!(out, "\\x{:02x}", u32::from(it)),
                    false => write!(out, "{it}"),
                })?;
                out.write_str("\"")
            }
            Document::List(items) if items.is_empty() => out.write_str(" []"),
            Document::List(items) => {
                items.iter().try_for_each(|item| write!(out, "\n{:depth$} -{}", "", Indented(item, depth + 2)))
            }
            Document::Map(entries) => entries.iter().try_for_each(|(key, value)| {
                write!(out, "\n{:depth$}{}:{}", "", Indented(key, 0), Indented(value, depth + 2))
            }),
        }
    }
}
