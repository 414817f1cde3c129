//! Which Butlers, and which of their branches, no test has reached.

use super::Verdict;
use crate::cast::Cast;
use butler_ast::{Butler, SourceMap};
use mailda_versions::checking::Checked;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// By each Butler's name and digest, so that its own tests and its desk's add up.
#[derive(Default)]
pub struct Coverage(BTreeMap<(String, String), Tested>);

struct Tested {
    butler: Butler,
    /// By node.
    lines: Vec<usize>,
    entered: BTreeSet<usize>,
}

#[derive(Serialize)]
pub struct Unreached {
    pub butler: String,
    /// The line of the first step of a branch. `None` if the Butler never ran.
    pub line: Option<usize>,
}

impl Coverage {
    pub fn add(&mut self, cast: &Cast, verdicts: &[Verdict]) {
        let entered = BTreeSet::from_iter(verdicts.iter().flat_map(|it| &it.entered).map(|(a, b)| (&**a, &**b)));
        for checked @ Checked { butler, .. } in cast.butlers() {
            let key = (butler.name().to_string(), butler.source_sha256().to_string());
            let tested = self.0.entry(key).or_insert_with(|| Tested::new(checked));
            let nodes = butler.nodes().iter().enumerate();
            tested.entered.extend(nodes.filter(|(_, it)| entered.contains(&(butler.name(), &it.id))).map(|it| it.0));
        }
    }

    pub fn unreached(&self) -> Vec<Unreached> {
        let of_one = |Tested { butler, lines, entered }: &Tested| {
            let next = entered.iter().flat_map(|node| butler.edges(*node)).filter(|edge| !entered.contains(&edge.to));
            let lines =
                BTreeSet::from_iter(next.map(|edge| Some(lines[edge.to])).chain(entered.is_empty().then_some(None)));
            Vec::from_iter(lines.into_iter().map(|line| Unreached { butler: butler.name().into(), line }))
        };
        self.0.values().flat_map(of_one).collect()
    }
}

impl Tested {
    fn new(Checked { butler, text, format, .. }: &Checked) -> Self {
        let mut map = SourceMap::of_butler(text, *format);
        let line_ends = Vec::from_iter(text.match_indices('\n').map(|(place, _)| place));
        let line_of = |node: usize| {
            let start = map.as_mut().map_or(0, |map| map.value(&["nodes", &node.to_string()]).start);
            1 + line_ends.partition_point(|end| *end < start)
        };
        Self {
            butler: butler.clone(),
            lines: (0..butler.nodes().len()).map(line_of).collect(),
            entered: BTreeSet::new(),
        }
    }
}
