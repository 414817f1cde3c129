//! What can be in the text that a step sends or stores, as far as that bears on whether it may leave unattended.

use super::flows::{CONNECTOR_ANSWER, Flows, MODEL_WORDS, Source, TEMPLATE_TEXT};
use crate::program::Program;
use butler_ast::{
    Step,
    host::{FieldUse, Picks},
};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ingredient {
    ModelWords,
    /// The answer to a call that was given a stranger's value.
    Answer {
        connector: String,
        operation: String,
    },
    /// What a hook was sent.
    Payload,
    /// A field of a case. `None` stands for any of them.
    CaseField(Option<String>),
    /// What this template shows.
    Template(String),
}

/// An ingredient of one of a node's values.
pub struct Use {
    /// The value's name, where the node takes several under one key, as `case.upsert` does.
    pub member: Option<String>,
    pub ingredient: Ingredient,
}

/// By node. `mailda/v1` has none.
pub fn ingredients(program: &Program) -> BTreeMap<usize, Vec<Use>> {
    let mut uses = BTreeMap::<usize, Vec<Use>>::new();
    if program.is_v1() {
        return uses;
    }
    let flows = Flows::of(program);
    let results = results_by_name(program, &flows);
    let is_of_a_hook = program.butler.trigger().hook.is_some();
    let of_source = |source: &Source| match source.part {
        MODEL_WORDS => vec![Ingredient::ModelWords],
        CONNECTOR_ANSWER | TEMPLATE_TEXT => {
            source.slot.and_then(|slot| results.get(&slot)).cloned().unwrap_or_default()
        }
        _ => {
            let field = source.may_read_case_fields().then(|| Ingredient::CaseField(source.case_field.clone()));
            field
                .into_iter()
                .chain((is_of_a_hook && source.may_read_a_payload()).then_some(Ingredient::Payload))
                .collect()
        }
    };
    for ingredient in BTreeSet::from_iter(flows.sources.iter().flat_map(of_source)) {
        let arrivals = flows.spread(|source| of_source(source).contains(&ingredient));
        for (_, site) in flows.sites.iter().enumerate().filter(|(index, _)| arrivals[flows.vertex_of(*index)].is_some())
        {
            let member = site.field.member.as_ref().map(ToString::to_string);
            uses.entry(site.node).or_default().push(Use { member, ingredient: ingredient.clone() });
        }
    }
    uses
}

/// The answers and the templates that each name under `steps` may be bound to.
fn results_by_name(program: &Program, flows: &Flows) -> BTreeMap<usize, Vec<Ingredient>> {
    let arrivals = flows.spread(|_| true);
    let reached = flows.sites.iter().enumerate().filter(|(index, _)| arrivals[flows.vertex_of(*index)].is_some());
    // What reaches a target is a part of an answer that its Connector vouches for.
    let reached = reached.filter(|(_, site)| site.field_use != Some(FieldUse::Choice(Picks::Target)));
    let given_untrusted_values = BTreeSet::from_iter(reached.map(|(_, site)| site.node));
    let mut results = BTreeMap::<usize, Vec<Ingredient>>::new();
    for (index, node) in program.butler.nodes().iter().enumerate() {
        let ingredient = match &node.step {
            Step::ConnectorCall { connector, operation, .. } if given_untrusted_values.contains(&index) => {
                Ingredient::Answer { connector: connector.clone(), operation: operation.clone() }
            }
            Step::TemplateRender { template, .. } => Ingredient::Template(template.clone()),
            _ => continue,
        };
        let Some(slot) = program.operations[index].binds else { continue };
        let bound = results.entry(slot).or_default();
        if !bound.contains(&ingredient) {
            bound.push(ingredient);
        }
    }
    results
}

/// A template can show a field unless each of its mentions of `fields` goes on to name another. Both are in lower case.
pub fn may_show_field(template: &str, name: &str) -> bool {
    template.split("fields").skip(1).any(|rest| rest.strip_prefix('.').is_none_or(|named| named.starts_with(name)))
}
