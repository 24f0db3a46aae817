//! Rules that are written as JSON or YAML, as one tree whose nodes know their place in the text.

mod json;
#[cfg(test)]
mod tests;
mod yaml;

use shardpath_scalar::field::write_json_string;
use shardpath_scalar::text::nearest;

use crate::diagnostic::{Diagnostic, Span, mark_len, mistake};

/// A value, and where it is.
#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub(crate) content: Content,
    pub(crate) span: Span,
}

#[derive(Debug, Clone)]
pub(crate) enum Content {
    Null,
    Bool(bool),
    /// As JSON writes it.
    Number(String),
    Text(String),
    List(Vec<Node>),
    Map(Vec<Member>),
}

#[derive(Debug, Clone)]
pub(crate) struct Member {
    pub(crate) key: String,
    pub(crate) key_span: Span,
    pub(crate) value: Node,
}

/// Text that starts with a bracket is JSON, which may have trailing commas. Any other is YAML.
pub(crate) fn parse(source: &str, nesting_limit: usize) -> Result<Node, Diagnostic> {
    // Spaces in place of a byte order mark would indent YAML.
    let start = mark_len(source);
    match source[start..].trim_start().starts_with(['{', '[']) {
        true => json::parse(&(" ".repeat(start) + &source[start..]), nesting_limit),
        false => yaml::parse(source, start, nesting_limit),
    }
}

impl Node {
    /// The members of an object. Other values have none.
    pub(crate) fn members(&self) -> &[Member] {
        if let Content::Map(members) = &self.content { members } else { &[] }
    }

    /// The value of a key. Of several, the last counts.
    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().rfind(|member| member.key == key).map(|member| &member.value)
    }

    /// As [`get`](Self::get), where `null` says nothing.
    pub(crate) fn stated(&self, key: &str) -> Option<&Self> {
        self.get(key).filter(|value| !matches!(value.content, Content::Null))
    }

    /// The value of a key that must be there.
    pub(crate) fn member(&self, key: &str) -> Result<&Self, Diagnostic> {
        self.get(key).ok_or_else(|| self.expected(&format!("an object with the key `{key}`")))
    }

    /// What `read` makes of a key's value, if one is stated.
    pub(crate) fn optional<'n, T>(
        &'n self,
        key: &str,
        read: impl FnOnce(&'n Self) -> Result<T, Diagnostic>,
    ) -> Result<Option<T>, Diagnostic> {
        self.stated(key).map(read).transpose()
    }

    /// The node at a JSON Pointer or, as the error, the last one on the way there.
    pub(crate) fn at(&self, pointer: &str) -> Result<&Self, &Self> {
        pointer.split('/').skip(1).try_fold(self, |node, step| {
            let item = || node.items().ok()?.get(step.parse::<usize>().ok()?);
            node.get(&step.replace("~1", "/").replace("~0", "~")).or_else(item).ok_or(node)
        })
    }

    pub(crate) fn object(&self) -> Result<&Self, Diagnostic> {
        if let Content::Map(_) = self.content { Ok(self) } else { Err(self.expected("an object")) }
    }

    pub(crate) fn items(&self) -> Result<&[Self], Diagnostic> {
        if let Content::List(items) = &self.content { Ok(items) } else { Err(self.expected("a list")) }
    }

    /// The items of a list, or else the value itself.
    pub(crate) fn one_or_more(&self) -> &[Self] {
        if let Content::List(items) = &self.content { items } else { std::slice::from_ref(self) }
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }

    pub(crate) fn text(&self) -> Result<&str, Diagnostic> {
        self.as_text().ok_or_else(|| self.expected("a string"))
    }

    /// A string, or a number or a truth as it is written, since YAML needs no quotes around a text.
    pub(crate) fn word(&self) -> Result<&str, Diagnostic> {
        match &self.content {
            Content::Number(digits) => Ok(digits),
            Content::Bool(truth) => Ok(if *truth { "true" } else { "false" }),
            _ => self.text(),
        }
    }

    pub(crate) fn truth(&self) -> Result<bool, Diagnostic> {
        if let Content::Bool(truth) = self.content { Ok(truth) } else { Err(self.expected("`true` or `false`")) }
    }

    pub(crate) fn whole<T: std::str::FromStr>(&self) -> Result<T, Diagnostic> {
        let digits = if let Content::Number(digits) = &self.content { digits.trim_end_matches(".0") } else { "" };
        digits.parse().map_err(|_| self.expected("a whole number"))
    }

    /// A whole number that is not negative.
    pub(crate) fn count(&self) -> Result<i64, Diagnostic> {
        self.whole().ok().filter(|&count| count >= 0).ok_or_else(|| self.expected("a whole number from 0 up"))
    }

    /// What the string stands for among the `choices`, each of which is a `noun`.
    pub(crate) fn choice<T: Copy>(&self, noun: &str, choices: &[(&str, T)]) -> Result<T, Diagnostic> {
        let (name, names) = (self.text()?, choices.iter().map(|&(name, _)| name));
        let found = choices.iter().find(|&&(own, _)| own == name).map(|&(_, value)| value);
        found.ok_or_else(|| unknown_name(noun, name, &Vec::from_iter(names), self.span.clone()))
    }

    pub(crate) fn expected(&self, what: &str) -> Diagnostic {
        mistake(format!("expected {what}"), self.span.clone())
    }

    /// A warning for each key that is none of the `known`, but close to one. Others may be anybody's notes.
    pub(crate) fn near_misses(&self, known: &[&str]) -> impl Iterator<Item = Diagnostic> {
        self.members().iter().filter(|member| !known.contains(&&*member.key)).filter_map(
            |Member { key, key_span, .. }| {
                let near = nearest(key, known.iter().copied())
                    .filter(|near| strsim::osa_distance(&near.to_lowercase(), &key.to_lowercase()) < 2)?;
                let ignored =
                    Diagnostic::warning("unknown-key", format!("the key `{key}` has no effect"), key_span.clone());
                Some(ignored.help(format!("did you mean `{near}`?")))
            },
        )
    }

    /// Gives it and all within it one place.
    pub(crate) fn move_to(&mut self, span: &Span) {
        self.span = span.clone();
        match &mut self.content {
            Content::List(items) => items.iter_mut().for_each(|item| item.move_to(span)),
            Content::Map(members) => members.iter_mut().for_each(|member| {
                member.key_span = span.clone();
                member.value.move_to(span);
            }),
            _ => {}
        }
    }

    /// Whether the member of any object in it passes the test.
    pub(crate) fn has_member(&self, passes: &impl Fn(&Member) -> bool) -> bool {
        match &self.content {
            Content::List(items) => items.iter().any(|item| item.has_member(passes)),
            _ => self.members().iter().any(|member| passes(member) || member.value.has_member(passes)),
        }
    }

    pub(crate) fn to_json(&self) -> String {
        let joined = |parts: Vec<String>| parts.join(",");
        let string = |text: &str| {
            let mut quoted = String::new();
            write_json_string(text, &mut quoted);
            quoted
        };
        match &self.content {
            Content::Null => "null".into(),
            Content::Bool(truth) => truth.to_string(),
            Content::Number(digits) => digits.clone(),
            Content::Text(text) => string(text),
            Content::List(items) => format!("[{}]", joined(items.iter().map(Self::to_json).collect())),
            Content::Map(members) => {
                let pair = |member: &Member| format!("{}:{}", string(&member.key), member.value.to_json());
                format!("{{{}}}", joined(members.iter().map(pair).collect()))
            }
        }
    }
}

pub(crate) fn unknown_name(noun: &str, name: &str, known: &[&str], span: Span) -> Diagnostic {
    const MAX_LISTED: usize = 20;
    let unknown = Diagnostic::error("unknown-name", format!("there is no {noun} `{name}`"), span);
    let listed = (1..=MAX_LISTED).contains(&known.len()).then(|| format!("write one of: {}", known.join(", ")));
    Diagnostic { help: listed, ..unknown }.suggest(name, known.iter().copied())
}
