//! The step `answer`, its spot checks, and what stops it.

use super::*;
use mailda::contract::{SendState, WaitingOn};

fn answering_shop() -> Office {
    let office = taught_shop();
    office.apply(&[answerer()]);
    office
}

impl Office {
    fn replies(&self, filed: &Delivery) -> Vec<SendSummary> {
        self.case(filed).sends
    }

    /// Asks until a reply is, or is not, picked for a spot check.
    fn ask_until(&self, key: &str, state: SendState) -> Delivery {
        let mut asked = (0..500).map(|number| self.ask(&format!("{key}{number}"), RETURN));
        asked.find(|filed| self.replies(filed)[0].state == state).unwrap()
    }
}

#[test]
fn a_sure_reply_passes_the_gates_and_counts_as_an_answer() {
    let office = answering_shop();
    let filed = office.ask("a", RETURN);
    assert_eq!(standing(&office.replies(&filed)[0]), "awaiting: butler_release_required");
    assert_eq!(office.last_send().body, body_of("returns"));
    assert_eq!(office.run(&filed).steps[0].outcome.as_deref(), Some("it is sure of `returns`"));
    office.decide::<SendRelease>(ANA).unwrap();
    office.work();
    assert_eq!(office.case(&filed).case.waiting_on, WaitingOn::Them);

    let unsure = office.ask("b", "Do you sell spare brackets?");
    assert_eq!((office.replies(&unsure).len(), standing(&office.run(&unsure).run)), (0, "finished".into()));
    // The journal has the result.
    office.node.call(SorterForget::new("faq")).unwrap();
    assert_eq!(office.run(&filed).steps.len(), 4);
}

#[test]
fn whoever_writes_again_goes_to_a_person_and_a_robot_gets_nothing() {
    let office = answering_shop().unattended();
    let filed = office.ask_until("a", SendState::Sent);
    let key = office.replies(&filed)[0].to[0].replace("@example.org", "");
    office.receive(&key, &format!("Subject: Re: Question\nIn-Reply-To: <{key}@example.org>\n"), "When are you open?");
    let anew = office.receive(&key, "Subject: Help\n", RETURN);
    let robot = office.receive("robot", "Auto-Submitted: auto-replied\n", RETURN);
    office.work();
    assert_eq!([&filed, &anew, &robot].map(|it| office.replies(it).len()), [1, 0, 0]);
    assert_eq!(office.case(&filed).case.waiting_on, WaitingOn::Us);
    assert_eq!(standing(&office.run(&robot).run), "finished");
}

#[test]
fn a_few_replies_wait_even_if_unattended_and_only_what_a_person_saw_teaches() {
    let office = answering_shop().unattended();
    let filed = office.ask_until("a", SendState::Awaiting);
    assert_eq!(office.replies(&filed)[0].caution.as_deref(), Some("spot_check"));
    office.decide::<SendRelease>(ANA).unwrap();
    let left_alone = office.ask_until("b", SendState::Sent);
    office.call::<CaseLabel>(json!({"id": left_alone.case_id, "add": ["seen"]}));
    office.work();
    let detail = office.faq();
    assert_eq!((detail.from_staff, detail.checks, detail.checks_wrong), (1, 1, 0));
}

#[test]
fn releasing_editing_and_rejecting_its_reply_each_teach_and_check_it() {
    let office = answering_shop();
    let edit = |key, body: String| {
        let id = office.replies(&office.ask(key, RETURN))[0].id;
        office.call::<SendEdit>(json!({"id": id, "body": body}));
    };
    office.ask("a", RETURN);
    office.decide::<SendRelease>(ANA).unwrap();
    edit("b", format!("Dear Bea, {}", body_of("returns")));
    edit("c", "That one was cut to size, so no.".into());
    office.ask("d", RETURN);
    office.decide::<SendCancel>(ANA).unwrap();
    assert_eq!(office.examples(), [106, 104, 104, 234]);
    assert_eq!((office.faq().checks, office.faq().checks_wrong), (4, 2));
}

#[test]
fn it_stops_being_sure_when_checks_contradict_its_bound_until_new_examples_show_it() {
    let office = answering_shop();
    for key in ["a", "b", "c"] {
        assert_eq!(office.replies(&office.ask(key, RETURN)).len(), 1);
        office.decide::<SendCancel>(ANA).unwrap();
        office.work();
    }
    assert_eq!(office.replies(&office.ask("d", "When is the showroom open?")).len(), 0);
    let detail = office.faq();
    assert!(detail.changed_at.is_some() && detail.standing.contains("contradicted"), "{detail:?}");
    assert!(office.problems().contains(&"W_SORTER_CONTRADICTED".into()));
    assert!(!office.teach(all_examples()).unwrap().detail.sorter.can_be_sure);
    office.node.call(SorterForget::new("faq")).unwrap();
    assert!(office.teach(all_examples()).unwrap().detail.sorter.can_be_sure);
}

#[test]
fn a_reply_with_a_mere_guess_is_never_unattended() {
    let office = new_shop();
    office.teach(format!("text,category\n{RETURN},returns")).unwrap();
    let draft = json!({"sorter.draft": {"sorter": "faq", "template": "${steps.sorted.guess}", "as": "it"}});
    let steps = json!([{"sort": "faq"}, draft, {"mail.send.propose": {"draft": "${steps.it}"}}]);
    office.apply(&[rule("test", json!({}), steps)]);
    let office = office.unattended();
    assert_eq!(office.replies(&office.ask("a", RETURN))[0].caution.as_deref(), Some("spot_check"));
}

#[test]
fn a_sorting_waits_while_its_butler_is_paused_and_ends_without_its_grant() {
    let office = answering_shop();
    let filed = office.receive("a", "", RETURN);
    office.node.call(ButlerPause::new("test")).unwrap();
    office.work();
    assert_eq!(standing(&office.run(&filed).run), "waiting: calling");
    office.node.call(ButlerResume::new("test")).unwrap();
    office.work();
    assert_eq!(office.replies(&filed).len(), 1);

    let filed = office.receive("b", "", RETURN);
    office.revoke("test", "mailbox.content.read", HELP);
    office.work();
    assert!(standing(&office.run(&filed).run).starts_with("refused"));
}

#[test]
fn the_prover_takes_a_sorter_to_choose_anything_but_only_for_a_persons_first_message() {
    let office = answering_shop().unattended();
    let promise = |when: &str, never: &str| {
        let promise = document("Promise", "it", json!({"mailbox": HELP, "when": when, "never": never}));
        office.try_to_apply(&[promise]).map(drop).map_err(|error| error.into_refusal().code)
    };
    let replies = "length(outcome.replies) > 0";
    assert_eq!(promise("event.subject == 'My lawyer'", replies), Err("E_PROMISE_BROKEN".into()));
    assert_eq!(promise("not event.is_new_case or event.is_automated", replies), Ok(()));
    assert_eq!(promise("true", "outcome.failed"), Ok(()));
}

#[test]
fn dropping_a_flood_or_leaving_a_lost_reply_be_does_not_say_that_it_was_wrong() {
    let office = answering_shop().unattended();
    office.config("breaker.volume_max_recipients", 1);
    office.post.answers.lock().push_back(mailda::Handover::Unknown("The line dropped".into()));
    office.ask_until("a", SendState::Unknown);
    office.decide::<SendCancel>(ANA).unwrap();
    // A spot check waits for a person, and not behind the breaker.
    (0..8).for_each(|number| _ = office.ask(&format!("flood{number}"), RETURN));
    assert!(office.node.call(SendDrop::new("test")).unwrap().dropped > 0);
    office.work();
    assert_eq!((office.faq().from_staff, office.faq().checks), (0, 0));
}

#[test]
fn one_question_sent_twice_at_once_gets_at_most_one_unattended_reply() {
    let office = answering_shop().unattended();
    for subject in ["Question", "Help"] {
        office.receive("a", &format!("Subject: {subject}\n"), RETURN);
    }
    office.work();
    assert!(office.offered().len() <= 1);
}

#[test]
fn a_persons_rejection_is_a_check_whatever_an_agent_did_and_an_agents_is_none() {
    let office = answering_shop();
    let token = office.scoped(ANA, "draft");
    let labelled = office.ask("a", RETURN);
    office.decide::<SendCancel>(ANA).unwrap();
    let label: CaseLabel = serde_json::from_value(json!({"id": labelled.case_id, "add": ["seen"]})).unwrap();
    office.node.call_with_token(&token, label).unwrap();
    let reply = office.replies(&office.ask("b", RETURN))[0].id;
    office.node.call_with_token(&token, SendCancel::new([reply])).unwrap();
    office.work();
    assert_eq!((office.faq().checks, office.faq().checks_wrong), (1, 1));
}

#[test]
fn an_agents_label_does_not_make_a_sorters_label_wrong() {
    let labeller = rule("test", json!({}), json!([{"sort": "faq"}, {"label": "${steps.sorted.choice}"}]));
    let office = Office::ruled_by(&[sorter(json!({"templates": [], "labels": ANSWERS})), labeller]);
    office.teach(all_examples()).unwrap();
    let filed = office.ask("a", RETURN);
    office.reply(&filed, json!({"body": "Here."}));
    assert_eq!((office.faq().checks, office.faq().checks_wrong), (1, 0));
    let label: CaseLabel = serde_json::from_value(json!({"id": filed.case_id, "add": ["parcel"]})).unwrap();
    office.node.call_with_token(&office.scoped(ANA, "triage"), label).unwrap();
    office.work();
    assert_eq!(office.faq().checks_wrong, 0);
}
