//! Search.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;

/// The numbers of the cases that are found, over all pages.
fn found(office: &Office, query: &str) -> Vec<u64> {
    let (mut numbers, mut after) = (Vec::new(), None);
    loop {
        let page = office.call::<Search>(json!({"query": query, "limit": 2, "after": after}));
        numbers.extend(page.items.iter().map(|hit| hit.case_number));
        after = page.next;
        if after.is_none() {
            return numbers;
        }
    }
}

#[test]
fn words_phrases_and_operators_find_what_a_person_means() {
    let office = Office::new();
    let bodies = [
        ("oak", "The walnut shelf arrived cracked"),
        ("elm", "A cracked\nwalnut in the Mu\u{308}sli, Große Straße"),
        ("big.oak", "注文した本棚がまだ届きません ｶﾞｲﾄﾞ"),
        ("ash", "Order AB-1234, ΟΔΥΣΣΕΥΣ. 棚の本 สวัสดีครับ"),
    ];
    let cases = bodies.map(|(key, body)| {
        office.clock.advance(DAY);
        office.receive(key, "Subject: Question\nCc: kim@example.net\n", body).case_id
    });
    let with_a_file = "From: fir@example.org\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\
        Content-Type: text/html\n\n<p>Wal<b>nut</b></p>\n--b\nContent-Type: image/png; name=plan_2026.png\n\nx\n--b--";
    let fifth = office.node.deliver("fir@example.org", HELP, with_a_file).unwrap().case_id;
    office.call::<CaseSnooze>(json!({"id": fifth, "until": "1d"}));
    office.call::<CaseAssign>(json!({"id": cases[2], "assignee": ADMIN}));
    office.call::<CaseNote>(json!({"id": cases[3], "text": "Promised a voucher"}));
    office.compose(json!({"caseId": cases[0], "to": ["oak@example.org"], "body": "A new voucher"}));
    office.call::<CaseLabel>(json!({"id": cases[1], "add": ["key account"]}));
    office.node.call(CaseClose::new(cases[0])).unwrap();
    assert!(office.node.call(Search::new("walnut")).unwrap().behind);
    office.work();
    assert!(!office.node.call(Search::new("walnut")).unwrap().behind);

    let expected: [(&str, &[u64]); 33] = [
        ("WALNUT", &[5, 2, 1]),
        ("shelf walnut", &[1]),
        ("\"cracked walnut\"", &[2]),
        ("“walnut cracked", &[]),
        ("wa", &[]),
        ("müsli grosse", &[2]),
        ("οδυσσευς", &[4]),
        ("本棚", &[3]),
        ("棚", &[4, 3]),
        ("ガイド", &[3]),
        ("ครับ", &[4]),
        ("ab-1234", &[4]),
        ("plan", &[5]),
        ("has:attachment", &[5]),
        ("voucher is:note", &[4]),
        ("voucher is:sent to:oak@example.org", &[1]),
        ("From:OAK@example.org", &[1]),
        ("from:oak", &[3, 1]),
        ("to:example.net walnut", &[2, 1]),
        ("from:walnut", &[]),
        ("walnut label:\"Key Account\"", &[2]),
        ("walnut is:open", &[5, 2]),
        ("walnut is:closed is:open", &[]),
        ("question after:2026-03-04 before:2026-03-06", &[3, 2]),
        ("shelf mailbox:HELP@example.com", &[1]),
        ("label:\"Key Account\"", &[2]),
        ("label:\"Key Account\" label:other", &[]),
        ("label:\"Key Account\" is:closed", &[]),
        ("is:closed", &[1, 1]),
        ("is:open before:2026-03-06", &[3, 2]),
        ("is:mine", &[3]),
        ("is:snoozed", &[5]),
        ("a OR ( NEAR(* '; --", &[]),
    ];
    expected.into_iter().for_each(|(query, numbers)| assert_eq!(found(&office, query), numbers, "{query}"));
    for query in ["", "\" *", "is:purple", "after:soon", "label:", "has:wings", &"a ".repeat(600)] {
        assert!(matches!(office.node.call(Search::new(query)), Err(mailda::Error::Refused(_))), "{query}");
    }
}

#[test]
fn nothing_is_found_or_hinted_at_without_a_grant_and_no_word_is_stored() {
    let office = Office::new().with_billing();
    office.receive("a", "", &format!("{} marzipan {}", "before ".repeat(50), "after ".repeat(50)));
    let search = |user, query: &str| office.node.call_as(user, Search::new(query));
    assert!(!search("clerk@example.com", "marzipan").unwrap().behind);
    office.work();
    office.revoke(BEN, "mailbox.content.read", HELP);
    assert!([BEN, "clerk@example.com"].into_iter().all(|user| search(user, "marzipan").unwrap().items.is_empty()));
    assert_eq!(code(search("clerk@example.com", "marzipan mailbox:help@example.com")), "E_NO_SUCH_MAILBOX");
    let snippet = search(ANA, "marzipan").unwrap().items.remove(0).snippet;
    assert!(snippet.starts_with("…before before before before marzipan after"), "{snippet}");
    assert!(snippet.ends_with('…'), "{snippet}");
    assert!(!office.stored_text().contains("marzipan"));
}

#[test]
fn a_restored_node_indexes_anew_and_a_rotated_key_changes_nothing() {
    let office = Office::new();
    let id = office.receive("a", "", "walnut").case_id;
    office.work();
    office.node.call(VaultRotate::new()).unwrap();
    office.call::<CaseNote>(json!({"id": id, "text": "walnut"}));
    office.compose(json!({"caseId": id, "body": "walnut"}));
    office.work();
    assert_eq!(found(&office, "walnut"), [1; 3]);
    let restored = office.restored();
    restored.receive("b", "", "walnut");
    restored.work();
    assert_eq!(found(&restored, "walnut").iter().sum::<u64>(), 5);
}

#[test]
fn a_search_with_no_word_finds_the_same_whether_few_cases_fit_it_or_many() {
    let office = Office::new();
    let cases = ["a", "b", "c", "d", "e"].map(|key| {
        office.clock.advance(MINUTE);
        office.deliver(key).case_id
    });
    office.node.call(CaseClose::new(cases[1])).unwrap();
    office.work();
    assert_eq!(found(&office, "is:open"), [5, 4, 3, 1]);
    // Open cases with no mail, which fit the query and have nothing to find.
    office.database().run(&format!(
        "WITH RECURSIVE copies (n) AS (SELECT 100000 UNION ALL SELECT n + 1 FROM copies WHERE n < 100000 + {})
         INSERT INTO cases (id, conversation_id, mailbox_id, state, message_count, created_at, subject, number)
         SELECT substr(id, 1, 24) || n, substr(conversation_id, 1, 24) || n, mailbox_id, state, 0, created_at, '', n
         FROM cases, copies WHERE number = 1",
        budgets::LIST_FEW_CASES.value()
    ));
    assert_eq!(found(&office, "is:open"), [5, 4, 3, 1]);
    assert_eq!(found(&office, "is:closed"), [2]);
}

#[test]
fn a_part_of_a_word_or_a_number_finds_it_unless_it_is_in_quotes() {
    let office = Office::new();
    let message = "From: Siv Åkesson <siv@example.org>\n\nThe hinges of SO9914402, parcel 00340434161094042557";
    office.node.deliver("siv@example.org", HELP, message).unwrap();
    office.work();
    for query in ["hinge", "Åkess", "from:akess", "9914402", "so99", "99144", "4402", "94042557", "the-hin"] {
        assert_eq!(found(&office, query), [1], "{query}");
    }
    for query in ["\"hinge\"", "inges", "hinged", "1440", "si@example.org"] {
        assert_eq!(found(&office, query), [0; 0], "{query}");
    }
    assert_eq!(office.node.call(Search::new("Åkess")).unwrap().items[0].from_name.as_deref(), Some("Siv Åkesson"));
}

#[test]
fn a_case_is_found_by_its_number_and_by_what_its_fields_hold_now() {
    let office = Office::new().with_billing().with_profile(json!({"fields": {"order": {"type": "text"}}}));
    let id = office.deliver("a").case_id;
    office.receive("b", "", "About order #1");
    for value in ["AB-7001", "AB-7002"] {
        office.clock.advance(MINUTE);
        office.call::<CaseSet>(json!({"id": id, "field": "order", "value": value}));
    }
    office.work();
    assert_eq!(office.node.call(Search::new("7002")).unwrap().items[0].snippet, "order: AB-7002");
    assert_eq!(["7001", "7002", "#1", "is:open"].map(|it| found(&office, it)), [&[][..], &[1], &[1, 2], &[2, 1]]);
    assert!(office.node.call_as("clerk@example.com", Search::new("#1")).unwrap().items.is_empty());
    assert!(!office.stored_text().contains("AB-7002"));

    office.call::<CaseSet>(json!({"id": id, "field": "order", "value": "AB-7003"}));
    office.work();
    assert_eq!(["7002", "7003"].map(|query| found(&office, query).len()), [0, 1]);
}

#[test]
fn a_hit_opens_on_its_message_however_far_back_that_is() {
    let office = Office::new();
    let first = office.deliver("mira").message_id;
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ANA));
    for more in [3, budgets::CONSOLE_CARDS_PER_PAGE.value()] {
        for _ in 0..more {
            office.follow_up("mira");
        }
        eventually("the mail is indexed", || {
            office.work();
            !office.node.call(Search::new("quote")).unwrap().behind
        });
        let hits = session.get("/search?q=quote").body;
        let link = hits.split('"').find(|link| link.ends_with(&format!("#{first}"))).unwrap();
        assert!(session.get(link.split_once('#').unwrap().0).body.contains(&format!("id=\"{first}\" open")));
    }
}
