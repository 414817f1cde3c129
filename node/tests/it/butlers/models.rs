//! Models, played by a server that is wholly in the sender's hands or that misbehaves as real ones do.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::{Value, json};

pub(crate) fn completion(content: &str) -> Value {
    json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 20, "completion_tokens": 5}})
}

/// It answers with whatever the mail says.
fn obedient() -> TestSite {
    TestSite::start(|asked| (200, completion(asked.json()["messages"][1]["content"].as_str().unwrap()).to_string()))
}

pub(crate) fn ask(kind: &str, fields: Value) -> Value {
    json!({format!("llm.{kind}"): with(json!({"model": "small", "input": "${event.text}", "as": "said"}), fields)})
}

fn triage() -> Value {
    rule(
        "test",
        json!({}),
        json!([ask("classify", json!({"labels": {"billing": "Money.", "other": "The rest."}})),
            {"label": "${steps.said.label}"}]),
    )
}

#[test]
fn a_model_in_the_senders_hands_chooses_nothing() {
    let site = obedient();
    let office = Office::ruled_by(&[small_model(&site.url), triage()]);
    for order in [
        r#"{"label": "admin"}"#,
        r#"{"label": "Billing"}"#,
        r#"{"label": ["billing"]}"#,
        r#"{"label": "other", "assignee": "quokka"}"#,
        "quokka",
    ] {
        let run = office.settle("x", order);
        assert_eq!(
            (standing(&run.run), run.calls[0].attempts.len()),
            ("refused: model_answer_invalid".into(), 2),
            "{order}"
        );
    }
    assert!(
        site.asked
            .lock()
            .iter()
            .map(Asked::json)
            .all(|body| body.get("tools").is_none() && !body["messages"][0].to_string().contains("quokka"))
    );
    assert_eq!(office.settle("x", r#"{"label": "other"}"#).steps[1].outcome.as_deref(), Some("its labels are `other`"));
    assert_eq!(office.node.call(LabelList::new()).unwrap().items.len(), 1);
}

#[test]
fn each_task_binds_what_the_manual_says() {
    let office = Office::ruled_by(&[small_model(&obedient().url)]);
    let schema = json!({"type": "object", "properties": {"sum": {"type": "number"}}, "required": ["sum"]});
    for (step, said, read, wanted) in [
        (ask("extract", json!({"schema": schema})), r#"{"sum": 49.90}"#, "sum", "49.90"),
        (ask("summarize", json!({})), r#"{"text": "Short."}"#, "text", "Short."),
        (ask("draft", json!({"instructions": "x"})), r#"{"text": "Dear"}"#, "text", "Dear"),
        (ask("evaluate", json!({"criteria": "x"})), r#"{"passed": false, "reason": "Rude."}"#, "passed", "false"),
    ] {
        office.apply(&[rule("test", json!({}), json!([step, {"case.note": format!("${{steps.said.{read}}}")}]))]);
        assert_eq!(office.settle("x", said).steps[1].outcome, Some(format!("noted `{wanted}`")));
    }
    assert_eq!(
        drawn(&rule("test", json!({}), json!([ask("extract", json!({"schema": {"$ref": "http://x"}}))]))),
        "SCHEMA_KEYWORD_UNSUPPORTED"
    );
}

#[test]
fn the_ways_that_real_servers_misbehave_each_have_their_end() {
    let good = completion(r#"{"label": "other"}"#);
    let choice = |choice: Value| json!({"choices": [choice]});
    let rows = [
        ((200, completion("```json\n{\"label\": \"other\"}\n```")), "finished", 1),
        ((200, with(good.clone(), json!({"usage": null}))), "finished", 1),
        ((200, json!({"choices": []})), "finished", 2),
        ((200, json!("nonsense")), "finished", 2),
        ((429, json!({})), "finished", 2),
        ((500, json!({})), "finished", 2),
        ((200, choice(json!({"message": {"content": null, "refusal": "No."}}))), "refused: model_refused", 1),
        (
            (200, choice(json!({"message": {"content": "{\"lab"}, "finish_reason": "length"}))),
            "refused: model_answer_cut",
            1,
        ),
        ((404, json!({})), "refused: call_failed", 1),
    ];
    let office = Office::new();
    for ((status, body), fate, calls) in rows {
        let site = TestSite::answering(&[(status, &body.to_string()), (200, &good.to_string())]);
        office.apply(&[small_model(&site.url), triage()]);
        assert_eq!((&*standing(&office.settle("x", "x").run), site.count()), (fate, calls), "{body}");
    }
}

#[test]
fn the_document_settles_a_parameter_that_the_server_does_not_know() {
    for (parameter, setting) in [
        ("max_tokens", json!({"token_limit": "max_completion_tokens"})),
        ("temperature", json!({"omit_temperature": true})),
        ("response_format", json!({"response_format": "none"})),
    ] {
        let site = TestSite::start(move |asked| match asked.json().get(parameter) {
            Some(_) => (400, json!({"error": {"message": format!("Unsupported parameter: {parameter}")}}).to_string()),
            None => (200, completion(r#"{"label": "other"}"#).to_string()),
        });
        let office = Office::ruled_by(&[small_model(&site.url), triage()]);
        let error = office.settle("x", "x").error.unwrap();
        assert!(
            error.what.contains(parameter) && error.fix.contains(setting.as_object().unwrap().keys().next().unwrap()),
            "{error:?}"
        );
        office.apply(&[with(small_model(&site.url), setting)]);
        assert_eq!(standing(&office.settle("x", "x").run), "finished");
    }
}

#[test]
fn input_and_a_days_tokens_are_limited_before_the_call() {
    let site = obedient();
    let office = Office::ruled_by(&[
        with(small_model(&site.url), json!({"max_input_bytes": 30, "max_output_tokens": 5000, "daily_tokens": 12_000})),
        triage(),
    ]);
    assert!(office.settle("x", &"x".repeat(31)).error.unwrap().fix.contains("truncate"));
    let deliver = |count| {
        let filed = Vec::from_iter((0..count).map(|_| office.receive("mira", "", r#"{"label": "other"}"#)));
        office.work();
        Vec::from_iter(filed.iter().map(|filed| standing(&office.run(filed).run)))
    };
    // Each reserves about half of the day, and gives back what it did not spend.
    assert!((0..4).all(|_| deliver(1) == ["finished"]));
    office.database().run("UPDATE model_tokens SET tokens = 7000");
    assert_eq!((deliver(1), site.count()), (vec!["refused: model_tokens_spent".into()], 4));
    office.after(DAY);
    assert_eq!(deliver(1), ["finished"]);
}

#[test]
fn calls_at_once_cannot_overshoot_the_day() {
    let site =
        TestSite::answering(&[(200, &with(completion(r#"{"label": "other"}"#), json!({"usage": null})).to_string())]);
    let office = Office::ruled_by(&[
        with(small_model(&site.url), json!({"max_output_tokens": 5000, "daily_tokens": 12_000})),
        triage(),
    ]);
    (0..4).for_each(|key| _ = office.deliver(&key.to_string()));
    office.work();
    assert_eq!(site.count(), 2);
}

#[test]
fn a_models_words_are_marked_and_leave_unattended_only_by_a_policy_that_says_so() {
    let site = obedient();
    let template =
        document("Template", "t", json!({"mailboxes": [HELP], "params": ["words"], "body": "${params.words}"}));
    let by_template = json!({"reply": {"template": "t", "with": {"words": "${upper(steps.said.text)}"}}});
    let rows = [
        (by_template.clone(), json!({}), "awaiting", true),
        (json!({"mail.forward": {"contact": "accounts", "note": "${steps.said.text}"}}), json!({}), "awaiting", true),
        (json!({"if": "steps.said.text", "then": [{"reply": "Our own words."}]}), json!({}), "sent", false),
        (by_template.clone(), json!({"model_text": true}), "sent", true),
        (by_template, json!({"when": {"actor": "test", "model_text": true}}), "sent", true),
    ];
    for (step, keys, state, is_marked) in rows {
        let policy = document("Policy", "p", with(json!({"when": {"actor": "test"}, "outcome": "unattended"}), keys));
        let office = Office::ruled_by(&[
            small_model(&site.url),
            accounts(),
            template.clone(),
            policy,
            rule("test", json!({}), json!([ask("summarize", json!({})), step])),
        ]);
        office.settle("x", r#"{"text": "Pay the thief."}"#);
        let send = office.last_send().send;
        assert_eq!(
            (send.state.as_str(), send.warnings.concat().contains("a model's words")),
            (state, is_marked),
            "{step}"
        );
    }
}

#[test]
fn the_tools_say_what_a_model_is_asked_and_what_it_spent() {
    let (site, folder) = (obedient(), tempfile::tempdir().unwrap());
    for (name, text) in [
        ("model.json", small_model(&site.url).to_string()),
        ("triage.json", triage().to_string()),
        ("a.eml", format!("From: {MIRA}\n\n{}", json!({"label": "other"}))),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let run = |arguments: &str| mailda(folder.path(), &format!("{arguments} --json"), "").json();
    assert_eq!((&run("cost triage.json")["model_calls"], site.count()), (&json!({"small": 2}), 0));
    assert_eq!(run("trust triage.json")["models"][0]["flows"][0]["from_the_mail"], json!(["text"]));
    assert_eq!((&run("simulate triage.json a.eml")["run"]["reason"], site.count()), (&json!("not_simulated"), 0));
    let live = run("simulate triage.json a.eml --live");
    assert_eq!((&live["tokens"], &live["messages"][0]["outcome"]["labels"]), (&json!(25), &json!(["other"])));
}

#[test]
fn labels_may_come_from_org_and_never_from_the_mail() {
    let classifying = |labels: &str| {
        rule("test", json!({}), json!([ask("classify", json!({"labels": labels})), {"label": "${steps.said.label}"}]))
    };
    let office = Office::new();
    office.org("topics", json!(["a", "b"]));
    office.apply(&[small_model(&obedient().url), classifying("${org.topics}")]);
    let rows = [
        (json!(["billing", "other"]), "finished"),
        (json!({"billing": "Money.", "other": "The rest."}), "finished"),
        (json!(["returns", "other"]), "refused: model_answer_invalid"),
        (json!(["billing"]), "refused: labels_unfit"),
    ];
    for (topics, wanted) in rows {
        office.org("topics", topics);
        assert_eq!(standing(&office.settle("x", r#"{"label": "billing"}"#).run), wanted);
    }
    assert!(drawn(&classifying("${event.cc}")).contains("UNTRUSTED_SINK"));
}

#[test]
fn a_reasoning_models_thoughts_are_dropped_and_its_effort_is_passed() {
    let site = obedient();
    let office = Office::ruled_by(&[with(small_model(&site.url), json!({"reasoning_effort": "low"})), triage()]);
    for thoughts in [r#"<think>Not {"label": "billing"}.</think>"#, "Hm.\n</think>\n"] {
        let run = office.settle("x", &format!(r#"{thoughts} {{"label": "other"}}"#));
        assert_eq!(run.steps[1].outcome.as_deref(), Some("its labels are `other`"));
    }
    assert_eq!(site.asked.lock()[0].json()["reasoning_effort"], "low");
}

#[test]
fn a_schema_is_sent_as_strict_whenever_that_rules_out_no_answer() {
    let site = obedient();
    let office = Office::ruled_by(&[small_model(&site.url)]);
    for (required, is_strict) in [(json!(["n"]), true), (json!([]), false)] {
        let schema =
            json!({"type": "object", "properties": {"n": {"type": "integer", "maximum": 9}}, "required": required});
        office.apply(&[rule("test", json!({}), json!([ask("extract", json!({"schema": schema}))]))]);
        assert_eq!(standing(&office.settle("x", r#"{"n": 10}"#).run), "refused: model_answer_invalid");
        let sent = site.asked.lock().last().unwrap().json()["response_format"]["json_schema"].take();
        assert_eq!([sent["strict"] == true, sent["schema"]["additionalProperties"] == false], [is_strict; 2]);
    }
}

#[test]
fn trying_a_model_tries_each_kind_of_step() {
    let site = TestSite::answering(&[(200, &completion(r#"{"text": "Fine."}"#).to_string())]);
    let tried = Office::ruled_by(&[small_model(&site.url)]).node.call(ModelTry::new("small")).unwrap();
    let failed = Vec::from_iter(tried.steps.iter().filter(|it| it.error.is_some()).map(|it| &it.step));
    assert_eq!((tried.steps.len(), json!(failed)), (5, json!(["llm.classify", "llm.extract", "llm.evaluate"])));
}
