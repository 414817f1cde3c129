//! Handlers that rename or remove a label.

use crate::caller::Caller;
use contract::response::{ChangedLabel, parts};
use mailda_base::error::{Result, invalid, no_such};
use mailda_cases::labels;
use mailda_search::views;
use mailda_store::audit::Audited;
use serde_json::json;

/// With no successor, it is removed.
pub(crate) fn replace_label(caller: &Caller, name: &str, successor: Option<&str>) -> Result<ChangedLabel> {
    let name = labels::fold(name);
    let successor = successor.map(labels::require).transpose()?;
    if successor.as_ref() == Some(&name) {
        return Err(invalid("E_BAD_LABEL", "that is its name already", "Labels ignore letter case.", "Give another."));
    }
    let cases = labels::replace(caller, &name, successor.as_deref())?;
    if cases == 0 {
        return Err(no_such("label", name));
    }
    if let Some(successor) = &successor {
        views::rename_label(caller, &name, successor)?;
        mailda_sorting::rename_label(caller, &name, successor)?;
    }
    caller.audit(Some(&caller.user.email), Audited::LabelChanged, &name, json!({"to": successor, "cases": cases}))?;
    let mentioned_in = mailda_documents::mentioning(caller, std::slice::from_ref(&name))?;
    Ok(parts::ChangedLabel { name, cases, mentioned_in }.into())
}
