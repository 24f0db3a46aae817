//! Keeping a file's text from commanding a terminal.

use std::borrow::Cow;

/// `text` with its control characters, other than LF and tab, spelled out: `\r`, `\u{1b}`. So are the characters that
/// override the direction of the text after them.
pub fn printable(text: &str) -> Cow<'_, str> {
    // Without an early exit this vectorises. The two lead bytes are those of all that is hidden beyond ASCII.
    let suspect = |byte| matches!(byte, 0..=8 | 0x0b..=0x1f | 0x7f | 0xc2 | 0xe2);
    if !text.bytes().fold(false, |found, byte| found | suspect(byte)) || !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 16);
    for character in text.chars() {
        if is_hidden(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(shown)
}

fn is_hidden(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_borrowed() {
        assert!(matches!(printable("Zoë\t£5 – 東京\n"), Cow::Borrowed(_)));
    }

    #[test]
    fn controls_are_spelled_out() {
        assert_eq!(printable("é\x1b[2J\r\n\0\x7f"), "é\\u{1b}[2J\\r\n\\u{0}\\u{7f}");
        for hidden in ('\0'..'\u{3000}').filter(|&character| is_hidden(character)) {
            assert!(printable(&hidden.to_string()).starts_with('\\'), "{hidden:?}");
        }
    }
}
