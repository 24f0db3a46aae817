//! The extension module of the Python package. It converts arguments and results, and holds no engine logic.

mod caller;
mod cluster;
mod cluster_client;
mod cluster_drafts;
mod cluster_files;
mod csvpath;
mod data;
mod faults;
mod frames;
mod fsspec;
mod group_run;
mod lines;
mod project;
mod rules;
mod run;
mod settings;
mod streams;
mod values;

use std::ffi::OsString;
use std::io::{self, Write};

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: shardpath_platform::Allocator = shardpath_platform::ALLOCATOR;

/// Runs a command line as the `shardpath` program does, signals included, and gives its exit status.
#[pyfunction]
fn main(py: Python, words: Vec<OsString>) -> u8 {
    shardpath_platform::install_signal_handlers();
    let status = py.detach(|| shardpath::main(words));
    // The runtime of a Rust program would do so when it ends.
    _ = io::stdout().flush();
    status
}

/// The text with its control characters spelt out, so that they do not act on a terminal.
#[pyfunction]
fn printable(text: &str) -> String {
    shardpath_scalar::text::printable(text).into_owned()
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    // A panic is told by an exception. The hook is this module's own, as is its copy of the standard library.
    std::panic::set_hook(Box::new(|_| ()));
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(run::run, module)?)?;
    module.add_function(wrap_pyfunction!(run::run_tests, module)?)?;
    module.add_function(wrap_pyfunction!(cluster_files::looked_up, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::load_lookups, module)?)?;
    module.add_function(wrap_pyfunction!(printable, module)?)?;
    module.add_function(wrap_pyfunction!(lines::add_rows, module)?)?;
    module.add_function(wrap_pyfunction!(csvpath::run_csvpath, module)?)?;
    module.add_function(wrap_pyfunction!(csvpath::headers, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::run_whole, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::publish, module)?)?;
    module.add_function(wrap_pyfunction!(cluster_client::describe, module)?)?;
    module.add_function(wrap_pyfunction!(cluster_files::find_files, module)?)?;
    module.add_function(wrap_pyfunction!(cluster_files::check_outputs, module)?)?;
    module.add_function(wrap_pyfunction!(cluster_files::format_of_lines, module)?)?;
    module.add_function(wrap_pyfunction!(cluster_client::programs_run, module)?)?;
    module.add_function(wrap_pyfunction!(cluster_files::version_of, module)?)?;
    module.add_function(wrap_pyfunction!(cluster_files::is_unchanged, module)?)?;
    module.add_function(wrap_pyfunction!(cluster_files::create_draft_folder, module)?)?;
    module.add_function(wrap_pyfunction!(cluster_files::remove_draft_folder, module)?)?;
    module.add_function(wrap_pyfunction!(cluster_files::publish_draft, module)?)?;
    module.add_class::<cluster::Ranges>()?;
    module.add_class::<cluster_client::ClusterCommand>()?;
    module.add_function(wrap_pyfunction!(group_run::run_group, module)?)?;
    module.add_class::<project::Project>()?;
    module.add_class::<project::Record>()?;
    module.add_class::<project::RecordedLines>()?;
    module.add_class::<csvpath::Walk>()?;
    module.add_class::<frames::ArrowTable>()?;
    module.add_class::<rules::Rules>()?;
    module.add_class::<streams::Spool>()?;
    Ok(())
}
