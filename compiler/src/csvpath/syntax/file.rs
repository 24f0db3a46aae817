//! The frame of a rules file: separators, outer comments, roots and brackets.

use super::metadata::Metadata;
use super::{CsvPath, Span, components, lexer, mistake, modes, scan};
use crate::cursor::Cursor;
use crate::diagnostic::{Diagnostic, MAX_MISTAKES, mark_len, unless_mistaken};

/// The line that stands between the csvpaths of one file.
pub const SEPARATOR: &str = "---- CSVPATH ----";

const SHAPE: &str = r#"a csvpath names the lines to scan and then the rules, as in `$[1*][ #status == "open" ]`"#;

/// Parses every csvpath of a rules file, or gives its mistakes in the order of the text.
///
/// Calls may nest `nesting_limit` deep. The stack that this and every later pass needs grows with that depth.
pub fn parse(source: &str, nesting_limit: usize) -> Result<Vec<CsvPath>, Vec<Diagnostic>> {
    let mut csvpaths = Vec::new();
    let mut mistakes = Vec::new();
    for section in sections(source) {
        match csvpath(Cursor::new(source, section), nesting_limit, &mut mistakes) {
            Ok(csvpath) => csvpaths.push(csvpath),
            Err(fatal) => mistakes.push(fatal),
        }
        if mistakes.len() >= MAX_MISTAKES {
            break;
        }
    }
    if mistakes.is_empty() && csvpaths.is_empty() {
        mistakes.push(mistake("the rules file holds no csvpath", 0..0).help(SHAPE));
    }
    unless_mistaken(csvpaths, mistakes)
}

/// Parses the one csvpath in a stretch of the text.
pub(crate) fn parse_one(source: &str, span: Span, nesting_limit: usize) -> Result<CsvPath, Vec<Diagnostic>> {
    let mut mistakes = Vec::new();
    let parsed = csvpath(Cursor::new(source, span), nesting_limit, &mut mistakes).map_err(|fatal| vec![fatal])?;
    unless_mistaken(parsed, mistakes)
}

/// The stretches between separators, trimmed, without the empty ones.
fn sections(source: &str) -> Vec<Span> {
    let mut at = mark_len(source);
    let mut sections = Vec::new();
    let mut start = at;
    for line in source[at..].split_inclusive(['\n', '\r']) {
        if line.trim() == SEPARATOR {
            sections.push(start..at);
            start = at + line.len();
        }
        at += line.len();
    }
    sections.push(start..at);
    let trimmed = |span: Span| {
        let text = &source[span.clone()];
        span.end - text.trim_start().len()..span.start + text.trim_end().len()
    };
    sections.into_iter().map(trimmed).filter(|span| !span.is_empty()).collect()
}

/// Mistakes that parsing can get past go to `mistakes`. The error is one that it cannot.
fn csvpath(mut cursor: Cursor, nesting_limit: usize, mistakes: &mut Vec<Diagnostic>) -> Result<CsvPath, Diagnostic> {
    let start = cursor.at();
    let mut comments = Vec::new();
    outer_comments(&mut cursor, &mut comments)?;

    let dollar = cursor.here();
    if !cursor.eat("$") {
        return Err(no_root(&cursor));
    }
    let Some(root) = cursor.take_through("[") else {
        return Err(mistake("this csvpath has no scan part and no match part", dollar).help(SHAPE));
    };
    let bracket = cursor.at() - 1..cursor.at();
    let mut scan_part = cursor.clone();
    cursor.take_while(|c| !matches!(c, '[' | ']'));
    if !cursor.eat("]") {
        return Err(mistake("the `[` of the scan part is never closed", bracket).help(SHAPE));
    }
    let scan_span = dollar.start..cursor.at();

    cursor.skip_space();
    let match_start = cursor.at();
    match cursor.peek() {
        Some('[') => {}
        Some(_) => return Err(mistake("expected the `[` that opens the match part", cursor.here()).help(SHAPE)),
        None => {
            let only = bracket.start..scan_span.end;
            return Err(mistake("a csvpath needs two parts in brackets, and this one has one", only).help(SHAPE));
        }
    }
    let scan = scan::parse(&mut scan_part).unwrap_or_else(|bad_scan| {
        mistakes.push(bad_scan);
        Vec::new()
    });
    let components = components::parse(&mut cursor, nesting_limit, mistakes);
    let match_span = match_start..cursor.at();

    let after = outer_comments(&mut cursor, &mut comments);
    let metadata = Metadata::read(&cursor, &comments);
    let modes = modes::read(&metadata, mistakes);
    after?;
    if cursor.peek().is_some() {
        return Err(trailing_text(&cursor));
    }
    Ok(CsvPath {
        span: start..cursor.at(),
        identity: metadata.identity(),
        keys: metadata.keys(),
        metadata: metadata.into_pairs(),
        modes,
        root: root.trim().to_owned(),
        scan,
        scan_span,
        match_span,
        components,
    })
}

/// Passes comments and white space, and notes where the text of each comment is.
fn outer_comments(cursor: &mut Cursor, comments: &mut Vec<Span>) -> Result<(), Diagnostic> {
    cursor.skip_space();
    while cursor.peek() == Some('~') {
        comments.push(lexer::comment(cursor)?);
        cursor.skip_space();
    }
    Ok(())
}

fn no_root(cursor: &Cursor) -> Diagnostic {
    match cursor.peek() {
        None => mistake("no csvpath follows this comment", cursor.at() - 1..cursor.at()).help(SHAPE),
        Some('[') => mistake("a csvpath starts with `$`", cursor.here()).help(SHAPE),
        Some(_) => mistake("expected the `$` that starts a csvpath", cursor.here())
            .help(format!("{SHAPE}; a comment stands between tildes, `~ like this ~`")),
    }
}

fn trailing_text(cursor: &Cursor) -> Diagnostic {
    let help = match cursor.peek() {
        Some('$' | '-') => format!("between two csvpaths, write `{SEPARATOR}` on a line of its own"),
        _ => "all the rules go in one pair of brackets; a comment stands between tildes, `~ like this ~`".to_owned(),
    };
    mistake("there is text after the `]` that ends the csvpath", cursor.here()).help(help)
}
