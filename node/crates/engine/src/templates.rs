//! Fills a Template in, for a Butler or for a person.

use budgets::ENGINE_MAX_WORK_PER_TEMPLATE;
use mailda_base::error::{Result, invalid};
use mailda_directory::mailboxes::Mailbox;
use mailda_language::{records::v2::PAYLOAD, template::Rendered, value::Value};
use mailda_store::Tx;
use mailda_versions::frozen::{templates, templates::Saved};
use std::collections::BTreeMap;

/// A part of it reaches a template only as a parameter, where the analysis of trust follows it.
fn without_payload(event: Value) -> Value {
    match &event {
        Value::Object(fields) if fields.members.contains_key(PAYLOAD) => {
            Value::object(fields.members.clone().into_iter().filter(|(name, _)| name != PAYLOAD).collect())
        }
        _ => event,
    }
}

/// `name` may end in `@` and a version's number.
pub fn render(
    tx: &Tx,
    name: &str,
    mailbox: &Mailbox,
    event: Value,
    mut given: BTreeMap<String, Value>,
) -> Result<Rendered> {
    let saved: Saved = templates::usable(tx, name, mailbox)?.translated_for(&event);
    saved.require_params(given.keys().map(String::as_str))?;
    let params = saved.params.iter().map(|name| given.remove(name).unwrap_or_default()).collect();
    let rendered = saved
        .compile()
        .render(without_payload(event), params, ENGINE_MAX_WORK_PER_TEMPLATE.value())
        .map_err(|fault| {
            invalid(
                "template_failed",
                format!("the template `{}` cannot be filled in: {}", saved.metadata.name, fault.what),
                &fault.why,
                fault.fix,
            )
        })?;
    Ok(Rendered {
        body: rendered.markdown.as_deref().map_or(rendered.body, mailda_mime::markdown::to_text),
        ..rendered
    })
}
