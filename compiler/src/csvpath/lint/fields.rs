//! Fields of a comment that nearly are a setting, and so set nothing.

use shardpath_scalar::text::encoding_named;
use shardpath_scalar::tolerance::Tolerance;

use crate::csvpath::syntax::CsvPath;
use crate::diagnostic::Diagnostic;

/// The longest name that Excel gives a sheet.
const LONGEST_SHEET: usize = 31;

/// A setting, with how it is commonly misnamed.
struct KnownField {
    field: &'static str,
    /// Names in lower case, without `use` and without hyphens. The first is its own.
    stems: &'static [&'static str],
    /// Whether a value could be its own, where the key alone could be a word of prose.
    suits: fn(&SuspectField) -> bool,
}

struct SuspectField<'c> {
    value: &'c str,
    /// Whether the key is in lower case and follows no prose on its line.
    looks_like_field: bool,
}

impl SuspectField<'_> {
    fn is_among(&self, words: &[&str]) -> bool {
        words.iter().any(|word| word.eq_ignore_ascii_case(self.value))
    }

    fn is_count(&self) -> bool {
        self.looks_like_field && self.value.parse::<u64>().is_ok()
    }

    fn has_few_words(&self, most: usize) -> bool {
        self.looks_like_field && (1..=most).contains(&self.value.split_whitespace().count())
    }
}

const SETTINGS: &[KnownField] = &[
    KnownField {
        field: "use-encoding",
        stems: &["encoding", "charset", "codepage"],
        suits: |candidate| encoding_named(candidate.value).is_some(),
    },
    KnownField {
        field: "use-sheet",
        stems: &["sheet", "sheetname", "worksheet"],
        suits: |candidate| candidate.has_few_words(3) && candidate.value.chars().count() <= LONGEST_SHEET,
    },
    KnownField {
        field: "use-skip-lines",
        stems: &["skiplines", "skiprows", "skip", "skipheader", "titlelines"],
        suits: |candidate| candidate.is_count(),
    },
    KnownField {
        field: "use-skip-footer",
        stems: &["skipfooter", "footer", "footerlines", "skiptrailer"],
        suits: |candidate| candidate.is_count(),
    },
    KnownField {
        field: "use-decimal-mark",
        stems: &["decimalmark", "decimal", "decimalseparator", "decimalpoint"],
        suits: |candidate| candidate.is_among(&["comma", "point", "dot", ",", "."]),
    },
    KnownField {
        field: "use-date-order",
        stems: &["dateorder", "dayfirst"],
        suits: |candidate| candidate.is_among(&["dmy", "mdy", "true", "false"]),
    },
    KnownField {
        field: "use-missing",
        stems: &["missing", "missingvalues", "navalues", "nullvalues"],
        suits: |candidate| candidate.value.contains('|') || candidate.has_few_words(1),
    },
    KnownField {
        field: "use-delimiter",
        stems: &["delimiter", "separator"],
        suits: |candidate| candidate.is_among(&["comma", "pipe", "bar", "semi", "semicolon", "tab", ",", ";", "|"]),
    },
    KnownField { field: "use-quotechar", stems: &["quotechar"], suits: |candidate| candidate.has_few_words(1) },
    KnownField {
        field: "use-tolerance",
        stems: &["tolerance", "tolerate"],
        suits: |candidate| candidate.looks_like_field && candidate.value.parse::<Tolerance>().is_ok(),
    },
    KnownField {
        field: "match-mode",
        stems: &["matchmode", "requirematch"],
        suits: |candidate| candidate.has_few_words(1),
    },
];

pub(super) fn near_misses<'p>(path: &'p CsvPath, source: &'p str) -> impl Iterator<Item = Diagnostic> {
    path.keys.iter().filter_map(move |(key, span)| {
        let candidate = SuspectField {
            value: path.field(key)?.lines().next().unwrap_or_default().trim(),
            looks_like_field: !key.contains(char::is_uppercase) && !follows_prose(source.get(..span.start)?),
        };
        let KnownField { field, .. } = SETTINGS.iter().find(|setting| setting.is_meant_by(key, &candidate))?;
        let message = format!("`{key}` is only a comment, and changes nothing");
        let warning = || Diagnostic::warning("unknown-field", message, span.clone()).help(format!("write `{field}`"));
        path.field(field).is_none().then(warning)
    })
}

impl KnownField {
    fn is_meant_by(&self, key: &str, candidate: &SuspectField) -> bool {
        let plain = key.to_lowercase().replace(['-', '_'], "");
        let stem = plain.strip_prefix("use").unwrap_or(&plain);
        let is_prefixed = stem.len() < plain.len();
        let is_misspelt = strsim::osa_distance(stem, self.stems[0]) == 1;
        match self.stems.contains(&stem) {
            true => is_prefixed || stem == self.stems[0] && key.contains(['-', '_']) || (self.suits)(candidate),
            false => is_misspelt && (is_prefixed || key.contains(['-', '_']) && (self.suits)(candidate)),
        }
    }
}

/// Whether the line that this text ends in has words that are not the one-word value of a field.
fn follows_prose(before: &str) -> bool {
    let line = before.rsplit(['\n', '\r', '~']).next().unwrap_or_default();
    match line.rsplit_once(':') {
        Some((_, value)) => value.split_whitespace().count() > 1,
        None => !line.trim().is_empty(),
    }
}
