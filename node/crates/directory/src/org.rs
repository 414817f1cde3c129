//! The values that Butlers read under `org`. Each change makes a snapshot, and a run keeps the one that it began with.

use budgets::{D1_MAX_ROW_BYTES, SOURCE_MAX_DEPTH};
use butler_ast::{Format, wording::quote};
use contract::{Refusal, RefusalKind};
use mailda_base::error::{Result, conflict, invalid};
use mailda_language::parser::is_word_character;
use mailda_store::{Json, Lookup, Tx, audit::Audited};
use serde_json::{Map, Value, json};

pub fn current(tx: &Tx) -> Result<Value> {
    Ok(tx.one::<Json<Value>>("SELECT json FROM org_snapshots ORDER BY seq DESC LIMIT 1", &[])?.0)
}

/// The number of the snapshot that [`current`] gives.
pub fn newest_seq(tx: &Tx) -> Result<u64> {
    Ok(tx.look_up(Lookup::new("SELECT max(seq) FROM org_snapshots", &[]))?.pop().unwrap_or_default())
}

pub fn snapshot(tx: &Tx, seq: u64) -> Result<Value> {
    Ok(tx.one::<Json<Value>>("SELECT json FROM org_snapshots WHERE seq = $1", &[&seq])?.0)
}

pub fn get<'a>(org: &'a Value, key: &str) -> Option<&'a Value> {
    key.split('.').try_fold(org, |value, name| value.get(name))
}

/// Every value that is not itself an object with keys, under its dotted key.
pub fn flatten(prefix: &str, value: Value) -> Vec<(String, Value)> {
    match value {
        Value::Object(members) if prefix.is_empty() || !members.is_empty() => {
            let dotted = |name| if prefix.is_empty() { name } else { format!("{prefix}.{name}") };
            members.into_iter().flat_map(|(name, member)| flatten(&dotted(name), member)).collect()
        }
        leaf => vec![(prefix.into(), leaf)],
    }
}

/// Sets a key or, with no value, removes it. Gives the value as stored.
pub fn change(tx: &Tx, actor: &str, key: &str, value: Option<Value>) -> Result<Value> {
    let mut org = current(tx)?;
    // Authors see the key as `org.rota`, and often type it so.
    let key = key.strip_prefix("org.").unwrap_or(key);
    let (parent, name) = parent_of(&mut org, key)?;
    match value {
        Some(value) => _ = parent.insert(name.into(), value),
        None if parent.remove(name).is_some() => {}
        None => {
            let what = format!("there is no `org` value {}", quote(key));
            return Err(RefusalKind::NotFound
                .refusal("E_NO_SUCH_KEY", what, "It was never set.", "`mailda org list` shows the keys.")
                .into());
        }
    }
    let org = replace(tx, &org)?;
    tx.audit(Some(actor), Audited::OrgChanged, key, json!({}))?;
    Ok(get(&org, key).cloned().unwrap_or_default())
}

pub fn replace(tx: &Tx, org: &Value) -> Result<Value> {
    let text = org.to_string();
    if text.len() > D1_MAX_ROW_BYTES.size() {
        return Err(Refusal::over_budget(
            D1_MAX_ROW_BYTES,
            format!("the `org` values would be {} bytes", text.len()),
            "Remove some.",
        )
        .into());
    }
    // Reading it as a document bounds its depth, and makes `1.0` the integer that it is.
    let org = butler_ast::read_value(&text, Format::Json)?;
    if has_fraction(&org) {
        let why = "Expressions have whole numbers only, so that they compare the same everywhere.";
        return Err(invalid(
            "E_BAD_VALUE",
            "the value holds a fraction, or too large a number",
            why,
            "Use a smaller unit, or put it in double quotes as text.",
        ));
    }
    tx.execute("INSERT INTO org_snapshots (seq, json) SELECT max(seq) + 1, $1 FROM org_snapshots", &[&Json(&org)])?;
    Ok(org)
}

pub fn has_fraction(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.is_f64(),
        Value::Array(members) => members.iter().any(has_fraction),
        Value::Object(members) => members.values().any(has_fraction),
        _ => false,
    }
}

fn parent_of<'a, 'k>(org: &'a mut Value, key: &'k str) -> Result<(&'a mut Map<String, Value>, &'k str)> {
    let mut names: Vec<_> = key.split('.').collect();
    if names.len() > SOURCE_MAX_DEPTH.size()
        || !names.iter().all(|name| !name.is_empty() && name.chars().all(is_word_character))
    {
        let what = format!("{} is not a key that a Butler could read", quote(key));
        return Err(invalid(
            "E_BAD_KEY",
            what,
            "A path in an expression has only letters, digits and `_` between its dots.",
            "Write it like `rota.on_call`.",
        ));
    }
    let not_an_object = || {
        conflict(
            "E_BAD_KEY",
            format!("a shorter key on the way to {} holds a value", quote(key)),
            "Setting this would lose it.",
            "Unset that key first.",
        )
    };
    let last = names.pop().unwrap_or_default();
    let mut parent = org.as_object_mut().ok_or_else(not_an_object)?;
    for name in names {
        parent = parent.entry(name).or_insert_with(|| json!({})).as_object_mut().ok_or_else(not_an_object)?;
    }
    Ok((parent, last))
}
