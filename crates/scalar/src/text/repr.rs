//! Text as a Python literal.

use unicode_general_category::{GeneralCategory, get_general_category};

use super::write_arguments;
use crate::window;

/// Appends the text as Python's `repr()` quotes and escapes it.
pub fn write_repr(text: &str, out: &mut String) {
    if window::is_plain_ascii(text.as_bytes(), [b'\'', b'\\']) {
        out.push('\'');
        window::push_str(text, out);
        return out.push('\'');
    }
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

/// Appends the text with all but ASCII escaped. After [`write_repr`], that gives Python's `ascii()`.
pub fn write_ascii(text: &str, out: &mut String) {
    for character in text.chars() {
        if character.is_ascii() { out.push(character) } else { write_escape(character, out) }
    }
}

/// Appends the shortest of `\xhh`, `\uhhhh` and `\Uhhhhhhhh` that holds the character.
fn write_escape(character: char, out: &mut String) {
    let (letter, digits) = match character {
        ..='\u{ff}' => ('x', 2),
        '\u{100}'..='\u{ffff}' => ('u', 4),
        _ => ('U', 8),
    };
    write_arguments(format_args!("\\{letter}{:0digits$x}", u32::from(character)), out);
}

fn is_printable(character: char) -> bool {
    use GeneralCategory::{Control, Format, PrivateUse, Unassigned};
    matches!(character, ' '..='~')
        || !(character.is_whitespace()
            || matches!(get_general_category(character), Control | Format | PrivateUse | Unassigned))
}
