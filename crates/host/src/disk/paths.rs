//! From the text of cells to paths.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use percent_encoding::percent_decode_str;
use shardpath_vm::Host;
use shardpath_vm::host::Disk;
use walkdir::WalkDir;

use super::{HostDisk, unreadable};

const SLASHES: [char; 2] = ['/', '\\'];

impl HostDisk<'_> {
    /// The path that a name under a base stands for. An empty base is none.
    pub(super) fn spelt(&self, base: &str, name: &str) -> PathBuf {
        let joined = match base {
            "" => name.to_owned(),
            _ => format!("{}/{}", base.trim_end_matches(SLASHES), name.trim_start_matches(SLASHES)),
        };
        let substitution = self.options.substitutions.iter().find(|(from, _)| joined.contains(from));
        let text = substitution.map(|(from, to)| joined.replacen(from, to, 1)).unwrap_or(joined).replace('\\', "/");
        let tidy = |text: &str| Path::new(text).components().collect::<PathBuf>();
        let decoded = |text| tidy(&percent_decode_str(text).decode_utf8_lossy());
        if let Some(uri) = text.strip_prefix("file:") {
            return decoded(uri.strip_prefix("//localhost").filter(|path| path.starts_with('/')).unwrap_or(uri));
        }
        let written = tidy(&text);
        let other = (text.contains('%') && self.metadata(&written).is_err()).then(|| decoded(&text));
        other.filter(|other| self.metadata(other).is_ok()).unwrap_or(written)
    }

    pub(super) fn confirm(&self, path: PathBuf) -> Result<PathBuf, String> {
        self.metadata(&path).map_err(|cause| unreadable(&path, &cause))?;
        if self.options.exact_case {
            let stored = self
                .host
                .locate(&path)
                .and_then(|file| file.canonicalize())
                .map_err(|cause| unreadable(&path, &cause))?;
            if path.iter().rev().zip(stored.iter().rev()).any(|(a, b)| a != b && a.eq_ignore_ascii_case(b)) {
                return Err(format!("{path:?} differs in letter case from {stored:?}"));
            }
        }
        Ok(path)
    }

    /// What a name with wildcards matches, or the one thing that another name stands for.
    pub(super) fn matches(&self, base: &str, name: &str) -> Result<Vec<PathBuf>, String> {
        let Some(star) = name.find('*') else { return Ok(vec![self.existing(base, name)?]) };
        let (fixed, wild) = name.split_at(name[..star].rfind(SLASHES).map_or(0, |slash| slash + 1));
        let folder =
            self.confirm(if base.is_empty() && fixed.is_empty() { ".".into() } else { self.spelt(base, fixed) })?;
        let found = self.search(&folder, wild)?;
        if found.is_empty() && wild.contains('%') {
            return self.search(&folder, &percent_decode_str(wild).decode_utf8_lossy());
        }
        Ok(found)
    }

    /// `*` and `**/` are the only wildcards.
    fn search(&self, folder: &Path, wild: &str) -> Result<Vec<PathBuf>, String> {
        let escape = |segment: &str| {
            let mut parts: Vec<String> = segment.split('*').map(Pattern::escape).collect();
            let last = parts.pop().unwrap_or_default();
            let starred = parts.iter().enumerate().filter(|(place, part)| *place == 0 || !part.is_empty());
            starred.map(|(_, part)| format!("{part}*")).chain([last]).collect::<String>()
        };
        let segments: Vec<&str> = wild.split(SLASHES).filter(|segment| !segment.is_empty()).collect();
        let spans = |place: usize| segments[place] == "**" && place + 1 < segments.len();
        let pattern: Vec<String> =
            (0..segments.len()).map(|place| if spans(place) { "**".into() } else { escape(segments[place]) }).collect();
        let pattern = Pattern::new(&pattern.join("/")).map_err(|cause| format!("{wild:?}: {cause}"))?;
        let depth = if (0..segments.len()).any(spans) { usize::MAX } else { segments.len() };
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let mut found = Vec::new();
        let located = self.host.locate(folder).map_err(|cause| unreadable(folder, &cause))?;
        for entry in WalkDir::new(&located).min_depth(1).max_depth(depth) {
            let path = entry.map_err(|cause| cause.to_string())?.into_path();
            let within = path.strip_prefix(&located).ok().filter(|within| pattern.matches_path_with(within, options));
            found.extend(within.map(|within| folder.join(within)));
        }
        Ok(found)
    }
}
