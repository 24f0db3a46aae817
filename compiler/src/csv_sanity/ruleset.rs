//! From the JSON or YAML of a ruleset to its rules, with their patterns and formats compiled.

use indexmap::IndexSet;
use shardpath_scalar::date::DateFormatError;
use shardpath_scalar::date::posix::PosixFormat;
use shardpath_scalar::pattern::{self, Pattern, PatternLimits, Syntax};
use shardpath_vm::kernels::cleaning::{self as clean, DateRewrite};
use shardpath_vm::kernels::conditions::{Choices, fits_pattern, is_one_of};
use shardpath_vm::{Kernel, Value};

use crate::descriptor::{self, Node};
use crate::diagnostic::{Diagnostic, Span, unless_mistaken};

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
pub(crate) fn parse(
    source: &str,
    nesting_limit: usize,
    limits: PatternLimits,
) -> Result<Vec<CleaningRule>, Vec<Diagnostic>> {
    let root = descriptor::parse(source, nesting_limit).map_err(|mistake| vec![mistake])?;
    let listed = root.member("rules").and_then(Node::items).map_err(|mistake| vec![mistake])?;
    let mut mistakes = Vec::new();
    let rules =
        listed.iter().filter_map(|json| rule(json, limits).map_err(|mistake| mistakes.push(mistake)).ok()).collect();
    unless_mistaken(rules, mistakes)
}

fn rule(json: &Node, limits: PatternLimits) -> Result<CleaningRule, Diagnostic> {
    let fields = match variant(json.member("applicability")?, &["Global", "Fields"])? {
        ("Global", _) => None,
        (_, parameters) => Some(texts(parameters.member("field_names")?)?.into_iter().map(str::to_owned).collect()),
    };
    let priority = json.get("priority").map_or(Ok(0), Node::whole)?;
    let (kernel, constants, action) = transformer(json.member("transformer")?, limits)?;
    Ok(CleaningRule { span: json.span.clone(), priority, fields, kernel, constants, action })
}

fn transformer(
    json: &Node,
    limits: PatternLimits,
) -> Result<(&'static Kernel, Vec<Value<'static>>, Action), Diagnostic> {
    let (name, parameters) = variant(json, &TRANSFORMERS)?;
    let parameter = |name| parameters.member(name);
    let source = || parameter("regex")?.text();
    let pattern = || {
        let compiled =
            Pattern::new(source()?, pattern::PatternOptions { syntax: Syntax::Rust, limits, ..Default::default() });
        let place = parameter("regex")?.span.clone();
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
            let constants = vec![pattern()?, parameter("template")?.text()?.to_owned().into()];
            (&clean::fill_template::KERNEL, constants, or_reject(&unmatched()?))
        }
        "RegexMatch" => {
            let negate = parameter("negate")?.truth()?;
            let reason = if negate { format!("matched exclusionary pattern {}", source()?) } else { unmatched()? };
            (&fits_pattern::KERNEL, vec![pattern()?], Action::Demand(!negate, reason))
        }
        _ => {
            let inputs =
                parameter("input_formats")?.items()?.iter().map(|json| date_format(json, PosixFormat::for_reading));
            let output = parameter("output_format").or_else(|missing| parameter("output_formats").or(Err(missing)))?;
            let formats = DateRewrite {
                inputs: inputs.collect::<Result<_, _>>()?,
                output: date_format(output, PosixFormat::for_writing)?,
            };
            (&clean::rewrite_date::KERNEL, vec![Value::object(formats)], or_reject("unable to parse as date"))
        }
    })
}

fn date_format(json: &Node, new: fn(&str) -> Result<PosixFormat, DateFormatError>) -> Result<PosixFormat, Diagnostic> {
    new(json.text()?).map_err(|error| Diagnostic::error("bad-argument", error.to_string(), json.span.clone()))
}

/// One of the names, as `"Name"` or `{"Name": parameters}`, and its parameters.
fn variant<'j>(json: &'j Node, names: &[&str]) -> Result<(&'j str, &'j Node), Diagnostic> {
    let (name, place, parameters) = match (json.as_text(), json.members()) {
        (Some(name), _) => (name, json.span.clone(), json),
        (_, [only]) => (only.key.as_str(), only.key_span.clone(), &only.value),
        _ => return Err(json.expected(&format!("an object with one key, such as {{\"{}\": {{}}}}", names[0]))),
    };
    if names.contains(&name) {
        return Ok((name, parameters));
    }
    let unknown = Diagnostic::error("unknown-name", format!("there is no `{name}`"), place);
    Err(unknown.help(format!("write one of: {}", names.join(", "))).suggest(name, names.iter().copied()))
}

fn texts(json: &Node) -> Result<Vec<&str>, Diagnostic> {
    json.items()?.iter().map(Node::text).collect()
}
