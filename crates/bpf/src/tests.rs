//! For every row of the table, the encoder and the assembler agree with what `llvm-mc` makes of the printer's text.

use judge::code;
use lowr_mc::{Architecture, Format, Section, SectionKind, Stream, Unit};

use crate::assembler::Parser;
use crate::instructions::{Form, Op, Word};
use crate::object::{BIG_ENDIAN, LITTLE_ENDIAN};

/// Each value of each field that the row's syntax has.
fn variants(op: Op) -> Vec<Word> {
    let has = |placeholders: &str| op.row().syntax.split('$').skip(1).any(|it| placeholders.contains(&it[..1]));
    let vary = |words: Vec<Word>, placeholders: &str, changes: &[&dyn Fn(Word) -> Word]| {
        if has(placeholders) {
            words.iter().flat_map(|&word| changes.iter().map(move |it| it(word))).collect()
        } else {
            words
        }
    };
    let mut words = vec![Word::new(op)];
    words = vary(words, "dD", &[&|it| Word { destination: 1, ..it }, &|it| Word { destination: 10, ..it }]);
    words = vary(words, "sSn", &[&|it| Word { source: Some(0), ..it }, &|it| Word { source: Some(9), ..it }]);
    words = vary(words, "dsz", &[&|it| it, &|it| Word { wide: false, ..it }]);
    words = vary(
        words,
        "tp",
        &[&|it| it, &|it| Word { size: 4, ..it }, &|it| Word { size: 2, ..it }, &|it| Word { size: 1, ..it }],
    );
    words = vary(words, "xX", &[&|it| Word { source: Some(7), ..it }, &|it| Word { immediate: -0x1234_5678, ..it }]);
    words = vary(words, "ol", &[&|it| Word { offset: 0x1234, ..it }, &|it| Word { offset: i16::MIN, ..it }]);
    words = vary(words, "ich", &[&|it| Word { immediate: 0x0102_0304, ..it }]);
    words = vary(words, "L", &[&|it| Word { immediate: -0x0102, ..it }]);
    words = vary(words, "I", &[&|it| Word { immediate: -0x0102_0304_0506_0708, ..it }]);
    // In these, `llvm-mc` takes only the register that suits the size.
    let suits = |word: &Word| match op.row().form {
        Form::Atomic(_) => word.wide == (word.size == 8),
        Form::Load | Form::Store => word.wide || word.size < 8,
        _ => true,
    };
    words.retain(|word| word.has_valid_size() && suits(word));
    assert!(!words.is_empty(), "{op:?} is not tested");
    words
}

fn written(architecture: &'static Architecture, format: Format, write: impl Fn(&mut Stream)) -> Vec<u8> {
    let unit = Unit::new(architecture);
    let mut stream = Stream::new(&unit, format);
    stream.begin(Section::new(".text", SectionKind::Code), 3);
    write(&mut stream);
    let fragment = stream.take().unwrap();
    if format == Format::Assembly { fragment.text().into() } else { unit.join(format, &[fragment]).unwrap() }
}

#[test]
fn every_row_agrees_with_llvm() {
    for (architecture, triple) in [(&LITTLE_ENDIAN, "bpfel"), (&BIG_ENDIAN, "bpfeb")] {
        for &op in Op::ALL {
            let write = |stream: &mut Stream| {
                variants(op).into_iter().for_each(|word| match stream {
                    Stream::Object(stream) => word.encode(architecture.byte_order, stream),
                    Stream::Assembly(stream) => word.print(stream),
                })
            };
            let text = written(architecture, Format::Assembly, write);
            let assembled = judge::assemble(&Unit::new(architecture), &Parser, &text).unwrap();
            let expected = code(&judge::llvm("llvm-mc", &["-triple", triple, "-mcpu=v4", "-filetype=obj"], &text));
            assert_eq!(code(&written(architecture, Format::Object, write)), expected, "{op:?} is encoded wrongly");
            assert_eq!(code(&assembled), expected, "{op:?} is assembled wrongly");
        }
    }
}
