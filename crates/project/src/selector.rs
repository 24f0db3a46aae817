//! The part of a reference that narrows a list of versions or runs: by path, then by time, then by position.

use std::time::Duration;

use super::time::{UtcTime, is_period};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, Default, PartialEq)]
pub(super) struct ReferenceSelector {
    /// The start of the path, as it is [`spelt`].
    path: String,
    /// Starts of stamps.
    periods: Vec<(PeriodSide, String)>,
    position: Option<Ordinal>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum PeriodSide {
    Within,
    /// From the period's start on.
    From,
    /// Before the period's start.
    Before,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Ordinal {
    Nth(usize),
    Last,
    All,
}

impl Ordinal {
    pub(super) fn parse(word: &str) -> Option<Self> {
        match word {
            "first" => Some(Self::Nth(0)),
            "last" => Some(Self::Last),
            "all" => Some(Self::All),
            _ => word.parse().ok().map(Self::Nth),
        }
    }
}

/// A path as a reference has it, where dots and colons mean something else.
pub(super) fn spelt(path: &str) -> String {
    path.replace(['.', ':'], "_")
}

impl ReferenceSelector {
    pub(super) fn last() -> Self {
        Self { position: Some(Ordinal::Last), ..Self::default() }
    }

    /// Reads a path or a period with its `:words`, and perhaps after a dot a further period with its own.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut selector = Self::default();
        for (place, part) in text.split('.').enumerate() {
            let mut words = part.split(':');
            match words.next().unwrap_or_default() {
                "" => {}
                period if is_period(period) => selector.narrow(period)?,
                path if place == 0 => selector.path = path.to_owned(),
                other => return Err(format!("{other:?} is no period such as 2025-03; in a path, write a dot as _")),
            }
            words.try_for_each(|word| selector.narrow(word))?;
        }
        Ok(selector)
    }

    fn narrow(&mut self, word: &str) -> Result<(), String> {
        let day = |time: UtcTime| (PeriodSide::Within, time.format("%Y-%m-%d"));
        match (word, self.periods.last_mut()) {
            ("today", _) => self.periods.push(day(UtcTime::now())),
            ("yesterday", _) => self.periods.push(day(UtcTime::ago(DAY))),
            ("after" | "from", Some((side @ PeriodSide::Within, _))) => *side = PeriodSide::From,
            ("before" | "to", Some((side @ PeriodSide::Within, _))) => *side = PeriodSide::Before,
            ("after" | "from" | "before" | "to", _) => return Err(format!(":{word} must follow a period")),
            _ if is_period(word) => self.periods.push((PeriodSide::Within, word.to_owned())),
            _ => {
                let known = ":first, :last, :all, a number, :today, :yesterday, a period, :from or :to";
                let position = Ordinal::parse(word).ok_or_else(|| format!(":{word} is not one of {known}"))?;
                if self.position.replace(position).is_some() {
                    return Err("it gives two positions".into());
                }
            }
        }
        Ok(())
    }

    /// Whether it gives a path, or a single period, and nothing else.
    pub(super) fn only_name(&self) -> Option<&str> {
        match (self.path.as_str(), &self.periods[..], self.position) {
            (name, [], None) => Some(name),
            ("", [(PeriodSide::Within, name)], None) => Some(name),
            _ => None,
        }
    }

    /// Whether something at this path, from the time of this stamp, is among those that the position counts.
    pub(super) fn admits(&self, path: &str, stamp: &str) -> bool {
        let is_on_side = |(side, period): &(PeriodSide, String)| match side {
            PeriodSide::Within => stamp.starts_with(period),
            PeriodSide::From => stamp >= period.as_str(),
            PeriodSide::Before => stamp < period.as_str(),
        };
        self.periods.iter().all(is_on_side) && spelt(path).starts_with(&self.path)
    }

    /// Applies the position. It looks at no more items than it must.
    pub(super) fn pick<T>(&self, mut admitted: impl DoubleEndedIterator<Item = T>) -> Vec<T> {
        match self.position {
            Some(Ordinal::Nth(place)) => admitted.nth(place).into_iter().collect(),
            Some(Ordinal::Last) => admitted.next_back().into_iter().collect(),
            Some(Ordinal::All) | None => admitted.collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picks(selector: &str) -> Vec<usize> {
        let (today, yesterday) = (UtcTime::now().stamp(), UtcTime::ago(DAY).stamp());
        let items = [
            ("invoices/march/pay-1.csv", "2024-12-31_23-59-59"),
            ("invoices/marchx/b.csv", "2025-03-01_00-00-00"),
            ("invoices/april/c.csv", "2025-03-09_00-00-00"),
            ("notes/d.csv", &yesterday),
            ("invoices/e.csv", &today),
        ];
        let selector = ReferenceSelector::parse(selector).unwrap();
        selector.pick((0..items.len()).filter(|&place| selector.admits(items[place].0, items[place].1)))
    }

    #[test]
    fn path_then_time_then_position() {
        let cases: [(&str, &[usize]); 16] = [
            (":first", &[0]),
            (":last", &[4]),
            (":2", &[2]),
            (":9", &[]),
            ("invoices/mar:all", &[0, 1]),
            ("invoices/march/pay-1_csv:last", &[0]),
            (":today", &[4]),
            (":yesterday:last", &[3]),
            ("2024-", &[0]),
            ("2025-03:last", &[2]),
            ("2025-03-01:before", &[0]),
            ("2025-03-01:after:1", &[2]),
            ("2025-03-01:from.2025-03-09:to", &[1]),
            ("invoices:2025-03", &[1, 2]),
            ("invoices.2025-03-02:after", &[2, 4]),
            ("notes:today", &[]),
        ];
        cases.iter().for_each(|(selector, places)| assert_eq!(picks(selector), *places, "{selector}"));
    }

    #[test]
    fn a_path_that_ends_in_a_slash_finds_only_that_folder() {
        assert_eq!(picks("invoices/march/:all"), [0]);
    }

    #[test]
    fn mistakes_are_named() {
        for (selector, words) in
            [(":lats", ":lats is not"), ("a.csv:last", "dot as _"), (":after", "follow a period"), (":1:2", "two")]
        {
            assert!(ReferenceSelector::parse(selector).unwrap_err().contains(words), "{selector}");
        }
    }
}
