//! LMTP and SMTP, against the real server.

use crate::{storage::durability, support::*};
use mailda::contract::{RunState, SendState, request::*};
use serde_json::json;
use std::net::{TcpListener, TcpStream};

fn texts(office: &Office) -> Vec<String> {
    office.await_filing();
    office
        .node
        .call(MessageList::new())
        .unwrap()
        .items
        .iter()
        .map(|message| office.node.call(MessageShow::new(message.id)).unwrap().text)
        .collect()
}

#[test]
fn lmtp_answers_for_each_recipient_and_smtp_once() {
    let office = Office::new();
    office.call::<MailboxAdd>(json!({"address": "other@example.com", "members": [ADMIN]}));
    let server = office.serve("");
    let envelope = "MAIL FROM:<> BODY=8BITMIME SMTPUTF8\r\nRCPT TO:<Help+x@example.com>\r\n\
        RCPT TO:<no@example.net>\r\nRCPT TO:<help@example.com>\r\nRCPT TO:<other@example.com>\r\nDATA\r\n";
    for (address, hello, replies) in
        [(&server.lmtp, "LHLO", vec![250, 250, 250, 221]), (&server.smtp, "EHLO", vec![250, 221])]
    {
        let mut client = Client::greeting(address, hello);
        assert_eq!(client.say(format!("DATA\r\n{envelope}"), 7), [503, 250, 250, 550, 250, 250, 354]);
        assert_eq!(client.say("Subject: x\r\n\r\n..dot\r\n.\r\nQUIT\r\n", replies.len()), replies);
    }
    assert_eq!(texts(&office), [".dot\n"; 4]);
    assert!(server.log.try_iter().all(|line| !line.contains("dot") && !line.contains('@')));
}

#[test]
fn an_address_that_is_removed_is_refused_on_a_connection_that_has_used_it() {
    let office = Office::new().with_profile(json!({"aliases": ["old@example.com"]}));
    let server = office.serve("");
    let mut client = Client::greeting(&server.lmtp, "LHLO");
    let envelope = "RSET\r\nMAIL FROM:<>\r\nRCPT TO:<old@example.com>\r\n";
    assert_eq!(
        client.say(format!("{envelope}RCPT TO:<no@example.com>\r\n{envelope}DATA\r\n"), 8)[2..],
        [250, 550, 250, 250, 250, 354]
    );
    let office = office.with_profile(json!({"aliases": []}));
    assert_eq!(client.say("Subject: x\r\n\r\nx\r\n.\r\n", 1), [550]);
    assert_eq!(client.say(envelope, 3), [250, 250, 550]);

    let office = office.with_profile(json!({"aliases": ["old@example.com"]}));
    assert_eq!(client.say(envelope, 3), [250; 3]);
    let office = office.with_profile(json!({"aliases": []}));
    eventually("it is forgotten", || client.say(envelope, 3) == [250, 250, 550]);
    assert!(texts(&office).is_empty());
}

#[test]
fn any_sender_that_the_mta_accepted_is_taken() {
    let office = Office::new();
    let server = office.serve("");
    let mut client = Client::greeting(&server.lmtp, "LHLO");
    for sender in [&b"u@[192.0.2.1]"[..], b"a..b@example.org", b"root", b"MAILER-DAEMON", b"j\xf6rg@example.org"] {
        assert_eq!(client.say([b"MAIL FROM:<", sender, b"> SIZE=9\r\nRSET\r\n"].concat(), 2), [250, 250]);
    }
}

#[test]
fn only_crlf_dot_crlf_ends_a_message() {
    let office = Office::new();
    let server = office.serve("");
    let mut client = Client::greeting(&server.lmtp, "LHLO");
    client.begin("a");
    let smuggled: String =
        ["\n.\n", "\r.\r", "\r\n.\n", "\n.\r\n", "\r\n.\r\r\n"].map(|end| format!("{end}RSET\r\n")).concat();
    assert_eq!(client.say(format!("Subject: x\r\n\r\n{smuggled}.\r\nQUIT\r\n"), 2), [250, 221]);
    assert_eq!(texts(&office)[0].matches("RSET").count(), 5);
}

#[test]
fn what_is_over_a_limit_is_refused_while_good_mail_flows() {
    let office = Office::new();
    let server = office.serve("");
    let connect = || Client::greeting(&server.lmtp, "LHLO");
    let mut good = connect();
    assert_eq!(good.deliver("first"), 250);
    let idle: Vec<_> = (0..600).map(|_| TcpStream::connect(&server.lmtp).unwrap()).collect();
    assert_eq!([good.deliver("second"), connect().deliver("third")], [250, 250]);
    let farewell = std::io::read_to_string(&idle[0]).unwrap();
    assert!(farewell.lines().last().unwrap().starts_with("421 "), "{farewell}");
    drop(idle);

    assert_eq!(good.say("MAIL FROM:<a@example.org> SIZE=99999999\r\n", 1), [552]);
    good.begin("a");
    assert_eq!(good.say(format!("{}\r\n", "x".repeat(998)).repeat(27_000) + ".\r\n", 1), [552]);
    let recipients = format!("MAIL FROM:<>\r\n{}RSET\r\n", format!("RCPT TO:<{HELP}>\r\n").repeat(101));
    assert_eq!(good.say(recipients, 103)[100..], [250, 452, 250]);
    assert_eq!(connect().say("x".repeat(2048), 2), [500, 0]);
    assert_eq!(connect().say("nonsense\r\n".repeat(20), 22)[19..], [500, 421, 0]);
    let mut endless = connect();
    endless.begin("a");
    assert_eq!(endless.say("x".repeat((26 << 20) + 2048), 2), [500, 0]);
    assert_eq!((good.deliver("last"), texts(&office).len()), (250, 4));
}

#[test]
fn a_line_may_be_as_long_as_its_message_as_in_the_pipe() {
    let office = Office::new();
    let server = office.serve("");
    let (mut client, line) = (Client::greeting(&server.lmtp, "LHLO"), "0123456789".repeat(200_000));
    client.begin("a");
    assert_eq!(client.say(format!("Subject: x\r\n\r\n{line}\r\n.\r\n"), 1), [250]);
    let piped = mailda(
        office.folder.path(),
        "deliver --from b@example.org --to help@example.com",
        format!("Subject: x\n\n{line}\n"),
    );
    let texts = texts(&office);
    assert!(piped.exit == 0 && texts.len() == 2 && texts[0] == texts[1]);
}

#[test]
fn stalled_senders_give_their_memory_to_one_that_is_sending() {
    let office = Office::new();
    let server = office.serve("");
    let begin = |mebibytes: usize| {
        let mut client = Client::greeting(&server.lmtp, "LHLO");
        client.begin("a");
        client.say(format!("Subject: x\r\n\r\n{}", format!("{}\r\n", "x".repeat(1022)).repeat(mebibytes << 10)), 0);
        client
    };
    let mut stalled = [24, 24, 16, 24].map(begin);
    assert_eq!(begin(2).say(".\r\n", 1), [250]);
    assert_eq!(stalled[0].say(".\r\n", 1), [452]);
    assert_eq!(stalled[0].deliver("again"), 250);
}

#[test]
fn mail_is_deferred_while_the_store_fails_and_taken_once_it_is_mended() {
    let office = Office::replying();
    let server = office.serve("");
    let mut client = Client::greeting(&server.lmtp, "LHLO");
    durability::fail_commit_of_write(&office, 1);
    let pipe = || mailda(office.folder.path(), "deliver --from b@example.org --to help@example.com", letter("b")).exit;
    assert_eq!((client.deliver("a"), pipe(), texts(&office).len()), (451, 75, 0));
    durability::mend(&office);
    assert_eq!((client.deliver("a"), pipe(), texts(&office).len()), (250, 0, 2));
}

#[test]
fn neither_a_silent_relay_nor_a_heavy_run_holds_up_mail() {
    let body = with(lookup("case"), json!({"id": "body"}));
    let office = Office::running([foreach("${org.items}", 50, "body"), draft("x"), propose(), body]).unattended();
    office.org("items", json!(vec![0; 50]));
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = office.serve(&format!("smtp://{}", silent.local_addr().unwrap()));
    let mut client = Client::greeting(&server.lmtp, "LHLO");
    assert_eq!(client.deliver("a"), 250);
    let _held = silent.accept().unwrap();
    assert_eq!(client.deliver("b"), 250);
    let status = || office.node.call(GetStatus::new()).unwrap();
    eventually("both runs finish", || status().runs.get(&RunState::Finished) == Some(&2));
    assert_eq!(status().sends[&SendState::Queued], 2);
}

#[test]
fn the_server_notices_another_process_release_and_finishes_its_message_on_sigterm() {
    let (office, relay) = (Office::replying(), TestRelay::start(Tls::None, &[]));
    let mut server = office.serve(&relay.url());
    let mut client = Client::greeting(&server.lmtp, "LHLO");
    client.deliver("a");
    eventually("the reply waits", || !office.node.call(SendList::new()).unwrap().items.is_empty());
    office.decide::<SendRelease>(ANA).unwrap();
    eventually("the reply leaves", || relay.messages.lock().len() == 1);

    client.begin("b");
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {}", server.process.id())])
            .status()
            .unwrap()
            .success()
    );
    server.log.iter().find(|line| line.contains("stopping")).unwrap();
    assert_eq!(client.say("Subject: x\r\n\r\nlast\r\n.\r\n", 2), [250, 421]);
    assert!(server.process.wait().unwrap().success() && texts(&office)[0] == "last\n");
}
