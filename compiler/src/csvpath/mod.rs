//! The CsvPath front end.

mod check;
mod forms;
pub(crate) mod lint;
mod lower;
mod reading;
pub mod reference;
pub mod registry;
pub mod syntax;
mod walk;

use self::syntax::CsvPath;
use crate::diagnostic::Diagnostic;
use crate::{Options, Unit, plan};

/// Compiles each csvpath of a rules file.
pub(crate) fn compile(source: &str, options: &Options) -> Result<Vec<Unit>, Vec<Diagnostic>> {
    let mut paths = syntax::parse(source, options.nesting_limit)?;
    let mut mistakes: Vec<Diagnostic> = paths.iter().flat_map(check::check).collect();
    mistakes.extend(check::repeated_identities(&paths));
    // The other components are still lowered, so that all mistakes are told at once.
    mistakes.sort_by_key(|mistake| mistake.span.start);
    let starts: Vec<usize> = mistakes.iter().map(|mistake| mistake.span.start).collect();
    let before = |byte| starts.partition_point(|&start| start < byte);
    for path in &mut paths {
        path.components.retain(|component| before(component.span.start) == before(component.span.end));
    }
    let units = paths
        .iter()
        .enumerate()
        .filter_map(|(place, path)| unit(path, place, source, options).map_err(|found| mistakes.extend(found)).ok());
    let units = units.collect();
    mistakes.sort_by_key(|mistake| mistake.span.start);
    if mistakes.is_empty() { Ok(units) } else { Err(mistakes) }
}

fn unit(path: &CsvPath, place: usize, source: &str, options: &Options) -> Result<Unit, Vec<Diagnostic>> {
    let (program, ordered) = plan::plan(lower::lower(path, source, options)?, options).map_err(|error| vec![error])?;
    Ok(Unit {
        id: path.identity.clone().unwrap_or_else(|| place.to_string()),
        metadata: path.metadata.clone(),
        root: Some(path.root.clone()).filter(|root| !root.is_empty()),
        runs: !path.modes.no_run,
        keeps_unmatched: path.modes.keep_unmatched,
        rules: path.components.iter().map(|component| component.span.clone()).collect(),
        reading: reading::reading(path),
        program,
        ordered,
    })
}
