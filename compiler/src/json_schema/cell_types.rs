//! What a schema asks the cells of each column to be read as.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::ptr;
use std::rc::Rc;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use shardpath_scalar::field::{FieldType, JsonKind};
use shardpath_scalar::pattern::Pattern;
use shardpath_scalar::typed::ColumnType;
use shardpath_vm::kernels::instances::Property;

use super::screen::ecma_pattern;
use crate::Options;
use crate::descriptor::{Content, Node};
use crate::diagnostic::{Diagnostic, Span};

/// The types of JSON that a schema names or implies.
#[derive(Debug, Clone, Default)]
struct Wanted {
    types: HashSet<String>,
    /// The strings among its `enum` and `const`.
    strings: Vec<String>,
}

/// How firmly a type is asked for. The firmest that there are count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Firmness {
    /// By `type`, `enum` or `const`, of all rows.
    Always,
    /// In the same way, by one of several choices.
    Sometimes,
    /// By a keyword that applies to one type alone.
    Implied,
}

type Demands = Vec<(Firmness, Wanted)>;

/// The demands on the columns of a row.
#[derive(Debug, Default)]
pub(super) struct CellTypes {
    by_name: IndexMap<String, Demands>,
    by_pattern: Vec<(Pattern, Demands)>,
    others: Demands,
    nesting_limit: usize,
}

impl CellTypes {
    pub(super) fn of(root: &Node, options: &Options) -> Result<Self, Diagnostic> {
        let mut types = Self { nesting_limit: options.nesting_limit, ..Self::default() };
        let mut files = Files { options, read: HashMap::new(), place: root.span.start..root.span.start };
        let root = Document { root: Rc::new(root.clone()), path: PathBuf::new() };
        files.walk(&root, &root.root, Firmness::Always, &mut |files, document, row, firmness| {
            let members = |key| row.get(key).into_iter().flat_map(Node::members);
            let mut demands = |schema| files.demands(document, schema, firmness);
            for member in members("properties") {
                types.by_name.entry(member.key.clone()).or_default().extend(demands(&member.value)?);
            }
            for member in members("patternProperties") {
                types.by_pattern.extend(ecma_pattern(&member.key, options).zip(Some(demands(&member.value)?)));
            }
            for schema in ["additionalProperties", "unevaluatedProperties"].into_iter().filter_map(|key| row.get(key)) {
                types.others.extend(demands(schema)?);
            }
            Ok(())
        })?;
        Ok(types)
    }

    /// The names of all properties.
    pub(super) fn names(&self) -> Vec<String> {
        self.by_name.keys().cloned().collect()
    }

    fn demands_on(&self, name: &str) -> Vec<&(Firmness, Wanted)> {
        let by_pattern = self.by_pattern.iter().filter(|(pattern, _)| pattern.is_match(name) == Ok(true));
        let own = Vec::from_iter(self.by_name.get(name).into_iter().chain(by_pattern.map(|(_, demands)| demands)));
        own.iter().copied().chain(own.is_empty().then_some(&self.others)).flatten().collect()
    }

    /// The type of a column in a table that is written, if all its valid cells have one.
    pub(super) fn column_type(&self, name: &str) -> Option<ColumnType> {
        let demands = self.demands_on(name);
        let is_always = |name: &str| {
            let is_only = |wanted: &Wanted| {
                wanted.types.contains(name) && wanted.types.iter().all(|it| it == name || it == "null")
            };
            demands.iter().any(|(firmness, wanted)| *firmness == Firmness::Always && is_only(wanted))
        };
        let types = [
            ("integer", ColumnType::INTEGER),
            ("number", ColumnType::FLOAT),
            ("boolean", ColumnType::Boolean),
            ("object", ColumnType::Json),
            ("array", ColumnType::Json),
        ];
        types.into_iter().find_map(|(name, kind)| is_always(name).then_some(kind))
    }

    pub(super) fn property(&self, name: &str) -> Property {
        let all = self.demands_on(name);
        let demands = || all.iter().copied();
        let firmest = demands().map(|&(firmness, _)| firmness).min();
        let wanted = Vec::from_iter(demands().filter(|&&(firmness, _)| Some(firmness) == firmest).map(|(_, it)| it));
        let has = |wanted: &Wanted, name: &str| {
            wanted.types.contains(name) || name == "number" && wanted.types.contains("integer")
        };
        let asks = |name| match firmest {
            Some(Firmness::Always) => wanted.iter().all(|wanted| has(wanted, name)),
            _ => wanted.iter().any(|wanted| has(wanted, name)),
        };
        let types = [
            ("number", Property::number()),
            ("boolean", FieldType::boolean()),
            ("object", FieldType::Json(JsonKind::Object, self.nesting_limit)),
            ("array", FieldType::Json(JsonKind::Array, self.nesting_limit)),
        ];
        let types: Vec<FieldType> = types.into_iter().filter_map(|(name, kind)| asks(name).then_some(kind)).collect();
        let strings = demands().filter(|_| asks("string") && !types.is_empty()).flat_map(|(_, wanted)| &wanted.strings);
        Property { name: name.to_owned(), strings: strings.cloned().collect(), types }
    }
}

/// A file of the schema, by its path from the folder of the rules.
#[derive(Clone)]
struct Document {
    root: Rc<Node>,
    path: PathBuf,
}

/// Follows references. The validator has found that all of them lead somewhere.
struct Files<'o> {
    options: &'o Options,
    read: HashMap<PathBuf, Document>,
    /// The place in the rules for mistakes about other files.
    place: Span,
}

type Visit<'v, 'o> = dyn FnMut(&mut Files<'o>, &Document, &Node, Firmness) -> Result<(), Diagnostic> + 'v;

impl<'o> Files<'o> {
    fn demands(&mut self, document: &Document, schema: &Node, firmness: Firmness) -> Result<Demands, Diagnostic> {
        let mut demands = Vec::new();
        self.walk(document, schema, firmness, &mut |_, _, schema, firmness| {
            demands.extend(own_demands(schema, firmness));
            Ok(())
        })?;
        Ok(demands)
    }

    /// Visits a schema, and each that applies to the same instance.
    fn walk(
        &mut self,
        document: &Document,
        schema: &Node,
        firmness: Firmness,
        visit: &mut Visit<'_, 'o>,
    ) -> Result<(), Diagnostic> {
        let (mut targets, mut seen) = (Vec::new(), HashSet::new());
        self.descend(document, schema, firmness, visit, &mut targets)?;
        while let Some((from, target, firmness)) = targets.pop() {
            let (file, fragment) = target.split_once('#').unwrap_or((&target, ""));
            let unknown = |place| Diagnostic::error("reference", format!("cannot tell the types in {target}"), place);
            let document =
                if file.is_empty() || find(&from.root, "$id", file).is_some() { from } else { self.open(&from, file)? };
            let base = find(&document.root, "$id", file).unwrap_or(&document.root);
            let schema = match fragment {
                anchor if anchor.starts_with(|first| first != '/') => find(base, "$anchor", anchor)
                    .or_else(|| find(base, "$dynamicAnchor", anchor))
                    .or_else(|| find(base, "$id", &format!("#{anchor}"))),
                pointer => base.at(&percent_decode_str(pointer).decode_utf8_lossy()).ok(),
            };
            let schema = schema.ok_or_else(|| unknown(self.place.clone()))?;
            if seen.insert((ptr::from_ref(schema), firmness as u8)) {
                self.descend(&document, schema, firmness, visit, &mut targets)?;
            }
        }
        Ok(())
    }

    /// The same within one file. References are left in `targets`.
    fn descend(
        &mut self,
        document: &Document,
        schema: &Node,
        firmness: Firmness,
        visit: &mut Visit<'_, 'o>,
        targets: &mut Vec<(Document, String, Firmness)>,
    ) -> Result<(), Diagnostic> {
        visit(self, document, schema, firmness)?;
        for member in schema.members() {
            let (parts, firmness) = match (&*member.key, member.value.as_text()) {
                ("$ref" | "$dynamicRef", Some(target)) => {
                    targets.push((document.clone(), target.to_owned(), firmness));
                    continue;
                }
                ("allOf", _) => (Vec::from_iter(member.value.one_or_more()), firmness),
                ("anyOf" | "oneOf" | "if" | "then" | "else", _) => {
                    (Vec::from_iter(member.value.one_or_more()), firmness.max(Firmness::Sometimes))
                }
                ("dependentSchemas" | "dependencies", _) => {
                    (member.value.members().iter().map(|it| &it.value).collect(), firmness.max(Firmness::Sometimes))
                }
                ("not", _) => (vec![&member.value], Firmness::Implied),
                _ => continue,
            };
            parts.into_iter().try_for_each(|part| self.descend(document, part, firmness, visit, targets))?;
        }
        Ok(())
    }

    fn open(&mut self, from: &Document, uri: &str) -> Result<Document, Diagnostic> {
        // An `$id` stands for its file, and so what is beside it for the files there.
        let beside = from.root.get("$id").and_then(Node::as_text).and_then(|id| Some(&id[..=id.rfind('/')?]));
        let name =
            percent_decode_str(beside.and_then(|base| uri.strip_prefix(base)).unwrap_or(uri)).decode_utf8_lossy();
        let mut path = from.path.with_file_name("");
        for step in Path::new(&*name).components() {
            match step {
                Component::ParentDir if path.pop() => {}
                Component::CurDir => {}
                step => path.push(step),
            }
        }
        if !self.read.contains_key(&path) {
            // A draft's own schema is known to the validator alone, and says nothing of cells.
            let root = match uri.contains("//json-schema.org/") {
                true => Node { content: Content::Null, span: 0..0 },
                false => self.options.read_part(&path, &self.place)?.root,
            };
            self.read.insert(path.clone(), Document { root: root.into(), path: path.clone() });
        }
        Ok(self.read[&path].clone())
    }
}

/// The object in which a key has this value, or one that ends in it as a path does.
fn find<'n>(node: &'n Node, key: &str, value: &str) -> Option<&'n Node> {
    let is_it = |own: &str| {
        !value.is_empty() && own.strip_suffix(value).is_some_and(|start| start.is_empty() || start.ends_with('/'))
    };
    match &node.content {
        _ if node.get(key).and_then(Node::as_text).is_some_and(is_it) => Some(node),
        Content::List(items) => items.iter().find_map(|item| find(item, key, value)),
        _ => node.members().iter().find_map(|member| find(&member.value, key, value)),
    }
}

/// What the keywords of one schema ask for, without those of its parts.
fn own_demands(schema: &Node, firmness: Firmness) -> impl Iterator<Item = (Firmness, Wanted)> {
    let of_types =
        |types: Vec<&str>, strings| Wanted { types: types.into_iter().map(str::to_owned).collect(), strings };
    schema.members().iter().filter_map(move |member| {
        let values =
            if member.key == "const" { std::slice::from_ref(&member.value) } else { member.value.one_or_more() };
        let texts = values.iter().filter_map(Node::as_text);
        let implied = |name| Some((Firmness::Implied, of_types(vec![name], Vec::new())));
        match &*member.key {
            "type" => Some((firmness, of_types(texts.collect(), Vec::new()))),
            "enum" | "const" => {
                Some((firmness, of_types(values.iter().map(type_of).collect(), texts.map(str::to_owned).collect())))
            }
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => implied("number"),
            "items" | "prefixItems" | "contains" | "minItems" | "maxItems" | "uniqueItems" => implied("array"),
            "properties" | "required" | "minProperties" | "maxProperties" => implied("object"),
            _ => None,
        }
    })
}

fn type_of(value: &Node) -> &'static str {
    match value.content {
        Content::Null => "null",
        Content::Bool(_) => "boolean",
        Content::Number(_) => "number",
        Content::Text(_) => "string",
        Content::List(_) => "array",
        Content::Map(_) => "object",
    }
}
