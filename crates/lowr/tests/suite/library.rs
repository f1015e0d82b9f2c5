//! The library, as a program that embeds it sees it.

use lowr::FileType;

use crate::{compile, sample};

#[test]
fn may_be_called_from_many_threads() {
    let module = sample(22, &["-c", "-O2", "-g"]);
    let expected = compile(&module, FileType::Object).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                assert!(compile(b"define", FileType::Object).is_err());
                assert!(compile(&module, FileType::Object).unwrap() == expected);
            });
        }
    });
}

#[test]
fn gives_an_error_in_parts() {
    let error = compile(b"define i32 @f() {\n  %x = add i32 %x, 1\n  ret i32 %x\n}", FileType::Object).unwrap_err();
    assert_eq!(error.location.map(|place| (place.line, place.column)), Some((2, 3)));
    assert_eq!(error.global.as_deref(), Some("@f"));
    assert_eq!(error.instruction.as_deref(), Some("%x = add i32 %x, 1"));
}
