//! The syntax tree of a csvpath.

use std::ops::RangeInclusive;

use num_bigint::BigInt;
use shardpath_scalar::notation::Conventions;
use shardpath_scalar::tolerance::Tolerance;

use crate::FileSettings;
pub use crate::diagnostic::Span;

/// One csvpath of a rules file. Of a broken one, the parts that cannot be read are empty.
#[derive(Debug, Clone, Default)]
pub struct CsvPath {
    /// The whole text, outer comments included.
    pub span: Span,
    /// The fields of the outer comments, in order, with `original_comment`.
    pub metadata: Vec<(String, String)>,
    /// The key of each field, with its place.
    pub keys: Vec<(String, Span)>,
    /// The value of the `id` or `name` field.
    pub identity: Option<String>,
    /// That value as it is written, if another csvpath of the file has it too, so that `identity` has gained a number.
    pub repeated_identity: Option<String>,
    /// The settings that the metadata makes.
    pub modes: Modes,
    /// The data file that the root names, without its `$`. It may be empty.
    pub root: String,
    /// The scanned lines, sorted and merged. An open scan ends at `u64::MAX`.
    pub scan: Vec<RangeInclusive<u64>>,
    /// From the `$` to the bracket that closes the scan.
    pub scan_span: Span,
    /// The match part with its brackets.
    pub match_span: Span,
    /// The match part.
    pub components: Vec<Component>,
}

/// The modes that change how a csvpath runs.
#[derive(Debug, Clone, Default)]
pub struct Modes {
    /// `logic-mode: OR`
    pub or: bool,
    /// `return-mode: no-matches`
    pub no_matches: bool,
    /// `run-mode: no-run`
    pub no_run: bool,
    /// `unmatched-mode: keep`
    pub keep_unmatched: bool,
    /// `print-mode: no-default`
    pub no_default_printer: bool,
    /// `print-mode: separate`
    pub separate_printouts: bool,
    /// `source-mode: preceding`
    pub preceding: bool,
    /// The words of `files-mode`.
    pub files: Vec<String>,
    /// `transfer-mode`
    pub transfers: Vec<Transfer>,
    /// `validation-mode`
    pub on_error: OnError,
    /// `use-delimiter`
    pub delimiter: Option<u8>,
    /// `use-quotechar`
    pub quote: Option<u8>,
    /// `use-encoding`, `use-sheet`, `use-skip-lines` and `use-skip-footer`
    pub file: FileSettings,
    /// `use-decimal-mark`, `use-date-order` and `use-missing`
    pub conventions: Conventions,
    /// `match-mode: require`
    pub require_match: bool,
    /// `use-tolerance`
    pub tolerance: Option<Tolerance>,
}

/// `source > variable`: a result's file is copied to the path that a variable holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Transfer {
    /// The kind or the name of the file.
    pub source: String,
    /// The variable that holds the path.
    pub variable: String,
    /// Whether a `+` follows, so that the file is added to the end of its target.
    pub append: bool,
}

/// What an error does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OnError {
    /// A built-in error ends the run at once.
    pub raise: bool,
    /// It acts as `stop()`.
    pub stop: bool,
    /// It makes the file invalid.
    pub fail: bool,
    /// Its component keeps its vote.
    pub keep_vote: bool,
    /// It goes into the report.
    pub collect: bool,
    /// It goes to the terminal.
    pub print: bool,
}

impl Default for OnError {
    fn default() -> Self {
        Self { raise: false, stop: false, fail: true, keep_vote: false, collect: true, print: true }
    }
}

/// A top-level rule: `action`, or `condition -> action`.
#[derive(Debug, Clone)]
pub struct Component {
    /// Its place in the rules file.
    pub span: Span,
    /// What stands left of `->`.
    pub condition: Option<Expr>,
    /// What stands right of `->`, or the whole component.
    pub action: Expr,
    /// The stretch that a mistake of syntax leaves in doubt, unless it is sound.
    pub damage: Option<Span>,
}

/// Anything that has a value or a vote.
#[derive(Debug, Clone)]
pub struct Expr {
    /// Its place in the rules file.
    pub span: Span,
    /// What it is.
    pub kind: ExprKind,
}

/// The kinds of [`Expr`].
#[derive(Debug, Clone)]
pub enum ExprKind {
    /// A literal.
    Term(Term),
    /// `#name`, `#"a name"` or `#3`.
    Header(Name),
    /// `@name`. Its label is the tracking key.
    Variable(Name),
    /// `name(arguments)`. Its label is the name qualifier.
    Call(Name, Vec<Expr>),
    /// `$group.variables.x`: the dotted words after the `$`.
    Reference(Vec<String>),
    /// `left == right`
    Equality(Box<Expr>, Box<Expr>),
    /// `@name = right`. Only ever the action of a component.
    Assignment(Name, Box<Expr>),
    /// Text that is no operand, such as half a name, or the empty place of a missing one. Only broken text has any.
    Invalid,
}

/// A literal.
#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    /// A string, without its quotes.
    Text(String),
    /// A regular expression, with its slashes.
    Regex(String),
    /// A number without a point.
    Int(BigInt),
    /// A number with a point.
    Float(f64),
}

/// The name of a header, variable or function, with the dotted words after it.
#[derive(Debug, Clone)]
pub struct Name {
    /// The name alone, without `#`, `@` or quotes.
    pub text: String,
    /// The place of the name alone.
    pub span: Span,
    /// The known qualifiers among the dotted words.
    pub qualifiers: Vec<Qualifier>,
    /// The other dotted words. The first is the label.
    pub words: Vec<(String, Span)>,
}

impl Name {
    /// Whether the qualifier is present.
    pub fn has(&self, qualifier: Qualifier) -> bool {
        self.qualifiers.contains(&qualifier)
    }

    /// A function's name qualifier, or a variable's tracking key.
    pub fn label(&self) -> Option<&str> {
        self.words.first().map(|(word, _)| word.as_str())
    }
}

/// A dotted word with a meaning of its own. Each is spelt as its name in lower case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the manual explains the qualifiers")]
pub enum Qualifier {
    OnMatch,
    OnChange,
    AsBool,
    NoContrib,
    Latch,
    Increase,
    Decrease,
    NotNone,
    SkipNone,
    Distinct,
    Once,
    Weak,
    Strict,
    Renew,
    Tmp,
}

impl Qualifier {
    /// Every qualifier, with its spelling.
    pub const ALL: [(&'static str, Self); 15] = [
        ("onmatch", Self::OnMatch),
        ("onchange", Self::OnChange),
        ("asbool", Self::AsBool),
        ("nocontrib", Self::NoContrib),
        ("latch", Self::Latch),
        ("increase", Self::Increase),
        ("decrease", Self::Decrease),
        ("notnone", Self::NotNone),
        ("skipnone", Self::SkipNone),
        ("distinct", Self::Distinct),
        ("once", Self::Once),
        ("weak", Self::Weak),
        ("strict", Self::Strict),
        ("renew", Self::Renew),
        ("tmp", Self::Tmp),
    ];
}

/// A part of the text of `print()` or `error()`.
#[derive(Debug, Clone, PartialEq)]
pub enum TemplatePiece {
    /// Text that prints as it stands.
    Text(String),
    /// `$.variables.name.key` and its kin.
    Reference {
        /// The word between `$` and the first dot, which names another run. It is empty for this one.
        root: String,
        /// Where the name is looked up.
        scope: Scope,
        /// The first name, without quotes.
        name: String,
        /// The second name, without quotes.
        key: Option<String>,
    },
    /// A `$.` that starts no reference, with the reason. Printing it is an error on that line.
    Broken(String),
}

/// Where a print reference looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// `$.headers`
    Headers,
    /// `$.variables`
    Variables,
    /// `$.metadata`
    Metadata,
    /// `$.csvpath`
    Runtime,
}
