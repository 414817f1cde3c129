//! The subjects of replies.

/// `Re: AW: Re[2]: x` as `Re: x`.
pub fn collapse_reply_prefixes(subject: &str) -> String {
    fn after_prefix(text: &str) -> Option<&str> {
        let (prefix, rest) = text.split_once(':')?;
        let word = prefix.trim().trim_end_matches(|c: char| c.is_ascii_digit() || "[]()^".contains(c));
        ["re", "aw", "sv", "antw", "odp", "res"].iter().any(|known| word.eq_ignore_ascii_case(known)).then_some(rest)
    }
    match (after_prefix(subject), std::iter::successors(after_prefix(subject), |rest| after_prefix(rest)).last()) {
        (Some(first), Some(last)) => [&subject[..subject.len() - first.len()], last].concat(),
        _ => subject.into(),
    }
}
