//! However a table is written, it gives the results of its clean form, or a message that names the cause.

use fastrand::Rng;
use serde_json::Value;
use shardpath::input::ReadOptions;
use shardpath::ranges::Unsplit;

use crate::harness::{Job, Seen};
use crate::ranges::compare_csvpath;

const RULES: &str = r#"$[1*][
    line(string.notnone(#town), decimal(#amount), date.notnone(#day))
    sum.total(#amount)
    subtotal.towns(#town, #amount)
    @month = format_date(date(#day), "%Y-%m")
    tally.months(@month)
    gt.nocontrib(#amount, 5000) -> counter.large()
    lt.nocontrib(#day, "2026-07-01") -> counter.early()
]"#;

/// More records than settle a notation.
const LONG: usize = 1020;

#[derive(Debug, Clone, Copy)]
struct Row {
    town: &'static str,
    /// In thousandths.
    amount: Option<i64>,
    day: u32,
    month: u32,
}

impl Row {
    /// One that reads in two ways, whatever its style, as long as that is [bare](Style::bare).
    fn two_way(rng: &mut Rng) -> Self {
        let month = rng.u32(1..12);
        Self { amount: Some(rng.i64(100..99_900) * 10 + 1), day: rng.u32(month + 1..=12), month, ..Self::any(rng) }
    }

    fn unmistakable(rng: &mut Rng) -> Self {
        Self { amount: Some(rng.i64(1..900_000_000) * 100 + 10), day: rng.u32(13..=28), ..Self::any(rng) }
    }

    fn any(rng: &mut Rng) -> Self {
        let amount = rng.i64(-9999..9999) * pick(rng, &[1, 10, 1000, 1_000_000]);
        let town = pick(rng, &["Malmö", "Zürich", "St. Louis, MO", "Besançon"]);
        Self { town, amount: (rng.u8(..10) > 0).then_some(amount), day: rng.u32(1..=28), month: rng.u32(1..=12) }
    }
}

/// How cells are spelt.
#[derive(Debug, Clone, Copy)]
struct Style {
    mark: char,
    group: &'static str,
    currency: [&'static str; 2],
    minus: [&'static str; 2],
    /// None is the order of ISO.
    is_day_first: Option<bool>,
    between: char,
}

impl Style {
    const CLEAN: Self =
        Self { mark: '.', group: "", currency: ["", ""], minus: ["-", ""], is_day_first: None, between: '-' };

    fn bare(rng: &mut Rng) -> Self {
        Self { mark: pick(rng, &['.', ',']), is_day_first: Some(rng.bool()), between: '/', ..Self::CLEAN }
    }

    fn any(rng: &mut Rng) -> Self {
        let bare = Self::bare(rng);
        Self {
            group: pick(rng, &["", if bare.mark == '.' { "," } else { "." }, " ", "\u{a0}", "\u{202f}", "'"]),
            currency: pick(rng, &[["", ""], ["", ""], ["$", ""], ["", " €"], ["₹ ", ""]]),
            minus: pick(rng, &[["-", ""], ["\u{2212}", ""], ["", "-"], ["(", ")"]]),
            between: pick(rng, &['/', '-', '.']),
            ..bare
        }
    }

    fn contrary(self) -> Self {
        Self { mark: if self.mark == '.' { ',' } else { '.' }, is_day_first: self.is_day_first.map(|it| !it), ..self }
    }

    fn fields(self) -> String {
        let mark = if self.mark == '.' { "point" } else { "comma" };
        format!(
            "use-decimal-mark: {mark} use-date-order: {}",
            if self.is_day_first == Some(true) { "dmy" } else { "mdy" }
        )
    }

    fn amount(self, thousandths: i64) -> String {
        let digits = (thousandths.abs() / 1000).to_string().into_bytes();
        let groups: Vec<_> = digits.rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let fraction = format!("{}{:03}", self.mark, thousandths.abs() % 1000);
        let fraction = fraction.trim_end_matches('0').trim_end_matches(self.mark);
        let ([before, after], [sign, unit]) = (if thousandths < 0 { self.minus } else { ["", ""] }, self.currency);
        format!("{before}{sign}{}{fraction}{unit}{after}", groups.join(self.group))
    }

    fn cells(self, Row { town, amount, day, month }: Row) -> [String; 3] {
        let between = self.between;
        let day = match self.is_day_first {
            None => format!("2026-{month:02}-{day:02}"),
            Some(true) => format!("{day:02}{between}{month:02}{between}2026"),
            Some(false) => format!("{month}{between}{day}{between}2026"),
        };
        [town.into(), amount.map(|amount| self.amount(amount)).unwrap_or_default(), day]
    }
}

/// How the cells make a file.
#[derive(Debug, Clone, Copy)]
struct Form {
    delimiter: char,
    encoding: &'static str,
    line_end: &'static str,
    has_margins: bool,
    /// After every so many rows comes an empty one.
    empty_after: usize,
}

impl Form {
    const CLEAN: Self =
        Self { delimiter: ',', encoding: "utf-8", line_end: "\n", has_margins: false, empty_after: usize::MAX };

    fn any(rng: &mut Rng) -> Self {
        Self {
            delimiter: pick(rng, &[',', ';', '\t', '|']),
            encoding: pick(rng, &["utf-8", "utf-8", "utf-8", "utf-16le", "windows-1252", "gb18030"]),
            line_end: pick(rng, &["\n", "\r\n"]),
            has_margins: rng.bool(),
            empty_after: pick(rng, &[usize::MAX, 3, 7]),
        }
    }

    /// The line on which an editor shows a row.
    fn line_of(self, row: usize) -> usize {
        2 + row + row / self.empty_after + if self.has_margins { 2 } else { 0 }
    }

    fn text(self, rows: &[[String; 3]]) -> String {
        let quoted = |cell: &str| if cell.contains(self.delimiter) { format!("\"{cell}\"") } else { cell.to_owned() };
        let line = |cells: [&str; 3]| cells.map(quoted).join(&self.delimiter.to_string());
        let mut lines = vec![line(["town", "amount", "day"])];
        for (count, row) in (1..).zip(rows) {
            lines.push(line(row.each_ref().map(String::as_str)));
            lines.extend((count % self.empty_after == 0).then(|| line(["", " ", ""])));
        }
        if self.has_margins {
            lines.splice(..0, ["Sales, 2026; \"draft".into(), String::new()]);
            lines.extend([line(["Total", "1.5", "2,5"]), String::new(), format!("{} rows exported", rows.len())]);
        }
        lines.join(self.line_end) + self.line_end
    }

    /// Runs the rules in all ways, and in ranges if the encoding allows.
    #[track_caller]
    fn run(self, rows: &[[String; 3]], fields: &str) -> Seen {
        let text = self.text(rows);
        let (bytes, encoding) = match encoding_rs::Encoding::for_label(self.encoding.as_bytes()).unwrap().encode(&text)
        {
            _ if self.encoding == "utf-16le" => {
                (text.encode_utf16().flat_map(u16::to_le_bytes).collect(), self.encoding)
            }
            (bytes, _, false) => (bytes.into_owned(), self.encoding),
            (_, _, true) => (text.clone().into_bytes(), "utf-8"),
        };
        let margins = if self.has_margins { "use-skip-lines: 2 use-skip-footer: 2" } else { "" };
        let stated = if encoding == "utf-8" { String::new() } else { format!("use-encoding: {encoding}") };
        let rules = format!("~ {fields} {margins} {stated} ~ {RULES}");
        match compare_csvpath(&rules, &bytes, bytes.len() as u64 / 5 + 60, &ReadOptions::default()) {
            Err(Unsplit::Format) if encoding != "utf-8" => {}
            other => _ = other.unwrap(),
        }
        Job::new(&rules, &bytes).run().unwrap()
    }
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// A generator for each table, with its number of rows. The first table is long.
fn tables(count: u64) -> impl Iterator<Item = (Rng, usize)> {
    let count = std::env::var("TABLES").map_or(count, |count| count.parse().unwrap());
    (0..count).map(|seed| (Rng::with_seed(seed), if seed % 20 == 0 { LONG } else { 2 + seed as usize % 12 }))
}

fn spelt(rows: &[Row], style: Style) -> Vec<[String; 3]> {
    rows.iter().map(|&row| style.cells(row)).collect()
}

/// The variables of the clean table, whose sum is checked in whole numbers.
fn clean_results(rows: &[Row]) -> Value {
    let variables = Form::CLEAN.run(&spelt(rows, Style::CLEAN), "").result(0)["variables"].take();
    let total: f64 = Style::CLEAN.amount(rows.iter().filter_map(|row| row.amount).sum()).parse().unwrap();
    assert_eq!(variables["total"], total);
    variables
}

fn messages(seen: &Seen, severity: &str) -> Vec<String> {
    let result = seen.result(0);
    let findings = result["errors"].as_array().unwrap().iter().filter(|finding| finding["severity"] == severity);
    findings.map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_clean(seen: &Seen, rows: &[Row], context: impl std::fmt::Debug) {
    assert_eq!([messages(seen, "error"), messages(seen, "warning")].concat(), [""; 0], "{context:?}");
    let result = seen.result(0);
    assert_eq!(
        (&result["variables"], &result["scan_count"]),
        (&clean_results(rows), &rows.len().into()),
        "{context:?}"
    );
}

#[test]
fn a_column_that_shows_its_notation_gives_the_clean_results() {
    for (mut rng, count) in tables(20) {
        let mut rows: Vec<Row> = (0..count).map(|_| Row::any(&mut rng)).collect();
        rows[rng.usize(..count.min(1000))] = Row::unmistakable(&mut rng);
        let (style, form) = (Style::any(&mut rng), Form::any(&mut rng));
        assert_clean(&form.run(&spelt(&rows, style), ""), &rows, (style, form));
    }
}

#[test]
fn a_two_way_column_follows_a_statement_and_a_guess_is_told() {
    for (mut rng, count) in tables(6) {
        let rows: Vec<Row> = (0..count).map(|_| Row::two_way(&mut rng)).collect();
        let (style, form) = (Style::bare(&mut rng), Form::any(&mut rng));
        let cells = spelt(&rows, style);
        assert_clean(&form.run(&cells, &style.fields()), &rows, (style, form));

        let guessed = form.run(&cells, "");
        let usual = Style { mark: '.', is_day_first: Some(false), ..style };
        assert_eq!(guessed.result(0)["variables"], form.run(&cells, &usual.fields()).result(0)["variables"]);
        let told = |option| messages(&guessed, "warning").iter().filter(|warning| warning.contains(option)).count();
        assert_eq!((told("--decimal-mark"), told("--date-order")), (usize::from(form.delimiter == ';'), 1), "{form:?}");
    }
}

#[test]
fn notations_never_mix_in_silence() {
    for (mut rng, count) in tables(6) {
        let (style, form) = (Style::bare(&mut rng), Form::any(&mut rng));
        let mut cells: Vec<_> = (0..count).map(|_| style.cells(Row::two_way(&mut rng))).collect();
        cells.insert(1, style.cells(Row::unmistakable(&mut rng)));
        let odd = cells.len() - rng.usize(..2);
        cells.insert(odd, style.contrary().cells(Row::unmistakable(&mut rng)));

        let seen = form.run(&cells, "");
        let errors = messages(&seen, "error");
        assert!(!seen.verdicts[0].valid && errors.len() == 2, "{errors:?}");
        for option in ["--decimal-mark", "--date-order"] {
            let parts = [option.into(), format!("line {} ", form.line_of(0)), format!("line {} ", form.line_of(odd))];
            assert!(errors.iter().any(|error| parts.iter().all(|part| error.contains(part))), "{parts:?} {errors:?}");
        }
        let stated = form.run(&cells, &style.fields()).result(0)["errors"].take();
        let lines: Vec<&Value> = stated.as_array().unwrap().iter().map(|error| &error["text_line"]).collect();
        assert!(!lines.is_empty() && lines.iter().all(|&line| line == form.line_of(odd)), "{stated}");
    }
}
