//! The `mailda/v1` conformance documents.

use butler_ast::{Butler, Finding, Format};
use serde_json::Value;
use std::collections::BTreeSet;

pub(crate) struct Row {
    pub(crate) name: String,
    pub(crate) source: String,
    pub(crate) format: Format,
    expect: Value,
}

impl Row {
    pub(crate) fn check(&self) -> Result<Butler, Vec<Finding>> {
        butler_ast::check(&self.source, self.format)
    }
}

pub(crate) fn rows() -> Vec<Row> {
    let read = |line| {
        let row: Value = serde_json::from_str(line).unwrap();
        let text = |key| row[key].as_str().unwrap().to_string();
        Row {
            name: text("name"),
            source: text("source"),
            format: Format::named(&text("format")).unwrap(),
            expect: row["expect"].clone(),
        }
    };
    include_str!("../conformance.jsonl").lines().map(read).collect()
}

#[test]
fn every_document_gets_its_findings_or_its_cost_and_digest() {
    for row in rows() {
        let name = &row.name;
        let expect = &row.expect;
        match row.check() {
            Ok(butler) => {
                assert_eq!(
                    (butler.cost(), butler.ast_sha256()),
                    (expect["cost"].as_u64().expect(name), expect["ast_sha256"].as_str().unwrap()),
                    "{name}"
                );
                let again = butler_ast::check(butler.canonical(), Format::Json).unwrap();
                assert_eq!(again.ast_sha256(), butler.ast_sha256(), "{name}");
            }
            Err(findings) => {
                let wanted = expect["findings"].as_array().unwrap_or_else(|| panic!("{name}: {findings:#?}"));
                let codes: BTreeSet<_> = findings.iter().map(|finding| finding.code.as_str()).collect();
                assert_eq!(codes, wanted.iter().map(|finding| finding["code"].as_str().unwrap()).collect(), "{name}");
                for want in wanted.iter().filter(|finding| finding["node"].is_string()) {
                    assert!(
                        findings
                            .iter()
                            .any(|got| want["code"] == got.code && want["node"].as_str() == got.node.as_deref()),
                        "{name}"
                    );
                }
                assert!(findings.iter().all(|finding| finding.line.is_some() && !finding.fix.is_empty()), "{name}");
            }
        }
    }
}

#[test]
fn the_json_schema_agrees_wherever_shape_alone_decides() {
    const BEYOND_SHAPE: [&str; 7] = [
        "DUPLICATE_NODE_ID",
        "NO_ENTRY",
        "EDGE_DANGLING",
        "CYCLE",
        "CAPABILITY_NOT_DECLARED",
        "CAPABILITY_UNUSED",
        "UNAFFORDABLE",
    ];
    let schema = jsonschema::validator_for(&butler_ast::json_schema()).unwrap();
    for row in rows() {
        let Ok(document) = butler_ast::read_value(&row.source, row.format) else { continue };
        let findings = row.check().err().unwrap_or_default();
        let shape_is_right =
            findings.iter().all(|finding| BEYOND_SHAPE.iter().any(|code| finding.code.ends_with(code)));
        assert_eq!(schema.is_valid(&document), shape_is_right, "{}", row.name);
    }
}
