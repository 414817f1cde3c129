//! Which servers the Node trusts when it is the client of a TLS connection.

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::CryptoProvider,
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use std::sync::Arc;

/// The system's authorities, and the certificates that an operator named: each an authority's, or a server's own.
#[derive(Debug)]
pub(crate) struct Trust {
    authorities: Arc<WebPkiServerVerifier>,
    named: Vec<CertificateDer<'static>>,
}

impl Trust {
    /// A fault is worded to follow "cannot be used: ".
    pub(crate) fn load(ca_files: &[String]) -> Result<Self, String> {
        let mut named = Vec::new();
        for file in ca_files {
            named.extend(read_pem(file).map_err(|fault| format!("its `ca` file cannot be read: {fault}"))?);
        }
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        for certificate in &named {
            roots.add(certificate.clone()).map_err(|error| format!("its `ca` file has a bad certificate: {error}"))?;
        }
        let authorities = WebPkiServerVerifier::builder_with_provider(roots.into(), provider())
            .build()
            .map_err(|_| "this system trusts no certificate, and no `ca` file names one")?;
        Ok(Self { authorities, named })
    }

    /// For a library that takes its settings from rustls.
    #[allow(dead_code, reason = "the relay's library takes none, and calls `check`")]
    pub(crate) fn into_client_config(self) -> Result<ClientConfig, Error> {
        let builder = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
        Ok(builder.dangerous().with_custom_certificate_verifier(Arc::new(self)).with_no_client_auth())
    }

    /// Judges the chain of a finished handshake, which has shown only that the server holds its first certificate's key.
    pub(crate) fn check(&self, host: &ServerName, chain: Vec<Vec<u8>>) -> Result<(), Error> {
        let chain: Vec<_> = chain.into_iter().map(CertificateDer::from).collect();
        let (own, intermediates) = chain.split_first().ok_or(Error::NoCertificatesPresented)?;
        self.verify_server_cert(own, intermediates, host, &[], UnixTime::now()).map(drop)
    }
}

#[allow(deprecated, reason = "`ring` is the provider that the relay's library builds with")]
fn provider() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

fn read_pem(file: &str) -> Result<Vec<CertificateDer<'static>>, Box<dyn std::error::Error>> {
    let pem = std::fs::read(file)?;
    let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&pem);
    let certificates = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>()?;
    if certificates.is_empty() { Err("it holds no PEM certificate".into()) } else { Ok(certificates) }
}

/// What may be wrong with a certificate that was named itself. `webpki` finds each of these only after the dates passed.
fn is_excused_by_naming(fault: &CertificateError) -> bool {
    match fault {
        CertificateError::UnknownIssuer => true,
        // `openssl req -x509` marks a server's certificate as an authority's.
        CertificateError::Other(other) => other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity),
        // It also writes no `subjectAltName` unless asked to.
        CertificateError::NotValidForNameContext { presented, .. } => presented.is_empty(),
        _ => false,
    }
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
        let chain = self.authorities.verify_server_cert(own, intermediates, host, ocsp, now);
        if !self.named.contains(own) {
            return chain;
        }
        for verdict in [chain.map(drop), verify_server_name(&ParsedCertificate::try_from(own)?, host)] {
            match verdict {
                Err(Error::InvalidCertificate(fault)) if is_excused_by_naming(&fault) => {}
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
        self.authorities.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.authorities.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.authorities.supported_verify_schemes()
    }
}
