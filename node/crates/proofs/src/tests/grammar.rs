//! Random formulas and steps. In a rule, `«name»` stands for any of that name's rules.

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

/// The first of each are leaves, which are all that is picked once an expansion is deep enough.
struct Rules {
    leaves: &'static [&'static str],
    others: &'static [&'static str],
}

const WORDS: &[&str] = &["refund", "Fund", "LAW", "lawyer", "#", "7", "straße", "STRASSE", "İ", "k", "a b", "é", ""];
const PATTERNS: &[&str] = &[
    r"(?i)\bfund\b",
    "(?i)lawyer|judge",
    "#[0-9]{2,4}",
    r"^\s*$",
    r"(?m)^Order: *(\w+)$",
    "([0-9]+)",
    r"(?i)k\B",
    r"\w\W\w",
    "^[A-Z]",
    "(?i)ss|é$",
    "[^ -~]",
];

const TEXT: Rules = Rules {
    leaves: &[
        "event.subject",
        "event.subject",
        "event.text",
        "event.text",
        "event.new_text",
        "event.from",
        "event.from_name",
        "event.return_path",
        "event.reply_to",
        "event.headers['X-Priority']",
        "event.headers['Precedence']",
        "event.headers['Auto-Submitted']",
        "event.headers['X-Spam-Flag']",
        "event.automated_reason",
        "event.received_weekday",
        "event.received_time",
        "event.delivered_to",
        "event.case.fields['order']",
        "event.attachments[0]['filename']",
        "event.cc[0]",
        "event.customer.name",
        "event.customer.company",
    ],
    others: &[
        "lower(«text»)",
        "upper(«text»)",
        "trim(«text»)",
        "truncate(«text», «number»)",
        "domain(«text»)",
        "capture(«text», '«pattern»')",
        "(«text» ?? «text»)",
        "(«text» ?? '«word»')",
        "replace(«text», '«word»', '«word»')",
        "one_of(«text», org.topics)",
        "org.owners[domain(event.from)]",
        "split(«text», ' ')[«number»]",
        "join(event.cc, ',')",
    ],
};

const INTEGER: Rules = Rules {
    leaves: &["«number»", "«number»", "event.attachment_count", "length(event.to)", "length(event.case.labels)"],
    others: &[
        "(length(«text») ?? 0)",
        "(number(«text») ?? 0)",
        "number(capture(«text», '([0-9]+)'))",
        "(«integer» + «integer»)",
        "(«integer» - «integer»)",
        "(«integer» * «number»)",
        "(event.case.seconds_unanswered ?? 0)",
        "(event.case.seconds_since_answer ?? 0)",
        "(event.case.fields['count'] ?? 0)",
        "event.customer.open_cases",
        "event.customer.cases_in_30_days",
        "length(filter(event.attachments, it.filename icontains 'invoice'))",
    ],
};

const TEST: Rules = Rules {
    leaves: &[
        "event.subject icontains '«word»'",
        "event.text icontains '«word»'",
        "event.text icontains '«word»'",
        "«text» icontains '«word»'",
        "«text» contains '«word»'",
        "«text» matches '«pattern»'",
        "«text» matches '«pattern»'",
        "«text» == '«word»'",
        "«text» == «text»",
        "«text» == null",
        "«text»",
        "(«text» ?? '') < '«bound»'",
        "«text» in org.topics",
        "«integer» > «integer»",
        "«integer» == «integer»",
        "«integer» <= «integer»",
        "domain(event.from) == 'big.example'",
        "any(event.attachments, it.filename matches '(?i)invoice' and it.bytes > «number»)",
        "all(event.attachments, it.content_type == 'application/pdf')",
        "event.cc contains 'noah@example.org'",
        "event.is_new_case",
        "event.is_automated",
        "event.is_requester",
        "event.is_spam",
        "event.in_hours",
        "event.dmarc == 'fail'",
        "event.customer.tier == 'silver'",
        "event.customer.language == 'de'",
        "event.customer.owner == event.case.assignee",
        "event.case.labels contains '«label»'",
        "event.case.assignee == null",
        "event.case.assignee == '«member»'",
        "event.case.state == 'closed'",
        "event.case.folder == 'inbox'",
        "event.case.answered",
        "event.case.butler_replied",
        "event.case.fields['tier'] == 'gold'",
    ],
    others: &["not («test»)", "(«test») and («test»)", "(«test») or («test»)"],
};

/// In YAML's flow style.
const STEP: Rules = Rules {
    leaves: &[
        "{label: «label»}",
        "{label: «label»}",
        "{label: {remove: [«label»]}}",
        r#"{label: "${one_of(«text», org.topics)}"}"#,
        r#"{case.assign: "«member»"}"#,
        r#"{case.assign: "${org.team}"}"#,
        r#"{case.assign: {assignee: "${org.owners[domain(event.from)] ?? org.team}", by: turn}}"#,
        "{case.unassign: {}}",
        "{case.close: {}}",
        "{archive: {}}",
        "{reply: Thank you.}",
        "{reply: We are on it.}",
        r#"{reply: "Hello ${«text»}"}"#,
        "{reply: {body: One moment., wait: true}}",
        "{reply: {body: That is all., answers: true}}",
        "{reply: {template: order}}",
        "{mail.forward: {contact: accounts}}",
        "{case.note: Noted.}",
        r#"{case.task: {title: Call back, assignee: "«member»"}}"#,
        r#"{case.upsert: {fields: {«field»: "${«text»}"}}}"#,
        "{case.upsert: {fields: {tier: gold}}}",
        "{wait: 2h}",
        "{wait: 2d}",
        "{approval.request: {title: May we, values: {cents: '5'}, optional: «flag»}}",
        r#"{connector.call: {connector: shop, operation: refund, target: {case: "${event.case_id}"},
            input: {cents: "${«integer»}"}, optional: «flag»}}"#,
    ],
    others: &[
        r#"{if: "«test»", then: [«steps»], else: [«steps»]}"#,
        r#"{if: "«test»", then: [«steps»]}"#,
        r#"{if: "«test»", then: [«ending»]}"#,
        r#"{switch: "«text» ?? ''", cases: {refund: [«step»], '1': [«step»]}, else: [«step»]}"#,
        r#"{foreach: "${event.attachments}", as: file, maxItems: 1, do: [
            {if: "steps.file.filename icontains 'invoice'", then: [{label: «label»}]}]}"#,
        r#"{lookup: {entity: case, as: case}}, {if: "steps.case.«of the case»", then: [«step»]}"#,
        r#"{wait: 2h}, {lookup: {entity: case, as: case}}, {if: "steps.case.«of the case»", then: [«step»]}"#,
        r#"{wait: 2h}, {lookup: {entity: case, as: case}}, {if: "steps.case.«of the case»", then: [{reply: So.}]}"#,
        r#"{connector.call: {connector: shop, operation: order, input: {number: "${«text»}"}, as: order,
            optional: «flag»}}, {if: "«of the order»", then: [«step»], else: [«step»]}"#,
        r#"{connector.call: {connector: shop, operation: order, input: {number: '1'}, as: order}},
            {«use»: "${steps.order.status}"}"#,
        r#"{llm.classify: {model: small, input: "${event.text}", labels: {a: One., b: Other.}, as: said,
            optional: «flag»}}, {label: "${steps.said.label ?? 'c'}"}"#,
        "{answer: faq}",
        r#"{answer: {sorter: faq, as: faq}}, {if: "steps.faq.choice == null", then: [«step»]}"#,
        r#"{sort: topics}, {label: "${steps.sorted.choice}"}, {if: "steps.sorted.guess == 'a'", then: [«step»]}"#,
        r#"{llm.summarize: {model: writer, input: "${event.text}", as: summary}},
            {case.upsert: {fields: {order: "${steps.summary.text}"}}}"#,
        r#"{llm.draft: {model: writer, input: "${event.text}", instructions: Be kind., as: answer}},
            {reply: "${steps.answer.text}"}"#,
    ],
};

fn rules_of(name: &str) -> Rules {
    let only = |leaves| Rules { leaves, others: &[] };
    match name {
        "text" => TEXT,
        "integer" => INTEGER,
        "test" => TEST,
        "step" => STEP,
        "steps" => only(&["«step»", "«step»", "«step», «step»"]),
        "all steps" => only(&["«steps»", "«steps», «step»", "«steps», «ending»"]),
        "ending" => only(&["{stop: {handled: true}}", "{stop: {}}", "{quarantine: Spam.}", "{route: {to: ELSEWHERE}}"]),
        "word" => only(WORDS),
        "pattern" => only(PATTERNS),
        "number" => only(&["0", "1", "2", "3", "7", "12", "4471"]),
        "bound" => only(&["09:00", "17", "M", "m"]),
        "label" => only(&["a", "b", "c"]),
        "member" => only(&["ana@example.com", "ben@example.com"]),
        "field" => only(&["order", "count", "tier"]),
        "flag" => only(&["true", "false"]),
        "reach" => only(&["path: /orders", "path: /orders, public: true", "path: '/{number}', correspondent: email"]),
        "node" => only(&["c", "d", "f"]),
        "use" => only(&["reply", "case.note"]),
        "of the case" => only(&["answered", "assignee == null", "labels contains 'a'", "state == 'closed'"]),
        "of the order" => only(&["steps.order", "steps.order.status == 'sent'", "(steps.order.cents ?? 0) > 7"]),
        _ => panic!("no rule is called {name}"),
    }
}

pub(super) fn expand(rule: &str, depth: usize, random: &mut StdRng) -> String {
    let Some((before, rest)) = rule.split_once('«') else { return rule.into() };
    let (name, after) = rest.split_once('»').unwrap();
    let rules = rules_of(name);
    let goes_deeper = depth > 0 && !rules.others.is_empty() && random.random_bool(0.4);
    let picked = if goes_deeper { rules.others } else { rules.leaves }.choose(random).unwrap();
    format!("{before}{}{}", expand(picked, depth - usize::from(goes_deeper), random), expand(after, depth, random))
}
