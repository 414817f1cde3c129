//! Amounts of money as people write them.

/// So that any amount is within the range of an integer once it is in hundredths.
pub const MAX_DIGITS: usize = 13;

const GROUP_MARKS: [char; 7] = ['.', ',', ' ', '\'', '’', '\u{a0}', '\u{202f}'];

/// In hundredths. A mark before one or two last digits is the decimal one. `1.249` could be either, so it is `None`.
pub fn cents(text: &str) -> Option<i64> {
    let amount = without_currency(text.trim());
    let (whole, decimal_mark, decimals) = match amount.rfind(['.', ',']).filter(|mark| amount.len() - mark <= 3) {
        Some(mark) => (&amount[..mark], amount[mark..].chars().next(), &amount[mark + 1..]),
        None => (amount, None, "0"),
    };
    let group_mark = whole.chars().find(|mark| GROUP_MARKS.contains(mark));
    let groups = Vec::from_iter(whole.split(|mark| Some(mark) == group_mark));
    if let [first, rest @ ..] = &groups[..]
        && group_mark.is_some()
    {
        let is_grouped = (1..=3).contains(&first.len()) && rest.iter().all(|group| group.len() == 3);
        let is_ambiguous = rest.len() == 1 && decimal_mark.is_none() && matches!(group_mark, Some('.' | ','));
        if !is_grouped || is_ambiguous || first.starts_with('0') || group_mark == decimal_mark {
            return None;
        }
    }
    let digits = groups.concat();
    let is_plain = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    (is_plain(&digits) && is_plain(decimals) && digits.len() <= MAX_DIGITS)
        .then(|| format!("{digits}{decimals:0<2}").parse().ok())?
}

/// One sign or one code of three capitals, before or after.
fn without_currency(text: &str) -> &str {
    let is_a_code = |part: &str| part.bytes().all(|byte| byte.is_ascii_uppercase());
    let after_a_code = || text.split_at_checked(3).filter(|(code, _)| is_a_code(code)).map(|(_, rest)| rest);
    let before_a_code = || {
        let (rest, code) = text.split_at_checked(text.len().checked_sub(3)?)?;
        is_a_code(code).then_some(rest)
    };
    let beside_a_sign = text.strip_prefix(['€', '$', '£']).or(text.strip_suffix(['€', '$', '£']));
    beside_a_sign.or_else(after_a_code).or_else(before_a_code).unwrap_or(text).trim()
}

#[cfg(test)]
mod tests {
    use super::cents;

    #[test]
    fn an_amount_is_read_in_either_notation() {
        let amounts = [
            ("49.90", 4990),
            ("49,9", 4990),
            ("49", 4900),
            ("0,05", 5),
            ("1.249,90", 124_990),
            ("1,249.90", 124_990),
            ("1 249", 124_900),
            ("1'249.90", 124_990),
            ("1.249.000", 124_900_000),
            (" €49,90", 4990),
            ("49.90 EUR", 4990),
            ("CHF 7", 700),
        ];
        assert_eq!(amounts.map(|(text, _)| cents(text)), amounts.map(|(_, wanted)| Some(wanted)));
    }

    #[test]
    fn what_is_ambiguous_or_no_amount_is_none() {
        let texts = "1.249|1,249|0.249|1.249.90|12.34.56|1,24,900|1.249,000|-5|+5|5-|.5|5.||€|EUR|4 9|1e3|\
            €5€|٣|5.é|\
                     99999999999999|12,345.678,90";
        assert_eq!(Vec::from_iter(texts.split('|').filter(|text| cents(text).is_some())), [""; 0]);
    }
}
