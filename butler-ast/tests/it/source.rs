//! Source as people and machines really write it.

use crate::{canonical::EVERY_KIND, conformance::rows, seeded};
use butler_ast::{Format, SourceMap, check, read_value};
use proptest::prelude::*;
use serde_json::json;

#[test]
fn plain_scalars_follow_the_core_schema() {
    let value =
        read_value("[on, No, ~, True, 0x1f, 0o17, 017, +1, 1e2, 1_000, 1.5, 09:00, inf, '1', 0x]", Format::Yaml);
    assert_eq!(
        value.unwrap(),
        json!(["on", "No", null, true, 31, 15, 17, 1, 100, "1_000", 1.5, "09:00", "inf", "1", "0x"])
    );
}

#[test]
fn a_broken_source_names_its_cause() {
    for (source, format, said) in [
        ("subject: Re: ${x}", Format::Yaml, "whole value in quotes"),
        ("a:\n\t- b", Format::Yaml, "tab"),
        ("a: {b: ${x}}", Format::Yaml, "needs quotes"),
        ("a: \"\\d\"", Format::Yaml, "backslash"),
        ("a: \"b\\", Format::Yaml, "Close the open quote"),
        ("a: !!str b", Format::Yaml, "Remove the tag"),
        ("a: [!x, b]", Format::Yaml, "Remove the tag"),
        ("%TAG ! x\n---\na: 1", Format::Yaml, "Remove the tag"),
        ("a: &a [*a]", Format::Yaml, "Define the anchor"),
        ("{\"a\": 1,}", Format::Json, "Remove the comma"),
        ("{ // note\n}", Format::Json, "no comments"),
        ("a: 1", Format::Json, "If this is YAML"),
        ("```json\n{}\n```", Format::Json, "Markdown fence"),
        ("```yaml\na: 1\n```", Format::Yaml, "Markdown fence"),
        ("{\"a\":\u{a0}1}", Format::Json, "no-break space"),
        ("a:\u{a0}1\nb: 2", Format::Yaml, "no-break space"),
        ("# nothing yet\n", Format::Yaml, "mailda new"),
    ] {
        let finding = check(source, format).unwrap_err().remove(0);
        assert!(finding.fix.contains(said), "{source}: {finding:?}");
    }
}

#[test]
fn text_that_only_looks_like_a_tag_or_a_second_document_is_kept() {
    let value = read_value("a: Hi!, 5 %TAG", Format::Yaml);
    assert_eq!(value.unwrap(), json!({"a": "Hi!, 5 %TAG"}));
    assert_eq!(read_value("%YAML 1.2\n---\na: 1\n---\n", Format::Yaml).unwrap(), json!({"a": 1}));
}

#[test]
fn only_cr_and_lf_end_a_line() {
    for separator in ['\u{85}', '\u{2028}', '\u{2029}'] {
        let text = format!("à あ! {separator} う{separator}{separator}b!,á");
        let source = format!(
            "plain: &k {text}\nquoted: '{text}'\nblock: |-\n  {text}\n{text}: *k # {separator}no: key\n\
             escaped: \"\\u3042\\L{separator}\""
        );
        let escaped = format!("あ\u{2028}{separator}");
        let wanted = json!({"plain": text, "quoted": text, "block": text, &text: text, "escaped": escaped});
        assert_eq!(read_value(&source, Format::Yaml).unwrap(), wanted);
        let last = text.find('b').unwrap();
        assert_eq!(&source[SourceMap::new(&source, Format::Yaml).unwrap().within(&["block"], last..last + 2)], "b!");
    }
}

#[test]
fn a_control_character_is_placed_under_any_line_end() {
    for character in ['\0', '\x07', '\x0b', '\x0c', '\x1b', '\x7f', '\u{9b}', '\u{fffe}', '\u{ffff}'] {
        for end in ["\n", "\r\n", "\r"] {
            let source = format!("{{{end}\"a\": \"\u{85}\",{end}\"b\": \"é{character}\"}}");
            let in_json = Some(Format::Json).filter(|_| character < ' ');
            for format in [Format::Yaml].into_iter().chain(in_json) {
                let finding = read_value(&source, format).unwrap_err().remove(0);
                assert_eq!((finding.line, finding.column), (Some(3), Some(8)), "{source:?} {finding:?}");
                assert!(format == Format::Json || finding.what.contains(&format!("U+{:04X}", u32::from(character))));
            }
        }
    }
}

#[test]
fn a_last_line_reads_alike_with_or_without_its_end() {
    for (source, value) in
        [("a: |\n  x", "x\n"), ("a: >-\n  x\\", "x\\"), ("a: |+\r\n  x", "x\n"), ("a: |", ""), ("a: x #", "x")]
    {
        for end in ["", "\n", "\r\n"] {
            assert_eq!(read_value(&format!("{source}{end}"), Format::Yaml).unwrap(), json!({"a": value}), "{source}");
        }
    }
}

#[test]
fn a_document_that_is_cut_off_anywhere_is_read_or_refused() {
    let source = "%YAML 1.2\n---\na: &k |+\n  é\n\nb: >2-\n  x\n? 'c''s'\n: [\"\\u00e9\\\n\", *k, {d: e}] # f\n...\n";
    assert!(read_value(source, Format::Yaml).is_ok());
    for (end, _) in source.char_indices() {
        assert!(!check(&source[..end], Format::Yaml).unwrap_err().is_empty());
    }
}

#[test]
fn size_and_depth_count_aliases_as_expanded() {
    let nest = |inner: &str| format!("{}{inner}{}", "[".repeat(40), "]".repeat(40));
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(20));
    for source in [format!("a: &a {}\nb: {}", nest("1"), nest("*a")), wide, "[".repeat(100_000), " ".repeat(2_000_001)]
    {
        assert_eq!(check(&source, Format::Yaml).unwrap_err()[0].code, "E_BUDGET_EXCEEDED");
    }
    let deep = |depth| read_value(&("[".repeat(depth) + &"]".repeat(depth)), Format::Json);
    assert!(deep(64).is_ok() && deep(65).is_err());
}

#[test]
fn a_place_inside_a_string_is_found_in_every_style() {
    for source in [
        "a: x é\n  HERE",
        "a: |\n  x HERE",
        "a: 'x''s\n  HERE'",
        "a: &k \"\\u00e9\\n\\\"\\\n  HERE\"",
        "a: >- # c\r\n  x\r\n\r\n  y HERE\r\n",
    ] {
        let value = read_value(source, Format::Yaml).unwrap();
        let start = value["a"].as_str().unwrap().find("HERE").unwrap();
        assert_eq!(&source[SourceMap::new(source, Format::Yaml).unwrap().within(&["a"], start..start + 4)], "HERE");
    }
}

#[test]
fn a_finding_has_its_line_and_column_in_characters() {
    let source = EVERY_KIND.replace("reason: done", "reason: dóne, nxet: spare");
    let finding = check(&format!("\u{feff}{}", source.replace('\n', "\r\n")), Format::Yaml).unwrap_err().remove(0);
    assert_eq!((finding.line, finding.column, finding.end_column), (Some(32), Some(42), Some(46)));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_mutated_document_is_checked_or_refused_with_a_reason(
        row in any::<prop::sample::Index>(),
        edits in prop::collection::vec(
            (any::<prop::sample::Index>(), 0..6usize, r#"[\[\]{}:,&*!|>'"%@`#\\\n\t\r a0.é-]{0,4}|.{0,3}"#),
            1..4,
        ),
    ) {
        static ROWS: std::sync::LazyLock<Vec<crate::conformance::Row>> = std::sync::LazyLock::new(rows);
        let mut source = row.get(&ROWS).source.clone();
        for (at, cut, noise) in edits {
            let start = source.floor_char_boundary(at.index(source.len() + 1));
            source.replace_range(start..source.ceil_char_boundary(start + cut), &noise);
        }
        for format in [Format::Json, Format::Yaml] {
            match check(&source, format) {
                Ok(butler) => prop_assert!(check(butler.canonical(), Format::Json).is_ok()),
                Err(findings) => prop_assert!(findings.iter().all(|finding| !finding.code.ends_with("DIVERGED"))),
            }
        }
    }
}
