//! A verdict in the words that reports give it.

use shardpath_engine::{Limit, Tolerated, Verdict};

/// What became of a file under one program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Valid,
    /// Valid, in spite of some errors.
    Tolerated(Tolerated),
    Invalid,
    /// Invalid, and with no error to show for it, as after `fail()`.
    Failed,
    /// An error ended the run.
    Raised,
    /// A limit ended the run within this file.
    EndedEarly(Limit),
    /// A limit ended the run before this file.
    NotReached(Limit),
    /// The rules left the program out.
    NotRun,
    Refused,
}

impl Status {
    pub(super) fn of(verdict: &Verdict) -> Self {
        match (verdict.ran, verdict.ended_early) {
            (false, Some(limit)) => Self::NotReached(limit),
            (false, None) => Self::NotRun,
            (true, Some(limit)) => Self::EndedEarly(limit),
            (true, None) if verdict.raised => Self::Raised,
            (true, None) if verdict.valid => verdict.tolerated().map_or(Self::Valid, Self::Tolerated),
            (true, None) if verdict.error_count == 0 => Self::Failed,
            (true, None) => Self::Invalid,
        }
    }

    pub(super) fn is_failure(self) -> bool {
        matches!(self, Self::Invalid | Self::Failed | Self::Raised | Self::EndedEarly(_) | Self::Refused)
    }

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Valid | Self::Tolerated(_) => "Valid",
            Self::Invalid | Self::Failed => "Invalid",
            Self::Raised => "Ended by an error",
            Self::EndedEarly(_) => "Ended early",
            Self::NotReached(_) => "Not checked",
            Self::NotRun => "Not run",
            Self::Refused => "Unreadable",
        }
    }

    /// What the errors alone do not tell.
    pub(super) fn caveat(self) -> Option<String> {
        match self {
            Self::Tolerated(tolerated) => Some(tolerated.to_string()),
            Self::Failed => Some("a rule failed the file without reporting an error".into()),
            Self::Raised => Some("an error ended the run, so later lines were not checked".into()),
            Self::EndedEarly(limit) => {
                Some(format!("the run was ended by --{}, so later lines were not checked", limit.name()))
            }
            Self::NotReached(limit) => Some(format!("the run was ended by --{} before this file", limit.name())),
            Self::Valid | Self::Invalid | Self::NotRun | Self::Refused => None,
        }
    }
}
