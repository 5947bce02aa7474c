//! The `reachmap` program.

fn main() -> std::process::ExitCode {
    reachmap_report::cli::main(std::env::args_os()).into()
}
