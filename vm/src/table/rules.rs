//! What rules make of the columns of a table, in terms that every front end can use.

use std::sync::Arc;

use shardpath_scalar::typed::ColumnType;

use super::FieldSpelling;

/// The types that rules give columns, and their edits, in the order in which they happen.
///
/// A schema needs only a [`ColumnStep::Declare`] for each column that has a type.
#[derive(Debug, Clone, Default)]
pub struct ColumnRules {
    /// They are applied to the headers of the input.
    pub steps: Vec<ColumnStep>,
    /// Whether the rules take other lines for header rows.
    pub resets_headers: bool,
    /// Whether they give columns names that no step knows.
    pub computes_names: bool,
    /// Whether the lines that they return are those that do not match, and so may not have passed the types.
    pub returns_failures: bool,
}

/// One thing that rules do to columns. One about a column that the input lacks does nothing.
///
/// A `site` stands for the call, as in [`Program::edit_sites`](crate::Program::edit_sites). A step that is not taken
/// `always` is taken on some lines, and a table must hold the others too.
#[derive(Debug, Clone)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum ColumnStep {
    /// Says what the column holds from here on.
    Declare(ColumnRef, Declaration),
    /// Puts a value into the column.
    Replace { site: usize, column: ColumnRef, value: EditValue, always: bool },
    /// Adds a column at an index, or else at the end.
    Add { site: usize, name: String, index: Option<usize>, value: EditValue },
    /// Gives the column a name.
    Rename { site: usize, column: ColumnRef, name: String },
    /// Has only these columns written, in this order or, if it `drops` them, all others.
    Choose { columns: Vec<ColumnRef>, drops: bool, always: bool },
}

/// How rules name a column.
#[derive(Debug, Clone)]
pub enum ColumnRef {
    /// By its index. One below zero counts from the end.
    Index(i64),
    /// By its name, in any letter case, after so many others of that name.
    Name(String, usize),
    /// By these digits, which are its name if any column has that, and else its index.
    Digits(String),
}

/// A type, and how cells write its values.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "as their types say")]
pub struct Declaration {
    pub kind: ColumnType,
    pub spelling: Spelling,
}

impl Declaration {
    /// Text, which has no spelling.
    pub const TEXT: Self = Self::standard(ColumnType::Text);

    /// Values in their [standard](Spelling::Standard) spelling.
    pub const fn standard(kind: ColumnType) -> Self {
        Self { kind, spelling: Spelling::Standard }
    }
}

/// How cells write numbers, dates and times.
#[derive(Debug, Clone, PartialEq)]
pub enum Spelling {
    /// As people do, in the [notation](crate::Notation) of their column.
    Everyday,
    /// Numbers with a point, and dates and times by ISO 8601.
    Standard,
    /// By this `strptime` format.
    Format(String),
    /// As a field of a schema says.
    Field(Arc<FieldSpelling>),
}

/// What an edit puts into a cell.
#[derive(Debug, Clone)]
pub enum EditValue {
    /// Nothing, which suits any type.
    Blank,
    /// A cell of this column.
    Cell(ColumnRef),
    /// A value of this type, which may have been read from the cells of a column.
    Computed(Declaration, Option<ColumnRef>),
}
