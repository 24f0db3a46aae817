//! Medians and deviations as Python's `statistics` gives them: exact until one last rounding.

mod deviation;
mod estimate;
mod median;

pub use deviation::Moments;
pub use estimate::Estimate;
pub use median::RunningMedian;

#[cfg(test)]
mod tests;
