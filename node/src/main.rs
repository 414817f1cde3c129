//! The `mailda` command.

fn main() -> std::process::ExitCode {
    mailda::run_command_line()
}
