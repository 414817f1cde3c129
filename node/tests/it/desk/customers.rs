//! Customers, companies and blocks.

use crate::support::*;
use mailda::contract::{Folder, request::*, response::*};
use serde_json::json;

const JO: &str = "jo@big.example";
const CLERK: &str = "clerk@example.com";

pub(super) fn write(office: &Office, from: &str, mailbox: &str, headers: &str) -> Delivery {
    office.node.deliver(from, mailbox, format!("{headers}From: Jo Berg <{from}>\nSubject: Hi\n\nHello\n")).unwrap()
}

fn show(office: &Office, address: &str) -> CustomerDetail {
    office.node.call(CustomerShow::new(address)).unwrap()
}

fn listed(office: &Office, user: &str, filter: serde_json::Value) -> Vec<String> {
    office.attempt::<CustomerList>(user, filter).unwrap().items.into_iter().map(|it| it.address).collect()
}

#[test]
fn a_first_message_makes_a_customer_whose_cases_include_those_that_staff_began() {
    let office = Office::new();
    write(&office, "Jo@Bücher.example", HELP, "");
    office.clock.advance(HOUR);
    office.compose(json!({"to": ["jo@xn--bcher-kva.example"]}));
    write(&office, "news@example.net", HELP, "List-Id: <news.example.net>\n");
    let first = office.call::<CustomerShow>(json!({"address": "JO@bücher.example", "limit": 1}));
    let second = office.call::<CustomerShow>(json!({"address": "jo@bücher.example", "after": first.next}));
    assert_eq!((first.cases[0].number, second.cases[0].number, second.next), (2, 1, None));
    assert_eq!(first.customer.name.as_deref(), Some("Jo Berg"));
    assert_eq!(listed(&office, ANA, json!({})), ["jo@xn--bcher-kva.example"]);
    assert_eq!(code(office.node.call(CustomerShow::new("nobody@example.org"))), "E_NO_SUCH_CUSTOMER");
}

#[test]
fn a_company_claims_a_domain_and_a_customer_s_own_tier_comes_first() {
    let office = Office::new();
    write(&office, JO, HELP, "");
    office.call::<CompanySet>(json!({"name": "Big Ltd", "domains": ["@BIG.example"], "tier": "Gold", "owner": ANA}));
    let standing = || json!([show(&office, JO).customer.company, show(&office, JO).customer.tier]);
    assert_eq!(standing(), json!(["Big Ltd", "gold"]));
    office.call::<CustomerSet>(json!({"address": JO, "tier": "silver"}));
    assert_eq!(standing(), json!(["Big Ltd", "silver"]));
    assert_eq!(listed(&office, BEN, json!({"company": "big ltd"})), [JO]);
    office.call::<CustomerSet>(json!({"address": JO, "tier": "", "company": "Other"}));
    assert_eq!((standing(), listed(&office, ADMIN, json!({"company": "Big Ltd"}))), (json!(["Other", null]), vec![]));
    office.node.call(CompanyRemove::new("other")).unwrap();
    assert_eq!(standing(), json!(["Big Ltd", "gold"]));

    let claim = |domain| code(office.attempt::<CompanySet>(ADMIN, json!({"name": "New", "domains": [domain]})));
    assert_eq!(["gmail.com", "big.example"].map(claim), ["E_PUBLIC_DOMAIN", "E_DOMAIN_TAKEN"]);
    assert_eq!(office.node.call(CompanyList::new()).unwrap().items.len(), 1);
}

#[test]
fn a_customer_is_seen_and_changed_only_through_a_mailbox() {
    let office = Office::new().with_billing();
    office.call::<CompanySet>(json!({"name": "Big Ltd", "domains": ["big.example"]}));
    write(&office, JO, HELP, "");
    let jo = || json!({"address": JO});
    assert_eq!(code(office.attempt::<CustomerShow>(CLERK, jo())), "E_NO_SUCH_CUSTOMER");
    assert_eq!(code(office.attempt::<CustomerSet>(CLERK, jo())), "E_NO_SUCH_CUSTOMER");
    assert_eq!(code(office.attempt::<CustomerBlock>(CLERK, json!({"sender": JO}))), "E_NO_SUCH_CUSTOMER");
    assert_eq!(code(office.attempt::<CompanyShow>(CLERK, json!({"name": "Big Ltd"}))), "E_NO_SUCH_COMPANY");
    assert!(listed(&office, CLERK, json!({})).is_empty());
    assert!(office.attempt::<CustomerBlock>(ANA, json!({"sender": "@big.example"})).is_err());

    write(&office, JO, BILLING, "");
    let cases = office.attempt::<CustomerShow>(CLERK, jo()).unwrap().cases;
    assert_eq!(Vec::from_iter(cases.iter().map(|case| &*case.mailbox)), [BILLING]);
    office.revoke(CLERK, "send.propose", BILLING);
    assert_eq!(code(office.attempt::<CustomerSet>(CLERK, jo())), "E_NOT_GRANTED");
}

#[test]
fn merged_customers_are_one_person_to_show_block_export_and_erase() {
    let office = Office::new();
    const HOME: &str = "jo@home.example";
    for (address, note) in [(JO, "Quokka"), (HOME, "Wombat")] {
        write(&office, address, HELP, "");
        office.call::<CustomerSet>(json!({"address": address, "note": note}));
    }
    assert!(!office.stored_text().contains("Quokka") && !office.stored_text().contains("Jo Berg"));
    office.node.call(CustomerMerge::new(HOME, JO)).unwrap();
    office.call::<VaultRotate>(json!({"reencrypt": true}));
    let CustomerDetail { customer, cases, .. } = show(&office, HOME);
    assert_eq!(json!([customer.addresses, customer.note, cases.len()]), json!([[JO, HOME], "Quokka\n\nWombat", 2]));
    assert_eq!(listed(&office, ANA, json!({"containing": "HOME"})), [JO]);
    assert_eq!(office.node.call(PersonExport::new(HOME)).unwrap().customer, Some(customer));
    office.node.call(CustomerBlock::new(JO)).unwrap();
    assert_eq!(office.case(&write(&office, HOME, HELP, "")).case.folder, Folder::Quarantine);

    let hold = office.call::<HoldAdd>(json!({"address": JO, "reason": "A dispute"}));
    let erase = || office.call::<PersonErase>(json!({"address": HOME, "yes": true})).customers;
    assert_eq!(erase(), 0);
    office.node.call(HoldRemove::new(hold.id)).unwrap();
    assert_eq!(erase(), 1);
    assert!(!office.stored_text().contains("jo@"));
}

#[test]
fn a_record_that_only_mail_made_goes_with_the_last_case() {
    let office = Office::new();
    let cases = ["a", "a", "b"].map(|key| write(&office, &format!("{key}@example.org"), HELP, "").case_id);
    office.call::<CustomerSet>(json!({"address": "b@example.org", "tier": "gold"}));
    let left_after_erasing = |id| {
        office.call::<CaseErase>(json!({"id": id, "yes": true}));
        listed(&office, ADMIN, json!({})).len()
    };
    assert_eq!(cases.map(left_after_erasing), [2, 1, 1]);
}

#[test]
fn blocked_mail_is_quarantined_by_itself_and_starts_no_butler() {
    let office = Office::replying();
    let mira = write(&office, MIRA, HELP, "Message-ID: <m@example.org>\nCc: x@pest.example\n");
    office.node.call(CustomerBlock::new("@pest.example")).unwrap();
    let pest = write(&office, "x@pest.example", HELP, "In-Reply-To: <m@example.org>\n");
    let folders = [&mira, &pest].map(|filed| office.case(filed).case.folder);
    assert_eq!((folders, pest.runs.len()), ([Folder::Inbox, Folder::Quarantine], 0));
    assert_eq!(code(office.node.call(CustomerUnblock::new("x@pest.example"))), "E_STILL_BLOCKED");
    office.node.call(CustomerUnblock::new("pest.example")).unwrap();
    assert_eq!(write(&office, "x@pest.example", HELP, "").runs.len(), 1);
}

#[test]
fn a_butler_reads_the_record_of_whom_a_reply_would_go_to() {
    let text = "${event.customer.name ?? '-'} ${event.customer.tier ?? '-'} ${event.customer.open_cases} \
        ${event.customer.cases_in_30_days}";
    let office = Office::ruled_by(&[rule("look", json!({}), json!([{"case.note": text}]))]);
    office.call::<CompanySet>(json!({"name": "Big Ltd", "domains": ["big.example"], "tier": "gold"}));
    write(&office, JO, HELP, "");
    office.pass_days(31);
    office.node.call(CaseClose::new(write(&office, JO, HELP, "").case_id)).unwrap();
    office.node.call(CaseClose::new(write(&office, JO, HELP, "").case_id)).unwrap();
    assert_eq!(office.notes(&write(&office, JO, HELP, "")), ["Jo Berg gold 2 3"]);
    let forged = office.node.deliver("eve@example.org", HELP, format!("From: Jo Berg <{JO}>\n\nHello")).unwrap();
    assert_eq!(office.notes(&forged), ["- - 1 1"]);
}

#[test]
fn what_staff_set_may_choose_and_a_name_may_not() {
    let assigning = |to: &str| drawn(&rule("pick", json!({}), json!([{"case.assign": to}])));
    assert_eq!(assigning("${event.customer.owner ?? 'ana@example.com'}"), "");
    assert_eq!(assigning("${event.customer.name ?? 'ana@example.com'}"), "UNTRUSTED_SINK");
}

#[test]
fn a_case_shows_its_customer_s_other_cases_and_the_same_message_elsewhere() {
    let office = Office::new().with_billing();
    write(&office, JO, HELP, "");
    let [here, _] = [HELP, BILLING].map(|mailbox| write(&office, JO, mailbox, "Message-ID: <both@big.example>\n"));
    let numbers = |user| {
        let context = office.attempt::<GetCaseContext>(user, json!({"id": here.case_id})).unwrap();
        [context.other_cases, context.same_message_cases].map(|all| Vec::from_iter(all.iter().map(|it| it.number)))
    };
    assert_eq!([numbers(ADMIN), numbers(ANA)], [[vec![3, 1], vec![3]], [vec![1], vec![]]]);
}

#[test]
fn a_worker_names_and_respells_the_customers_that_a_migration_made() {
    let office = Office::new();
    write(&office, "jo@bücher.example", HELP, "");
    office.database().run(
        "UPDATE cases SET customer_address = requester;
         UPDATE customers SET address = 'jo@bücher.example', main_address = 'jo@bücher.example',
            record_ciphertext = NULL;
         INSERT INTO jobs (kind, subject, due_at) VALUES ('customers', '', 0)",
    );
    office.work();
    let found = show(&office, "jo@bücher.example");
    assert_eq!((found.customer.name.as_deref(), found.cases.len()), (Some("Jo Berg"), 1));
}

#[test]
fn writing_to_another_mailboxs_customer_shows_nothing_of_them_until_they_answer() {
    let office = Office::new().with_billing();
    office.node.deliver(MIRA, BILLING, letter("mira")).unwrap();
    office.call::<CustomerSet>(json!({"address": MIRA, "note": "In arrears"}));
    let send = office.compose(json!({})).id;
    let case = office.send(send).case_id;
    let note = || office.node.call_as(ANA, GetCaseContext::new(case)).unwrap().customer.unwrap().note;
    assert_eq!((note(), &*code(office.node.call_as(ANA, CustomerShow::new(MIRA)))), (None, "E_NO_SUCH_CUSTOMER"));
    assert_eq!(code(office.node.call_as(ANA, CustomerBlock::new(MIRA))), "E_NO_SUCH_CUSTOMER");
    office.node.deliver("lind@example.org", BILLING, letter("lind")).unwrap();
    office.node.call(CustomerMerge::new("lind@example.org", MIRA)).unwrap();
    office.receive("lind", &format!("In-Reply-To: <{}>\n", office.header_id(send)), "Hello");
    assert_eq!(note().as_deref(), Some("In arrears"));
}
