//! The `shardpath` command.

use std::process::ExitCode;

mod cli;

fn main() -> ExitCode {
    shardpath::platform::install_signal_handlers();
    cli::main()
}
