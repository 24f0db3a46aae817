//! Asking about the headers, and how a line fits them.

use std::collections::{HashMap, HashSet};

use shardpath_scalar::number::{self, Integer};
use shardpath_scalar::text;

use crate::kernels::cells::header_names;
use crate::lift::{Optional, Rest, Supplied};
use crate::line::EditedLine;
use crate::{Context, Fault, Headers, List, Value};

kernel! {
    /// The name of the header at an index, or the index of the header of exactly this name, or else None.
    pub fn header_name(
        headers: Supplied<&Headers>,
        header: &Value<'a>,
        context: &Context<'a>,
        expected: Optional<&Value<'a>>,
    ) -> Result<Value<'a>, Fault> {
        let names = headers.0.names();
        let answer: Value = match HeaderArg::read(header)? {
            HeaderArg::Name(name) => headers.0.find_exactly(name).into(),
            HeaderArg::Index(index) => {
                let index = usize::try_from(if index < 0 { index.saturating_add(names.len() as i64 - 1) } else { index });
                index.ok().and_then(|index| names.get(index)).map(|name| context.scratch.keep(name)).into()
            }
        };
        Ok(expected.0.map(|expected| (answer == *expected).into()).unwrap_or(answer))
    }

    /// The names of the headers, as a stack.
    pub fn headers_stack(headers: Supplied<&Headers>) -> List {
        header_names(headers.0)
    }

    /// How many headers there are.
    pub fn count_headers(headers: Supplied<&Headers>) -> usize {
        headers.0.names().len()
    }

    /// How many cells the line has.
    pub fn count_headers_in_line(width: Supplied<i64>) -> i64 {
        width.0
    }

    /// How many cells the line has too many or too few.
    pub fn mismatch(line: EditedLine<'_, 'a>, headers: Supplied<&Headers>, signed: Optional<&Value<'a>>) -> i64 {
        let (cells, headers) = (line.width() as i64, headers.0.names().len() as i64);
        if cells == 1 && line.cell(0).is_blank() {
            return headers;
        }
        let is_signed = |word: &str| word.eq_ignore_ascii_case("signed") || word.eq_ignore_ascii_case("false");
        if signed.0.and_then(Value::as_text).is_some_and(is_signed) { cells - headers } else { (cells - headers).abs() }
    }

    /// Whether the value is neither None nor `False`.
    pub fn is_answer(value: &Value<'a>) -> bool {
        !matches!(value, Value::None | Value::Bool(false))
    }

    /// Whether there is a header of this name or index.
    pub fn has_header(headers: &Headers, header: &Value<'a>) -> Result<bool, Fault> {
        Ok(match HeaderArg::read(header)? {
            HeaderArg::Name(name) => headers.find(name).is_some(),
            HeaderArg::Index(index) => (0..headers.names().len() as i64).contains(&index),
        })
    }

    /// The index, from -1 down, of the cell that is so far from the last one.
    pub fn from_end(distance: i64) -> i64 {
        -1 - distance.saturating_abs()
    }

    /// Compares the headers with names between bars. It gives a stack of the present, the unmatched, the misordered
    /// and the duplicated names, and then whether all is as expected.
    pub fn compare_names(headers: &Headers, expected: &'a str) -> List {
        let expected: Vec<&str> = expected.split('|').map(text::strip).filter(|name| !name.is_empty()).collect();
        let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
        headers.names().iter().enumerate().for_each(|(place, name)| places.entry(name).or_default().push(place));
        let [mut present, mut unmatched, mut misordered, mut duplicated]: [List; 4] = Default::default();
        for (place, &name) in expected.iter().enumerate() {
            let found = places.get(name).map_or(&[][..], Vec::as_slice);
            let is_new = |names: &List| names.position(&name.into()).is_none();
            let findings = [
                (found.binary_search(&place).is_ok(), &mut present),
                (found.is_empty(), &mut unmatched),
                (found.iter().any(|&other| other != place) && is_new(&misordered), &mut misordered),
                (found.len() > 1 && is_new(&duplicated), &mut duplicated),
            ];
            findings.into_iter().filter(|(holds, _)| *holds).for_each(|(_, names)| names.push(name.to_owned().into()));
        }
        let expected: HashSet<&str> = expected.into_iter().collect();
        let unexpected = headers.names().iter().filter(|name| !expected.contains(name.as_str()));
        unexpected.for_each(|name| unmatched.push(name.clone().into()));
        let fits = unmatched.items().is_empty() && present.items().len() == headers.names().len();
        [present, unmatched, misordered, duplicated].map(Value::from).into_iter().chain([fits.into()]).collect()
    }

    /// Whether any header's cell is none-like or missing.
    pub fn has_empty_cell(line: EditedLine<'_, 'a>, headers: &Headers, context: &Context<'a>) -> bool {
        empty_cells(line, headers, context).next().is_some()
    }

    /// The names of the headers whose cells are none-like or missing.
    pub fn names_of_empty_cells(line: EditedLine<'_, 'a>, headers: &Headers, context: &Context<'a>) -> List {
        empty_cells(line, headers, context).cloned().collect()
    }

    /// The items of a stack whose masks hold.
    pub fn chosen_items(stack: &Value<'a>, masks: Rest<'_, 'a>) -> List {
        let Value::List(stack) = stack else { return List::default() };
        masks.truths().filter_map(|place| stack.items().get(place).cloned()).collect()
    }
}

fn empty_cells<'h>(line: EditedLine, headers: &'h Headers, context: &Context) -> impl Iterator<Item = &'h String> {
    let width = line.width();
    let names = headers.names().iter().enumerate();
    names
        .filter(move |&(index, _)| {
            index >= width || context.is_missing(&line.cell(index)) || line.is_word_for_missing(index)
        })
        .map(|(_, name)| name)
}

/// A header, as an argument gives it.
pub(crate) enum HeaderArg<'v> {
    Index(i64),
    Name(&'v str),
}

impl<'v> HeaderArg<'v> {
    /// Text that is a whole number is an index.
    pub(crate) fn read(header: &'v Value) -> Result<Self, Fault> {
        let index = header.as_text().map_or_else(|| header.to_integer(), number::plain_int);
        match (index, header.as_text()) {
            (Some(Integer::Small(index)), _) => Ok(Self::Index(index)),
            (_, Some(name)) => Ok(Self::Name(name)),
            _ => Err(Fault::misfit(header, "the name or the index of a header")),
        }
    }
}
