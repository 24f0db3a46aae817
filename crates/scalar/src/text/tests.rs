use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// What `write` appends to a string that already holds something.
fn appended(write: fn(&str, &mut String), text: &str) -> String {
    let mut out = String::from("aZ");
    write(text, &mut out);
    out.strip_prefix("aZ").expect("earlier text is kept").to_owned()
}

#[test]
fn strips_what_python_strips() {
    for (text, stripped) in [("", ""), (" \t", ""), ("\x1ca b\u{a0}", "a b"), ("é", "é"), ("\u{200b}\0", "\u{200b}\0")]
    {
        assert_eq!(strip(text), stripped);
    }
}

#[test]
fn knows_none_like_texts() {
    for text in ["", " ", "none", "NoNe", " nan\n"] {
        assert!(is_none_like(text), "{text:?}");
    }
    for text in ["NaN", "n", "null", "nones", "0"] {
        assert!(!is_none_like(text), "{text:?}");
    }
}

#[test]
fn maps_each_character_as_the_standard_library_does() {
    let text: String = ('\0'..='\u{1ffff}').filter(|&character| character != 'Σ').collect();
    assert!(appended(write_upper, &text) == text.to_uppercase());
    assert!(appended(write_lower, &text) == text.to_lowercase());
}

#[test]
fn treats_each_character_alike_at_either_end_and_across_blocks() {
    for character in '\0'..='\u{3100}' {
        for text in [format!("{character}none"), format!("NONE{character}"), format!("{character}яя{character}")] {
            assert_eq!(strip(&text), text.trim_matches(is_space));
            assert_eq!(is_none_like(&text), is_space(character) && text.len() - character.len_utf8() == 4);
        }
        for text in [format!("{character}"), format!("Äя語{character}Z"), format!("{}{character}", "q".repeat(61))] {
            let [mut upper, mut lower] = [ShortText::default(); 2];
            assert!(!map_wide::<true>(&text, &mut upper) || upper.as_str() == text.to_uppercase(), "{text}");
            assert!(!map_wide::<false>(&text, &mut lower) || lower.as_str() == text.to_lowercase(), "{text}");
            assert_eq!(strip_any_script(&text), text.trim_matches(is_space));
        }
        let text = format!("{}{character}Яя", "a".repeat(62 + character as usize % 3));
        assert_eq!(appended(write_upper, &text), text.to_uppercase());
        assert_eq!(appended(write_lower, &text), text.to_lowercase());
    }
}

#[test]
fn tells_a_final_sigma_beside_any_greek_or_ascii_character() {
    for neighbour in ('\0'..='\x7f').chain('\u{370}'..='\u{3ff}') {
        for text in [format!("{neighbour}Σ"), format!("Α{neighbour}Σ"), format!("ΑΣ{neighbour}Α")] {
            assert_eq!(appended(write_lower, &text), text.to_lowercase());
        }
    }
}

#[test]
fn quotes_as_python_does() {
    for (text, literal) in [
        ("", "''"),
        ("it's", r#""it's""#),
        (r#"'"\"#, r#"'\'"\\'"#),
        ("a\t\r\n\0\x7f", r"'a\t\r\n\x00\x7f'"),
        ("é\u{a0}\u{200b}😀\u{f0000}", r"'é\xa0\u200b😀\U000f0000'"),
    ] {
        assert_eq!(appended(write_repr, text), literal);
    }
    assert_eq!(appended(write_ascii, "aé語😀"), r"a\xe9\u8a9e\U0001f600");
}

#[test]
fn suggests_only_close_names() {
    let names = ["length", "Amount", "amounts", "x", "gt"];
    for (wanted, found) in [
        ("lenght", Some("length")),
        ("AMOUNT", Some("Amount")),
        ("gtt", Some("gt")),
        ("X", Some("x")),
        ("y", None),
        ("", None),
        ("price", None),
    ] {
        assert_eq!(nearest(wanted, names), found, "{wanted}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn undoubles_quotes_unless_one_stands_alone(text in "(a|é|''|abcde){0,30}'?(a|''){0,9}") {
        let (mut out, is_paired) = (String::from("x"), !text.replace("''", "").contains('\''));
        prop_assert_eq!(write_undoubled(&text, b'\'', &mut out), is_paired);
        prop_assert_eq!(&out[1..], if is_paired { text.replace("''", "'") } else { String::new() });
    }

    #[test]
    fn fast_paths_agree_with_plain_loops(text in "[ -~]{0,20}|[a-cX-Z .ßΐİıΣΑяЯ語ệ𐐀\u{1c}\u{a0}]{0,20}", chars in 0..22usize) {
        prop_assert_eq!(appended(write_upper, &text), text.to_uppercase());
        prop_assert_eq!(appended(write_lower, &text), text.to_lowercase());
        prop_assert_eq!(strip(&text), text.trim_matches(is_space));
        prop_assert_eq!(char_count(&text), text.chars().count());
        prop_assert_eq!(prefix(&text, chars), text.chars().take(chars).collect::<String>());
    }
}
