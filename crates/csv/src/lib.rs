//! Finds the records and cells of delimited text, and shards it at record boundaries. It knows nothing of rules.

mod batches;
mod dialect;
pub mod index;
mod source;
pub mod split;

pub use self::batches::{BatchRows, Batches};
pub use self::dialect::Dialect;
pub use self::source::{Source, Stored};
