//! The kernels that front ends build their languages from. Named functions are in [`functions`](crate::functions).

pub mod cells;
pub mod cleaning;
pub mod complaints;
pub mod conditions;
pub mod convert;
pub(crate) mod decimals;
pub mod disk;
pub mod keys;
pub mod notation;
pub(crate) mod plain;
pub mod position;
pub mod select;
pub mod texts;
pub mod values;
pub mod variables;
