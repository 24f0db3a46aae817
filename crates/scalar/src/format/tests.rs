use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::number::{Amount, plain_float, plain_int};

/// Formats a value that is an int, a float or text, whichever it reads as first.
fn formatted(value: &str, spec: &str) -> Result<String, FormatError> {
    const EARLIER: &str = "é1.0e";
    let (spec, mut out) = (Spec::parse(spec)?, String::from(EARLIER));
    let result = match (plain_int(value), plain_float(value)) {
        (Some(int), _) => spec.write_int(&int, &mut out),
        (_, Some(float)) => spec.write_float(float, &mut out),
        _ => spec.write_text(value, &mut out),
    };
    let written = out.strip_prefix(EARLIER).expect("earlier text is kept");
    assert!(result.is_ok() || written.is_empty());
    result.map(|()| written.to_owned())
}

#[test]
fn formats_as_python_does() {
    for (value, spec, expected) in [
        ("héllo", "·^6.3s", "·hél··"),
        ("a", "05", "a0000"),
        ("5", "<05", "50000"),
        ("-5", "*=+5", "-***5"),
        ("1234", "08,", "0,001,234"),
        ("1234", "0>8,", "0001,234"),
        ("255", "#012_X", "0X0_0000_00FF"),
        ("-5", "#b", "-0b101"),
        ("233", "3c", "  é"),
        ("100000000000000000000", " ,d", " 100,000,000,000,000,000,000"),
        ("3", ".1%", "300.0%"),
        ("1234.5", ",.2f", "1,234.50"),
        ("0.005", ".2f", "0.01"),
        ("2.5", "#.0f", "2."),
        ("0.1", ".20f", "0.10000000000000000555"),
        ("-0.001", "z.1f", "0.0"),
        ("12345.678", ".2E", "1.23E+04"),
        ("999999.5", "g", "1e+06"),
        ("100000.0", "g", "100000"),
        ("0.0001", "#.3g", "0.000100"),
        ("10.0", ".3", "10.0"),
        ("100.0", ".3", "1e+02"),
        ("1e16", "#", "1.e+16"),
        ("-inf", "z08,F", "-0000INF"),
        ("-nan", "+", "+nan"),
    ] {
        assert_eq!(formatted(value, spec).as_deref(), Ok(expected), "{value} as {spec}");
    }
}

#[test]
fn refuses_what_does_not_fit() {
    for spec in [".", "5.2ff", ",_", ",x", "_n", ":.2f", "q"] {
        assert_eq!(Spec::parse(spec), Err(FormatError::InvalidSpec(spec.into())));
    }
    for spec in ["10001", ".99999999999999999999999f"] {
        assert_eq!(Spec::parse(spec), Err(FormatError::TooLarge));
    }
    for (value, spec, message) in [
        ("a", ".2f", "`f` in a format spec does not apply to text"),
        ("a", "=5", "`=` in a format spec does not apply to text"),
        ("5", ".2", "`.` in a format spec does not apply to a whole number"),
        ("5.0", "d", "`d` in a format spec does not apply to a float"),
        ("-1", "c", "the number is out of range for the format type `c`"),
        (&"9".repeat(400), "f", "the number is out of range for the format type `f`"),
    ] {
        assert_eq!(formatted(value, spec).unwrap_err().to_string(), message);
    }
}

#[test]
fn takes_the_largest_sizes() {
    assert_eq!(formatted("0.0001", "#.10000g").unwrap().len(), 10_005);
    assert_eq!(formatted("1", "010000,").unwrap().len(), 10_001);
}

#[test]
fn splits_a_template_into_pieces() {
    let field = |conversion, spec: &str| FormatPiece::Field { conversion, spec: spec.into() };
    let literal = |text: &str| FormatPiece::Literal(text.into());
    assert_eq!(
        FormatString::parse("a{{b{0!r}{0:%H:%M}}}").unwrap().pieces(),
        [literal("a{b"), field(Some(Conversion::Repr), ""), field(None, "%H:%M"), literal("}")]
    );
    assert_eq!(FormatString::parse("{}").unwrap().pieces(), [field(None, "")]);
}

#[test]
fn refuses_templates_that_need_more_than_the_value() {
    for (text, field) in [("{}{}", ""), ("{}{0}", "0"), ("{0}{}", ""), ("{1}", "1"), ("{0.a}", "0.a"), ("{!x}", "!x")] {
        assert_eq!(FormatString::parse(text), Err(FormatError::InvalidField(field.into())));
    }
    assert_eq!(FormatString::parse("a{0"), Err(FormatError::LoneBrace('{')));
    assert_eq!(FormatString::parse("a}b}"), Err(FormatError::LoneBrace('}')));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn fixed_notation_agrees_with_the_standard_library(number in -1e6..1e6, places in 0..25usize, width in 0..30usize) {
        let expected = format!("{number:+0width$.places$}");
        prop_assert_eq!(formatted(&format!("{number:e}"), &format!("+0{width}.{places}f")), Ok(expected));
    }

    #[test]
    fn grouped_numbers_read_back(number: i64, shift in 0..64u32) {
        let digits = (number >> shift).to_string();
        prop_assert_eq!(Amount::read(&formatted(&digits, "^30,").unwrap(), Default::default()).unwrap().to_integer(), plain_int(&digits));
    }
}
