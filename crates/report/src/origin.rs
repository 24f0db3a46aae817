//! What people are told a rule by: its column and its words.

use std::fmt::{self, Display};

use shardpath_engine::{Finding, Kind};
use shardpath_scalar::window::same;

use super::excerpt::brief;

const LONGEST_PART: usize = 100;

/// What the findings of one problem share. One rule may have several.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ProblemOrigin<T> {
    pub(super) is_warning: bool,
    pub(super) source: T,
    pub(super) header: Option<T>,
    pub(super) gist: T,
}

impl<'f> ProblemOrigin<&'f str> {
    #[inline]
    pub(super) fn of(finding: &Finding<'f>) -> Self {
        let Finding { source, header, gist, .. } = *finding;
        Self { is_warning: finding.kind == Kind::Warning, source, header, gist }
    }

    /// Equality, for texts that are short and mostly the very same.
    #[inline]
    pub(super) fn is(&self, other: &Self) -> bool {
        let is = |a: &str, b: &str| std::ptr::eq(a, b) || same(a.as_bytes(), b.as_bytes());
        self.is_warning == other.is_warning
            && is(self.source, other.source)
            && is(self.gist, other.gist)
            && self.header.zip(other.header).map_or(self.header == other.header, |(a, b)| is(a, b))
    }

    pub(super) fn owned(&self) -> ProblemOrigin<String> {
        let Self { is_warning, source, header, gist } = *self;
        ProblemOrigin { is_warning, source: source.into(), header: header.map(Into::into), gist: gist.into() }
    }
}

impl ProblemOrigin<String> {
    /// Such as `quantity: below the minimum`.
    pub(super) fn title(&self) -> String {
        let parts = self.header.iter().chain([&self.gist]).filter(|part| !part.is_empty());
        parts.map(|part| brief(part, LONGEST_PART)).collect::<Vec<_>>().join(": ")
    }

    /// The rule's name, unless that is just its column's.
    pub(super) fn name(&self) -> Option<String> {
        (self.header.as_ref() != Some(&self.source)).then(|| brief(&self.source, LONGEST_PART))
    }
}

/// The title, and the name in brackets.
impl Display for ProblemOrigin<String> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = self.name().map(|name| format!(" [{name}]")).unwrap_or_default();
        formatter.write_str((self.title() + &name).trim_start())
    }
}
