//! Python's format specs, such as `>12,.2f`, and `str.format` templates that take one value.

mod float;
mod spec;
mod template;
mod write;

pub use spec::Spec;
pub use template::{Conversion, FormatPiece, FormatString};

/// The greatest width or precision of a spec.
const LARGEST_SIZE: usize = 10_000;

/// Why a spec or a template is wrong, or does not suit a value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    /// The spec does not follow the grammar.
    #[error("`{0}` is not a format spec: expected [[fill]align][sign][z][#][0][width][,|_][.precision][type]")]
    InvalidSpec(String),
    /// The width or the precision is beyond the limit.
    #[error("a format's width and precision can be at most {LARGEST_SIZE}")]
    TooLarge,
    /// The spec's type, or one of its options, is not for this kind of value.
    #[error("`{option}` in a format spec does not apply to {value}")]
    Unsuited {
        /// The character that selects the type or the option.
        option: char,
        /// The kind of value, in words.
        value: &'static str,
    },
    /// The number has no value of the kind that the spec's type asks for.
    #[error("the number is out of range for the format type `{0}`")]
    OutOfRange(char),
    /// A template has a brace that neither belongs to a field nor is doubled.
    #[error("the template has a `{0}` without a partner; double it to print it")]
    LoneBrace(char),
    /// A template's field asks for something other than the one value.
    #[error("`{{{0}}}` is not a field for the template's one value: write `{{}}` once, or `{{0}}` each time")]
    InvalidField(String),
}

#[cfg(test)]
mod tests;
