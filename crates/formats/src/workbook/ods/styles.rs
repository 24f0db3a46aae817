//! The styles of an OpenDocument spreadsheet. Each data style is put as the format code that Excel would have.

use std::collections::HashMap;

use quick_xml::events::BytesStart;

use super::Tag;
use crate::workbook::format::Appearance;
use crate::workbook::xml::attribute;

/// A longer chain of styles is a circle.
const MAX_INHERITANCE: usize = 32;
const MAX_ZEROS: usize = 255;

const DATA_STYLES: [&str; 6] =
    ["number-style", "date-style", "time-style", "currency-style", "percentage-style", "text-style"];

#[derive(Default)]
pub struct Styles {
    data_styles: HashMap<String, DataStyle>,
    cell_styles: HashMap<String, CellStyle>,
    /// The one whose elements are being read, with its name.
    open: Option<(String, DataStyle)>,
    /// What the cell styles that have been asked for show, and the index of each among those.
    pub appearances: Vec<Appearance>,
    indexes: HashMap<String, Option<usize>>,
}

#[derive(Default)]
struct DataStyle {
    code: String,
    /// The style that takes its place for positive numbers.
    mapped: Option<String>,
    /// Whether hours go on past a day.
    is_elapsed: bool,
    /// Where in the code the text goes that is being read.
    text_at: Option<usize>,
}

struct CellStyle {
    parent: Option<String>,
    data_style: Option<String>,
}

impl Styles {
    pub fn read(&mut self, tag: &Tag) {
        match (tag, &mut self.open) {
            (&Tag::Start(kind, tag), _) if DATA_STYLES.contains(&kind) => {
                let is_elapsed = attribute(tag, "truncate-on-overflow").as_deref() == Some("false");
                self.open = attribute(tag, "name").map(|name| (name, DataStyle { is_elapsed, ..DataStyle::default() }));
            }
            (Tag::End(kind), _) if DATA_STYLES.contains(kind) => self.data_styles.extend(self.open.take()),
            (&Tag::Start(kind, tag), Some((_, style))) => style.add(kind, tag),
            (Tag::Text(text), Some((_, DataStyle { code, text_at: Some(at), .. }))) => {
                code.insert_str(*at, &format!("\"{}\"", text.replace('"', "'")));
            }
            (Tag::End(_), Some((_, style))) => style.text_at = None,
            (&Tag::Start("style", tag), None) if attribute(tag, "family").as_deref() == Some("table-cell") => {
                let [name, parent, data_style] =
                    ["name", "parent-style-name", "data-style-name"].map(|name| attribute(tag, name));
                self.cell_styles.extend(name.map(|name| (name, CellStyle { parent, data_style })));
            }
            _ => {}
        }
    }

    /// The index of what a cell style shows, unless that is a plain number.
    pub fn index_of(&mut self, name: String) -> Option<usize> {
        if let Some(&known) = self.indexes.get(&name) {
            return known;
        }
        let shown = self.code_of(&name).map(Appearance::by_code).filter(|shown| !shown.is_number());
        let index = shown.map(|shown| {
            self.appearances.push(shown);
            self.appearances.len() - 1
        });
        *self.indexes.entry(name).or_insert(index)
    }

    fn code_of(&self, name: &str) -> Option<&str> {
        let parent = |style: &&CellStyle| self.cell_styles.get(style.parent.as_ref()?);
        let mut lineage = std::iter::successors(self.cell_styles.get(name), parent).take(MAX_INHERITANCE);
        let style = self.data_styles.get(lineage.find_map(|style| style.data_style.as_ref())?)?;
        Some(&style.mapped.as_ref().and_then(|mapped| self.data_styles.get(mapped)).unwrap_or(style).code)
    }
}

impl DataStyle {
    fn add(&mut self, kind: &str, tag: &BytesStart) {
        let count = |name| attribute(tag, name).and_then(|count| count.parse::<usize>().ok());
        let is_whole = || count("decimal-places") == Some(0) && attribute(tag, "grouping").as_deref() != Some("true");
        match kind {
            "year" | "month" | "day" | "day-of-week" | "era" | "quarter" | "week-of-year" => self.code.push('d'),
            "hours" | "minutes" | "seconds" => {
                self.code += if self.is_elapsed { "[h]" } else { "h" };
                self.code += if count("decimal-places") > Some(0) { "s.0" } else { "" };
            }
            "number" if is_whole() => self.code += &"0".repeat(count("min-integer-digits").unwrap_or(1).min(MAX_ZEROS)),
            "number" | "scientific-number" | "fraction" | "currency-symbol" | "text-content" => self.code.push('#'),
            "text" => self.text_at = Some(self.code.len()),
            // So many digits stand to its right.
            "embedded-text" => {
                let zero =
                    count("position").and_then(|digits| self.code.rmatch_indices('0').nth(digits.checked_sub(1)?));
                self.text_at = Some(zero.map_or(self.code.len(), |(at, _)| at));
            }
            "map" if self.mapped.is_none() => self.mapped = attribute(tag, "apply-style-name"),
            _ => {}
        }
    }
}
