//! Measuring, searching and changing text.

use shardpath_scalar::{text, window};

use crate::arena::Arena;
use crate::kernels::plain::{contain_one, same_as_short};
use crate::kernels::values::{combine_texts, join_lanes};
use crate::keys::same;
use crate::lift::{KernelCall, Optional, Rest, Verbatim};
use crate::mask::each_bit;
use crate::{Column, Context, Fault, Mask, Value};

kernel! {
    /// How many characters the text has.
    pub fn length(text: Option<&'a str>) -> usize {
        text.map_or(0, text::char_count)
    }

    /// Whether the text has at least so many characters.
    pub fn min_length(text: &'a str, least: i64) -> bool {
        text::char_count(text) as i64 >= least
    }

    /// Whether the text has at most so many characters.
    pub fn max_length(text: &'a str, most: i64) -> bool {
        text::char_count(text) as i64 <= most
    }

    /// The text in upper case.
    pub fn upper(text: &'a str, context: &Context<'a>) -> Verbatim<&'a str> {
        cased::<true>(text, context)
    }

    /// The text in lower case.
    pub fn lower(text: &'a str, context: &Context<'a>) -> Verbatim<&'a str> {
        cased::<false>(text, context)
    }

    /// The text with its first character in upper case or, if `each_word` is true, also each one after a space.
    pub fn caps(text: &'a str, context: &Context<'a>, each_word: Optional<&Value<'a>>) -> Result<&'a str, Fault> {
        if let Some(missing @ Value::None) = each_word.0 {
            return Err(Fault::misfit(missing, "true or false").of_operand(1));
        }
        let each_word = each_word.0.is_some_and(Value::as_bool);
        Ok(context.write(|out| {
            for word in text.split_inclusive(|character| each_word && character == ' ') {
                let (first, rest) = word.split_at(text::prefix(word, 1).len());
                text::write_upper(first, out);
                out.push_str(rest);
            }
        }))
    }

    /// The text without white space at either end.
    pub fn strip(text: &'a str) -> &'a str {
        text
    }

    /// The first `length` characters of the text.
    pub fn substring(text: &'a str, length: i64) -> Result<&'a str, Fault> {
        let negative = |_| Fault::new("range", format_args!("the length {length} is below 0")).of_operand(1);
        Ok(text::prefix(text, usize::try_from(length).map_err(negative)?))
    }

    /// The text with each occurrence of `old` replaced by `new`.
    #[fast_path(alter_one_byte)]
    pub fn alter(
        text: Option<&'a str>,
        old: Option<&'a str>,
        new: Option<&'a str>,
        context: &Context<'a>,
    ) -> Option<&'a str> {
        let (Some(text), Some(old), Some(new)) = (text, old, new) else { return text };
        if !text.contains(old) {
            return Some(text);
        }
        Some(context.write(|out| {
            for (place, kept) in text.split(old).enumerate() {
                out.extend([if place == 0 { "" } else { new }, kept]);
            }
        }))
    }

    /// The printed forms of the arguments, one after the other.
    #[fast_path(join_lanes::<true>)]
    pub fn concat(context: &Context<'a>, a: &Value<'a>, b: &Value<'a>, more: Rest<'_, 'a>) -> Result<&'a str, Fault> {
        context.scratch.try_write(|out| {
            write_part(a, 0, out)?;
            write_part(b, 1, out)?;
            more.try_each(|part, place| write_part(part, place, out))?;
            // The result is trimmed in any case. Kept with its spaces, it would not be the start of its next version.
            if out.len() >= Arena::LONG {
                out.truncate(out.trim_end_matches(' ').len());
            }
            Ok(())
        })
    }

    /// Whether `part` occurs in the text.
    #[fast_path(contain_one)]
    pub fn contains(text: Option<&'a str>, part: Option<&'a str>) -> bool {
        text.zip(part).is_some_and(|(text, part)| window::Needle::new(part).is_in(text))
    }

    /// How many characters stand before the first `part` in the text, or -1.
    pub fn find(text: Option<&'a str>, part: Option<&'a str>) -> i64 {
        let before = text.zip(part).and_then(|(text, part)| text.split_once(part));
        before.map_or(-1, |(before, _)| text::char_count(before) as i64)
    }

    /// Whether the text begins with `prefix`.
    #[fast_path(same_as_short::<false>)]
    pub fn starts_with(text: Option<&'a str>, prefix: Option<&'a str>) -> bool {
        let (text, prefix) = (text::strip(text.unwrap_or_default()), text::strip(prefix.unwrap_or_default()));
        !prefix.is_empty() & window::starts_with(text.as_bytes(), prefix.as_bytes())
    }

    /// Whether the text ends with `suffix`.
    pub fn ends_with(text: Option<&'a str>, suffix: Option<&'a str>) -> bool {
        let (text, suffix) = (text::strip(text.unwrap_or_default()), text::strip(suffix.unwrap_or_default()));
        let end = text.len().checked_sub(suffix.len()).map(|start| &text.as_bytes()[start..]);
        !suffix.is_empty() && end.is_some_and(|end| same(end, suffix.as_bytes()))
    }

    /// The code for how the text sounds.
    pub fn metaphone(text: &'a str, context: &Context<'a>) -> &'a str {
        context.scratch.keep(&text::metaphone(text))
    }

    /// Whether the value is text.
    pub fn is_text(value: &Value<'a>) -> bool {
        value.as_text().is_some()
    }

    /// The value, which must be text.
    pub fn need_text(text: &'a str) -> Verbatim<&'a str> {
        Verbatim(text)
    }

    /// Whether a search gave a place, and not -1.
    pub fn is_found(place: &Value<'a>) -> bool {
        matches!(place, Value::Int(0..))
    }
}

/// Alters the short texts where one byte gives way to one text on all rows, and gives the other rows.
fn alter_one_byte<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let [old, new] = [1, 2].map(|place| call.operands.get(place).uniform_value());
    let [old, new] = [&old, &new].map(|value| value.as_ref().and_then(Value::as_text));
    let (Some(&[old]), Some(new)) = (old.map(str::as_bytes), new) else { return *rows };
    let arena = &call.context.scratch.arena;
    combine_texts(
        rows,
        call,
        out,
        #[inline(always)]
        |lanes, row| alter_byte(lanes[0].get(row), old, new, arena).map(text::strip),
    )
}

#[inline(always)]
fn alter_byte<'a>(text: &'a str, old: u8, new: &str, arena: &'a Arena) -> Option<&'a str> {
    let places @ 1.. = window::places_of(text.as_bytes(), old)? else { return Some(text) };
    let (mut altered, mut from) = (arena.joiner(text.len() + places.count_ones() as usize * new.len())?, 0);
    each_bit(
        0,
        places,
        #[inline(always)]
        |at| {
            altered.push(&text[std::mem::replace(&mut from, at + 1)..at]);
            altered.push(new);
        },
    );
    altered.push(&text[from..]);
    Some(altered.finish())
}

#[inline(always)]
fn write_part(part: &Value, place: usize, out: &mut String) -> Result<(), Fault> {
    match part {
        Value::Text(part) => {
            if out.capacity() - out.len() < part.len() {
                shardpath_memory::ask_if_large(out.capacity().max(part.len()));
            }
            window::push_str(part, out);
        }
        Value::List(list) if place > 0 => list.items().iter().for_each(|item| item.write(out)),
        Value::Bool(_) | Value::Int(_) | Value::Big(_) | Value::Float(_) => part.write(out),
        _ => return Err(Fault::misfit(part, "text or a number").of_operand(place)),
    }
    Ok(())
}

#[inline(always)]
fn cased<'a, const UPPER: bool>(text: &str, context: &Context<'a>) -> Verbatim<&'a str> {
    #[inline(never)]
    fn longer<'a, const UPPER: bool>(text: &str, context: &Context<'a>) -> &'a str {
        let wide = (text.len() <= window::BLOCK).then(|| context.scratch.arena.keep_short(text::ShortText::default()));
        text::strip_any_script(match wide.and_then(|wide| text::map_wide::<UPPER>(text, wide).then_some(wide)) {
            Some(wide) => wide.as_str(),
            None => {
                context.write(|out| if UPPER { text::write_upper(text, out) } else { text::write_lower(text, out) })
            }
        })
    }
    Verbatim(match text::short_cased::<UPPER>(text) {
        Some(short) => text::strip(context.scratch.arena.keep_short(short).as_str()),
        None => longer::<UPPER>(text, context),
    })
}
