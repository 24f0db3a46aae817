//! The settings of a connection, from where libpq takes them: the URL, a service's file, and the environment.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::{Access, Error};

/// The keywords that are understood, each with the variable that sets it, if one does.
const KEYWORDS: &[(&str, &str)] = &[
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("service", "PGSERVICE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("gssencmode", "PGGSSENCMODE"),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("client_encoding", ""),
    ("keepalives", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("keepalives_count", ""),
    ("keepalives_retries", ""),
    ("tcp_user_timeout", ""),
];

/// Safeguards that the driver lacks. To connect without one that is asked for would be worse than to refuse.
const UNSUPPORTED: [&str; 4] = ["require_auth", "requirepeer", "sslcrl", "sslcrldir"];

/// The keywords that name files, each with the file in the home folder that serves otherwise, if it is there.
const FILES: [(&str, &str); 4] = [
    ("passfile", ".pgpass"),
    ("sslrootcert", ".postgresql/root.crt"),
    ("sslcert", ".postgresql/postgresql.crt"),
    ("sslkey", ".postgresql/postgresql.key"),
];

#[derive(Clone, Default)]
pub(crate) struct PgSettings {
    values: BTreeMap<&'static str, String>,
    files: BTreeMap<&'static str, PathBuf>,
}

impl PgSettings {
    /// Reads what follows the `://` of a URL.
    pub(crate) fn of_url(rest: &str) -> Result<Self, Error> {
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, name) = place.split_once('/').unwrap_or((place, ""));
        // Parts of a password would be taken for a host or a setting, and be quoted in an error.
        if rest.matches('@').count() > 1 {
            return Err(Error::unavailable("the URL has more than one @: in a user's name or a password, write %40"));
        } else if rest.contains('@') && !authority.contains('@') && has_password(authority) {
            return Err(Error::unavailable("the URL has a / or a ? before its @: in a password, write %2F and %3F"));
        }
        let (login, servers) = authority.split_once('@').unwrap_or(("", authority));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (hosts, ports): (Vec<&str>, Vec<&str>) = (servers.split(','))
            .map(|server| server.rsplit_once(':').filter(|_| !server.ends_with(']')).unwrap_or((server, "")))
            .map(|(host, port)| (host.trim_matches(['[', ']']), port))
            .unzip();
        let (hosts, ports) = (hosts.join(","), ports.join(","));
        let parts = [("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", name)];
        let options = query.split('&').filter(|option| !option.is_empty());
        let options = options.map(|option| option.split_once('=').unwrap_or((option, "")));
        let mut settings = Self::default();
        for (keyword, value) in parts.into_iter().filter(|(_, value)| !value.is_empty()).chain(options) {
            let value = percent_decode_str(value).decode_utf8().map_err(|_| invalid(keyword))?;
            let (keyword, value) =
                if (keyword, &*value) == ("ssl", "true") { ("sslmode", "require") } else { (keyword, &*value) };
            settings.values.insert(known(keyword)?, value.to_owned());
        }
        Ok(settings)
    }

    /// Adds what the service and the environment say of all that is not set yet.
    pub(crate) fn completed(mut self, access: &dyn Access) -> Result<Self, Error> {
        if let Some(service) = self.get("service").map(str::to_owned).or_else(|| access.variable("PGSERVICE")) {
            self.add_service(&service, access)?;
        }
        for (keyword, variable) in KEYWORDS.iter().copied().filter(|(_, variable)| !variable.is_empty()) {
            access.variable(variable).into_iter().for_each(|value| self.or(keyword, value));
        }
        if access.variable("PGREQUIRESSL").is_some_and(|value| value.starts_with('1')) {
            self.or("sslmode", "require".into());
        }
        whoami::username().into_iter().for_each(|name| self.or("user", name));
        self.or("dbname", self.get("user").unwrap_or_default().to_owned());
        self.locate_files(access)?;
        let lacking = UNSUPPORTED.into_iter().find(|keyword| self.get(keyword).is_some());
        match lacking.or((self.get("gssencmode") == Some("require")).then_some("gssencmode=require")) {
            Some(lacking) => Err(Error::unavailable(format!("PostgreSQL: the setting `{lacking}` is not supported"))),
            None => Ok(self),
        }
    }

    fn add_service(&mut self, service: &str, access: &dyn Access) -> Result<(), Error> {
        let own = access.variable("PGSERVICEFILE").map(PathBuf::from).or_else(|| in_home(".pg_service.conf", access));
        let shared = access.variable("PGSYSCONFDIR").map(|folder| PathBuf::from(folder).join("pg_service.conf"));
        let heading = format!("[{service}]");
        for text in
            own.into_iter().chain(shared).filter_map(|file| access.locate(&file).and_then(fs::read_to_string).ok())
        {
            let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
            if lines.any(|line| line == heading) {
                let mut entries =
                    lines.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
                return entries.try_for_each(|(keyword, value)| known(keyword).map(|it| self.or(it, value.into())));
            }
        }
        Err(Error::unavailable(format!("PostgreSQL: no service file defines the service `{service}`")))
    }

    fn or(&mut self, keyword: &'static str, value: String) {
        self.values.entry(keyword).or_insert(value);
    }

    pub(super) fn get(&self, keyword: &str) -> Option<&str> {
        self.values.get(keyword).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Where the file of one of the keywords in [`FILES`] is.
    pub(super) fn file(&self, keyword: &str) -> Option<&Path> {
        self.files.get(keyword).map(PathBuf::as_path)
    }

    fn locate_files(&mut self, access: &dyn Access) -> Result<(), Error> {
        for (keyword, usual) in FILES {
            let refused =
                |cause| Error::unavailable(format!("PostgreSQL: cannot use the file of `{keyword}`: {cause}"));
            let file = match self.get(keyword) {
                Some("system") if keyword == "sslrootcert" => None,
                Some(named) => Some(access.locate(named.as_ref()).map_err(refused)?),
                None => in_home(usual, access).and_then(|file| access.locate(&file).ok()).filter(|file| file.exists()),
            };
            self.files.extend(file.map(|file| (keyword, file)));
        }
        Ok(())
    }

    /// The password that is set, or else that of the first line of the password file that fits.
    pub(super) fn password(&self, host: &str, port: u16) -> Option<String> {
        self.get("password").map(str::to_owned).or_else(|| {
            let file = self.file("passfile")?;
            #[cfg(unix)]
            if std::os::unix::fs::MetadataExt::mode(&file.metadata().ok()?) & 0o077 != 0 {
                return None;
            }
            let wanted = [host, &port.to_string(), self.get("dbname")?, self.get("user")?];
            let fits =
                |fields: &Vec<String>| wanted.iter().zip(fields).all(|(own, field)| field == "*" || field == own);
            fs::read_to_string(file).ok()?.lines().map(fields).filter(fits).find_map(|fields| fields.into_iter().nth(4))
        })
    }
}

fn in_home(name: &str, access: &dyn Access) -> Option<PathBuf> {
    Some(Path::new(&access.variable("HOME")?).join(name))
}

/// Whether what stands where a host should is rather a user's name and the start of a password.
fn has_password(authority: &str) -> bool {
    let is_port = |(_, port): (&str, &str)| port.parse::<u16>().is_ok();
    !authority.ends_with(']') && !authority.rsplit_once(':').is_none_or(is_port)
}

/// A line of the password file, split at the colons that have no backslash.
fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut characters) = (Vec::new(), String::new(), line.chars());
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            other => field.push(other),
        }
    }
    fields.push(field);
    fields
}

fn known(keyword: &str) -> Result<&'static str, Error> {
    let known = KEYWORDS.iter().copied().map(|(known, _)| known).find(|&known| known == keyword);
    known.ok_or_else(|| Error::unavailable(format!("PostgreSQL: the setting `{keyword}` is not known")))
}

pub(super) fn invalid(keyword: &str) -> Error {
    Error::unavailable(format!("PostgreSQL: the value of `{keyword}` is not valid"))
}
