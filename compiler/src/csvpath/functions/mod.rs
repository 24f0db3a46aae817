//! Every function of the language, by family.

pub(super) use self::schemas::{SCHEMAS, type_of};
use super::registry::Function;

/// Declares the functions of a file, and lists them in `FUNCTIONS`.
///
/// `#![family = ".."]` is their heading in the reference, and each doc comment is an entry there. `#[function(..)]` sets
/// fields of [`Function`]. Aliases follow the name, as in `fn gt | fn above`. Then comes one of two bodies:
///
/// - `= family::kernel;` if a call is that one kernel, whose parameters then give the signature;
/// - `(cx, call) { .. }` if it steers evaluation or combines kernels. This code lowers the call.
macro_rules! functions {
    (#![family = $family:literal] $(
        $(#[doc = $doc:literal])*
        #[function($($field:ident = $value:expr),* $(,)?)]
        $(fn $name:ident)|+ $(= $($kernel:ident)::+;)? $(($lowering:ident, $call:ident) $body:block)?
    )*) => {
        pub(super) static FUNCTIONS: &[super::Function] = &[$(super::Function {
            $($field: $value,)*
            ..super::Function::new(
                $family,
                &[$(stringify!($name)),+],
                concat!($($doc, "\n"),*),
                $($crate::csvpath::registry::Implementation::Kernel(&$($kernel)::+::KERNEL))?
                $($crate::csvpath::registry::Implementation::Lowered(|$lowering, $call| $body))?
            )
        }),*];
    };
}

mod arithmetic;
mod comparison;
mod counting;
mod databases;
mod dates;
mod displays;
mod documents;
mod duplicates;
mod editing;
pub(super) mod files;
mod fingerprints;
mod flow;
mod formatting;
mod headers;
mod logic;
mod lookups;
mod patterns;
mod presence;
mod printing;
mod randomness;
mod run;
mod schemas;
mod stacks;
mod statistics;
mod text;
mod totals;
mod tracking;
mod types;

pub(super) static FAMILIES: &[&[Function]] = &[
    logic::FUNCTIONS,
    presence::FUNCTIONS,
    comparison::FUNCTIONS,
    arithmetic::FUNCTIONS,
    randomness::FUNCTIONS,
    totals::FUNCTIONS,
    statistics::FUNCTIONS,
    text::FUNCTIONS,
    formatting::FUNCTIONS,
    patterns::FUNCTIONS,
    dates::FUNCTIONS,
    run::FUNCTIONS,
    types::FUNCTIONS,
    schemas::FUNCTIONS,
    counting::FUNCTIONS,
    tracking::FUNCTIONS,
    duplicates::FUNCTIONS,
    fingerprints::FUNCTIONS,
    stacks::FUNCTIONS,
    editing::FUNCTIONS,
    headers::FUNCTIONS,
    documents::FUNCTIONS,
    flow::FUNCTIONS,
    printing::FUNCTIONS,
    lookups::FUNCTIONS,
    databases::FUNCTIONS,
    files::FUNCTIONS,
    displays::FUNCTIONS,
];
