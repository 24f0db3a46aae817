//! From the JSON of a ruleset to its rules, with their patterns and formats compiled.

use indexmap::IndexSet;
use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use shardpath_scalar::date::DateFormatError;
use shardpath_scalar::date::posix::PosixFormat;
use shardpath_scalar::pattern::{self, Pattern, PatternLimits, Syntax};
use shardpath_vm::kernels::cleaning::{self as clean, DateRewrite};
use shardpath_vm::kernels::conditions::{Choices, fits_pattern, is_one_of};
use shardpath_vm::{Kernel, Value};

use crate::diagnostic::{Diagnostic, Span, mark_len, mistake, unless_mistaken};

/// JSON, with trailing commas.
const DIALECT: ParseOptions = ParseOptions {
    allow_trailing_commas: true,
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

const TRANSFORMERS: [&str; 11] = [
    "Trim",
    "None",
    "Capitalize",
    "Choice",
    "Number",
    "Email",
    "PhoneNumber",
    "Zipcode",
    "Regex",
    "RegexMatch",
    "Date",
];

#[derive(Debug)]
pub(crate) struct CleaningRule {
    pub(super) span: Span,
    pub(super) priority: i64,
    /// None for all.
    pub(super) fields: Option<IndexSet<String>>,
    /// It takes the cell, and then the constants.
    pub(super) kernel: &'static Kernel,
    pub(super) constants: Vec<Value<'static>>,
    pub(super) action: Action,
}

/// What becomes of a cell, given the kernel's result. The text is the reason for a rejection.
#[derive(Debug)]
pub(super) enum Action {
    /// The result replaces it.
    Rewrite,
    /// The result replaces it, and None rejects it.
    RewriteOrReject(String),
    /// It is rejected unless the result is this.
    Demand(bool, String),
    /// It is blanked if the result is `True`.
    Blank,
}

/// The rules in the order of the text, or the first mistake in each.
pub(crate) fn parse(source: &str, limits: PatternLimits) -> Result<Vec<CleaningRule>, Vec<Diagnostic>> {
    // Spaces in place of a byte order mark keep all places as they are.
    let text = " ".repeat(mark_len(source)) + &source[mark_len(source)..];
    let parsed = parse_to_ast(&text, &CollectOptions::default(), &DIALECT);
    let parsed = parsed.map_err(|error| {
        vec![mistake(format!("this is not JSON: {}", error.kind()), error.range().start..error.range().end)]
    })?;
    let root =
        parsed.value.ok_or_else(|| vec![mistake("the ruleset is empty", 0..0).help(r#"write {"rules": [...]}"#)])?;
    let listed = member(&root, "rules").and_then(items).map_err(|mistake| vec![mistake])?;
    let mut mistakes = Vec::new();
    let rules =
        listed.iter().filter_map(|json| rule(json, limits).map_err(|mistake| mistakes.push(mistake)).ok()).collect();
    unless_mistaken(rules, mistakes)
}

fn rule(json: &Json, limits: PatternLimits) -> Result<CleaningRule, Diagnostic> {
    let fields = match variant(member(json, "applicability")?, &["Global", "Fields"])? {
        ("Global", _) => None,
        (_, parameters) => Some(texts(member(parameters, "field_names")?)?.into_iter().map(str::to_owned).collect()),
    };
    let whole = |json: &Json| json.as_number_lit()?.value.parse().ok();
    let priority =
        member(json, "priority").map_or(Ok(0), |json| whole(json).ok_or_else(|| expected("a whole number", json)))?;
    let (kernel, constants, action) = transformer(member(json, "transformer")?, limits)?;
    Ok(CleaningRule { span: span(json), priority, fields, kernel, constants, action })
}

fn transformer(
    json: &Json,
    limits: PatternLimits,
) -> Result<(&'static Kernel, Vec<Value<'static>>, Action), Diagnostic> {
    let (name, parameters) = variant(json, &TRANSFORMERS)?;
    let parameter = |name| member(parameters, name);
    let source = || text(parameter("regex")?);
    let pattern = || {
        let compiled =
            Pattern::new(source()?, pattern::PatternOptions { syntax: Syntax::Rust, limits, ..Default::default() });
        let place = span(parameter("regex")?);
        compiled.map(Value::object).map_err(|error| Diagnostic::error("pattern", error.to_string(), place))
    };
    let unmatched = || source().map(|source| format!("did not match pattern {source}"));
    let or_reject = |reason: &str| Action::RewriteOrReject(reason.to_owned());
    Ok(match name {
        "Trim" => (&clean::trim_white_space::KERNEL, vec![], Action::Rewrite),
        "Capitalize" => (&clean::capitalize_words::KERNEL, vec![], Action::Rewrite),
        "None" => (&fits_pattern::KERNEL, vec![pattern()?], Action::Blank),
        "Number" => (&clean::is_plain_whole::KERNEL, vec![], Action::Demand(true, "not a valid number".into())),
        "Email" => (&clean::clean_email::KERNEL, vec![], or_reject("invalid email address")),
        "PhoneNumber" => {
            (&clean::clean_phone_number::KERNEL, vec![], or_reject("not a valid NANP format phone number"))
        }
        "Zipcode" => (&clean::clean_zip_code::KERNEL, vec![], or_reject("not a valid zipcode")),
        "Choice" => {
            let choices = texts(parameter("choices")?)?;
            let action = Action::Demand(true, format!("not in valid choices {choices:?}"));
            (&is_one_of::KERNEL, vec![Value::object(Choices::from_iter(choices))], action)
        }
        "Regex" => {
            let constants = vec![pattern()?, text(parameter("template")?)?.to_owned().into()];
            (&clean::fill_template::KERNEL, constants, or_reject(&unmatched()?))
        }
        "RegexMatch" => {
            let negate = parameter("negate")?;
            let negate = negate.as_boolean_lit().ok_or_else(|| expected("`true` or `false`", negate))?.value;
            let reason = if negate { format!("matched exclusionary pattern {}", source()?) } else { unmatched()? };
            (&fits_pattern::KERNEL, vec![pattern()?], Action::Demand(!negate, reason))
        }
        _ => {
            let inputs =
                items(parameter("input_formats")?)?.iter().map(|json| date_format(json, PosixFormat::for_reading));
            let output = parameter("output_format").or_else(|missing| parameter("output_formats").or(Err(missing)))?;
            let formats = DateRewrite {
                inputs: inputs.collect::<Result<_, _>>()?,
                output: date_format(output, PosixFormat::for_writing)?,
            };
            (&clean::rewrite_date::KERNEL, vec![Value::object(formats)], or_reject("unable to parse as date"))
        }
    })
}

fn date_format(json: &Json, new: fn(&str) -> Result<PosixFormat, DateFormatError>) -> Result<PosixFormat, Diagnostic> {
    new(text(json)?).map_err(|error| Diagnostic::error("bad-argument", error.to_string(), span(json)))
}

/// One of the names, as `"Name"` or `{"Name": parameters}`, and its parameters.
fn variant<'j, 't>(json: &'j Json<'t>, names: &[&str]) -> Result<(&'j str, &'j Json<'t>), Diagnostic> {
    let (name, place, parameters) = match (json.as_string_lit(), json.as_object().map(|object| &object.properties[..]))
    {
        (Some(name), _) => (&*name.value, span(json), json),
        (_, Some([only])) => (only.name.as_str(), span(&only.name), &only.value),
        _ => return Err(expected(&format!("an object with one key, such as {{\"{}\": {{}}}}", names[0]), json)),
    };
    if names.contains(&name) {
        return Ok((name, parameters));
    }
    let unknown = Diagnostic::error("unknown-name", format!("there is no `{name}`"), place);
    Err(unknown.help(format!("write one of: {}", names.join(", "))).suggest(name, names.iter().copied()))
}

fn member<'j, 't>(json: &'j Json<'t>, key: &str) -> Result<&'j Json<'t>, Diagnostic> {
    let found = json.as_object().and_then(|object| object.get(key));
    found.map(|property| &property.value).ok_or_else(|| expected(&format!("an object with the key `{key}`"), json))
}

fn items<'j, 't>(json: &'j Json<'t>) -> Result<&'j [Json<'t>], Diagnostic> {
    json.as_array().map(|array| &array.elements[..]).ok_or_else(|| expected("a list", json))
}

fn text<'j>(json: &'j Json) -> Result<&'j str, Diagnostic> {
    json.as_string_lit().map(|string| &*string.value).ok_or_else(|| expected("a string", json))
}

fn texts<'j>(json: &'j Json) -> Result<Vec<&'j str>, Diagnostic> {
    items(json)?.iter().map(text).collect()
}

fn expected(what: &str, json: &Json) -> Diagnostic {
    mistake(format!("expected {what}"), span(json))
}

fn span(node: &impl Ranged) -> Span {
    node.start()..node.end()
}
