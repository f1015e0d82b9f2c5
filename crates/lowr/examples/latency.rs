//! Times the library on a function of ten instructions.

use std::time::Instant;

use lowr::{FileType, Level, Options};

const RUNS: usize = 5000;
const MODULE: &str = "\
define i64 @sum(ptr %numbers, i64 %count) {
  br label %loop
loop:
  %index = phi i64 [0, %0], [%next, %loop]
  %sum = phi i64 [0, %0], [%more, %loop]
  %place = getelementptr i64, ptr %numbers, i64 %index
  %number = load i64, ptr %place
  %more = add i64 %sum, %number
  %next = add i64 %index, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %end, label %loop
end:
  ret i64 %more
}";

fn main() -> Result<(), Box<lowr::Diagnostic>> {
    let mut options = Options::default();
    options.file_type = FileType::Object;
    for level in [Level::O0, Level::O2] {
        options.level = level;
        let time = |_| {
            let start = Instant::now();
            lowr::compile(MODULE.as_bytes(), &options).map(|_| start.elapsed())
        };
        let mut times = (0..RUNS).map(time).collect::<Result<Vec<_>, _>>()?;
        let first = times[0];
        times.sort();
        println!("-O{}: first {first:.1?}, median {:.1?}", level.name(), times[RUNS / 2]);
    }
    Ok(())
}
