//! Whether a text is an email address, a URL or a UUID. Nothing is looked up on a network.

mod email;
#[cfg(test)]
mod tests;
mod uri;
mod url;

pub use email::is_email;
pub use uri::is_uri;
pub use url::is_url;

const MAX_LABEL: usize = 63;

/// Whether the text is 32 hexadecimal digits, once `urn:uuid:`, braces around it and any hyphens are gone.
pub fn is_uuid(text: &str) -> bool {
    let text = text.trim_matches(['{', '}']);
    let text = text.strip_prefix("urn:").unwrap_or(text);
    let text = text.strip_prefix("uuid:").unwrap_or(text).trim_start_matches('{');
    let count = |wanted: fn(u8) -> bool| text.bytes().map(|byte| u32::from(wanted(byte))).fold(0, u32::wrapping_add);
    count(|byte| byte.is_ascii_hexdigit()) == 32 && count(|byte| byte == b'-') as usize == text.len() - 32
}

/// A set of bytes.
struct ByteSet([bool; 256]);

impl ByteSet {
    /// The ASCII letters and digits, and `others`.
    const fn alphanumeric_or(others: &[u8]) -> ByteSet {
        let mut set = [false; 256];
        let mut index = 0;
        while index < set.len() {
            set[index] = (index as u8).is_ascii_alphanumeric();
            index += 1;
        }
        index = 0;
        while index < others.len() {
            set[others[index] as usize] = true;
            index += 1;
        }
        ByteSet(set)
    }

    fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// Whether `text` has only bytes of this set, and characters beyond ASCII that `is_allowed` takes.
    fn covers(&self, text: &str, is_allowed: impl Fn(char) -> bool) -> bool {
        text.bytes().all(|byte| self.has(byte))
            || text.chars().all(|c| if c.is_ascii() { self.has(c as u8) } else { is_allowed(c) })
    }
}

/// Whether `label` can stand between the dots of a host's name.
fn is_label(label: &[u8]) -> bool {
    static LABEL: ByteSet = ByteSet::alphanumeric_or(b"-");
    label.iter().all(|&byte| LABEL.has(byte)) && has_label_ends(label)
}

fn has_label_ends(label: &[u8]) -> bool {
    label.len() <= MAX_LABEL
        && [label.first(), label.last()].iter().all(|end| end.is_some_and(u8::is_ascii_alphanumeric))
}

/// The last label of a name, if it ends in a letter and follows one or more labels that `is_valid` takes.
fn top_level(name: &str, is_valid: impl Fn(&[u8]) -> bool) -> Option<&[u8]> {
    let mut labels = name.as_bytes().rsplit(|&byte| byte == b'.');
    let last = labels.next().filter(|last| last.len() < name.len())?;
    (last.last()?.is_ascii_alphabetic() && labels.all(is_valid)).then_some(last)
}
