//! The references in the text of `print()` and `error()`.

use super::{Scope, TemplatePiece, is_word};
use crate::cursor::SourceCursor;

const SCOPES: [(&str, Scope); 4] = [
    ("headers.", Scope::Headers),
    ("variables.", Scope::Variables),
    ("metadata.", Scope::Metadata),
    ("csvpath.", Scope::Runtime),
];

/// Besides white space, what ends a name that is not in single quotes.
const NAME_ENDS: &str = ".$!^:,;%()-+@#{}[]&<>/|?\"'";

/// Splits the text into references and what stands between them. No two pieces of text are adjacent.
pub fn parse_template(text: &str) -> Vec<TemplatePiece> {
    let mut cursor = SourceCursor::new(text, 0..text.len());
    let mut pieces = Vec::new();
    let mut plain = String::new();
    while let Some(before) = cursor.take_through("$") {
        plain.push_str(before);
        let mut ahead = cursor.clone();
        let Some(piece) = reference(&mut ahead) else {
            plain.push('$');
            continue;
        };
        cursor = ahead;
        if !plain.is_empty() {
            pieces.push(TemplatePiece::Text(std::mem::take(&mut plain)));
        }
        pieces.push(piece);
        if cursor.eat("..") {
            plain.push('.');
        }
    }
    plain.push_str(cursor.rest());
    if !plain.is_empty() {
        pieces.push(TemplatePiece::Text(plain));
    }
    pieces
}

/// Reads what follows a `$`. None if that `$` is plain text.
fn reference(cursor: &mut SourceCursor) -> Option<TemplatePiece> {
    let root = cursor.take_while(is_word);
    if !cursor.eat(".") {
        return None;
    }
    let Some(&(word, scope)) = SCOPES.iter().find(|(word, _)| cursor.eat(word)) else {
        let reason = "`$.` must be followed by `headers.`, `variables.`, `metadata.` or `csvpath.`, and a name";
        return root.is_empty().then(|| TemplatePiece::Broken(reason.to_owned()));
    };
    let Some(first) = name(cursor) else {
        return Some(TemplatePiece::Broken(format!("`${root}.{word}` must be followed by a name")));
    };
    let mut ahead = cursor.clone();
    let key = if ahead.eat(".") { name(&mut ahead) } else { None };
    if key.is_some() {
        *cursor = ahead;
    }
    Some(TemplatePiece::Reference { root: root.to_owned(), scope, name: first, key })
}

fn name(cursor: &mut SourceCursor) -> Option<String> {
    let name = if cursor.eat("'") {
        cursor.take_through("'")?
    } else {
        cursor.take_while(|c| !c.is_whitespace() && !NAME_ENDS.contains(c))
    };
    (!name.is_empty()).then(|| name.to_owned())
}
