//! Random desks of two mailboxes, with services, policies and every trigger.

use super::grammar::expand;
use contract::SourceFile;
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

pub(super) const MAILBOXES: [&str; 2] = ["help@example.com", "billing@example.com"];
pub(super) const ANY_STEPS: &str = "«all steps»";
const ON_A_HOOK: &str = "hook, connector: shop, hook: shipped";

/// Each is a kind, a name and the rest of a document.
const SETTING: [(&str, &str, &str); 13] = [
    ("Team", "support", "members: [ana@example.com, ben@example.com]"),
    ("Team", "leads", "members: [ben@example.com]"),
    (
        "Mailbox",
        "help@example.com",
        "members: ['team:support'], aliases: [hello@example.com], trust_authentication: «flag»,
         approvers: ['team:«team»'],
         hours: {time_zone: Europe/Berlin, weekly: {mon: ['09:00-17:00'], sat: ['22:00-06:00']}},
         fields: {order: {type: text}, count: {type: integer}, tier: {type: choice, of: [gold, refund]}}",
    ),
    (
        "Mailbox",
        "billing@example.com",
        "members: [ana@example.com, ben@example.com], reply_to: author, trusted_senders: [form@shop.example],
         targets: {gold: {first_answer: 3h}},
         fields: {order: {type: integer}, count: {type: text}, tier: {type: text}}",
    ),
    (
        "Values",
        "team",
        "values: {team: [ana@example.com, ben@example.com], topics: [refund, a, Fund],
         owners: {big.example: ben@example.com}}",
    ),
    (
        "Connector",
        "shop",
        "mailboxes: [help@example.com, billing@example.com], url: 'https://shop.example.com', operations: {
         order: {method: GET, input: [number], «reach»},
         latest: {method: GET, path: /latest, correspondent: email, trusted: [id]},
         refund: {method: POST, path: /refunds, target: [case], input: [cents]}},
         hooks: {shipped: {secret: hook, find: {field: order, by: number}, correspondent: email}}",
    ),
    ("Model", "small", "mailboxes: [help@example.com, billing@example.com], url: 'https://m.example.com', model: m"),
    ("Model", "writer", "mailboxes: [help@example.com, billing@example.com], url: 'https://m.example.com', model: m"),
    (
        "Template",
        "hours",
        "mailboxes: [help@example.com, billing@example.com], body: 'We are open, ${event.from_name}.'",
    ),
    ("Sorter", "faq", "mailboxes: [help@example.com, billing@example.com], templates: [order, hours]"),
    ("Sorter", "topics", "mailboxes: [help@example.com, billing@example.com], labels: [a, B]"),
    ("Contact", "accounts", "mailboxes: [help@example.com, billing@example.com], address: accounts@example.net"),
    (
        "Template",
        "order",
        "mailboxes: [help@example.com, billing@example.com], body: \"It is ${event.case.fields['order'] ?? 'none'}.\",
         translations: {de: {body: \"Hallo ${event.from_name}\"}}",
    ),
];

const TRIGGERS: [&str; 17] = [
    "[mail.received, case.routed]",
    "[case.routed, case.labeled, case.closed, mail.received]",
    ON_A_HOOK,
    ON_A_HOOK,
    "case.labeled",
    "case.labeled",
    "case.assigned",
    "case.closed",
    "case.reopened",
    "case.routed",
    "mail.sent",
    "mail.bounced",
    "case.due, before: 1h",
    "case.rated",
    "manual",
    "case.idle, waitingOn: us, for: 1d",
    "case.idle, waitingOn: them, for: 1d",
];

const POLICIES: [&str; 10] = [
    "when: {actor: [RULE, rule-0]}, outcome: unattended",
    "when: {actor: RULE, label: «label»}, outcome: unattended",
    "when: {actor: RULE, label: [«label», «label»]}, outcome: «stricter»",
    "when: {actor: RULE}, outcome: require_approval, stages: [{team: support}, {team: leads}]",
    "when: {actor: RULE}, outcome: unattended",
    "when: {actor: RULE}, outcome: unattended",
    "when: {actor: RULE, model_text: «flag»}, outcome: unattended",
    "when: {actor: RULE, recipient_external: «flag»}, outcome: hold",
    "when: {actor: RULE, is_reply: «flag»}, outcome: deny",
    "when: {actor: RULE, mailbox: billing@example.com}, outcome: unattended",
];

const IN_V1: &str = r#"capabilities: [{action: send.propose, resource: 'mailbox:HOME'}],
 trigger: {event: mail.received, mailbox: HOME}, entry: a,
 nodes: [{id: a, type: guard, when: "event.subject contains '«word»'", then: b, otherwise: «node»},
  {id: b, type: case.assign, caseId: "${event.case_id}", assignee: «member», next: «node»},
  {id: c, type: wait, seconds: 7200, next: d},
  {id: d, type: draft, mailboxId: "${event.mailbox_id}", subject: Hello, body: "${event.from}", as: it, next: e},
  {id: e, type: mail.send.propose, draft: "${steps.it}", next: f},
  {id: f, type: case.close, caseId: "${event.case_id}"}]"#;

/// By a word in a Butler's steps, what it then needs.
const NEEDS: [(&str, &str, &str); 7] = [
    ("route:", "send.propose", "mailbox:ELSEWHERE"),
    ("connector: shop", "connector.use", "connector:shop"),
    ("model: small", "model.use", "model:small"),
    ("model: writer", "model.use", "model:writer"),
    ("faq", "sorter.use", "sorter:faq"),
    ("sort: topics", "sorter.use", "sorter:topics"),
    ("contact: accounts", "contact.use", "contact:accounts"),
];

fn document(version: &str, kind: &str, metadata: &str, rest: &str) -> SourceFile {
    let text = format!("---\n{{apiVersion: mailda/{version}, kind: {kind}, metadata: {{{metadata}}},\n {rest}}}\n");
    SourceFile::new(format!("{kind} {metadata}.yaml"), text)
}

pub(super) fn setting(random: &mut StdRng) -> Vec<SourceFile> {
    SETTING.map(|(kind, name, rest)| document("v2", kind, &format!("name: {name}"), &expand(rest, 0, random))).into()
}

pub(super) fn unattended(butler: usize) -> SourceFile {
    document("v1", "Policy", "name: at-once", &POLICIES[0].replace("RULE", &format!("rule-{butler}")))
}

/// One that the checker accepts. `steps` is a rule of the grammar.
pub(super) fn butler(number: usize, steps: &str, random: &mut StdRng) -> SourceFile {
    let is_valid = |file: &SourceFile| mailda_versions::checking::Checked::new(&file.text, butler_ast::Format::Yaml);
    std::iter::repeat_with(|| any_butler(number, steps, random)).take(100).find(|file| is_valid(file).is_ok()).unwrap()
}

fn any_butler(number: usize, steps: &str, random: &mut StdRng) -> SourceFile {
    let [mailbox, elsewhere] = if random.random_bool(0.8) { MAILBOXES } else { [MAILBOXES[1], MAILBOXES[0]] };
    if random.random_bool(0.1) {
        let rest = expand(IN_V1, 0, random).replace("HOME", mailbox);
        return document("v1", "Butler", &format!("name: rule-{number}, owner: team"), &rest);
    }
    let event = if random.random_bool(0.55) { "mail.received" } else { TRIGGERS.choose(random).unwrap() };
    // Only this mailbox has targets.
    let [mailbox, elsewhere] =
        if event.starts_with("case.due") { [MAILBOXES[1], MAILBOXES[0]] } else { [mailbox, elsewhere] };
    let when = if random.random_bool(0.6) { expand(", when: \"«test»\"", 2, random) } else { String::new() };
    // It reads fields that only some of the events have.
    let on_a_list_of_events = "{if: 'event.routed_from != null or event.by_butler == true', then: [«step»]}, ";
    let first = match event {
        ON_A_HOOK => "«on a hook», ",
        _ if event.starts_with('[') => on_a_list_of_events,
        _ => "",
    };
    let steps = expand(&format!("{first}{steps}"), 2, random).replace('\n', " ");
    let is_for_both = !steps.contains("route:") && random.random_bool(0.2);
    let homes = if is_for_both { &["mailbox:HOME", "mailbox:ELSEWHERE"][..] } else { &["mailbox:HOME"] };
    let at_home = homes.iter().flat_map(|home| [("mailbox.content.read", *home), ("send.propose", *home)]);
    let needed = NEEDS.into_iter().filter(|(word, ..)| steps.contains(word) || event.contains(word));
    let others = needed.map(|(_, action, resource)| (action, resource));
    let line = |(action, resource)| format!("{{action: {action}, resource: '{resource}'}}");
    let rest = format!(
        "capabilities: [{}],\n trigger: {{mailbox: {}, priority: {}, event: {event}{when}}},\n steps: [{steps}]",
        Vec::from_iter(at_home.chain(others).map(line)).join(", "),
        if is_for_both { "[HOME, ELSEWHERE]" } else { "HOME" },
        random.random_range(1..4),
    );
    // A formula stands in double quotes, where YAML has escapes.
    let rest = rest.replace("HOME", mailbox).replace("ELSEWHERE", elsewhere).replace('\\', r"\\");
    document("v2", "Butler", &format!("name: rule-{number}, owner: team"), &rest)
}

/// The Butlers come last.
pub(super) fn desk(random: &mut StdRng) -> Vec<SourceFile> {
    let mut files = setting(random);
    let butlers = random.random_range(1..7);
    for number in 0..random.random_range(0..5) {
        let policy = expand(POLICIES.choose(random).unwrap(), 0, random);
        let policy = policy.replace("RULE", &format!("rule-{}", random.random_range(0..butlers)));
        files.push(document("v1", "Policy", &format!("name: policy-{number}"), &policy));
    }
    files.extend((0..butlers).map(|number| butler(number, ANY_STEPS, random)));
    files
}
