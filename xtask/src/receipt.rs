//! Reads one receipt: frontmatter that declares values, and a body that argues them.

use std::collections::BTreeMap;

const KINDS: [&str; 3] = ["measured-tripwire", "platform-limit", "chosen"];
const FIELDS: [&str; 6] = ["id", "kind", "measured_on", "stale_when", "test", "values"];

#[derive(Debug)]
pub(crate) struct Receipt {
    pub(crate) id: String,
    /// The test function that measures the values, which a `measured-tripwire` must name.
    pub(crate) test: Option<String>,
    pub(crate) values: Vec<(String, u64)>,
}

pub(crate) fn parse(id: &str, text: &str) -> Result<Receipt, String> {
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_end);
    if lines.next() != Some("---") {
        return Err("the first line must be `---`, opening the frontmatter".into());
    }
    let mut fields = BTreeMap::new();
    let mut values = Vec::new();
    let mut in_values = false;
    loop {
        let line = lines.next().ok_or("the frontmatter has no closing `---`")?;
        if line == "---" {
            break;
        }
        if line.is_empty() || line.trim_start().starts_with('#') {
            continue;
        }
        let (key, value) = line.split_once(':').ok_or_else(|| format!("`{line}` is not `key: value`"))?;
        if in_values && key.starts_with(' ') {
            values.push(budget(key.trim(), value)?);
        } else if !FIELDS.contains(&key) {
            return Err(format!("`{key}` is not one of {}", FIELDS.join(", ")));
        } else if fields.insert(key, value.trim()).is_some() {
            return Err(format!("`{key}` is given twice"));
        } else {
            in_values = key == "values";
        }
    }
    let field = |name| fields.get(name).copied().filter(|text| !text.is_empty()).ok_or(format!("`{name}` is missing"));
    let kind = field("kind")?;
    field("stale_when")?;
    let date_parts = field("measured_on")?.split('-').map(|part| part.parse::<u16>().map_or(0, |_| part.len()));
    let fault = if field("id")? != id {
        format!("`id` must be the file's name, `{id}`")
    } else if !KINDS.contains(&kind) {
        format!("`kind` must be one of {}", KINDS.join(", "))
    } else if !date_parts.eq([4, 2, 2]) {
        "`measured_on` must be a date, YYYY-MM-DD".into()
    } else if values.is_empty() {
        "`values` declares nothing".into()
    } else if lines.all(str::is_empty) {
        "the body is empty: give the figure, the method and the reason".into()
    } else {
        let test = (kind == KINDS[0]).then(|| field("test")).transpose()?;
        return Ok(Receipt { id: id.into(), test: test.map(String::from), values });
    };
    Err(fault)
}

fn budget(key: &str, value: &str) -> Result<(String, u64), String> {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
    };
    if !key.contains('.') || !key.split('.').all(is_word) {
        return Err(format!("`{key}` is not a dotted lower-case key"));
    }
    let figure = value.split(" #").next().unwrap_or(value).trim();
    Ok((key.into(), figure.parse().map_err(|_| format!("`{key}` needs a whole number, not `{figure}`"))?))
}

#[cfg(test)]
mod tests {
    use super::parse;
    use proptest::{prelude::*, test_runner::RngSeed};

    const GOOD: &str =
        "---\nid: a\nkind: chosen\nmeasured_on: 2026-01-02\nstale_when: x\nvalues:\n  a.b: 7\n---\nWhy.\n";

    #[test]
    fn a_receipt_reads_alike_however_it_was_saved() {
        let commented = GOOD.replace("  a.b: 7", "\n  # note\n  a.b: 7 # seven");
        for text in [GOOD.into(), format!("\u{feff}{}", GOOD.replace('\n', "\r\n")), commented] {
            assert_eq!(parse("a", &text).unwrap().values, [("a.b".to_string(), 7)]);
        }
    }

    #[test]
    fn each_fault_is_named() {
        for (from, to, said) in [
            ("id: a", "id: b", "file's name"),
            ("chosen", "guessed", "`kind` must"),
            ("chosen", "measured-tripwire", "`test` is missing"),
            ("2026-01-02", "today", "a date"),
            ("stale_when: x\n", "", "`stale_when` is missing"),
            (": 7", ": 7.5", "whole number"),
            ("a.b", "A.b", "lower-case"),
            ("Why.", "", "body is empty"),
            ("id: a", "id: a\nid: a", "twice"),
        ] {
            assert!(parse("a", &GOOD.replace(from, to)).unwrap_err().contains(said), "{said}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn a_mutated_receipt_has_values_or_a_reason(at in 0..GOOD.len(), cut in 0..9usize, noise in "(?s).{0,9}") {
            let text = format!("{}{noise}{}", &GOOD[..at], &GOOD[(at + cut).min(GOOD.len())..]);
            prop_assert!(parse("a", &text).map_or_else(|why| !why.is_empty(), |receipt| !receipt.values.is_empty()));
        }
    }
}
