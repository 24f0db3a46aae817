//! Measuring, searching and changing text.

use shardpath_scalar::text;

use super::{Example, Vote};
use crate::kernels::values::as_bool;
use crate::keys::same;
use crate::lift::Rest;
use crate::{Context, Fault, Value};

functions! {
    /// How many characters the text has. A missing value has none. It votes yes if there are any.
    #[function(
        vote = Vote::Test(&as_bool::KERNEL),
        example = Example("$[1*][ length(#city) == 5 ]", "city\nMalmö\nOslo", "Malmö"),
    )]
    fn length(text: Option<&'a str>) -> usize {
        text.map_or(0, text::char_count)
    }

    /// The text in upper case.
    #[function(
        vote = Vote::Always(true),
        example = Example("$[1*][ @word = upper(#a) ]", "a\nStraße", "Straße\n@word = 'STRASSE'"),
    )]
    fn upper(text: &'a str, context: &Context<'a>) -> &'a str {
        context.write(|out| text::write_upper(text, out))
    }

    /// The text in lower case.
    #[function(example = Example(r#"$[1*][ lower(#ok) == "yes" ]"#, "ok\nYES\nNo", "YES"))]
    fn lower(text: &'a str, context: &Context<'a>) -> &'a str {
        context.write(|out| text::write_lower(text, out))
    }

    /// The printed forms of the arguments, one after the other. A stack after the first gives its items.
    #[function(example = Example(r#"$[1*][ @bin = concat(#row, "-", 7) ]"#, "row\nA", "A\n@bin = 'A-7'"))]
    fn concat(context: &Context<'a>, a: &Value<'a>, b: &Value<'a>, more: Rest<'_, 'a>) -> Result<&'a str, Fault> {
        context.scratch.try_write(|out| {
            write_part(a, 0, out)?;
            write_part(b, 1, out)?;
            more.try_each(|part, place| write_part(part, place, out))
        })
    }

    /// Whether `part` occurs in the text. It is false if either is missing.
    #[function(
        vote = Vote::Value,
        example = Example(r#"$[1*][ contains(#mail, "@") ]"#, "mail\nkit@example.com\nkit", "kit@example.com"),
    )]
    fn contains(text: Option<&'a str>, part: Option<&'a str>) -> bool {
        text.zip(part).is_some_and(|(text, part)| text.contains(part))
    }

    /// Whether the text begins with `prefix`. Both are trimmed first, and an empty prefix never matches.
    #[function(
        names = &["starts_with", "startswith"],
        vote = Vote::Value,
        example = Example(r#"$[1*][ starts_with(#sku, "AB") ]"#, "sku\nAB-1\nXY-2", "AB-1"),
    )]
    fn starts_with(text: Option<&'a str>, prefix: Option<&'a str>) -> bool {
        let (text, prefix) = (text::strip(text.unwrap_or_default()), text::strip(prefix.unwrap_or_default()));
        !prefix.is_empty() && text.as_bytes().get(..prefix.len()).is_some_and(|start| same(start, prefix.as_bytes()))
    }
}

#[inline(always)]
fn write_part(part: &Value, place: usize, out: &mut String) -> Result<(), Fault> {
    match part {
        Value::Text(part) => out.push_str(part),
        Value::List(list) if place > 0 => list.items().iter().for_each(|item| item.write(out)),
        Value::Bool(_) | Value::Int(_) | Value::Big(_) | Value::Float(_) => part.write(out),
        _ => return Err(Fault::misfit(part, "text or a number").of_operand(place)),
    }
    Ok(())
}
