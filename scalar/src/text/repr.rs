//! Text as a Python literal.

use std::fmt::Write;

use unicode_general_category::{GeneralCategory, get_general_category};

/// Appends the text as Python's `repr()` quotes and escapes it.
pub fn write_repr(text: &str, out: &mut String) {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    out.push(quote);
    let mut written = 0;
    for (at, character) in text.char_indices() {
        if character != quote && character != '\\' && is_printable(character) {
            continue;
        }
        out.push_str(&text[written..at]);
        written = at + character.len_utf8();
        match character {
            '\t' => out.push_str("\\t"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\\' | '\'' => out.extend(['\\', character]),
            _ => write_escape(character, out),
        }
    }
    out.push_str(&text[written..]);
    out.push(quote);
}

/// Appends the shortest of `\xhh`, `\uhhhh` and `\Uhhhhhhhh` that holds the character.
pub(crate) fn write_escape(character: char, out: &mut String) {
    let (letter, digits) = match character {
        ..='\u{ff}' => ('x', 2),
        '\u{100}'..='\u{ffff}' => ('u', 4),
        _ => ('U', 8),
    };
    write!(out, "\\{letter}{:0digits$x}", u32::from(character)).expect("a string takes any text");
}

fn is_printable(character: char) -> bool {
    use GeneralCategory::{Control, Format, PrivateUse, Unassigned};
    matches!(character, ' '..='~')
        || !(character.is_whitespace()
            || matches!(get_general_category(character), Control | Format | PrivateUse | Unassigned))
}
