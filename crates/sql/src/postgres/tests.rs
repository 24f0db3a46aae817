//! Connections, in an environment of the test's own. Each names a host on loopback.

use std::fs;
use std::net::TcpListener;
use std::time::{Duration, Instant};

use super::*;
use crate::tests::{Variables, server_url};

/// Logs in with what follows the `://` of a URL.
fn is_encrypted(rest: &str, variables: &[(&str, &str)]) -> Result<bool, String> {
    let (column, own) = (ColumnName { table: "pg_stat_ssl", name: "ssl" }, Clause::new("pid = pg_backend_pid()"));
    let found =
        settings(rest).and_then(|settings| connect(&settings, &Variables(variables))?.select(column, &own, &[]));
    found.map(|found| found == [Datum::Bool(true)]).map_err(|error| error.to_string())
}

fn server() -> Option<String> {
    Some(server_url()?.split_once("://")?.1.to_owned())
}

/// `SHARDPATH_TEST_POSTGRES_CA` names the certificate that signed the server's, and `stranger.crt` lies beside it.
#[test]
fn each_sslmode_means_what_it_does_in_libpq() {
    let (Some(server), Ok(authority)) = (server(), std::env::var("SHARDPATH_TEST_POSTGRES_CA")) else { return };
    let stranger = authority.replace("authority.crt", "stranger.crt");
    let (own_name, other_name) = (server.clone(), format!("{server}?host=db.invalid&hostaddr=127.0.0.1"));
    for (mode, root, server, encrypts) in [
        ("disable", "", &own_name, Some(false)),
        ("allow", "", &own_name, Some(false)),
        ("", "", &own_name, Some(true)),
        ("prefer", &stranger, &own_name, Some(false)),
        ("require", "", &other_name, Some(true)),
        ("require", &stranger, &own_name, None),
        ("verify-ca", "", &own_name, None),
        ("verify-ca", &stranger, &own_name, None),
        ("verify-ca", &authority, &other_name, Some(true)),
        ("verify-full", &authority, &other_name, None),
        ("verify-full", &authority, &own_name, Some(true)),
        ("", "system", &own_name, None),
    ] {
        let found = is_encrypted(server, &[("PGSSLMODE", mode), ("PGSSLROOTCERT", root)]);
        assert!(found.as_ref().err().is_none_or(|message| message.contains("certificate")), "{found:?}");
        assert_eq!(found.ok(), encrypts, "{mode} {root}");
    }
    assert_eq!(is_encrypted(&format!("{server}?sslmode=disable"), &[("PGSSLMODE", "require")]), Ok(false));
}

#[cfg(unix)]
#[test]
fn a_login_may_come_from_variables_and_files() {
    use std::os::unix::fs::PermissionsExt;

    let Some(server) = server() else { return };
    let (known, home) = (PgSettings::of_url(&server).unwrap(), tempfile::tempdir().unwrap());
    let [user, password, port] = ["user", "password", "port"].map(|keyword| known.get(keyword).unwrap());
    let place =
        [("PGPORT", port), ("PGUSER", user), ("PGDATABASE", "postgres"), ("HOME", home.path().to_str().unwrap())];
    let log_in = |more: &[_]| is_encrypted("127.0.0.1", &[&place, more].concat());
    assert_eq!(log_in(&[("PGPASSWORD", password)]), Ok(true));
    assert!(
        log_in(&[("PGPASSWORD", "hunter2")]).is_err_and(|it| it.contains("authentication") && !it.contains("hunter2"))
    );

    let file = home.path().join(".pgpass");
    fs::write(&file, format!("*:1:*:*:wrong\n127.0.0.1:{port}:*:{user}:{password}\n")).unwrap();
    for (mode, is_used) in [(0o600, true), (0o644, false)] {
        fs::set_permissions(&file, PermissionsExt::from_mode(mode)).unwrap();
        assert_eq!(log_in(&[]).is_ok(), is_used);
    }
    let services = format!("[other]\nport=1\n[parts]\npassword={password}\nsslmode=disable\n");
    fs::write(home.path().join(".pg_service.conf"), services).unwrap();
    assert_eq!(log_in(&[("PGSERVICE", "parts"), ("PGSSLMODE", "require")]), Ok(false));
}

#[test]
fn the_url_comes_before_the_environment() {
    let variables = [("PGHOST", "b.invalid"), ("PGUSER", "ann"), ("PGPORT", "7")];
    let read = |rest| {
        let settings = PgSettings::of_url(rest).unwrap().completed(&Variables(&variables)).unwrap();
        ["user", "password", "host", "port", "dbname"].map(|keyword| settings.get(keyword).unwrap_or("-")).join(" ")
    };
    assert_eq!(read(""), "ann - b.invalid 7 ann");
    assert_eq!(read("kit:a%40%2F@[::1]:5,a.invalid/x%20y"), "kit a@/ ::1,a.invalid 5, x y");
    assert_eq!(read("[::1]/parts?user=kit@work"), "kit@work - ::1 7 parts");
}

#[test]
fn a_silent_server_times_out_and_a_safeguard_that_is_lacking_refuses() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (server, start) = (listener.local_addr().unwrap().to_string(), Instant::now());
    assert!(is_encrypted(&server, &[("PGCONNECT_TIMEOUT", "1")]).unwrap_err().contains("timed out after 1 s"));
    assert!(start.elapsed() < Duration::from_secs(8));
    assert!(is_encrypted(&server, &[("PGREQUIREAUTH", "scram-sha-256")]).unwrap_err().contains("require_auth"));
}
