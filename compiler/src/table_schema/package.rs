//! From a data package, or one resource, to its tables and the keys between them.

use std::path::{Component, Path};

use super::dialect::{Dialect, unsupported};
use super::{Parser, Table};
use crate::descriptor::{Node, unknown_name};
use crate::diagnostic::{Diagnostic, mistake};
use crate::rule_parts::RulePart;

impl Parser<'_> {
    pub(super) fn package(&mut self, root: &Node) -> Result<Vec<Table>, Diagnostic> {
        let resources = root.optional("resources", Node::items)?.unwrap_or(std::slice::from_ref(root));
        let mut tables: Vec<Table> = Vec::new();
        for resource in resources.iter().filter(|resource| is_table(resource)) {
            let name = resource.optional("name", Node::word)?.map(str::to_owned);
            if name.is_some() && tables.iter().any(|other| other.name == name) {
                return Err(mistake("an earlier resource has this name", resource.member("name")?.span.clone()));
            }
            let mut table = Table { name, span: resource.span.clone(), ..Table::default() };
            let described = self.resource(&mut table, resource);
            self.note(described);
            tables.push(table);
        }
        if tables.is_empty() {
            return Err(mistake(
                "the package has no resource with a schema, and no CSV file",
                root.span.start..root.span.start,
            ));
        }
        (0..tables.len()).for_each(|place| self.link(&mut tables, place, resources));
        Ok(tables)
    }

    fn resource(&mut self, table: &mut Table, resource: &Node) -> Result<(), Diagnostic> {
        if let Some(data) = resource.stated("data").filter(|_| resource.stated("path").is_none()) {
            return Err(unsupported("data within the descriptor", data).help("put it into a file, and give its `path`"));
        }
        let [node] = resource.member("path")?.one_or_more() else {
            let help = "give each part a resource of its own";
            return Err(unsupported("a table in several files", resource.member("path")?).help(help));
        };
        let path = local_path(node)?;
        table.path = self.options.map(|options| options.folder.join(path).display().to_string());
        self.needs_bindings = true;
        if let Some(options) = self.options.filter(|options| !options.bindings.is_pending()) {
            let outside = |cause| {
                Diagnostic::error("reference", format!("cannot use {}: {cause}", path.display()), node.span.clone())
            };
            options.bindings.host().confine(&options.folder, path).map_err(outside)?;
        }
        table.dialect = self.part(resource.stated("dialect"), |_, node| Dialect::parse(node))?.unwrap_or_default();
        table.dialect.complete(resource)?;
        table.has_fixity = ["hash", "bytes"].into_iter().any(|key| resource.stated(key).is_some());
        table.schema = self.part(resource.stated("schema"), Self::schema)?;
        Ok(())
    }

    /// What `parse` makes of a descriptor, which may stand in a file of its own. None if that cannot be read yet.
    fn part<T>(
        &mut self,
        node: Option<&Node>,
        parse: impl Fn(&mut Self, &Node) -> Result<T, Diagnostic>,
    ) -> Result<Option<T>, Diagnostic> {
        let Some(name) = node.filter(|node| node.as_text().is_some()) else {
            return node.map(|node| parse(self, node)).transpose();
        };
        let path = local_path(name)?;
        let Some(options) = self.options.filter(|options| !options.bindings.is_pending()) else { return Ok(None) };
        let (RulePart { mut root, file }, before) = (options.read_part(path, &name.span)?, self.diagnostics.len());
        let parsed = parse(self, &root);
        self.note(parsed);
        self.diagnostics[before..].iter_mut().for_each(|diagnostic| diagnostic.file = Some(file.clone()));
        // A program knows places in the rules file alone. The mistakes have been told.
        let told = self.diagnostics.len();
        root.move_to(&name.span);
        let parsed = parse(self, &root).ok();
        self.diagnostics.truncate(told);
        Ok(parsed)
    }

    /// Finds what the foreign keys of one table refer to.
    fn link(&mut self, tables: &mut [Table], place: usize, resources: &[Node]) {
        let find = |name: &Node| {
            let (wanted, names) = (name.word()?, tables.iter().filter_map(|table| table.name.as_deref()));
            let found = tables.iter().position(|table| table.name.as_deref() == Some(wanted));
            let found =
                found.ok_or_else(|| unknown_name("table", wanted, &Vec::from_iter(names), name.span.clone()))?;
            match resources.iter().any(|it| it.span == tables[found].span && it.stated("schema").is_some()) {
                true => Ok(found),
                false => Err(mistake("a foreign key needs this resource to have a schema", name.span.clone())),
            }
        };
        let keys = tables[place].schema.iter().flat_map(|schema| &schema.foreign_keys);
        let targets = Vec::from_iter(keys.map(|key| {
            let other = self.note(key.resource.as_ref().map_or(Ok(place), find))?;
            Some((other, self.note(tables[other].schema.as_ref()?.key(&key.names))?))
        }));
        let keys = tables[place].schema.iter_mut().flat_map(|schema| &mut schema.foreign_keys);
        keys.zip(targets).for_each(|(key, target)| key.target = target);
    }

    /// The same for a schema outside any package, which may have a name for itself.
    pub(super) fn link_alone(&mut self, table: &mut Table, name: Option<&str>) {
        let Some(schema) = &mut table.schema else { return };
        for place in 0..schema.foreign_keys.len() {
            let key = &schema.foreign_keys[place];
            if key.resource.as_ref().is_none_or(|resource| resource.word().ok() == name) {
                schema.foreign_keys[place].target = self.note(schema.key(&key.names)).map(|target| (0, target));
            }
        }
    }
}

fn is_table(resource: &Node) -> bool {
    let texts = |key| resource.get(key).into_iter().flat_map(Node::one_or_more).filter_map(Node::as_text);
    let mut formats = texts("format").chain(texts("path").filter_map(|path| path.rsplit('.').next()));
    resource.stated("schema").is_some() || formats.any(|format| ["csv", "tsv"].contains(&&*format.to_lowercase()))
}

/// A path that stays below the package's folder, as far as its spelling tells.
fn local_path(node: &Node) -> Result<&Path, Diagnostic> {
    let text = node.text()?;
    let is_step_down = |step| matches!(step, Component::Normal(_) | Component::CurDir);
    if text.is_empty() || text == "-" || text.contains("://") || !Path::new(text).components().all(is_step_down) {
        let outside =
            Diagnostic::error("reference", "a package may name only files in and below its folder", node.span.clone());
        return Err(outside.help("put the file there, and give its relative path"));
    }
    Ok(Path::new(text))
}
