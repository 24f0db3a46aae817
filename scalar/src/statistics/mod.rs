//! Means, medians and deviations as Python's `statistics` gives them: exact until one last rounding.

mod binary;
mod deviation;
mod estimate;
mod mean;
mod median;

pub use deviation::Moments;
pub use estimate::Estimate;
pub use mean::ExactSum;
pub use median::RunningMedian;

#[cfg(test)]
mod tests;
