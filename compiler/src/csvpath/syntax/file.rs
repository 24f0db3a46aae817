//! The frame of a rules file: separators, outer comments, roots and brackets.

use std::collections::{HashMap, HashSet};

use super::metadata::{IDENTITY_KEYS, Metadata};
use super::{CsvPath, Span, lexer, match_part, mistake, modes, scan};
use crate::cursor::SourceCursor;
use crate::diagnostic::{Diagnostic, MAX_MISTAKES, Parse, mark_len};

/// The line that stands between the csvpaths of one file.
pub const SEPARATOR: &str = "---- CSVPATH ----";

const SHAPE: &str = r#"a csvpath names the lines to scan and then the rules, as in `$[1*][ #status == "open" ]`"#;

/// Parses every csvpath of a rules file.
///
/// Calls may nest `nesting_limit` deep. The stack that this and every later pass needs grows with that depth.
pub fn parse(source: &str, nesting_limit: usize) -> Parse<Vec<CsvPath>> {
    let mut csvpaths = Vec::new();
    let mut mistakes = Vec::new();
    for section in sections(source) {
        let mut rest = Some(SourceCursor::new(source, section));
        while let Some(mut cursor) = rest.filter(|_| mistakes.len() < MAX_MISTAKES) {
            csvpaths.push(csvpath(&mut cursor, nesting_limit, &mut mistakes));
            rest = after_lost_separator(cursor);
        }
    }
    if csvpaths.is_empty() {
        mistakes.push(mistake("the rules file holds no csvpath", 0..0).help(SHAPE));
    }
    tell_apart(&mut csvpaths);
    Parse::new(csvpaths, mistakes)
}

/// Results and their folders are named by identity. So one that repeats gains `_2`, `_3` and so on.
fn tell_apart(csvpaths: &mut [CsvPath]) {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let mut taken: HashSet<String> = csvpaths.iter().filter_map(|path| path.identity.clone()).collect();
    for path in csvpaths {
        let Some(written) = path.identity.clone() else { continue };
        let count = seen.entry(written.clone()).or_default();
        *count += 1;
        if *count == 1 {
            continue;
        }
        while !taken.insert(format!("{written}_{count}")) {
            *count += 1;
        }
        let own = format!("{written}_{count}");
        // The Python library finds a result's folder by these fields.
        let fields =
            path.metadata.iter_mut().filter(|(key, value)| IDENTITY_KEYS.contains(&&**key) && *value == written);
        fields.for_each(|(_, value)| value.clone_from(&own));
        (path.identity, path.repeated_identity) = (Some(own), Some(written));
    }
}

/// Parses the one csvpath in a stretch of the text.
pub(crate) fn parse_one(source: &str, span: Span, nesting_limit: usize) -> Parse<CsvPath> {
    let mut mistakes = Vec::new();
    Parse::new(csvpath(&mut SourceCursor::new(source, span), nesting_limit, &mut mistakes), mistakes)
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

/// Reads a csvpath with its outer comments. Text after them is a mistake, and is left unread.
fn csvpath(cursor: &mut SourceCursor, nesting_limit: usize, mistakes: &mut Vec<Diagnostic>) -> CsvPath {
    let start = cursor.clone();
    let (mut path, mut comments) = (CsvPath::default(), Vec::new());
    let bracket = match head(cursor, &mut path, &mut comments, mistakes) {
        Ok(bracket) => Some(bracket),
        Err(broken) => {
            mistakes.push(broken);
            *cursor = likely_components(start.clone());
            None
        }
    };
    let match_start = bracket.as_ref().map_or(cursor.at(), |bracket| bracket.start);
    path.components = match_part::parse(cursor, bracket.clone(), nesting_limit, mistakes);
    path.match_span = match_start..cursor.at();

    if let Err(unclosed) = outer_comments(cursor, &mut comments) {
        mistakes.push(unclosed);
    } else if cursor.peek().is_some() {
        mistakes.push(trailing_text(cursor));
    }
    let metadata = Metadata::read(cursor, &comments);
    // Before a broken head, the comment may have lost its end, and so have taken in the rules.
    let mut ignored = Vec::new();
    CsvPath {
        span: start.at()..cursor.at(),
        modes: modes::read(&metadata, if bracket.is_some() { mistakes } else { &mut ignored }),
        identity: metadata.identity(),
        keys: metadata.keys(),
        metadata: metadata.into_pairs(),
        ..path
    }
}

/// Reads the comments, the root, the scan and the `[` of the match part, and gives the place of that.
fn head(
    cursor: &mut SourceCursor,
    path: &mut CsvPath,
    comments: &mut Vec<Span>,
    mistakes: &mut Vec<Diagnostic>,
) -> Result<Span, Diagnostic> {
    path.scan_span = cursor.at()..cursor.at();
    outer_comments(cursor, comments)?;
    let dollar = cursor.here();
    if !cursor.eat("$") {
        return Err(no_root(cursor));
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
    (path.root, path.scan_span) = (root.trim().to_owned(), dollar.start..cursor.at());

    cursor.skip_space();
    match cursor.peek() {
        Some('[') => {}
        Some(_) => return Err(mistake("expected the `[` that opens the match part", cursor.here()).help(SHAPE)),
        None => {
            let only = bracket.start..path.scan_span.end;
            return Err(mistake("a csvpath needs two parts in brackets, and this one has one", only).help(SHAPE));
        }
    }
    path.scan = scan::parse(&mut scan_part).map_err(|bad_scan| mistakes.push(bad_scan)).unwrap_or_default();
    cursor.bump();
    Ok(cursor.at() - 1..cursor.at())
}

/// Where the components of a csvpath with a broken head seem to start: after what is left of its scan.
fn likely_components(start: SourceCursor) -> SourceCursor {
    let text = start.rest();
    let brackets = || text.match_indices(['[', ']']).map(|(at, _)| at);
    let after_root_or_scan = brackets().find(|&at| text[..at].trim_end().ends_with(['$', ']']));
    let mut cursor = start.to(start.at() + after_root_or_scan.or_else(|| brackets().next()).unwrap_or(text.len()));
    cursor.take_while(|c| c.is_ascii_digit() || c.is_whitespace() || "[]*+-".contains(c));
    cursor
}

/// The start of another csvpath in the text that follows one, if it has the brackets of one.
fn after_lost_separator(mut cursor: SourceCursor) -> Option<SourceCursor> {
    cursor.take_while(|c| !matches!(c, '$' | '~'));
    let mut probe = cursor.clone();
    head(&mut probe, &mut CsvPath::default(), &mut Vec::new(), &mut Vec::new()).is_ok().then_some(cursor)
}

/// Passes comments and white space, and notes where the text of each comment is.
fn outer_comments(cursor: &mut SourceCursor, comments: &mut Vec<Span>) -> Result<(), Diagnostic> {
    cursor.skip_space();
    while cursor.peek() == Some('~') {
        comments.push(lexer::comment(cursor)?);
        cursor.skip_space();
    }
    Ok(())
}

fn no_root(cursor: &SourceCursor) -> Diagnostic {
    match cursor.peek() {
        None => mistake("no csvpath follows this comment", cursor.at() - 1..cursor.at()).help(SHAPE),
        Some('[') => mistake("a csvpath starts with `$`", cursor.here()).help(SHAPE),
        Some(_) => mistake("expected the `$` that starts a csvpath", cursor.here())
            .help(format!("{SHAPE}; a comment stands between tildes, `~ like this ~`")),
    }
}

fn trailing_text(cursor: &SourceCursor) -> Diagnostic {
    let help = match cursor.peek() {
        Some('$' | '-') => format!("between two csvpaths, write `{SEPARATOR}` on a line of its own"),
        _ => "all the rules go in one pair of brackets; a comment stands between tildes, `~ like this ~`".to_owned(),
    };
    mistake("there is text after the `]` that ends the csvpath", cursor.here()).help(help)
}
