//! The `shardpath` command.

use std::process::ExitCode;

mod cli;

#[global_allocator]
static ALLOCATOR: shardpath::platform::HugePageAllocator = shardpath::platform::HugePageAllocator;

fn main() -> ExitCode {
    shardpath::platform::install_signal_handlers();
    cli::main()
}
