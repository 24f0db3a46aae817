//! Table Schema: its types, constraints, keys and headers.

use serde_json::{Value, json};
use shardpath::Language;

use crate::harness::{Job, Seen};

pub fn run(language: Language, schema: &str, name: &str, data: &str) -> Result<Seen, String> {
    Job { language, name, ..Job::new(schema, data.as_bytes()) }.run()
}

/// Each error as `line code header`.
pub fn listed(errors: &Value) -> Vec<String> {
    let brief = |error: &Value| {
        let [code, header] = ["code", "header"].map(|key| error[key].as_str().unwrap_or_default());
        format!("{} {code} {header}", error["line"]).trim_end().to_owned()
    };
    errors.as_array().unwrap().iter().map(brief).collect()
}

#[track_caller]
fn errors(schema: Value, data: &str) -> Vec<String> {
    listed(&run(Language::TableSchema, &schema.to_string(), "data.csv", data).unwrap().result(0)["errors"])
}

/// The code of each cell's first error, or `.`. The cells come so often that whole blocks are read.
#[track_caller]
fn codes(mut field: Value, cells: &[&str]) -> String {
    field["name"] = "a".into();
    let rows: String = cells.iter().map(|cell| format!("\"{}\",x\n", cell.replace('"', "\"\""))).collect();
    let errors = errors(json!({"fields": [field, {"name": "b"}]}), &format!("a,b\n{}", rows.repeat(20)));
    let code = |line| errors.iter().find_map(|error| error.strip_prefix(&format!("{line} "))?.strip_suffix(" a"));
    Vec::from_iter((1..=cells.len()).map(|line| code(line).unwrap_or("."))).join(" ")
}

#[test]
fn numbers_are_read_and_bounded_by_their_value() {
    let whole = json!({"type": "integer", "constraints": {"minimum": 1, "exclusiveMaximum": "100", "required": true}});
    assert_eq!(codes(whole, &["1", "+099", "100", "0", "1.0", "", " 7 "]), ". . range range type required .");
    let long = json!({"type": "integer", "constraints": {"maximum": 9_007_199_254_741_000_u64}});
    assert_eq!(codes(long, &["123456789012", "9007199254741000", "9007199254741001"]), ". . range");
    let money = json!({"type": "number", "decimalChar": ",", "groupChar": ".", "bareNumber": false, "constraints": {"maximum": 1500.5}});
    assert_eq!(codes(money, &["1,5", "1.500,50 €", "1.501", "NaN", "€"]), ". . range range type");
    let listed = json!({"type": "number", "constraints": {"enum": [0.5, "1e3"]}});
    assert_eq!(codes(listed, &[".50", "1000", "5"]), ". . enum");
}

#[test]
fn dates_are_bounded_in_their_own_format_or_in_that_of_iso() {
    for least in ["01/03/2024", "2024-03-01"] {
        let field = json!({"type": "date", "format": "%d/%m/%Y", "constraints": {"minimum": least}});
        assert_eq!(codes(field, &["01/03/2024", "29/02/2024", "30/02/2024", "2024-03-01"]), ". range type type");
    }
    let field = json!({"type": "datetime", "constraints": {"maximum": "2024-03-01T12:00:00Z"}});
    assert_eq!(
        codes(field, &["2024-03-01T12:00:00", "2024-03-01T12:00:01", "2024-03-01T13:00:00+01:00", "2024-03-01"]),
        ". range . type"
    );
    assert_eq!(
        codes(json!({"type": "duration", "constraints": {"minimum": "PT1H"}}), &["P1D", "PT59M", "1h"]),
        ". range type"
    );
}

#[test]
fn strings_match_their_whole_pattern() {
    let field = |constraints| json!({"type": "string", "constraints": constraints});
    assert_eq!(codes(field(json!({"pattern": "a|b"})), &["a", "ax", "xb", "a\n"]), ". pattern pattern pattern");
    assert_eq!(codes(field(json!({"pattern": r"\p{Lu}[a-z-[aeiou]]+"})), &["Ébc", "Éba", "ébc"]), ". pattern pattern");
    assert_eq!(codes(field(json!({"minLength": 2, "maxLength": 3})), &["é", "éé", "éééé", ""]), "length . length .");
    assert_eq!(codes(json!({"type": "string", "format": "email"}), &["a@b.org", "a@b"]), ". type");
}

#[test]
fn collections_and_categories_have_their_constraints() {
    let categories = json!({"type": "integer", "categories": [{"value": 1, "label": "low"}, {"value": 2}]});
    assert_eq!(codes(categories, &["01", "3"]), ". enum");
    let list = json!({"type": "list", "itemType": "date", "delimiter": ";", "constraints": {"maxLength": 1}});
    assert_eq!(codes(list, &["2024-01-01", "2024-01-01;2024-01-02", "x"]), ". length type");
    let object = json!({"type": "object", "constraints": {"jsonSchema": {"properties": {"n": {"type": "integer"}}}}});
    assert_eq!(codes(object, &[r#"{"n": 1}"#, r#"{"n": "1"}"#, "[]"]), ". schema type");
}

#[test]
fn a_fields_missing_values_replace_the_schemas() {
    let required = json!({"required": true});
    let schema = json!({"missingValues": ["", {"value": "NA", "label": "not asked"}], "fields": [
        {"name": "a", "type": "integer", "constraints": required},
        {"name": "b", "type": "integer", "missingValues": ["-"]},
    ]});
    assert_eq!(
        errors(schema, "a,b\nNA,1\n1,-\n1,NA\n1,\nna,1\n"),
        ["1 required a", "3 type b", "4 type b", "5 type a"]
    );
}

#[test]
fn keys_repeat_by_value_and_not_where_a_part_is_missing() {
    let fields = json!([{"name": "a", "type": "integer"}, {"name": "b", "type": "number"}, {"name": "c"}]);
    let data = "a,b,c\n1,1.5,x\n01,1.50,x\n1,,x\n1,,x\n11,.5,x\ny,1,x\ny,1,x\n";
    let unique = errors(json!({"fields": fields, "uniqueKeys": [["a", "b"]]}), data);
    assert_eq!(unique, ["2 duplicate a", "6 type a", "7 type a"]);
    let primary = errors(json!({"fields": fields, "primaryKey": ["a", "b"]}), data);
    assert_eq!(primary, ["2 duplicate a", "3 required b", "4 required b", "6 type a", "7 type a"]);
}

#[test]
fn a_row_must_be_filled_and_as_wide_as_the_header() {
    let schema = json!({"fields": [{"name": "a", "constraints": {"required": true}}, {"name": "b"}]});
    let found = errors(schema.clone(), "a,b\n1\n1,2,3\n\n,\n1,2\n\n");
    assert_eq!(found, ["1 missing-field b", "2 extra-field 2", "3 blank-row", "4 blank-row"]);
    assert_eq!(errors(schema.clone(), ""), ["0 no-data"]);
    assert!(errors(schema, "\u{feff} a ;b\r\n").is_empty());
}

#[test]
fn fields_match_columns_as_the_schema_says() {
    let headers = ["a,b\n1,x\n", "b,a\nx,1\n", "a\n1\n", "c,b,a\nx,x,1\n", "c\nx\n"];
    for (way, expected) in
        [("exact", "+----"), ("equal", "++---"), ("subset", "++-+-"), ("superset", "+++--"), ("partial", "++++-")]
    {
        let schema = json!({"fieldsMatch": way, "fields": [{"name": "a", "type": "integer"}, {"name": "b"}]});
        let verdicts = headers.map(|data| if errors(schema.clone(), data).is_empty() { '+' } else { '-' });
        assert_eq!(String::from_iter(verdicts), expected, "{way}");
    }
    let schema = json!({"fieldsMatch": "partial", "primaryKey": "a", "fields": [{"name": "a"}, {"name": "b"}]});
    assert_eq!(errors(schema, "b,b\n1,2\n"), ["0 repeated-header b", "0 missing-header a"]);
}

#[test]
fn sound_rows_are_collected_under_the_header() {
    let seen =
        run(Language::TableSchema, "fields:\n  - {name: n, type: integer}\n", "data.csv", "n\n1\nx\n3\n").unwrap();
    assert_eq!(seen.lines[0], ["n\n1\n3\n", "n\nx\n"]);
    assert_eq!(seen.result(0)["errors"][0]["message"], r#""x" is not an integer"#);
}

#[test]
fn mistakes_show_their_place() {
    for (field, words) in [
        ("type: integr", ["rules:3:11", "did you mean `integer`?"]),
        ("constraints: {requird: true}", ["rules:3:19", "did you mean `required`?"]),
        ("constraints: {minimum: 1}", ["rules:3:19", "does not apply to a string"]),
        ("constraints: {pattern: '('}", ["rules:3:28", "error[pattern]"]),
        ("type: date\n    format: DD/MM/YYYY", ["rules:4:13", "strptime"]),
        ("type: date\n    constraints: {minimum: soon}", ["rules:4:28", "this is not a date"]),
        ("type: number\n    groupChar: .", ["rules:4:16", "decimalChar"]),
        ("type: string\nprimaryKey: [nmae]", ["rules:4:14", "did you mean `name`?"]),
        ("type: [", ["rules:", "not YAML"]),
    ] {
        let schema = format!("fields:\n  - name: name\n    {field}\n");
        let refusal = run(Language::TableSchema, &schema, "data.csv", "name\n").unwrap_err();
        assert!(words.iter().all(|word| refusal.contains(word)), "{refusal}");
    }
}

#[test]
fn keys_that_check_nothing_get_a_warning() {
    let schema = json!({"fields": [{"name": "a", "required": true, "title": "A", "unit": "kg"}], "primarykey": "a"});
    let warnings = run(Language::TableSchema, &schema.to_string(), "data.csv", "a\n").unwrap().warnings;
    assert!(
        matches!(&warnings[..], [key, field] if key.contains("`primaryKey`") && field.contains("`constraints`")),
        "{warnings:?}"
    );
}

#[test]
fn records_are_bound_by_their_keys() {
    let schema = json!({"fields": [
        {"name": "id", "type": "integer", "constraints": {"required": true}},
        {"name": "price", "type": "number", "decimalChar": ","},
        {"name": "tags", "type": "array"},
        {"name": "note"},
    ]});
    let data =
        "{\"price\": 1.5, \"id\": 1, \"tags\": [1]}\n{\"id\": null, \"price\": \"1,5\"}\n{\"id\": 1.5, \"tags\": {}}\n";
    let seen = run(Language::TableSchema, &schema.to_string(), "data.jsonl", data).unwrap();
    assert_eq!(listed(&seen.result(0)["errors"]), ["1 required id", "2 type id", "2 type tags"]);
}
