//! PostgreSQL. Every query runs in a read-only transaction of its own, which is rolled back.

use std::collections::HashMap;
use std::error::Error as _;
use std::time::Duration;
use std::{io, iter};

use bytes::BytesMut;
use postgres::config::SslMode;
use postgres::types::{Format, IsNull, ToSql, Type, to_sql_checked};
use postgres::{Client, Config, NoTls, Row, Transaction};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use shardpath_scalar::date::{self, Date};
use shardpath_scalar::number;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::clause::Dialect;
use crate::{Clause, Column, Connection, Datum, Error, Parameter, quoted};

const DIALECT: Dialect = Dialect { marker: '$', has_empty_lists: false };
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const WHOLE_TYPES: [Type; 3] = [Type::INT2, Type::INT4, Type::INT8];

/// Where a server is, and how to trust it.
pub(crate) struct Server {
    config: Config,
    /// The file of certificates to trust in place of the system's.
    roots: Option<String>,
}

impl Server {
    /// Reads what follows the `://` of a URL.
    pub(crate) fn new(rest: &str) -> Result<Self, Error> {
        // The driver ends the password at the first `@`, and could quote the rest of it in an error.
        if rest.matches('@').count() > 1 {
            return Err(Error("the URL has more than one @: in a user's name or a password, write %40".into()));
        }
        let host = rest.find('@').unwrap_or(0);
        let (place, query) =
            rest[host..].find('?').map_or((rest, ""), |at| (&rest[..host + at], &rest[host + at + 1..]));
        let mut roots = None;
        let options = query.split('&').filter_map(|option| match option.split_once('=') {
            Some(("sslmode", "verify-ca" | "verify-full")) => Some("sslmode=require"),
            Some(("sslmode", "allow")) => Some("sslmode=prefer"),
            Some(("sslrootcert", file)) => {
                roots = Some(file.to_owned()).filter(|file| file != "system");
                (file == "system").then_some("sslmode=require")
            }
            _ => Some(option).filter(|option| !option.is_empty()),
        });
        let mut config: Config = format!("postgresql://{place}?{}", options.collect::<Vec<_>>().join("&")).parse()?;
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_TIMEOUT);
        }
        Ok(Self { config, roots })
    }

    /// TLS always checks the certificate and the host's name. Only a URL that does not demand it may go without.
    pub(crate) fn connect(&self) -> Result<Box<dyn Connection>, Error> {
        let client = match self.config.get_ssl_mode() {
            SslMode::Disable => self.config.connect(NoTls),
            mode => match self.config.connect(self.tls()?) {
                Err(error) if mode == SslMode::Prefer && is_about_tls(&error) => self.config.connect(NoTls),
                client => client,
            },
        };
        Ok(Box::new(client?))
    }

    fn tls(&self) -> Result<MakeRustlsConnect, Error> {
        let certificates = match &self.roots {
            Some(file) => CertificateDer::pem_file_iter(file)
                .and_then(Iterator::collect)
                .map_err(|cause| Error(format!("cannot read the certificates in {file}: {cause}")))?,
            None => rustls_native_certs::load_native_certs().certs,
        };
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(certificates);
        #[allow(deprecated, reason = "it lacks post-quantum key exchange, but the other provider is a large C build")]
        let provider = rustls::crypto::ring::default_provider();
        let config = rustls::ClientConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions");
        Ok(MakeRustlsConnect::new(config.with_root_certificates(roots).with_no_client_auth()))
    }
}

fn is_about_tls(error: &postgres::Error) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>()?.get_ref());
    cause.is_some_and(|cause| cause.is::<rustls::Error>())
}

/// Whether a value could not be read as its type.
fn is_about_data(error: &postgres::Error) -> bool {
    error.code().is_some_and(|state| state.code().starts_with("22"))
}

impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Self {
        let causes = iter::successors(Some(&error as &dyn std::error::Error), |&error| error.source());
        let message = match error.as_db_error() {
            Some(report) => report.message().to_owned(),
            None => causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
        };
        Self(format!("PostgreSQL: {message}"))
    }
}

impl Connection for Client {
    fn find(&mut self, column: Column, keys: &[&Datum]) -> Result<Vec<usize>, Error> {
        let mut transaction = self.build_transaction().read_only(true).start()?;
        let kind = type_of(column, &mut transaction)?;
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
        let texts = if is_whole { texts } else { readable(&texts, &cast, &mut transaction)? };
        let values = column.select(str::to_owned);
        let sql = format!("SELECT wanted FROM unnest($1) AS keys(wanted) WHERE {cast} IN ({values})");
        let hits = transaction.query_typed(&sql, &[(&texts, Type::TEXT_ARRAY)])?;
        let hits: Vec<&str> = hits.iter().map(|hit| hit.try_get(0)).collect::<Result<_, _>>()?;
        Ok(hits.into_iter().filter_map(|hit| places.get(hit)).flatten().copied().collect())
    }

    fn select(&mut self, column: Column, clause: &Clause, parameters: &[Parameter]) -> Result<Vec<Datum>, Error> {
        let mut transaction = self.build_transaction().read_only(true).start()?;
        let kind = type_of(column, &mut transaction)?;
        // By way of JSON every type has a text, and that of a date does not depend on the server's settings.
        let select = column.select(|name| format!("to_jsonb({name}) #>> '{{}}'"));
        let (sql, values) = clause.apply(select, parameters, &DIALECT);
        let values: Vec<Literal> = values.into_iter().map(|value| Literal(value.text())).collect();
        let values: Vec<&(dyn ToSql + Sync)> = values.iter().map(|value| value as _).collect();
        let read = |row: &Row| Ok(row.try_get::<_, Option<&str>>(0)?.map_or(Datum::Null, |text| datum(text, &kind)));
        transaction.query(&sql, &values)?.iter().map(read).collect()
    }
}

fn type_of(column: Column, transaction: &mut Transaction) -> Result<Type, Error> {
    Ok(transaction.prepare(&column.select(str::to_owned))?.columns()[0].type_().clone())
}

/// The texts that `cast` can read. The others are in no row, and one of them would fail the query for all.
fn readable<'t>(texts: &[&'t str], cast: &str, transaction: &mut Transaction) -> Result<Vec<&'t str>, Error> {
    let sql = format!("SELECT count({cast}) FROM unnest($1) AS keys(wanted)");
    let tried = transaction.transaction()?.query_typed(&sql, &[(&texts, Type::TEXT_ARRAY)]);
    match tried {
        Ok(_) => Ok(texts.to_vec()),
        Err(error) if !is_about_data(&error) => Err(error.into()),
        Err(_) if texts.len() <= 1 => Ok(Vec::new()),
        Err(_) => {
            let (first, second) = texts.split_at(texts.len() / 2);
            Ok([readable(first, cast, transaction)?, readable(second, cast, transaction)?].concat())
        }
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

/// A parameter in text form, which the server reads as whatever type its place calls for.
#[derive(Debug)]
struct Literal(Option<String>);

impl ToSql for Literal {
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
