//! Mail addresses, as the Node compares and accepts them.

use budgets::EMAIL_MAX_ADDRESS_BYTES;
use butler_ast::wording::quote;
use idna::AsciiDenyList;
use mailda_base::error::{Result, invalid};
use std::borrow::Cow;

/// Without the brackets that an envelope may have put round it.
pub fn bare(address: &str) -> &str {
    address.trim().trim_start_matches('<').trim_end_matches('>')
}

/// The spelling under which an address is stored and compared.
pub fn fold(address: &str) -> String {
    address.trim().to_lowercase()
}

/// The address with its domain in punycode, which needs no SMTPUTF8. The local part stays as it is, and so does a
/// domain that is ASCII already or that IDNA refuses.
pub fn with_ascii_domain(address: &str) -> String {
    match address.rsplit_once('@') {
        Some((local, domain)) => format!("{local}@{}", ascii_domain(domain)),
        None => address.into(),
    }
}

/// Whether two spellings name one address, whatever their case and whether or not their domain is in punycode.
pub fn is_same(one: &str, other: &str) -> bool {
    with_ascii_domain(&fold(one)) == with_ascii_domain(&fold(other))
}

/// How an address may have been stored: as it is given, with its domain in punycode, or with it in Unicode.
pub fn spellings(address: &str) -> [String; 3] {
    let given = fold(address);
    if given.is_ascii() && !given.contains("xn--") {
        return [given.clone(), given.clone(), given];
    }
    let ascii = with_ascii_domain(&given);
    let unicode = match (ascii.rsplit_once('@'), idna::domain_to_unicode(domain(&ascii))) {
        (Some((local, _)), (domain, Ok(()))) => format!("{local}@{domain}"),
        _ => given.clone(),
    };
    [given, ascii, unicode]
}

pub fn ascii_domain(domain: &str) -> Cow<'_, str> {
    if domain.is_ascii() {
        return domain.into();
    }
    // The list keeps out what a full-width `＠` or `＞` would otherwise be mapped to.
    idna::domain_to_ascii_cow(domain.as_bytes(), AsciiDenyList::STD3).unwrap_or(domain.into())
}

pub fn domain(address: &str) -> &str {
    address.rsplit_once('@').map_or("", |(_, domain)| domain)
}

pub fn local_part(address: &str) -> &str {
    address.rsplit_once('@').map_or(address, |(local, _)| local)
}

/// `help+orders@example.com` without `+orders`.
pub fn untagged(address: &str) -> String {
    let local = local_part(address);
    format!("{}@{}", local.split('+').next().unwrap_or(local), domain(address))
}

/// Accepts only a bare address, which is safe to write as it is into a header or an SMTP command.
pub fn require(address: &str) -> Result<&str> {
    let is_safe = |part: &str| {
        !part.is_empty() && !part.chars().any(|c| c.is_control() || c.is_whitespace() || "<>()[],;:\\\"@".contains(c))
    };
    let address = address.trim();
    if address.len() <= EMAIL_MAX_ADDRESS_BYTES.size() && is_safe(local_part(address)) && is_safe(domain(address)) {
        return Ok(address);
    }
    Err(invalid(
        "E_BAD_ADDRESS",
        format!("{} is not a mail address", quote(address)),
        "Anything more than one bare address could add a recipient or a header.",
        "Write it as `name@example.com`, with no display name, quotes or spaces.",
    ))
}
