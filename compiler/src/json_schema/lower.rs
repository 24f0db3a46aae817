//! From a schema to the IR, for the columns of a table or for the records of JSONL.

use std::collections::HashMap;

use shardpath_scalar::text::{nearest, strip};
use shardpath_vm::align::{WRITTEN_COLUMNS, check_keys};
use shardpath_vm::kernels::conditions::has_text;
use shardpath_vm::kernels::fields::hyphenated_date;
use shardpath_vm::kernels::instances::{CHECK_INSTANCE, Properties, RECORD, Validator, object_of_cells};
use shardpath_vm::table::{ColumnRef, ColumnStep, Declaration};
use shardpath_vm::{Site, SiteKind};

use super::{RowSchema, Validators, screen};
use crate::descriptor::{Content, Node};
use crate::diagnostic::Diagnostic;
use crate::ir::{Id, Op};
use crate::specialize::{MessagePart, ProgramDraft};
use crate::{HeaderRow, Reading, Remark, Unit};

pub(super) fn lower(
    schema: &RowSchema,
    header: Option<&HeaderRow>,
    mut reading: Reading,
) -> Result<(Unit, Vec<Remark>), Vec<Diagnostic>> {
    let mut draft = ProgramDraft::from_line(header.map_or(u64::MAX, HeaderRow::first_data_line), &schema.options);
    let header_row = draft.header_row();
    let mut lowering =
        RowLowering { draft, schema, is_typed: header.is_some_and(|header| header.is_typed), remarks: Vec::new() };
    let mut columns = Id::NONE;
    match (header, &schema.validators) {
        (None, _) => lowering.remarks.push(Remark::error("no-data", "the file has no data")),
        (_, None) => lowering.draft.ir.needs_bindings = true,
        (Some(HeaderRow { line: None, .. }), Some(validators)) => {
            // Records name their own cells, so they are read and written as for a csvpath.
            reading.specializer = None;
            columns = lowering.records(&validators.of_rows);
        }
        (Some(header), Some(validators)) => {
            lowering.table(&Vec::from_iter(header.cells.iter().map(|name| strip(name))), validators)
        }
    }
    for (index, name) in header.iter().flat_map(|header| &header.cells).enumerate() {
        schema
            .types
            .column_type(strip(name))
            .inspect(|&kind| lowering.draft.declare(index, Declaration::standard(kind)));
    }
    let properties = schema.root.get("properties").into_iter().flat_map(Node::members);
    let rules = properties.map(|property| property.key_span.start..property.value.span.end.max(property.key_span.end));
    Ok((
        lowering.draft.finish_checked([header_row, columns], rules.collect(), reading, &schema.options)?,
        lowering.remarks,
    ))
}

struct RowLowering<'s> {
    draft: ProgramDraft,
    schema: &'s RowSchema,
    /// Whether the file stores dates as such.
    is_typed: bool,
    remarks: Vec<Remark>,
}

impl RowLowering<'_> {
    /// Gives the columns in which the records are written.
    fn records(&mut self, validator: &Validator) -> Id {
        let (rows, validator) = (self.draft.data, self.draft.object(validator.clone()));
        let record = self.draft.ir.call(&RECORD, rows, &[]);
        self.validate("schema", rows, record, validator);
        for name in self.schema.types.names() {
            let declared = self.schema.types.column_type(&name).map(Declaration::standard);
            self.draft.columns.extend(declared.map(|it| ColumnStep::Declare(ColumnRef::Name(name, 0), it)));
        }
        if !self.schema.options.collect && !self.schema.options.unmatched {
            return Id::NONE;
        }
        let operands = [self.draft.ir.constant(0usize), self.draft.ir.add(Op::Headers, Id::YES, &[]), Id::NONE];
        let columns = self.draft.ir.call(&WRITTEN_COLUMNS, rows, &operands);
        let checked = self.draft.ir.call(&check_keys::KERNEL, rows, &[columns]);
        let faults = self.draft.ir.faults(checked);
        let unwritten = self.draft.ir.and(rows, faults);
        self.draft.log(Site::new(SiteKind::Fault, "schema".into()), unwritten, checked);
        columns
    }

    fn validate(&mut self, source: &str, rows: Id, instance: Id, validator: Id) {
        let checked = self.draft.ir.call(&CHECK_INSTANCE, rows, &[instance, validator]);
        self.draft.log_failures(source, rows, checked);
    }

    fn table(&mut self, names: &[&str], Validators { of_rows, of_cells }: &Validators) {
        let (columns, rows) = (self.columns(names), self.draft.data);
        let validator = self.draft.object(of_cells.as_ref().unwrap_or(of_rows).clone());
        // A missing column has been told of once, and each row would only repeat it.
        let lacks_columns = self.lacks_columns(names);
        let mut whole = if lacks_columns { Id::NO } else { rows };
        for (index, &name) in names.iter().enumerate() {
            let having = self.draft.require_cell(rows, index, name);
            whole = self.draft.ir.and(whole, having);
            if of_cells.is_some() && columns.contains_key(&index) {
                self.column(index, name, having, validator);
            }
        }
        self.draft.ir.span = 0..0;
        if of_cells.is_none() {
            let indexes = (0..names.len()).filter(|index| columns.contains_key(index));
            let object = self.object(&Vec::from_iter(indexes.map(|index| (index, names[index]))), whole);
            self.validate("schema", whole, object, validator);
        }
        self.draft.refuse_extra_cells(rows, names.len());
    }

    /// The columns that are properties, by index. A name that repeats is an error.
    fn columns<'n>(&mut self, names: &[&'n str]) -> HashMap<usize, &'n str> {
        let mut firsts = HashMap::new();
        for (index, &name) in names.iter().enumerate() {
            if let first = *firsts.entry(name).or_insert(index)
                && first != index
                && !name.is_empty()
            {
                let message = format!("columns {} and {} are both named {name:?}", first + 1, index + 1);
                self.remarks.push(Remark::of_header("repeated-header", name, message));
            }
        }
        let is_first = |&(index, name): &(usize, &str)| firsts[name] == index || name.is_empty();
        names.iter().copied().enumerate().filter(is_first).collect()
    }

    /// Tells of each required property that has no column, and of each other one whose name a column nearly has.
    fn lacks_columns(&mut self, names: &[&str]) -> bool {
        let (known, required) = (self.schema.types.names(), Vec::from_iter(self.schema.required()));
        let unknown = Vec::from_iter(names.iter().copied().filter(|name| !known.iter().any(|known| known == name)));
        let optional = known.iter().map(String::as_str).filter(|name| !required.contains(name));
        for name in required.iter().copied().chain(optional).filter(|name| !names.contains(name)) {
            let (near, fails) = (nearest(name, unknown.iter().copied()), required.contains(&name));
            let hint = near.map(|near| format!("; the nearest is {near:?}")).unwrap_or_default();
            let remark = Remark::of_header("missing-header", name, format!("the file has no header {name:?}{hint}"));
            self.remarks.extend((fails || near.is_some()).then_some(Remark { fails, ..remark }));
        }
        if !known.is_empty() && unknown.len() == names.len() && self.remarks.is_empty() {
            let message = "the file has none of the schema's properties for a header";
            self.remarks.push(Remark { fails: false, ..Remark::error("missing-header", message) });
        }
        required.iter().any(|name| !names.contains(name))
    }

    /// Checks the cells of one column by themselves.
    fn column(&mut self, index: usize, name: &str, rows: Id, validator: Id) {
        let root = &self.schema.root;
        let declared = root.get("properties").and_then(|properties| properties.get(name));
        self.draft.ir.span = declared.map_or(0..0, |schema| schema.span.clone());
        let cell = self.cell(index, name);
        let present = self.draft.holding(&has_text::KERNEL, rows, &[cell]);
        if self.schema.required().any(|required| required == name) {
            let (absent, parts) = (self.draft.ir.and_not(rows, present), [MessagePart::Text("a value is required")]);
            self.draft.complain(SiteKind::Fault, "required", absent, Some((name, cell)), &parts);
        }
        let anything = Node { content: Content::Bool(true), span: 0..0 };
        let schema = declared.or(root.get("additionalProperties")).unwrap_or(&anything);
        let goes_by_name = ["patternProperties", "propertyNames"].iter().any(|key| root.get(key).is_some());
        let tests =
            screen::tests(schema, &self.schema.types.property(name), &self.schema.options).filter(|_| !goes_by_name);
        let passing = tests.map_or(Id::NO, |tests| {
            tests.into_iter().fold(present, |rows, (kernel, operand)| {
                let operands = [cell, self.draft.ir.constant(operand)];
                self.draft.holding(kernel, rows, &operands)
            })
        });
        let doubtful = self.draft.ir.and_not(present, passing);
        let object = self.object(&[(index, name)], doubtful);
        self.validate(name, doubtful, object, validator);
    }

    fn cell(&mut self, index: usize, name: &str) -> Id {
        let cell = self.draft.cell(index);
        let format = || self.schema.root.get("properties")?.get(name)?.get("format")?.as_text();
        match self.is_typed && format() == Some("date") {
            true => self.draft.ir.call(&hyphenated_date::KERNEL, self.draft.data, &[cell]),
            false => cell,
        }
    }

    /// The instance that has the cells of these columns.
    fn object(&mut self, columns: &[(usize, &str)], rows: Id) -> Id {
        let properties = Properties(columns.iter().map(|(_, name)| self.schema.types.property(name)).collect());
        let mut operands = vec![self.draft.object(properties)];
        operands.extend(columns.iter().map(|&(index, name)| self.cell(index, name)));
        self.draft.ir.call(&object_of_cells::KERNEL, rows, &operands)
    }
}
