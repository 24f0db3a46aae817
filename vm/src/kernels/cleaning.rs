//! Rewriting a cell. A kernel gives None for a cell that it rejects.

use shardpath_scalar::date::posix::PosixFormat;
use shardpath_scalar::pattern::Pattern;
use shardpath_scalar::{contact, number, text};

use super::untrimmed::lower_case;
use crate::Context;
use crate::lift::{Object, Verbatim};

/// The formats that dates may have, and the one that they get.
#[derive(Debug)]
pub struct DateRewrite {
    /// The first that fits is used.
    pub inputs: Vec<PosixFormat>,
    /// What is written.
    pub output: PosixFormat,
}

impl Object for DateRewrite {}

kernel! {
    /// The text without Unicode white space at either end.
    pub fn trim_white_space(text: &'a str) -> Verbatim<&'a str> {
        Verbatim(text::trim(text))
    }

    /// The text with a capital letter at the start of each word, and nowhere else.
    pub fn capitalize_words(text: &'a str, context: &Context<'a>) -> Verbatim<&'a str> {
        Verbatim(context.write(|out| text::write_capitalized(text, out)))
    }

    /// Whether the text is digits without a leading zero.
    pub fn is_plain_whole(text: &'a str) -> bool {
        number::is_digits(text) & !matches!(text.as_bytes(), [b'0', _, ..])
    }

    /// An email address in lower case.
    pub fn clean_email(text: &'a str, context: &Context<'a>) -> Option<Verbatim<&'a str>> {
        contact::is_plain_email(text).then(|| lower_case(text, context))
    }

    /// A North American phone number, as `+1 212 555 0134`.
    pub fn clean_phone_number(text: &'a str, context: &Context<'a>) -> Option<Verbatim<&'a str>> {
        let [area, exchange, line] = contact::phone_number(text)?;
        Some(Verbatim(context.write(|out| out.extend(["+1 ", area, " ", exchange, " ", line]))))
    }

    /// A ZIP code, as `02134` or `02134-1234`.
    pub fn clean_zip_code(text: &'a str, context: &Context<'a>) -> Option<Verbatim<&'a str>> {
        let (zip, more) = contact::zip_code(text)?;
        Some(Verbatim(more.map_or(zip, |more| context.write(|out| out.extend([zip, "-", more])))))
    }

    /// The template, filled from the pattern's first match.
    pub fn fill_template(text: &'a str, pattern: &Pattern, template: &'a str, context: &Context<'a>) -> Option<Verbatim<&'a str>> {
        context.scratch.try_write(|out| pattern.expand(text, template, out).then_some(()).ok_or(())).ok().map(Verbatim)
    }

    /// A date in another format.
    pub fn rewrite_date(text: &'a str, formats: &DateRewrite, context: &Context<'a>) -> Option<Verbatim<&'a str>> {
        let moment = formats.inputs.iter().find_map(|format| format.read(text))?;
        Some(Verbatim(context.write(|out| formats.output.write(&moment, out))))
    }
}
