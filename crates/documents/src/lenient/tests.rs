use shardpath_scalar::json::outline;

use super::*;

/// Every text that one deletion, or one of a few insertions, makes of a sample.
fn near_misses() -> impl Iterator<Item = String> {
    const SAMPLE: &str =
        r#" {"a": [1, -0.5e+3, true, null, {}], "b\n": "a long é string \u00e9\ud83d\ude00 \" \\", "a": [[], 20]} "#;
    SAMPLE.char_indices().flat_map(|(at, character)| {
        let (before, after) = SAMPLE.split_at(at);
        let insertions = "\"\\,:0.e-]} \u{1}é".chars().map(move |extra| format!("{before}{extra}{after}"));
        insertions.chain([format!("{before}{}", &after[character.len_utf8()..]), before.to_owned()])
    })
}

#[test]
fn the_grammar_is_that_of_an_independent_parser() {
    for text in near_misses() {
        let (ours, theirs) = (parse(&text, 100), serde_json::from_str::<serde_json::Value>(&text));
        assert_eq!(outline(&text, 100, |_, _| ()).err(), ours.clone().err(), "{text}");
        match (ours, theirs) {
            (Ok(ours), Ok(theirs)) => assert_eq!(crate::json_schema::to_serde(&ours), Ok(theirs), "{text}"),
            // Only we take half a surrogate pair.
            (Ok(ours), Err(_)) => assert!(format!("{ours:?}").contains('\u{fffd}'), "{text}"),
            (Err(_), theirs) => assert!(theirs.is_err(), "{text}"),
        }
    }
}

#[test]
fn json5_is_read_only_where_it_is_asked_for() {
    let text = "{a: 'x', /* note */ b: [0x10, .5,], a: null}";
    assert_eq!(parse_lenient(text, 2).unwrap(), parse(r#"{"a": null, "b": [16, 0.5]}"#, 2).unwrap());
    assert!(parse(text, 2).is_err());
    assert!(parse_lenient("{a: 1} 2", 2).is_err());
}

#[test]
fn nesting_stops_at_the_limit() {
    for comment in ["", "/**/"] {
        let nested = |depth| format!("{comment}{}{}", "[".repeat(depth), "]".repeat(depth));
        assert!(parse_lenient(&nested(500), 500).is_ok());
        for depth in [501, 100_000] {
            assert_eq!(parse_lenient(&nested(depth), 500), Err(Error::too_deep("JSON", 500)));
        }
    }
}
