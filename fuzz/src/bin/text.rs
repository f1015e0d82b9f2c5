//! Textual IR.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((&choice, module)) = data.split_last() {
        lowr_fuzz::compile(module, choice);
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    lowr_fuzz::mutate::text(data, size, most, seed)
});
