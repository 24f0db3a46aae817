//! The same questions go to SQLite and, if `SHARDPATH_TEST_POSTGRES` holds a URL, to PostgreSQL.
//! `.ci/postgres` starts a server for that.

use std::io::{Read, Write};
use std::net::TcpListener;

use super::*;

const PARTS: &str = r#"
    CREATE TABLE parts (code text, bin integer, price numeric, added date, "odd ""name" text);
    INSERT INTO parts VALUES ('A1', 10, 1.5, '2024-03-09', 'x'), ('O''X', 20, 2, NULL, 'x'), ('C3', 30, NULL, NULL, 'x');
"#;

pub(crate) fn server_url() -> Option<String> {
    std::env::var("SHARDPATH_TEST_POSTGRES").ok().filter(|url| !url.is_empty())
}

/// Any file and any server, with these variables.
pub(crate) struct Variables<'v>(pub(crate) &'v [(&'v str, &'v str)]);

impl Access for Variables<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned())
    }

    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }

    fn reaches_servers(&self) -> bool {
        true
    }
}

fn open(url: &str) -> Result<ConnectionPool, Error> {
    ConnectionPool::new(url, Arc::new(Variables(&[])))
}

fn with_option(url: &str, option: &str) -> String {
    format!("{url}{}{option}", if url.contains('?') { '&' } else { '?' })
}

fn in_file(sql: &str, test: impl Fn(&ConnectionPool)) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("parts.db");
    rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    test(&open(&format!("sqlite:///{}", path.display())).unwrap());
}

/// Each test has a schema of its own.
fn on_server(schema: &str, sql: &str, test: impl Fn(&ConnectionPool)) {
    let Some(url) = server_url() else { return };
    let mut owner = ::postgres::Client::connect(&url, ::postgres::NoTls).unwrap();
    let schema = format!("shardpath_{schema}_{}", std::process::id());
    owner.batch_execute(&format!("CREATE SCHEMA {schema}; SET search_path = {schema}; {sql}")).unwrap();
    test(&open(&with_option(&url, &format!("options=-csearch_path%3D{schema}"))).unwrap());
    owner.batch_execute(&format!("DROP SCHEMA {schema} CASCADE")).unwrap();
}

fn everywhere(schema: &str, test: impl Fn(&ConnectionPool)) {
    in_file(PARTS, &test);
    on_server(schema, PARTS, &test);
}

fn column(name: &str) -> ColumnName<'_> {
    ColumnName { table: "parts", name }
}

fn texts(texts: &[&str]) -> Vec<Datum> {
    texts.iter().map(|&text| Datum::Text(text.into())).collect()
}

fn int(number: i64) -> Datum {
    Datum::Int(Integer::Small(number))
}

fn refusal(url: &str) -> String {
    open(url).and_then(|database| database.contains(column("code"), &texts(&["A1"]))).unwrap_err().message
}

#[test]
fn keys_are_compared_as_the_columns_type_and_a_bad_one_spoils_no_other() {
    everywhere("keys", |database| {
        let has = |name, keys: &[Datum]| database.contains(column(name), keys).unwrap();
        assert_eq!(
            has("code", &texts(&["A1", "a1", "O'X", "' OR ''='", "A1\0", "A1"])),
            [true, false, true, false, false, true]
        );
        assert_eq!(has("bin", &texts(&["030", "ten", "", "10", "99999999999"])), [true, false, false, true, false]);
        assert_eq!(
            has("bin", &[int(20), Datum::Float(30.0), Datum::Float(30.5), Datum::Null]),
            [true, true, false, false]
        );
        assert_eq!(has("price", &texts(&["x", "1.50", "y", "2", "3"])), [false, true, false, true, false]);
        assert_eq!(has("added", &[Datum::Date(Date::constant(2024, 3, 9)), Datum::Null]), [true, true]);
        assert_eq!(has("odd \"name", &texts(&["x"])), [true]);
        assert_eq!(has("price", &[Datum::Null]), [true]);
        let found = has("bin", &(0..1024).map(int).collect::<Vec<_>>());
        assert_eq!((0..1024).filter(|&key| found[key]).collect::<Vec<_>>(), [10, 20, 30]);
    });
}

#[test]
fn an_unknown_name_is_an_error_and_never_sql() {
    everywhere("names", |database| {
        for column in [column("nope"), column("code\" FROM parts --"), ColumnName { table: "parts; --", name: "code" }]
        {
            assert!(database.select(column, &Clause::new(""), &[]).is_err());
            assert_eq!(
                database.contains(column, &texts(&["nope"])).unwrap_err(),
                database.contains(column, &texts(&["a", "b", "c"])).unwrap_err()
            );
        }
    });
}

#[test]
fn variables_are_bound() {
    everywhere("bound", |database| {
        let bins = |clause, parameters: &[Parameter]| {
            database.select(column("bin"), &Clause::new(clause), parameters).unwrap()
        };
        let one = |text: &str| Parameter::One(Datum::Text(text.into()));
        assert_eq!(bins("WHERE code = @c or bin > @n order by bin desc", &[one("O'X"), one("25")]), [int(30), int(20)]);
        assert_eq!(bins("code = @c", &[one("' OR ''='")]), []);
        assert_eq!(bins("code in @s order by bin", &[Parameter::List(texts(&["A1", "C3"]))]), [int(10), int(30)]);
        assert_eq!(bins("bin in @s", &[Parameter::List(Vec::new())]), []);
        assert_eq!(bins("bin NOT IN @s", &[Parameter::List(Vec::new())]).len(), 3);
        assert!(database.select(column("bin"), &Clause::new("1 = 1; DELETE FROM parts"), &[]).is_err());
        assert_eq!(bins("where", &[]).len(), 3);
    });
}

#[test]
fn quotes_comments_and_operators_hold_no_variables() {
    let clause = Clause::new("whereabouts = '@a''@b' and \"@c\" @> @é_1 /* @d */ and x @@y -- @e\n or z = @f");
    assert_eq!(clause.variables().collect::<Vec<_>>(), ["é_1", "f"]);
}

#[test]
fn a_columns_collation_applies() {
    in_file("CREATE TABLE parts (code text COLLATE NOCASE); INSERT INTO parts VALUES ('A1')", |database| {
        assert_eq!(database.contains(column("code"), &texts(&["a1", "b"])).unwrap(), [true, false]);
    });
}

#[test]
fn a_missing_file_is_not_created() {
    let folder = tempfile::tempdir().unwrap();
    assert!(refusal(&format!("sqlite:///{}/new.db?mode=rwc", folder.path().display())).starts_with("cannot open"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn bad_urls_are_refused_without_their_passwords() {
    for (url, reason) in [
        ("mysql+pymysql://kit:hunter2@db.invalid/parts", "`mysql` databases are not supported"),
        ("kit:hunter2@db.invalid://", "named by a URL"),
        ("sqlite://", "names no file"),
        ("postgresql://kit:x@?hunter2=@db.invalid/parts", "more than one @"),
        ("postgresql://kit:hunter2@db.invalid/parts?sslmode=sometimes", "sslmode"),
    ] {
        let message = open(url).err().unwrap().message;
        assert!(message.contains(reason) && !message.contains("hunter2"), "{message}");
    }
}

#[test]
fn a_server_without_tls_hears_nothing_if_the_url_demands_it() {
    for demand in ["sslmode=require", "sslmode=verify-full", "sslrootcert=system"] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("postgresql://kit:hunter2@{}/parts?{demand}", listener.local_addr().unwrap());
        let server = std::thread::spawn(move || {
            let (mut stream, mut heard) = (listener.accept().unwrap().0, Vec::new());
            stream.read_exact(&mut [0; 8]).unwrap();
            stream.write_all(b"N").unwrap();
            stream.read_to_end(&mut heard).map(|_| heard).unwrap()
        });
        assert!(refusal(&url).contains("does not support TLS"));
        assert_eq!(server.join().unwrap(), b"");
    }
}

#[test]
fn a_servers_values_keep_their_types() {
    on_server("types", PARTS, |database| {
        let all = |name| database.select(column(name), &Clause::new("true order by bin"), &[]).unwrap();
        assert_eq!(all("price"), [Datum::Float(1.5), int(2), Datum::Null]);
        assert_eq!(all("added")[0], Datum::Date(Date::constant(2024, 3, 9)));
        assert_eq!(all("code"), texts(&["A1", "O'X", "C3"]));
    });
}

#[test]
fn a_clause_cannot_write_to_a_server() {
    on_server("writes", &format!("{PARTS} CREATE SEQUENCE counter"), |database| {
        let select = |clause| database.select(column("bin"), &Clause::new(clause), &[]);
        assert!(select("set_config('default_transaction_read_only', 'off', false) = 'off'").is_ok());
        assert!(select("nextval('counter') > 0").unwrap_err().message.contains("read-only"));
    });
}

#[test]
fn a_stack_of_any_length_serves_after_in() {
    everywhere("long", |database| {
        let bins = |clause, values| database.select(column("bin"), &Clause::new(clause), &[Parameter::List(values)]);
        assert_eq!(bins("bin in @s order by bin", (20..100_000).map(int).collect()), Ok(vec![int(20), int(30)]));
        assert_eq!(bins("bin not in @s", (20..100_000).map(int).collect()), Ok(vec![int(10)]));
        assert_eq!(bins("bin in @s", texts(&["10", "11"])), Ok(vec![int(10)]));
        assert_eq!(bins("code in @s", texts(&["O'X", "\",A1", "\\", "NULL"])), Ok(vec![int(20)]));
        assert_eq!(bins("price in @s", vec![Datum::Float(1.5), int(7), Datum::Null]), Ok(vec![int(10)]));
    });
}

#[test]
fn parameters_have_the_types_of_their_values_where_their_places_allow() {
    let sql = "CREATE TABLE parts (bin integer, code text, weight real); INSERT INTO parts VALUES (3, '77', 0.1)";
    let test = |database: &ConnectionPool| {
        let selects = |clause, values: &[Datum]| {
            let values: Vec<Parameter> = values.iter().cloned().map(Parameter::One).collect();
            database.select(column("bin"), &Clause::new(clause), &values).unwrap() == [int(3)]
        };
        assert!(selects("@x < @y", &[int(5), int(10)]) && !selects("@x < @y", &[int(10), int(5)]));
        assert!(selects("bin > @x and bin < @y", &[Datum::Float(2.5), int(1 << 40)]));
        assert!(selects("code = @c and @x < @y", &[int(77), int(5), int(10)]));
        assert!(selects("substr(code, @n) = '7' and weight = @w", &[int(2), Datum::Float(0.1)]));
        assert_eq!(
            database.select(column("bin"), &Clause::new("code in @s"), &[Parameter::List(vec![int(77)])]),
            Ok(vec![int(3)])
        );
    };
    in_file(sql, test);
    on_server("typed", sql, test);
}

#[test]
fn a_failure_is_blamed_on_its_cause() {
    on_server("causes", PARTS, |database| {
        let ask =
            |clause| database.select(column("bin"), &Clause::new(clause), &[Parameter::One(Datum::Text("x".into()))]);
        assert_eq!(ask("bin = @v").unwrap_err().cause, Cause::Value);
        assert_eq!(ask("nothing = @v").unwrap_err().cause, Cause::Query);
        assert_eq!(ask("pg_terminate_backend(pg_backend_pid())").unwrap_err().cause, Cause::Unavailable);
    });
}

#[test]
fn a_lost_connection_is_replaced() {
    let Some(url) = server_url() else { return };
    let (database, mut owner) = (open(&url).unwrap(), ::postgres::Client::connect(&url, ::postgres::NoTls).unwrap());
    let own = || {
        database.select(ColumnName { table: "pg_stat_ssl", name: "pid" }, &Clause::new("pid = pg_backend_pid()"), &[])
    };
    for _ in 0..3 {
        let before = own().unwrap();
        owner.batch_execute(&format!("SELECT pg_terminate_backend({}, 5000)", before[0].text().unwrap())).unwrap();
        assert_ne!(own().unwrap(), before);
    }
}

#[test]
fn a_file_is_locked_from_a_selection_until_the_release() {
    in_file(PARTS, |pool| {
        let writer = rusqlite::Connection::open(pool.file().unwrap()).unwrap();
        writer.busy_timeout(std::time::Duration::ZERO).unwrap();
        let column = ColumnName { table: "parts", name: "code" };
        assert_eq!(pool.select(column, &Clause::default(), &[]).unwrap().len(), 3);
        assert!(writer.execute_batch("DELETE FROM parts").is_err());
        pool.release();
        writer.execute_batch("DELETE FROM parts").unwrap();
        assert_eq!(pool.select(column, &Clause::default(), &[]).unwrap(), []);
    });
}
