//! Steps, as nodes. A step with no `id` is called after its position, as in `s2` or `s2_then_1`. The source's own limit
//! on nesting bounds the recursion.

use super::graph::{Graph, Part};
use crate::{
    Kind, Shape,
    kinds::{KINDS, SPAN_KEY, kind_named},
    source::{Item, Value},
    wording::{did_you_mean, list, quote},
};
use budgets::DOCUMENT_MAX_NAME_CHARS;

/// Each with the other keys that it takes.
pub(crate) const COMPOUND: [(&str, &[&str]); 7] = [
    ("if", &["then", "else"]),
    ("choose", &["else"]),
    ("switch", &["cases", "else"]),
    ("foreach", &["as", "maxItems", "do"]),
    ("map", &["as", "maxItems", "collectAs", "do"]),
    ("reply", &[]),
    ("answer", &[]),
];
pub(crate) const REPLY_KEYS: [&str; 8] = ["body", "format", "subject", "cc", "template", "with", "answers", "wait"];
const ANSWER_KEYS: [&str; 2] = ["sorter", "as"];
/// The key that the value of a `reply` is for, when that value is not an object.
pub(crate) const REPLY_SHORT_KEY: &str = "body";

/// A `wait` step is the first of these kinds if its time is a plain span, and else the second.
pub(crate) const WAIT: &str = "wait";
pub(crate) const COMPUTED_WAIT: &str = "wait.until";

fn is_a_computed_time(field: &Part) -> bool {
    match field {
        Part::Written(SPAN_KEY, span) => span.text().is_some_and(|span| span.contains("${")),
        Part::Written(key, _) => matches!(*key, "until" | "atMost"),
        _ => false,
    }
}

/// The kinds that are a step by themselves, since they do not branch.
pub(crate) fn simple_kinds() -> impl Iterator<Item = &'static Kind> {
    KINDS.iter().filter(|kind| {
        kind.fields.iter().all(|field| field.name == "next" || !matches!(field.shape, Shape::Edge | Shape::Body))
    })
}

fn step_names() -> impl Iterator<Item = &'static str> {
    COMPOUND.iter().map(|(name, _)| *name).chain(simple_kinds().map(|kind| kind.name))
}

struct Step<'v> {
    whole: Value<'v>,
    name: &'v str,
    /// Where its name is written.
    at: Value<'v>,
    /// What its name is given, unless it stands alone.
    value: Option<Value<'v>>,
    position: String,
}

/// The id of the node that comes after, if any does.
type NextId<'a> = Option<&'a str>;

pub(super) fn lower_all(steps: Value, graph: &mut Graph) {
    let read = graph.read_steps(Some(steps), "s");
    let Some(first) = read.first() else {
        return graph.require_some(steps, steps.key());
    };
    graph.out.entry("entry", first.entry(), steps.key());
    graph.out.text("nodes", steps.key());
    let nodes = graph.out.open(Item::List(0), steps);
    graph.lower_steps(&read, None);
    graph.out.close(nodes);
}

impl<'v> Step<'v> {
    fn id(&self) -> String {
        self.whole.get("id").and_then(Value::text).unwrap_or(&self.position).into()
    }

    /// The id of its first node.
    fn entry(&self) -> String {
        match self.name {
            "reply" if self.value.is_some_and(|value| value.get("template").is_some()) => format!("{}_text", self.id()),
            "reply" => format!("{}_draft", self.id()),
            "answer" => format!("{}_sort", self.id()),
            _ => self.id(),
        }
    }

    /// The `id` and the `type` of its main node.
    fn head(&self, kind: &str) -> Vec<Part<'v>> {
        let id =
            self.whole.get("id").map_or_else(|| Part::Made("id", self.position.clone()), |id| Part::Written("id", id));
        vec![id, Part::Made("type", kind.into())]
    }

    fn sibling_parts(&self, keys: &'static [&'static str]) -> impl Iterator<Item = Part<'v>> {
        self.whole.entries().filter(|(key, _)| keys.contains(key)).map(|(key, value)| Part::Written(key, value))
    }
}

impl Graph<'_, '_> {
    fn require_some(&mut self, steps: Value, at: Value) {
        if steps.is_null() || matches!(steps.item(), Item::List(0)) {
            self.fault(
                at,
                format!("{} has no step", quote(at.text().unwrap_or_default())),
                "Give it at least one.".into(),
            );
        }
    }

    fn read_steps<'v>(&mut self, steps: Option<Value<'v>>, prefix: &str) -> Vec<Step<'v>> {
        let Some(steps) = steps.filter(|steps| !steps.is_null()) else { return Vec::new() };
        if !steps.is_list() {
            self.fault(
                steps,
                format!("steps must be a list, and this is {}", steps.describe()),
                "Put `- ` before each step.".into(),
            );
            return Vec::new();
        }
        (1..)
            .zip(steps.children())
            .filter_map(|(number, step)| self.read_step(step, format!("{prefix}{number}")))
            .collect()
    }

    fn read_step<'v>(&mut self, whole: Value<'v>, position: String) -> Option<Step<'v>> {
        let is_a_step = |name: &str| step_names().any(|known| known == name);
        if let Some(name) = whole.text().filter(|name| is_a_step(name)) {
            return Some(Step { whole, name, at: whole, value: None, position });
        }
        let Some((name, value)) = whole.entries().find(|(key, _)| is_a_step(key)) else {
            self.report_unknown(whole);
            return None;
        };
        let takes = COMPOUND.iter().find(|(known, _)| *known == name).map_or(&[][..], |(_, keys)| keys);
        for (key, stray) in whole.entries().filter(|(key, _)| *key != name && *key != "id" && !takes.contains(key)) {
            let fix = match takes {
                _ if is_a_step(key) => "Put `- ` before it, to make it a step of its own.".into(),
                [] => format!("Indent it further, so that it is inside `{name}`."),
                _ => format!("{}It takes {}.", did_you_mean(key, takes.iter().copied()), list(takes.iter().copied())),
            };
            self.fault(stray.key(), format!("{} cannot stand beside `{name}`", quote(key)), fix);
        }
        // An id is written into each edge that leads to its step.
        if let Some(id) =
            whole.get("id").filter(|id| id.text().is_some_and(|id| id.len() > DOCUMENT_MAX_NAME_CHARS.size()))
        {
            self.fault(id, format!("this id is over {DOCUMENT_MAX_NAME_CHARS}"), "Shorten it.".into());
            return None;
        }
        Some(Step { whole, name, at: value.key(), value: Some(value).filter(|value| !value.is_null()), position })
    }

    fn report_unknown(&mut self, step: Value) {
        let named = step.entries().find(|(key, _)| *key != "id").map(|(_, value)| value.key()).unwrap_or(step);
        let (what, hint) = match named.text() {
            Some("else" | "then") => {
                ("this belongs to the step before".into(), "Take away its `- `, and line it up with `if`. ".into())
            }
            Some("type") => {
                ("a step has no `type`".into(), "Write its kind as its key, as in `- label: {add: [vip]}`. ".into())
            }
            Some(name) => {
                let what = format!("there is no step {}", quote(name));
                match step_names().find(|known| known.rsplit('.').next() == Some(&name.to_lowercase())) {
                    Some(meant) => return self.fault(named, what, format!("Did you mean {}?", quote(meant))),
                    None => (what, did_you_mean(name, step_names())),
                }
            }
            None => (format!("a step must be an object, and this is {}", step.describe()), String::new()),
        };
        self.fault(named, what, format!("{hint}The steps are: {}.", Vec::from_iter(step_names()).join(", ")));
    }

    fn lower_steps(&mut self, steps: &[Step], after: NextId) {
        for (place, step) in steps.iter().enumerate() {
            let next = steps.get(place + 1).map(Step::entry);
            let next = next.as_deref().or(after);
            match step.name {
                "if" => self.lower_arms(step, vec![(step.value, step.whole, format!("{}_then_", step.position))], next),
                "choose" => self.lower_choose(step, next),
                "switch" => self.lower_switch(step, next),
                "foreach" | "map" => self.lower_loop(step, next),
                "reply" => self.lower_reply(step, next),
                "answer" => self.lower_answer(step, next),
                _ => self.lower_simple(step, next),
            }
        }
    }

    /// What a step's name is given, as fields. A value that is not an object is for `short_key`.
    fn fields<'v>(&mut self, step: &Step<'v>, short_key: Option<&'static str>) -> Vec<Part<'v>> {
        match (step.value, short_key) {
            (None, _) => Vec::new(),
            (Some(object), _) if object.is_map() => Part::all_of(object),
            (Some(value), Some(key)) => vec![Part::Written(key, value)],
            (Some(value), None) => {
                self.fault(
                    value,
                    format!("`{}` takes an object, and this is {}", step.name, value.describe()),
                    "Write its fields by name.".into(),
                );
                Vec::new()
            }
        }
    }

    fn lower_simple(&mut self, step: &Step, next: NextId) {
        for (key, value) in
            step.value.into_iter().flat_map(Value::entries).filter(|(key, _)| matches!(*key, "id" | "type" | "next"))
        {
            let fix = "Steps follow one another in order. An `id` goes beside the step's name.";
            self.fault(value.key(), format!("a step takes no `{key}` inside it"), fix.into());
        }
        let kind = kind_named(step.name);
        let has_next = kind.is_some_and(|kind| kind.field("next").is_some());
        let fields = self.fields(step, kind.and_then(Kind::short_key));
        let name = if step.name == WAIT && fields.iter().any(is_a_computed_time) { COMPUTED_WAIT } else { step.name };
        let parts = step.head(name).into_iter().chain(fields).chain(Part::edge("next", next.filter(|_| has_next)));
        self.node(name, parts.collect(), step.at);
    }

    fn lower_choose(&mut self, step: &Step, next: NextId) {
        let arms = Vec::from_iter(step.value.filter(|arms| arms.is_list()).into_iter().flat_map(Value::children));
        let is_an_arm = |arm: &Value| arm.is_map() && arm.entries().all(|(key, _)| matches!(key, "when" | "then"));
        if arms.is_empty() || !arms.iter().all(is_an_arm) {
            let at = arms.into_iter().find(|arm| !is_an_arm(arm)).unwrap_or(step.at);
            return self.fault(
                at,
                "`choose` takes a list of `{when, then}`".into(),
                "Give each just those two. `else` goes beside `choose`.".into(),
            );
        }
        let arms =
            (1..).zip(arms).map(|(number, arm)| (arm.get("when"), arm, format!("{}_when{number}_", step.position)));
        self.lower_arms(step, arms.collect(), next);
    }

    /// Each arm is its formula, the object that has its `then`, and how the ids of those steps begin.
    fn lower_arms(&mut self, step: &Step, arms: Vec<(Option<Value>, Value, String)>, next: NextId) {
        let otherwise = self.read_steps(step.whole.get("else"), &format!("{}_else_", step.position));
        let guard_id = |place: usize| format!("{}_when{}", step.position, place + 1);
        for (place, (when, arm, prefix)) in arms.iter().enumerate() {
            if arm.get("then").is_none() {
                self.fault(
                    when.map_or(step.at, Value::key),
                    "this condition has no `then`".into(),
                    "Add the steps for when it holds.".into(),
                );
            }
            let then = self.read_steps(arm.get("then"), prefix);
            let failing =
                if place + 1 < arms.len() { Some(guard_id(place + 1)) } else { otherwise.first().map(Step::entry) };
            let mut parts = if place == 0 {
                step.head("guard")
            } else {
                vec![Part::Made("id", guard_id(place)), Part::Made("type", "guard".into())]
            };
            parts.extend(when.map(|when| Part::Written("when", when)));
            parts.extend(Part::edge("then", then.first().map(Step::entry).as_deref().or(next)));
            parts.extend(Part::edge("otherwise", failing.as_deref().or(next)));
            self.node("guard", parts, when.map_or(step.at, Value::key));
            self.lower_steps(&then, next);
        }
        self.lower_steps(&otherwise, next);
    }

    fn lower_switch(&mut self, step: &Step, next: NextId) {
        // Sorted, since the order of an object's keys is no part of a document.
        let mut cases = Vec::from_iter(step.whole.get("cases").into_iter().flat_map(Value::entries));
        cases.sort_by_key(|(text, _)| *text);
        if cases.is_empty() {
            return self.fault(step.at, "`switch` has no case".into(), "Give it `cases: {TEXT: steps}`.".into());
        }
        let bodies =
            Vec::from_iter((1..).zip(&cases).map(|(number, (_, steps))| {
                self.read_steps(Some(*steps), &format!("{}_case{number}_", step.position))
            }));
        let otherwise = self.read_steps(step.whole.get("else"), &format!("{}_else_", step.position));
        let entry = |steps: &[Step]| steps.first().map(Step::entry).or_else(|| next.map(String::from));
        let mut parts = step.head("switch");
        parts.extend(step.value.map(|on| Part::Written("on", on)));
        parts.push(Part::Cases(
            cases.iter().zip(&bodies).map(|((_, steps), body)| (steps.key(), entry(body))).collect(),
        ));
        parts.extend(Part::edge("default", entry(&otherwise).as_deref()));
        self.node("switch", parts, step.at);
        bodies.iter().chain([&otherwise]).for_each(|steps| self.lower_steps(steps, next));
    }

    fn lower_loop(&mut self, step: &Step, next: NextId) {
        let body = self.read_steps(step.whole.get("do"), &format!("{}_do_", step.position));
        let Some(first) = body.first() else {
            return match step.whole.get("do") {
                Some(steps) => self.require_some(steps, steps.key()),
                None => {
                    self.fault(step.at, format!("`{}` has no `do`", step.name), "Add the steps for each item.".into())
                }
            };
        };
        let mut parts = step.head(step.name);
        parts.extend(step.value.map(|over| Part::Written("over", over)).into_iter().chain(step.sibling_parts(&[
            "as",
            "maxItems",
            "collectAs",
        ])));
        parts.extend([Part::Made("body", first.entry())].into_iter().chain(Part::edge("next", next)));
        self.node(step.name, parts, step.at);
        self.lower_steps(&body, None);
    }

    /// It sorts and, if the Sorter is sure, drafts that Template and proposes it.
    fn lower_answer(&mut self, step: &Step, next: NextId) {
        let id = step.id();
        let [sort, guard, draft] = ["sort", "sure", "draft"].map(|part| format!("{id}_{part}"));
        let own = |id: &str, kind: &str| vec![Part::Made("id", id.into()), Part::Made("type", kind.into())];
        let written = |key| step.value.and_then(|value| value.get(key));
        for (key, value) in
            step.value.into_iter().flat_map(Value::entries).filter(|(key, _)| !ANSWER_KEYS.contains(key))
        {
            let fix = format!("{}It takes {}.", did_you_mean(key, ANSWER_KEYS), list(ANSWER_KEYS));
            self.fault(value.key(), format!("`answer` takes no {}", quote(key)), fix);
        }
        let Some(sorter) = written("sorter").or(step.value.filter(|value| !value.is_map())) else {
            return self.fault(step.at, "`answer` names no Sorter".into(), "Give it `sorter: NAME`.".into());
        };

        let mut sorting = own(&sort, "sort");
        sorting.extend([Part::Written("sorter", sorter), Part::Made("next", guard.clone())]);
        sorting.push(written("as").map_or(Part::Made("as", sort.clone()), |name| Part::Written("as", name)));
        self.node("sort", sorting, step.at);

        let choice = format!("steps.{}.choice", written("as").and_then(Value::text).unwrap_or(&sort));
        let mut test = own(&guard, "guard");
        test.extend([Part::Made("when", format!("{choice} != null")), Part::Made("then", draft.clone())]);
        test.extend(Part::edge("otherwise", next));
        self.node("guard", test, step.at);

        let mut drafting = own(&draft, "sorter.draft");
        drafting.extend([Part::Written("sorter", sorter), Part::Made("template", format!("${{{choice}}}"))]);
        drafting.extend([Part::Made("as", draft.clone()), Part::Made("next", id)]);
        self.node("sorter.draft", drafting, step.at);

        let mut proposal = step.head("mail.send.propose");
        proposal.extend([Part::Made("draft", format!("${{steps.{draft}}}")), Part::Flag("wait", false)]);
        proposal.extend(Part::edge("next", next));
        self.node("mail.send.propose", proposal, step.at);
    }

    fn lower_reply(&mut self, step: &Step, next: NextId) {
        let id = step.id();
        let mut given = self.fields(step, Some(REPLY_SHORT_KEY));
        let text = format!("{id}_text");
        let draft = format!("{id}_draft");
        let mut take = |keys: &[&str]| {
            Vec::from_iter(given.extract_if(.., |part| matches!(part, Part::Written(key, _) if keys.contains(key))))
        };
        let mut rendering = take(&["template", "with"]);
        let mut proposal = take(&["wait"]);
        let has = |key| step.value.is_some_and(|value| value.get(key).is_some());
        if has("template") == (has("body") || step.value.is_some_and(|value| !value.is_map()))
            || (has("with") && !has("template"))
        {
            let fix = format!("Give it `body`, or else `template` and its `with`. It takes {}.", list(REPLY_KEYS));
            return self.fault(step.at, "a `reply` has either a `body` or a `template`".into(), fix);
        }
        let own = |id: &str, kind: &str, next: &str| {
            [
                Part::Made("id", id.into()),
                Part::Made("type", kind.into()),
                Part::Made("as", id.into()),
                Part::Made("next", next.into()),
            ]
        };
        if has("template") {
            rendering.extend(own(&text, "template.render", &draft));
            self.node("template.render", rendering, step.at);
            given.push(Part::Made("body", format!("${{steps.{text}.body}}")));
            given.extend((!has("subject")).then(|| Part::Made("subject", format!("${{steps.{text}.subject}}"))));
        }
        for (key, value) in step.value.into_iter().flat_map(Value::entries).filter(|(key, _)| !REPLY_KEYS.contains(key))
        {
            let hint = if matches!(key, "to" | "bcc") {
                "A Butler names no recipient. ".into()
            } else {
                did_you_mean(key, REPLY_KEYS)
            };
            self.fault(
                value.key(),
                format!("`reply` takes no {}", quote(key)),
                format!("{hint}It takes {}.", list(REPLY_KEYS)),
            );
        }
        given.extend(own(&draft, "draft", &id));
        self.node("draft", given, step.at);
        proposal.extend((!has("wait")).then_some(Part::Flag("wait", false)));
        proposal.extend(
            step.head("mail.send.propose")
                .into_iter()
                .chain([Part::Made("draft", format!("${{steps.{draft}}}"))])
                .chain(Part::edge("next", next)),
        );
        self.node("mail.send.propose", proposal, step.at);
    }
}
