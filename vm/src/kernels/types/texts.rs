//! The types of text. In a `schema`, every misfit is an error. Elsewhere most only vote no.

use std::fmt::Write;

use shardpath_scalar::{address, text};

use super::{FITS, TypeCheck, crossed_bounds, fault, filled, misfit};
use crate::kernels::plain::LengthSet;
use crate::kernels::randomness::generator;
use crate::lift::{AsPrinted, Flagged, HasQualifier, KernelCall, Verbatim};
use crate::{Column, Context, Fault, Mask, Value};

kernel! {
    /// Whether the text has from `least` to `most` characters.
    #[fast_path(strings_by_length)]
    pub fn is_string(value: Option<&'a str>, notnone: HasQualifier, schema: HasQualifier, most: i64, least: i64, context: &Context<'a>) -> TypeCheck {
        let fits = |value: &str| {
            (enough_bytes(least)..=most).contains(&(value.len() as i64))
                || (least..=most).contains(&(text::char_count(value) as i64))
        };
        match value {
            Some(value) if fits(value) && !(notnone.0 && context.is_missing(&value.into())) => FITS,
            _ => judge_string(value, notnone.0, schema.0, most, least, context),
        }
    }

    /// Whether the value is `true` or `false` in any letter case or, unless `strict`, 1 or 0.
    pub fn is_boolean(value: AsPrinted<'a>, notnone: HasQualifier, strict: HasQualifier, context: &Context<'a>) -> TypeCheck {
        match filled(value.0, notnone.0, context)? {
            None => FITS,
            Some(value) if is_truth_word(value) => FITS,
            Some(value) if strict.0 => misfit("type", value, "is not true or false", ""),
            Some("1" | "0") => FITS,
            Some(value) => misfit("type", value, "is not true, false, 1 or 0", ""),
        }
    }

    /// Whether the text is an email address.
    pub fn is_email(value: Option<&'a str>, notnone: HasQualifier, schema: HasQualifier, context: &Context<'a>) -> TypeCheck {
        let fits = filled(value, notnone.0, context)?.is_none_or(address::is_email);
        verdict(fits, schema.0, value, "is not an email address")
    }

    /// Whether the text is a URL. A missing value is none.
    pub fn is_url(value: Option<&'a str>, notnone: HasQualifier, schema: HasQualifier, context: &Context<'a>) -> TypeCheck {
        let fits = filled(value, notnone.0, context)?.map_or(value.is_some(), address::is_url);
        verdict(fits, schema.0, value, "is not a URL")
    }

    /// Whether the text is a UUID.
    pub fn is_uuid(value: Option<&'a str>, notnone: HasQualifier, schema: HasQualifier, context: &Context<'a>) -> TypeCheck {
        let fits = filled(value, notnone.0, context)?.is_none_or(address::is_uuid);
        verdict(fits, schema.0, value, "is not a UUID")
    }

    /// Fails where the value is not none-like.
    pub fn is_nothing(value: &Value<'a>, context: &Context<'a>) -> Result<bool, Fault> {
        match context.is_missing(value) {
            true => Ok(true),
            false => Err(Fault::new("type", format_args!("{} should be empty", value.brief())).in_short("not empty").of_operand(0)),
        }
    }

    /// A UUID of version 4 that depends on nothing but the seed and the operands.
    pub fn new_uuid(call_site: i64, line_number: i64, context: &Context<'a>) -> Verbatim<&'a str> {
        const VERSION: (u64, u64) = (0xF << 12, 4 << 12);
        const VARIANT: (u64, u64) = (3 << 62, 2 << 62);
        let mut generator = generator(call_site, line_number, context);
        let [high, low] = [VERSION, VARIANT].map(|(place, bits)| generator.u64(..) & !place | bits);
        let (a, b, c, d, e) = (high >> 32, (high >> 16) as u16, high as u16, low >> 48, low << 16 >> 16);
        Verbatim(context.write(|out| _ = write!(out, "{a:08x}-{b:04x}-{c:04x}-{d:04x}-{e:012x}")))
    }
}

/// A character has one to four bytes, so a text of this many has at least so many `characters`.
#[inline(always)]
fn enough_bytes(characters: i64) -> i64 {
    characters.saturating_mul(4).saturating_sub(3)
}

fn strings_by_length<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let (column, constant) = (call.operands.get(0), |place| call.operands.get(place).uniform_value());
    let [Some(Value::Bool(notnone)), Some(Value::Int(most)), Some(Value::Int(least))] = [1, 3, 4].map(constant) else {
        return *rows;
    };
    let lengths = LengthSet::within(enough_bytes(least), most);
    if notnone { lengths.present_in(column) } else { lengths }.vote(true, column, rows, out)
}

#[inline(always)]
pub(super) fn is_truth_word(value: &str) -> bool {
    value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false")
}

#[inline(always)]
fn verdict(fits: bool, schema: bool, value: Option<&str>, problem: &'static str) -> TypeCheck {
    Ok(Flagged(fits, (schema && !fits).then(|| fault("type", value, problem, ""))))
}

/// The verdict on text that is missing, none-like or of the wrong length.
#[cold]
#[inline(never)]
fn judge_string(
    value: Option<&str>,
    notnone: bool,
    schema: bool,
    most: i64,
    least: i64,
    context: &Context,
) -> TypeCheck {
    filled(value, notnone, context)?;
    if most < least {
        return Err(crossed_bounds(most, least));
    }
    let Some(value) = value.filter(|_| schema) else { return Ok(Flagged(value.is_none(), None)) };
    let length = text::char_count(value) as i64;
    let (gist, side, bound) =
        if length > most { ("too long", "above the maximum", most) } else { ("too short", "below the minimum", least) };
    let fault = fault("length", Some(value), "has a length", format_args!(" of {length}, {side} of {bound}"));
    Ok(Flagged(false, Some(fault.in_short(gist))))
}
