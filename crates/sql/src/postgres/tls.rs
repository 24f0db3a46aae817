//! What `sslmode` and the certificates' files mean.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::der::oid::db::{rfc4519::COMMON_NAME, rfc5280::ID_CE_SUBJECT_ALT_NAME};

use super::settings::{PgSettings, invalid};
use crate::Error;

/// The values of `sslmode`, from the laxest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

impl Mode {
    pub(super) fn of(settings: &PgSettings) -> Result<Self, Error> {
        Ok(match (settings.get("sslmode"), settings.get("sslrootcert") == Some("system")) {
            (Some("verify-full"), _) | (None, true) => Self::VerifyFull,
            // Anyone can get a certificate from a public authority, so only its name proves anything.
            (Some(_), true) => {
                return Err(Error::unavailable("PostgreSQL: sslrootcert=system needs sslmode=verify-full"));
            }
            (Some("disable"), _) => Self::Disable,
            (Some("allow"), _) => Self::Allow,
            (Some("prefer") | None, _) => Self::Prefer,
            (Some("require"), _) => Self::Require,
            (Some("verify-ca"), _) => Self::VerifyCa,
            (Some(_), _) => return Err(invalid("sslmode")),
        })
    }

    /// How to connect, and how to try again if the server turns that down.
    pub(super) fn attempts(self) -> (SslMode, Option<SslMode>) {
        match self {
            Self::Disable => (SslMode::Disable, None),
            Self::Allow => (SslMode::Disable, Some(SslMode::Require)),
            Self::Prefer => (SslMode::Prefer, Some(SslMode::Disable)),
            Self::Require | Self::VerifyCa | Self::VerifyFull => (SslMode::Require, None),
        }
    }
}

/// A connection in this mode reads no file if it never encrypts.
pub(super) fn connector(settings: &PgSettings, mode: Mode) -> Result<MakeRustlsConnect, Error> {
    let file = |keyword| settings.file(keyword).filter(|_| mode > Mode::Disable);
    #[allow(deprecated, reason = "it lacks post-quantum key exchange, but the other provider is a large C build")]
    let provider = rustls::crypto::ring::default_provider();
    let verifier = CertificateVerifier {
        trusted: trusted(file("sslrootcert"), mode)?,
        checks_name: mode == Mode::VerifyFull,
        binds_channel: settings.get("channel_binding") == Some("require"),
        algorithms: provider.signature_verification_algorithms,
    };
    let versions = match settings.get("ssl_min_protocol_version") {
        Some(least) if least.eq_ignore_ascii_case("TLSv1.3") => &[&rustls::version::TLS13],
        _ => rustls::DEFAULT_VERSIONS,
    };
    let config = ClientConfig::builder_with_provider(provider.into()).with_protocol_versions(versions);
    let config =
        config.expect("ring has both versions").dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match file("sslcert").filter(|own| own.exists()) {
        Some(own) => {
            let key = file("sslkey").ok_or_else(|| unreadable(own, "it has no sslkey"))?;
            let key = PrivateKeyDer::from_pem_file(key).map_err(|cause| unreadable(key, cause))?;
            config.with_client_auth_cert(certificates(own)?, key).map_err(|cause| unreadable(own, cause))?
        }
        None => config.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok(MakeRustlsConnect::new(config))
}

/// The certificates that the server's is checked against. A file of them that is there counts in every mode.
fn trusted(file: Option<&Path>, mode: Mode) -> Result<Option<Vec<CertificateDer<'static>>>, Error> {
    match (file, mode) {
        (Some(file), _) if mode >= Mode::VerifyCa || file.exists() => certificates(file).map(Some),
        (None, Mode::VerifyFull) => Ok(Some(rustls_native_certs::load_native_certs().certs)),
        (None, Mode::VerifyCa) => {
            Err(Error::unavailable("PostgreSQL: sslmode=verify-ca needs a root certificate: set sslrootcert"))
        }
        _ => Ok(None),
    }
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, Error> {
    CertificateDer::pem_file_iter(file).and_then(Iterator::collect).map_err(|cause| unreadable(file, cause))
}

fn unreadable(file: &Path, cause: impl Display) -> Error {
    Error::unavailable(format!("PostgreSQL: cannot use the certificate or key in {}: {cause}", file.display()))
}

/// libpq takes the subject's common name where there are no alternative names. The web no longer does.
fn has_only_common_name(certificate: &CertificateDer, host: &str) -> bool {
    let Ok(Certificate { tbs_certificate: own, .. }) = Certificate::from_der(certificate) else { return false };
    let common = own.subject.0.iter().flat_map(|part| part.0.iter()).find(|part| part.oid == COMMON_NAME);
    own.extensions.iter().flatten().all(|extension| extension.extn_id != ID_CE_SUBJECT_ALT_NAME)
        && common.is_some_and(|name| name.value.value().eq_ignore_ascii_case(host.as_bytes()))
}

#[derive(Debug)]
struct CertificateVerifier {
    /// None if any server will do.
    trusted: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    /// Whether the login rests on the server having the key of its certificate.
    binds_channel: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

type Checked<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for CertificateVerifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Checked<ServerCertVerified> {
        let Some(trusted) = &self.trusted else { return Ok(ServerCertVerified::assertion()) };
        let (parsed, mut roots) = (ParsedCertificate::try_from(own)?, RootCertStore::empty());
        roots.add_parsable_certificates(trusted.iter().cloned());
        match verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, self.algorithms.all) {
            // OpenSSL marks a self-signed certificate as an authority's, which the web's rules forbid a server.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_))) if trusted.contains(own) => {}
            checked => checked?,
        }
        if self.checks_name && !has_only_common_name(own, &name.to_str()) {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        self.unless_any_will_do(|| verify_tls12_signature(message, own, signature, &self.algorithms))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        self.unless_any_will_do(|| verify_tls13_signature(message, own, signature, &self.algorithms))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

impl CertificateVerifier {
    /// A certificate of version 1, as PostgreSQL's manual has them made, cannot be parsed. Where nothing vouches for
    /// the certificate, its signature adds nothing.
    fn unless_any_will_do(
        &self,
        check: impl FnOnce() -> Checked<HandshakeSignatureValid>,
    ) -> Checked<HandshakeSignatureValid> {
        if self.trusted.is_some() || self.binds_channel { check() } else { Ok(HandshakeSignatureValid::assertion()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `.ci/postgres` makes `stranger.crt` as PostgreSQL's manual has a self-signed certificate made.
    #[test]
    fn a_self_signed_certificate_vouches_for_itself_and_its_common_name() {
        let Ok(authority) = std::env::var("SHARDPATH_TEST_POSTGRES_CA") else { return };
        let read = |name| certificates(&Path::new(&authority).with_file_name(name)).unwrap();
        let passes = |own, root, host| {
            #[allow(deprecated, reason = "it is the provider that connections use")]
            let algorithms = rustls::crypto::ring::default_provider().signature_verification_algorithms;
            let verifier =
                CertificateVerifier { trusted: Some(read(root)), checks_name: true, binds_channel: false, algorithms };
            let host = ServerName::try_from(host).unwrap();
            verifier.verify_server_cert(&read(own)[0], &[], &host, &[], UnixTime::now()).is_ok()
        };
        assert!(passes("stranger.crt", "stranger.crt", "stranger"));
        assert!(!passes("stranger.crt", "stranger.crt", "other"));
        assert!(!passes("stranger.crt", "authority.crt", "stranger"));
        assert!(!passes("server.crt", "authority.crt", "server"), "it has alternative names");
    }
}
