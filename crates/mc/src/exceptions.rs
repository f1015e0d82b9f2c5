//! The table by which a personality routine finds a function's landing pads, in the format of the Itanium C++ ABI.

use crate::{AssemblyStream, Directives, Label, ObjectStream, PointerEncoding, Stream, Symbol, leb128};

/// The encoding of the call sites' fields.
const UNSIGNED_LEB128: u8 = 1;
const TYPE_BYTES: u8 = 4;

/// A run of code whose calls all unwind alike. It lasts until the next one starts.
#[derive(Clone, Copy)]
pub struct CallSite {
    pub start: Label,
    /// `None` lets an exception pass on to the caller.
    pub landing_pad: Option<Label>,
    /// One more than the offset of its first action; 0 for a clean-up alone.
    pub action: u32,
}

pub struct ExceptionTable<'t> {
    /// Of the function.
    pub bounds: [Label; 2],
    pub sites: &'t [CallSite],
    pub actions: &'t [u8],
    /// By their numbers, less one: a place that holds the type's address, or `None` to match every exception.
    pub types: &'t [Option<Symbol>],
    /// The lists of types that filters let through.
    pub filters: &'t [u8],
}

impl ExceptionTable<'_> {
    /// The piece that holds the function must have ended.
    pub fn write(&self, stream: &mut Stream) {
        let types = if self.has_types() { PointerEncoding::INDIRECT } else { PointerEncoding::OMITTED };
        stream.bytes(&[PointerEncoding::OMITTED.0, types.0]);
        let types_end = match stream {
            Stream::Object(stream) => self.encode_sites(stream),
            Stream::Assembly(stream) => self.print_sites(stream),
        };
        stream.bytes(self.actions);
        for &holder in self.types.iter().rev() {
            let Some(holder) = holder else {
                stream.bytes(&[0; TYPE_BYTES as usize]);
                continue;
            };
            let here = stream.here().into();
            stream.address(TYPE_BYTES, holder, Some(here), 0);
        }
        stream.define(types_end.into());
        stream.bytes(self.filters);
    }

    fn has_types(&self) -> bool {
        !self.types.is_empty() || !self.filters.is_empty()
    }

    /// The first three fields of each call site, each the distance between two labels, and its action.
    fn records(&self) -> impl Iterator<Item = ([[Label; 2]; 3], u32)> {
        let [start, end] = self.bounds;
        let ends = self.sites.iter().skip(1).map(|site| site.start).chain([end]);
        self.sites.iter().zip(ends).map(move |(site, end)| {
            ([[start, site.start], [site.start, end], [start, site.landing_pad.unwrap_or(start)]], site.action)
        })
    }

    /// Also writes the sizes that come before them. Returns the label for the end of the types.
    fn encode_sites(&self, stream: &mut ObjectStream) -> Label {
        let mut sites = Vec::with_capacity(8 * self.sites.len());
        for (spans, action) in self.records() {
            let numbers = spans.map(|[from, to]| stream.distance(from, to)).into_iter().chain([action]);
            numbers.for_each(|number| leb128::unsigned(number.into(), &mut sites));
        }
        let mut head = vec![UNSIGNED_LEB128];
        leb128::unsigned(sites.len() as u64, &mut head);
        if self.has_types() {
            let size = head.len() + sites.len() + self.actions.len() + self.types.len() * usize::from(TYPE_BYTES);
            leb128::unsigned(size as u64, stream.code());
        }
        stream.bytes(&head);
        stream.bytes(&sites);
        stream.labels(1)
    }

    /// Likewise, leaving all distances to the assembler.
    fn print_sites(&self, stream: &mut AssemblyStream) -> Label {
        let [head, sites, sites_end, types_end] = [(); 4].map(|()| stream.labels(1));
        if self.has_types() {
            stream.leb128_distance(head, types_end);
            stream.define(head.into());
        }
        stream.bytes(&[UNSIGNED_LEB128]);
        stream.leb128_distance(sites, sites_end);
        stream.define(sites.into());
        for (spans, action) in self.records() {
            spans.into_iter().for_each(|[from, to]| stream.leb128_distance(from, to));
            writeln!(stream, "\t.uleb128\t{action}");
        }
        stream.define(sites_end.into());
        types_end
    }
}
