//! Answers what csvpaths ask about other groups and about their own run so far.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use shardpath_compiler::csvpath::group::Resolver;
use shardpath_compiler::diagnostic::SourceFile;
use shardpath_engine::{Error, Verdict, lock};
use shardpath_vm::Value;

use crate::archive::column;
use crate::{Location, Project, Run, RunResult};

/// The other groups of a project.
#[derive(Debug)]
pub(super) struct OtherGroups {
    pub(super) project: Project,
    /// A job keeps to the run of a group that it first saw, whatever finishes meanwhile.
    latest: Mutex<HashMap<String, Run>>,
}

/// The results that the running group has so far, in its order.
pub(super) type EarlierResults = Vec<EarlierResult>;

#[derive(Debug)]
pub(super) struct EarlierResult {
    pub(super) verdict: Verdict,
    pub(super) match_part: String,
    /// None in a fast-forward.
    pub(super) data: Option<Location>,
}

#[derive(Debug)]
struct GroupResolver {
    other_groups: Arc<OtherGroups>,
    group: String,
    earlier: EarlierResults,
}

impl OtherGroups {
    pub(super) fn new(project: Project) -> Self {
        Self { project, latest: Mutex::default() }
    }

    /// What csvpaths of `group` see.
    pub(super) fn during(self: &Arc<Self>, group: &str, earlier: EarlierResults) -> Arc<dyn Resolver> {
        Arc::new(GroupResolver { other_groups: self.clone(), group: group.to_owned(), earlier })
    }

    fn latest(&self, group: &str) -> Result<Run, Error> {
        let mut latest = lock(&self.latest);
        if !latest.contains_key(group) {
            let run = self.project.archive().run(group)?;
            if let Some(reason) = run.failure()? {
                return Err(Error::Conflict(format!("the latest run of {group} failed: {reason}")));
            }
            latest.insert(group.to_owned(), run);
        }
        Ok(latest[group].clone())
    }
}

impl Project {
    /// What lets rules that are no group of this project import its groups, and refer to their latest runs.
    pub fn resolver(&self) -> Arc<dyn Resolver> {
        Arc::new(OtherGroups::new(self.clone())).during("", EarlierResults::default())
    }
}

impl GroupResolver {
    fn gather<T: Clone>(
        &self,
        group: &str,
        of_verdict: impl Fn(&Verdict) -> &[T],
        of_result: impl Fn(&RunResult) -> Result<Vec<T>, Error>,
    ) -> Result<Vec<T>, String> {
        if group == self.group {
            return Ok(self.earlier.iter().flat_map(|finished| of_verdict(&finished.verdict)).cloned().collect());
        }
        let results = self.other_groups.latest(group).and_then(|run| run.results());
        let parts = results.and_then(|results| results.iter().map(of_result).collect::<Result<Vec<_>, _>>());
        parts.map(|parts| parts.into_iter().flatten().collect()).map_err(|error| error.to_string())
    }

    fn own_column(&self, header: &str, id: Option<&str>) -> Result<Vec<String>, String> {
        let mut named = self.earlier.iter().filter(|finished| id.is_none_or(|id| finished.verdict.id == id));
        match (named.next(), named.next()) {
            (Some(EarlierResult { data: None, .. }), None) => Ok(Vec::new()),
            (Some(EarlierResult { data: Some(data), verdict, match_part }), None) => {
                column(data, verdict.headers.clone(), match_part, header).map_err(|error| error.to_string())
            }
            (Some(_), Some(_)) => Err(format!("`{}` has several results; add the identity of one", self.group)),
            (None, _) => Err(format!("no such csvpath of `{}` has run before this one", self.group)),
        }
    }
}

impl Resolver for GroupResolver {
    /// A job has one view for all its passes. Other rules see the latest runs anew.
    fn for_run(&self) -> Option<Arc<dyn Resolver>> {
        self.group.is_empty().then(|| self.other_groups.project.resolver())
    }

    fn csvpaths(&self, group: &str) -> Result<SourceFile, String> {
        let group = self.other_groups.project.paths().get(group).map_err(|error| error.to_string())?;
        if group.foreign.is_some() {
            return Err(format!("the rules of `{}` are no csvpaths", group.name));
        }
        Ok(SourceFile { name: group.file.to_string(), text: group.text })
    }

    fn variables(&self, group: &str) -> Result<Vec<(String, Value<'static>)>, String> {
        self.gather(group, |verdict| &verdict.variables, RunResult::variables)
    }

    fn metadata(&self, group: &str) -> Result<Vec<(String, String)>, String> {
        self.gather(group, |verdict| &verdict.metadata, RunResult::metadata)
    }

    fn header_values(&self, group: &str, header: &str, id: Option<&str>) -> Result<Vec<String>, String> {
        if group == self.group {
            return self.own_column(header, id);
        }
        let result = self.other_groups.latest(group).and_then(|run| run.one_result(id));
        result.and_then(|result| result.column(header)).map_err(|error| error.to_string())
    }
}
