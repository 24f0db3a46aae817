//! Texts that consist of certain characters.

use unicode_general_category::{GeneralCategory, get_general_category};

/// Some ASCII characters, as a table that takes one load a byte.
#[derive(Debug, Clone, Copy)]
pub struct AsciiSet([bool; 256]);

impl AsciiSet {
    /// The digits.
    pub const DIGITS: Self = Self([false; 256]).with(b"0123456789");
    /// The letters and the digits.
    pub const ALPHANUMERIC: Self = Self::DIGITS.with(UPPER).with(LOWER);

    /// The set with these characters too.
    #[must_use]
    pub const fn with(mut self, mut more: &[u8]) -> Self {
        while let [byte, rest @ ..] = more {
            (self.0[*byte as usize], more) = (true, rest);
        }
        self
    }

    /// Whether the byte is in the set.
    #[inline(always)]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// Whether the text has no other characters.
    #[inline(always)]
    pub fn has_all(&self, text: &str) -> bool {
        text.bytes().fold(true, |all, byte| all & self.has(byte))
    }
}

const UPPER: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LOWER: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
/// Digits, white space, and what Unicode counts as punctuation and not as a symbol.
const CASELESS: AsciiSet = AsciiSet::DIGITS.with(b" \t\n\x0b\x0c\r").with(b"!\"#%&'()*,-./:;?@[\\]_{}");

/// Whether the text has only upper-case letters, numbers, punctuation and ASCII white space.
#[inline(always)]
pub fn is_upper_case(text: &str) -> bool {
    static ASCII: AsciiSet = CASELESS.with(UPPER);
    ASCII.has_all(text) || is_in_case(text, &ASCII, GeneralCategory::UppercaseLetter)
}

/// As [`is_upper_case`], for lower-case letters.
#[inline(always)]
pub fn is_lower_case(text: &str) -> bool {
    static ASCII: AsciiSet = CASELESS.with(LOWER);
    ASCII.has_all(text) || is_in_case(text, &ASCII, GeneralCategory::LowercaseLetter)
}

fn is_in_case(text: &str, ascii: &AsciiSet, letters: GeneralCategory) -> bool {
    text.chars().all(|character| {
        if character.is_ascii() {
            return ascii.has(character as u8);
        }
        let category = get_general_category(character);
        category == letters || category.abbreviation().starts_with(['N', 'P'])
    })
}

/// Whether the text is a random UUID in lower case, with its hyphens.
#[inline(always)]
pub fn is_uuid4(text: &str) -> bool {
    const FORM: &[u8; 36] = b"xxxxxxxx-xxxx-4xxx-xxxx-xxxxxxxxxxxx";
    static VARIANTS: AsciiSet = AsciiSet([false; 256]).with(b"89ab");
    let Ok(bytes) = <&[u8; 36]>::try_from(text.as_bytes()) else { return false };
    let is_hex = |byte: u8| (byte.wrapping_sub(b'0') < 10) | (byte.wrapping_sub(b'a') < 6);
    let fits = |(&byte, &form): (&u8, &u8)| if form == b'x' { is_hex(byte) } else { byte == form };
    bytes.iter().zip(FORM).fold(true, |all, pair| all & fits(pair)) & VARIANTS.has(bytes[19])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ascii_table_agrees_with_unicode() {
        for byte in b'!'..=b'~' {
            let category = get_general_category(byte.into()).abbreviation();
            assert_eq!(CASELESS.has(byte), category.starts_with(['N', 'P']), "{}", char::from(byte));
        }
    }
}
