//! PostgreSQL. Every query runs in a read-only transaction of its own, which is rolled back.

mod connect;
mod settings;
#[cfg(test)]
mod tests;
mod tls;

use std::collections::HashMap;
use std::iter;

use bytes::BytesMut;
use shardpath_scalar::date::{self, Date};
use shardpath_scalar::number::{self, Integer};
use tokio_postgres::types::{Format, IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Row, Statement};

use self::connect::Driver;
pub(crate) use self::settings::PgSettings;
use crate::dialect::{Bound, SqlDialect};
use crate::{Access, Cause, Clause, ColumnName, Connection, Datum, Error, Parameter, quoted};

const DIALECT: SqlDialect = SqlDialect { marker: '$', among: [" = ANY(", ")"], not_among: [" <> ALL(", ")"] };
const WHOLE_TYPES: [Type; 3] = [Type::INT2, Type::INT4, Type::INT8];

type PgResult<T> = Result<T, tokio_postgres::Error>;

/// The client is dropped first, so that the driver can say goodbye.
struct PgConnection {
    client: Client,
    driver: Driver,
}

/// Reads what follows the `://` of a URL, and refuses what is wrong with it in any environment.
pub(crate) fn settings(rest: &str) -> Result<PgSettings, Error> {
    PgSettings::of_url(rest).and_then(|settings| tls::Mode::of(&settings).map(|_| settings))
}

pub(crate) fn connect(settings: &PgSettings, access: &dyn Access) -> Result<Box<dyn Connection>, Error> {
    if !access.reaches_servers() {
        return Err(Error::unavailable("PostgreSQL: these rules may reach no server"));
    }
    let (client, driver) = connect::connect(&settings.clone().completed(access)?, access)?;
    Ok(Box::new(PgConnection { client, driver }))
}

fn describe(error: &tokio_postgres::Error) -> String {
    let causes = iter::successors(Some(error as &dyn std::error::Error), |&error| error.source());
    match error.as_db_error() {
        Some(report) => report.message().to_owned(),
        None => causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
    }
}

/// By the class of the SQLSTATE. An error without one is the connection's.
fn cause(error: &tokio_postgres::Error) -> Cause {
    match error.code().and_then(|state| state.code().get(..2)) {
        Some("21" | "22" | "23" | "54" | "P0") => Cause::Value,
        Some("0A" | "25" | "3F" | "42") => Cause::Query,
        _ => Cause::Unavailable,
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        Self { cause: cause(&error), message: format!("PostgreSQL: {}", describe(&error)) }
    }
}

impl Connection for PgConnection {
    fn find(&mut self, column: ColumnName, keys: &[&Datum]) -> Result<Vec<usize>, Error> {
        self.read_only(async |client| {
            let kind = type_of(column, client).await?;
            let is_whole = WHOLE_TYPES.contains(&kind);
            let kind = if is_whole { Type::INT8 } else { kind };
            let cast = format!("wanted::{}.{}", quoted(kind.schema()), quoted(kind.name()));
            let mut places: HashMap<String, Vec<usize>> = HashMap::new();
            for (place, text) in keys.iter().enumerate().filter_map(|(place, key)| Some((place, key.text()?))) {
                if !is_whole || text.parse::<i64>().is_ok() {
                    places.entry(text).or_default().push(place);
                }
            }
            let texts: Vec<&str> = places.keys().map(String::as_str).collect();
            let texts = if is_whole { texts } else { readable(&texts, &cast, client).await? };
            let values = column.select(str::to_owned);
            let sql = format!("SELECT wanted FROM unnest($1) AS keys(wanted) WHERE {cast} IN ({values})");
            let hits = client.query_typed(&sql, &[(&texts, Type::TEXT_ARRAY)]).await?;
            let hits: Vec<&str> = hits.iter().map(|hit| hit.try_get(0)).collect::<Result<_, _>>()?;
            Ok(hits.into_iter().filter_map(|hit| places.get(hit)).flatten().copied().collect())
        })
    }

    fn select(&mut self, column: ColumnName, clause: &Clause, parameters: &[Parameter]) -> Result<Vec<Datum>, Error> {
        // By way of JSON every type has a text, and that of a date does not depend on the server's settings.
        let select = column.select(|name| format!("to_jsonb({name}) #>> '{{}}'"));
        let (sql, bound) = DIALECT.narrow(select, clause, parameters);
        let values: Vec<TextParameter> = bound.iter().map(TextParameter::of).collect();
        let values: Vec<&(dyn ToSql + Sync)> = values.iter().map(|value| value as _).collect();
        self.read_only(async |client| {
            let kind = type_of(column, client).await?;
            let statement = prepare(&sql, &bound, client).await?;
            let read =
                |row: &Row| Ok(row.try_get::<_, Option<&str>>(0)?.map_or(Datum::Null, |text| datum(text, &kind)));
            client.query(&statement, &values).await?.iter().map(read).collect()
        })
    }
}

impl PgConnection {
    fn read_only<T>(&self, work: impl AsyncFnOnce(&Client) -> PgResult<T>) -> Result<T, Error> {
        Ok(self.driver.wait(async {
            self.client.batch_execute("BEGIN READ ONLY; SAVEPOINT start").await?;
            let answer = work(&self.client).await;
            let ended = self.client.batch_execute("ROLLBACK").await;
            answer.and_then(|answer| ended.map(|()| answer))
        })?)
    }
}

/// Gives None if the request fails for the `expected` cause, and restores the transaction then.
async fn attempt<T>(
    request: impl Future<Output = PgResult<T>>,
    expected: Cause,
    client: &Client,
) -> PgResult<Option<T>> {
    match request.await {
        Err(error) if cause(&error) == expected => client.batch_execute("ROLLBACK TO start").await.map(|()| None),
        answer => answer.map(Some),
    }
}

async fn type_of(column: ColumnName<'_>, client: &Client) -> PgResult<Type> {
    Ok(client.prepare(&column.select(str::to_owned)).await?.columns()[0].type_().clone())
}

/// The texts that `cast` can read. The others are in no row, and one of them would fail the query for all.
async fn readable<'t>(texts: &[&'t str], cast: &str, client: &Client) -> PgResult<Vec<&'t str>> {
    let sql = format!("SELECT count({cast}) FROM unnest($1) AS keys(wanted)");
    let (mut readable, mut untried) = (Vec::new(), vec![texts]);
    while let Some(texts) = untried.pop() {
        if attempt(client.query_typed(&sql, &[(&texts, Type::TEXT_ARRAY)]), Cause::Value, client).await?.is_some() {
            readable.extend(texts);
        } else if texts.len() > 1 {
            untried.extend(<[_; 2]>::from(texts.split_at(texts.len() / 2)));
        }
    }
    Ok(readable)
}

/// Gives each parameter the type of its value. One whose place cannot take that, as a number's beside a column of text,
/// gets the type that its place calls for.
async fn prepare(sql: &str, bound: &[Bound<'_>], client: &Client) -> PgResult<Statement> {
    let with = async |types: &[Type]| attempt(client.prepare_typed(sql, types), Cause::Query, client).await;
    let (mut own, mut types): (Vec<Type>, _) = (bound.iter().map(own_type).collect(), vec![Type::UNKNOWN; bound.len()]);
    // A `real` is widened to meet any other number, and then no longer equals the 0.1 that it was stored as.
    if own.iter().any(|own| [Type::NUMERIC, Type::NUMERIC_ARRAY].contains(own))
        && let Some(untyped) = with(&types).await?
    {
        let reals =
            own.iter_mut().zip(untyped.params()).filter(|(_, it)| [Type::FLOAT4, Type::FLOAT4_ARRAY].contains(it));
        reals.for_each(|(own, real)| own.clone_from(real));
    }
    if let Some(statement) = with(&own).await? {
        return Ok(statement);
    }
    // From the types of all places, as far as the server can tell them, one after another is made the value's own.
    for (place, own) in own.into_iter().enumerate().filter(|(_, own)| *own != Type::UNKNOWN) {
        types[place] = own;
        if with(&types).await?.is_none() {
            types[place] = Type::UNKNOWN;
        }
    }
    client.prepare_typed(sql, &types).await
}

/// The type that the server gives such a literal. Text has none, since a cell may spell any.
fn own_type(bound: &Bound) -> Type {
    let all = |values: &[Datum], is: fn(&Datum) -> bool| values.iter().all(|value| *value == Datum::Null || is(value));
    match bound {
        Bound::One(Datum::Null | Datum::Text(_)) | Bound::Among([]) => Type::UNKNOWN,
        Bound::One(Datum::Bool(_)) => Type::BOOL,
        Bound::One(Datum::Int(Integer::Small(number))) if i32::try_from(*number).is_ok() => Type::INT4,
        Bound::One(Datum::Int(Integer::Small(_))) => Type::INT8,
        Bound::One(Datum::Int(_) | Datum::Float(_)) => Type::NUMERIC,
        Bound::One(Datum::Date(_)) => Type::DATE,
        Bound::One(Datum::DateTime(moment)) if moment.offset.is_some() => Type::TIMESTAMPTZ,
        Bound::One(Datum::DateTime(_)) => Type::TIMESTAMP,
        Bound::Among(values) if all(values, |it| matches!(it, Datum::Int(Integer::Small(_)))) => Type::INT8_ARRAY,
        Bound::Among(values) if all(values, |it| matches!(it, Datum::Int(_) | Datum::Float(_))) => Type::NUMERIC_ARRAY,
        Bound::Among(_) => Type::UNKNOWN,
    }
}

fn datum(text: &str, kind: &Type) -> Datum {
    // The server leaves out no part of a date, so today's is never needed.
    let moment = || date::guess(text, Date::default());
    let typed = match *kind {
        Type::BOOL => Some(Datum::Bool(text == "true")),
        Type::INT2 | Type::INT4 | Type::INT8 | Type::NUMERIC => {
            number::plain_int(text).map(Datum::Int).or_else(|| number::plain_float(text).map(Datum::Float))
        }
        Type::FLOAT4 | Type::FLOAT8 => number::plain_float(text).map(Datum::Float),
        Type::DATE => moment().map(|moment| Datum::Date(moment.civil.date())),
        Type::TIMESTAMP | Type::TIMESTAMPTZ => moment().map(Datum::DateTime),
        _ => None,
    };
    typed.unwrap_or_else(|| Datum::Text(text.to_owned()))
}

/// A parameter in text form, which the server reads as whatever type it has.
#[derive(Debug)]
struct TextParameter(Option<String>);

impl TextParameter {
    fn of(bound: &Bound) -> Self {
        let quote = |text: String| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
        Self(match bound {
            Bound::One(value) => value.text(),
            Bound::Among(values) => {
                let items: Vec<String> = values.iter().map(|value| value.text().map_or("NULL".into(), quote)).collect();
                Some(format!("{{{}}}", items.join(",")))
            }
        })
    }
}

impl ToSql for TextParameter {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        let Some(text) = &self.0 else { return None::<&str>.to_sql(kind, out) };
        out.extend_from_slice(text.as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}
