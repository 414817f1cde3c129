//! A mailbox's signature, which is a template over `${writer.name}` and `${writer.title}`.

use crate::profile::Profile;

const OPENING: &str = "${writer.";
/// What people put between a name, a title and a company.
const SEPARATORS: [char; 7] = [' ', ',', '|', '/', '-', '·', '–'];

/// Who signs. A Butler has neither a name nor a title.
#[derive(Clone, Copy, Default)]
pub struct Writer<'a> {
    pub name: Option<&'a str>,
    pub title: Option<&'a str>,
}

impl Profile {
    /// The mailbox's display name stands in for a writer who has no name.
    pub fn signature_of(&self, writer: Writer) -> Option<String> {
        let writer = Writer { name: writer.name.or(self.display_name.as_deref()), ..writer };
        let lines = self.signature.as_ref()?.split('\n').filter_map(|line| fill_line(line, writer));
        Some(Vec::from_iter(lines).join("\n")).filter(|signature| !signature.trim().is_empty())
    }
}

/// A hole that stays empty takes a separator with it. `None` if that leaves nothing of the line.
fn fill_line(line: &str, writer: Writer) -> Option<String> {
    let mut filled = String::new();
    let mut rest = line;
    while let Some((before, field, after)) = next_hole(rest) {
        filled += before;
        rest = after;
        match if field == "name" { writer.name } else { writer.title } {
            Some(value) => filled += value,
            None if after.trim_matches(SEPARATORS).is_empty() => {
                filled.truncate(filled.trim_end_matches(SEPARATORS).len());
                rest = "";
            }
            None => rest = after.trim_start_matches(SEPARATORS),
        }
    }
    filled += rest;
    (line.is_empty() || !filled.is_empty()).then_some(filled)
}

/// The text before the first hole, the hole's field, and the text after it.
fn next_hole(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(OPENING)?;
    rest.split_once('}').map(|(field, after)| (before, field, after))
}

/// The first `${…}` that is neither of the two holes, and so would be mailed as it stands.
pub fn unknown_hole(signature: &str) -> Option<&str> {
    let holes = signature.match_indices("${").map(|(start, _)| &signature[start..]);
    let mut holes = holes.map(|rest| rest.split_inclusive('}').next().unwrap_or(rest));
    holes.find(|hole| !["${writer.name}", "${writer.title}"].contains(hole))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signed(signature: &str, name: Option<&str>, title: Option<&str>) -> String {
        let profile = Profile { signature: Some(signature.into()), ..Profile::default() };
        profile.signature_of(Writer { name, title }).unwrap_or_default()
    }

    #[test]
    fn an_empty_hole_leaves_no_gap() {
        let line = "${writer.name}, ${writer.title}, Example Ltd";
        assert_eq!(signed(line, Some("Ana"), Some("Lead")), "Ana, Lead, Example Ltd");
        assert_eq!(signed(line, Some("Ana"), None), "Ana, Example Ltd");
        assert_eq!(signed(line, None, None), "Example Ltd");
        assert_eq!(signed("${writer.name} | ${writer.title}\n${writer.title}\n\nLtd", Some("Ana"), None), "Ana\n\nLtd");
    }

    #[test]
    fn a_name_is_not_filled_in_again() {
        assert_eq!(signed("${writer.name}", Some("${writer.title}"), Some("Lead")), "${writer.title}");
    }

    #[test]
    fn a_misspelt_hole_is_found() {
        assert_eq!(unknown_hole("${writer.name} costs $5 ${writer.nmae} x"), Some("${writer.nmae}"));
        assert_eq!(unknown_hole("${writer.name}, ${writer.title}"), None);
    }
}
