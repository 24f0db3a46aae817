//! The extension module of the Python package. It converts arguments and results, and holds no engine logic.

mod caller;
mod data;
mod faults;
mod rules;
mod run;
mod streams;

use std::ffi::OsString;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: shardpath::platform::HugePageAllocator = shardpath::platform::HugePageAllocator;

/// Runs a command line as the `shardpath` program does, signals included, and gives its exit status.
#[pyfunction]
fn main(py: Python, words: Vec<OsString>) -> u8 {
    shardpath::platform::install_signal_handlers();
    py.detach(|| shardpath::cli::main(words))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    // A panic is told by an exception. The hook is this module's own, as is its copy of the standard library.
    std::panic::set_hook(Box::new(|_| ()));
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(run::run, module)?)?;
    module.add_class::<rules::Rules>()?;
    module.add_class::<streams::Spool>()?;
    Ok(())
}
