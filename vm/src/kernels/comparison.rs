//! Comparing values of any kind: as numbers, else as dates, else as text.

use std::cmp::Ordering;

use shardpath_scalar::date::{self, DateTime, NoDate};
use shardpath_scalar::text;
use shardpath_scalar::window::same;
use smallvec::SmallVec;

use super::ranks::{Comparand, OPERANDS_EACH, Ranks};
use crate::lift::{Flagged, KernelCall, Supplied};
use crate::{Column, Context, Fault, Mask, Notation, Rows, Value};

kernel! {
    /// Whether `a` is above `b`: as numbers if both are, else as dates if both are, else as text.
    #[fast_path(as_texts::<ABOVE>)]
    pub fn gt(a: Comparand<'_, 'a>, b: Comparand<'_, 'a>, on_header_row: Supplied<bool>, context: &Context<'a>) -> Holds {
        holds([a, b], on_header_row, context, |a, b, _| a > b, |order, _| order.is_gt())
    }

    /// Whether `a` is above `b` or level with it.
    #[fast_path(as_texts::<{ ABOVE | LEVEL }>)]
    pub fn gte(a: Comparand<'_, 'a>, b: Comparand<'_, 'a>, on_header_row: Supplied<bool>, context: &Context<'a>) -> Holds {
        holds([a, b], on_header_row, context, |a, b, _| a >= b, |order, _| order.is_ge())
    }

    /// Whether `a` is below `b`.
    #[fast_path(as_texts::<BELOW>)]
    pub fn lt(a: Comparand<'_, 'a>, b: Comparand<'_, 'a>, on_header_row: Supplied<bool>, context: &Context<'a>) -> Holds {
        holds([a, b], on_header_row, context, |a, b, _| a < b, |order, _| order.is_lt())
    }

    /// Whether `a` is below `b` or level with it.
    #[fast_path(as_texts::<{ BELOW | LEVEL }>)]
    pub fn lte(a: Comparand<'_, 'a>, b: Comparand<'_, 'a>, on_header_row: Supplied<bool>, context: &Context<'a>) -> Holds {
        holds([a, b], on_header_row, context, |a, b, _| a <= b, |order, _| order.is_le())
    }

    /// Whether the values are equal: as numbers if both are, and else as text.
    #[fast_path(as_texts::<LEVEL>)]
    pub fn eq(a: Equatable<'_, 'a>, b: Equatable<'_, 'a>, context: &Context<'a>) -> Result<bool, Fault> {
        equals(a, b, context)
    }

    /// The opposite of `eq`.
    #[fast_path(as_texts::<{ BELOW | ABOVE }>)]
    pub fn neq(a: Equatable<'_, 'a>, b: Equatable<'_, 'a>, context: &Context<'a>) -> Result<bool, Fault> {
        equals(a, b, context).map(|are_equal| !are_equal)
    }

    /// Whether the value lies strictly between the bounds, which may come in either order.
    pub fn between(value: Comparand<'_, 'a>, a: Comparand<'_, 'a>, b: Comparand<'_, 'a>, on_header_row: Supplied<bool>, context: &Context<'a>) -> Holds {
        let on_floats = |own, a, b| (a < own) & (own < b) | (b < own) & (own < a);
        holds([value, a, b], on_header_row, context, on_floats, |a, b| a.is_ne() && a == b.reverse())
    }

    /// As `between`, but the bounds are included.
    pub fn from_to(value: Comparand<'_, 'a>, a: Comparand<'_, 'a>, b: Comparand<'_, 'a>, on_header_row: Supplied<bool>, context: &Context<'a>) -> Holds {
        let on_floats = |own, a, b| (a <= own) & (own <= b) | (b <= own) & (own <= a);
        holds([value, a, b], on_header_row, context, on_floats, |a, b| a.is_eq() || a != b)
    }

    /// Whether the value lies strictly outside the bounds.
    pub fn beyond(value: Comparand<'_, 'a>, a: Comparand<'_, 'a>, b: Comparand<'_, 'a>, on_header_row: Supplied<bool>, context: &Context<'a>) -> Holds {
        let on_floats = |own, a, b| (own < a) & (own < b) | (a < own) & (b < own);
        holds([value, a, b], on_header_row, context, on_floats, |a, b| a.is_ne() && a == b)
    }
}

type Equatable<'r, 'a> = Comparand<'r, 'a, false>;

/// Whether a relation holds. Where the values have no order it does not, with an error or without.
type Holds = Flagged<bool>;

/// A relation is the orders under which it holds, with a bit for each.
const BELOW: u8 = 1;
const LEVEL: u8 = 2;
const ABOVE: u8 = 4;

/// Compares the rows of two lanes of text that can only be compared as text, and gives the other rows.
fn as_texts<'a, const RELATION: u8>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let [cells, ranks, notations, others] = [0, 1, 2, OPERANDS_EACH].map(|place| call.operands.get(place));
    let is_words = |column: &Column| column.has_texts() && column.numbers().is_none() && !column.is_uniform();
    if !is_words(cells) {
        return *rows;
    }
    let (is_equality, today) = (RELATION == LEVEL || RELATION == BELOW | ABOVE, call.context.today());
    let relates = |cell: &str, other: &str| match is_equality {
        true => same(cell.as_bytes(), other.as_bytes()) == (RELATION == LEVEL),
        false => RELATION >> (cell.cmp(other) as i8 + 1) & 1 == 1,
    };
    let is_only_text = |text: &str| match is_equality {
        true => Notation::LITERAL.number(text).is_none(),
        false => Notation::of_all(notations).is_some_and(Notation::is_text) && date::time_order(text, today).is_none(),
    };
    // In no notation is it a number or, where that counts, a date, a time or a missing value.
    let is_word = |cell: &str| {
        cell.starts_with(|first: char| first.is_ascii_alphabetic())
            && Notation::LITERAL.number(cell).is_none()
            && (is_equality
                || !text::is_none_like(cell) && matches!(date::guess_in(cell, None, today), Err(NoDate::Unreadable)))
    };
    let (texts, mut truths) = (*rows & !cells.odd, Mask::NONE);
    let done = match others.uniform_value() {
        Some(Value::Text(text)) if is_only_text(&text) => {
            let cells = cells.texts().unwrap_or_default();
            texts.each(|row| truths.set(row, relates(cells[row], &text)));
            texts
        }
        None if is_words(others) => {
            let mut words = Mask::NONE;
            (texts & !others.odd & Ranks::of(ranks).odd).each(|row| {
                let (cell, other) = (cells.texts().unwrap_or_default()[row], others.texts().unwrap_or_default()[row]);
                if is_word(cell) && (is_equality || is_word(other)) {
                    words.set(row, true);
                    truths.set(row, relates(cell, other));
                }
            });
            words
        }
        _ => Mask::NONE,
    };
    if !done.is_empty() {
        out.set_truths(Rows::Many(rows), &truths);
    }
    *rows & !done
}

/// The relation is given both on the ranks of the first, the second and the last value, and on their [`orders`].
#[inline(always)]
fn holds<'a, const N: usize>(
    values: [Comparand<'_, 'a>; N],
    Supplied(on_header_row): Supplied<bool>,
    context: &Context<'a>,
    on_floats: impl Fn(f64, f64, f64) -> bool,
    on_orders: impl Fn(Ordering, Ordering) -> bool,
) -> Holds {
    if let (Some((own, a)), Some((_, b))) = (values[0].ranks(values[1]), values[0].ranks(values[N - 1])) {
        return Flagged(on_floats(own, a, b), None);
    }
    match orders(&values.map(Comparand::noted), on_header_row, context) {
        Ok(orders) => Flagged(orders.is_some_and(|[a, b]| on_orders(a, b)), None),
        Err(fault) => Flagged(false, Some(fault)),
    }
}

/// How the first value compares with the second and with the last, if they have an order.
#[inline(never)]
fn orders<'a>(
    values: &[(Value<'a>, Notation)],
    on_header_row: bool,
    context: &Context<'a>,
) -> Result<Option<[Ordering; 2]>, Fault> {
    fn against_first<T>(all: &[T], order: impl Fn(&T, &T) -> Option<Ordering>) -> Option<[Ordering; 2]> {
        Some([order(&all[0], &all[1])?, order(&all[0], all.last()?)?])
    }
    if values.iter().any(|(value, _)| value.is_none()) {
        return Ok(None);
    }
    if !values[0].1.is_text() {
        let blame = |place: usize| move |fault: Fault| fault.of_operand(place * OPERANDS_EACH);
        let each = || values.iter().enumerate();
        let numbers =
            each().map(|(place, (value, notation))| value.read_number(*notation).transpose().map_err(blame(place)));
        let numbers: SmallVec<[_; 3]> = numbers.collect::<Result<_, _>>()?;
        if numbers.iter().all(Option::is_some) {
            return Ok(against_first(&numbers, |a, b| a.as_ref()?.compare_numbers(b.as_ref()?)));
        }
        let is_blank = |place: usize| context.is_missing(&values[place].0);
        let blanks = (0..values.len()).filter(|&place| is_blank(place)).count();
        if blanks > 1 || blanks == 1 && numbers.iter().any(Option::is_some) {
            return Ok(None);
        }
        let dates = values.iter().map(|(value, notation)| value.read_datetime(*notation, context.today()));
        let dates: SmallVec<[_; 3]> = dates.collect();
        if dates.iter().all(Result::is_ok) {
            let instants = dates
                .into_iter()
                .flatten()
                .enumerate()
                .map(|(place, date)| date.map(DateTime::instant).map_err(blame(place)));
            return Ok(against_first(&instants.collect::<Result<SmallVec<[_; 3]>, _>>()?, |a, b| Some(a.cmp(b))));
        }
        let has_date = each().any(|(place, _)| dates[place].is_ok() && numbers[place].is_none());
        if has_date && blanks > 0 {
            return Ok(None);
        }
        let misfit = each().find_map(|(place, (value, _))| match (&dates[place], &numbers[place]) {
            (Err(reason), _) if has_date => Some(blame(place)(Fault::no_date(value, reason))),
            (_, None) if !has_date && numbers.iter().any(Option::is_some) => {
                Some(blame(place)(Fault::misfit(value, "a number")))
            }
            _ => None,
        });
        if let Some(misfit) = misfit.filter(|_| !on_header_row) {
            return Err(misfit);
        }
    }
    let texts: SmallVec<[&str; 3]> = values.iter().map(|(value, _)| context.text_of(value)).collect();
    // The last is most often a literal, which is quickly seen to be no time.
    let times: Option<SmallVec<[_; 3]>> =
        texts.iter().rev().map(|text| date::time_order(text, context.today())).collect();
    Ok(match times.filter(|times| times.iter().all(|time| time.0 == times[0].0)) {
        Some(times) => against_first(&times.into_iter().rev().collect::<SmallVec<[_; 3]>>(), |a, b| Some(a.cmp(b))),
        None => against_first(&texts, |a, b| Some(a.cmp(b))),
    })
}

#[inline(always)]
fn equals<'a>(a: Equatable<'_, 'a>, b: Equatable<'_, 'a>, context: &Context<'a>) -> Result<bool, Fault> {
    #[inline(never)]
    fn slowly<'a>([(a, own), (b, other)]: [(Value<'a>, Notation); 2], context: &Context<'a>) -> Result<bool, Fault> {
        Ok(match b.read_number(other).and_then(|b| Some((a.read_number(own)?, b))) {
            Some((a, b)) => {
                a.map_err(|fault| fault.of_operand(0))? == b.map_err(|fault| fault.of_operand(OPERANDS_EACH))?
            }
            None => a.is_none() == b.is_none() && context.text_of(&a) == context.text_of(&b),
        })
    }
    match a.ranks(b) {
        Some((a, b)) => Ok(a == b),
        None => slowly([a.noted(), b.noted()], context),
    }
}
