//! What the sightings of a whole file come to.

use std::collections::HashSet;

use shardpath_scalar::date;

use super::sightings::shows::*;
use super::sightings::{with_mark, with_order};
use super::*;

const NUMBER_OPTION: &str = "--decimal-mark point or --decimal-mark comma";
const DATE_OPTION: &str = "--date-order dmy or --date-order mdy";

/// Something to say about how a file writes its numbers or dates.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NotationRemark {
    /// Whether notations mix, which makes the file invalid. If not, it is a doubt.
    pub is_error: bool,
    /// The column that it is about.
    pub header: Option<String>,
    /// What it says.
    pub message: String,
}

impl Sightings {
    /// An error for each column that mixes notations, and a warning for each other one whose reading is in doubt.
    pub fn remarks(&self, notations: &Notations) -> Vec<NotationRemark> {
        let mut firsts: Vec<&Sighting> = self.first.values().collect();
        firsts.sort_by_key(|sighting| sighting.line);
        let mixes = firsts.iter().filter_map(|first| Some((*first, Some(self.contradiction(first)?))));
        let doubts = firsts.iter().filter(|first| is_doubted(first)).map(|first| (*first, None));
        // A column is told of once, however many sections it has.
        let mut told = HashSet::new();
        let is_new = |(first, _): &(&Sighting, _)| {
            told.insert((first.notation.has(COMPUTED), first.notation.column(), first.shows < TWO_WAY_DATE))
        };
        mixes.chain(doubts).filter(is_new).map(|(first, other)| remark(first, other, notations)).collect()
    }

    /// The first cell that contradicts the reading of a two-way one.
    fn contradiction(&self, two_way: &Sighting) -> Option<&Sighting> {
        let contrary = [
            (TWO_WAY_NUMBER, UNMISTAKABLE_NUMBER << 1),
            (TWO_WAY_NUMBER << 1, UNMISTAKABLE_NUMBER),
            (TWO_WAY_DATE, UNMISTAKABLE_DATE << 1),
            (TWO_WAY_DATE << 1, UNMISTAKABLE_DATE),
        ];
        let (_, shows) = contrary.into_iter().find(|&(shows, _)| shows == two_way.shows)?;
        self.first.get(&(two_way.notation, shows))
    }
}

fn is_doubted(&Sighting { notation, shows, .. }: &Sighting) -> bool {
    // Day first needs no warning where it is the dots that say so.
    shows == with_mark(TWO_WAY_NUMBER, notation.mark()) && notation.has(MARK_DOUBTED)
        || shows == with_order(USED_DATE, notation.order().unwrap_or(DateOrder::MonthFirst))
}

fn remark(first: &Sighting, contrary: Option<&Sighting>, notations: &Notations) -> NotationRemark {
    let (notation, is_number) = (first.notation, first.shows < TWO_WAY_DATE);
    let is_named = !notation.has(COMPUTED) && notation.0 >> SECTION_SHIFT == 0;
    let header = notations.names.get(notation.column()).filter(|_| is_named).cloned();
    let column = match &header {
        Some(name) => format!("the column {}", Value::from(name.as_str()).brief()),
        None => format!("column {}", notation.column()),
    };
    let place = |cell: &Sighting| format!("{} on line {}", Value::from(cell.text.as_str()).brief(), cell.text_line);
    let read = format!("{} is read as {}", place(first), reading(first, is_number, notations.today));
    let (kind, option) = if is_number { ("decimal marks", NUMBER_OPTION) } else { ("orders of dates", DATE_OPTION) };
    let message = match (contrary, is_number) {
        (Some(other), true) => {
            let mark = name_of_mark(notation.mark().other());
            format!(
                "{column} mixes {kind}: {read}, but {} is written for a decimal {mark}; state the right one with {option}",
                place(other)
            )
        }
        (Some(other), false) => {
            let is_day_first = other.shows == with_order(UNMISTAKABLE_DATE, DateOrder::DayFirst);
            let order = name_of_order(if is_day_first { DateOrder::DayFirst } else { DateOrder::MonthFirst });
            format!(
                "{column} mixes {kind}: {read}, but {} has the {order}; state the right one with {option}",
                place(other)
            )
        }
        (None, true) if notation.has(COMPUTED) => format!(
            "the computed text {read}, although the file has decimal commas: --decimal-mark holds for cells alone, so \
             read the cell itself as a number, or write the text with a point"
        ),
        (None, false) if notation.has(COMPUTED) => {
            format!("the text {read}, although the file has dates with the day first; state its order with {option}")
        }
        (None, _) => {
            let ground = match notation.has(if is_number { COMMA } else { ORDER }) {
                true => ", as other columns suggest",
                false => "",
            };
            let doubt = if is_number { "decimal mark" } else { "order of day and month" };
            format!("{column} does not show its {doubt}, and {read}{ground}; to be sure, give {option}")
        }
    };
    NotationRemark { is_error: contrary.is_some(), header, message }
}

fn reading(cell: &Sighting, is_number: bool, today: Date) -> String {
    let Sighting { notation, text, .. } = cell;
    match is_number {
        true => Amount::read(text, notation.mark()).map(|amount| amount.to_string()),
        false => (date::guess_in(text, notation.order(), today).ok())
            .map(|guessed| guessed.moment.civil.strftime("%-d %B %Y").to_string()),
    }
    .unwrap_or_default()
}

pub(super) fn name_of_mark(mark: DecimalMark) -> &'static str {
    if mark == DecimalMark::Comma { "comma" } else { "point" }
}

pub(super) fn name_of_order(order: DateOrder) -> &'static str {
    match order {
        DateOrder::DayFirst => "day first",
        DateOrder::MonthFirst => "month first",
        DateOrder::YearFirst => "year first",
    }
}

/// Why a two-way text cannot be read.
pub(super) fn lost(kind: &str, function: &str) -> String {
    format!(
        "can be read in two ways, and was kept together with cells of other {kind}; keep {function}() of each cell instead"
    )
}
