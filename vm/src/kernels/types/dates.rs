//! The types of dates.

use shardpath_scalar::date::{DateTime, Strptime};
use shardpath_scalar::number::BlockRead;
use shardpath_scalar::text;

use super::{fault, filled};
use crate::column::{CellsRead, Lane};
use crate::kernels::convert::{by_blocks, read_dates, sample};
use crate::lift::{AsDate, AsPrinted, HasQualifier, KernelCall, NoText, Noted, Object, Optional};
use crate::{BATCH_ROWS, Column, Context, Fault, Mask, Notation, Reads, Rows, Value};

/// How dates are read: by a format, which is kept as it was written too, or else by guessing.
#[derive(Debug)]
pub(crate) struct DateReader(Option<(Strptime, String)>);

impl Object for DateReader {}

impl DateReader {
    /// The moment that the text spells, or none if it is blank.
    #[inline(always)]
    fn read(
        &self,
        value: Option<&str>,
        notation: Notation,
        notnone: bool,
        context: &Context,
    ) -> Result<Option<DateTime>, Fault> {
        let Some(value) = filled(value, notnone, context)? else { return Ok(None) };
        match &self.0 {
            Some((format, source)) => format.parse(value).map(Some).ok_or_else(|| out_of_format(value, source)),
            None => match notation.date(value, context.today()) {
                Ok(moment) => moment.map(Some),
                Err(reason) => Err(Fault::no_date(&value.into(), &reason)),
            }
            .map_err(|fault| fault.of_operand(0)),
        }
    }
}

#[cold]
fn out_of_format(value: &str, format: &str) -> Fault {
    fault("type", Some(value), "is not a date", format_args!(" in the format {format}"))
}

kernel! {
    /// Prepares the reading of dates, in a `strptime` format if there is one.
    pub fn date_reading(format: Optional<&'a str>, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        let Some(source) = format.0.map(text::strip) else { return Ok(Value::object(DateReader(None))) };
        context.scratch.prepared.get("strptime", source, || {
            let format = Strptime::new(source).map_err(|error| Fault::new("format", error).of_operand(0))?;
            Ok(Value::object(DateReader(Some((format, source.to_owned())))))
        })
    }

    /// Fails where [`read_date`](self) does, without making a value.
    #[fast_path(common_dates)]
    pub fn is_date(cell: Noted<AsPrinted<'a>, { Reads::CHECKED_DATE }>, reading: &DateReader, notnone: HasQualifier, context: &Context<'a>) -> Result<bool, Fault> {
        reading.read(cell.0.0, cell.1, notnone.0, context).map(|_| true)
    }

    /// The value as a date or, `with_time`, as a datetime. A blank one gives None.
    #[fast_path(read_common_dates)]
    pub fn read_date(
        cell: AsDate<&Value<'a>>,
        reading: &DateReader,
        notnone: HasQualifier,
        with_time: HasQualifier,
        context: &Context<'a>,
    ) -> Result<NoText<Value<'a>>, Fault> {
        let Noted(value, notation) = cell;
        let moment = match (value, &reading.0) {
            (Value::Date(_) | Value::DateTime(_), None) => value.to_datetime(context.today()),
            _ => reading.read((!value.is_none()).then(|| context.text_of(value)), notation, notnone.0, context)?,
        };
        Ok(NoText(if with_time.0 { moment.into() } else { moment.map(|moment| moment.civil.date()).into() }))
    }
}

/// Passes the dates in a common form, and gives the other rows.
fn common_dates<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let Some(read) = instants_of(rows, call, &mut [0.0; BATCH_ROWS]) else { return *rows };
    out.set_truths(Rows::Many(rows), &read.done);
    out.read = Some(read);
    *rows & !read.done
}

/// Reads the dates in a common form into a lane, and gives the other rows.
fn read_common_dates<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    const DAY: i64 = 86_400_000_000;
    let (cells, with_time) = (call.operands.get(0), call.operands.get(4).truths.has(0));
    if !cells.has_texts() || cells.is_uniform() {
        return *rows;
    }
    out.open(if with_time { Lane::DateTime } else { Lane::Date }, BATCH_ROWS);
    let done = instants_of(rows, call, &mut out.floats).map_or(Mask::NONE, |read| read.done);
    if !with_time {
        done.each(|row| out.floats[row] -= (out.floats[row] as i64).rem_euclid(DAY) as f64);
    }
    *rows & !done
}

/// Reads cells a block at a time, unless the way to read them differs from row to row.
fn instants_of(rows: &Mask, call: &KernelCall, instants: &mut [f64]) -> Option<CellsRead> {
    let (cells, notations) = (call.operands.get(0), call.operands.get(1));
    let readings = Some(call.operands.get(2)).filter(|readings| readings.is_uniform())?;
    Some(match readings.object(0)? {
        DateReader(None) => read_dates(cells, rows, Notation::of_all(notations)?.quick_order()?, instants),
        DateReader(Some((format, _))) => by_blocks(cells, rows, instants, |wanted, cells, instants| BlockRead {
            done: sample(wanted, cells).map_or(0, |_| format.instants(cells, instants)),
            two_way: 0,
        }),
    })
}
