//! Assembly, as a module's own and as a statement in a function. A first line that starts with `=` gives constraints.
#![no_main]

fn quoted(text: &[u8]) -> String {
    String::from_iter(text.iter().map(|byte| format!("\\{byte:02X}")))
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, text)) = data.split_last() else { return };
    let module = match text.iter().position(|&byte| byte == b'\n').filter(|_| text[0] == b'=') {
        Some(end) => format!(
            "define i64 @f(i32 %a, ptr %b, <4 x float> %c) {{
              %r = call i64 asm sideeffect {} \"{}\", \"{}\"(i32 %a, ptr %b, <4 x float> %c, i64 5, ptr @f)
              ret i64 %r
            }}",
            if text[..end].ends_with(b"~{dirflag}") { "inteldialect" } else { "" },
            quoted(&text[end..]),
            quoted(&text[..end])
        ),
        None => format!("module asm \"{}\"", quoted(text)),
    };
    lowr_fuzz::compile(module.as_bytes(), choice);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    lowr_fuzz::mutate::text(data, size, most, seed)
});
