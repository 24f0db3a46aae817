//! The quick readers of numbers agree with the full ones and with the standard library.
#![cfg_attr(fuzzing, no_main)]

use shardpath_scalar::notation::DecimalMark;
use shardpath_scalar::number::*;

shardpath_fuzz::target!(|text: &str| {
    let (text, bound) = text.split_once('\n').unwrap_or((text, "0"));
    assert_eq!(is_digits(text), !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()));
    // A leading space keeps a text off the quick paths.
    let spaced = format!(" {text}");
    let bits = |number: Option<f64>| number.filter(|number| !number.is_nan()).map(f64::to_bits);
    assert_eq!(bits(plain_float(text)), bits(plain_float(&spaced)));
    assert_eq!(plain_int(text), plain_int(&spaced));
    for mark in [DecimalMark::Point, DecimalMark::Comma] {
        let amount = Amount::read(text, mark);
        let float = amount.as_ref().map(Amount::to_float);
        assert!(quick_float_with(text, mark).is_none_or(|quick| bits(Some(quick)) == bits(float)));
        assert_eq!(
            amount.map(|amount| amount.to_decimal().to_float()).filter(|float| !float.is_nan()),
            float.filter(|float| !float.is_nan())
        );
    }
    if let Some(number) = quick_int(text) {
        assert_eq!(Ok(number), text.parse());
    }
    if let Some(number) = quick_float(text) {
        assert_eq!(bits(Some(number)), bits(text.parse().ok()));
    }
    if let Ok(number) = text.parse() {
        assert_eq!(bits(plain_float(text)), bits(Some(number)));
        let mut written = String::new();
        write_float(number, &mut written);
        assert_eq!(bits(plain_float(&written)), bits(Some(number)));
        round(number, bound.parse().unwrap_or(2));
        modulo(number, bound.parse().unwrap_or(3.0));
    }
    let is_at_least = compare_decimals(text, bound).is_some_and(|order| order.is_ge());
    assert_eq!(DecimalRange::new(Some(bound), None).contains(text), is_at_least);
});
