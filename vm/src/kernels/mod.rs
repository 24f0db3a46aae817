//! The kernels that front ends build their languages from. Named functions are in [`functions`](crate::functions).

pub mod cells;
pub mod convert;
pub mod position;
pub mod select;
pub mod values;
pub mod variables;
