//! Numbers as a schema says that they are written.

use std::borrow::Cow;

use crate::notation::DecimalMark;
use crate::{number, text};

/// A canonical text has an exponent in place of more zeros than these.
const MAX_ZEROS: i64 = 32;

/// How a column writes its numbers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NumberSpelling {
    /// What stands before the fraction.
    pub decimal: String,
    /// What may stand among the digits. It is empty if nothing may.
    pub group: String,
    /// If false, text without digits may stand before and after the number.
    pub is_bare: bool,
}

impl Default for NumberSpelling {
    fn default() -> Self {
        Self { decimal: ".".into(), group: String::new(), is_bare: true }
    }
}

impl NumberSpelling {
    /// Its mark, if a plain number with that is read as it stands.
    #[inline(always)]
    pub fn quick_mark(&self) -> Option<DecimalMark> {
        match self.decimal.as_bytes() {
            b"." => Some(DecimalMark::Point),
            b"," => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    pub(super) fn write_value(&self, cell: &str, is_whole: bool, out: &mut String) -> Option<()> {
        let cell = text::strip(cell);
        let (is_negative, unsigned) = split_sign(cell);
        let is = |word: &str| unsigned.eq_ignore_ascii_case(word);
        if !is_whole && (is("nan") || is("inf") || is("infinity")) {
            out.push_str(if is("nan") {
                "NaN"
            } else if is_negative {
                "-INF"
            } else {
                "INF"
            });
            return Some(());
        }
        let (is_negative, unsigned) = if self.is_bare { (is_negative, unsigned) } else { self.unwrap(cell)? };
        let digits = match !self.group.is_empty() && unsigned.contains(&self.group) {
            true => Cow::Owned(self.ungroup(unsigned)?),
            false => Cow::Borrowed(unsigned),
        };
        if is_whole {
            return write_decimal(is_negative, &digits, "", 0, out);
        }
        let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((&digits, "0"));
        let (whole, fraction) = mantissa.split_once(&self.decimal).unwrap_or((mantissa, ""));
        write_decimal(is_negative, whole, fraction, exponent.parse().ok()?, out)
    }

    /// The sign and the digits of a number with text around it, as in `-€95`, `EUR -95` and `Rs. .5%`.
    fn unwrap<'t>(&self, cell: &'t str) -> Option<(bool, &'t str)> {
        let (start, last) = (cell.find(|c: char| c.is_ascii_digit())?, cell.rfind(|c: char| c.is_ascii_digit())?);
        // After letters, a point ends an abbreviation.
        let unmarked = cell[..start].strip_suffix(&self.decimal).filter(|rest| !rest.ends_with(char::is_alphabetic));
        let before = unmarked.unwrap_or(&cell[..start]);
        Some((before.contains(['-', '\u{2212}']), &cell[before.len()..=last]))
    }

    /// The number without its separators of groups, each of which must follow a digit and precede the fraction.
    fn ungroup(&self, number: &str) -> Option<String> {
        let fraction = number.split_once(&self.decimal).map_or("", |(_, fraction)| fraction);
        let is_sound = number.split(&self.group).all(|part| !part.is_empty())
            && (self.group.trim().is_empty() || !fraction.contains(&self.group));
        is_sound.then(|| number.replace(&self.group, ""))
    }
}

pub(super) fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

/// Appends the canonical text of `whole.fraction × 10^exponent`, if those are digits.
pub(super) fn write_decimal(
    is_negative: bool,
    whole: &str,
    fraction: &str,
    exponent: i32,
    out: &mut String,
) -> Option<()> {
    let digits = || whole.bytes().chain(fraction.bytes());
    let count = whole.len() + fraction.len();
    if count == 0 || !digits().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let Some(leading) = digits().position(|digit| digit != b'0') else {
        out.push('0');
        return Some(());
    };
    let kept = count - leading - digits().rev().position(|digit| digit != b'0')?;
    let mut significant = digits().skip(leading).take(kept).map(char::from);
    let zeros = |count: i64| std::iter::repeat_n('0', count as usize);
    // How many digits stand before the point.
    let (point, kept) = (whole.len() as i64 - leading as i64 + i64::from(exponent), kept as i64);
    out.extend(is_negative.then_some('-'));
    if !(-MAX_ZEROS..=kept + MAX_ZEROS).contains(&point) {
        out.extend(significant.chain(['e']));
        number::write_int(i32::try_from(point - kept).ok()?.into(), out);
    } else if point >= kept {
        out.extend(significant.chain(zeros(point - kept)));
    } else {
        out.extend(significant.by_ref().take(point.max(0) as usize).chain(zeros((point <= 0).into())));
        out.extend(['.'].into_iter().chain(zeros((-point).max(0))).chain(significant));
    }
    Some(())
}
