//! Setting a desk up in the console's forms, with no script.

use crate::support::*;
use mailda::contract::{DocumentKind, request::*};
use serde_json::{Value, json};

fn stored(office: &Office, kind: DocumentKind, name: &str) -> Value {
    let detail = office.node.call(DocumentShow::new(kind, name)).unwrap();
    mailda::butler_ast::read_value(&detail.source, detail.source_format).unwrap()
}

fn tab<'a>(session: &'a Session, tab: &str) -> Shown<'a> {
    session.open(&format!("/admin/mailbox?address={HELP}&tab={tab}"))
}

fn example<'a>(session: &'a Session, title: &str) -> Shown<'a> {
    session.open(&format!("/admin/rule?{}", encoded([("from", title)])))
}

/// Follows the link on a draft's page that lets its replies leave by themselves.
fn by_itself<'a>(session: &'a Session, draft: &Shown) -> Shown<'a> {
    let link = draft.html.split_once("\">Let this rule’s replies leave").unwrap().0.rsplit('"').next().unwrap();
    session.open(&link.replace("&amp;", "&"))
}

fn rule_form<'a>(session: &'a Session, name: &str) -> Shown<'a> {
    session.open(&format!("/admin/rule?{}", encoded([("name", name)])))
}

#[test]
fn hours_and_holidays_are_typed_into_a_form_and_a_rule_obeys_them() {
    let office = Office::new().with_profile(json!({"signature": "Ours"}));
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let page = tab(&session, "hours").says("has none yet").typing("zone", "Europe/Berlin");
    let page = page.typing("mon.to", "12:00").ticking("open", "fri").press("add:mon");
    page.press("save").says("Saved");
    let page = tab(&session, "hours").press("add:mon").typing_last("mon.from", "13:00");
    let page = page.press("save").says("Monday lacks a time").typing_last("mon.to", "00:00").press("add:holiday");
    page.typing("holiday", "2099-03-03").press("save").says("Saved");
    let day = ["09:00-17:00"];
    let weekly = json!({"mon": ["09:00-12:00", "13:00-24:00"], "tue": day, "wed": day, "thu": day});
    let mailbox = stored(&office, DocumentKind::Mailbox, HELP);
    assert_eq!(mailbox["hours"], json!({"time_zone": "Europe/Berlin", "weekly": weekly, "holidays": ["2099-03-03"]}));
    assert_eq!(mailbox["signature"], "Ours");
    tab(&session, "hours").press("save");
    assert_eq!(stored(&office, DocumentKind::Mailbox, HELP), mailbox);

    example(&session, "Reply out of hours").press("review").press("publish").says("Version 1 is live");
    tab(&session, "hours").lacks("has none yet");
    office.go_on_to_a_monday();
    let replies_after = |hours: u32, key: &str| {
        office.clock.advance(hours * HOUR);
        office.deliver(key).runs.len()
    };
    // It is 11:00 in Berlin, then the break, then the afternoon, and then the holiday.
    assert_eq!(
        [replies_after(0, "a"), replies_after(1, "b"), replies_after(1, "c"), replies_after(22, "d")],
        [0, 1, 0, 1]
    );
    tab(&session, "hours").press("save:none").says("has none yet");
}

#[test]
fn targets_fields_and_aliases_each_change_only_their_part_of_the_mailbox() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let stale = tab(&session, "fields");
    let page = tab(&session, "targets").typing("first_answer.amount", "soon").press("save").says("“First answer”");
    let page = page.typing("first_answer.amount", "4").press("add:tier").typing_last("tier", "Gold");
    page.typing_last("first_answer.amount", "30").typing_last("first_answer.unit", "m").press("save").says("Saved");
    stale.press("save").says("Somebody has changed it");
    let page = tab(&session, "fields").press("add:field").typing("name", "order number").press("add:field");
    let page = page.typing_last("name", "urgency").typing_last("type", "choice").press("save").says("has no list");
    page.typing_last("choices", "low, high").press("save").says("Saved");
    tab(&session, "addresses").typing("aliases", "Info@example.com\nsales@example.com").press("save").says("Saved");
    tab(&session, "addresses").typing("sender", "info@example.com").press("save").says("Saved");
    let mailbox = stored(&office, DocumentKind::Mailbox, HELP);
    assert_eq!(mailbox["targets"], json!({"default": {"first_answer": "4h"}, "gold": {"first_answer": "30m"}}));
    let fields = json!({"order_number": {"type": "text"}, "urgency": {"type": "choice", "of": ["low", "high"]}});
    assert_eq!(mailbox["fields"], fields);
    let listed = office.node.call(MailboxList::new()).unwrap().items.remove(0);
    assert_eq!(listed.aliases, ["info@example.com", "sales@example.com"]);
    assert_eq!((listed.sender.as_deref(), listed.members.len()), (Some("info@example.com"), 3));
    for name in ["targets", "fields", "addresses"] {
        tab(&session, name).press("save").says("Saved");
    }
    assert_eq!(stored(&office, DocumentKind::Mailbox, HELP), mailbox);
}

#[test]
fn a_form_keeps_an_alias_that_was_added_meanwhile_and_a_label_with_a_comma() {
    // This document has no `aliases`, so adding one by command leaves it as it is.
    let office = Office::new().with_profile(json!({"signature": "The desk"}));
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let stale = tab(&session, "addresses");
    office.node.call(MailboxAlias::new(HELP, "info@example.com")).unwrap();
    stale.press("save").says("Somebody has changed");
    assert_eq!(office.node.call(MailboxList::new()).unwrap().items[0].aliases, ["info@example.com"]);
    let page = session.open("/admin/sorters?new=on").typing("name", "topics").filling("mailbox");
    page.typing("picks", "labels").press("save").typing("labels", "returns, refunds\r\nother").press("save");
    assert_eq!(stored(&office, DocumentKind::Sorter, "topics")["labels"], json!(["returns, refunds", "other"]));
}

#[test]
fn a_saved_reply_has_an_ordinary_name_and_a_rule_sends_it_by_itself_only_while_that_is_ticked() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let new =
        |name, body| session.open("/admin/replies?new=on").typing("name", name).typing("body", body).press("save");
    new("Refund policy", "Hello {customer nmae}").says("unknown placeholder");
    new("Refund policy", "Case {case number} costs $5.\nBye").says("Saved replies").says("Refund policy");
    new("Refund policy", "Other").says("is taken");
    new("refund POLICY", "Other").says("called Refund policy already");
    let page = example(&session, "nothing").typing("name", "Refunds / returns").press("add:then:saved-reply");
    let page = page.typing("then.0.template", "Refund policy").press("review").says("its replies wait for a person");
    let page = page.says("Reply with the saved reply “Refund policy”");
    let page = page.says("No reply can leave help@example.com yet");
    let page = by_itself(&session, &page).says("its replies leave by themselves");
    assert!(office.node.call(PolicyList::new()).unwrap().items.is_empty());
    let live = page.press("publish").says("Version 1 is live");
    office.clock.advance(HOUR);
    office.deliver("a");
    assert_eq!(office.last_send().body, "Case 1 costs $5.\nBye");
    assert_ne!(standing(&office.last_send().send), "awaiting: butler_release_required");
    session.open("/admin/audit").says("Let the replies of Refunds / returns leave by themselves");
    let retired = session.open("/admin/replies?name=Refund+policy").press("retire");
    retired.says("would break the rule “ Refunds / returns ”").lacks("Butler");
    live.press("alone:off").says("Its replies wait for a person");
    office.deliver("b");
    assert_eq!(standing(&office.last_send().send), "awaiting: butler_release_required");
    // The leave alone makes no new version.
    let draft = rule_form(&session, "Refunds / returns").press("review");
    by_itself(&session, &draft).press("publish").says("Version 1 is live");
    assert_eq!(office.node.call(PolicyList::new()).unwrap().items.len(), 1);
    for command in ["export desk", "check desk", "apply desk --check"] {
        let ran = office.mailda(command);
        assert_eq!(ran.exit, 0, "{}{}", ran.out, ran.err);
    }
}

/// It has one of everything that a rule can choose from, each made in its form.
fn furnish(session: &Session) {
    let new = |list: &str, name: &str| session.open(&format!("/admin/{list}?new=on")).typing("name", name);
    new("replies", "Refund policy").typing("body", "Within 30 days.").filling("mailbox").press("save");
    new("teams", "Night shift").ticking("members", "ana").press("save").says("night-shift").says(ANA);
    new("contacts", "Accounts").typing("address", ACCOUNTS).filling("mailbox").press("save").says(ACCOUNTS);
    new("sorters", "faq").filling("mailbox").filling("templates").press("save").says("faq Refund policy");
    let page = new("sorters", "topics").filling("mailbox").typing("picks", "labels").press("save");
    page.says("no label to pick").typing("labels", "billing\nshipping").press("save").says("billing, shipping");
    let page = tab(session, "fields").press("add:field").typing("name", "amount").typing("type", "integer");
    page.press("add:field").typing_last("name", "order").press("save").says("Saved");
}

#[test]
fn each_condition_step_and_example_on_the_page_checks_and_opens_again_unchanged() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    furnish(&session);
    let office = office.with_billing();
    let start = |title: &str| example(&session, title).ticking("mailbox", HELP).press("nothing");
    let source = |name: &str| office.call::<ButlerShow>(json!({"name": name, "version": "draft"})).source;
    let reviewed = |page: Shown, name: &str| {
        let page = page.typing("name", name).filling("if.").filling("then.").press("nothing").filling("then.");
        let text = page.press("review").says("Before you publish").lacks("mend them").text;
        let saved = source(name);
        rule_form(&session, name).press("review");
        assert_eq!(source(name), saved);
        text
    };
    let blank = start("nothing");
    let mut conditions = blank.verbs("add:if:");
    conditions.retain(|verb| verb != "add:if:group");
    assert!(conditions.contains(&"add:if:number-field:amount".into()));
    let page = conditions.iter().fold(blank.press("add:then:close"), |page, verb| page.press(verb));
    reviewed(page.typing("if.match", "any"), "Every condition");
    let mut steps = blank.verbs("add:then:");
    steps.retain(|verb| verb != "add:then:route");
    assert!(steps.len() > 15);
    reviewed(steps.iter().fold(blank, |page, verb| page.press(verb)), "Every step");
    tab(&session, "hours").press("save");
    office.config("console_url", "https://desk.example.com");
    tab(&session, "targets").typing("first_answer.amount", "4").typing("ask_for_rating", "Good?").press("save");
    let gallery = session.open("/admin/rule").html;
    let titles =
        Vec::from_iter(gallery.split("<strong>").filter_map(|rest| Some(rest.split_once("</strong><span")?.0)));
    assert!(titles.len() > 15);
    for title in titles.into_iter().filter(|title| *title != "Start from nothing") {
        let text = reviewed(start(title), title);
        assert!(text.contains("No mistake was found"), "{text}");
    }
}

#[test]
fn an_unfinished_rule_is_marked_where_it_lacks_something_and_loses_nothing() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let page = example(&session, "Send a topic to one person").press("add:if:from").typing("if.2.value", "kim");
    let page = page.press("review").says("“kim” is not an address").says("Tick at least one.");
    assert_eq!((page.value("if.1.value"), page.value("if.2.value")), ("invoice", "kim"));
    assert!(office.node.call(ButlerList::new()).unwrap().items.is_empty());
    let page = page.press("remove:if.2").ticking("then.1.people", BEN).typing("name", "Invoices").press("review");
    let page = page.says("And the subject or the text contains “invoice”").says(&format!("Give the case to {BEN}"));
    page.says("No mistake was found").says("What would change").press("publish");
    let named = |name| example(&session, "Close newsletters").typing("name", name).press("review");
    named("Invoices").says("called “Invoices” already");
    named("invoices").says("called Invoices already");
    assert_eq!(office.node.call(ButlerList::new()).unwrap().items.len(), 1);
}

#[test]
fn a_promise_shows_the_mail_that_breaks_it_and_then_stops_a_rule_that_would() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let live = by_itself(&session, &example(&session, "Acknowledge new cases").press("review")).press("publish");
    let page = session.open("/admin/promises?claim=never-by-itself").typing("name", "Lawyers get a person");
    let page = page.typing("if.0.value", "lawyer").press("publish").says("Your rules break this promise");
    let page = page.says("lawyer").says("“ Acknowledge new cases ” replies by itself").lacks("outcome.");
    assert!(page.html.contains("href=\"/butler?name=Acknowledge"));
    assert!(office.node.call(PromiseList::new()).unwrap().items.is_empty());
    let mended = rule_form(&session, "Acknowledge new cases").press("add:if:anywhere").typing("if.3.value", "lawyer");
    mended.typing("if.3.test", "not-contains").press("review").press("publish").says("Version 2 is live");
    page.press("publish").says("contains “lawyer”, no reply leaves by itself. Holds");
    assert_eq!(session.open("/admin/promises?name=Lawyers+get+a+person").value("if.0.value"), "lawyer");
    let undone = rule_form(&session, "Acknowledge new cases").press("remove:if.3").press("review");
    undone.says("The promise “ Lawyers get a person ” would not hold").press("publish").lacks("is live");
    let old = session.open("/butler?name=Acknowledge+new+cases").says("It takes its turn last").press("rollback:1");
    old.says("Nothing was changed, since this would break the promise").lacks("(priority").lacks("unattended");
    live.press("retire").says("Version 2 has been published");
    let empty = session.open("/admin/promises?claim=never-reply").typing("name", "Empty").press("add:if:spam");
    empty.typing("if.1.test", "not-is").press("publish").says("it would promise nothing");
}

#[test]
fn only_an_administrator_reaches_the_forms() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ANA));
    for path in super::console::LISTS.iter().filter(|path| path.starts_with("/admin/")) {
        let posted = session.post(path, ("Sec-Fetch-Site", "same-origin"), "do=complete&before=a");
        assert_eq!((session.get(path).status, posted.status), (403, 403), "{path}");
    }
}

#[test]
fn hours_past_midnight_are_asked_about_and_a_holiday_can_last_a_week() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let page = tab(&session, "hours").typing("fri.to", "05:00").press("save").says("Friday ends before it starts");
    let page = page.ticking("overnight", "fri").press("add:holiday").typing("holiday", "2099-12-30");
    let page = page.typing("until", "2099-01-01").press("save").says("ends on 2099-01-01");
    page.typing("until", "2100-01-01").press("save").says("Saved");
    let hours = || stored(&office, DocumentKind::Mailbox, HELP)["hours"].take();
    let saved = hours();
    assert_eq!(saved["weekly"]["fri"], json!(["09:00-05:00"]));
    assert_eq!(saved["holidays"], json!(["2099-12-30", "2099-12-31", "2100-01-01"]));
    let page = tab(&session, "hours");
    assert_eq!([page.value("holiday"), page.value("until")], ["2099-12-30", "2100-01-01"]);
    page.press("save").says("Saved");
    assert_eq!(hours(), saved);
}
