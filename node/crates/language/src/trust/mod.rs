//! The proof that a stranger's text chooses nothing: no value computed from it reaches a field that picks a person, a
//! record or a label.

mod flows;
mod ingredients;
mod reliances;

use crate::{program::Program, remark::Remark};
use budgets::{REPORT_MAX_FINDINGS_SHOWN, REPORT_MAX_NAMES_LISTED};
use butler_ast::{
    Finding, SourceMap,
    host::{FieldUse, Picks},
    wording::{excerpt, quote},
};
use flows::{Answers, Arrival, Flows, Site};
pub use ingredients::{Ingredient, Use, ingredients, may_show_field};
pub use reliances::{Reliance, reliances};
use std::collections::BTreeSet;

const UNTRUSTED_SINK: &str = "E_BUTLER_UNTRUSTED_SINK";
const WHY: &str = "Mail may fill content, and decide among your own branches, but it must not pick a person, a \
    record or a label, or instruct a model.";

/// A choice that rests on a stranger's value.
pub struct Breach {
    sink: Remark,
    /// The source, and then the bindings nearest to the choice.
    path: Vec<Remark>,
}

/// `mailda/v1` promises no such thing, and has none. Its [`reliances`] are left for the caller to judge.
pub fn breaches(program: &Program) -> Vec<Breach> {
    if program.is_v1() {
        return Vec::new();
    }
    let flows = Flows::with(program, Answers::Claimed);
    let (of_all, of_unclaimed) = (flows.spread(|_| true), flows.spread(|source| source.claim.is_none()));
    let arrivals_at = |picks| if picks == Picks::Target { &of_unclaimed } else { &of_all };
    let reached = flows.sites.iter().enumerate().filter_map(|(index, site)| match site.field_use? {
        FieldUse::Choice(picks) => Some((site, picks, arrivals_at(picks)[flows.vertex_of(index)]?)),
        FieldUse::AsWritten | FieldUse::Content => None,
    });
    let breach = |(count, (site, picks, arrival)): (usize, (&Site, Picks, Arrival))| {
        let arrivals = arrivals_at(picks);
        let source = &flows.sources[arrival.source];
        let origin = &flows.sites[source.site];
        let read = &origin.field.text[source.span.clone()];
        let what = format!("`{}` rests on {}, which a stranger can write", site.field.key, quote(read));
        let finding = Finding::new(UNTRUSTED_SINK, what, WHY, how_to_fix(picks, &excerpt(read)));
        let sink = Remark { finding, node: site.node, place: site.field.place(&site.field.expr.span) };
        if count >= REPORT_MAX_FINDINGS_SHOWN.size() || arrival.after.is_none() {
            return Breach { sink, path: Vec::new() };
        }
        let before = |site: &usize| arrivals[flows.vertex_of(*site)]?.after;
        let passed = std::iter::successors(arrival.after, before).take(REPORT_MAX_NAMES_LISTED.size());
        let sites = passed.filter(|site| *site != source.site).map(|site| &flows.sites[site]);
        let hop = |site: &Site, span| {
            let finding = Finding::new("", quote(&site.field.text[std::ops::Range::clone(span)]), "", "");
            Remark { finding, node: site.node, place: site.field.place(span) }
        };
        Breach {
            sink,
            path: [hop(origin, &source.span)]
                .into_iter()
                .chain(sites.map(|site| hop(site, &site.field.expr.span)))
                .collect(),
        }
    };
    reached.enumerate().map(breach).collect()
}

fn how_to_fix(picks: Picks, read: &str) -> String {
    match picks {
        Picks::Person => format!(
            "Let it pick from a table of yours, as in `${{org.owners[{read}] ?? org.lead}}`. A \
            guard is not enough."
        ),
        Picks::Label => format!(
            "Let it pick from a list of yours, as in `${{one_of({read}, ['billing', \
            'returns'])}}`. A guard is not enough."
        ),
        Picks::Target => "Have a person vouch for it with `approval.request`, and give what that binds. Or make it \
            an `input` of a GET that has a `correspondent`, and give a field of its answer that is listed as `trusted`."
            .into(),
        Picks::Time => "State the longest that it may be, as in `atMost: 14d`.".into(),
        Picks::Instructions => "Write them yourself, and put the mail in `input`.".into(),
        Picks::Draft => "Give what a `draft` node bound, under a name that nothing else binds.".into(),
        Picks::Case | Picks::Record => "Leave it out for the trigger's own, or give an id that the Node made, such \
            as `${event.case.last_message_id}`."
            .into(),
    }
}

impl Breach {
    pub fn locate(self, program: &Program, map: &mut SourceMap) -> Finding {
        let mut finding = self.sink.locate(&program.butler, map);
        let mut path = Vec::from_iter(self.path.into_iter().map(|hop| hop.locate(&program.butler, map)));
        if !path.is_empty() {
            map.place(&mut path);
            let hops = path.iter().map(|hop| format!("{} on line {}", hop.what, hop.line.unwrap_or_default()));
            finding.why += &format!(" It gets here through {}.", Vec::from_iter(hops).join(", "));
        }
        finding
    }
}

/// For each name under `steps`, whether it may hold a stranger's value in more than a record's own such fields.
pub(crate) fn untrusted_names(program: &Program) -> Vec<bool> {
    let flows = Flows::of(program);
    let arrivals = flows.spread(|_| true);
    (0..program.slots.names.len()).map(|slot| arrivals[slot].is_some() || flows.holds_untrusted_result(slot)).collect()
}

/// A field of an effect that takes content, and the parts of the mail that can flow into it.
pub struct Outlet {
    pub node: usize,
    pub field: String,
    pub parts: Vec<&'static str>,
}

pub fn outlets(program: &Program) -> Vec<Outlet> {
    let flows = Flows::of(program);
    let parts = BTreeSet::from_iter(flows.sources.iter().map(|source| source.part));
    let spreads = Vec::from_iter(parts.into_iter().map(|part| (part, flows.spread(|source| source.part == part))));
    let outlet = |(index, Site { node, field, .. }): (usize, &Site)| Outlet {
        node: *node,
        field: field.member.as_ref().map_or(field.key.into(), |member| format!("{}.{member}", field.key)),
        parts: spreads
            .iter()
            .filter(|(_, arrivals)| arrivals[flows.vertex_of(index)].is_some())
            .map(|(part, _)| *part)
            .collect(),
    };
    let mut outlets = Vec::from_iter(
        flows.sites.iter().enumerate().filter(|(_, site)| site.field_use == Some(FieldUse::Content)).map(outlet),
    );
    outlets.sort_by_key(|outlet| outlet.node);
    outlets
}
