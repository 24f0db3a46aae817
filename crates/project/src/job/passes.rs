//! Shares a group's csvpaths out over as few passes as give the results of running one after the other.

use shardpath_compiler::csvpath::group::Outline;
use shardpath_engine::Verdict;
use shardpath_vm::End;

/// Csvpaths that read one file side by side. Each is known by its place among the chosen ones.
pub(super) struct GroupPass {
    /// The csvpath whose collected lines are read, in place of the run's input.
    pub(super) source: Option<usize>,
    pub(super) members: Vec<usize>,
}

/// The csvpaths that have yet to run.
pub(super) struct PassPlanner<'p> {
    group: &'p str,
    outlines: &'p [Outline],
    breadth_first: bool,
    pending: Vec<usize>,
}

impl<'p> PassPlanner<'p> {
    pub(super) fn new(group: &'p str, outlines: &'p [Outline], breadth_first: bool) -> Self {
        let pending = (0..outlines.len()).filter(|&member| !outlines[member].modes.no_run).collect();
        Self { group, outlines, breadth_first, pending }
    }

    /// The first csvpath that is due, with all later ones that need not wait. `verdicts` has the results so far.
    pub(super) fn next(&mut self, verdicts: &[Verdict]) -> Option<GroupPass> {
        let stopper = verdicts.iter().position(|verdict| verdict.end == Some(End::StopAll));
        self.pending.retain(|&member| stopper.is_none_or(|stopper| member < stopper));
        let first = *self.pending.first()?;
        let earlier = &verdicts[..first];
        let source = earlier.iter().rposition(|verdict| verdict.ran).filter(|_| self.outlines[first].modes.preceding);
        // Of several variables with one name the earliest counts, so one that is there is final.
        let is_final =
            |name: &String| earlier.iter().flat_map(|verdict| &verdict.variables).any(|(set, _)| set == name);
        let is_ready = |outline: &Outline| {
            let mut own = outline.refers_to.iter().filter(|(group, _)| group == self.group);
            !outline.modes.preceding && own.all(|(_, variable)| variable.as_ref().is_some_and(is_final))
        };
        let mut is_open = source.is_none();
        let joins = |&mut member: &mut usize| {
            let joins = member == first || self.breadth_first || is_open && is_ready(&self.outlines[member]);
            // None may run ahead of one that could stop it.
            is_open &= joins || !self.outlines[member].stops_all;
            joins
        };
        Some(GroupPass { source, members: self.pending.extract_if(.., joins).collect() })
    }
}

/// Whether the next csvpath to run reads what this one collects.
pub(super) fn feeds_next(outlines: &[Outline], member: usize) -> bool {
    outlines[member + 1..].iter().find(|outline| !outline.modes.no_run).is_some_and(|next| next.modes.preceding)
}

#[cfg(test)]
mod tests {
    use super::*;
    use shardpath_compiler::Language;
    use shardpath_engine::Compiled;
    use shardpath_engine::Rules;

    const PLAIN: &str = "$[*][ yes() ]";
    const PRECEDING: &str = "~ source-mode: preceding ~ $[*][ yes() ]";

    /// The passes, if each csvpath leaves a variable such as `of0`.
    fn passes(csvpaths: &[&str]) -> Vec<(Option<usize>, Vec<usize>)> {
        let outlines =
            shardpath_engine::outline("own", &csvpaths.join("\n---- CSVPATH ----\n"), &Default::default()).unwrap();
        let rules = Rules::compile("own", PLAIN, Language::CsvPath, &Default::default()).unwrap();
        let mut verdicts = vec![Verdict::new(&rules.units()[0], None); csvpaths.len()];
        let (mut passes, mut planned) = (PassPlanner::new("own", &outlines, false), Vec::new());
        while let Some(GroupPass { source, members }) = passes.next(&verdicts) {
            for &member in &members {
                verdicts[member].ran = true;
                verdicts[member].variables.push((format!("of{member}"), true.into()));
            }
            planned.push((source, members));
        }
        planned
    }

    #[test]
    fn independent_csvpaths_share_one_pass() {
        let (idle, foreign) = ("~ run-mode: no-run ~ $[*][ yes() ]", "$[*][ $other.variables.n ]");
        assert_eq!(passes(&[PRECEDING, idle, PLAIN, foreign]), [(None, vec![0, 2, 3])]);
    }

    #[test]
    fn only_those_that_read_a_result_wait_for_it() {
        let planned = passes(&[PLAIN, PRECEDING, "$[*][ $own.headers.a ]", PLAIN]);
        assert_eq!(planned, [(None, vec![0, 3]), (Some(0), vec![1]), (None, vec![2])]);
    }

    #[test]
    fn those_that_wait_for_the_same_variable_share_a_pass() {
        let (of_first, of_second) = ("$[*][ $own.variables.of0 ]", "$[*][ $own.variables.of1 ]");
        let planned = passes(&[PLAIN, of_first, of_second, "$[*][ print(\"$own.variables.of0\") ]"]);
        assert_eq!(planned, [(None, vec![0]), (None, vec![1, 3]), (None, vec![2])]);
    }

    #[test]
    fn none_runs_ahead_of_one_that_could_stop_it() {
        let planned = passes(&[PLAIN, "~ source-mode: preceding ~ $[*][ stop_all() ]", PLAIN]);
        assert_eq!(planned, [(None, vec![0]), (Some(0), vec![1]), (None, vec![2])]);
    }
}
