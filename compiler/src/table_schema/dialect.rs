//! From the dialect and the encoding of a resource to the way that its file is read.

use shardpath_scalar::text::encoding_named;

use crate::FileSettings;
use crate::descriptor::{Member, Node};
use crate::diagnostic::Diagnostic;

#[derive(Debug, Default)]
pub(super) struct Dialect {
    pub(super) delimiter: Option<u8>,
    pub(super) quote: Option<u8>,
    pub(super) file: FileSettings,
    pub(super) lacks_header: bool,
    pub(super) ignores_header_case: bool,
    pub(super) skips_initial_space: bool,
    pub(super) skips_blank_rows: bool,
    /// What a row of comment starts with.
    pub(super) comment: Option<String>,
    /// The rows of comment, from 1.
    pub(super) comment_rows: Vec<u64>,
    /// A cell that is a missing value in any column.
    pub(super) null: Option<String>,
}

impl Dialect {
    pub(super) fn parse(node: &Node) -> Result<Self, Diagnostic> {
        let mut dialect = Self::default();
        // Frictionless writes the keys of each format under its name.
        let nested = ["csv", "excel"].into_iter().filter_map(|format| node.get(format));
        let members =
            [node.object()?].into_iter().chain(nested).flat_map(|node| node.members().iter().map(move |it| (node, it)));
        members
            .filter(|(node, member)| node.stated(&member.key).is_some())
            .try_for_each(|(_, member)| dialect.set(member))?;
        if dialect.delimiter == Some(dialect.quote.unwrap_or(b'"')) {
            return Err(Diagnostic::error(
                "bad-argument",
                "the delimiter and the quote must differ",
                node.span.clone(),
            ));
        }
        Ok(dialect)
    }

    fn set(&mut self, Member { key, value, .. }: &Member) -> Result<(), Diagnostic> {
        let row = |node: &Node| {
            node.whole().ok().filter(|&row: &u64| row > 0).ok_or_else(|| node.expected("the number of a row, from 1"))
        };
        match key.as_str() {
            "delimiter" => self.delimiter = Some(character(value)?),
            "quoteChar" => self.quote = Some(character(value)?),
            "header" => self.lacks_header |= !value.truth()?,
            "headerRows" => match value.items()? {
                [] => self.lacks_header = true,
                [only] => self.file.skip_lines = Some(row(only)? - 1).filter(|&lines| lines > 0),
                _ => return Err(unsupported("a header of several rows", value)),
            },
            "caseSensitiveHeader" | "headerCase" => self.ignores_header_case = !value.truth()?,
            "skipInitialSpace" => self.skips_initial_space = value.truth()?,
            "skipBlankRows" => self.skips_blank_rows = value.truth()?,
            "commentChar" => self.comment = Some(value.text()?.to_owned()).filter(|start| !start.is_empty()),
            "commentRows" => self.comment_rows = value.items()?.iter().map(row).collect::<Result<_, _>>()?,
            "nullSequence" => self.null = Some(value.text()?.to_owned()),
            "sheetName" | "sheet" if value.as_text().is_some() => self.file.sheet = value.as_text().map(str::to_owned),
            "sheetNumber" | "sheet" if value.count()? != 1 => {
                return Err(unsupported("a sheet that is given by its number", value).help("give its `sheetName`"));
            }
            "escapeChar" if !value.text()?.is_empty() => {
                return Err(unsupported("a file with an escape character", value));
            }
            "lineTerminator" if !matches!(value.text()?, "\r\n" | "\n" | "\r") => {
                return Err(unsupported("a file whose lines end otherwise than in LF, CRLF or CR", value));
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes what the resource itself says of its file.
    pub(super) fn complete(&mut self, resource: &Node) -> Result<(), Diagnostic> {
        if let Some(node) = resource.stated("encoding") {
            let name = node.text()?;
            let unknown =
                || Diagnostic::error("bad-argument", format!("there is no encoding `{name}`"), node.span.clone());
            self.file.encoding = Some(encoding_named(name).map(|_| name.to_owned()).ok_or_else(unknown)?);
        }
        if resource.stated("format").and_then(Node::as_text).is_some_and(|format| format.eq_ignore_ascii_case("tsv")) {
            self.delimiter.get_or_insert(b'\t');
        }
        if self.lacks_header {
            self.file.skip_lines = None;
        }
        // Comments at the top are dropped as a title is, so that the header is the first line.
        self.comment_rows.sort_unstable();
        for &row in &self.comment_rows {
            if row == self.file.skip_lines.unwrap_or(0) + 1 {
                self.file.skip_lines = Some(row);
            }
        }
        Ok(())
    }
}

fn character(node: &Node) -> Result<u8, Diagnostic> {
    match *node.text()?.as_bytes() {
        [byte] if byte != b'\n' && byte != b'\r' => Ok(byte),
        _ => Err(node.expected("one ASCII character that is no line end")),
    }
}

pub(super) fn unsupported(what: &str, node: &Node) -> Diagnostic {
    Diagnostic::error("unsupported", format!("{what} cannot be read"), node.span.clone())
}
