use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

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
    assert_eq!(loose_int(&"9".repeat(4301)), None);
}

#[test]
fn reads_amounts() {
    for (text, plain, int) in [
        ("$5", "5", Some("5")),
        ("-$ 5", "-5", Some("-5")),
        ("£-.5", "-.5", Some("0")),
        (" 12,5 € ", "12.5", Some("12")),
        (",5", ".5", Some("0")),
        ("0,1250", "0.1250", Some("0")),
        ("12,345,678.9", "12345678.9", Some("12345678")),
        ("-1.234,56", "-1234.56", Some("-1234")),
        ("9,007,199,254,740,993", "9007199254740993", Some("9007199254740993")),
        ("1.5e3", "1.5e3", Some("1500")),
        ("1e3", "1e3", None),
        ("$inf", "inf", None),
    ] {
        assert_eq!(without_separators(text).as_deref(), Some(plain));
        assert_eq!(loose_float(text), plain.parse().ok(), "{text}");
        assert_eq!(loose_int(text), int.map(integer), "{text}");
    }
    for text in ["", " ", "$", "1,2,3", "1234,567", "0,125", "5,", "1;2", "1$2", "(5)", "5%", "1 000", "$5$", "-$-5"] {
        assert_eq!((without_separators(text), loose_float(text), loose_int(text)), (None, None, None), "{text}");
    }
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
        assert_eq!(repr(round(number, places)), rounded, "{number} to {places}");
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
        prop_assert_eq!(Ok(round(number, places as i64)), format!("{number:.places$}").parse());
    }
}
