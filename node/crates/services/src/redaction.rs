//! Takes secrets out of an answer, since a service may quote one back, as in its words for a wrong token.

use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::CALL_MIN_SECRET_PART_BYTES;

pub(crate) const HIDDEN: &str = "[secret]";

/// Each whole comes before its parts.
#[derive(Clone, Default)]
pub(crate) struct Hidden(Vec<String>);

impl Hidden {
    pub(crate) fn add(&mut self, secret: &str) {
        let is_telling = |part: &&str| {
            part.len() >= CALL_MIN_SECRET_PART_BYTES.size() && !part.bytes().all(|byte| byte.is_ascii_lowercase())
        };
        let after_the_host =
            secret.split_once("://").map_or(secret, |(_, rest)| rest.trim_start_matches(|c| c != '/' && c != '?'));
        self.0.extend([secret.into(), STANDARD.encode(secret)]);
        self.0.extend(after_the_host.split([':', '/', '?', '&', '=']).filter(is_telling).map(String::from));
    }

    /// JSON has many ways to escape one character, so each of its strings is looked at as it would be read.
    fn remove_from_strings(&self, body: &[u8]) -> Vec<u8> {
        let mut kept = Vec::with_capacity(body.len());
        let mut rest = body;
        while let Some(start) = memchr::memchr(b'"', rest) {
            let mut strings = serde_json::Deserializer::from_slice(&rest[start..]).into_iter::<String>();
            // Then it is no JSON.
            let Some(Ok(text)) = strings.next() else { break };
            let end = start + strings.byte_offset();
            match self.0.iter().fold(text.clone(), |text, secret| text.replace(secret, HIDDEN)) {
                clean if clean == text => kept.extend(&rest[..end]),
                clean => kept.extend([&rest[..start], serde_json::Value::from(clean).to_string().as_bytes()].concat()),
            }
            rest = &rest[end..];
        }
        [&kept, rest].concat()
    }

    pub(crate) fn remove_from(&self, body: &[u8]) -> Vec<u8> {
        self.0.iter().fold(self.remove_from_strings(body), |body, secret| {
            let mut kept = Vec::with_capacity(body.len());
            let mut from = 0;
            for start in memchr::memmem::find_iter(&body, secret) {
                kept.extend([&body[from..start], HIDDEN.as_bytes()].concat());
                from = start + secret.len();
            }
            [&kept, &body[from..]].concat()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_goes_however_it_is_quoted_and_ordinary_words_stay() {
        for (secret, answer, wanted) in [
            ("APIKEY123456:X", "APIKEY123456 by Xpress", "[secret] by Xpress"),
            ("ab+cdSECRET", r#"{"a": 1.50, "b": "ab\u002BcdSECRET"}"#, r#"{"a": 1.50, "b": "[secret]"}"#),
            (
                "https://chat.example/services/api/tokSECRET/x",
                "rapid services of chat.example: tokSECRET",
                "rapid services of chat.example: [secret]",
            ),
        ] {
            let mut hidden = Hidden::default();
            hidden.add(secret);
            assert_eq!(String::from_utf8_lossy(&hidden.remove_from(answer.as_bytes())), wanted);
        }
    }
}
