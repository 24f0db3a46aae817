//! JSON Schemas and XSDs of several files, and what cannot be checked.

use crate::harness::run_among;

#[test]
fn a_reference_under_an_id_finds_the_sibling_file() {
    for (id, own) in [("$id", ""), ("id", r#""$schema": "http://json-schema.org/draft-04/schema#","#)] {
        let main = format!(r#"{{{own} "{id}": "https://a.invalid/v1/order", "items": {{"$ref": "parts/line.json"}}}}"#);
        let line = format!(r#"{{{own} "{id}": "https://b.invalid/line.json", "items": {{"$ref": "qty.json"}}}}"#);
        for (data, is_valid) in [("[[1]]", true), ("[[1.5]]", false)] {
            let parts = [
                ("s/order.json", &*main),
                ("s/parts/line.json", &line),
                ("s/parts/qty.json", r#"{"type": "integer"}"#),
            ];
            let seen =
                run_among(r#"$[*][ jsonschema("s/order.json") ]"#, &[&[("data.json", data)], &parts[..]].concat());
            assert_eq!(seen.unwrap().verdicts[0].valid, is_valid, "{id} {data}");
        }
    }
}

fn xsd(declarations: &str, document: &str) -> Result<bool, String> {
    let schema = format!("<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema'>{declarations}</xs:schema>");
    run_among(r#"$[*][ xsd("s.xsd") ]"#, &[("data.xml", document), ("s.xsd", &schema)])
        .map(|seen| seen.verdicts[0].valid)
}

fn restricted(facet: &str) -> String {
    format!(
        "<xs:element name='r'><xs:simpleType><xs:restriction base='xs:string'>{facet}</xs:restriction></xs:simpleType></xs:element>"
    )
}

#[test]
fn lengths_count_characters_and_declared_entities_are_expanded() {
    let two = restricted("<xs:length value='2'/>");
    for (document, is_valid) in
        [("<r>é😀</r>", true), ("<r>é</r>", false), ("<!DOCTYPE r [<!ENTITY e 'ab'>]><r>&e;</r>", true)]
    {
        assert_eq!(xsd(&two, document), Ok(is_valid), "{document}");
    }
}

#[test]
fn patterns_have_the_syntax_of_xsd() {
    for (pattern, good, bad) in
        [("a|b", "b", "ab"), ("[a-z-[aeiou]]", "b", "e"), (r"\p{IsBasicLatin}", "e", "é"), ("^a", "^a", "a")]
    {
        let element = restricted(&format!("<xs:pattern value='{pattern}'/>"));
        assert_eq!(
            [good, bad].map(|text| xsd(&element, &format!("<r>{text}</r>"))),
            [Ok(true), Ok(false)],
            "{pattern}"
        );
    }
}

#[test]
fn a_union_takes_what_any_member_takes() {
    let union =
        "<xs:element name='r'><xs:simpleType><xs:union memberTypes='xs:int xs:date'/></xs:simpleType></xs:element>";
    assert_eq!(
        ["7", "2024-02-29", "2023-02-29"].map(|text| xsd(union, &format!("<r>{text}</r>"))),
        [true, true, false].map(Ok)
    );
}

#[test]
fn what_cannot_be_checked_is_refused_by_name() {
    let asserts = "<xs:element name='r'><xs:complexType><xs:assert test='false()'/></xs:complexType></xs:element>";
    assert!(xsd(asserts, "<r/>").unwrap_err().contains("assert"));
    assert!(xsd("<xs:element name='r' type='unheard'/>", "<r/>").unwrap_err().contains("unheard"));
}
