use super::*;
use mailda_base::clock::Time;
use runtime_ids::{MailboxId, MessageId};
use serde_json::json;

/// Plays a story such as `ask@0 answer@2`, in hours. Gives each clock as its target, its due hour and its end.
fn clocks_after(story: &str) -> String {
    let targets =
        json!({"default": {"first_answer": "4h", "next_answer": "2h", "close": "10h"}, "Gold": {"first_answer": "1h"}});
    let mailbox = MailboxId::mint();
    let profiles = &[(mailbox, serde_json::from_value(json!({"targets": targets})).unwrap())];
    let (mut moments, mut clocks, mut standing, mut tier) = (Vec::new(), Vec::new(), CaseStatus::Open, None);
    for (word, hour) in story.split(' ').map(|step| step.split_once('@').unwrap()) {
        let now = Time::from_seconds(hour.parse::<i64>().unwrap() * 3600);
        let mut happen = |what| moments.push(Moment { at: now, what });
        match word {
            "ask" | "old" => happen(Happening::Asked { message: MessageId::mint(), is_history: word == "old" }),
            "answer" => happen(Happening::Answered),
            "close" => happen(Happening::PutAway),
            "gold" => tier = Some("gold"),
            _ => {}
        }
        if matches!(word, "ask" | "reopen") && standing != CaseStatus::Open {
            happen(Happening::BroughtBack);
        }
        standing = match word {
            "close" => CaseStatus::Closed,
            "spam" => CaseStatus::Quarantined,
            "ask" | "reopen" => CaseStatus::Open,
            _ => standing,
        };
        moments.retain(|moment| word != "cancel" || moment.what != Happening::Answered);
        clocks = update(clocks, &Situation { moments: &moments, standing, tier, mailbox, profiles, now });
    }
    let hour = |time: Option<Time>| time.map_or("-".into(), |time| (time.seconds() / 3600).to_string());
    let mut shown =
        Vec::from_iter(clocks.iter().map(|it| format!("{} {} {}", it.target, hour(it.due_at), hour(it.ended_at))));
    shown.sort();
    shown.join(", ")
}

#[test]
fn clocks_follow_the_conversation() {
    let stories = [
        ("ask@0 ask@3", "close 10 -, first_answer 4 -"),
        ("ask@0 answer@3", "close - -, first_answer 4 3"),
        ("ask@0 answer@3 ask@50", "close 57 -, first_answer 4 3, next_answer 52 -"),
        ("ask@0 answer@12 ask@50 close@51", "close 10 51, first_answer 4 12, next_answer - -"),
        ("ask@0 answer@3 cancel@5", "close 10 -, first_answer 4 -"),
        // The time that it was closed does not count.
        ("ask@0 close@1 reopen@100", "close 109 -, first_answer 103 -"),
        // A message that needed no answer is not counted against the next one.
        ("ask@0 close@1 ask@100", "close 109 -, first_answer - -, first_answer 104 -"),
        ("ask@0 close@5 ask@100 answer@101", "close - -, first_answer 104 101, first_answer 4 -"),
        ("ask@0 gold@0", "close 10 -, first_answer 1 -"),
        ("ask@0 answer@3 gold@4", "close - -, first_answer 4 3"),
        ("ask@0 spam@9", ""),
        ("ask@0 spam@1 reopen@9", "close 10 -, first_answer 4 -"),
        ("old@0", ""),
        ("old@0 answer@1 ask@100", "close 110 -, next_answer 102 -"),
    ];
    for (story, clocks) in stories {
        assert_eq!(clocks_after(story), clocks, "{story}");
    }
}
