//! JSON Schema, of which each row or record is an instance.

use serde_json::{Value, json};
use shardpath::Language;

use crate::harness::run_among;
use crate::table_schemas::{listed, run};

#[track_caller]
fn errors_in(name: &str, schema: &Value, data: &str) -> Vec<String> {
    listed(&run(Language::JsonSchema, &schema.to_string(), name, data).unwrap().result(0)["errors"])
}

#[track_caller]
fn errors(schema: Value, data: &str) -> Vec<String> {
    errors_in("data.csv", &schema, data)
}

#[test]
fn a_cell_has_the_type_of_its_property_and_an_empty_one_is_absent() {
    let schema = json!({"required": ["n"], "additionalProperties": false, "properties": {
        "n": {"type": "integer", "minimum": 1},
        "zip": {"type": "string", "minLength": 5},
        "paid": {"type": ["boolean", "null"]},
        "tags": {"type": "array", "items": {"type": "string"}},
    }});
    let data = "n,zip,paid,tags,note\n1,01850,TRUE,\"[\"\"a\"\"]\",\n2.0,,,,\n,1,yes,[1],x\n0,01850,0,[],\n1\n";
    let expected = [
        "3 required n",
        "3 length zip",
        "3 type paid",
        "3 type tags",
        "3 extra-field note",
        "4 range n",
        "5 missing-field zip",
        "5 missing-field paid",
        "5 missing-field tags",
        "5 missing-field note",
    ];
    assert_eq!(errors(schema.clone(), data), expected);
    assert_eq!(errors(schema, "zip\n01850\n"), ["0 missing-header n"]);
}

#[test]
fn types_are_found_through_references_and_choices() {
    let schema = json!({
        "$defs": {"a count": {"type": "integer", "multipleOf": 5}},
        "properties": {
            "a": {"anyOf": [{"$ref": "#/$defs/a%20count"}, {"type": "null"}]},
            "b": {"enum": ["1", 2, true]},
            "c": {"maximum": 3},
        },
        "patternProperties": {"^x": {"type": "number"}},
    });
    let found = errors(schema, "a,b,c,x1\n10,1,3,1.5\n5,2,many,1\n7,3,4,x\n");
    assert_eq!(sorted(found), ["3 enum b", "3 range c", "3 type x1", "3 violation a"]);
}

#[test]
fn keywords_that_tie_cells_together_see_the_whole_row() {
    let schema = json!({
        "properties": {"country": {"type": "string"}, "zip": {"type": "string"}},
        "if": {"properties": {"country": {"const": "US"}}, "required": ["country"]},
        "then": {"properties": {"zip": {"pattern": r"^\d{5}$"}}, "required": ["zip"]},
    });
    assert_eq!(errors(schema, "country,zip\nUS,01850\nUS,N1\nGB,N1\nUS,\n,\n"), ["2 pattern zip", "4 required zip"]);
}

fn sorted(mut errors: Vec<String>) -> Vec<String> {
    errors.sort();
    errors
}

/// Within `allOf`, a schema has no kernels.
#[test]
fn kernels_pass_nothing_that_the_validator_refuses() {
    let formats = ["date", "time", "date-time", "uuid", "ipv4", "hostname", "email", "uri", "uri-reference"];
    let schemas = formats.map(|format| json!({"type": "string", "format": format})).into_iter().chain([
        json!({"type": "integer", "exclusiveMinimum": 0, "maximum": 100}),
        json!({"type": ["number", "string"], "minimum": 0.1, "maxLength": 4}),
        json!({"type": "number", "enum": [1, 2.5, "x"]}),
        json!({"type": "boolean"}),
        json!({"const": "true"}),
        json!({"pattern": r"^\d+\s?\w$", "minLength": 3}),
    ]);
    let schemas = Vec::from_iter(schemas);
    let seeds = [
        "2024-02-28",
        "2023-12-31T23:59:59.5+01:00",
        "10:00:00Z",
        "123e4567-e89b-12d3-a456-426614174000",
        "10.0.255.1",
        "xn--a.example.org",
        "a.b+c@ab--c.org",
        "https://a.org/b?c=%20",
        "100",
        "2.5",
        "1e999",
        "true",
        "٣٣ é",
        "0.1",
    ];
    let mut random = fastrand::Rng::with_seed(21);
    let mut cell = |seed: &str| {
        let mut characters = Vec::from_iter(seed.chars());
        for _ in 0..random.usize(..3) {
            let at = random.usize(..characters.len());
            characters[at] = random.choice("0123469-.:%a ".chars().collect::<Vec<_>>()).unwrap();
        }
        String::from_iter(characters)
    };
    let names = Vec::from_iter((0..schemas.len()).map(|place| format!("c{place}")));
    let rows = seeds.repeat(6).into_iter().map(|seed| vec![cell(seed); names.len()].join(","));
    let data = Vec::from_iter([names.join(",")].into_iter().chain(rows)).join("\n");
    let [screened, judged] = [|schema| schema, |schema| json!({"allOf": [schema]})].map(|wrap: fn(Value) -> Value| {
        let properties = Value::from_iter(names.iter().cloned().zip(schemas.iter().cloned().map(wrap)));
        errors(json!({"properties": properties}), &data)
    });
    assert_eq!(screened, judged);
    assert!(names.iter().all(|name| screened.iter().any(|error| error.ends_with(name))));
}

#[test]
fn a_record_of_jsonl_keeps_its_own_types() {
    let schema = json!({"required": ["n"], "properties": {"n": {"type": "integer"}, "s": {"type": "string"}}});
    let data = "{\"n\": 1, \"s\": \"\"}\n{\"n\": \"1\", \"s\": null}\n\n{}\n";
    assert_eq!(sorted(errors_in("data.jsonl", &schema, data)), ["1 type n", "1 type s", "3 required n"]);
}

#[test]
fn the_function_checks_each_record_of_jsonl() {
    let schema = ("order.json", r#"{"required": ["id"], "properties": {"id": {"type": "integer"}}}"#);
    let check = |data| run_among(r#"$[*][ jsonschema("order.json") ]"#, &[("data.jsonl", data), schema]).unwrap();
    assert!(check("{\"id\": 1}\n\n{\"id\": 2}\n").verdicts[0].valid);
    assert_eq!(check("{\"id\": \"1\"}\n{\"id\": 2}\n{}\n{\"n\": 1}\n").log, ["! line 0", "! line 2", "! line 3"]);
}

#[test]
fn mistakes_show_their_place() {
    for (schema, words) in [
        ("properties:\n  a: {type: strng}", ["rules:2:13", "no sound JSON Schema"]),
        ("properties:\n  a: {pattern: '('}", ["rules:2:16", "regex"]),
        ("properties:\n  a: {$ref: '#/$defs/b'}", ["rules:1:1", "/$defs/b"]),
    ] {
        let refusal = run(Language::JsonSchema, schema, "data.csv", "a\n").unwrap_err();
        assert!(words.iter().all(|word| refusal.contains(word)), "{refusal}");
    }
    let warnings = run(Language::JsonSchema, "properties: {a: {maxlength: 1}}", "data.csv", "a\n").unwrap().warnings;
    assert!(warnings[0].contains("did you mean `maxLength`?"), "{warnings:?}");
}
