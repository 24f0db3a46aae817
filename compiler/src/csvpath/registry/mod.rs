//! What is declared about a function, and finding one by its name. The declarations are in `functions/`.

mod arguments;

use std::collections::HashMap;
use std::sync::LazyLock;

use shardpath_vm::{Kernel, Role};

pub(crate) use self::arguments::Timing;
pub use self::arguments::{Arity, Kinds, Takes};
use super::functions::FAMILIES;
use super::lower::{Call, Evaluation, Lowering};

/// A function of the language.
#[derive(Debug)]
pub struct Function {
    /// The title of its family.
    pub family: &'static str,
    /// Its name and its aliases.
    pub names: &'static [&'static str],
    /// What it does, in Markdown.
    pub doc: &'static str,
    /// A use of it, which runs as a test.
    pub example: Example,
    pub(crate) implementation: Implementation,
    /// Whether it is a side effect, which happens only when the call is asked for its vote.
    pub(crate) acts_on_vote: bool,
    pub(crate) gives: Gives,

    // Only for a function that is lowered by code of its own:
    pub(crate) takes: &'static [Takes],
    /// Whether it sees to `notnone` itself.
    pub(crate) own_notnone: bool,

    // Only for a function that is one kernel:
    /// What may be written for each argument. The last entry holds for all further ones.
    pub(crate) accepts: &'static [Kinds],
    pub(crate) vote: Vote,
    /// Which variable its kernel is lent, if it takes one.
    pub(crate) variable: Naming,
    /// The kernel `g` that makes one argument of all but the first: `f(a, b, c)` is `f(a, g(b, c))`.
    pub(crate) gathers: Option<&'static Kernel>,
    /// What it compares its arguments for, if anything.
    pub(crate) compares: Option<ComparisonKind>,
    /// Whether a fault of the kind `range` ends its component on that line.
    pub(crate) breaks_off: bool,
}

/// What a call comes to.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Implementation {
    Kernel(&'static Kernel),
    /// It may be called again for one call: for other rows, or for none.
    Lowered(for<'s> fn(&mut Lowering<'s>, Call<'s>) -> Evaluation),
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
pub(crate) enum ComparisonKind {
    /// Whether they are equal.
    Equality,
    /// How they are ordered. That is an error for some kinds, unless the line is filtered out.
    Order,
}

/// What a call's value is unless it is blank, which gives its type to a column that an edit puts it in.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Gives {
    Integer,
    Float,
    Truth,
    /// A time with an offset.
    Instant,
    /// A value of the type that the function is.
    Parsed,
    /// What its first argument is.
    Argument,
    Nothing,
    /// A truth if its kernel says so. All else is written as text.
    Other,
}

/// How a call votes.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Vote {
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
pub(crate) enum Naming {
    /// One of the call's own, which rules cannot see.
    Private,
    /// The one that the label names, or else this one.
    LabelOr(&'static str),
}

impl Function {
    pub(super) const fn new(
        family: &'static str,
        names: &'static [&'static str],
        doc: &'static str,
        implementation: Implementation,
    ) -> Self {
        Self {
            family,
            names,
            doc,
            example: Example("", "", ""),
            implementation,
            acts_on_vote: false,
            gives: Gives::Other,
            takes: &[],
            own_notnone: false,
            accepts: &[Kinds::VALUE],
            vote: Vote::Neutral,
            variable: Naming::Private,
            gathers: None,
            compares: None,
            breaks_off: false,
        }
    }

    /// Its places, in order.
    pub fn takes(&self) -> Vec<Takes> {
        let Implementation::Kernel(kernel) = self.implementation else { return self.takes.to_vec() };
        let params = (kernel.params)().into_iter().filter_map(|param| match param.role {
            Role::Argument => Some((param.name, Arity::One)),
            Role::Optional => Some((param.name, Arity::Optional)),
            Role::Rest => Some((param.name, Arity::Any)),
            _ => None,
        });
        let places = params.chain(self.gathers.map(|_| ("more", Arity::Any)));
        let kinds = |place: usize| self.accepts[place.min(self.accepts.len() - 1)];
        places.enumerate().map(|(place, (name, count))| Takes { count, ..Takes::one(name, kinds(place)) }).collect()
    }

    /// How it is called, such as `round(value, [places])`.
    pub fn signature(&self, name: &str) -> String {
        let places = self.takes().into_iter().map(|takes| match takes.count {
            Arity::One => takes.name.to_owned(),
            Arity::Optional => format!("[{}]", takes.name),
            Arity::Any => format!("{}...", takes.name),
        });
        format!("{name}({})", places.collect::<Vec<_>>().join(", "))
    }
}

/// All functions. Those of one kernel are the plainest, so they lead in the reference and among suggestions.
pub fn entries() -> impl Iterator<Item = &'static Function> {
    let all = FAMILIES.iter().copied().flatten();
    let is_kernel = |function: &&Function| matches!(function.implementation, Implementation::Kernel(_));
    all.clone().filter(is_kernel).chain(all.filter(move |function| !is_kernel(function)))
}

/// The function of this name.
pub fn find(name: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<HashMap<&str, &Function>> = LazyLock::new(|| {
        entries().flat_map(|function| function.names.iter().map(move |&name| (name, function))).collect()
    });
    BY_NAME.get(name).copied()
}
