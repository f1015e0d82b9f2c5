//! The C compiler.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::launch()
}
