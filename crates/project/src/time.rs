//! A time in UTC, in the spellings that a project uses.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

/// How runs are named. Such names sort by time, and any start of one names a period.
const STAMP: &str = "%Y-%m-%d_%H-%M-%S";

#[derive(Debug, Clone, Copy)]
pub(super) struct UtcTime(pub(super) DateTime);

impl UtcTime {
    pub(super) fn now() -> Self {
        Self(Offset::UTC.to_datetime(Timestamp::now()))
    }

    pub(super) fn ago(duration: Duration) -> Self {
        Self(Self::now().0.saturating_sub(duration))
    }

    /// Reads the `time` of a manifest.
    pub(super) fn parse(time: &str) -> Option<Self> {
        time.parse().map(|instant| Offset::UTC.to_datetime(instant)).or_else(|_| time.parse()).ok().map(Self)
    }

    pub(super) fn format(self, format: &str) -> String {
        self.0.strftime(format).to_string()
    }

    pub(super) fn iso(self) -> String {
        self.format("%Y-%m-%dT%H:%M:%S%.6f+00:00")
    }

    /// As Python prints a time.
    pub(super) fn spaced(self) -> String {
        self.iso().replace('T', " ")
    }

    pub(super) fn stamp(self) -> String {
        self.format(STAMP)
    }
}

/// Whether this is a stamp, or one that is cut after a field. A year keeps its `-`.
pub(super) fn is_period(text: &str) -> bool {
    const SHAPE: &[u8] = b"0000-00-00_00-00-00";
    let fits = |(byte, &shape): (u8, &u8)| if shape == b'0' { byte.is_ascii_digit() } else { byte == shape };
    (5..=SHAPE.len()).contains(&text.len()) && !text.len().is_multiple_of(3) && text.bytes().zip(SHAPE).all(fits)
}

/// The stamp in the name of a run's folder, which may go on with `_` and a number.
pub(super) fn stamp_of_run(name: &str) -> Option<&str> {
    let (stamp, rest) = name.split_at_checked("0000-00-00_00-00-00".len())?;
    let is_numbered = rest.strip_prefix('_').is_some_and(|number| number.parse::<u64>().is_ok());
    (is_period(stamp) && (rest.is_empty() || is_numbered)).then_some(stamp)
}

/// Reads an age such as `36h`, `90d` or `8w`. The error says what to give instead.
pub fn parse_age(text: &str) -> Result<Duration, &'static str> {
    let units = [('s', 1), ('h', 3600), ('d', 24 * 3600), ('w', 7 * 24 * 3600)];
    let seconds = units
        .into_iter()
        .find_map(|(unit, seconds)| text.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(seconds));
    seconds.map(Duration::from_secs).ok_or("give a whole number with s, h, d or w, such as 90d")
}
