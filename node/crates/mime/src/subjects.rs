//! The subjects of replies and forwards.

/// `VS` is in neither list, since it marks a reply in Finnish and a forward in Danish and Norwegian.
const REPLY_WORDS: &str = "re|aw|sv|antw|odp|res|r|rif|ynt|απ|vá|отв|ответ|回复|回覆|答复|返信|\
    회신|답장|השב|رد";
const FORWARD_WORDS: &str = "fwd|fw|wg|tr|rv|enc|i|doorst|vb|vl|pd|fs|i̇lt|ilt|πρθ|továbbítás|пересл|\
    转发|轉寄|転送|전달|הועבר|إعادة توجيه";

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Prefix {
    Reply,
    Forward,
}

/// `Re: AW: Re[2]: x` as `Re: x`.
pub fn collapse_reply_prefixes(subject: &str) -> String {
    fn after_prefix(text: &str) -> Option<&str> {
        let (prefix, rest) = text.split_once(':')?;
        let word = without_count(prefix);
        ["re", "aw", "sv", "antw", "odp", "res"].iter().any(|known| word.eq_ignore_ascii_case(known)).then_some(rest)
    }
    match (after_prefix(subject), std::iter::successors(after_prefix(subject), |rest| after_prefix(rest)).last()) {
        (Some(first), Some(last)) => [&subject[..subject.len() - first.len()], last].concat(),
        _ => subject.into(),
    }
}

fn without_count(prefix: &str) -> &str {
    prefix.trim().trim_end_matches(|c: char| c.is_ascii_digit() || "[]()^".contains(c))
}

/// Without the marks that a gateway or a list puts first, such as `[EXTERNAL]`.
fn untagged(subject: &str) -> &str {
    let mut rest = subject.trim();
    while let Some((_, after)) = rest.strip_prefix('[').and_then(|tagged| tagged.split_once(']')) {
        rest = after.trim_start();
    }
    rest
}

/// What the subject's first prefix says that the message is, if it is a known one.
pub fn prefix(subject: &str) -> Option<Prefix> {
    let word = without_count(untagged(subject).split_once([':', '：'])?.0).to_lowercase();
    let is_in = |list: &str| list.split('|').any(|known| known == word);
    is_in(REPLY_WORDS).then_some(Prefix::Reply).or(is_in(FORWARD_WORDS).then_some(Prefix::Forward))
}

pub(crate) fn is_a_reply(subject: &str) -> bool {
    prefix(subject) == Some(Prefix::Reply)
}

/// Without any word that has a colon after it and so may be a prefix, in whatever language.
pub(crate) fn topic(subject: &str) -> &str {
    let mut rest = untagged(subject);
    while let Some((_, after)) = rest.split_once([':', '：']).filter(|(word, _)| !word.trim().contains(' ')) {
        rest = untagged(after);
    }
    rest
}

/// The subject of the message that was forwarded under this one.
pub fn without_forward_prefixes(subject: &str) -> &str {
    let mut rest = subject;
    while let Some((_, after)) =
        untagged(rest).split_once([':', '：']).filter(|_| prefix(rest) == Some(Prefix::Forward))
    {
        rest = after.trim_start();
    }
    rest
}

/// Whether `subject` has a ticket's number that `earlier` lacks, as in `[Ticket 5521]`, `#88` or `SUP-1042`. The dates
/// in the subject of an absence notice are none.
pub fn adds_a_ticket_number(subject: &str, earlier: &str) -> bool {
    let mut is_in_brackets = false;
    subject.split_whitespace().any(|word| {
        is_in_brackets |= word.contains('[');
        let is_marked = is_in_brackets || word.contains('#');
        is_in_brackets &= !word.contains(']');
        let code = word.trim_matches(|mark: char| !mark.is_alphanumeric());
        let digits = code.split(|mark: char| !mark.is_ascii_digit()).map(str::len).max().unwrap_or(0);
        let has_a_year = digits == 4 && code.contains("20");
        let has_a_key = code.split_once('-').is_some_and(|(key, _)| key.chars().all(|it| it.is_ascii_uppercase()));
        digits > 0 && (is_marked || has_a_key || (digits >= 4 && !has_a_year)) && !earlier.contains(code)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_number_is_told_from_a_date_and_from_our_own_numbers() {
        for added in ["[Ticket 55]", "(#88)", "SUP-42", "Case 00123456:", "[ ref:_00D5g._5005g:ref ]", "Request 5521"] {
            assert!(adds_a_ticket_number(&format!("{added} Order #12"), "Order #12"), "{added}");
        }
        for added in ["Automatic reply:", "Away until 12 January 2027:", "Abwesend bis 12.01.2027", "[EXTERNAL]"] {
            assert!(!adds_a_ticket_number(&format!("{added} Order #12"), "Order #12"), "{added}");
        }
    }
}
