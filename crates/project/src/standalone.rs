//! Rules that are no group of a project, and yet use it.

use shardpath_compiler::Language;
use shardpath_compiler::csvpath::syntax::OnError;
use shardpath_engine::{CompileOptions, Compiled, Error, Rules};

use super::Project;
use super::names::check_name;

impl Project {
    /// Compiles csvpaths that import this project's groups, refer to their results, and obey its error policy. One
    /// that names a registered file, as in `$orders[*]`, reads its current version. `name` serves in messages.
    pub fn compile(&self, name: &str, source: &str, mut options: CompileOptions) -> Result<Rules, Error> {
        options.group.resolver = Some(self.resolver());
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

    /// What an error does, unless a csvpath says otherwise.
    pub(super) fn error_policy(&self) -> OnError {
        OnError::of_policy(&self.config.list("errors", "csvpath").join(","))
    }
}
