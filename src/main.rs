//! The `stlc` program.

fn main() -> std::process::ExitCode {
    stlc::main()
}
