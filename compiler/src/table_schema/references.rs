//! Foreign keys. A program of its own reads the keys of the table that they refer to, and each row looks its key up.

use std::sync::Arc;

use shardpath_vm::kernels::fields::EXACT_KEY;
use shardpath_vm::kernels::lookups::{ADD_ROWS, HAS_KEY};
use shardpath_vm::{Lookup, LookupBuilder, LookupFile, Notation, Site, SiteKind, Value};

use super::lower::{FieldCells, TableLowering};
use super::schema::{ForeignKey, Key};
use super::{Table, TableRules, header};
use crate::diagnostic::Diagnostic;
use crate::ir::Id;
use crate::specialize::MessagePart::Gist;
use crate::{HeaderRow, Options, Remark, Specialize, Unit};

impl Table {
    /// A warning for each foreign key into a table that is not at hand.
    pub(super) fn unchecked_keys(&self) -> impl Iterator<Item = Remark> {
        let keys = self.schema.iter().flat_map(|schema| &schema.foreign_keys).filter(|key| key.target.is_none());
        keys.filter_map(|key| key.resource.as_ref()?.word().ok()).map(|name| {
            let advice = "to check it, give the datapackage.json as the rules";
            let message = format!("the foreign key into {name:?} is not checked; {advice}");
            Remark { fails: false, ..Remark::error("unchecked-key", message) }
        })
    }

    fn names_of(&self, key: &Key) -> Vec<String> {
        self.schema
            .iter()
            .flat_map(|schema| key.fields.iter().map(|&field| schema.fields[field].name.clone()))
            .collect()
    }
}

impl<'t> TableLowering<'t> {
    /// `cells` has those of each field that the file has.
    pub(super) fn foreign_key(&mut self, foreign: &ForeignKey, tables: &[Table], cells: &[Option<FieldCells<'t>>]) {
        let Some((place, target)) = &foreign.target else { return };
        let (table, names) = (&tables[*place], tables[*place].names_of(target));
        let within = table.name.as_ref().map(|name| format!(" of {name}")).unwrap_or_default();
        let failure = format!("not in {}{within}", names.join(" with "));
        // Whatever the header, the programs of one table have the same lookups.
        let lookup = Lookup { file: LookupFile::DataOf(*place), keys: names, value: None, reads: None };
        let lookup = self.draft.tables.lookup(lookup);
        let Some(key) = self.key_cells(&foreign.key, cells) else { return };
        let operands = [self.draft.ir.constant(lookup), self.draft.ir.call(&EXACT_KEY, key.rows, &[key.value])];
        let found = self.draft.holding(&HAS_KEY, key.rows, &operands);
        let unknown = self.draft.ir.and_not(key.rows, found);
        self.refuse_key(&key, "foreign-key", unknown, &[Gist(&failure)]);
    }
}

/// The rules that put the keys of one table into the tables of some lookups.
#[derive(Debug)]
pub(super) struct KeyReader {
    pub(super) rules: Arc<TableRules>,
    pub(super) lookups: Vec<(Lookup, Arc<LookupBuilder>)>,
}

impl Specialize for KeyReader {
    /// What is amiss with the table is left to its own program.
    fn specialize(self: Arc<Self>, header: Option<&HeaderRow>) -> Result<(Unit, Vec<Remark>), Vec<Diagnostic>> {
        let table = &self.rules.tables[self.rules.place];
        let options = Options { quarantine: false, tolerance: None, ..self.rules.options.clone() };
        let (layout, _) = header::bind(table, header);
        let mut lowering = TableLowering::new(table, &layout, &options);
        let fields = table.schema.as_ref().map_or(&[][..], |schema| &schema.fields);
        for (lookup, builder) in &self.lookups {
            let places = lookup.keys.iter().filter_map(|name| fields.iter().position(|field| field.name == *name));
            let (key, mut cells) = (Key { fields: places.collect(), span: 0..0 }, vec![None; fields.len()]);
            for &field in &key.fields {
                cells[field] = layout.places[field].map(|index| lowering.typed_cells(&fields[field], index));
            }
            let Some(key) = lowering.key_cells(&key, &cells) else { continue };
            let ir = &mut lowering.draft.ir;
            let (builder, notation) = (ir.constant(Value::Object(builder.clone())), ir.notation(Notation::LITERAL));
            let operands = [builder, key.rows, Id::NONE, notation, ir.call(&EXACT_KEY, key.rows, &[key.value])];
            let added = ir.call(&ADD_ROWS, key.rows, &operands);
            lowering.draft.log(Site::new(SiteKind::Warning, "lookup".into()), key.rows, added);
        }
        Ok((lowering.draft.finish(Id::NO, Vec::new(), table.reading(self.clone()), &options)?, Vec::new()))
    }
}
