//! Reaches one of the servers that the settings name.

use std::error::Error as _;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;
use tokio_postgres::config::{LoadBalanceHosts, SslMode};
use tokio_postgres::{Client, Config};

use super::settings::{PgSettings, invalid};
use super::tls::{self, Mode};
use crate::{Access, Error};

/// libpq would wait for ever, which an unattended run must not.
const CONNECT_TIMEOUT: i64 = 10;
/// How long a connection may take to say goodbye.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(200);
const PORT: u16 = 5432;
/// Where packages and PostgreSQL's own build put the socket.
const LOCAL_HOSTS: &[&str] = if cfg!(unix) { &["/var/run/postgresql", "/tmp"] } else { &["localhost"] };

/// The settings that the driver reads as libpq does.
const PASSED_ON: &[&str] = &[
    "user",
    "dbname",
    "options",
    "application_name",
    "sslnegotiation",
    "channel_binding",
    "target_session_attrs",
    "load_balance_hosts",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
    "keepalives_count",
    "keepalives_retries",
    "tcp_user_timeout",
];

/// Runs a client's requests on the calling thread. The driver's own blocking client has no deadline for a login.
pub(super) struct Driver {
    runtime: Option<Runtime>,
    traffic: Option<JoinHandle<Result<(), tokio_postgres::Error>>>,
}

impl Driver {
    pub(super) fn wait<T>(&self, request: impl Future<Output = T>) -> T {
        self.runtime.as_ref().expect("it is there until the drop").block_on(request)
    }

    fn wait_at_most<T>(&self, limit: Duration, request: impl Future<Output = T>) -> Option<T> {
        self.wait(async { tokio::time::timeout(limit, request).await.ok() })
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.traffic.take().and_then(|traffic| self.wait_at_most(CLOSE_TIMEOUT, traffic));
        // A plain drop would wait for a look-up of a name that has timed out.
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

/// Tries the servers in turn. Each has the whole of `connect_timeout`, from the look-up of its name to the login.
pub(super) fn connect(settings: &PgSettings, access: &dyn Access) -> Result<(Client, Driver), Error> {
    let seconds = settings.get("connect_timeout").map_or(Ok(CONNECT_TIMEOUT), |seconds| seconds.trim().parse());
    let seconds = seconds.map_err(|_| invalid("connect_timeout"))?;
    let limit = if seconds > 0 { Duration::from_secs(seconds.cast_unsigned()) } else { Duration::MAX };
    let mode = Mode::of(settings)?;
    let runtime = Builder::new_current_thread().enable_all().build().map_err(Error::unavailable)?;
    let (mut driver, mut failures) = (Driver { runtime: Some(runtime), traffic: None }, Vec::new());
    for (name, mut config) in servers(settings)? {
        let is_socket = name.starts_with('/');
        if let Some(Err(refusal)) = is_socket.then(|| access.locate(name.as_ref())) {
            failures.push(format!("{name}: {refusal}"));
            continue;
        }
        // A socket is never encrypted.
        let mode = if is_socket { Mode::Disable } else { mode };
        let (tls, (first, second)) = (tls::connector(settings, mode)?, mode.attempts());
        let login = async {
            let mut attempt = async |mode: SslMode| config.ssl_mode(mode).connect(tls.clone()).await;
            let (client, traffic) = match (attempt(first).await, second) {
                (Err(error), Some(second)) if is_turned_down(&error) => attempt(second).await.map_err(|_| error)?,
                (connected, _) => connected?,
            };
            Ok((client, tokio::spawn(traffic)))
        };
        match driver.wait_at_most(limit, login) {
            Some(Ok((client, traffic))) => {
                driver.traffic = Some(traffic);
                return Ok((client, driver));
            }
            Some(Err(error)) => failures.push(format!("{name}: {}", super::describe(&error))),
            None => failures.push(format!("{name}: timed out after {seconds} s, which connect_timeout sets")),
        }
    }
    Err(Error::unavailable(format!("PostgreSQL: cannot connect to {}", failures.join("; nor to "))))
}

/// Whether the server was reached, and either the handshake or the login failed.
fn is_turned_down(error: &tokio_postgres::Error) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<std::io::Error>()?.get_ref());
    cause.is_some_and(|cause| cause.is::<rustls::Error>()) || error.code().is_some_and(|it| it.code().starts_with("28"))
}

/// Each server's name for messages, and all that the driver needs to reach it.
fn servers(settings: &PgSettings) -> Result<Vec<(String, Config)>, Error> {
    let list = |keyword| settings.get(keyword).map_or_else(Vec::new, |list| list.split(',').collect());
    let (hosts, addresses, ports): (Vec<&str>, _, _) = (list("host"), list("hostaddr"), list("port"));
    let count = hosts.len().max(addresses.len()).max(1);
    if ![0, 1, count].contains(&ports.len()) || [&hosts, &addresses].iter().any(|it| ![0, count].contains(&it.len())) {
        return Err(Error::unavailable("PostgreSQL: the lists of hosts, addresses and ports differ in length"));
    }
    let (common, mut servers) = (common_config(settings)?, Vec::new());
    for place in 0..count {
        let [host, address, port] = [&hosts, &addresses, &ports]
            .map(|list| list.get(place).or(list.first()).copied().filter(|it| !it.is_empty()));
        let port = port.map_or(Ok(PORT), str::parse).map_err(|_| invalid("port"))?;
        for &host in host.or(address).as_ref().map_or(LOCAL_HOSTS, std::slice::from_ref) {
            let mut config = common.clone();
            config.host(host).port(port);
            if let Some(address) = address {
                config.hostaddr(address.parse().map_err(|_| invalid("hostaddr"))?);
            }
            if let Some(password) =
                settings.password(if LOCAL_HOSTS.contains(&host) { "localhost" } else { host }, port)
            {
                config.password(password);
            }
            servers.push((format!("{}:{port}", address.unwrap_or(host)), config));
        }
    }
    if common.get_load_balance_hosts() == LoadBalanceHosts::Random {
        fastrand::shuffle(&mut servers);
    }
    Ok(servers)
}

fn common_config(settings: &PgSettings) -> Result<Config, Error> {
    let pairs = PASSED_ON.iter().filter_map(|keyword| {
        let value = settings.get(keyword)?.replace('\\', r"\\").replace('\'', r"\'");
        Some(format!("{}='{value}' ", keyword.replace("_count", "_retries")))
    });
    pairs.collect::<String>().parse().map_err(Error::from)
}
