//! The `kuzure` command.

fn main() -> std::process::ExitCode {
    kuzure_cli::run(std::env::args_os()).into()
}
