//! How many lines with errors a valid file may have.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

/// A share is kept in billionths of a percent.
const PLACES: usize = 9;
const ONE_PERCENT: u64 = 10u64.pow(PLACES as u32);

/// A number of lines, such as `10`, or a share of the scanned ones, such as `0.1%`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tolerance {
    amount: u64,
    is_share: bool,
}

impl Tolerance {
    /// Whether so many `lines` of the `scanned` ones may have errors.
    pub fn allows(self, lines: u64, scanned: u64) -> bool {
        match self.is_share {
            true => u128::from(lines) * u128::from(100 * ONE_PERCENT) <= u128::from(self.amount) * u128::from(scanned),
            false => lines <= self.amount,
        }
    }
}

impl FromStr for Tolerance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |digits: &str| digits.parse::<u64>().ok().filter(|_| !digits.starts_with('+'));
        let share = |percent: &str| {
            let (whole, fraction) = percent.trim_end().split_once('.').unwrap_or((percent.trim_end(), ""));
            let fits = fraction.len() <= PLACES && whole.len() + fraction.len() > 0;
            number(&format!("{whole}{fraction:0<PLACES$}")).filter(|&amount| fits && amount <= 100 * ONE_PERCENT)
        };
        let percent = text.trim().strip_suffix('%');
        let amount = percent.map_or_else(|| number(text.trim()), share);
        let amount = amount.ok_or("give a number of lines, such as 10, or a share of up to 100%, such as 0.1%")?;
        Ok(Self { amount, is_share: percent.is_some() })
    }
}

impl Display for Tolerance {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if !self.is_share {
            return self.amount.fmt(out);
        }
        let digits = format!("{}.{:0PLACES$}", self.amount / ONE_PERCENT, self.amount % ONE_PERCENT);
        write!(out, "{}%", digits.trim_end_matches('0').trim_end_matches('.'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_read_and_written_as_people_spell_it() {
        let spelt = |text: &str| text.parse::<Tolerance>().ok().map(|tolerance| tolerance.to_string());
        for (text, written) in
            [("10", "10"), ("0", "0"), ("0.10 %", "0.1%"), (".5%", "0.5%"), ("100%", "100%"), ("0%", "0%")]
        {
            assert_eq!(spelt(text).as_deref(), Some(written));
        }
        for text in ["", "%", ".%", "0.1", "-1", "+1", "101%", "1e3", "0,1%", "0.0000000001%", "1.2.3%"] {
            assert_eq!(spelt(text), None, "{text}");
        }
    }

    #[test]
    fn a_share_is_exact_at_its_bound() {
        let tolerance: Tolerance = "0.07%".parse().unwrap();
        assert!(tolerance.allows(7, 10_000) && !tolerance.allows(7, 9_999) && tolerance.allows(0, 0));
    }
}
