//! The results of other runs, as constants.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use shardpath_vm::{List, Table, Value};

use super::group::Resolver;
use super::syntax::{CsvPath, Expr, ExprKind, Scope, TemplatePiece, parse_template};

/// What can be asked about a group's results.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum ResultQuery {
    /// It gives a table.
    Variables,
    /// It gives a table.
    Metadata,
    /// It gives a stack.
    Column { header: String, id: Option<String> },
}

/// Asks a project each question once.
pub(crate) struct ResultCache {
    project: Arc<dyn Resolver>,
    answers: HashMap<(String, ResultQuery), Result<Value<'static>, String>>,
}

impl ResultCache {
    pub(super) fn new(project: Arc<dyn Resolver>) -> Self {
        Self { project, answers: HashMap::new() }
    }

    pub(crate) fn ask(&mut self, group: &str, question: ResultQuery) -> Result<Value<'static>, String> {
        let project = &self.project;
        let answer = self.answers.entry((group.to_owned(), question)).or_insert_with_key(|(_, question)| {
            Ok(match question {
                ResultQuery::Variables => first_of_each(project.variables(group)?),
                ResultQuery::Metadata => first_of_each(project.metadata(group)?),
                ResultQuery::Column { header, id } => {
                    List::from_iter(project.header_values(group, header, id.as_deref())?).into()
                }
            })
        });
        answer.clone()
    }
}

fn first_of_each(fields: Vec<(String, impl Into<Value<'static>>)>) -> Value<'static> {
    let mut table = Table::default();
    for (name, value) in fields {
        let name = Value::from(name);
        if table.get(&name).is_none() {
            table.insert(&name, value.into());
        }
    }
    table.into()
}

/// The groups whose results a csvpath reads, sorted, each with the variable if that is all that is read.
pub(super) fn results_read_by(path: &CsvPath) -> Vec<(String, Option<String>)> {
    path.expressions().flat_map(results_named_in).collect::<BTreeSet<_>>().into_iter().collect()
}

fn results_named_in(expr: &Expr) -> Vec<(String, Option<String>)> {
    if let Some((_, [text, ..])) = expr.call_of(&["print", "error", "warn"]) {
        let named = |piece| match piece {
            TemplatePiece::Reference { root, scope, name, .. } if !root.is_empty() => {
                Some((root, matches!(scope, Scope::Variables).then_some(name)))
            }
            _ => None,
        };
        return parse_template(text.literal_text().unwrap_or_default()).into_iter().filter_map(named).collect();
    }
    if let Some((_, [_, _, groups @ ..])) = expr.call_of(&["jinja"]) {
        return groups.iter().filter_map(Expr::literal_text).map(|group| (group.to_owned(), None)).collect();
    }
    match &expr.kind {
        ExprKind::Reference(words) if words.get(1).is_some_and(|kind| kind != "csvpaths") => {
            vec![(words[0].clone(), words.get(2).filter(|_| words[1] == "variables").cloned())]
        }
        _ => Vec::new(),
    }
}
