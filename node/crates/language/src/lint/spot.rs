//! A place in a Butler's or a Template's text, kept for a finding that only other documents can give rise to.

use crate::{program::Field, remark::TRIGGER_WHEN};
use butler_ast::SourceMap;
use std::ops::Range;

#[derive(Clone, PartialEq)]
pub struct Spot {
    path: Vec<String>,
    /// `None` for the whole value.
    bytes: Option<Range<usize>>,
}

impl Spot {
    /// The value under these keys of a node.
    pub fn in_node<'k>(node: usize, keys: impl IntoIterator<Item = &'k str>) -> Self {
        let mut path = vec!["nodes".into(), node.to_string()];
        path.extend(keys.into_iter().map(String::from));
        Self { path, bytes: None }
    }

    /// The value under this key of a Butler's trigger.
    pub fn in_trigger(key: &str) -> Self {
        Self { path: vec!["trigger".into(), key.into()], bytes: None }
    }

    /// The same place, in a part of the document that stands under these keys.
    #[must_use]
    pub fn under(self, keys: &[&str]) -> Self {
        Self { path: keys.iter().map(|key| key.to_string()).chain(self.path).collect(), ..self }
    }

    /// A part of an expression.
    pub(crate) fn within(node: usize, field: &Field, bytes: &Range<usize>) -> Self {
        let path = match field.key {
            TRIGGER_WHEN => vec!["trigger".into(), "when".into()],
            key => Self::in_node(node, [key].into_iter().chain(field.member.as_deref())).path,
        };
        Self { path, bytes: Some(bytes.clone()) }
    }

    /// A part of a Template's subject or body.
    pub(super) fn in_template(text: &Field, bytes: &Range<usize>) -> Self {
        Self { path: vec![text.key.into()], bytes: Some(bytes.clone()) }
    }

    pub fn span(&self, map: &mut SourceMap) -> Range<usize> {
        match &self.bytes {
            Some(bytes) => map.within(&self.path, bytes.clone()),
            None => map.value(&self.path),
        }
    }
}
