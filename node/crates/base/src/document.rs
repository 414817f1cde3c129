//! Reads a document other than a Butler into its type. A key or value that does not fit is a finding at its line.

use crate::error::{Error, Result};
use butler_ast::{
    Finding, Format, SourceMap,
    wording::{did_you_mean, excerpt},
};
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

pub struct Document<'a> {
    pub source: &'a str,
    pub format: Format,
    /// Words a fault with the code, the reason and the fix of this kind of document.
    pub malformed: fn(String) -> Finding,
}

impl Document<'_> {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        let cut_short = butler_ast::host::values_cut_short(self.source, self.format);
        if !cut_short.is_empty() {
            return Err(cut_short.into());
        }
        serde_path_to_error::deserialize(butler_ast::read_value(self.source, self.format)?).map_err(|error| {
            let segment = |segment: &Segment| match segment {
                Segment::Seq { index } => index.to_string(),
                named => named.to_string(),
            };
            // The first half quotes the author's text, which may be long.
            let message = error.inner().to_string();
            let (found, expected) = message.split_at(message.rfind(", expected").unwrap_or(message.len()));
            let path = Vec::from_iter(error.path().iter().map(segment));
            let mut finding = (self.malformed)(format!("{}{expected}", excerpt(found)));
            if let (true, Some(typed)) = (found.starts_with("unknown "), found.split('`').nth(1)) {
                finding.fix.insert_str(0, &did_you_mean(typed, expected.split('`').skip(1).step_by(2)));
            }
            self.place(&path, vec![finding].into())
        })
    }

    pub fn fault(&self, path: &[impl AsRef<str>], what: impl Into<String>) -> Error {
        self.place(path, vec![(self.malformed)(what.into())].into())
    }

    /// Makes a refusal point at the key that `path` ends with.
    pub fn place(&self, path: &[impl AsRef<str>], error: Error) -> Error {
        match (error, SourceMap::new(self.source, self.format)) {
            (Error::Refused(refusal), Some(mut map))
                if refusal.findings.iter().all(|finding| finding.line.is_none()) =>
            {
                let mut findings =
                    vec![Finding::new(&refusal.code, refusal.what, refusal.why, refusal.fix).at(map.key(path))];
                map.place(&mut findings);
                findings.into()
            }
            (error, _) => error,
        }
    }
}
