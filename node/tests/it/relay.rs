//! The SMTP relay, against a scripted server.

use crate::support::*;
use mailda::Relay;
use serde_json::json;
use std::sync::Arc;

/// Sends one message to two recipients, and says how it stands.
fn send_through(url: &str) -> String {
    let office = Office::new();
    office.compose(json!({"to": ["a@example.org", "b@example.org"], "body": ".\n.dot"}));
    office.node.try_clone().unwrap().with_transport(Arc::new(Relay::from_url(url).unwrap())).work().unwrap();
    let detail = office.last_send();
    assert!(!json!(detail).to_string().contains("secret"));
    standing(&detail.send)
}

#[test]
fn each_answer_of_a_relay_has_its_outcome() {
    let rows: [(Script, &str); 11] = [
        (&[], "sent"),
        (&[("QUIT", "")], "sent"),
        (&[("RCPT TO:<a@", "550 no")], "sent: relay_rejected"),
        (&[("RCPT TO:<a@", "450 later")], "queued: relay_deferred"),
        (&[("RCPT", "550 no")], "failed: relay_rejected"),
        (&[("EHLO", "554 go away")], "queued: relay_deferred"),
        (&[("MAIL", "530 sign in first")], "queued: relay_deferred"),
        (&[("DATA", "")], "queued: relay_deferred"),
        (&[(".", "451 later")], "queued: relay_deferred"),
        (&[(".", "554 spam")], "failed: relay_rejected"),
        (&[(".", "")], "unknown: reply_lost"),
    ];
    for (script, ended) in rows {
        assert_eq!(send_through(&TestRelay::start(Tls::None, script).url()), ended, "{script:?}");
    }
}

#[test]
fn tls_takes_a_private_certificate_and_carries_the_password_and_the_dots() {
    for (tls, scheme) in [(Tls::Upgraded, "smtp"), (Tls::Implicit, "smtps")] {
        let relay = TestRelay::start(tls, &[]);
        let url = format!("{scheme}://me:secret%40@{}", relay.address);
        assert_eq!(send_through(&url), "queued: relay_deferred");
        assert_eq!(send_through(&format!("{url}?ca={}", relay.certificate.path().display())), "sent");
        let sign_ins: Vec<_> =
            relay.commands.lock().iter().filter(|command| command.contains("AUTH")).cloned().collect();
        assert_eq!(sign_ins, ["tls AUTH PLAIN AG1lAHNlY3JldEA="]);
        assert!(relay.messages.lock()[0].ends_with("\r\n\r\n.\r\n.dot\r\n"));
    }
}

#[test]
fn nothing_is_said_in_clear_when_tls_is_required_or_there_is_a_password() {
    let relay = TestRelay::start(Tls::None, &[]);
    for url in [format!("{}?tls=required", relay.url()), format!("smtp://me:secret@{}", relay.address)] {
        assert_eq!(send_through(&url), "queued: relay_deferred");
    }
    assert!(relay.commands.lock().iter().all(|command| command.starts_with("EHLO")));
    for url in ["http://me:secret@127.0.0.1", "smtp://me:secret@127.0.0.1?tls=maybe", "me:secret@"] {
        assert!(!format!("{:?}", Relay::from_url(url).unwrap_err()).contains("secret"));
    }
}
