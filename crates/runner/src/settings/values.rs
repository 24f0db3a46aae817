//! The values of settings, as people write them.

use std::fmt::{self, Display, Formatter};
use std::num::{NonZeroU32, NonZeroUsize};

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use shardpath_compiler::Language;
use shardpath_engine::input::Format;
use shardpath_engine::{MAX_NESTING, OutputFormat};
use shardpath_scalar::date::{self, Date, DateTime};
use shardpath_scalar::notation::{DateOrder, DecimalMark};
use shardpath_scalar::tolerance::Tolerance;

/// A value that is read in the same way from every interface.
pub trait SettingValue: Sized {
    /// The error says what to give instead.
    fn parse(text: &str) -> Result<Self, String>;

    /// A text that parses to it.
    fn text(&self) -> String;
}

/// A value that is one of a few names.
pub trait NamedValue: Copy + PartialEq + 'static {
    /// All that can be chosen.
    const CHOICES: &[(&str, Self)];
}

impl NamedValue for Language {
    const CHOICES: &[(&str, Self)] = &Self::NAMES;
}

/// The others are told by their content.
impl NamedValue for Format {
    const CHOICES: &[(&str, Self)] =
        &[("csv", Self::Csv), ("jsonl", Self::Jsonl), ("json", Self::Json), ("xml", Self::Xml)];
}

impl NamedValue for OutputFormat {
    const CHOICES: &[(&str, Self)] = &Self::NAMES;
}

impl NamedValue for DecimalMark {
    const CHOICES: &[(&str, Self)] = &Self::NAMES;
}

impl NamedValue for DateOrder {
    const CHOICES: &[(&str, Self)] = &Self::NAMES;
}

impl<T: NamedValue> SettingValue for T {
    fn parse(text: &str) -> Result<Self, String> {
        let names = || Vec::from_iter(T::CHOICES.iter().map(|(name, _)| *name)).join(", ");
        T::CHOICES
            .iter()
            .find(|(name, _)| *name == text)
            .map(|pair| pair.1)
            .ok_or_else(|| format!("give one of {}", names()))
    }

    fn text(&self) -> String {
        T::CHOICES.iter().find(|(_, value)| value == self).map_or("", |pair| pair.0).to_owned()
    }
}

macro_rules! as_in_rust {
    ($($kind:ty),*) => {$(
        impl SettingValue for $kind {
            fn parse(text: &str) -> Result<Self, String> {
                text.parse::<Self>().map_err(|error| error.to_string())
            }

            fn text(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

as_in_rust!(Tolerance, String, u64, usize, NonZeroU32, NonZeroUsize);

/// A number of bytes above 0, written with an optional `K`, `M` or `G` for powers of 1024.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ByteSize(pub usize);

impl Display for ByteSize {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl SettingValue for ByteSize {
    fn parse(text: &str) -> Result<Self, String> {
        let digits = text.trim_end_matches(char::is_alphabetic);
        let shift = match text[digits.len()..].to_ascii_uppercase().trim_end_matches("IB").trim_end_matches('B') {
            "" => Some(0),
            "K" => Some(10),
            "M" => Some(20),
            "G" => Some(30),
            _ => None,
        };
        let bytes = shift.and_then(|shift| digits.trim().parse::<usize>().ok()?.checked_mul(1 << shift));
        Ok(bytes
            .filter(|&bytes| bytes > 0)
            .map(Self)
            .ok_or("give a number of bytes above 0, such as 4096, 512K or 1G")?)
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}

/// A delimiter or a quote.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Character(pub u8);

impl SettingValue for Character {
    fn parse(text: &str) -> Result<Self, String> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(Self(b'\t')),
            &[byte] if !matches!(byte, b'\n' | b'\r') => Ok(Self(byte)),
            _ => Err("give one ASCII character that is no line end, or `tab`".into()),
        }
    }

    fn text(&self) -> String {
        char::from(self.0).into()
    }
}

/// How deep rules and documents may nest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Depth(pub usize);

impl Display for Depth {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl SettingValue for Depth {
    fn parse(text: &str) -> Result<Self, String> {
        let depth = usize::parse(text)?;
        (1..=MAX_NESTING).contains(&depth).then_some(Self(depth)).ok_or(format!("{depth} is not in 1..={MAX_NESTING}"))
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}

/// A whole date with an optional time, taken to UTC.
impl SettingValue for DateTime {
    fn parse(text: &str) -> Result<Self, String> {
        let is_whole_date = text.get(..10).is_some_and(|day| day.parse::<Date>().is_ok());
        let moment = date::guess(text, Date::ZERO).filter(|_| is_whole_date);
        Ok(moment
            .and_then(|moment| Self::from_instant(moment.instant()))
            .ok_or("give a time such as 2025-03-01T12:00:00Z")?)
    }

    fn text(&self) -> String {
        let mut text = String::new();
        date::write_datetime(*self, &mut text);
        text
    }
}

pub(crate) fn serialize<T: SettingValue, S: Serializer>(value: &Option<T>, serializer: S) -> Result<S::Ok, S::Error> {
    value.as_ref().map(T::text).serialize(serializer)
}

/// A number stands for its digits.
pub(crate) fn deserialize<'d, T: SettingValue, D: Deserializer<'d>>(deserializer: D) -> Result<Option<T>, D::Error> {
    let text = match Value::deserialize(deserializer)? {
        Value::Null => return Ok(None),
        Value::String(text) => text,
        Value::Number(number) => number.to_string(),
        _ => return Err(D::Error::custom("give a number or a text")),
    };
    T::parse(&text).map(Some).map_err(D::Error::custom)
}
