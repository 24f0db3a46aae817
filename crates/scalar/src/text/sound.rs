//! How words sound.

use icu_normalizer::DecomposingNormalizerBorrowed;
use rphonetic::{DoubleMetaphone, Encoder};
use unicode_general_category::{GeneralCategory, get_general_category};

/// The primary Double Metaphone code of the text, at full length and with accents removed.
pub fn metaphone(text: &str) -> String {
    let spelt = text.chars().flat_map(char::to_uppercase).map(|letter| if letter == 'Ç' { 'S' } else { letter });
    let bare = DecomposingNormalizerBorrowed::new_nfd()
        .normalize_iter(spelt)
        .filter(|&letter| get_general_category(letter) != GeneralCategory::NonspacingMark);
    // The algorithm gives no sound to anything but ASCII letters.
    let ascii: String = bare.map(|letter| if letter.is_ascii() { letter } else { '?' }).collect();
    // The Python library sounds a final CH as in "each", where the algorithm would hear "tech" before the space.
    DoubleMetaphone::new(None).encode(&format!("{ascii} ").replace("CH ", "CH? "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_final_ch_is_soft() {
        assert_eq!(["each", "Czech Republic", "Bach"].map(metaphone), ["AX", "SXRPPLK", "PK"]);
    }

    #[test]
    fn every_short_word_has_a_code() {
        let letters = || ('A'..='Z').chain([' ', 'é', '日']);
        for word in letters().flat_map(|a| letters().flat_map(move |b| letters().map(move |c| [a, b, c]))) {
            assert!(metaphone(&String::from_iter(word)).is_ascii());
        }
    }
}
