//! From the descriptor of a schema to its fields and keys.

use super::Parser;
use super::field::Field;
use crate::descriptor::{Node, unknown_name};
use crate::diagnostic::{Diagnostic, Span, mistake};

const KEYS: &[&str] = &["fields", "fieldsMatch", "missingValues", "primaryKey", "uniqueKeys", "foreignKeys"];

#[derive(Debug, Default)]
pub(super) struct Schema {
    pub(super) fields: Vec<Field>,
    pub(super) matching: FieldsMatch,
    /// With the primary key, and each field that is unique.
    pub(super) unique_keys: Vec<Key>,
    pub(super) foreign_keys: Vec<ForeignKey>,
}

/// How the columns of a file must answer to the fields.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum FieldsMatch {
    /// One for one, in order.
    #[default]
    Exact,
    /// One for one, by name, as are the rest.
    Equal,
    /// The file may have more.
    Subset,
    /// The file may have fewer.
    Superset,
    /// The file must have one.
    Partial,
}

#[derive(Debug, Clone)]
pub(super) struct Key {
    /// The places of its fields.
    pub(super) fields: Vec<usize>,
    pub(super) span: Span,
}

#[derive(Debug)]
pub(super) struct ForeignKey {
    pub(super) key: Key,
    /// The name of the resource, unless it is the key's own.
    pub(super) resource: Option<Node>,
    /// The names of that resource's fields.
    pub(super) names: Node,
    /// The place of that table and its key, once they are found.
    pub(super) target: Option<(usize, Key)>,
}

impl Schema {
    /// The key of the fields that a node names.
    pub(super) fn key(&self, names: &Node) -> Result<Key, Diagnostic> {
        let place = |node: &Node| {
            let (name, known) = (node.word()?, self.fields.iter().map(|field| &*field.name));
            let found = known.clone().position(|own| own == name);
            found.ok_or_else(|| unknown_name("field", name, &Vec::from_iter(known), node.span.clone()))
        };
        Ok(Key { fields: names.one_or_more().iter().map(place).collect::<Result<_, _>>()?, span: names.span.clone() })
    }

    fn foreign_key(&self, node: &Node) -> Result<ForeignKey, Diagnostic> {
        let (key, reference) = (self.key(node.member("fields")?)?, node.member("reference")?);
        let names = reference.member("fields")?.clone();
        if key.fields.is_empty() || names.one_or_more().len() != key.fields.len() {
            return Err(mistake(
                "a foreign key needs as many fields here as it has itself, and at least one",
                names.span,
            ));
        }
        let resource = reference.stated("resource").filter(|name| name.as_text() != Some("")).cloned();
        resource.iter().try_for_each(|name| name.word().map(drop))?;
        Ok(ForeignKey { key: Key { span: node.span.clone(), ..key }, resource, names, target: None })
    }
}

impl Parser<'_> {
    pub(super) fn schema(&mut self, node: &Node) -> Result<Schema, Diagnostic> {
        use FieldsMatch::{Equal, Exact, Partial, Subset, Superset};
        const WAYS: &[(&str, FieldsMatch)] =
            &[("exact", Exact), ("equal", Equal), ("subset", Subset), ("superset", Superset), ("partial", Partial)];

        self.diagnostics.extend(node.near_misses(KEYS));
        // The profile of version 2.0 asked for a list.
        let matching = node.optional("fieldsMatch", |way| match way.one_or_more() {
            [only] => only.choice("way to match fields called", WAYS),
            _ => Err(way.expected("a string")),
        });
        let mut schema = Schema { matching: matching?.unwrap_or_default(), ..Schema::default() };
        let missing = node.optional("missingValues", missing_values)?.unwrap_or_else(|| vec![String::new()]);
        for descriptor in node.member("fields")?.items()? {
            let mut field = Field::named(descriptor.member("name")?.word()?, &missing, descriptor.span.clone());
            let described = self.describe(&mut field, descriptor);
            self.note(described);
            let unique = field.unique.clone().map(|span| Key { fields: vec![schema.fields.len()], span });
            schema.unique_keys.extend(unique);
            schema.fields.push(field);
        }
        let listed = |key| node.optional(key, Node::items).map(Option::unwrap_or_default);
        let primary = node.stated("primaryKey").and_then(|names| self.note(schema.key(names)));
        primary.iter().flat_map(|key| &key.fields).for_each(|&field| schema.fields[field].is_required = true);
        let others = Vec::from_iter(listed("uniqueKeys")?.iter().filter_map(|names| self.note(schema.key(names))));
        for key in primary.into_iter().chain(others).filter(|key| !key.fields.is_empty()) {
            if schema.unique_keys.iter().all(|other| other.fields != key.fields) {
                schema.unique_keys.push(key);
            }
        }
        schema.foreign_keys =
            listed("foreignKeys")?.iter().filter_map(|key| self.note(schema.foreign_key(key))).collect();
        Ok(schema)
    }
}

/// An item of `missingValues` or of `categories`, without its label.
pub(super) fn unlabelled(item: &Node) -> &Node {
    item.get("value").unwrap_or(item)
}

pub(super) fn missing_values(list: &Node) -> Result<Vec<String>, Diagnostic> {
    list.items()?.iter().map(|item| unlabelled(item).word().map(str::to_owned)).collect()
}
