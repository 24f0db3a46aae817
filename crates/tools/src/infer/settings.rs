//! How a table must be read to pass its rules.

use shardpath_engine::input::{Format, Input, ReadOptions};
use shardpath_scalar::notation::{Conventions, DateOrder, DecimalMark};

const DELIMITERS: [(&str, u8); 6] =
    [("comma", b','), ("pipe", b'|'), ("semi", b';'), ("colon", b':'), ("tab", b'\t'), ("space", b' ')];
const QUOTES: [(&str, u8); 3] = [("quote", b'"'), ("single", b'\''), ("tick", b'`')];

/// An option that was given, or that the file shows it needs.
pub(super) struct InferredSetting {
    /// That of the option, and of its field after `use-`.
    pub(super) name: &'static str,
    /// What its field says, unless no field can say it.
    pub(super) value: Option<String>,
}

/// `read` has the title and the footer that were found.
pub(super) fn of(input: &Input, read: &ReadOptions, conventions: &Conventions) -> Vec<InferredSetting> {
    let (is_text, is_workbook) = (input.format == Format::Csv, input.format == Format::Xlsx);
    let sheet = input.named_sheet.clone().or_else(|| input.chosen_sheet.clone());
    let count = |lines: u64| (lines > 0).then(|| Some(lines.to_string()));
    let settings = [
        ("delimiter", read.delimiter.filter(|_| is_text).map(|delimiter| name_of(delimiter, &DELIMITERS))),
        ("quotechar", read.quote.filter(|_| is_text).map(|quote| name_of(quote, &QUOTES))),
        ("encoding", read.encoding.clone().filter(|_| is_text).map(writable)),
        ("sheet", sheet.filter(|_| is_workbook).map(writable)),
        ("skip-lines", count(read.skip_lines)),
        ("skip-footer", count(read.skip_footer)),
        ("decimal-mark", conventions.decimal_mark.map(|mark| name_of(mark, &DecimalMark::NAMES))),
        ("date-order", conventions.date_order.map(|order| name_of(order, &DateOrder::NAMES))),
        ("missing", conventions.missing.as_ref().map(|words| writable(words.join("|")))),
    ];
    settings.into_iter().filter_map(|(name, value)| Some(InferredSetting { name, value: value? })).collect()
}

pub(super) fn name_of<T: PartialEq + Copy>(meaning: T, names: &[(&str, T)]) -> Option<String> {
    names.iter().find(|(_, other)| *other == meaning).map(|(name, _)| (*name).to_owned())
}

/// A tilde would end the comment, and a colon the field.
fn writable(value: String) -> Option<String> {
    (value == value.trim() && !value.contains(|c: char| matches!(c, '~' | ':') || c.is_control())).then_some(value)
}
