//! config.ini, read as Python's `configparser` reads it.

use std::collections::HashMap;
use std::sync::Arc;

use ini::{Ini, ParseOption};
use serde_json::{Map, Value};
use shardpath_engine::Error;
use shardpath_vm::Host;

use super::stored::{StoredFile, StoredFolder};
use super::{Location, refuse};

const DEFAULTS: &str = include_str!("config.ini");
const USUAL_PATH: &str = "config/config.ini";
const PATH_VARIABLE: &str = "CSVPATH_CONFIG_PATH";

/// A project's settings.
#[derive(Debug, Clone)]
pub struct Config {
    /// The file that they come from, which need not exist.
    pub file: Location,
    /// The folder of the named files.
    pub files: String,
    /// The folder of the named groups.
    pub csvpaths: String,
    /// The folder of the runs.
    pub archive: String,
    /// The folder that transfers stay within.
    pub transfers: String,
    values: IniValues,
    /// What stands in for the environment, if `var_sub_source` names a JSON file.
    variables: Option<Map<String, Value>>,
    pub(super) host: Arc<dyn Host>,
}

/// By section and lower-case key.
type IniValues = HashMap<(String, String), String>;

fn location(root: &Location, host: &dyn Host) -> Location {
    let named = host.variable(PATH_VARIABLE).filter(|path| !path.is_empty());
    root.locate(named.as_deref().unwrap_or(USUAL_PATH))
}

/// Writes the default config.ini, unless the project has one.
pub(super) fn write_default(root: &Location, host: &dyn Host) -> Result<(), Error> {
    let file = location(root, host);
    if file.exists() {
        return Ok(());
    }
    file.parent().make_folder()?;
    file.write(DEFAULTS.replace(USUAL_PATH, file.as_str()).as_bytes())
}

fn parse(text: &str) -> Result<IniValues, ini::ParseError> {
    let as_python = ParseOption {
        enabled_quote: false,
        enabled_escape: false,
        enabled_indented_mutiline_value: true,
        ..ParseOption::default()
    };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Python skips a comment wherever it is indented to, also among the lines of one value.
    let lines = text.lines().map(|line| if line.trim_start().starts_with(['#', ';']) { "" } else { line.trim_end() });
    let ini = Ini::load_from_str_opt(&lines.collect::<Vec<_>>().join("\n"), as_python)?;
    let mut values = IniValues::new();
    for (section, pairs) in &ini {
        for (key, value) in pairs {
            // The parser looks for the `=` beyond the end of a line.
            if let Some((stray, _)) = key.split_once('\n') {
                let line = text.lines().position(|line| line.trim() == stray).unwrap_or_default() + 1;
                return Err(ini::ParseError { line, col: 1, msg: "expected `key = value`".into() });
            }
            values.insert((section.unwrap_or_default().to_lowercase(), key.to_lowercase()), value.trim().to_owned());
        }
    }
    Ok(values)
}

impl Config {
    pub(super) fn read(root: &Location, host: Arc<dyn Host>) -> Result<Self, Error> {
        let file = location(root, &*host);
        let mut values = parse(DEFAULTS).expect("the defaults are well formed");
        values.remove(&("config".into(), "path".into()));
        if file.exists() {
            let mistake = |error: ini::ParseError| file.fault(format!("line {}: {}", error.line, error.msg));
            let own = parse(&file.read_text()?).map_err(mistake)?;
            // An empty list says something, whereas any other empty value leaves the default.
            values.extend(own.into_iter().filter(|((_, key), value)| !value.is_empty() || key == "groups"));
        }
        let [files, csvpaths, archive, transfers] = Default::default();
        let mut config =
            Self { file, files, csvpaths, archive, transfers, values, variables: None, host: host.clone() };
        if let Some(source) = config.written("config", "var_sub_source").filter(|source| *source != "env") {
            config.variables = Some(root.locate(source).read_json()?.unwrap_or_default());
        }
        config.files = config.folder("inputs", "files")?;
        config.csvpaths = config.folder("inputs", "csvpaths")?;
        config.archive = config.folder("results", "archive")?;
        config.transfers = config.folder("results", "transfers")?;
        Ok(config)
    }

    /// A value, or its default, with what it takes from the environment.
    pub fn get(&self, section: &str, key: &str) -> Option<String> {
        let value = self.written(section, key)?;
        if self.written("config", "allow_var_sub").is_some_and(is_no) {
            return Some(value.to_owned());
        }
        let is_in_capitals = value.contains(char::is_uppercase) && !value.contains(char::is_lowercase);
        let whole = is_in_capitals.then(|| self.variable(value)).flatten();
        Some(whole.unwrap_or_else(|| fill(value, |name| self.variable(name))))
    }

    /// What the configuration asks for that will not be done.
    pub fn notices(&self) -> Vec<String> {
        let listeners = self.list("listeners", "groups").into_iter();
        let listeners = listeners.filter(|group| !matches!(group.as_str(), "default" | "activation"));
        let mut notices: Vec<String> = listeners
            .map(|group| format!("[listeners] groups turns on `{group}`, which shardpath lacks; it is told nothing"))
            .collect();
        if let Some(imports) = self.written("functions", "imports") {
            notices.push(format!("[functions] imports names Python functions in {imports}, which rules cannot call"));
        }
        // The library writes the file's own absolute path here, so in a copied project it names the original.
        let is_another = |path: &&str| !self.file.ends_with(path) && !self.file.is_same_file(&self.file.at(path));
        if let Some(other) = self.written("config", "path").filter(is_another) {
            notices.push(format!("[config] path names {other}, which is not read; set {PATH_VARIABLE} to use it"));
        }
        notices.into_iter().map(|notice| format!("{}: {notice}", self.file)).collect()
    }

    /// A value that is a list with commas, in lower case.
    pub(super) fn list(&self, section: &str, key: &str) -> Vec<String> {
        let value = self.get(section, key).unwrap_or_default().to_lowercase();
        value.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    pub(super) fn listens(&self, group: &str) -> bool {
        self.list("listeners", "groups").iter().any(|listed| listed == group)
    }

    pub(super) fn allows_local_files(&self) -> bool {
        !self.get("inputs", "allow_local_files").as_deref().is_some_and(is_no)
    }

    pub(super) fn halts_on_changed_files(&self) -> bool {
        self.list("inputs", "on_unmatched_file_fingerprints") != ["continue"]
    }

    /// How an error is printed.
    pub(super) fn error_pattern(&self) -> &str {
        let is_bare = self.list("errors", "use_format") == ["bare"];
        self.written("errors", "pattern").filter(|_| !is_bare).unwrap_or("{message}")
    }

    fn written(&self, section: &str, key: &str) -> Option<&str> {
        self.values.get(&(section.to_lowercase(), key.to_lowercase())).map(String::as_str)
    }

    fn variable(&self, name: &str) -> Option<String> {
        match &self.variables {
            Some(variables) => variables.get(name)?.as_str().map(str::to_owned),
            None => self.host.variable(name),
        }
    }

    fn folder(&self, section: &str, key: &str) -> Result<String, Error> {
        let folder = self.get(section, key).unwrap_or_default();
        let problem = match folder.split_once("://") {
            Some((scheme, _)) => format!("is in {scheme}:// storage, and shardpath works only with folders"),
            None if folder.starts_with(['"', '\'']) => "is in quotes, which would be a part of its name".to_owned(),
            None if folder.contains('{') => format!("is {folder}, and that variable is not set"),
            None if folder.trim_end_matches('/').is_empty() => "names no folder".to_owned(),
            None => return Ok(folder.trim_end_matches('/').to_owned()),
        };
        refuse(format!("{}: [{section}] {key} {problem}", self.file))
    }
}

fn is_no(value: &str) -> bool {
    ["false", "no", "off", "0"].iter().any(|no| value.eq_ignore_ascii_case(no))
}

/// The text with each `{name}` that has a value replaced by it.
fn fill(text: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let fill_piece = |piece: &str| {
        let (before, name) = piece.strip_suffix('}')?.rsplit_once('{')?;
        Some(before.to_owned() + &value_of(name)?)
    };
    text.split_inclusive('}').map(|piece| fill_piece(piece).unwrap_or_else(|| piece.to_owned())).collect()
}
