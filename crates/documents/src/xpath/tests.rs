use shardpath_scalar::pattern;

use super::*;

const DOCUMENT: &str = "<r xml:lang='en-GB' xmlns:p='urn:p'><!--c--><i s='A'>bolt</i><i s='B'>nut <b>M4</b></i>\
    <q>3</q><q> 4.5 </q><p:v>é</p:v><c>a<![CDATA[<b>]]>c</c><g><i s='C'/></g></r>";

fn select(path: &str) -> Result<String, Error> {
    let path = XPath::new(path, DocumentLimits { nesting: 100, patterns: pattern::PatternLimits::default() })?;
    Ok(match path.select(DOCUMENT)? {
        Selection::Nodes(texts) => texts.join("|"),
        Selection::Bool(truth) => truth.to_string(),
        Selection::Number(number) => number.to_string(),
        Selection::Text(text) => text,
    })
}

#[test]
fn expressions_evaluate() {
    for (path, result) in [
        ("q | i", "bolt|nut M4|3| 4.5 "),
        ("//i[1]/@s", "A|C"),
        ("(//i)[last()]/@s", "C"),
        ("c/text()", "a<b>c"),
        ("q[1]/preceding-sibling::*[1]", "nut M4"),
        ("count(i[1]/preceding-sibling::node())", "1"),
        ("//b/preceding::*", "bolt"),
        ("name(//b/ancestor::*[2])", "r"),
        ("//b/following::q[. > 4]", " 4.5 "),
        ("v", ""),
        ("name(*[local-name() = 'v'])", "p:v"),
        ("q != q", "true"),
        ("c != c", "false"),
        ("q < q and absent = false()", "true"),
        ("-sum(q) * 2 + 7 mod 4 div 2", "-13.5"),
        ("concat(1 div 0, round(-0.2), round(-2.5), 1e3)", "Infinity0-21000"),
        ("number('inf')", "NaN"),
        ("substring('12345', 1.5, 2.6)", "234"),
        ("translate(substring-after(i[2], 'n'), 'ut', 'U')", "U M4"),
        ("count(q[lang('EN')])", "2"),
    ] {
        assert_eq!(select(path).as_deref(), Ok(result), "{path}");
    }
}

#[test]
fn a_refusal_names_its_cause() {
    for (path, cause) in [
        ("i[", "character 3: expected a step"),
        ("p:v", "local-name()"),
        ("namespace::*", "axis namespace"),
        ("id('a')", "id() is not supported"),
        ("not()", "0 arguments"),
        ("count(1)", "takes nodes"),
        (&"(".repeat(100_000), "200 parts"),
    ] {
        let message = select(path).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_next_sibling_is_found_without_visiting_the_later_ones() {
    let limits = DocumentLimits { nesting: 100, patterns: pattern::PatternLimits::default() };
    let path = XPath::new("count(//a/following-sibling::a[1])", limits).unwrap();
    assert_eq!(path.select(&format!("<r>{}</r>", "<a/>".repeat(100_000))), Ok(Selection::Number(99_999.0)));
}
