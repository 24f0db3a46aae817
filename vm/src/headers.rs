//! The names of a file's columns.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use shardpath_scalar::text;

use crate::notation::HeaderSection;

/// What the names of a header row lose.
const DELIMITERS: [char; 5] = [';', ',', '|', '\t', '`'];

/// Column names, with their lookup.
#[derive(Debug, Clone, Default)]
pub struct Headers {
    columns: OnceLock<HeaderList>,
    /// What the columns are made from once they are needed. Most headers between two calls of `append` never are.
    appended: Option<Appended>,
}

/// Some headers, and the first `count` of the names after them.
#[derive(Debug, Clone)]
struct Appended {
    base: Arc<Headers>,
    /// All who append one after another share them.
    names: Arc<Mutex<LaterNames>>,
    count: usize,
}

/// The place of each name among them, and the site of the call that adds it.
type LaterNames = HashMap<String, (usize, i64), foldhash::fast::RandomState>;

#[derive(Debug, Clone, Default)]
struct HeaderList {
    names: Vec<String>,
    exact: HashMap<String, usize, foldhash::fast::RandomState>,
    /// By name in lower case. Several spellings of one such name give None.
    caseless: HashMap<String, Option<usize>, foldhash::fast::RandomState>,
    /// For each column, the call that inserts it into every line, if one does.
    inserters: Vec<Option<i64>>,
    /// What `append` and `rename` have done, in order.
    changes: Vec<Change>,
    /// The lines that they head, unless those are the file's first.
    section: Option<Arc<HeaderSection>>,
}

/// What one call has done to one column.
#[derive(Debug, Clone)]
struct Change {
    site: i64,
    column: usize,
    /// None if the call added the column.
    former_name: Option<String>,
}

impl Appended {
    fn names(&self) -> MutexGuard<'_, LaterNames> {
        self.names.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn columns(&self) -> HeaderList {
        let HeaderList { mut names, mut inserters, mut changes, section, .. } = self.base.columns().clone();
        let mut later = Vec::from_iter(self.names().iter().map(|(name, &(place, site))| (place, site, name.clone())));
        later.sort_unstable();
        for (_, site, name) in later.into_iter().take(self.count) {
            changes.push(Change { site, column: names.len(), former_name: None });
            inserters.push(None);
            names.push(name);
        }
        HeaderList { inserters, changes, section, ..HeaderList::new(names) }
    }
}

impl HeaderList {
    fn new(names: Vec<String>) -> Self {
        let mut headers = Self::default();
        for (index, name) in names.iter().enumerate() {
            headers.exact.entry(name.clone()).or_insert(index);
            let first = headers.caseless.entry(name.to_lowercase()).or_insert(Some(index));
            first.take_if(|first| names[*first] != *name);
        }
        Self { inserters: vec![None; names.len()], names, ..headers }
    }
}

impl From<HeaderList> for Headers {
    fn from(columns: HeaderList) -> Self {
        Self { columns: columns.into(), appended: None }
    }
}

impl Headers {
    /// Headers with exactly these names.
    pub fn new(names: Vec<String>) -> Self {
        HeaderList::new(names).into()
    }

    #[inline]
    fn columns(&self) -> &HeaderList {
        self.columns.get_or_init(|| self.appended.as_ref().map(Appended::columns).unwrap_or_default())
    }

    /// A copy with one more column.
    pub(crate) fn inserting(&self, index: usize, name: &str, inserter: Option<i64>) -> Self {
        let (mut names, mut inserters, mut changes) =
            (self.columns().names.clone(), self.columns().inserters.clone(), self.columns().changes.clone());
        names.insert(index, name.to_owned());
        inserters.insert(index, inserter);
        changes.iter_mut().for_each(|change| change.column += usize::from(change.column >= index));
        HeaderList { inserters, changes, section: self.columns().section.clone(), ..HeaderList::new(names) }.into()
    }

    /// A copy with a column at the end, which the call at `site` adds. No other has that name.
    pub(crate) fn appending(self: Arc<Self>, name: &str, site: i64) -> Self {
        let joins = |earlier: &&Appended| {
            let mut names = earlier.names();
            let is_latest = names.len() == earlier.count;
            names.extend(is_latest.then(|| (name.to_owned(), (earlier.count, site))));
            names.get(name) == Some(&(earlier.count, site))
        };
        let appended = match self.appended.as_ref().filter(joins) {
            Some(earlier) => Appended { count: earlier.count + 1, ..earlier.clone() },
            None => {
                let names = Arc::new(Mutex::new([(name.to_owned(), (0, site))].into_iter().collect()));
                Appended { base: self, names, count: 1 }
            }
        };
        Self { columns: OnceLock::new(), appended: Some(appended) }
    }

    /// A copy without a column.
    pub(crate) fn removing(&self, index: usize) -> Self {
        let (mut names, mut inserters, mut changes) =
            (self.columns().names.clone(), self.columns().inserters.clone(), self.columns().changes.clone());
        names.remove(index);
        inserters.remove(index);
        changes.retain(|change| change.column != index);
        changes.iter_mut().for_each(|change| change.column -= usize::from(change.column > index));
        HeaderList { inserters, changes, section: self.columns().section.clone(), ..HeaderList::new(names) }.into()
    }

    /// A copy with the names that the call at `site` gives the columns from `start` on.
    pub(crate) fn renaming(&self, start: usize, new: &[&str], site: i64) -> Self {
        let (mut names, mut changes) = (self.columns().names.clone(), self.columns().changes.clone());
        for (column, &new) in (start..).zip(new) {
            let former_name = Some(std::mem::replace(&mut names[column], new.to_owned()));
            // Calls may rename a column on every line, so only the first change of each is kept.
            if !changes.iter().any(|change| (change.site, change.column) == (site, column)) {
                changes.push(Change { site, column, former_name });
            }
        }
        HeaderList {
            inserters: self.columns().inserters.clone(),
            changes,
            section: self.columns().section.clone(),
            ..HeaderList::new(names)
        }
        .into()
    }

    /// These headers before the calls at these sites appended or renamed any, unless none has.
    pub(crate) fn before(&self, sites: &[i64]) -> Option<Self> {
        let undone = || self.columns().changes.iter().rev().filter(|change| sites.contains(&change.site));
        undone().next()?;
        let mut names: Vec<Option<&String>> = self.columns().names.iter().map(Some).collect();
        undone().for_each(|change| names[change.column] = change.former_name.as_ref());
        Some(Self::new(names.into_iter().flatten().cloned().collect()))
    }

    /// The names of the columns that a line comes with, before the calls at these sites renamed any.
    pub(crate) fn before_steps(&self, renames: &[i64]) -> Vec<String> {
        let HeaderList { names, inserters, changes, .. } = self.columns();
        let mut names = Vec::from_iter(names.iter().map(Some));
        for change in
            changes.iter().rev().filter(|change| change.former_name.is_none() || renames.contains(&change.site))
        {
            names[change.column] = change.former_name.as_ref();
        }
        names
            .into_iter()
            .zip(inserters)
            .filter_map(|(name, inserter)| name.filter(|_| inserter.is_none()).cloned())
            .collect()
    }

    /// The column that had this name until it was renamed.
    pub(crate) fn find_renamed(&self, name: &str) -> Option<usize> {
        self.columns()
            .changes
            .iter()
            .find(|change| change.former_name.as_deref() == Some(name))
            .map(|change| change.column)
    }

    /// A copy that heads other lines.
    pub(crate) fn beginning(&self, section: Arc<HeaderSection>) -> Self {
        HeaderList { section: Some(section), ..self.columns().clone() }.into()
    }

    pub(crate) fn section(&self) -> Option<&HeaderSection> {
        self.appended.as_ref().map_or(self, |appended| &appended.base).columns().section.as_deref()
    }

    /// The column that a call has inserted.
    pub(crate) fn inserted_by(&self, inserter: i64) -> Option<usize> {
        self.columns().inserters.iter().position(|&other| other == Some(inserter))
    }

    /// Whether `insert` has put this column into the line.
    pub(crate) fn is_inserted(&self, index: usize) -> bool {
        self.columns().inserters.get(index).is_some_and(Option::is_some)
    }

    /// The name that a cell of a header row gives: trimmed, and without characters that could be delimiters.
    pub fn clean(cell: &str) -> String {
        text::strip(cell).replace(DELIMITERS, "")
    }

    /// The names, in order.
    pub fn names(&self) -> &[String] {
        &self.columns().names
    }

    /// The names of the cells that a line has before any is inserted.
    pub fn of_input(&self) -> impl Iterator<Item = &str> {
        self.columns()
            .names
            .iter()
            .zip(&self.columns().inserters)
            .filter(|(_, inserter)| inserter.is_none())
            .map(|(name, _)| name.as_str())
    }

    /// As [`find`](Self::find), among those cells.
    pub fn find_in_input(&self, name: &str) -> Option<usize> {
        let index = self.find(name).filter(|&index| self.columns().inserters[index].is_none())?;
        Some(index - self.columns().inserters[..index].iter().flatten().count())
    }

    /// The first column of exactly this name.
    pub fn find_exactly(&self, name: &str) -> Option<usize> {
        let Some(appended) = self.appended.as_ref().filter(|_| self.columns.get().is_none()) else {
            return self.columns().exact.get(name).copied();
        };
        let base = appended.base.columns();
        let later = || appended.names().get(name).map(|later| later.0).filter(|&place| place < appended.count);
        base.exact.get(name).copied().or_else(|| Some(base.names.len() + later()?))
    }

    /// The first column of this name, or else of the only name that differs from it by letter case alone. The name may
    /// have the characters that a header's has [lost](Self::clean).
    pub fn find(&self, name: &str) -> Option<usize> {
        let find =
            |name: &str| self.find_exactly(name).or_else(|| *self.columns().caseless.get(&name.to_lowercase())?);
        find(name).or_else(|| name.contains(DELIMITERS).then(|| find(&Self::clean(name)))?)
    }
}

impl crate::lift::Object for Headers {}
