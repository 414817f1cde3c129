//! Tells a refusal of a recipient or a message, which is final, from a refusal of this Node, which an operator can
//! mend. Mail waits for the second kind, and does not count as bounced.

/// What the relay was answering.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    Sender,
    Recipient,
    Message,
}

/// RFC 4954's replies that ask for a sign-in, a better one, or TLS.
const SIGN_IN_CODES: [u16; 4] = [530, 534, 535, 538];
/// To RCPT, RFC 5321 has a client read this as 452, too many recipients.
const TOO_MANY_RECIPIENTS: u16 = 552;
/// How servers that give no telling status name what they refuse, as in Exim's `550 relay not permitted`.
const CONFIGURATION_WORDS: [&str; 6] = ["relay", "sender", "client", "helo", "authenticat", "rcpthosts"];

pub(super) fn is_final(stage: Stage, code: u16, text: &str) -> bool {
    let is_permanent = code >= 500 && !SIGN_IN_CODES.contains(&code);
    match stage {
        // The sender is one of the Node's own addresses.
        Stage::Sender => false,
        Stage::Recipient => is_permanent && code != TOO_MANY_RECIPIENTS && !is_about_configuration(text),
        Stage::Message => is_permanent,
    }
}

/// Servers hold back a refusal of the client or the sender until RCPT. The statuses are RFC 3463's.
fn is_about_configuration(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut words = text.split_whitespace().filter(|word| !word.contains('@'));
    let status = words.clone().find_map(|word| word.strip_prefix("5.")?.split_once('.'));
    match status {
        // Security or policy, or a bad sender.
        Some(("7", _) | ("1", "7" | "8")) => true,
        // The recipient's address or mailbox.
        Some(("1", "1" | "2" | "3" | "4" | "6" | "10") | ("2", _)) => false,
        _ => words.any(|word| CONFIGURATION_WORDS.iter().any(|stem| word.starts_with(stem))),
    }
}
