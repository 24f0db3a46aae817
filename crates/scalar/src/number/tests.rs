use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::notation::Clue::{self, Plain, TwoWay, Unmistakable};
use crate::notation::DecimalMark::{self, Comma, Point};

fn repr(number: f64) -> String {
    let mut out = String::new();
    write_float(number, &mut out);
    out
}

fn integer(digits: &str) -> Integer {
    digits.parse::<BigInt>().unwrap().into()
}

#[test]
fn reads_what_python_reads() {
    for (text, float, int) in [
        ("-0", Some("-0.0"), Some("0")),
        (" +007\u{a0}", Some("7.0"), Some("7")),
        ("1_000", Some("1000.0"), Some("1000")),
        ("١٢𝟛", Some("123.0"), Some("123")),
        ("-9223372036854775809", Some("-9.223372036854776e+18"), Some("-9223372036854775809")),
        ("1_0.5e-0_1", Some("1.05"), None),
        (".5", Some("0.5"), None),
        ("5.", Some("5.0"), None),
        ("-Infinity", Some("-inf"), None),
        ("+NaN", Some("nan"), None),
    ] {
        assert_eq!(plain_float(text).map(repr).as_deref(), float, "{text}");
        assert_eq!(plain_int(text), int.map(integer), "{text}");
    }
    for text in ["", " ", "-", ".", "1e", "_1", "1_", "1__0", "1_.5", "+ 5", "--5", "\x1c5", "²", "0x10", "1,5", "$5"]
    {
        assert_eq!((plain_float(text), plain_int(text)), (None, None), "{text}");
    }
}

#[test]
fn limits_the_digits_of_an_int() {
    assert!(plain_int(&"9".repeat(4300)).is_some());
    assert_eq!(Amount::read(&"9".repeat(4301), Point).unwrap().to_integer(), None);
}

#[test]
fn reads_amounts() {
    let (point, comma) = (Unmistakable(Point), Unmistakable(Comma));
    let cases: [(&str, &str, Clue<DecimalMark>); _] = [
        ("$5|₹ 5|5€|+$5|٥", "5", Plain),
        ("-$ 5|$-5|−5|(5)|5-|($5)|$(5)|( 5 € )|5- €|5 €-", "-5", Plain),
        ("12 500|12\u{a0}500|12\u{202f}500|12'500|12’500", "12500", Plain),
        ("£-.5", "-.5", point),
        ("1,234.5|1 234.5|1'234.5", "1234.5", point),
        ("1,234,567|12,34,567", "1234567", point),
        ("0.125", "0.125", point),
        ("1234.567|1,234.567", "1234.567", point),
        ("1.500e3", "1.500e3", point),
        (" 12,5 € ", "12.5", comma),
        (",5", ".5", comma),
        ("0,125", "0.125", comma),
        ("1234,567|1.234,567|1 234,567", "1234.567", comma),
        ("1.234.567", "1234567", comma),
        ("2,07418E+11", "2.07418e11", comma),
        ("$inf", "inf", Plain),
    ];
    for (texts, plain, clue) in cases {
        for (text, mark) in texts.split('|').flat_map(|text| [(text, Point), (text, Comma)]) {
            let amount = Amount::read(text, mark).unwrap_or_else(|| panic!("{text}"));
            assert_eq!((amount.plain(), amount.clue, Ok(amount.to_float())), (plain, clue, plain.parse()), "{text}");
        }
    }
    let others = "| |$|.|,|-|()|1,2,3|5,|1;2|1$2|5%|$5$|-$-5|(-5)|-5-|+ 5|7_5|12 34|1 2345|012 345|1.234 567|1,234,56|1.234.5|\
                  1,234 567.5|123,45,678|1,000.5e3|1e|e5|1e5.5|(nan)|infinite|1..2";
    others.split('|').for_each(|text| assert!(Amount::read(text, Point).is_none(), "{text}"));
}

#[test]
fn a_mark_decides_two_way_amounts() {
    for (text, by_point, by_comma) in
        [("7.000", "7", "7000"), ("-2,375", "-2375", "-2.375"), ("(999.500) €", "-999.5", "-999500")]
    {
        let [point, comma] = [Point, Comma].map(|mark| Amount::read(text, mark).unwrap());
        assert_eq!((point.clue, point.to_string(), comma.to_string()), (TwoWay, by_point.into(), by_comma.into()));
    }
}

#[test]
fn unusual_forms_are_evident_only_with_a_fraction_or_a_currency_sign() {
    let is_evident = |text| Amount::read(text, Comma).unwrap().is_evident();
    assert!(["-5", "1,234,567", "7.000", "(5,5)", "€ 1.234.567", "1 000,5"].into_iter().all(is_evident));
    assert!(!["(555)", "555-", "555 123 456", "192.168.100.200", "1,23,456", "−5"].into_iter().any(is_evident));
}

#[test]
fn whole_amounts_are_exact() {
    let whole = |text| Amount::read(text, Point).unwrap().to_integer();
    assert_eq!(whole("9,007,199,254,740,993"), Some(integer("9007199254740993")));
    assert_eq!(
        (whole("-1.234,56"), whole("1.5e3"), whole("1e3")),
        (Some(integer("-1234")), Some(integer("1500")), None)
    );
}

#[test]
fn ties_of_the_shortest_digits_go_away_from_zero() {
    for (number, places, rounded) in [
        (2.675, 2, "2.68"),
        (-0.125, 2, "-0.13"),
        (1.005, 2, "1.01"),
        (1.0049999999999997, 2, "1.0"),
        (2.5, 0, "3.0"),
        (250.0, -2, "300.0"),
        (123456789012345.5, 0, "123456789012346.0"),
        (1.25e-30, 31, "1.3e-30"),
        (1.5, i64::MAX, "1.5"),
        (-1.5, i64::MIN, "-0.0"),
        (f64::MAX, -308, "inf"),
        (f64::NAN, 2, "nan"),
    ] {
        assert_eq!(repr(round(number, places)), rounded, "{number} to {places}");
    }
}

#[test]
fn decimals_beyond_the_range_of_floats_stay_cheap_and_exact() {
    let [huge, tiny, vast] = ["1e300", "1e-300", "1e999999999"].map(|text| Decimal::parse(text).unwrap());
    assert_eq!(huge.plus(&tiny).plus(&huge.negated()).to_float(), 1e-300);
    assert_eq!((huge.times(&huge).to_float(), huge.times(&huge).over(&huge)), (f64::INFINITY, 1e300));
    assert_eq!((tiny.times(&tiny).to_float(), vast.to_float()), (0.0, f64::INFINITY));
    assert!(vast.plus(&vast.negated()).is_nan());
}

#[test]
fn a_range_is_empty_if_a_bound_is_a_float_but_no_decimal() {
    for bound in ["-inf", "-1e99999999999"] {
        assert!(!DecimalRange::new(Some(bound), None).contains("5"), "{bound}");
    }
}

#[test]
fn truncates_at_the_edges_of_64_bits() {
    assert_eq!(truncate(-2.9), Some(Integer::Small(-2)));
    assert_eq!(truncate(i64::MIN as f64), Some(Integer::Small(i64::MIN)));
    assert_eq!(truncate(i64::MAX as f64), Some(integer("9223372036854775808")));
    assert_eq!((truncate(f64::NAN), truncate(f64::INFINITY)), (None, None));
}

#[test]
fn prints_floats_as_python_does() {
    for text in ["3.0", "-0.0", "9999999999999998.0", "1e+16", "0.0001", "1e-05", "-9.5e-05", "5e-324", "1.5e+300"] {
        assert_eq!(repr(text.parse().unwrap()), text);
    }
}

#[test]
fn rounds_the_exact_value() {
    for (number, places, rounded) in [
        (2.675, 2, "2.67"),
        (0.125, 2, "0.12"),
        (0.025, 2, "0.03"),
        (-0.4, 0, "-0.0"),
        (2.5, 0, "2.0"),
        (250.0, -2, "200.0"),
        (2.6e30, -30, "3e+30"),
        (1.26e-30, 31, "1.3e-30"),
        (1.5, i64::MAX, "1.5"),
        (-1.5, i64::MIN, "-0.0"),
        (f64::INFINITY, -2, "inf"),
    ] {
        assert_eq!(repr(round_binary(number, places)), rounded, "{number} to {places}");
    }
}

#[test]
fn takes_remainders_of_decimal_forms() {
    for (dividend, divisor, remainder) in [
        (-7.0, 3.0, "2.0"),
        (7.0, -3.0, "-2.0"),
        (-6.0, 3.0, "-0.0"),
        (1.15, 0.05, "0.0"),
        (-0.1, 0.8, "0.7"),
        (1e28, 3.0, "1.0"),
        (1e30, 7.0, "5.0"),
        (-1e-30, 1.0, "1.0"),
        (-3.0, f64::INFINITY, "inf"),
        (f64::INFINITY, 3.0, "nan"),
    ] {
        assert_eq!(modulo(dividend, divisor).map(repr).as_deref(), Some(remainder), "{dividend} mod {divisor}");
    }
    assert_eq!(modulo(1.0, -0.0), None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whole_remainders_are_those_of_single_numbers(
        dividend in prop_oneof![-50i64..50, -999_999_999_999_999i64..999_999_999_999_999],
        divisor in prop_oneof![-9i64..9, -99_999_999_999i64..99_999_999_999],
        fraction in prop_oneof![4 => Just(0.0), 1 => Just(0.5)],
    ) {
        let (dividend, divisor, mut out) = (dividend as f64 + fraction, divisor as f64, [0.0; 64]);
        let done = whole_remainders(&[dividend; 64], &[divisor; 64], &mut out) == u64::MAX;
        let wanted = modulo(dividend, divisor).filter(|_| fraction == 0.0);
        prop_assert_eq!(done.then_some(out[0].to_bits()), wanted.map(f64::to_bits));
    }

    #[test]
    fn quick_readers_take_exactly_their_forms(text in r"-?[0-9]{0,18}|-?[0-9]{0,9}\.[0-9]{0,9}|[0-9]{0,9}[-./:é0]{1,2}[0-9.]{0,9}") {
        let unsigned = text.strip_prefix('-').unwrap_or(&text);
        let parts: Vec<_> = unsigned.split('.').collect();
        let digits = parts.concat().len();
        let well_formed = parts.iter().all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()));
        prop_assert_eq!(quick_int(&text), text.parse().ok().filter(|_| digits <= 16));
        let float = text.parse().ok().filter(|_| well_formed && digits <= 15);
        prop_assert_eq!(quick_float(&text).map(f64::to_bits), float.map(f64::to_bits));
    }

    #[test]
    fn printed_floats_read_back(number: f64) {
        prop_assert_eq!(plain_float(&repr(number)).map(f64::to_bits), Some(number.to_bits()));
    }

    #[test]
    fn rounding_agrees_with_exact_printing(thousandths in -100_000..100_000, places in 0..4usize) {
        let number = f64::from(thousandths * 5) / 1000.0;
        prop_assert_eq!(Ok(round_binary(number, places as i64)), format!("{number:.places$}").parse());
    }
}

#[test]
fn the_quick_readers_agree_with_the_full_one() {
    const PIECES: [&str; 16] =
        ["1", "23", "456", "789", "000", "0", ".", ",", ".125", ",250", "-", "$", " €", "£", " ", "12345678901"];
    let (mut chance, mut read) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..60_000 {
        let text: String = (0..chance.usize(1..7)).map(|_| PIECES[chance.usize(..PIECES.len())]).collect();
        for mark in [DecimalMark::Point, DecimalMark::Comma] {
            let Some((float, exact)) = other_usual_float(&text, mark).zip(other_usual_decimal(&text, mark)) else {
                continue;
            };
            let amount = Amount::read(&text, mark).expect(&text);
            assert_eq!(float.to_bits(), amount.to_float().to_bits(), "{text}");
            assert!(exact.plus(&amount.to_decimal().negated()).is_zero(), "{text}");
            assert_ne!(amount.clue, Clue::Unmistakable(mark.other()), "{text}");
            read += 1;
        }
    }
    assert!(read > 10_000, "{read}");
    assert_eq!(other_usual_float("-1.234.567,89 €", DecimalMark::Comma), Some(-1_234_567.89));
    assert_eq!(other_usual_float("0.00123456789012345678", DecimalMark::Point), Some(0.001_234_567_890_123_456_7));
}
