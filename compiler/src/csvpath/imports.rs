//! Splices the components of other csvpaths in where `import()` names them.
//!
//! Each import parses a copy of its own, behind the rules' text. So every call has a place that no other shares, and
//! a span is still a plain range. [`Texts::locate`] leads the mistakes back to the files that the user wrote.

use std::sync::Arc;

use super::syntax::{self, Component, CsvPath, Expr, ExprKind};
use crate::Options;
use crate::diagnostic::{Diagnostic, SourceFile, Span, nested_too_deep};

/// How many bytes one csvpath may import. Imports that each import twice would otherwise double without end.
const MAX_IMPORTED: usize = 1 << 20;

/// The rules' text, and those that it imports from.
pub(super) struct Texts<'o> {
    options: &'o Options,
    /// The rules' text, and then the other groups and the copies.
    pub(super) all: String,
    /// The first is the rules' own.
    groups: Vec<Importable>,
    copies: Vec<Copied>,
    /// How many bytes the current csvpath has imported.
    imported: usize,
}

struct Importable {
    name: Option<String>,
    /// Its file, unless it is the rules' own.
    file: Option<Arc<SourceFile>>,
    span: Span,
    members: Vec<ImportTarget>,
}

#[derive(Clone)]
struct ImportTarget {
    /// Its identity, or else its place.
    id: String,
    span: Span,
}

struct Copied {
    start: usize,
    original: usize,
    /// The call in the rules' own text that led to it.
    call: Span,
}

type Found<T> = Result<T, Vec<Diagnostic>>;

impl<'o> Texts<'o> {
    pub(super) fn new(source: &str, paths: &[CsvPath], options: &'o Options) -> Self {
        let name = options.group.name.clone();
        let own = Importable { name, file: None, span: 0..source.len(), members: members(paths, 0) };
        Self { options, all: source.to_owned(), groups: vec![own], copies: Vec::new(), imported: 0 }
    }

    /// Puts the imported components ahead of each call of `import`, in the csvpath at this place of the rules.
    pub(super) fn splice(&mut self, path: &mut CsvPath, place: usize) -> Found<()> {
        let (components, mut chain) =
            (std::mem::take(&mut path.components), vec![self.groups[0].members[place].clone()]);
        self.imported = 0;
        self.expand(components, 0, &mut chain, &mut path.components)
    }

    /// `chain` has the csvpaths that are being imported, from the outermost.
    fn expand(
        &mut self,
        components: Vec<Component>,
        group: usize,
        chain: &mut Vec<ImportTarget>,
        out: &mut Vec<Component>,
    ) -> Found<()> {
        for component in components {
            if let (None, Some((_, [target]))) = (&component.condition, component.action.call_of(&["import"])) {
                let (group, member) = self.find(target, group)?;
                let imported = self.copy(&member, chain, &component.span)?;
                chain.push(member);
                self.expand(imported.components, group, chain, out)?;
                chain.pop();
            }
            out.push(component);
        }
        Ok(())
    }

    fn copy(&mut self, member: &ImportTarget, chain: &[ImportTarget], call: &Span) -> Found<CsvPath> {
        let limit = self.options.nesting_limit;
        self.imported += member.span.len();
        if let Some(first) = chain.iter().position(|outer| outer.span == member.span) {
            let circle: Vec<String> =
                chain[first..].iter().chain([member]).map(|link| format!("`{}`", link.id)).collect();
            return Err(vec![refusal(format!("a csvpath cannot import itself: {}", circle.join(" imports ")), call)]);
        } else if chain.len() > limit {
            return Err(vec![nested_too_deep("imports", limit, call.clone())]);
        } else if self.imported > MAX_IMPORTED {
            let message = format!("a csvpath may import at most {MAX_IMPORTED} bytes of rules");
            return Err(vec![Diagnostic::error("limit", message, self.own_place(call))]);
        }
        self.all.push('\n');
        let start = self.all.len();
        self.copies.push(Copied { start, original: member.span.start, call: self.own_place(call) });
        self.all.extend_from_within(member.span.clone());
        syntax::parse_one(&self.all, start..self.all.len(), limit).into_result()
    }

    /// The csvpath that a call in the group `from` names, and its group.
    fn find(&mut self, target: &Expr, from: usize) -> Found<(usize, ImportTarget)> {
        let text = match &target.kind {
            ExprKind::Reference(words) => format!("${}", words.join(".")),
            _ => target.literal_text().unwrap_or_default().trim().to_owned(),
        };
        let Some((name, id)) = group_and_id(&text) else {
            let help = r#"write "GROUP", "GROUP#ID" or $GROUP.csvpaths.ID, or "ID" for a csvpath of this file"#;
            return Err(vec![refusal("this names no csvpath to import", &target.span).help(help)]);
        };
        let (group, id) = match self.group(name, from)? {
            Ok(group) => (group, id),
            Err(_) if id.is_none() && self.groups[from].member(name).is_some() => (from, Some(name)),
            Err(reason) => return Err(vec![self.groups[from].advise(refusal(reason, &target.span), name)]),
        };
        let id = id.unwrap_or(":0");
        let member = self.groups[group].member(id).ok_or_else(|| {
            let holder = if name.is_empty() { "this file".to_owned() } else { format!("`{name}`") };
            vec![self.groups[group].advise(refusal(format!("{holder} has no csvpath `{id}`"), &target.span), id)]
        })?;
        Ok((group, member.clone()))
    }

    /// The group of this name, or why there is none. An empty name means `from`.
    fn group(&mut self, name: &str, from: usize) -> Found<Result<usize, String>> {
        let known = self.groups.iter().position(|group| group.name.as_deref() == Some(name));
        if let Some(known) = known.or(name.is_empty().then_some(from)) {
            return Ok(Ok(known));
        }
        let Some(project) = &self.options.group.resolver else {
            return Ok(Err(format!("this file has no csvpath `{name}`, and importing a group needs a project")));
        };
        let file = match project.csvpaths(name) {
            Ok(found) => Arc::new(found),
            Err(reason) => return Ok(Err(reason)),
        };
        self.all.push('\n');
        let start = self.all.len();
        self.all.push_str(&file.text);
        let parsed = syntax::parse(&file.text, self.options.nesting_limit).into_result();
        let members = members(parsed.as_deref().unwrap_or_default(), start);
        self.groups.push(Importable {
            name: Some(name.to_owned()),
            file: Some(file),
            span: start..self.all.len(),
            members,
        });
        match parsed {
            Ok(_) => Ok(Ok(self.groups.len() - 1)),
            Err(mistakes) => {
                // Another import of it would only find it empty.
                self.groups.last_mut().into_iter().for_each(|broken| broken.name = None);
                Err(mistakes.into_iter().map(|mistake| moved(mistake, 0, start)).collect())
            }
        }
    }

    /// The copy that holds a byte, if one does.
    fn copy_at(&self, byte: usize) -> Option<&Copied> {
        let is_original = self.groups.iter().any(|group| group.holds(byte));
        self.copies[..self.copies.partition_point(|copy| copy.start <= byte)].last().filter(|_| !is_original)
    }

    /// The place in the rules' own text that stands for a span: itself, or the call that imported it.
    pub(super) fn own_place(&self, span: &Span) -> Span {
        self.copy_at(span.start).map_or(span, |copy| &copy.call).clone()
    }

    /// The mistakes in their files and at their places there, those of the rules' own text first.
    pub(super) fn locate(&self, mistakes: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let originals = mistakes.into_iter().map(|mistake| match self.copy_at(mistake.span.start) {
            Some(copy) => moved(mistake, copy.start, copy.original),
            None => mistake,
        });
        let mut originals: Vec<Diagnostic> = originals.collect();
        originals.sort_by_key(|mistake| mistake.span.start);
        originals.dedup();
        let in_file = |mistake: Diagnostic| {
            let group = self.groups.iter().find(|group| group.holds(mistake.span.start)).unwrap_or(&self.groups[0]);
            Diagnostic { file: group.file.clone(), ..moved(mistake, group.span.start, 0) }
        };
        originals.into_iter().map(in_file).collect()
    }
}

impl Importable {
    /// A mistake may stand at the very end.
    fn holds(&self, byte: usize) -> bool {
        (self.span.start..=self.span.end).contains(&byte)
    }

    /// The csvpath with this identity, or at this place.
    fn member(&self, id: &str) -> Option<&ImportTarget> {
        let by_place = || self.members.get(id.strip_prefix(':').unwrap_or(id).parse::<usize>().ok()?);
        self.members.iter().find(|member| member.id == id).or_else(by_place)
    }

    fn advise(&self, mistake: Diagnostic, wanted: &str) -> Diagnostic {
        mistake.suggest(wanted, self.members.iter().map(|member| member.id.as_str()))
    }
}

/// The csvpaths of a text that stands at `start`.
fn members(paths: &[CsvPath], start: usize) -> Vec<ImportTarget> {
    let member = |(place, path): (usize, &CsvPath)| ImportTarget {
        id: path.id(place),
        span: start + path.span.start..start + path.span.end,
    };
    paths.iter().enumerate().map(member).collect()
}

fn group_and_id(target: &str) -> Option<(&str, Option<&str>)> {
    let (group, id) = match (target.strip_prefix('$'), target.split_once('#')) {
        (Some(reference), _) => reference.split_once(".csvpaths.")?,
        (None, Some(parts)) => parts,
        (None, None) => return (!target.is_empty()).then_some((target, None)),
    };
    Some((group, Some(id)))
}

fn refusal(message: impl Into<String>, span: &Span) -> Diagnostic {
    Diagnostic::error("import", message, span.clone())
}

/// The mistake in a text that stood at `from`, and now stands at `to`.
fn moved(mistake: Diagnostic, from: usize, to: usize) -> Diagnostic {
    Diagnostic { span: mistake.span.start - from + to..mistake.span.end - from + to, ..mistake }
}
