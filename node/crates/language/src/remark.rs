//! What compiling and lint have to say about a node.

use butler_ast::{Butler, Finding, SourceMap};
use std::ops::Range;

/// The key of the one expression that is in no node.
pub(crate) const TRIGGER_WHEN: &str = "trigger.when";

/// Where in a node a finding stands.
pub enum Place {
    /// A field, its member if it has several, and bytes of its text.
    Within(&'static str, Option<String>, Range<usize>),
    Value(&'static str),
    Key(Vec<String>),
}

/// A finding that has yet to be given its place in the source, which costs a second parse.
pub struct Remark {
    pub finding: Finding,
    pub node: usize,
    pub place: Place,
}

impl Remark {
    pub fn locate(self, butler: &Butler, map: &mut SourceMap) -> Finding {
        let index = self.node.to_string();
        let span = match self.place {
            Place::Within(TRIGGER_WHEN, _, bytes) => return self.finding.at(map.within(&["trigger", "when"], bytes)),
            Place::Within(key, member, bytes) => {
                map.within(&Vec::from_iter(["nodes", &index, key].into_iter().chain(member.as_deref())), bytes)
            }
            Place::Value(key) => map.value(&["nodes", &index, key]),
            Place::Key(path) => map.key(&[vec!["nodes".into(), index], path].concat()),
        };
        self.finding.in_node(&butler.nodes()[self.node].id).at(span)
    }
}
