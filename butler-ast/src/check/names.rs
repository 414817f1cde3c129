//! What a node, or a value that it binds, may be called.

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

pub(super) const NAME_RULE: &str = "a name: a lower-case letter, then lower-case letters, digits and `_`";
