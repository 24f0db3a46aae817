use super::*;

#[test]
fn yaml_and_json_give_one_tree() {
    let yaml = "\u{feff}a: &n {x: 1.50, y: \"1\"}\nb:\n  <<: *n\n  y: [007, ~, True, 2020-01-01, NaN]\n";
    let json = r#"{"a":{"x":1.50,"y":"1"},"b":{"y":["007",null,true,"2020-01-01","NaN"],"x":1.50}}"#;
    assert_eq!([yaml, json].map(|source| parse(source, 10).unwrap().to_json()), [json; 2]);
}

#[test]
fn spans_are_bytes() {
    for source in ["\u{feff}é: [ü, wörd]", "\u{feff}{\"é\": [\"ü\", \"wörd\"]}"] {
        let root = parse(source, 10).unwrap();
        assert_eq!(source[root.at("/é/1").unwrap().span.clone()].trim_matches('"'), "wörd");
    }
}

#[test]
fn aliases_and_nesting_have_limits() {
    let doubling: String = (1..60).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let doubling = format!("a0: &a0 x\n{doubling}");
    assert_eq!(parse(&doubling, 100).unwrap_err().code, "limit");
    for deep in [doubling, "- ".repeat(10_000), "[[[[[[1]]]]]]".into()] {
        assert_eq!(parse(&deep, 5).unwrap_err().code, "nesting-limit");
    }
    assert!(parse("&a [*a]", 5).unwrap_err().message.contains("own anchor"));
}
