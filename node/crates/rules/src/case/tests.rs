use super::*;

const ANA: Actor = Actor::Person { name: "ana@example.com", takes: false };
const BLIND_BUTLER: Actor = Actor::Butler { name: "tidy", has_seen_holder: false };

fn open_case() -> Case {
    Case {
        mailbox: "help@example.com".into(),
        is_closed: false,
        holder: None,
        folder: Folder::Inbox,
        snoozed_until: None,
        labels: BTreeSet::new(),
        routed_to: None,
    }
}

fn held_by(name: &str) -> Case {
    Case { holder: Some(name.into()), ..open_case() }
}

fn candidate(name: &str, may_work_it: bool, is_away: bool) -> Candidate {
    Candidate { name: name.into(), may_work_it, is_away }
}

fn refusal(case: &Case, actor: Actor, change: &Change) -> Option<String> {
    apply(case, actor, change).err().map(|error| error.into_refusal().code)
}

#[test]
fn whatever_takes_a_case_from_its_holder_is_refused_to_people_and_butlers_alike() {
    let other = open_case();
    let changes = [
        Change::Assign { candidates: &[candidate("cy@example.com", true, false)], asked_for: &[] },
        Change::Unassign,
        Change::Close,
        Change::Archive,
        Change::Quarantine { reason: None },
        Change::Snooze { until: Time(1) },
        Change::Route { mailbox: "billing@example.com", successor: CaseId::mint() },
        Change::MergeInto(&other),
    ];
    let deliberate =
        [Actor::Person { name: "ana@example.com", takes: true }, Actor::Butler { name: "tidy", has_seen_holder: true }];
    for change in &changes {
        for actor in [ANA, BLIND_BUTLER] {
            assert_eq!(refusal(&held_by("ben@example.com"), actor, change).as_deref(), Some("case_held"));
        }
        for actor in deliberate {
            assert_eq!(refusal(&held_by("ben@example.com"), actor, change), None);
        }
        assert_eq!(refusal(&held_by("ana@example.com"), ANA, change), None);
        assert_eq!(refusal(&held_by("tidy"), BLIND_BUTLER, change), None);
    }
}

#[test]
fn a_routed_case_is_closed_and_takes_no_more_changes() {
    let route = Change::Route { mailbox: "billing@example.com", successor: CaseId::mint() };
    let routed = apply(&held_by("ana@example.com"), ANA, &route).unwrap();
    assert_eq!((routed.state(), &routed.holder), (CaseState::Closed, &None));
    for change in [route, Change::Reopen, Change::Annotate, Change::Send, Change::Restore] {
        assert_eq!(refusal(&routed, ANA, &change).as_deref(), Some("case_routed"));
    }
}

#[test]
fn a_case_goes_to_the_first_member_who_is_there_and_a_person_may_name_one_who_is_away() {
    let holder = |case: &Case, actor, candidates: &[Candidate]| {
        apply(case, actor, &Change::Assign { candidates, asked_for: &[] }).unwrap().holder
    };
    let team = [candidate("outsider", false, false), candidate("away", true, true), candidate("there", true, false)];
    assert_eq!(holder(&open_case(), BLIND_BUTLER, &team).unwrap(), "there");
    assert_eq!(holder(&open_case(), BLIND_BUTLER, &team[..2]), None);
    assert_eq!(holder(&open_case(), ANA, &team).unwrap(), "away");
    assert_eq!(holder(&held_by("away"), BLIND_BUTLER, &team).unwrap(), "away");
    let to_an_outsider = Change::Assign { candidates: &team[..1], asked_for: &[] };
    assert_eq!(refusal(&open_case(), ANA, &to_an_outsider).unwrap(), "assignee_may_not_work_it");
}

#[test]
fn labels_are_folded_and_one_that_is_named_on_both_sides_is_added() {
    let change = Change::Label { add: &["  VIP  Customer".into()], remove: &["vip customer".into()] };
    assert_eq!(apply(&open_case(), ANA, &change).unwrap().labels, ["vip customer".to_string()].into());
}

#[test]
fn only_a_person_may_send_on_a_case_in_quarantine() {
    let spam = apply(&open_case(), ANA, &Change::Quarantine { reason: None }).unwrap();
    assert_eq!(refusal(&spam, BLIND_BUTLER, &Change::Send).unwrap(), "case_quarantined");
    assert_eq!(refusal(&spam, ANA, &Change::Send), None);
}
