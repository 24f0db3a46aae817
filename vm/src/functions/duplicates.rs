//! Finding keys that came before.

use shardpath_scalar::number;
use smallvec::SmallVec;

use crate::keys::{KeyMap, NewKey};
use crate::lift::{Rest, Verbatim};
use crate::line::Line;
use crate::{Context, List, Value};

/// How often a key has been seen. Several calls on one line count once.
#[derive(Default)]
pub(crate) struct Sightings {
    earlier: i64,
    latest_line: i64,
}

kernel! {
    /// Whether the key came before.
    pub fn is_repeat(key: NewKey<'_>, seen: &mut KeyMap<()>) -> bool {
        !seen.place(key).1
    }

    /// How many earlier lines had the key.
    pub fn count_earlier(key: NewKey<'_>, line_number: i64, seen: &mut KeyMap<Sightings>) -> i64 {
        let (place, is_new) = seen.place(key);
        let sightings = &mut seen.values_mut()[place];
        sightings.earlier += i64::from(!is_new && sightings.latest_line != line_number);
        sightings.latest_line = line_number;
        sightings.earlier
    }

    /// Notes that this line has the key. If they are `wanted` it gives all such lines, or none if this is the first.
    pub fn lines_of_key(key: NewKey<'_>, line_number: i64, wanted: bool, seen: &mut KeyMap<SmallVec<[i64; 2]>>) -> Option<List> {
        let (place, _) = seen.place(key);
        let lines = &mut seen.values_mut()[place];
        if lines.last() != Some(&line_number) {
            lines.push(line_number);
        }
        wanted.then(|| lines.iter().copied().filter(|_| lines.len() > 1).collect())
    }

    /// One key for several values.
    pub fn key_of_values(context: &Context<'a>, parts: Rest<'_, 'a>) -> Verbatim<&'a str> {
        compound_key(parts.iter(), context)
    }

    /// One key for all cells of the line, untrimmed.
    pub fn key_of_line(line: Line<'_, 'a>, context: &Context<'a>) -> Verbatim<&'a str> {
        compound_key(line.texts().map(Value::from), context)
    }
}

/// Each part is followed by its length, so that `ab`,`c` differs from `a`,`bc`.
#[inline(always)]
fn compound_key<'a>(parts: impl Iterator<Item = Value<'a>>, context: &Context<'a>) -> Verbatim<&'a str> {
    Verbatim(context.write(|key| {
        for part in parts {
            let start = key.len();
            part.write(key);
            match key.len() - start {
                length @ ..0x7F => key.push(char::from(length as u8)),
                length => {
                    key.push('\x7F');
                    number::write_int(length as i64, key);
                    key.push('\x7F');
                }
            }
        }
    }))
}
