use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn compile(syntax: Syntax, source: &str) -> Pattern {
    Pattern::new(source, PatternOptions { syntax, ..PatternOptions::default() })
        .unwrap_or_else(|error| panic!("{source}: {error}"))
}

/// Each row is a pattern, a text and the first match.
fn check(syntax: Syntax, rows: &[(&str, &str, Option<&str>)]) {
    for &(source, text, expected) in rows {
        let pattern = compile(syntax, source);
        assert_eq!(pattern.group(text, 0), Ok(expected), "{source} on {text:?}");
        assert_eq!(pattern.is_match(text), Ok(expected.is_some()), "{source} on {text:?}");
    }
}

#[test]
fn python_dialect() {
    check(
        Syntax::Python,
        &[
            (r"\$?\d*\.\d{2}", "at $4.50", Some("$4.50")),
            (r"a$", "a\n", Some("a")),
            (r"a$", "a\nb", None),
            (r"a\Z", "a\n", None),
            (r"(?m)^b$", "a\nb\nc", Some("b")),
            (r"a{,2}b{", "aaab{", Some("aab{")),
            (r"\<[[:alpha:]]", "<a]", Some("<a]")),
            (r"[a&&b]", "&", Some("&")),
            (r"[]\d-]+", "x]-٣", Some("]-٣")),
            (r"\w+", "x²\u{301}", Some("x²")),
            (r"x\b", "x²", None),
            (r"e\b", "e\u{301}", Some("e")),
            (r"\B", "", None),
            (r"\s", "\x1c", Some("\x1c")),
            (r"(?a)\w", "é", None),
            (r"(?i)ki", "\u{212a}İ", Some("\u{212a}İ")),
            (r"(?x) a \  b # c", "a b", Some("a b")),
            (r"\101\0\x42", "A\0B", Some("A\0B")),
            (r"(?P<n>.)(?P=n)\1", "abbb", Some("bbb")),
            (r"^(<)?a(?(1)>|!)", "a!", Some("a!")),
            (r"(?<=a)b(?!c)", "abc ab", Some("b")),
            (r"(a)?(?(1))b", "b", Some("b")),
            (r"a?a|a?b", "ab", Some("a")),
            (r"a*+a", "aaa", None),
            (r"(?>a|ab)c", "abc", None),
            (r"(?=a)*b", "b", Some("b")),
            (r"ORD-\d{6}", "é ORD-12 and then ORD-ORD-123456!", Some("ORD-123456")),
            (r"ORD-\d{2}", "a long text that ends in ORD-1٣", Some("ORD-1٣")),
        ],
    );
}

#[test]
fn java_dialect() {
    check(
        Syntax::Java,
        &[
            (r"\w|\d|\p{Alpha}", "é٣", None),
            (r"(?U)\w", "é", Some("é")),
            (r"(?i)é", "É", None),
            (r"(?iu)é", "É", Some("É")),
            (r"(?i)\p{Lower}", "A", Some("A")),
            (r"\p{IsLatin}\p{Lu}\p{InGreek}", "éÉλ", Some("éÉλ")),
            (r".", "\r\u{85}\u{2028}", None),
            (r"a$", "a\r\n", Some("a")),
            (r"(?m)^", "", None),
            (r"\Qa.\E+\'\<", "a..'<", Some("a..'<")),
            (r"\0101\uD83D\uDE00\h\R", "A😀\t\r\n", Some("A😀\t\r\n")),
            (r"[a-z&&[^aeiou]]+", "abce", Some("bc")),
            (r"[\w-.~~]+", "a-.~", Some("a-.~")),
            (r"[[:alpha:]]", "z:", Some(":")),
            (r"(a(?i)b|c)d", "CD Cd", Some("Cd")),
            (r"(?<n>a)\k<n>\11", "aaa1", Some("aaa1")),
            (r"a\2", "a", None),
            (r"(?<=ab?)c", "abc", Some("c")),
            (r"e\b", "e\u{301}", None),
        ],
    );
}

#[test]
fn rust_dialect_and_templates() {
    check(Syntax::Rust, &[(r"\A(?:[:cntrl:]|\s)*\z", "\x01 ", Some("\x01 ")), (r"[:^digit:]", "1d", Some("d"))]);
    let pattern = compile(Syntax::Rust, r"(?<year>\d{4})-(\d\d)(x)?");
    let mut out = String::new();
    assert!(!pattern.expand("none", "text", &mut out));
    assert!(pattern.expand("on 2024-03", "$2/$year $$ ${2}x $2x$3.", &mut out));
    assert_eq!(out, "03/2024 $ 03x .");
}

#[test]
fn options_and_groups() {
    for syntax in [Syntax::Python, Syntax::Java, Syntax::Rust] {
        let options = PatternOptions { syntax, whole: true, ignore_case: true, ..PatternOptions::default() };
        let pattern = Pattern::new("(a)|(ab)", options).unwrap();
        assert_eq!(pattern.group_count(), 2);
        assert_eq!([1, 2, 3].map(|n| pattern.group("AB", n).unwrap()), [None, Some("AB"), None]);
        assert_eq!(["a\n", "xa", "abc"].map(|text| pattern.is_match(text).unwrap()), [false; 3]);
    }
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let too_large = "the pattern would compile to more than 33554432 bytes; --max-regex-size raises this limit";
    for (syntax, source, expected) in [
        (Syntax::Python, "é(a", "`(` is never closed at byte 2"),
        (Syntax::Python, "a**", "nothing to repeat at byte 2"),
        (Syntax::Python, "[z-a]", "bad character range at byte 1"),
        (Syntax::Python, r"\p{L}", r"unknown escape `\p` at byte 0"),
        (Syntax::Python, "(?<=a+)", "a look-behind needs a fixed width at byte 0"),
        (Syntax::Python, "a(?i)", "flags for the whole pattern must come first at byte 1"),
        (Syntax::Python, r"(a\1)", "no group 1 is closed before this reference at byte 2"),
        (Syntax::Python, &"(".repeat(9999), "brackets nest more than 50 deep at byte 50"),
        (Syntax::Python, "(a{9999}){99999999999}", too_large),
        (Syntax::Java, &"[".repeat(9999), "brackets nest more than 50 deep at byte 51"),
        (Syntax::Java, r"\Q(\E\p{Nope}", "unknown property `Nope` at byte 5"),
        (Syntax::Java, "[a&&&]", r"`&&&` is ambiguous; a plain ampersand is `\&` at byte 4"),
        (Syntax::Python, &"(a)".repeat(9999), too_large),
        (Syntax::Python, &"(?=a)".repeat(9999), too_large),
        (Syntax::Rust, "a(", "unclosed group at byte 1"),
        (Syntax::Rust, r"\w{9999}", too_large),
    ] {
        assert_eq!(
            Pattern::new(source, PatternOptions { syntax, ..PatternOptions::default() }).unwrap_err().to_string(),
            expected
        );
    }
}

#[test]
fn only_the_backtracker_can_run_out_of_steps() {
    let limits = PatternLimits { backtrack_steps: 1000, ..PatternLimits::default() };
    let run = |source| {
        Pattern::new(source, PatternOptions { limits, ..PatternOptions::default() }).unwrap().is_match(&"a".repeat(40))
    };
    assert_eq!(run(r"(a|aa)+\1b"), Err(BacktrackLimit));
    assert_eq!(run(r"(a|aa)+b$"), Ok(false));
}

#[test]
fn the_deepest_nesting_still_compiles_for_the_backtracker() {
    for syntax in [Syntax::Python, Syntax::Java] {
        let source = format!(r"{}x\B{}", "(?:a|".repeat(50), ")+".repeat(50));
        assert_eq!(compile(syntax, &source).is_match("x²xx"), Ok(true));
    }
}

#[test]
fn threads_share_a_pattern() {
    let pattern = compile(Syntax::Python, r"(\d)$");
    std::thread::scope(|scope| {
        for text in ["٣", "٣\n"] {
            let pattern = &pattern;
            scope.spawn(move || assert_eq!(pattern.group(text, 1), Ok(Some("٣"))));
        }
    });
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_engines_agree(
        source in r"(a|b|ab|é|\.|\[\^a\]|\^|\$|\||\(a\|b\)|a\*|b\+|\\n){1,5}",
        texts in prop::collection::vec("[ab]{0,24}[abé\n]{0,3}|[abé語]{20,70}", 8),
        whole: bool,
    ) {
        let options = PatternOptions { whole, ..PatternOptions::default() };
        let pattern = Pattern::new(&source, options).unwrap();
        let backtracking = Pattern::new(&format!("(?!x)(?:{source})"), options).unwrap();
        for text in &texts {
            prop_assert_eq!(pattern.is_match(text), backtracking.is_match(text), "{:?}", text);
        }
    }
}
