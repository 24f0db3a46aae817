//! What one csvpath left in a run's folder.

use serde_json::Value as Json;
use shardpath_engine::{Error, MAX_NESTING};
use shardpath_scalar::json;
use shardpath_vm::{Headers, Value};

use super::{ResultLines, Run, printouts};
use crate::Location;
use crate::manifest::{ResultManifest, ResultMeta, RuntimeData};
use crate::names::stem;
use crate::stored::{MANIFEST, StoredFile};

pub const DATA: &str = "data.csv";
pub const UNMATCHED: &str = "unmatched.csv";
pub const ERRORS: &str = "errors.json";
pub const VARIABLES: &str = "vars.json";
pub const META: &str = "meta.json";

/// The file that a word of `files-mode` or `transfer-mode` stands for. Any other word is itself a file's name.
pub fn file_named(word: &str) -> &str {
    let files = [DATA, UNMATCHED, ERRORS, VARIABLES, META, MANIFEST, printouts::PRINTOUTS];
    files.into_iter().find(|file| stem(file) == word).unwrap_or(word)
}

/// The result of one csvpath. Its files are read when they are asked for.
#[derive(Debug, Clone)]
pub struct RunResult {
    /// The csvpath's identity, or else its position.
    pub id: String,
    /// Its place among the run's results.
    pub index: usize,
    /// The run that it is of.
    pub run: Run,
    /// Its folder.
    pub home: Location,
    /// Its manifest.json.
    pub manifest: ResultManifest,
}

impl RunResult {
    pub(super) fn read(run: &Run, home: Location) -> Result<Self, Error> {
        let manifest: ResultManifest = home.join(MANIFEST).expect_manifest()?;
        let index = manifest.instance_index.parse().unwrap_or_default();
        Ok(Self { id: home.name().to_owned(), index, run: run.clone(), home, manifest })
    }

    /// The reference that picks it.
    pub fn reference(&self) -> String {
        format!("{}.{}", self.run.reference(), self.id)
    }

    /// Whether the csvpath found the data valid.
    pub fn is_valid(&self) -> bool {
        self.manifest.valid
    }

    /// How many errors it had.
    pub fn error_count(&self) -> u64 {
        self.manifest.error_count
    }

    /// Its errors, as errors.json has them.
    pub fn errors(&self) -> Result<Vec<Json>, Error> {
        Ok(self.home.join(ERRORS).read_json()?.unwrap_or_default())
    }

    /// Its variables at the end. Dates are text.
    pub fn variables(&self) -> Result<Vec<(String, Value<'static>)>, Error> {
        let file = self.home.join(VARIABLES);
        // Python writes NaN, and whole numbers of any size.
        match json::parse(&file.read_text()?, MAX_NESTING).map_err(|error| file.fault(error))? {
            json::Json::Map(members) => {
                let own = members.iter().filter(|(name, _)| !name.starts_with("_intx_"));
                Ok(own.map(|(name, value)| (name.to_string(), Value::from_json(value))).collect())
            }
            _ => Err(file.fault("it is not a JSON object")),
        }
    }

    /// Its meta.json, whose `runtime_data` has the headers and the counts.
    pub fn meta(&self) -> Result<ResultMeta, Error> {
        self.home.join(META).expect_manifest()
    }

    /// The fields of the csvpath's comments.
    pub fn metadata(&self) -> Result<Vec<(String, String)>, Error> {
        let fields = self.meta()?.metadata.into_iter();
        let text = |value: Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Ok(fields.filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, text(value))).collect())
    }

    /// What it printed, by stream. The stream `default` has its errors too.
    pub fn printouts(&self) -> Result<Vec<(String, Vec<String>)>, Error> {
        printouts::read(&self.home)
    }

    /// Its data.csv, which only a collecting run writes.
    pub fn data_file(&self) -> Location {
        self.home.join(DATA)
    }

    /// The lines that it collected.
    pub fn lines(&self) -> Result<ResultLines, Error> {
        ResultLines::open(self.data_file())
    }

    /// The lines that it kept under `unmatched-mode: keep`.
    pub fn unmatched(&self) -> Result<ResultLines, Error> {
        ResultLines::open(self.home.join(UNMATCHED))
    }

    /// The stripped cells of one column of the collected lines.
    pub fn column(&self, header: &str) -> Result<Vec<String>, Error> {
        let RuntimeData { headers, match_part, .. } = self.meta()?.runtime_data;
        column(&self.data_file(), headers, &match_part, header)
    }
}

/// The stripped cells of a column of `data`, which the rules `match_part` collected from a file with these headers.
pub fn column(data: &Location, mut headers: Vec<String>, match_part: &str, header: &str) -> Result<Vec<String>, Error> {
    let mut lines = ResultLines::open(data.clone())?.peekable();
    // `collect()` picks and orders columns, so that only a collected header line can say which is which.
    let is_rearranged = match_part.contains("collect(");
    match lines.peek() {
        Some(Ok(first)) if is_rearranged => headers = first.iter().map(|cell| Headers::clean(cell)).collect(),
        _ => {}
    }
    let Some(place) = Headers::new(headers).find(header).or_else(|| header.parse().ok()) else {
        let advice = if is_rearranged { "; a csvpath that calls collect() must collect its header line" } else { "" };
        return Err(data.fault(format!("it has no column {header:?}{advice}")));
    };
    lines.filter_map(|line| line.map(|cells| Some(cells.get(place)?.trim().to_owned())).transpose()).collect()
}
