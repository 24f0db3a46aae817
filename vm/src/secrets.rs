//! The values that `env()` gives under names that suggest a secret, and how reports hide them.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt;

use shardpath_scalar::text::{self, has_redaction, redact};

use crate::{List, Table, Value};

/// How a mask starts. The variable's name and three more stars follow.
const MASK: &str = "***env:";
/// A secret of fewer bytes is masked only as a word of its own, and a longer one also where it was cut after so many.
const SHORT: usize = 6;

/// What suggests a secret anywhere in a name, and what does at the end of one of its words.
const TELLING_PARTS: &[&str] = &["PASSW", "PASSPHRASE", "SECRET", "TOKEN", "CREDENTIAL", "CONNECTION_STRING"];
const TELLING_ENDS: &[&str] = &["KEY", "KEYS", "PASS", "PWD", "PW", "PIN", "AUTH", "AUTHORIZATION", "COOKIE", "SALT"];

/// The secrets that some rules can read.
#[derive(Clone, Default)]
pub struct Secrets(Vec<Secret>);

#[derive(Clone)]
struct Secret {
    text: String,
    mask: String,
}

impl fmt::Debug for Secrets {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self.0.iter().map(|secret| &secret.mask)).finish()
    }
}

impl Secrets {
    /// Those among these names and values of environment variables.
    pub fn among(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut secrets = Vec::new();
        for (name, value) in variables.into_iter().filter(|(name, _)| suggests_secret(name)) {
            // A stack prints its texts as literals.
            let (plain, mut literal) = (text::strip(&value), String::new());
            text::write_repr(plain, &mut literal);
            let spellings = [plain, &literal[1..literal.len() - 1], &redact(plain)].map(str::to_owned);
            secrets.extend(spellings.map(|text| Secret { text, mask: format!("{MASK}{name}***") }));
        }
        secrets.retain(|secret| !secret.text.is_empty());
        // One may hold another.
        secrets.sort_by_key(|secret| (Reverse(secret.text.len()), secret.text.clone(), secret.mask.clone()));
        secrets.dedup_by(|a, b| a.text == b.text);
        Self(secrets)
    }

    /// Whether there is nothing to hide.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The text with a mask in place of each secret.
    #[inline]
    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.0.iter().any(|secret| text.contains(secret.head())) { self.replace(text).into() } else { text.into() }
    }

    fn replace(&self, text: &str) -> String {
        let (mut shown, mut at) = (String::new(), 0);
        while let Some(next) = text[at..].chars().next() {
            let found = self.0.iter().find_map(|secret| Some((&*secret.mask, secret.length_at(text, at)?)));
            let (part, length) = found.unwrap_or((&text[at..at + next.len_utf8()], next.len_utf8()));
            shown.push_str(part);
            at += length;
        }
        shown
    }

    /// The value with masks in it. A number that spells a secret becomes its mask.
    pub fn mask_value(&self, value: &Value) -> Value<'static> {
        match value {
            _ if self.is_empty() => value.to_static(),
            Value::Text(text) => self.mask(text).into_owned().into(),
            Value::Int(_) | Value::Big(_) | Value::Float(_) => {
                let spelt = value.to_string();
                let secret = self.0.iter().find(|secret| secret.text == spelt.strip_suffix(".0").unwrap_or(&spelt));
                secret.map_or_else(|| value.to_static(), |secret| secret.mask.clone().into())
            }
            Value::List(list) => list.items().iter().map(|item| self.mask_value(item)).collect::<List>().into(),
            Value::Table(table) => {
                let mut masked = Table::default();
                table.iter().for_each(|(key, value)| masked.insert(&self.mask_value(&key), self.mask_value(value)));
                masked.into()
            }
            other => other.to_static(),
        }
    }
}

impl Secret {
    fn head(&self) -> &str {
        &self.text[..self.text.ceil_char_boundary(SHORT)]
    }

    /// How many bytes of it the text shows at this place, if it is there.
    fn length_at(&self, text: &str, at: usize) -> Option<usize> {
        let (before, rest) = text.split_at(at);
        let Some(after) = rest.strip_prefix(&self.text) else {
            let common = rest.bytes().zip(self.text.bytes()).take_while(|(a, b)| a == b).count();
            return (common >= SHORT && rest.as_bytes()[common..].starts_with("…".as_bytes())).then_some(common);
        };
        let is_in_word = before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
        (self.text.len() >= SHORT || !is_in_word).then_some(self.text.len())
    }
}

fn suggests_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let mut words = name.split(|character: char| !character.is_ascii_alphabetic());
    let is_folder = ["PWD", "OLDPWD"].contains(&&*name);
    TELLING_PARTS.iter().any(|part| name.contains(part))
        || !is_folder && words.any(|word| TELLING_ENDS.iter().any(|end| word.ends_with(end)))
}

impl Value<'_> {
    /// Whether a report has hidden a secret or a URL's password in it.
    pub fn is_masked(&self) -> bool {
        match self {
            Self::Text(text) => text.contains(MASK) || has_redaction(text),
            Self::List(list) => list.items().iter().any(Value::is_masked),
            Self::Table(table) => table.iter().any(|(key, value)| key.is_masked() || value.is_masked()),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_suggest_secrets_by_their_words() {
        let secret = ["API_TOKEN", "PGPASSWORD", "db_pass", "apiKey", "AWS_ACCESS_KEY_ID", "MYSQL_PWD", "KEY2"];
        assert_eq!(secret.map(suggests_secret), [true; 7]);
        assert_eq!(["PWD", "HOME", "AUTHOR", "KEYBOARD", "PASSENGERS", "LIMIT"].map(suggests_secret), [false; 6]);
    }

    #[test]
    fn a_secret_is_masked_however_it_is_shown() {
        let variables =
            [("A_KEY", " é\\long'secret\n"), ("PIN", "42"), ("B_KEY", "env"), ("C_KEY", ""), ("USER", "kit")];
        let secrets = Secrets::among(variables.map(|(name, value)| (name.into(), value.into())));
        for (text, shown) in [
            ("xé\\long'secretx kit", "x***env:A_KEY***x kit"),
            (r#"["é\\long'secret"]"#, r#"["***env:A_KEY***"]"#),
            ("é\\long… é\\long.", "***env:A_KEY***… é\\long."),
            ("1420, 42, env", "1420, ***env:PIN***, ***env:B_KEY***"),
        ] {
            assert_eq!(secrets.mask(text), shown);
        }
        let masked = secrets.mask_value(&[42i64, 7].into_iter().collect::<List>().into());
        assert_eq!((masked.to_string(), masked.is_masked()), ("['***env:PIN***', 7]".into(), true));
        assert!(!Value::from("************1234").is_masked());
    }
}
