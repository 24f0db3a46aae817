//! Statistics of tables and stacks that grow. Each keeps a digest in its collection, so a line's cost does not grow.

use shardpath_scalar::number::{self, Decimal};
use shardpath_scalar::statistics::{Estimate, Moments, RunningMedian};

use crate::kernels::convert::quick_float;
use crate::keys::Key;
use crate::lift::{AsNumber, Exact, KeptNotation, Noted, Unwatched};
use crate::state::{Private, Variable};
use crate::{Fault, List, Notation, Value};

kernel! {
    /// Counts the value in a table, and gives the percentage of the different values that have come only once.
    pub fn percent_unique(value: Key<'_>, counts: &mut Variable) -> Result<f64, Fault> {
        #[derive(Default)]
        struct Singles(Option<usize>);

        if value.value.is_none() {
            return Err(Fault::misfit(value.value, "text").of_operand(0));
        }
        let counts = counts.table()?;
        let count = counts.entry(value);
        let before = match count {
            Value::None => 0,
            Value::Int(before) => *before,
            other => return Err(Fault::misfit(other, "a count")),
        };
        *count = before.saturating_add(1).into();
        let singles = counts.digests.with(|Singles(singles)| {
            *singles.insert(match *singles {
                Some(singles) => singles + usize::from(before == 0) - usize::from(before == 1),
                None => counts.entries.values().iter().filter(|count| matches!(count, Value::Int(1))).count(),
            })
        });
        Ok(fraction(singles as f64, counts.len() as f64) * 100.0)
    }

    /// The part over the whole, to two places.
    pub fn fraction(part: f64, whole: f64) -> f64 {
        number::round_binary(part / whole, 2)
    }

    /// Records a value under a count, and gives the mean of all that are recorded. `amount` is the value again.
    pub fn running_mean(
        amount: Exact,
        value: Unwatched<&Value<'a>>,
        count: Key<'_>,
        records: &mut Variable,
    ) -> Result<Option<f64>, Fault> {
        record::<Mean>(amount.0, value, count, records)
    }

    /// As [`running_mean`](running_mean::KERNEL), for the median.
    pub fn running_median(
        amount: Exact,
        value: Unwatched<&Value<'a>>,
        count: Key<'_>,
        records: &mut Variable,
    ) -> Result<Option<f64>, Fault> {
        record::<RunningMedian>(amount.0, value, count, records)
    }

    /// As [`running_mean`](running_mean::KERNEL) without the records, for a `count` that never falls.
    pub fn mean_so_far(amount: Exact, value: &Value<'a>, count: i64, mean: &mut Unrecorded<Mean>) -> Option<f64> {
        mean.take(count, (!value.is_blank()).then_some(amount.0))
    }

    /// As [`mean_so_far`](mean_so_far::KERNEL), for the median.
    pub fn median_so_far(amount: Exact, value: &Value<'a>, count: i64, median: &mut Unrecorded<RunningMedian>) -> Option<f64> {
        median.take(count, (!value.is_blank()).then_some(amount.0))
    }

    /// The standard deviation of a stack's numbers, to two places: as the whole `population`, or as a sample.
    pub fn deviation(stack: AsNumber<&Value<'a>>, population: bool) -> Result<Option<f64>, Fault> {
        match stack.0 {
            Value::List(items) => deviate(items, stack.1, population),
            other => Err(Fault::misfit(other, "a stack").of_operand(0)),
        }
    }

    /// As [`deviation`](deviation::KERNEL), for the stack in a variable.
    pub fn named_deviation(population: bool, kept: KeptNotation, stack: &mut List) -> Result<Option<f64>, Fault> {
        deviate(stack, kept.0, population)
    }
}

fn deviate(stack: &List, notation: Notation, population: bool) -> Result<Option<f64>, Fault> {
    let amount_of = |item: &Value| {
        quick_float(item, notation).map(Ok).or_else(|| item.read_float(notation).filter(|_| !item.is_blank()))
    };
    let bounds = stack.digests.with(|Absorbed::<Estimate> { items, so_far }| {
        for item in &stack.items()[*items..] {
            match amount_of(item) {
                Some(amount) => so_far.add(amount?),
                None if item.is_blank() => {}
                None => return Err(Fault::misfit(item, "a number")),
            }
            *items += 1;
        }
        Ok(so_far.bounds(population))
    })?;
    let rounded = |deviation| number::round_binary(deviation, 2);
    if let Some([low, _]) = bounds.map(|bounds| bounds.map(rounded)).filter(|[low, high]| low == high) {
        return Ok(Some(low));
    }
    Ok(stack.digests.with(|Absorbed::<Moments> { items, so_far }| {
        so_far.extend(&stack.items()[*items..].iter().filter_map(amount_of).flatten().collect::<Vec<_>>());
        *items = stack.items().len();
        if population { so_far.pstdev() } else { so_far.stdev() }.map(rounded)
    }))
}

/// A statistic of a collection's first items.
#[derive(Default)]
struct Absorbed<T> {
    items: usize,
    so_far: T,
}

pub(crate) trait Average: Default + Send + Sync + 'static {
    fn absorb(&mut self, amount: &Decimal);

    /// The average of what has been absorbed, and of `latest`.
    fn with(&self, latest: Option<&Decimal>) -> Option<f64>;
}

#[derive(Default)]
pub(crate) struct Mean {
    total: Decimal,
    count: u64,
}

impl Average for Mean {
    fn absorb(&mut self, amount: &Decimal) {
        (self.total, self.count) = (self.total.plus(amount), self.count + 1);
    }

    fn with(&self, latest: Option<&Decimal>) -> Option<f64> {
        let count = self.count + u64::from(latest.is_some());
        (count > 0).then(|| self.total.plus(latest.unwrap_or(&Decimal::default())).over(&Decimal::new(count.into(), 0)))
    }
}

impl Average for RunningMedian {
    fn absorb(&mut self, amount: &Decimal) {
        self.add(amount.to_float());
    }

    fn with(&self, latest: Option<&Decimal>) -> Option<f64> {
        latest.map_or_else(|| self.median(), |latest| Some(self.median_with(latest.to_float())))
    }
}

/// An average, and the latest amount with its count. That stays out of it, because the count may come again.
#[derive(Default)]
pub(crate) struct Unrecorded<A> {
    earlier: A,
    latest: Option<Decimal>,
    count: i64,
}

impl<A: Average> Private for Unrecorded<A> {}

impl<A: Average> Unrecorded<A> {
    #[inline(always)]
    fn take(&mut self, count: i64, amount: Option<Decimal>) -> Option<f64> {
        let (before, replaced) =
            (std::mem::replace(&mut self.count, count), std::mem::replace(&mut self.latest, amount));
        replaced.filter(|_| count != before).inspect(|amount| self.earlier.absorb(amount));
        self.earlier.with(self.latest.as_ref())
    }
}

/// What is known of a table of records: the average of the first, and the amount of the next.
#[derive(Default)]
struct Recorded<A> {
    absorbed: Absorbed<A>,
    next: Option<Decimal>,
}

/// The last record stays out of the average, because a count of matches comes again and replaces it.
fn record<A: Average>(
    amount: Decimal,
    Noted(value, notation): Unwatched<&Value>,
    count: Key,
    records: &mut Variable,
) -> Result<Option<f64>, Fault> {
    let records = records.table()?;
    let (place, _) = records.entries.place(count);
    records.entries.values_mut()[place] = value.to_static();
    let last = records.len() - 1;
    if place < last {
        records.digests.forget();
    }
    let values = records.entries.values();
    let amount_of = |value: &Value| value.read_decimal(notation).filter(|_| !value.is_blank())?.ok();
    let latest = if place < last { amount_of(&values[last]) } else { (!value.is_blank()).then_some(amount) };
    Ok(records.digests.with(|Recorded::<A> { absorbed: Absorbed { items, so_far }, next }| {
        for value in &values[*items..last] {
            next.take().or_else(|| amount_of(value)).inspect(|amount| so_far.absorb(amount));
        }
        (*items, *next) = (last, latest);
        so_far.with(next.as_ref())
    }))
}
