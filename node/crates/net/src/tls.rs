//! Which servers the Node trusts when it is the client of a TLS connection.

use crate::old_certificates::{Version1, has_common_name};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    SupportedProtocolVersion,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::{self, CryptoProvider},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
    sign::{CertifiedKey, SingleCertAndKey},
};
use std::sync::Arc;

/// How much of a server's certificate is checked. Whichever it is, the server must hold that certificate's key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VerifyMode {
    None,
    Issuer,
    IssuerAndName,
}

/// Authorities, and the certificates that an operator named: each an authority's, or a server's own.
#[derive(Debug)]
pub struct Trust {
    /// `None` if nothing is checked.
    authorities: Option<Arc<WebPkiServerVerifier>>,
    named: Vec<CertificateDer<'static>>,
    scrutiny: VerifyMode,
}

impl Trust {
    /// The system's authorities, and what the files hold. A fault is worded to follow "cannot be used: ".
    pub fn load(ca_files: &[String]) -> Result<Self, String> {
        let mut named = Vec::new();
        for file in ca_files {
            named.extend(read_pem(file).map_err(|fault| format!("its `ca` file cannot be read: {fault}"))?);
        }
        Self::of(system_roots(), named, VerifyMode::IssuerAndName)
    }

    /// Likewise, from the text of such a file.
    pub fn with_pem(pem: Option<&str>) -> Result<Self, String> {
        let named = pem.map(|pem| parse_pem(pem.as_bytes())).transpose();
        let named = named.map_err(|fault| format!("its `ca` file cannot be read: {fault}"))?;
        Self::of(system_roots(), named.unwrap_or_default(), VerifyMode::IssuerAndName)
    }

    /// What the file holds and nothing else or, with no file, the system's authorities.
    pub fn only(file: Option<&str>, scrutiny: VerifyMode) -> Result<Self, String> {
        match file {
            _ if scrutiny == VerifyMode::None => Ok(Self { authorities: None, named: Vec::new(), scrutiny }),
            Some(file) => {
                let named = read_pem(file).map_err(|fault| format!("{file} cannot be read: {fault}"))?;
                Self::of(RootCertStore::empty(), named, scrutiny)
            }
            None => Self::of(system_roots(), Vec::new(), scrutiny),
        }
    }

    fn of(mut roots: RootCertStore, named: Vec<CertificateDer<'static>>, scrutiny: VerifyMode) -> Result<Self, String> {
        for certificate in &named {
            roots.add(certificate.clone()).map_err(|error| format!("its `ca` file has a bad certificate: {error}"))?;
        }
        let authorities = WebPkiServerVerifier::builder_with_provider(roots.into(), provider())
            .build()
            .map_err(|_| "this system trusts no certificate, and no `ca` file names one")?;
        Ok(Self { authorities: Some(authorities), named, scrutiny })
    }

    /// For a library that takes its settings from rustls.
    pub fn into_client_config(self) -> Result<ClientConfig, String> {
        self.into_client_config_for(rustls::DEFAULT_VERSIONS)
    }

    /// Likewise, for a client that refuses TLS 1.2.
    pub fn into_tls13_client_config(self) -> Result<ClientConfig, String> {
        self.into_client_config_for(&[&rustls::version::TLS13])
    }

    fn into_client_config_for(self, versions: &[&'static SupportedProtocolVersion]) -> Result<ClientConfig, String> {
        let builder = ClientConfig::builder_with_provider(provider()).with_protocol_versions(versions);
        let builder = builder.map_err(|error| error.to_string())?;
        Ok(builder.dangerous().with_custom_certificate_verifier(Arc::new(self)).with_no_client_auth())
    }

    /// Judges the chain of a finished handshake, which has shown only that the server holds its first certificate's
    /// key.
    pub fn check(&self, host: &ServerName, chain: Vec<Vec<u8>>) -> Result<(), Error> {
        let chain: Vec<_> = chain.into_iter().map(CertificateDer::from).collect();
        let (own, intermediates) = chain.split_first().ok_or(Error::NoCertificatesPresented)?;
        self.verify_server_cert(own, intermediates, host, &[], UnixTime::now()).map(drop)
    }

    /// No public authority issues such a certificate, so it must be a named one, or be signed by one.
    fn check_version_1(
        &self,
        old: &Version1,
        own: &CertificateDer,
        host: &ServerName,
        now: UnixTime,
    ) -> Result<(), CertificateError> {
        old.require_current(now)?;
        if self.named.contains(own) {
            Ok(())
        } else if !self.named.iter().any(|authority| old.is_signed_by(authority)) {
            Err(CertificateError::UnknownIssuer)
        } else if self.scrutiny == VerifyMode::IssuerAndName && !has_common_name(own, host) {
            Err(CertificateError::NotValidForName)
        } else {
            Ok(())
        }
    }

    /// Only under an operator's own authority, and one with no limits on names, which a common name would escape.
    fn takes_common_names(&self) -> bool {
        let is_unlimited = |it| webpki::anchor_from_trusted_cert(it).is_ok_and(|it| it.name_constraints.is_none());
        !self.named.is_empty() && self.named.iter().all(is_unlimited)
    }
}

/// Makes a client show the certificate in one PEM file, whose key is in the other.
pub fn show_certificate(config: &mut ClientConfig, certificate_file: &str, key_file: &str) -> Result<(), String> {
    let chain = read_pem(certificate_file).map_err(|fault| format!("{certificate_file} cannot be read: {fault}"))?;
    let key = PrivateKeyDer::from_pem_file(key_file).map_err(|fault| format!("{key_file} cannot be read: {fault}"))?;
    let key = provider().key_provider.load_private_key(key).map_err(|fault| format!("{key_file}: {fault}"))?;
    // rustls's usual way compares the two, and cannot read a certificate of version 1 to do so.
    config.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(CertifiedKey::new(chain, key)));
    Ok(())
}

#[allow(deprecated, reason = "`ring` is the provider that the relay's library builds with")]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    crypto::ring::default_provider().into()
}

pub(crate) fn system_certificates() -> Vec<CertificateDer<'static>> {
    rustls_native_certs::load_native_certs().certs
}

fn system_roots() -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(system_certificates());
    roots
}

fn read_pem(file: &str) -> Result<Vec<CertificateDer<'static>>, Box<dyn std::error::Error>> {
    parse_pem(&std::fs::read(file)?)
}

fn parse_pem(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, Box<dyn std::error::Error>> {
    let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pem);
    let certificates = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>()?;
    if certificates.is_empty() { Err("it holds no PEM certificate".into()) } else { Ok(certificates) }
}

/// What may be wrong with a certificate that was named itself. `webpki` finds each of these only after the dates
/// passed.
fn is_allowed_when_pinned(fault: &CertificateError) -> bool {
    match fault {
        CertificateError::UnknownIssuer => true,
        // `openssl req -x509` writes no `subjectAltName` unless asked to.
        CertificateError::NotValidForNameContext { presented, .. } => presented.is_empty(),
        _ => has_authority_flag(fault),
    }
}

/// As `openssl req -x509` marks a server's own certificate.
fn has_authority_flag(fault: &CertificateError) -> bool {
    matches!(fault, CertificateError::Other(other) if other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity))
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        host: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(authorities) = &self.authorities else { return Ok(ServerCertVerified::assertion()) };
        if let Some(old) = Version1::read(own) {
            return Ok(self.check_version_1(&old, own, host, now).map(|()| ServerCertVerified::assertion())?);
        }
        // The name is checked after all else has passed.
        let chain = authorities.verify_server_cert(own, intermediates, host, ocsp, now).map(drop);
        for verdict in [chain, verify_server_name(&ParsedCertificate::try_from(own)?, host)] {
            match verdict {
                Err(Error::InvalidCertificate(fault)) if self.named.contains(own) && is_allowed_when_pinned(&fault) => {
                }
                Err(Error::InvalidCertificate(CertificateError::NotValidForNameContext { .. }))
                    if self.scrutiny == VerifyMode::Issuer => {}
                Err(Error::InvalidCertificate(CertificateError::NotValidForNameContext { presented, .. }))
                    if presented.is_empty() && self.takes_common_names() && has_common_name(own, host) => {}
                // To whoever connects, this is a server's own certificate that has not been named.
                Err(Error::InvalidCertificate(fault)) if has_authority_flag(&fault) => {
                    return Err(CertificateError::UnknownIssuer.into());
                }
                verdict => verdict?,
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if let Some(old) = Version1::read(certificate) {
            return old.verify_tls12_signature(message, signature);
        }
        crypto::verify_tls12_signature(message, certificate, signature, &provider().signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &provider().signature_verification_algorithms;
        match Version1::read(certificate) {
            Some(old) => crypto::verify_tls13_signature_with_raw_key(message, &old.key()?, signature, algorithms),
            None => crypto::verify_tls13_signature(message, certificate, signature, algorithms),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        provider().signature_verification_algorithms.supported_schemes()
    }
}
