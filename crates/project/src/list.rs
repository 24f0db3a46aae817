//! Adds to a manifest that is a JSON list, without parsing it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::Serialize;
use shardpath_engine::Error;
use shardpath_storage::Draft;

use super::Location;
use super::location::{pretty, unless_missing};

/// How much of the end is searched for the closing bracket.
const TAIL: u64 = 4096;

/// Adds entries in one step. The caller holds the lock of the list.
pub(super) fn append(list: &Location, entries: &[impl Serialize]) -> Result<(), Error> {
    let (file, draft) = extended(list, entries)?;
    list.commit(&file, draft)
}

/// A draft of the list with further entries, of which there must be some.
///
/// The kernel copies the old ones. Writing in place would be cheaper still, but a reader or a kill could then meet
/// half an entry.
pub(super) fn extended(list: &Location, entries: &[impl Serialize]) -> Result<(File, Draft), Error> {
    let added = pretty(&entries);
    let (mut file, draft) = list.draft()?;
    let written = match unless_missing(File::open(list.path())).map_err(|cause| list.unreadable(cause))? {
        None => file.write_all(&added),
        Some(mut old) => {
            let end = end_of_entries(&mut old).map_err(|cause| list.unreadable(cause))?;
            let (length, is_empty) = end.ok_or_else(|| list.fault("it is not a whole JSON list"))?;
            let joint: &[u8] = if is_empty { b"" } else { b"," };
            io::copy(&mut old.take(length), &mut file).and_then(|_| file.write_all(&[joint, &added[1..]].concat()))
        }
    };
    written.map_err(|cause| list.unwritable(cause))?;
    Ok((file, draft))
}

/// The length of a list of objects up to the end of its last, and whether it has none.
fn end_of_entries(list: &mut File) -> io::Result<Option<(u64, bool)>> {
    let start = list.metadata()?.len().saturating_sub(TAIL);
    let mut tail = Vec::new();
    list.seek(SeekFrom::Start(start))?;
    list.read_to_end(&mut tail)?;
    list.rewind()?;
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
        let list = Location::new(folder.path(), "list.json");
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
