//! What may be said of a customer or a company, and how each part is spelt when it is stored.

use budgets::{CUSTOMER_MAX_NAME_CHARS, LABEL_MAX_CHARS};
use butler_ast::wording::quote;
use mailda_base::error::{Error, Result, invalid};
use mailda_mime::address;

const PUBLIC_DOMAINS: &str = include_str!("../text/public-domains.txt");

/// The one spelling of an address under which a customer is kept.
pub fn address_key(given: &str) -> String {
    address::with_ascii_domain(&address::fold(given))
}

/// With single spaces, and none at its ends.
fn tidy(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

pub fn company_key(name: &str) -> String {
    tidy(name).to_lowercase()
}

fn bad_value(given: &str, noun: &str, fix: impl Into<String>) -> Error {
    invalid("E_BAD_VALUE", format!("{} is no {noun}", quote(given)), "Butlers and reports rely on it.", fix)
}

/// A customer's or a company's. Here and below, empty text gives `None`.
pub fn name(given: &str) -> Result<Option<String>> {
    let name = tidy(given);
    if name.contains(char::is_control) || name.chars().nth(CUSTOMER_MAX_NAME_CHARS.size()).is_some() {
        return Err(bad_value(given, "name", format!("Give one line, within {CUSTOMER_MAX_NAME_CHARS}.")));
    }
    Ok(Some(name).filter(|name| !name.is_empty()))
}

/// Anyone can write anything in From, so this refuses nothing.
pub fn name_in_mail(given: &str) -> Option<String> {
    let line = tidy(&given.replace(char::is_control, " "));
    Some(String::from_iter(line.chars().take(CUSTOMER_MAX_NAME_CHARS.size()))).filter(|name| !name.is_empty())
}

pub fn tier(given: &str) -> Result<Option<String>> {
    let tier = tidy(given).to_lowercase();
    if tier.contains(char::is_control) || tier.chars().nth(LABEL_MAX_CHARS.size()).is_some() {
        return Err(bad_value(given, "tier", format!("Give a word such as `gold`, within {LABEL_MAX_CHARS}.")));
    }
    Ok(Some(tier).filter(|tier| !tier.is_empty()))
}

/// A language's code, with its script or its region if it has one, in lower case.
pub fn language(given: &str) -> Result<Option<String>> {
    let code = given.trim().to_lowercase().replace('_', "-");
    let mut parts = code.split('-');
    let is_a_language = |part: &str| matches!(part.len(), 2 | 3) && part.bytes().all(|it| it.is_ascii_lowercase());
    let is_a_variant = |part: &str| matches!(part.len(), 2..=4) && part.bytes().all(|it| it.is_ascii_alphanumeric());
    if parts.next().is_some_and(is_a_language) && parts.by_ref().take(2).all(is_a_variant) && parts.next().is_none() {
        return Ok(Some(code));
    }
    if code.is_empty() { Ok(None) } else { Err(bad_value(given, "language code", "Give one such as `de` or `pt-BR`.")) }
}

/// With or without its `@`.
pub fn domain(given: &str) -> Result<String> {
    let domain = address::ascii_domain(&address::fold(given.trim().trim_start_matches('@'))).into_owned();
    let is_a_label = |it: &str| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if domain.contains('.') && domain.split('.').all(is_a_label) && address::require(&format!("a@{domain}")).is_ok() {
        return Ok(domain);
    }
    Err(bad_value(given, "domain", "Give what follows the `@` of an address, such as `example.com`."))
}

/// Whether anyone can get an address there.
pub fn is_public(domain: &str) -> bool {
    let (name, rest) = domain.split_once('.').unwrap_or((domain, ""));
    let is_a_suffix = rest.split('.').all(|label| label.len() <= 3);
    let mut listed = PUBLIC_DOMAINS.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
    listed.any(|it| it == domain || (is_a_suffix && it.strip_suffix(".*") == Some(name)))
}

/// The same as [`domain`], for one that a company is to claim.
pub fn company_domain(given: &str) -> Result<String> {
    let domain = domain(given)?;
    if is_public(&domain) {
        return Err(invalid(
            "E_PUBLIC_DOMAIN",
            format!("{domain} is a public mail provider's"),
            "Anyone can get an address there, and would be given the company's tier.",
            "Put those customers in the company one by one, with `mailda customer set ADDRESS --company NAME`.",
        ));
    }
    Ok(domain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_provider_is_public_in_every_country_and_a_lookalike_is_not() {
        assert!(["@GMail.com", "yahoo.co.uk", "hotmail.fr", "web.de"].iter().all(|it| company_domain(it).is_err()));
        assert!(["yahoo.partners.example", "notgmail.com"].iter().all(|it| company_domain(it).is_ok()));
        assert_eq!(company_domain(" @Bücher.example ").unwrap(), "xn--bcher-kva.example");
        assert!(["", "big", "jo@big.example", "https://big.example", "a..b"].iter().all(|it| domain(it).is_err()));
    }

    #[test]
    fn a_language_is_a_code() {
        let read = ["DE", "pt_BR", "zh-Hant-TW", " "].map(|it| language(it).unwrap().unwrap_or_default());
        assert_eq!(read, ["de", "pt-br", "zh-hant-tw", ""]);
        assert!(["German", "d", "de-", "de-a1-b2-c3", "dé"].iter().all(|it| language(it).is_err()));
    }
}
