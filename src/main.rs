//! The `shardpath` command.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: shardpath::platform::Allocator = shardpath::platform::ALLOCATOR;

fn main() -> ExitCode {
    shardpath::platform::keep_freed_memory();
    shardpath::platform::install_signal_handlers();
    shardpath::cli::main(std::env::args_os().collect()).into()
}
