//! Standard Webhooks' signatures, for what the Node sends and for what it is sent.

use base64::{Engine, engine::general_purpose::STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

/// `None` if the secret is no key in base 64.
fn mac(secret: &str, id: &str, time: &str, body: &[u8]) -> Option<Hmac<Sha256>> {
    let key = STANDARD.decode(secret.strip_prefix("whsec_").unwrap_or(secret)).ok().filter(|key| !key.is_empty())?;
    let mut mac = Hmac::<Sha256>::new_from_slice(&key).ok()?;
    mac.update(format!("{id}.{time}.").as_bytes());
    mac.update(body);
    Some(mac)
}

pub(crate) fn sign(secret: &str, id: &str, time: &str, body: &[u8]) -> Option<String> {
    Some(format!("v1,{}", STANDARD.encode(mac(secret, id, time, body)?.finalize().into_bytes())))
}

/// A service that is changing its key gives several, of which one must be right.
pub(crate) fn is_signed(secret: &str, id: &str, time: &str, body: &[u8], signatures: &str) -> bool {
    let Some(mac) = mac(secret, id, time, body) else { return false };
    let mut given = signatures.split(' ').filter_map(|signature| STANDARD.decode(signature.strip_prefix("v1,")?).ok());
    given.any(|signature| mac.clone().verify_slice(&signature).is_ok())
}
