//! The syntax tree of a CSV Schema.

pub use shardpath_vm::host::Algorithm;

pub use crate::diagnostic::Span;

/// A whole schema. `@quoted` has no field, because it changes nothing.
///
/// What is said here of numbers, orders and indexes holds for a schema without mistakes.
#[derive(Debug, Clone, Default)]
pub struct Schema {
    /// The declared version. The schema uses nothing newer.
    pub version: SchemaVersion,
    /// `@separator`, which may be any character but a double quote or a line end. Without it, a comma.
    pub separator: Option<(char, Span)>,
    /// The place of `@totalColumns`. Its number equals the number of columns.
    pub total_columns: Option<Span>,
    /// `@permitEmpty`: a file without data rows is valid.
    pub permit_empty: bool,
    /// `@noHeader`: the first row is data.
    pub no_header: bool,
    /// `@ignoreColumnNameCase`: the header is compared in lower case.
    pub ignore_column_name_case: bool,
    /// The columns in the order of the file. There is at least one, and their names differ.
    pub columns: Vec<ColumnDefinition>,
}

/// A version of the language.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SchemaVersion {
    /// `version 1.0`
    V1_0,
    /// `version 1.1`
    V1_1,
    /// `version 1.2`
    #[default]
    V1_2,
}

/// `name: rule directives`
#[derive(Debug, Clone, Default)]
pub struct ColumnDefinition {
    /// From the name through the last directive.
    pub span: Span,
    /// The name, without quotes.
    pub name: Literal,
    /// The expressions that stand side by side. Each is evaluated, and each must hold. There may be none.
    pub rule: Vec<Expr>,
    /// `@optional`: the rule is skipped for a blank cell.
    pub optional: bool,
    /// `@matchIsFalse`: it is an error for the whole rule to hold.
    pub match_is_false: bool,
    /// `@ignoreCase`: comparisons of text ignore letter case.
    pub ignore_case: bool,
    /// `@warning`: failures leave the file valid.
    pub warning: bool,
    /// Whether its definition has a mistake, so that its rule may lack parts.
    pub is_broken: bool,
}

/// Text as the schema gives it.
#[derive(Debug, Clone, Default)]
pub struct Literal {
    /// The text, without quotes.
    pub text: String,
    /// The place of exactly that text.
    pub span: Span,
}

/// `$name`
#[derive(Debug, Clone)]
pub struct ColumnRef {
    /// The column's index in [`Schema::columns`].
    pub index: usize,
    /// Its place, with the `$`.
    pub span: Span,
}

/// Something that holds or fails for a cell.
#[derive(Debug, Clone)]
pub struct Expr {
    /// Its place, which is also the text that a failure quotes.
    pub span: Span,
    /// What it is.
    pub kind: ExprKind,
}

/// The kinds of [`Expr`].
///
/// `and` and `or` group to the right, and a run of one of them is one node: `a and b and c or d` is
/// `And([a, b, Or([c, d])])`.
#[derive(Debug, Clone)]
pub enum ExprKind {
    /// A check of this column's cell, or after `$other/` of that column's.
    Check(Option<ColumnRef>, Box<ColumnCheck>),
    /// Two or more, evaluated until one fails.
    And(Vec<Expr>),
    /// Two or more, evaluated until one holds.
    Or(Vec<Expr>),
    /// One or more in parentheses. Each is evaluated, and each must hold.
    Group(Vec<Expr>),
    /// `switch(arms, otherwise)`, or `if(test, then, otherwise)`, which is a switch of one arm.
    Switch {
        /// One or more. The first whose test holds is taken.
        arms: Vec<Arm>,
        /// What must hold if no arm is taken. It may be empty.
        otherwise: Vec<Expr>,
    },
    /// A check that cannot be read, or the empty place of a missing one. Only a broken column has any.
    Invalid,
}

/// A branch of `if` or `switch`.
#[derive(Debug, Clone)]
pub struct Arm {
    /// Chooses the arm. Its failure is never an error.
    pub test: Expr,
    /// One or more. Each is evaluated, and each must hold.
    pub then: Vec<Expr>,
}

/// A test of one cell.
#[derive(Debug, Clone)]
pub enum ColumnCheck {
    /// `is(text)`
    Is(TextArgument),
    /// `not(text)`
    Not(TextArgument),
    /// `any(text, ...)`, with one or more.
    Any(Vec<TextArgument>),
    /// `in(text)`: the cell is a substring of the argument.
    In(TextArgument),
    /// `starts(text)`
    Starts(TextArgument),
    /// `ends(text)`
    Ends(TextArgument),
    /// `empty`
    Empty,
    /// `notEmpty`
    NotEmpty,
    /// `regex("pattern")`, in Java's dialect, not yet compiled.
    Regex(Literal),
    /// `length(min, max)`, in order, with None for `*`. `length(n)` sets both.
    Length(Option<u64>, Option<u64>),
    /// `range(min, max)`, in order, with None for `*`. There is at least one, of the form `-?[0-9]+(\.[0-9]+)?`.
    Range(Option<Literal>, Option<Literal>),
    /// `positiveInteger`
    PositiveInteger,
    /// `upperCase`
    UpperCase,
    /// `lowerCase`
    LowerCase,
    /// `uuid4`
    Uuid4,
    /// `uri`
    Uri,
    /// `unique`, or `unique($a, ...)`, whose key is this cell and the named ones.
    Unique(Vec<ColumnRef>),
    /// `identical`
    Identical,
    /// `xDate` and its kin.
    Moment(DateForm, Option<DateBounds>),
    /// `partUkDate`
    PartUkDate,
    /// `date(year, month, day)`, with bounds in the form of `xDate`.
    Date([TextArgument; 3], Option<DateBounds>),
    /// `partDate(year, month, day)`
    PartDate([TextArgument; 3]),
    /// `fileExists`, or `fileExists(base)`.
    FileExists(Option<TextArgument>),
    /// `checksum(file(...), "algorithm")`
    Checksum(File, Algorithm),
    /// `fileCount(file(...))`
    FileCount(File),
    /// `integrityCheck(base, top, mode)`
    Integrity {
        /// What the cell's path is joined to.
        base: Option<TextArgument>,
        /// The name of the folder that is searched. Without it, `content`.
        top: Option<TextArgument>,
        /// `"includeFolder"`: folders must be listed too.
        include_folders: bool,
    },
}

/// How a date or a time is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateForm {
    /// `xDate`
    XDate,
    /// `xTime`
    XTime,
    /// `xDateTime`
    XDateTime,
    /// `xDateTimeTz`
    XDateTimeTz,
    /// `ukDate`
    UkDate,
}

/// `from, to`, both included. They are as written: neither their form nor their order has been checked.
#[derive(Debug, Clone)]
pub struct DateBounds {
    /// The earliest value.
    pub from: Literal,
    /// The latest value.
    pub to: Literal,
}

/// `file(name)` or `file(base, name)`
#[derive(Debug, Clone)]
pub struct File {
    /// From `file` through its `)`.
    pub span: Span,
    /// The folder that the name is joined to.
    pub base: Option<TextArgument>,
    /// The path, which may hold wildcards.
    pub name: TextArgument,
}

/// An argument that gives text for a row.
#[derive(Debug, Clone)]
pub struct TextArgument {
    /// Its place, with its quotes if it has any.
    pub span: Span,
    /// What it is.
    pub kind: TextKind,
}

/// The kinds of [`TextArgument`].
#[derive(Debug, Clone)]
pub enum TextKind {
    /// A string, without its quotes.
    Literal(String),
    /// The cell of the column with this index in [`Schema::columns`].
    Column(usize),
    /// `concat(text, ...)`, with one or more.
    Concat(Vec<TextArgument>),
    /// `noExt(text)`
    NoExt(Box<TextArgument>),
    /// `uriDecode(text)`, or `uriDecode(text, charset)`.
    UriDecode(Box<TextArgument>, Option<Box<TextArgument>>),
}
