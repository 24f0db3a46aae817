//! Which csvpaths of a breadth-first run share a program. The others give the same results on their own.

use shardpath_scalar::notation::Conventions;

use super::syntax::CsvPath;
use super::{ChosenCsvPath, runs};
use crate::Options;
use crate::diagnostic::Diagnostic;

/// The functions that act on the later csvpaths.
const FORWARD: &[&str] = &["replace", "append", "insert", "collect", "remove", "skip_all", "advance_all"];
/// The functions that act on the earlier ones too.
const BOTH_WAYS: &[&str] = &["stop_all", "fail_all"];

/// The places of the members that share a program: those that run, from the first that bears on another.
pub(super) fn joined(members: &[ChosenCsvPath], options: &Options) -> Vec<usize> {
    let running = (0..members.len()).filter(|&place| options.group.breadth_first && !members[place].path.modes.no_run);
    let mut running: Vec<usize> = running.collect();
    let reads_own_group =
        |path| runs::results_read_by(path).into_iter().any(|(group, _)| Some(group) == options.group.name);
    let binds_all = |&place: &usize| members[place].path.calls(BOTH_WAYS) || reads_own_group(&members[place].path);
    if options.group.passes_on.is_none() && !running.iter().any(binds_all) {
        running.drain(..running.iter().take_while(|&&place| !members[place].path.calls(FORWARD)).count());
    }
    running
}

/// No csvpath has finished while another runs, so none can read the lines that another has collected.
pub(super) fn preceding(members: &[ChosenCsvPath]) -> impl Iterator<Item = Diagnostic> {
    let later = members.iter().map(|member| &member.path).filter(|path| !path.modes.no_run).skip(1);
    later.filter(|path| path.modes.preceding).map(|path| {
        Diagnostic::error("bad-mode", "`source-mode: preceding` needs a serial run", path.scan_span.clone())
            .help("in a breadth-first run, each csvpath already gets the line as the earlier ones have edited it")
    })
}

/// Has the csvpaths of one program read the same lines, and gives the mistakes of those that ask for others.
pub(super) fn read_alike(members: &mut [ChosenCsvPath], joined: &[usize]) -> Vec<Diagnostic> {
    let stated = |mode: fn(&CsvPath) -> Option<u8>| joined.iter().find_map(|&place| mode(&members[place].path));
    let (delimiter, quote) = (stated(|path| path.modes.delimiter), stated(|path| path.modes.quote));
    let root = joined.iter().map(|&place| &members[place].path.root).find(|root| !root.is_empty()).cloned();
    let conventions =
        joined.iter().fold(Conventions::default(), |all, &place| all.or(&members[place].path.modes.conventions));
    let mut mistakes = Vec::new();
    for &place in joined {
        let path = &mut members[place].path;
        let own = std::mem::replace(&mut path.modes.conventions, conventions.clone());
        let other = match (path.modes.delimiter.or(delimiter), path.modes.quote.or(quote)) == (delimiter, quote) {
            true => (own.or(&conventions) != conventions).then_some("decimal mark, order of dates or word for missing"),
            false => Some("delimiter or quote"),
        };
        mistakes.extend(other.map(|other| {
            let message = format!("this csvpath shares its lines with an earlier one, which has another {other}");
            Diagnostic::error("bad-mode", message, path.scan_span.clone()).help("run the group serially")
        }));
        (path.modes.delimiter, path.modes.quote, path.root) = (delimiter, quote, root.clone().unwrap_or_default());
    }
    mistakes
}
