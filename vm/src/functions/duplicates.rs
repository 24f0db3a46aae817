//! Finding keys that came before.

use shardpath_scalar::number;

use crate::keys::{Key, KeyMap};
use crate::lift::{Rest, Verbatim};
use crate::line::Line;
use crate::{Context, Value};

kernel! {
    /// Whether the key came before.
    pub fn is_repeat(key: Key<'_>, seen: &mut KeyMap<()>) -> bool {
        !seen.place(key).1
    }

    /// One key for several values.
    pub fn key_of_values(context: &Context<'a>, parts: Rest<'_, 'a>) -> Verbatim<&'a str> {
        compound_key(parts.iter(), context)
    }

    /// One key for all cells of the line, untrimmed.
    pub fn key_of_line(line: Line<'_, 'a>, context: &Context<'a>) -> Verbatim<&'a str> {
        compound_key(line.cells(), context)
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
