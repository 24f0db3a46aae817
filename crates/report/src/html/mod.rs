//! One page that says what is wrong with the data, for someone who has neither the rules nor this program.
//!
//! The page has no script and loads nothing. All text reaches it through the template's escaping.

mod overview;
mod section;

use std::io::{self, Write};
use std::sync::Mutex;

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use shardpath_engine::{Compiled, Output, OutputEvent, Piece, Rules, Step, Verdict, lock, unlock};

use self::overview::Overview;
use super::Aliases;
use super::digest::{Digest, ProblemDigests};
use super::excerpt::brief;
use super::status::Status;

const LONGEST_NAME: usize = 200;

/// Gathers counts and examples as results come, and writes the page at the end.
///
/// The page, and the memory for it, do not grow with the errors or, past some hundreds, with the files.
#[derive(Debug)]
pub struct HtmlReport<'r, W> {
    rules: &'r Rules,
    aliases: Aliases,
    digests: ProblemDigests,
    page: Mutex<(Overview, W)>,
}

impl<'r, W: Write + Send> HtmlReport<'r, W> {
    /// Begins a report on runs of these rules.
    pub fn new(rules: &'r Rules, out: W) -> Self {
        Self {
            rules,
            aliases: Aliases::default(),
            digests: ProblemDigests::new(Some(Vec::new())),
            page: Mutex::new((Overview::default(), out)),
        }
    }

    /// Shows these names in place of paths.
    pub fn with_aliases(self, aliases: Aliases) -> Self {
        Self { aliases, ..self }
    }

    /// Shows these columns in example rows, besides those that their rules read. `*` stands for all.
    pub fn with_columns(self, names: Vec<String>) -> Self {
        Self { digests: ProblemDigests::new(Some(names)), ..self }
    }

    /// Writes the page.
    pub fn finish(self) -> io::Result<W> {
        let (overview, mut out) = unlock(self.page);
        let rules = brief(self.aliases.of(self.rules.name()), LONGEST_NAME);
        let about = context! { rules, version => env!("CARGO_PKG_VERSION") };
        out.write_all(render(context! { about, ..overview.into_value() }).map_err(io::Error::other)?.as_bytes())?;
        Ok(out)
    }

    /// A program is only named beside others.
    fn id(&self, unit: usize) -> Option<String> {
        let units = self.rules.units();
        (units.len() > 1).then(|| brief(&units[unit].id, LONGEST_NAME))
    }
}

impl<W: Write + Send> HtmlReport<'_, W> {
    fn conclude(&self, unit: usize, verdict: &Verdict) -> io::Result<()> {
        let verdict = &*verdict.masked(self.rules.secrets());
        let (status, digest) = (Status::of(verdict), &self.digests.take(unit, verdict));
        let outcome = FileSection {
            unit,
            file: self.aliases.of(&verdict.file),
            id: self.id(unit),
            verdict,
            status,
            caveat: status.caveat(),
            digest,
        };
        lock(&self.page).0.add(&outcome, unit + 1 == self.rules.units().len());
        Ok(())
    }

    fn refuse(&self, file: &str, reason: &str) -> io::Result<()> {
        self.digests.clear();
        let (verdict, digest) = (&Verdict::new(&self.rules.units()[0], Some(file.into())), &Digest::default());
        let outcome = FileSection {
            unit: 0,
            file: self.aliases.of(file),
            id: None,
            verdict,
            status: Status::Refused,
            caveat: Some(reason.into()),
            digest,
        };
        lock(&self.page).0.add(&outcome, true);
        Ok(())
    }
}

impl<W: Write + Send> Output for HtmlReport<'_, W> {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        self.digests.prepare(piece, self.rules.secrets())
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Verdict { unit, verdict } => self.conclude(unit, verdict),
            OutputEvent::Refusal { file, reason } => self.refuse(file, reason),
            _ => Ok(()),
        }
    }
}

/// All that is known of one file under one program.
struct FileSection<'a> {
    unit: usize,
    file: &'a str,
    id: Option<String>,
    verdict: &'a Verdict,
    status: Status,
    caveat: Option<String>,
    digest: &'a Digest,
}

impl FileSection<'_> {
    /// How many lines were checked. One that cannot be parsed has an error, and is not scanned.
    fn lines(&self) -> u64 {
        self.verdict.scan_count.max(self.digest.lines_with_errors)
    }
}

fn render(page: Value) -> Result<String, minijinja::Error> {
    let mut engine = Environment::new();
    engine
        .set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?);
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.add_global("style", Value::from_safe_string(include_str!("page.css").into()));
    engine.add_filter("grouped", grouped);
    engine.add_filter("share", share);
    // The name turns the escaping on.
    engine.render_named_str("page.html", include_str!("page.html"), page)
}

/// Such as `1,234,567`.
fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A percentage that is never rounded to none or to all.
fn share(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole.max(part).max(1) as f64 {
        percent if percent > 0.0 && percent < 0.1 => "under 0.1%".into(),
        percent if percent > 99.9 && percent < 100.0 => "over 99.9%".into(),
        percent => format!("{percent:.1}%").replace(".0%", "%"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_for_people() {
        assert_eq!([0, 999, 1000, 12_003_040].map(grouped), ["0", "999", "1,000", "12,003,040"]);
        let shares = [0, 1, 125, 5000, 9999, 10_000].map(|part| share(part, 10_000));
        assert_eq!(shares, ["0%", "under 0.1%", "1.2%", "50%", "over 99.9%", "100%"]);
    }
}
