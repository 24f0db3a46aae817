//! Putting a cell together from the leaf columns that Parquet shreds it into.

use std::io;
use std::ops::Range;

use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::Type;

use super::column::LeafCursor;
use super::corrupt;
use super::value::{Embedding, make_json_key, push_json_string};

/// A field of the schema.
pub struct SchemaField {
    kind: Nesting,
    /// The leaves under it, of which there is at least one, among those of its top-level field.
    columns: Range<usize>,
    /// How many leaves earlier top-level fields have.
    leaves_before: usize,
    /// The definition level from which it is not null.
    present: i16,
}

enum Nesting {
    Leaf,
    Struct(Vec<(String, SchemaField)>),
    List(Level, Box<SchemaField>),
    Map(Level, Box<[SchemaField; 2]>),
}

/// The levels of a field that is present.
#[derive(Clone, Copy, Default)]
struct Level {
    definition: i16,
    repetition: i16,
}

impl Level {
    fn inside(self, field: &Type) -> Self {
        let repetition = repetition(field);
        Self {
            definition: self.definition + i16::from(repetition != Repetition::REQUIRED),
            repetition: self.repetition + i16::from(repetition == Repetition::REPEATED),
        }
    }
}

impl SchemaField {
    /// The top-level fields of a schema.
    pub fn of_fields(schema: &Type) -> io::Result<Vec<Self>> {
        let mut leaves_before = 0;
        let fields = schema.get_fields().iter().map(|field| {
            let field = SchemaWalker { next_column: 0, leaves_before }.field(field, Level::default())?;
            leaves_before = field.leaves().end;
            Ok(field)
        });
        fields.collect()
    }

    /// The places of its leaves among those of the file.
    pub fn leaves(&self) -> Range<usize> {
        self.leaves_before + self.columns.start..self.leaves_before + self.columns.end
    }

    pub fn is_leaf(&self) -> bool {
        matches!(self.kind, Nesting::Leaf)
    }

    /// Passes the next row, if this field of it is null.
    pub fn skip_null(&self, columns: &mut [LeafCursor]) -> bool {
        self.skip_if_below(self.present, columns)
    }

    /// Appends this field of the next row, where it is not null.
    pub fn push_cell(&self, columns: &mut [LeafCursor], out: &mut Vec<u8>) -> io::Result<()> {
        if self.is_leaf() {
            columns[self.columns.start].push(Embedding::Bare, out)
        } else {
            self.push_json(columns, out)
        }
    }

    fn push_json(&self, columns: &mut [LeafCursor], out: &mut Vec<u8>) -> io::Result<()> {
        if self.skip_if_below(self.present, columns) {
            out.extend_from_slice(b"null");
            return Ok(());
        }
        match &self.kind {
            Nesting::Leaf => columns[self.columns.start].push(Embedding::Json, out)?,
            Nesting::Struct(fields) => {
                for (index, (name, field)) in fields.iter().enumerate() {
                    out.push(if index == 0 { b'{' } else { b',' });
                    push_json_string(out, name);
                    out.push(b':');
                    field.push_json(columns, out)?;
                }
                out.push(b'}');
            }
            Nesting::List(level, item) => {
                self.push_items(*level, b"[]", columns, out, |columns, out| item.push_json(columns, out))?;
            }
            Nesting::Map(level, entry) => self.push_items(*level, b"{}", columns, out, |columns, out| {
                let [key, value] = &**entry;
                let start = out.len();
                key.push_json(columns, out)?;
                make_json_key(out, start);
                value.push_json(columns, out)
            })?,
        }
        Ok(())
    }

    fn push_items(
        &self,
        items: Level,
        [open, close]: &[u8; 2],
        columns: &mut [LeafCursor],
        out: &mut Vec<u8>,
        push_item: impl Fn(&mut [LeafCursor], &mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        out.push(*open);
        if !self.skip_if_below(items.definition, columns) {
            push_item(columns, out)?;
            while columns[self.columns.start].repetition() >= items.repetition {
                out.push(b',');
                push_item(columns, out)?;
            }
        }
        out.push(*close);
        Ok(())
    }

    /// A null or an empty list leaves one entry in each leaf under it. Passes those, if that is what comes next.
    fn skip_if_below(&self, definition: i16, columns: &mut [LeafCursor]) -> bool {
        let absent = columns[self.columns.start].definition() < definition;
        if absent {
            columns[self.columns.clone()].iter_mut().for_each(LeafCursor::skip);
        }
        absent
    }
}

/// Numbers the leaves in the order of the schema.
struct SchemaWalker {
    next_column: usize,
    leaves_before: usize,
}

impl SchemaWalker {
    fn field(&mut self, field: &Type, parent: Level) -> io::Result<SchemaField> {
        let level = parent.inside(field);
        let shape = self.value(field, level)?;
        Ok(match repetition(field) {
            Repetition::REPEATED => {
                let (columns, leaves_before) = (shape.columns.clone(), self.leaves_before);
                SchemaField { columns, leaves_before, kind: Nesting::List(level, Box::new(shape)), present: 0 }
            }
            _ => shape,
        })
    }

    /// One occurrence of `field`.
    fn value(&mut self, field: &Type, level: Level) -> io::Result<SchemaField> {
        let first_column = self.next_column;
        let kind = if field.is_primitive() {
            self.next_column += 1;
            Nesting::Leaf
        } else {
            self.group(field, level)?
        };
        let (columns, leaves_before) = (first_column..self.next_column, self.leaves_before);
        Ok(SchemaField { kind, columns, leaves_before, present: level.definition })
    }

    fn group(&mut self, group: &Type, level: Level) -> io::Result<Nesting> {
        if let [repeated] = group.get_fields()
            && repetition(repeated) == Repetition::REPEATED
        {
            let items = level.inside(repeated);
            let parts = if repeated.is_group() { repeated.get_fields() } else { &[] };
            // Older writers repeat the item itself, where newer ones wrap it.
            let is_item = repeated.name() == "array" || repeated.name().strip_suffix("_tuple") == Some(group.name());
            match (group.get_basic_info().converted_type(), parts) {
                (ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, [key, value]) => {
                    return Ok(Nesting::Map(items, Box::new([self.field(key, items)?, self.field(value, items)?])));
                }
                (ConvertedType::LIST, [item]) if !is_item && repetition(item) != Repetition::REPEATED => {
                    return Ok(Nesting::List(items, Box::new(self.field(item, items)?)));
                }
                (ConvertedType::LIST, _) => return Ok(Nesting::List(items, Box::new(self.value(repeated, items)?))),
                _ => {}
            }
        }
        if group.get_fields().is_empty() {
            return Err(corrupt(format!("the group {:?} has no fields", group.name())));
        }
        let fields = group.get_fields().iter().map(|field| Ok((field.name().into(), self.field(field, level)?)));
        fields.collect::<io::Result<_>>().map(Nesting::Struct)
    }
}

fn repetition(field: &Type) -> Repetition {
    let info = field.get_basic_info();
    if info.has_repetition() { info.repetition() } else { Repetition::REQUIRED }
}
