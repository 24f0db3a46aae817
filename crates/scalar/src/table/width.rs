//! How much of a terminal's line a text takes.

use std::borrow::Cow;

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// The text without its ANSI control sequences, such as those for colours.
pub(super) fn visible(text: &str) -> Cow<'_, str> {
    const INTRODUCER: &str = "\x1b[";
    let Some((first, rest)) = text.split_once(INTRODUCER) else { return text.into() };
    let mut shown = first.to_owned();
    for part in rest.split(INTRODUCER) {
        let after_parameters = part.trim_start_matches(|next| matches!(next, '0'..='?'));
        let after_intermediates = after_parameters.trim_start_matches(|next| matches!(next, ' '..='/'));
        match after_intermediates.strip_prefix(|next| matches!(next, '@'..='~')) {
            Some(after) => shown.push_str(after),
            None => shown.extend([INTRODUCER, part]),
        }
    }
    shown.into()
}

/// The width in terminal columns. As with `wcswidth`, it is -1 for a text with a control character.
pub(super) fn display_width(text: &str) -> isize {
    let text = visible(text);
    if text.contains(|character: char| character.is_control() && character != '\0') {
        return -1;
    }
    text.graphemes(true).map(cluster_width).sum::<usize>().cast_signed()
}

/// A terminal gives a grapheme cluster at most two columns, and joins no ligatures between clusters.
fn cluster_width(cluster: &str) -> usize {
    let is_spacing_mark = |character| get_general_category(character) == GeneralCategory::SpacingMark;
    match cluster {
        "\0" => 0,
        "\u{ad}" => 1,
        _ if cluster.chars().skip(1).any(is_spacing_mark) => 2,
        _ => cluster.width().min(2),
    }
}
