//! What a column can turn out to be.

use shardpath_scalar::date::Strptime;

/// Month first comes before day first, as in CsvPath's own guess.
const DAYS: [&str; 18] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%m-%d-%Y",
    "%d-%m-%Y",
    "%d.%m.%Y",
    "%Y.%m.%d",
    "%m/%d/%y",
    "%d/%m/%y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%d.%m.%y",
    COMPACT,
];
const COMPACT: &str = "%Y%m%d";
const TIMES: [&str; 4] = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
const ISO_TIMES: [&str; 9] = [
    "T%H:%M:%S",
    "T%H:%M:%S%z",
    "T%H:%M:%S.%f",
    "T%H:%M:%S.%f%z",
    "T%H:%M",
    " %H:%M:%S%z",
    " %H:%M:%S %z",
    " %H:%M:%S.%f",
    " %H:%M:%S.%f%z",
];

/// What else is known of a column that has a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    /// Its cells are read as [`Numbers`](super::numbers::Numbers).
    Numbers,
    /// Numbers that its own test reads.
    Figures,
    Moments,
    Other,
}

/// One type of one language.
pub(super) struct Type {
    /// What people call a column of it.
    pub(super) label: String,
    /// How the language says it.
    pub(super) rule: String,
    /// The `strptime` format, if it is a date or a time.
    pub(super) format: Option<String>,
    /// Whether all that fits the type before it in the list fits this one.
    pub(super) widens: bool,
    pub(super) family: Family,
    test: Box<dyn Fn(&str) -> bool + Sync>,
}

impl Type {
    /// What passes the test must pass the rule.
    pub(super) fn new(label: &str, rule: &str, test: impl Fn(&str) -> bool + Sync + 'static) -> Self {
        Self {
            label: label.into(),
            rule: rule.into(),
            format: None,
            widens: false,
            family: Family::Other,
            test: Box::new(test),
        }
    }

    /// Dates or times in this format, which also pass the test.
    pub(super) fn moment(format: &str, rule: &str, test: impl Fn(&str) -> bool + Sync + 'static) -> Self {
        let reader = Strptime::new(format).expect("the formats are sound");
        // Versions such as `1.2.10`, scores such as `2:1` and most ids are no dates, though `strptime` reads them.
        let looks_right: fn(&str) -> bool = match format {
            COMPACT => |text| text.len() == 8 && matches!(text.get(..2), Some("19" | "20")),
            "%d.%m.%y" => |text| text.len() == 8,
            "%H:%M" => |text| text.as_bytes().iter().nth_back(2) == Some(&b':'),
            _ => |_| true,
        };
        let fits = move |text: &str| looks_right(text) && reader.parse(text).is_some() && test(text);
        let label = format!("{} as {format}", if format.contains("%d") { "dates" } else { "times" });
        Self { format: Some(format.into()), ..Self::new(&label, rule, fits).of(Family::Moments) }
    }

    pub(super) fn widening(self) -> Self {
        Self { widens: true, ..self }
    }

    pub(super) fn of(self, family: Family) -> Self {
        Self { family, ..self }
    }

    /// Whether it is one of numbers, dates or times, among which a word can only stand for a missing value.
    pub(super) fn is_quantity(&self) -> bool {
        self.family != Family::Other
    }

    #[inline]
    pub(super) fn fits(&self, text: &str) -> bool {
        (self.test)(text)
    }
}

/// The formats of dates and times that are tried.
pub(super) fn formats() -> impl Iterator<Item = String> {
    let spelt_out = DAYS.iter().filter(|&&day| day != COMPACT);
    let with_times = spelt_out.flat_map(|day| TIMES.map(|time| format!("{day} {time}")));
    let iso = ISO_TIMES.map(|time| format!("%Y-%m-%d{time}"));
    DAYS.into_iter().chain(TIMES).map(String::from).chain(iso).chain(with_times)
}

pub(super) fn is_truth(text: &str) -> bool {
    text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false")
}
