//! `format=flowed` (RFC 3676): a line that ends in a space goes on in the next one of the same quoting depth.

const SIGNATURE_MARK: &str = "-- ";

pub(crate) fn unwrapped(text: &str, deletes_space: bool) -> String {
    let mut unwrapped = String::with_capacity(text.len());
    let mut open_depth = None;
    for line in text.lines() {
        let unquoted = line.trim_start_matches('>');
        let depth = line.len() - unquoted.len();
        let words = unquoted.strip_prefix(' ').unwrap_or(unquoted);
        if open_depth != Some(depth) || words == SIGNATURE_MARK {
            unwrapped.extend(open_depth.map(|_| '\n'));
            unwrapped.push_str(&line[..depth]);
            unwrapped.extend((depth > 0 && !words.is_empty()).then_some(' '));
        }
        let flowing = words.strip_suffix(' ').filter(|_| words != SIGNATURE_MARK);
        unwrapped.push_str(flowing.filter(|_| deletes_space).unwrap_or(words));
        open_depth = flowing.map(|_| depth);
        unwrapped.extend(flowing.is_none().then_some('\n'));
    }
    if !text.ends_with('\n') && open_depth.is_none() {
        unwrapped.pop();
    }
    unwrapped
}
