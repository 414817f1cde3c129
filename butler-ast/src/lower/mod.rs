//! Lowers a document of `mailda/v2` to its graph, with every default in place. Each part keeps its place in the source,
//! so the checker's findings point at what was written. Lowering a graph changes nothing.

mod graph;
pub(crate) mod steps;

use crate::{
    Finding, Format, SourceMap,
    dialect::Dialect,
    source::{Item, Tree, Value, parse, without_bom},
    wording::did_you_mean,
};
use graph::Graph;

impl<'s> SourceMap<'s> {
    /// A map of a Butler's source. Paths are those of its graph, even if it is written as steps.
    #[doc(hidden)]
    pub fn of_butler(source: &'s str, format: Format) -> Option<Self> {
        let tree = parse(without_bom(source), format).ok()?;
        Some(Self::of_tree(if is_v2(&tree) { lower(&tree, &mut Vec::new()) } else { tree }))
    }
}

pub(crate) fn is_v2(tree: &Tree) -> bool {
    tree.root().get("apiVersion").and_then(Value::text) == Some(Dialect::V2.api_version())
}

/// What it gives is of no use if it has added a finding.
pub(crate) fn lower<'s>(tree: &Tree<'s>, findings: &mut Vec<Finding>) -> Tree<'s> {
    let document = tree.root();
    let mut graph = Graph::new(tree, findings);
    if !document.is_map() {
        graph.out.copy(document);
        return graph.out.finish();
    }
    require_one_form(document, &mut graph);
    let root = graph.out.open(Item::Map(0), document);
    for (key, value) in document.entries() {
        match key {
            "steps" => steps::lower_all(value, &mut graph),
            "nodes" if value.is_list() => graph.nodes(value),
            "trigger" if value.is_map() => graph.trigger(value),
            _ => [value.key(), value].into_iter().for_each(|part| graph.out.copy(part)),
        }
    }
    graph.out.close(root);
    graph.out.finish()
}

fn require_one_form(document: Value, graph: &mut Graph) {
    match (document.get("steps"), document.get("nodes").or(document.get("entry"))) {
        (Some(_), Some(other)) => graph.fault(
            other.key(),
            "a Butler has `steps`, or `entry` and `nodes`, and not both".into(),
            "Keep one form.".into(),
        ),
        (None, None) => {
            let misspelt = document.entries().find(|(key, _)| !did_you_mean(key, ["steps"]).is_empty());
            let fix = if misspelt.is_some() { "Did you mean `steps`?" } else { "Add them, as a list." };
            graph.fault(
                misspelt.map_or(document, |(_, value)| value.key()),
                "the Butler lacks `steps`".into(),
                fix.into(),
            );
        }
        _ => {}
    }
}
