//! The `labcade-server` program.

fn main() -> std::process::ExitCode {
    labcade_server::cli::main()
}
