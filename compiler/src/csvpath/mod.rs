//! The CsvPath front end.

mod breadth;
pub(crate) mod check;
mod columns;
mod functions;
pub mod group;
mod imports;
pub(crate) mod lint;
mod lower;
mod reading;
pub mod reference;
pub mod registry;
mod runs;
mod secrets;
pub mod syntax;
mod walk;

use std::sync::Arc;

use shardpath_vm::{Program, ProgramSettings, Secrets};

use self::group::{Chosen, Outline};
use self::imports::Texts;
use self::runs::ResultCache;
use self::syntax::CsvPath;
pub(crate) use self::walk::header_index;
use crate::diagnostic::{Diagnostic, Span};
use crate::{FileSettings, Options, Ordered, Unit, plan};

/// A csvpath that is chosen, with all that it imports.
struct ChosenCsvPath {
    path: CsvPath,
    chosen: Chosen,
    /// The places of the components that its own text has.
    rules: Vec<Span>,
}

/// The chosen csvpaths of a rules file, and the mistakes that have been found in them so far.
struct ChosenGroup<'o> {
    members: Vec<ChosenCsvPath>,
    texts: Texts<'o>,
    secrets: Arc<Secrets>,
    /// Whether those are still to come from the environment of a run.
    awaits_secrets: bool,
    mistakes: Vec<Diagnostic>,
}

/// Compiles the chosen csvpaths of a rules file.
pub(crate) fn compile(source: &str, options: &Options) -> Result<Vec<Unit>, Vec<Diagnostic>> {
    let mut group = ChosenGroup::read(source, options.group.members.as_deref(), options)?;
    group.check();
    let joined = breadth::joined(&group.members, options);
    group.mistakes.extend(breadth::read_alike(&mut group.members, &joined));
    if options.group.breadth_first {
        group.mistakes.extend(breadth::preceding(&group.members));
    }
    let alone = (0..group.members.len()).filter(|place| joined.binary_search(place).is_err()).map(|place| vec![place]);
    let mut runs = options.group.resolver.clone().map(ResultCache::new);
    let mut units = Vec::new();
    for places in alone.chain((!joined.is_empty()).then(|| joined.clone())) {
        let paths: Vec<&CsvPath> = places.iter().map(|&place| &group.members[place].path).collect();
        match program(&paths, &group, runs.as_mut(), options) {
            Ok((program, ordered)) => units.extend(places.iter().enumerate().map(|(earlier, &place)| {
                (
                    place,
                    group.members[place].unit(
                        &paths[..earlier],
                        program.clone(),
                        ordered.clone(),
                        &group.secrets,
                        options,
                    ),
                )
            })),
            Err(found) => group.mistakes.extend(found),
        }
    }
    units.sort_by_key(|&(place, _)| place);
    group.unless_mistaken(units.into_iter().map(|(_, unit)| unit).collect())
}

/// What is known of each csvpath of a rules file without compiling it. No results of other runs are asked for.
///
/// # Errors
/// Mistakes of syntax, imports that fail, and identities that repeat.
pub fn outline(source: &str, options: &Options) -> Result<Vec<Outline>, Vec<Diagnostic>> {
    let group = ChosenGroup::read(source, None, options)?;
    let outlines = group.members.iter().map(|member| Outline::of(&member.path, source)).collect();
    group.unless_mistaken(outlines)
}

impl<'o> ChosenGroup<'o> {
    fn read(source: &str, chosen: Option<&[Chosen]>, options: &'o Options) -> Result<Self, Vec<Diagnostic>> {
        let paths = syntax::parse(source, options.nesting_limit).into_result()?;
        let all: Vec<Chosen> = (0..paths.len()).map(|place| Chosen { place, position: place }).collect();
        let (mut texts, mut members, mut mistakes) = (Texts::new(source, &paths, options), Vec::new(), Vec::new());
        for &chosen in chosen.unwrap_or(&all) {
            let absent = || Diagnostic::error("member", format!("there is no csvpath {}", chosen.place), 0..0);
            let mut path = paths.get(chosen.place).ok_or_else(|| vec![absent()])?.clone();
            let rules = path.components.iter().map(|component| component.span.clone()).collect();
            path.modes.on_error = options.group.on_error.with(path.field("validation-mode").unwrap_or_default());
            path.modes.no_matches |= options.group.no_matches;
            path.modes.require_match |= options.require_match;
            // Errors that fail nothing need no tolerance, and one that stops the run leaves lines unchecked.
            let is_tolerant = path.modes.on_error.fail && !path.modes.on_error.stop;
            path.modes.tolerance = path.modes.tolerance.or(options.tolerance).filter(|_| is_tolerant);
            path.modes.conventions = std::mem::take(&mut path.modes.conventions).or(&options.conventions);
            if options.group.reads_archive {
                (path.modes.delimiter, path.modes.quote) = (Some(b','), Some(b'"'));
                path.modes.file = FileSettings::default();
            }
            if let Err(found) = texts.splice(&mut path, chosen.place) {
                mistakes.extend(found);
                path.components.clear();
            }
            members.push(ChosenCsvPath { path, chosen, rules });
        }
        mistakes.extend(check::repeated_identities(members.iter().map(|member| (member.id(), &member.path))));
        // One that is not chosen may hand a secret on, by a reference.
        let readers = paths.iter().chain(members.iter().map(|member| &member.path));
        let secrets = secrets::read_by(readers, &options.bindings);
        let (awaits_secrets, secrets) = (secrets.is_none(), secrets.unwrap_or_default().into());
        Ok(Self { members, texts, secrets, awaits_secrets, mistakes })
    }

    /// Drops the components whose calls fit no function. The others are still lowered, to tell all mistakes at once.
    fn check(&mut self) {
        for ChosenCsvPath { path, .. } in &mut self.members {
            let found = check::check(path);
            let mut starts: Vec<usize> = found.iter().map(|mistake| mistake.span.start).collect();
            starts.sort_unstable();
            let before = |byte| starts.partition_point(|&start| start < byte);
            path.components.retain(|component| before(component.span.start) == before(component.span.end));
            self.mistakes.extend(found);
        }
    }

    fn unless_mistaken<T>(mut self, result: T) -> Result<T, Vec<Diagnostic>> {
        self.mistakes.iter_mut().for_each(|mistake| mistake.message = self.secrets.mask(&mistake.message).into_owned());
        if self.mistakes.is_empty() { Ok(result) } else { Err(self.texts.locate(self.mistakes)) }
    }
}

impl ChosenCsvPath {
    fn id(&self) -> String {
        self.path.id(self.chosen.position)
    }

    /// `earlier` are the csvpaths that hand it its lines.
    fn unit(
        &self,
        earlier: &[&CsvPath],
        program: Arc<Program>,
        ordered: Vec<Ordered>,
        secrets: &Arc<Secrets>,
        options: &Options,
    ) -> Unit {
        let path = &self.path;
        Unit {
            id: self.id(),
            place: self.chosen.place,
            metadata: path.metadata.clone(),
            root: Some(path.root.clone()).filter(|root| !root.is_empty()),
            runs: !path.modes.no_run,
            keeps_unmatched: path.modes.keep_unmatched,
            quarantines: options.quarantine,
            breadth_first: options.group.breadth_first,
            tolerance: path.modes.tolerance,
            tables: functions::files::tables(path),
            columns: columns::column_rules(&[earlier, &[path]].concat()).into(),
            rules: self.rules.clone(),
            reading: reading::reading(path, earlier, options),
            secrets: secrets.clone(),
            program,
            ordered,
        }
    }
}

/// The program of one csvpath, or of several that pass each line on.
fn program(
    paths: &[&CsvPath],
    group: &ChosenGroup,
    runs: Option<&mut ResultCache>,
    options: &Options,
) -> Result<(Arc<Program>, Vec<Ordered>), Vec<Diagnostic>> {
    let settings = ProgramSettings { has_none_words: paths[0].modes.conventions.missing.is_none(), ..options.settings };
    let options = &Options { settings, ..options.clone() };
    let mut lowered = lower::lower(paths, &group.texts.all, runs, options)?;
    lowered.needs_bindings |= group.awaits_secrets;
    for node in lowered.line.nodes_mut().chain(lowered.closing.iter_mut().flat_map(|graph| graph.nodes_mut())) {
        node.span = group.texts.own_place(&node.span);
    }
    let (program, ordered) = plan::plan(lowered, options).map_err(|error| vec![error])?;
    Ok((program.into(), ordered))
}
