//! Adds to a manifest that is a JSON list, without parsing it.

use std::io::{self, Read};

use serde::Serialize;
use shardpath_engine::Error;
use shardpath_storage::{Precondition, StagedFile, unless_missing};

use super::{StoredFile, pretty, retry};
use crate::Location;

/// How much of the end is searched for the closing bracket.
const TAIL: u64 = 4096;

/// Adds entries in one step. The caller holds the lock of the list.
pub(crate) fn append(list: &Location, entries: &[impl Serialize]) -> Result<(), Error> {
    retry(list, || extended(list, entries).and_then(|(draft, unchanged)| list.commit(draft, &unchanged)))
}

/// A draft of the list with further entries, of which there must be some, and what must hold for it to be committed.
///
/// The storage copies the old ones. Writing in place would be cheaper still, but a reader or a kill could then meet
/// half an entry.
pub(crate) fn extended(
    list: &Location,
    entries: &[impl Serialize],
) -> Result<(Box<dyn StagedFile>, Precondition), Error> {
    let added = pretty(&entries);
    let mut draft = list.draft()?;
    let Some(old) = unless_missing(list.info()).map_err(|cause| list.unreadable(cause))? else {
        draft.write_all(&added).map_err(|cause| list.unwritable(cause))?;
        return Ok((draft, Precondition::Absent));
    };
    let end = end_of_entries(list, old.size).map_err(|cause| list.unreadable(cause))?;
    let (length, is_empty) = end.ok_or_else(|| list.fault("it is not a whole JSON list"))?;
    let joint: &[u8] = if is_empty { b"" } else { b"," };
    let written = draft.copy_from(list, length).and_then(|()| draft.write_all(&[joint, &added[1..]].concat()));
    written.map_err(|cause| list.unwritable(cause))?;
    Ok((draft, Precondition::Unchanged(old.revision)))
}

/// The length of a list of objects up to the end of its last, and whether it has none.
fn end_of_entries(list: &Location, size: u64) -> io::Result<Option<(u64, bool)>> {
    let (start, mut tail) = (size.saturating_sub(TAIL), Vec::new());
    list.read(start)?.read_to_end(&mut tail)?;
    let Some(open) = tail.trim_ascii_end().strip_suffix(b"]").map(<[u8]>::trim_ascii_end) else { return Ok(None) };
    let is_empty = start == 0 && open.trim_ascii_start() == b"[";
    Ok((is_empty || open.ends_with(b"}")).then_some((start + open.len() as u64, is_empty)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn appended(old: Option<&str>) -> Result<String, Error> {
        let folder = tempfile::tempdir().unwrap();
        let list = Location::from(folder.path()).locate("list.json");
        old.map(|old| list.write(old.as_bytes())).transpose()?;
        append(&list, &[json!({"b": 2})])?;
        list.read_text()
    }

    #[test]
    fn the_list_is_as_if_it_had_been_written_whole() {
        let whole = |list| String::from_utf8(pretty(&list)).unwrap();
        for empty in [None, Some("[]"), Some("[ \r\n]\n")] {
            assert_eq!(appended(empty).unwrap(), whole(json!([{"b": 2}])));
        }
        let long = "x".repeat(2 * TAIL as usize);
        assert_eq!(appended(Some(&whole(json!([{"a": long}])))).unwrap(), whole(json!([{"a": long}, {"b": 2}])));
    }

    #[test]
    fn half_a_list_is_refused() {
        for broken in ["", "{}", "[{\"a\": 1}", "[{\"a\": []", "[{\"a\": [\"b\"]"] {
            assert_eq!(appended(Some(broken)).unwrap_err().to_string(), "list.json: it is not a whole JSON list");
        }
    }
}
