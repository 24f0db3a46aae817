//! What a run gives: a stream of pieces, and verdicts.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shardpath_compiler::Unit;
use shardpath_csv::Dialect;
use shardpath_scalar::text::redact;
use shardpath_vm::{End, Secrets, Value};

use super::cells::ShardCells;
use super::ranges::wire;
use crate::Error;

/// What one program made of one input.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Verdict {
    /// The program's identity, or else its place in the rules file, from 0.
    pub id: String,
    /// The data, as it was named.
    pub file: String,
    /// Whether the program ran. One that did not has no results, and is valid unless the run ended early.
    pub ran: bool,
    /// Whether the data is valid.
    pub valid: bool,
    /// Whether an error ended the run, under `validation-mode: raise`.
    pub raised: bool,
    /// The limit that ended the run before the program was done with the data. The data is then not valid, the counts
    /// are those up to that line, and there are no variables. For a file that was never reached, `ran` is false too.
    pub ended_early: Option<Limit>,
    /// How many lines the run reached, blank ones included.
    pub line_count: u64,
    /// How many lines were scanned.
    pub scan_count: u64,
    /// How many lines matched.
    pub match_count: u64,
    /// How many errors there were.
    pub error_count: u64,
    /// The [tolerance](crate::CompileOptions::tolerance) that it ran with, such as `0.1%`.
    #[serde(default)]
    pub tolerance: Option<String>,
    /// How many lines had errors. They are counted only under a tolerance.
    #[serde(default)]
    pub error_line_count: u64,
    /// How many of the lines that the run reached had only blank cells, and were passed over for that.
    pub empty_row_count: u64,
    /// The sheet that was read, if it was not asked for and others hold data too.
    pub chosen_sheet: Option<String>,
    /// The delimiter, if it was inferred from the data.
    pub detected_delimiter: Option<char>,
    /// The dialect of the collected and the unmatched lines.
    pub dialect: Dialect,
    /// The headers at the end of the run.
    pub headers: Vec<String>,
    /// Those of them that collected lines have. None if the program writes a header row of its own.
    pub line_headers: Option<Vec<String>>,
    /// The fields of the program's comments.
    pub metadata: Vec<(String, String)>,
    /// The variables at the end of the run.
    #[serde(with = "wire::variables")]
    pub variables: Vec<(String, Value<'static>)>,
    /// What ended the program before the data did.
    #[serde(with = "wire::end")]
    pub end: Option<End>,
    /// Whether it makes the data invalid for every program of its group.
    pub fails_group: bool,
    /// What has failed around the run, if that ended it. A run then gives [`Error::Outage`] in place of verdicts.
    pub outage: Option<String>,
    /// What its collected lines should be read by.
    #[serde(skip)]
    pub heritage: shardpath_vm::Heritage,
    /// What its run could read and no report may show. It is not kept when the verdict is stored or sent.
    #[serde(skip)]
    pub secrets: Option<Arc<Secrets>>,
}

impl Verdict {
    /// The verdict of a program that has not run.
    pub fn new(unit: &Unit, file: Option<String>) -> Self {
        Self {
            id: unit.id.clone(),
            file: file.unwrap_or_default(),
            ran: false,
            valid: true,
            raised: false,
            ended_early: None,
            line_count: 0,
            scan_count: 0,
            match_count: 0,
            error_count: 0,
            tolerance: unit.tolerance.map(|tolerance| tolerance.to_string()),
            error_line_count: 0,
            empty_row_count: 0,
            chosen_sheet: None,
            detected_delimiter: None,
            dialect: Dialect::default(),
            headers: Vec::new(),
            line_headers: None,
            metadata: unit.metadata.clone(),
            variables: Vec::new(),
            end: None,
            fails_group: false,
            outage: None,
            heritage: Default::default(),
            secrets: Some(unit.secrets.clone()),
        }
    }

    /// Whether the rules stopped the run, or their scan was over, before the data ended.
    pub fn stopped(&self) -> bool {
        matches!(self.end, Some(End::Stop | End::StopAll))
    }

    /// The verdict as a report may show it. `secrets` serve if it has lost its own.
    pub fn masked(&self, secrets: &Secrets) -> Cow<'_, Self> {
        let secrets = self.secrets.as_deref().unwrap_or(secrets);
        let mut masked = Cow::Borrowed(self);
        if !secrets.is_empty() {
            let Self { metadata, variables, .. } = masked.to_mut();
            metadata.iter_mut().for_each(|(_, text)| *text = secrets.mask(text).into_owned());
            variables.iter_mut().for_each(|(_, value)| *value = secrets.mask_value(value));
        }
        masked
    }

    /// Whether the data is valid and the run got to its end.
    pub fn passed(&self) -> bool {
        self.valid && !self.raised
    }
}

/// What ends a run once enough is known to be wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    /// The first line that makes the data invalid.
    FailFast,
    /// So many errors.
    MaxErrors,
}

impl Limit {
    /// Its name in reports, which is that of its option: `fail-fast` or `max-errors`.
    pub fn name(self) -> &'static str {
        match self {
            Self::FailFast => "fail-fast",
            Self::MaxErrors => "max-errors",
        }
    }
}

/// Gives programs that ran side by side the results of running one after the other. An outage counts only in
/// one that would have run.
pub(super) fn settle_group(units: &[Unit], verdicts: &mut [Verdict]) -> Result<(), Error> {
    super::tolerance::judge(units, verdicts);
    let stopper = verdicts.iter().position(|verdict| verdict.end == Some(End::StopAll));
    for (unit, verdict) in units.iter().zip(&mut *verdicts).skip(stopper.map_or(usize::MAX, |place| place + 1)) {
        *verdict = Verdict::new(unit, Some(std::mem::take(&mut verdict.file)));
    }
    if verdicts.iter().any(|verdict| verdict.fails_group) {
        verdicts.iter_mut().for_each(|verdict| verdict.valid &= !verdict.ran);
    }
    let outage = verdicts
        .iter()
        .find_map(|verdict| Some(format!("no verdict on {}: {}", verdict.file, verdict.outage.as_ref()?)));
    outage.map_or(Ok(()), |outage| Err(Error::Outage(outage)))
}

/// What a [`Finding`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// An error.
    Error,
    /// A doubt, which leaves the data valid.
    Warning,
    /// The text of `print()` or one of its kin.
    Printout,
}

/// Under this name, a code is not borrowed from the bytes that a finding is read from.
type StaticCode = &'static str;

/// An error, a warning or a printout.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Finding<'a> {
    /// What it is.
    pub kind: Kind,
    /// The index of the record, from 0. Blank lines count, and quoted line breaks do not.
    pub line: u64,
    /// The line on which an editor shows the record, from 1.
    pub text_line: u64,
    /// How many records up to this one are not blank. It is 0 for the whole file.
    pub record: u64,
    /// Whether it is about the whole file. Its line is then 0.
    pub whole_file: bool,
    /// Whether this program worded it, and not the rules.
    pub builtin: bool,
    /// The kind of error. Unlike the wording, it is stable.
    #[serde(deserialize_with = "wire::code")]
    pub code: StaticCode,
    /// The rule that it comes from, or the stream of a printout.
    pub source: &'a str,
    /// What is wrong in a few words, such as "below the minimum", whatever the value. A printout has none.
    pub gist: &'a str,
    /// The column that it is about.
    pub header: Option<&'a str>,
    /// The index of that column among the [cells](Piece::cells) of its record, which may be too short to have it.
    pub column: Option<usize>,
    /// The place in its program that has logged it, by which its piece knows [what its rule reads](Piece::columns_read).
    pub site: Option<u16>,
    /// The value that it is about: the record's cell in that column, or what a cleaning rule was given of it.
    pub value: Option<&'a str>,
    /// The message or the printout.
    pub text: &'a str,
    /// Whether the rules want it in reports.
    pub reported: bool,
    /// Whether the rules want it on the terminal.
    pub shown: bool,
}

/// What one program made of a stretch of lines.
#[derive(Debug, Clone, Copy)]
pub struct Piece<'a> {
    /// The program's place in the rules file.
    pub unit: usize,
    /// The data, as it was named.
    pub file: &'a str,
    /// In line order.
    pub findings: &'a [Finding<'a>],
    /// None for findings about the whole file.
    pub(crate) cells: Option<ShardCells<'a>>,
    /// Where there are no `cells`, the records that have come with some of the findings from another machine.
    pub(crate) records: &'a [SentRecord],
}

/// What [`Piece`] tells of the record of one finding.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SentRecord {
    line: u64,
    site: Option<u16>,
    headers: Vec<String>,
    cells: Vec<String>,
    columns_read: Vec<usize>,
}

impl<'a> Piece<'a> {
    /// Findings without the cells of their records.
    pub fn new(unit: usize, file: &'a str, findings: &'a [Finding<'a>]) -> Self {
        Self { unit, file, findings, cells: None, records: &[] }
    }

    /// The same findings, under another place in the rules and another name of the data.
    pub fn renamed(self, unit: usize, file: &'a str) -> Self {
        Self { unit, file, ..self }
    }

    /// A number for the pass over one input that it comes from, if it has cells.
    pub fn pass(&self) -> Option<u64> {
        self.cells.map(|cells| cells.pass)
    }

    /// What its run could read and no report may show, if it has cells.
    pub fn secrets(&self) -> Option<&'a Secrets> {
        self.cells.map(|cells| &*cells.rules.secrets)
    }

    /// One of its printouts, as a record may keep it.
    pub fn masked(&self, printout: &'a str) -> Cow<'a, str> {
        redact(self.cells.map_or(printout, |cells| cells.masked(printout)))
    }

    /// The value of one of its findings, whether or not that was looked up.
    pub fn value(&self, finding: &Finding<'a>) -> Option<&'a str> {
        self.cells.map_or(finding.value, |cells| cells.value_of(finding))
    }

    /// The cells of the record of one of its findings, as the input has them. One about the whole file has none.
    pub fn cells(&self, finding: &Finding) -> Vec<&'a str> {
        let own = self.cells.map(|cells| cells.of_line((finding.line - cells.first_line) as usize));
        own.or_else(|| Some(self.sent(finding)?.cells.iter().map(String::as_str).collect())).unwrap_or_default()
    }

    /// The names of the columns of that record. There may be more or fewer of them than it has cells.
    pub fn headers(&self, finding: &Finding) -> Vec<String> {
        let own = self.cells.map(|cells| cells.names((finding.line - cells.first_line) as usize));
        own.or_else(|| Some(self.sent(finding)?.headers.clone())).unwrap_or_default()
    }

    /// The indexes of those of the record's columns that the finding's rule reads.
    pub fn columns_read(&self, finding: &Finding) -> Vec<usize> {
        let own = self.cells.zip(finding.site).map(|(cells, site)| {
            let names = cells.rules.program.sites[usize::from(site)].columns_read.iter();
            names.filter_map(|name| cells.find((finding.line - cells.first_line) as usize, name)).collect()
        });
        own.or_else(|| Some(self.sent(finding)?.columns_read.clone())).unwrap_or_default()
    }

    /// All that it tells of a finding's record, for another machine.
    pub(crate) fn record_to_send(&self, finding: &Finding) -> SentRecord {
        SentRecord {
            line: finding.line,
            site: finding.site,
            headers: self.headers(finding),
            cells: self.cells(finding).into_iter().map(str::to_owned).collect(),
            columns_read: self.columns_read(finding),
        }
    }

    fn sent(&self, finding: &Finding) -> Option<&'a SentRecord> {
        self.records.iter().find(|record| (record.line, record.site) == (finding.line, finding.site))
    }
}
