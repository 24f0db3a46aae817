//! The named functions, by family, and what is declared about each.
//!
//! A function whose call is one kernel is declared here, once, with `functions!`. One that steers evaluation or
//! combines kernels is declared in the compiler, and only its kernels are here.

use crate::Kernel;

/// Declares a family of functions, and lists them in `FUNCTIONS`.
///
/// `#[function(..)]` sets fields of [`Function`], and the rest is as for `kernel!`. The doc comment goes into the
/// reference, and the example runs as a test.
macro_rules! functions {
    ($(
        $(#[doc = $doc:literal])*
        #[function($($field:ident = $value:expr),* $(,)?)]
        $(#[merge($merge:expr)])?
        $(#[fast_path($fast_path:expr)])?
        fn $name:ident $parameters:tt -> $result:ty $body:block
    )*) => {
        kernel! { $($(#[doc = $doc])* $(#[merge($merge)])? $(#[fast_path($fast_path)])? pub fn $name $parameters -> $result $body)* }

        pub(super) static FUNCTIONS: &[$crate::functions::Function] = &[$($crate::functions::Function {
            $($field: $value,)*
            ..$crate::functions::Function::new(&[stringify!($name)], concat!($($doc, "\n"),*), &$name::KERNEL)
        }),*];
    };
}

pub mod arithmetic;
pub mod comparison;
pub mod counting;
pub mod databases;
pub mod dates;
pub mod documents;
pub mod duplicates;
pub mod editing;
pub mod files;
pub mod fingerprints;
pub mod formatting;
pub mod headers;
pub mod logic;
pub mod membership;
pub mod patterns;
pub mod printing;
pub mod randomness;
mod ranks;
pub mod run;
pub mod stacks;
pub mod statistics;
pub mod text;
pub mod totals;
pub mod tracking;
pub mod types;

/// The functions that are declared here, under the titles of their families.
pub static FAMILIES: &[(&str, &[Function])] = &[
    ("Logic", logic::FUNCTIONS),
    ("Comparison", comparison::FUNCTIONS),
    ("Numbers", arithmetic::FUNCTIONS),
    ("Numbers", randomness::FUNCTIONS),
    ("Statistics", totals::FUNCTIONS),
    ("Statistics", statistics::FUNCTIONS),
    ("Text", text::FUNCTIONS),
    ("Text", formatting::FUNCTIONS),
    ("Dates", dates::FUNCTIONS),
    ("The run", run::FUNCTIONS),
    ("Types and schemas", types::FUNCTIONS),
    ("Counting", counting::FUNCTIONS),
    ("Headers and lines", headers::FUNCTIONS),
];

/// A function whose call is one kernel.
#[derive(Debug)]
pub struct Function {
    /// Its name, which is that of the kernel unless it is given, and its aliases.
    pub names: &'static [&'static str],
    /// What it does, in Markdown.
    pub doc: &'static str,
    /// A use of it.
    pub example: Example,
    /// What may be written for each argument. The last entry holds for all further ones.
    pub accepts: &'static [Kinds],
    /// Its vote.
    pub vote: Vote,
    /// Which variable its kernel is lent, if it takes one.
    pub variable: Naming,
    /// Whether it is a side effect, which happens only when the call is asked for its vote.
    pub acts_on_vote: bool,
    /// The kernel `g` that makes one argument of all but the first: `f(a, b, c)` is `f(a, g(b, c))`.
    pub gathers: Option<&'static Kernel>,
    /// What it compares its arguments for, if anything.
    pub compares: Option<Comparison>,
    /// Whether a fault of the kind `range` ends its component on that line.
    pub breaks_off: bool,
    /// Its code.
    pub kernel: &'static Kernel,
}

impl Function {
    const fn new(names: &'static [&'static str], doc: &'static str, kernel: &'static Kernel) -> Self {
        Self {
            names,
            doc,
            example: Example("", "", ""),
            accepts: &[Kinds::VALUE],
            vote: Vote::Neutral,
            variable: Naming::Private,
            acts_on_vote: false,
            gathers: None,
            compares: None,
            breaks_off: false,
            kernel,
        }
    }
}

/// A csvpath, its data, and what it gives: the collected lines, then printouts as `> text` and errors as `! line N`,
/// then variables as `@name = value`.
#[derive(Debug, Clone, Copy)]
pub struct Example(pub &'static str, pub &'static str, pub &'static str);

impl Example {
    /// The names and texts of its files, of which the first is the data. The data is CSV unless it is written as one
    /// or more files, each under a line such as `==> order.json <==`.
    pub fn files(&self) -> Vec<(&'static str, &'static str)> {
        match self.1.strip_prefix("==> ") {
            Some(files) => files.split("\n==> ").filter_map(|file| file.split_once(" <==\n")).collect(),
            None => vec![("data.csv", self.1)],
        }
    }
}

/// What a function asks about values of any kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    /// Whether they are equal.
    Equality,
    /// How they are ordered. That is an error for some kinds, unless the line is filtered out.
    Order,
}

/// How a call votes.
#[derive(Debug, Clone, Copy)]
pub enum Vote {
    /// So that it decides nothing: yes where all votes must be yes, and no where one is enough.
    Neutral,
    /// Always yes, or always no.
    Always(bool),
    /// Yes where its value is `True`.
    Value,
    /// As this kernel says of its value.
    Test(&'static Kernel),
}

/// Which variable a function keeps its state in. The label is the call's name qualifier.
#[derive(Debug, Clone, Copy)]
pub enum Naming {
    /// One of the call's own, which rules cannot see.
    Private,
    /// The one that the label names, or else one of the call's own.
    Label,
    /// The one that the label names, or else this one.
    LabelOr(&'static str),
    /// The one that the first argument names. The kernel has no parameter for that argument.
    Argument,
}

/// What may be written as an argument.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    /// A string, a number or a regular expression.
    pub const LITERAL: Self = Self(1);
    /// `#name`
    pub const HEADER: Self = Self(2);
    /// `@name`
    pub const VARIABLE: Self = Self(4);
    /// A call.
    pub const FUNCTION: Self = Self(8);
    /// `$group.variables.name`
    pub const REFERENCE: Self = Self(16);
    /// `a == b`
    pub const EQUALITY: Self = Self(32);
    /// A header, a variable, a call or a reference.
    pub const COMPUTED: Self = Self::HEADER.or(Self::VARIABLE).or(Self::FUNCTION).or(Self::REFERENCE);
    /// Anything but an equality.
    pub const VALUE: Self = Self::COMPUTED.or(Self::LITERAL);
    /// A call or an equality.
    pub const CONDITION: Self = Self::FUNCTION.or(Self::EQUALITY);
    /// Anything.
    pub const ANY: Self = Self::VALUE.or(Self::EQUALITY);

    /// The kinds of both.
    #[must_use]
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// These kinds without the others.
    #[must_use]
    pub const fn but(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether all of `other` is among these.
    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}
