//! Writes a Butler's capabilities into its source, and leaves every other byte as it was.

use crate::{
    Format, check, lower, read_value,
    source::{Value, parse, without_bom},
};
use std::ops::Range;

const KEY: &str = "capabilities";

/// The source of a Butler of `mailda/v2`, with exactly the capabilities that it needs. `None` if they are right
/// already. While another fault hides what it needs, it only gets an empty list if it has none, since the checker
/// reports nothing else until then.
pub fn with_capabilities(whole: &str, format: Format) -> Option<String> {
    let source = without_bom(whole);
    let faults = check::check_either(source, format).err()?;
    let is_about_them = |code: &str, what: &str| code.contains("_CAPABILITY_") || what.contains(KEY);
    faults.iter().find(|fault| is_about_them(&fault.code, &fault.what))?;
    let lines = needed(source, format).or_else(|| needed(&rewritten(source, format, &[])?, format));
    let lines = lines.or_else(|| has_no_list(source, format).then(Vec::new))?;
    let fixed = rewritten(source, format, &lines)?;
    // An anchor inside the old list, for one, may be used further on.
    let [before, after] = [source, &fixed].map(|text| {
        let mut document = read_value(text, format).ok()?;
        document.as_object_mut()?.remove(KEY);
        Some(document)
    });
    (before.is_some() && before == after && fixed != source)
        .then(|| whole[..whole.len() - source.len()].to_string() + &fixed)
}

fn has_no_list(source: &str, format: Format) -> bool {
    parse(source, format).is_ok_and(|tree| lower::is_v2(&tree) && tree.root().get(KEY).is_none())
}

fn needed(source: &str, format: Format) -> Option<Vec<(&'static str, String)>> {
    let (tree, mut findings) = (parse(source, format).ok().filter(lower::is_v2)?, Vec::new());
    let lowered = lower::lower(&tree, &mut findings);
    check::needed_capabilities(lowered.root()).filter(|_| findings.is_empty())
}

fn rewritten(source: &str, format: Format, lines: &[(&str, String)]) -> Option<String> {
    let tree = parse(source, format).ok()?;
    let (root, newline) = (tree.root(), if source.contains("\r\n") { "\r\n" } else { "\n" });
    let present = root.get(KEY);
    let start = present.or(root.get("trigger"))?.key().span().start;
    let line_so_far = source[..start].rsplit('\n').next()?;
    let margin = if line_so_far.trim().is_empty() { format!("{newline}{line_so_far}") } else { " ".into() };
    let is_in_braces = format == Format::Json || line_so_far.contains('{') || is_open(source, root);

    let line = |(action, resource): &(&str, String)| match (format, serde_json::Value::from(resource.as_str())) {
        (Format::Json, resource) => format!(r#"{{"action": "{action}", "resource": {resource}}}"#),
        (_, resource) => format!("{{action: {action}, resource: {resource}}}"),
    };
    let key = if format == Format::Json { format!("\"{KEY}\"") } else { KEY.into() };
    let entry = match lines {
        [] => format!("{key}: []"),
        _ if is_in_braces => {
            let items = Vec::from_iter(lines.iter().map(|it| format!("{margin}  {}", line(it))));
            format!("{key}: [{}{margin}]", items.join(","))
        }
        _ => format!("{key}:{}", String::from_iter(lines.iter().map(|it| format!("{margin}  - {}", line(it))))),
    };
    Some(match present {
        Some(old) => [&source[..start], &entry, &source[extent(source, old).end..]].concat(),
        None => [&source[..start], &entry, if is_in_braces { "," } else { "" }, &margin, &source[start..]].concat(),
    })
}

/// Whether it is a list or an object that is written between brackets.
fn is_open(source: &str, value: Value) -> bool {
    (value.is_map() || value.is_list()) && source[value.span().start..].starts_with(['[', '{'])
}

/// From an entry's key to the last scalar or bracket of its value.
fn extent(source: &str, value: Value) -> Range<usize> {
    let innermost = std::iter::successors(Some(value), |outer| outer.children().last());
    let last = innermost.clone().last().unwrap_or(value);
    let mut end = if last.is_null() && source[last.span()].trim().is_empty() { last.key() } else { last }.span().end;
    end += usize::from(last.is_null() && source[end..].starts_with(':'));
    let mut is_in_a_comment = false;
    let closers = source[end..].char_indices().filter(|(_, mark)| {
        is_in_a_comment = *mark == '#' || (is_in_a_comment && *mark != '\n');
        !is_in_a_comment && matches!(mark, ']' | '}')
    });
    let closed_at = closers.take(innermost.filter(|it| is_open(source, *it)).count()).last();
    value.key().span().start..closed_at.map_or(end, |(place, _)| end + place + 1)
}
