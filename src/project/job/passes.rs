//! Shares a group's csvpaths out over as few passes as give the results of running one after the other.

use crate::Outline;

/// Csvpaths that read one file side by side. Each is known by its place among the chosen ones.
#[derive(Debug, PartialEq)]
pub(super) struct Pass {
    /// The csvpath whose collected lines are read, in place of the run's input.
    pub(super) source: Option<usize>,
    pub(super) members: Vec<usize>,
}

/// The passes in the order in which they must run. A csvpath with `run-mode: no-run` is in none.
pub(super) fn plan(group: &str, outlines: &[Outline], breadth_first: bool) -> Vec<Pass> {
    let mut passes: Vec<Pass> = Vec::new();
    // No csvpath may run ahead of one that could stop it.
    let (mut previous, mut earliest) = (None, 0);
    for (member, outline) in outlines.iter().enumerate().filter(|(_, outline)| !outline.modes.no_run) {
        let source = previous.filter(|_| outline.modes.preceding);
        let reads_results = !breadth_first && outline.refers_to.iter().any(|name| name == group);
        // Either needs what the passes so far give, so it can join none of them.
        let fits = |&place: &usize| source.is_none() && !reads_results && passes[place].source.is_none();
        let place = (earliest..passes.len()).find(fits).unwrap_or_else(|| {
            passes.push(Pass { source, members: Vec::new() });
            passes.len() - 1
        });
        passes[place].members.push(member);
        previous = Some(member);
        earliest = if outline.stops_all { place } else { earliest };
    }
    passes
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str = "$[*][ yes() ]";
    const PRECEDING: &str = "~ source-mode: preceding ~ $[*][ yes() ]";

    fn passes(csvpaths: &[&str]) -> Vec<(Option<usize>, Vec<usize>)> {
        let outlines = crate::outline("own", &csvpaths.join("\n---- CSVPATH ----\n"), &Default::default()).unwrap();
        plan("own", &outlines, false).into_iter().map(|pass| (pass.source, pass.members)).collect()
    }

    #[test]
    fn independent_csvpaths_share_one_pass() {
        let (idle, foreign) = ("~ run-mode: no-run ~ $[*][ yes() ]", "$[*][ $other.variables.n ]");
        assert_eq!(passes(&[PRECEDING, idle, PLAIN, foreign]), [(None, vec![0, 2, 3])]);
    }

    #[test]
    fn only_those_that_read_a_result_wait_for_it() {
        let planned = passes(&[PLAIN, PRECEDING, "$[*][ $own.variables.n ]", PLAIN]);
        assert_eq!(planned, [(None, vec![0, 3]), (Some(0), vec![1]), (None, vec![2])]);
    }

    #[test]
    fn none_runs_ahead_of_one_that_could_stop_it() {
        let planned = passes(&[PLAIN, "~ source-mode: preceding ~ $[*][ stop_all() ]", PLAIN]);
        assert_eq!(planned, [(None, vec![0]), (Some(0), vec![1]), (None, vec![2])]);
    }
}
