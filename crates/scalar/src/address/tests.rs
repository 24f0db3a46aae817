use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn check(is_valid: fn(&str) -> bool, good: &str, bad: &str) {
    good.split('|').for_each(|text| assert!(is_valid(text), "{text} should pass"));
    bad.split('|').for_each(|text| assert!(!is_valid(text), "{text} should fail"));
}

#[test]
fn emails() {
    check(
        is_email,
        "first.last+tag@mail.example.com|O'KIT@A.C|名前@example.com|a@bücher.example|a@xn--bcher-kva.example|a@l·l.example",
        "|kit|kit@|@example.com|a@b@example.com|a..b@example.com|a.@example.com|\"a\"@example.com|Kit <a@example.com>|\
         a\u{200b}@example.com|\u{301}a@example.com|a@example|a@example.com.|a@-x.example|a@x_y.example|a@example.c1|\
         a@[192.0.2.1]|a@host.TEST|a@ab--c.example|a@xn--a.example|a@☃.example|a@xn--n3h.example|a@a·b.example",
    );
    assert_eq!([242, 243].map(|n| is_email(&format!("{}@example.com", "a".repeat(n)))), [true, false]);
    assert_eq!([63, 64].map(|n| is_email(&format!("a@{}.example", "b".repeat(n)))), [true, false]);
}

#[test]
fn urls() {
    check(
        is_url,
        "HTTPS://EXAMPLE.COM|ftp://u:p@example.com:65535/é;b=1?x=&y={2}#top?|http://192.0.2.7/?|http://[2001:db8::1]:80|\
         http://bücher.example|http://☃.example|http://a\u{200d}b.example",
        "|example.com|https://|https:/example.com|ws://example.com|http://intranet/|http://example.com.|http://a.c|\
         http://a_b.example|http://192.0.2.300|http://[192.0.2.7]|http://example.com:0|http://example.com:65536|\
         http://example.com:|http://a@b@example.com|http://example.com/a b|http://example.com/{id}|\
         http://example.com/?flag|http://example.com/?a=1&|http://example.com/?a=1 2|http://example.com#a#b",
    );
}

#[test]
fn uuids() {
    let id = "3f2b8c1e-9d4a-4E6F-8a1b-0c2d3e4f5a6b";
    check(
        is_uuid,
        &format!("{id}|{{{id}}}|urn:uuid:{id}|-{}", id.replace('-', "")),
        &format!("|{id}0|{}|{}|g{}|URN:UUID:{id}", &id[1..], id.replace('-', " "), &id[1..]),
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn white_space_spoils_any_address(name in "[a-zé]{1,6}", at: prop::sample::Index, space in "[ \t\n\u{a0}\u{2003}]") {
        for text in [format!("{name}@{name}.example"), format!("http://u:{name}@{name}.example:80/{name}?{name}=1#x")] {
            prop_assert!(is_email(&text) != is_url(&text));
            let at = text.floor_char_boundary(at.index(text.len() + 1));
            let spoiled = format!("{}{space}{}", &text[..at], &text[at..]);
            prop_assert!(!is_email(&spoiled) && !is_url(&spoiled));
        }
    }
}
