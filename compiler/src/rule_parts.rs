//! What rules in JSON or YAML have the host do: read the files beside them, and compile JSON Schemas.

use std::path::Path;
use std::sync::Arc;

use shardpath_vm::host::SchemaSource;
use shardpath_vm::kernels::instances::Validator;

use crate::Options;
use crate::descriptor::{self, Node};
use crate::diagnostic::{Diagnostic, SourceFile, Span};

/// A file that rules name as a part of themselves.
#[derive(Debug)]
pub(crate) struct RulePart {
    pub(crate) root: Node,
    pub(crate) file: Arc<SourceFile>,
}

impl Options {
    /// Reads a file in or below the folder of the rules, which name it at `span`.
    pub(crate) fn read_part(&self, path: &Path, span: &Span) -> Result<RulePart, Diagnostic> {
        let name = self.folder.join(path).display().to_string();
        let text = (self.bindings.host().read_part(&self.folder, path))
            .map_err(|cause| Diagnostic::error("reference", format!("cannot read {name}: {cause}"), span.clone()))?;
        let file = Arc::new(SourceFile { name, text });
        let root = descriptor::parse(&file.text, self.nesting_limit);
        Ok(RulePart { root: root.map_err(|mistake| Diagnostic { file: Some(file.clone()), ..mistake })?, file })
    }

    /// Compiles a JSON Schema. None if it may refer to files, which cannot be read while the bindings are pending.
    pub(crate) fn validator(&self, schema: &Node) -> Result<Option<Validator>, Diagnostic> {
        let folder = may_refer_to_files(schema).then_some(&*self.folder);
        if folder.is_some() && self.bindings.is_pending() {
            return Ok(None);
        }
        let compiled = self.bindings.host().json_schema(SchemaSource::Text(&schema.to_json(), folder), &self.settings);
        compiled.map(|compiled| Some(Validator(compiled))).map_err(|mistake| {
            let (Ok(node) | Err(node)) = schema.at(&mistake.pointer);
            let end = if mistake.pointer.is_empty() { node.span.start } else { node.span.end };
            Diagnostic::error(
                "schema",
                format!("this is no sound JSON Schema: {}", mistake.message),
                node.span.start..end,
            )
        })
    }
}

fn may_refer_to_files(schema: &Node) -> bool {
    schema.has_member(&|member| match (&*member.key, member.value.as_text()) {
        ("$ref" | "$dynamicRef", Some(target)) => !target.starts_with('#'),
        _ => false,
    })
}
