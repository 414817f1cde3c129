//! Why a server outside the Node was of no use.

use mailda_mime::headers::one_line;
use std::fmt;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{words}")]
pub struct Fault {
    pub words: String,
    /// It turned the credentials down, so trying again soon could lock the account.
    pub is_refusal: bool,
}

/// What the libraries say when a URL's scheme does not suit its port.
const PLAIN_WORDS: [(&str, &str); 2] = [
    ("received corrupt message of type InvalidContentType", "it does not start with TLS on that port"),
    ("Resource temporarily unavailable (os error 11)", "it was silent for too long"),
];

impl Fault {
    pub fn failure(words: impl fmt::Display) -> Self {
        let words =
            PLAIN_WORDS.iter().fold(one_line(&words.to_string()), |words, (theirs, ours)| words.replace(theirs, ours));
        Self { words, is_refusal: false }
    }

    pub fn refusal(words: impl fmt::Display) -> Self {
        Self { is_refusal: true, ..Self::failure(words) }
    }

    /// `fault`, as part of a sentence that says whose it is.
    pub fn of_server(protocol: &str, server: impl fmt::Display, fault: Self) -> Self {
        let verb = if fault.is_refusal { "refused the sign-in" } else { "could not be used" };
        Self { words: format!("the {protocol} server {server} {verb}: {fault}"), ..fault }
    }

    /// A server's words may repeat what it was sent.
    pub fn hiding(self, secret: &str) -> Self {
        if secret.is_empty() { self } else { Self { words: self.words.replace(secret, "…"), ..self } }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Self::failure("it closed the connection"),
            _ => Self::failure(error),
        }
    }
}
