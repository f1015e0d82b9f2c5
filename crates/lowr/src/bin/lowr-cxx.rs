//! The C++ compiler. Cargo cannot give an executable the name `lowr-c++`, so that is a link to this.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::launch()
}
