//! Rules that are no group of a project, and yet use it.

use std::path::Path;
use std::sync::Arc;

use shardpath_compiler::Language;
use shardpath_compiler::csvpath::syntax::OnError;
use shardpath_engine::{CompileOptions, Compiled, Error, Rules};
use shardpath_vm::Host;

use super::Project;
use super::names::check_name;
use super::other_files::ProjectFiles;

impl Project {
    /// Compiles csvpaths that import this project's groups, refer to their results, and obey its error policy. One
    /// that names a registered file, as in `$orders[*]`, reads its current version. `name` serves in messages.
    pub fn compile(&self, name: &str, source: &str, mut options: CompileOptions) -> Result<Rules, Error> {
        options.group.resolver = Some(self.resolver());
        options.files = Some(Arc::new(ProjectFiles::new(self.clone(), None)));
        options.group.on_error = self.error_policy();
        let mut rules = Rules::compile(name, source, Language::CsvPath, &options)?;
        let roots: Vec<String> = rules.units().iter().filter_map(|unit| unit.root.clone()).collect();
        for root in roots.iter().filter(|root| check_name("file", root).is_ok()) {
            if let Some(version) = self.files().find(root)?.pop() {
                let file = self.locate(&version.file);
                let sheet = version.mark.map(|sheet| format!("#{sheet}")).unwrap_or_default();
                rules.redirect(root, &format!("{}{sheet}", file.full_name()));
            }
        }
        Ok(rules)
    }

    /// The options for a `rules` file in the host's folder. If that is a project, the rules can import its groups, refer
    /// to their results and look into its named files. They run as they do anywhere else.
    pub fn options_near(rules: &Path, host: &Arc<dyn Host>, mut options: CompileOptions) -> CompileOptions {
        if let Some(project) = Self::open_on(host.clone()).ok().filter(Self::is_established) {
            options.group.name = rules.file_stem().and_then(|stem| stem.to_str()).map(str::to_owned);
            options.group.resolver = Some(project.resolver());
            options.files = Some(Arc::new(ProjectFiles::new(project, None)));
        }
        options
    }

    fn is_established(&self) -> bool {
        [&self.config.files, &self.config.csvpaths].into_iter().any(|store| self.locate(store).is_folder())
    }

    /// What an error does, unless a csvpath says otherwise.
    pub(super) fn error_policy(&self) -> OnError {
        OnError::of_policy(&self.config.list("errors", "csvpath").join(","))
    }
}
