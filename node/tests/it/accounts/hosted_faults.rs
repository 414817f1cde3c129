//! A connected mailbox on a server that does not behave.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;
use std::time::Duration;

fn mend(provider: &Provider) {
    provider.store().folders.values_mut().flatten().for_each(|kept| kept.quirk = Quirk::None);
}

#[test]
fn a_message_that_does_not_come_holds_up_no_other_and_is_asked_for_again() {
    for quirk in
        [|_: &Office| Quirk::NoBody, |_: &Office| Quirk::Breaks, |office: &Office| Quirk::Stalls(office.clock.clone())]
    {
        let (office, provider) = Office::new().connected();
        provider.receive("a", Quirk::None);
        provider.receive("bad", quirk(&office));
        provider.receive("c", Quirk::None);
        (0..3).for_each(|_| office.after(Duration::from_secs(10)));
        assert_eq!((office.filed().join(" "), &office.account()["skipped"]), ("a c".into(), &json!(1)));
        assert!(office.problems().contains(&"W_MESSAGE_SKIPPED".into()));

        mend(&provider);
        office.after(HOUR);
        assert_eq!((office.filed().join(" "), &office.account()["skipped"]), ("a bad c".into(), &json!(0)));
        assert_eq!(office.account()["state"], "working");
    }
}

#[test]
fn a_message_over_the_limit_is_noted_and_never_downloaded() {
    let (office, provider) = Office::new().connected();
    provider.receive("huge", Quirk::Claims(u32::MAX));
    provider.receive("next", Quirk::None);
    (0..2).for_each(|_| office.after(DAY));
    assert_eq!((office.filed(), &office.account()["skipped"]), (vec!["next".into()], &json!(1)));
    assert_eq!(provider.store().commands.iter().filter(|command| command.contains("BODY")).count(), 1);
}

#[test]
fn a_message_is_filed_only_together_with_its_position() {
    let (office, provider) = Office::new().connected();
    provider.receive("a", Quirk::None);
    office.refuse("UPDATE", "account_folders", "1 = 1");
    assert!(office.node.work().is_err() && office.filed().is_empty());
    office.relent("account_folders");
    office.after(MINUTE);
    assert_eq!(office.filed(), ["a"]);
}

#[test]
fn a_refused_password_backs_off_and_what_came_meanwhile_is_still_answered() {
    let (office, provider) = Office::replying().connected();
    let before = provider.store().count("AUTHENTICATE");
    provider.store().secret = "changed".into();
    provider.receive("mira", Quirk::None);
    office.compose(json!({}));
    (0..60).for_each(|_| office.after(MINUTE));
    assert_eq!(provider.store().count("AUTHENTICATE") - before, 4);
    assert!(provider.smtp.messages.lock().is_empty());
    assert_eq!(office.account()["state"], "refused");
    assert!(office.problems().contains(&"E_SIGN_IN_REFUSED".into()));

    office.call::<MailboxConnect>(json!({"address": HELP, "password": "changed"}));
    office.work();
    assert_eq!((office.account()["state"].as_str(), provider.smtp.messages.lock().len()), (Some("working"), 1));
    assert_eq!(office.node.call(RunList::new()).unwrap().items.len(), 1);
}

#[test]
fn administrators_hear_once_of_an_account_that_is_refused() {
    let (office, provider) = Office::new().connected();
    office.call::<MailboxAdd>(json!({"address": "desk@example.com", "members": [ADMIN]}));
    office.config("notify_from", "desk@example.com");
    provider.store().secret = "changed".into();
    (0..6).for_each(|_| office.after(HOUR));
    assert_eq!(office.offered(), [ADMIN]);
    assert!(String::from_utf8_lossy(&office.post.offered.lock()[0].message).contains(HELP));
}
