//! The `shardpath` command.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: shardpath::Allocator = shardpath::ALLOCATOR;

fn main() -> ExitCode {
    shardpath_platform::keep_freed_memory();
    shardpath_platform::install_signal_handlers();
    shardpath::main(std::env::args_os().collect()).into()
}
