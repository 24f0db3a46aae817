//! The `key: value` fields of a csvpath's outer comments.

use indexmap::IndexMap;
use shardpath_scalar::text::redact;

use super::{Span, is_word};
use crate::cursor::SourceCursor;

pub(super) const IDENTITY_KEYS: [&str; 6] = ["id", "Id", "ID", "name", "Name", "NAME"];

struct MetadataField {
    /// None if the comments end right after the key.
    value: Option<String>,
    /// The place of the value, or of its key if it is empty.
    span: Span,
    key_span: Span,
}

pub(super) struct Metadata {
    fields: IndexMap<String, MetadataField>,
    comment: String,
}

impl Metadata {
    /// Joins the comments at these spans of the cursor's file, and finds their fields.
    pub fn read(file: &SourceCursor, comments: &[Span]) -> Self {
        let mut text = String::new();
        let mut origins = Vec::new();
        for span in comments {
            let comment = file.text(span.clone());
            // `~id: a~ ~name: b~` has no key `aname`.
            if text.ends_with(is_word) && comment.starts_with(is_word) {
                text.push(' ');
            }
            origins.push((text.len(), span.start));
            text.push_str(comment);
        }
        // The colons of a URL would make its password a field of its own, which no report could recognise.
        let text = redact(&text);
        let in_file = |at: usize| {
            let (joined, original) = origins[origins.partition_point(|&(joined, _)| joined <= at) - 1];
            original + at - joined
        };

        // A colon that follows no word has an empty key, which ends a field and starts none.
        let key_before = |colon: usize| text[..colon].trim_end_matches(is_word).len()..colon;
        let mut keys = text.match_indices(':').map(|(colon, _)| key_before(colon)).peekable();
        let mut fields = IndexMap::new();
        while let Some(key) = keys.next() {
            if key.is_empty() {
                continue;
            }
            let end = keys.peek().map_or(text.len(), |next| next.start);
            let padded = text[key.end + 1..end].trim_start();
            let (start, value) = (end - padded.len(), padded.trim_end());
            let place = if value.is_empty() { key.clone() } else { start..start + value.len() };
            let [span, key_span] = [&place, &key].map(|place| in_file(place.start)..in_file(place.end - 1) + 1);
            let value = (start < text.len()).then(|| value.to_owned());
            fields.insert(text[key].to_owned(), MetadataField { value, span, key_span });
        }
        Self { fields, comment: text.trim().to_owned() }
    }

    /// The value of a field, with its place.
    pub fn get(&self, key: &str) -> Option<(&str, Span)> {
        let field = self.fields.get(key)?;
        Some((field.value.as_deref()?, field.span.clone()))
    }

    /// As [`get`](Self::get), with empty text for a field that the comments end in.
    pub fn stated(&self, key: &str) -> Option<(&str, Span)> {
        self.fields.get(key).map(|field| (field.value.as_deref().unwrap_or_default(), field.span.clone()))
    }

    /// Each key, with its place.
    pub fn keys(&self) -> Vec<(String, Span)> {
        self.fields.iter().map(|(key, field)| (key.clone(), field.key_span.clone())).collect()
    }

    /// Whether there is such a field, with a value or without.
    pub fn has(&self, key: &str) -> bool {
        self.fields.contains_key(key)
    }

    pub fn identity(&self) -> Option<String> {
        let mut values = IDENTITY_KEYS.iter().filter_map(|key| Some(self.get(key)?.0));
        values.find(|value| !value.is_empty()).map(str::to_owned)
    }

    pub fn into_pairs(self) -> Vec<(String, String)> {
        let mut pairs: IndexMap<_, _> =
            self.fields.into_iter().map(|(key, field)| (key, field.value.unwrap_or_default())).collect();
        if !self.comment.is_empty() {
            pairs.insert("original_comment".to_owned(), self.comment);
        }
        pairs.into_iter().collect()
    }
}
