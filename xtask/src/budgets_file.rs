//! Turns the receipts into `budgets/src/generated.rs`, or checks that the committed file is that.

use crate::{Result, receipt};
use std::{collections::BTreeMap, fmt::Write, fs, path::Path};

const GENERATED: &str = "budgets/src/generated.rs";
const RECEIPTS: &str = "docs/receipts";

pub(crate) fn write(root: &Path) -> Result {
    Ok(fs::write(root.join(GENERATED), render(root)?)?)
}

pub(crate) fn check(root: &Path) -> Result {
    if fs::read_to_string(root.join(GENERATED))? != render(root)? {
        return Err(
            format!("{GENERATED} differs from the receipts. Edit those, then run `cargo xtask receipts`.").into()
        );
    }
    Ok(())
}

fn render(root: &Path) -> Result<String> {
    let mut constants = BTreeMap::new();
    for entry in fs::read_dir(root.join(RECEIPTS))? {
        let path = entry?.path();
        let Some(id) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md")) else { continue };
        let receipt =
            receipt::parse(id, &fs::read_to_string(&path)?).map_err(|why| format!("{RECEIPTS}/{id}.md: {why}"))?;
        if let Some(test) = receipt.test.filter(|test| !test_exists(root, test)) {
            return Err(format!("{RECEIPTS}/{id}.md: `test` must be FILE::FUNCTION, and there is no `{test}`").into());
        }
        for (key, value) in receipt.values {
            let name = key.replace('.', "_").to_uppercase();
            if let Some((key, _, first)) = constants.insert(name, (key, value, receipt.id.clone())) {
                return Err(format!("`{key}` is declared twice: in {first}.md and {id}.md").into());
            }
        }
    }
    let mut text =
        format!("// Generated from {RECEIPTS} by `cargo xtask receipts`. Do not edit.\n\nuse crate::Budget;\n\n");
    for (name, (key, value, id)) in &constants {
        let receipt = format!("{RECEIPTS}/{id}.md");
        writeln!(text, "/// `{key}`, from `{receipt}`.")?;
        writeln!(text, "pub const {name}: Budget = Budget {{")?;
        writeln!(text, "    key: {key:?},\n    value: {value},\n    receipt: {receipt:?},\n}};")?;
    }
    let all: String = constants.keys().map(|name| format!("    {name},\n")).collect();
    writeln!(text, "\n/// Every budget, in key order.\npub const ALL: &[Budget] = &[\n{all}];")?;
    Ok(text)
}

fn test_exists(root: &Path, test: &str) -> bool {
    test.split_once("::").is_some_and(|(file, function)| {
        fs::read_to_string(root.join(file)).is_ok_and(|source| source.contains(&format!("fn {function}(")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_fails_on_a_hand_edit_a_stale_file_and_a_key_declared_twice() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        let put = |id: &str, value: &str| {
            let head = format!("id: {id}\nkind: chosen\nmeasured_on: 2026-01-02\nstale_when: x\nvalues:\n  {value}");
            fs::write(root.join(format!("{RECEIPTS}/{id}.md")), format!("---\n{head}\n---\nWhy.\n")).unwrap();
        };
        fs::create_dir_all(root.join(RECEIPTS)).unwrap();
        fs::create_dir_all(root.join("budgets/src")).unwrap();
        put("a", "x.y: 1");
        write(root).unwrap();
        check(root).unwrap();

        let generated = fs::read_to_string(root.join(GENERATED)).unwrap();
        fs::write(root.join(GENERATED), generated.replace("value: 1", "value: 2")).unwrap();
        assert!(check(root).is_err());
        write(root).unwrap();
        put("a", "x.y: 3");
        assert!(check(root).is_err());
        assert_eq!(fs::read_to_string(root.join(GENERATED)).unwrap(), generated);
        put("b", "x.y: 3");
        assert!(check(root).unwrap_err().to_string().contains("declared twice"));
    }
}
