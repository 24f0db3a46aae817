//! The tests of rules files and folders, as a caller asks for them.

use std::path::{Path, PathBuf};

use shardpath_engine::input::{Data, DataSet};
use shardpath_engine::{Error, RunContext};
use shardpath_project::Project;
use shardpath_tools::{TestOutcome, test_rules};

use crate::Settings;

/// Of a folder or a pattern, the files with these extensions are taken.
const EXTENSIONS: [&str; 2] = ["csvpath", "csvpaths"];

/// Runs each csvpath of these files, folders and patterns on the file in its `test-data` field, and shows each
/// outcome to `on_outcome` as it comes.
///
/// # Errors
/// Rules that cannot be read or do not compile, and rules of which none has a test.
pub fn run_tests(
    paths: &[PathBuf],
    settings: &Settings,
    context: RunContext,
    mut on_outcome: impl FnMut(&TestOutcome) -> Result<(), Error>,
) -> Result<Vec<TestOutcome>, Error> {
    let (context, mut outcomes) = (context.with(|options| *options = settings.run_options()), Vec::new());
    for given in paths {
        let found = DataSet::find(&[context.host.folder().join(given)], None);
        let is_rules = |path: &Path| {
            path.extension().is_some_and(|end| EXTENSIONS.iter().any(|own| end.eq_ignore_ascii_case(own)))
        };
        let was_searched = found.is_many();
        for file in found.files {
            let Data::Path(path) = file.data? else { continue };
            if was_searched && !is_rules(&path) {
                continue;
            }
            let path = path.strip_prefix(context.host.folder()).unwrap_or(&path);
            let options = Project::options_near(path, &context.host, settings.compile_options());
            for outcome in test_rules(path, &options, &context)? {
                on_outcome(outcomes.push_mut(outcome))?;
            }
        }
    }
    match outcomes.is_empty() {
        true => Err(Error::Usage("there is nothing to test: no csvpath that runs has a `test-data` field".into())),
        false => Ok(outcomes),
    }
}
