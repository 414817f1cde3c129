//! Spans of time as people write them.

/// The seconds in `90s`, `30m`, `4h`, `3d`, `2w` or a sum such as `1h30m`. `None` if it is none of those, or too long.
pub fn seconds_in(text: &str) -> Option<u64> {
    let part = |part: &str| {
        let (number, unit) = part.split_at_checked(part.len() - 1)?;
        let unit = match &*unit.to_ascii_lowercase() {
            "s" => 1,
            "m" => 60,
            "h" => 60 * 60,
            "d" => 24 * 60 * 60,
            "w" => 7 * 24 * 60 * 60,
            _ => return None,
        };
        number.trim().parse::<u64>().ok()?.checked_mul(unit)
    };
    let mut parts = text.trim().split_inclusive(char::is_alphabetic).map(part);
    let first = parts.next()??;
    parts.try_fold(first, |sum, part| sum.checked_add(part?)).filter(|sum| *sum <= crate::MAX_INTEGER.unsigned_abs())
}

pub(crate) const SPAN_RULE: &str = "a span of time, such as `90s`, `4h` or `3d`";

pub(crate) fn positive_seconds_in(text: &str) -> Option<u64> {
    seconds_in(text).filter(|seconds| *seconds > 0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_span_is_numbers_with_units() {
        let read = ["90s", " 4H", "1h 30m", "2w", "", "4", "h", "4hours", "-1d", "1.5h", "1é", "99999999999999999d"];
        assert_eq!(read.map(super::seconds_in)[..4], [90, 14_400, 5400, 1_209_600].map(Some));
        assert_eq!(read.map(super::seconds_in)[4..], [None; 8]);
    }
}
