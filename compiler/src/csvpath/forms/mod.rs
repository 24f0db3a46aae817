//! The functions that steer evaluation or combine kernels, by family.

use shardpath_vm::functions::Example;

pub(super) use self::schemas::SCHEMAS;
use super::lower::{Answer, Call, Lowering};
use super::registry::Takes;

/// Declares a family of forms, and lists them in `FORMS`.
///
/// `#[form(..)]` sets fields of [`Form`]. The doc comment goes into the reference, and the example runs as a test.
macro_rules! forms {
    ($(
        $(#[doc = $doc:literal])*
        #[form($($field:ident = $value:expr),* $(,)?)]
        fn $name:ident($lowering:ident, $call:ident) $body:block
    )*) => {
        $(fn $name<'s>(
            $lowering: &mut $crate::csvpath::lower::Lowering<'s>,
            $call: $crate::csvpath::lower::Call<'s>,
        ) -> $crate::csvpath::lower::Answer $body)*

        pub(super) static FORMS: &[super::Form] = &[$(super::Form {
            $($field: $value,)*
            ..super::Form::new(&[stringify!($name)], concat!($($doc, "\n"),*), $name)
        }),*];
    };
}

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
mod headers;
mod logic;
mod patterns;
mod presence;
mod printing;
mod run;
mod schemas;
mod stacks;
mod statistics;
mod text;
mod tracking;
mod types;

pub(super) static FAMILIES: &[(&str, &[Form])] = &[
    ("Logic", logic::FORMS),
    ("Logic", presence::FORMS),
    ("Statistics", statistics::FORMS),
    ("Text", text::FORMS),
    ("Patterns", patterns::FORMS),
    ("Dates", dates::FORMS),
    ("The run", run::FORMS),
    ("Types and schemas", types::FORMS),
    ("Types and schemas", schemas::FORMS),
    ("Counting", counting::FORMS),
    ("Counting", tracking::FORMS),
    ("Duplicates", duplicates::FORMS),
    ("Duplicates", fingerprints::FORMS),
    ("Stacks and tables", stacks::FORMS),
    ("Headers and lines", editing::FORMS),
    ("Headers and lines", headers::FORMS),
    ("JSON and XML", documents::FORMS),
    ("Flow", flow::FORMS),
    ("Output and validity", printing::FORMS),
    ("Databases and files", databases::FORMS),
    ("Databases and files", files::FORMS),
    ("Output and validity", displays::FORMS),
];

/// A function that is lowered by code of its own.
#[derive(Debug)]
pub(crate) struct Form {
    /// Its name, which is that of its code unless it is given, and its aliases.
    pub(crate) names: &'static [&'static str],
    pub(crate) doc: &'static str,
    pub(crate) example: Example,
    pub(crate) takes: &'static [Takes],
    /// Whether it is a side effect, which happens only when the call is asked for its vote.
    pub(crate) acts_on_vote: bool,
    /// Whether it sees to `notnone` itself.
    pub(crate) own_notnone: bool,
    /// It may be called again for one call: for other rows, or for none.
    pub(crate) lower: for<'s> fn(&mut Lowering<'s>, Call<'s>) -> Answer,
}

impl Form {
    const fn new(
        names: &'static [&'static str],
        doc: &'static str,
        lower: for<'s> fn(&mut Lowering<'s>, Call<'s>) -> Answer,
    ) -> Self {
        Self { names, doc, example: Example("", "", ""), takes: &[], acts_on_vote: false, own_notnone: false, lower }
    }
}
