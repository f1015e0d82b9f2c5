//! Bitcode.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((&choice, module @ [b'B', b'C', ..])) = data.split_last() {
        lowr_fuzz::compile(module, choice);
    }
});
