use shardpath_scalar::pattern;

use super::*;
use crate::json_schema::to_serde;
use crate::parse_lenient;

const DOCUMENT: &str = "{a: [{n: 'x', q: 3, t: [1, 2]}, {n: 'y', q: 10.5, b: true}, {n: 'z', q: '7', b: null}],
    o: {k: 1, j: {k: 2}}, s: 'héllo', 'a-b': 4}";

fn select(path: &str) -> Result<String, Error> {
    let path = JsonPath::new(path, DocumentLimits { nesting: 100, patterns: pattern::PatternLimits::default() })?;
    let mut hits = Vec::new();
    path.select(&parse_lenient(DOCUMENT, 100)?, &mut |hit| hits.push(to_serde(hit).unwrap().to_string()))?;
    let plain = to_serde(&parse_lenient(DOCUMENT, 100)?)?.to_string();
    let mut skimmed = Vec::new();
    assert!(path.skim(&plain, 100, &mut |hit| skimmed.push(to_serde(hit).unwrap().to_string())));
    assert_eq!(skimmed, hits);
    Ok(hits.join(" ").replace('"', ""))
}

#[test]
fn paths_select() {
    for (path, hits) in [
        ("$.a-b", "4"),
        ("o.j['k']", "2"),
        ("$.s,'a-b'", "héllo 4"),
        ("$.a[0, -1, 9].n", "x z"),
        ("$.a[::-1].n", "z y x"),
        ("$.a[-9:2].n", "x y"),
        ("$.a[2:1].n", ""),
        ("$.a.*", ""),
        ("$.o[*].k", "1"),
        ("$..k", "1 2"),
        ("$.o.k|j", "1 {k:2}"),
        ("$.a[*] wherenot b.n", "x"),
        ("a[0].n|s[0]", "x"),
        ("o.j[*]|s", "{k:2} héllo"),
        ("$.s[1]", "é"),
        ("$.s.`len`", "5"),
        ("$.o.`keys`", "k j"),
        ("$.a[?q > 5].n", "y z"),
        ("$.a[?(@.q > 10)].n", "y"),
        ("$.a[?(@.q != 10.5) & (@.n =~ '[yz]')].n", "z"),
        ("$.a[?(@.t[*] == 2)].n", "x"),
        ("$.a[?(@.b)].n", "y z"),
        ("$.a[?(@.b == null)].n", "z"),
        ("$.o[?(@ == 1)]", "1"),
    ] {
        assert_eq!(select(path).as_deref(), Ok(hits), "{path}");
    }
}

#[test]
fn skimming_takes_the_last_of_a_key_and_gives_up_on_what_it_cannot_do() {
    let skim = |path, text| {
        let path =
            JsonPath::new(path, DocumentLimits { nesting: 100, patterns: pattern::PatternLimits::default() }).unwrap();
        let mut hits = String::new();
        path.skim(text, 3, &mut |hit| hits += &to_serde(hit).unwrap().to_string()).then_some(hits)
    };
    assert_eq!(skim("$[*].ab", r#"[{"ab": 1, "\u0061b": 2}, 7, {"": 0, "a\u0062": [3]}]"#).unwrap(), "2[3]");
    for (path, text) in [("$[*]", "[1, 2,]"), ("$.a", r#"{"a": 1} x"#), ("$.a", r#"{"b": [[[]]]}"#), ("a.$", "{}")] {
        assert_eq!(skim(path, text), None, "{text}");
    }
}

#[test]
fn a_refusal_names_its_cause() {
    for (path, cause) in [
        ("$.a[", "character 5: expected a name"),
        ("$.o.k + 1", "arithmetic"),
        ("$.a[/n]", "sorting"),
        ("$.o.`parent`", "`parent` is not supported"),
        ("$.a[::0]", "step"),
        ("$['a", "never closed"),
        (&"(".repeat(100_000), "200 parts"),
        (&format!("${}.absent", ".($|$)".repeat(40)), "too many times"),
    ] {
        let message = select(path).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}
