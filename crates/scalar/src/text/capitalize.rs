//! Capital letters at the start of words.

use unicode_segmentation::UnicodeSegmentation;

use super::{AsciiSet, write_lower};

/// In text of these, a word is a run of letters and digits. Other punctuation may join two runs.
static SIMPLE: AsciiSet = AsciiSet::ALPHANUMERIC.with(b" -&/()");

/// Appends the text with the first character of each Unicode word in upper case, and the word's others in lower case.
#[inline]
pub fn write_capitalized(text: &str, out: &mut String) {
    if !SIMPLE.has_all(text) {
        return write_by_segments(text, out);
    }
    let start = out.len();
    out.push_str(text);
    // SAFETY: the new bytes are ASCII, and a change of case leaves them so.
    let bytes = unsafe { out[start..].as_bytes_mut() };
    let mut in_word = false;
    for byte in bytes {
        *byte = if in_word { byte.to_ascii_lowercase() } else { byte.to_ascii_uppercase() };
        in_word = *byte >= b'0';
    }
}

fn write_by_segments(text: &str, out: &mut String) {
    for segment in text.split_word_bounds() {
        let mut rest = segment.chars();
        match rest.next().filter(|_| segment.contains(char::is_alphanumeric)) {
            Some(first) => {
                out.extend(first.to_uppercase());
                write_lower(rest.as_str(), out);
            }
            None => out.push_str(segment),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simple_text_has_the_words_that_unicode_finds() {
        for byte in (0..128).filter(|&byte| SIMPLE.has(byte)) {
            let text = "?aB?cD 1?2x?".replace('?', &char::from(byte).to_string());
            let (mut quick, mut general) = (String::new(), String::new());
            write_capitalized(&text, &mut quick);
            write_by_segments(&text, &mut general);
            assert_eq!(quick, general);
        }
    }
}
