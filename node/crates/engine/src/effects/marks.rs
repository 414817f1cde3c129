//! Whether a step's text may hold a model's words or an answer that the mail aimed, also by way of a case's fields.

use super::{StepContext, sorters::Picked};
use mailda_base::error::{Error, Result};
use mailda_cases::fields::{self, Mark};
use mailda_directory::mailboxes::Mailbox;
use mailda_language::{
    trust::{Ingredient, may_show_field},
    value::Value,
};
use mailda_outbound::draft_options::{Citation, DraftOptions};
use mailda_rules::signature::Writer;
use mailda_store::Tx;
use mailda_versions::frozen::{connectors::Connector, services::Service, templates};

pub(super) fn draft_options(
    tx: &Tx,
    context: &StepContext,
    mailbox: &Mailbox,
    cites: Option<Citation>,
) -> Result<DraftOptions> {
    let marks = of_value(tx, context, None)?;
    let mut options = DraftOptions::of(mailbox, Writer::default()).by_a_butler(cites, marks.contains(&Mark::ModelText));
    options.has_aimed_answer = marks.contains(&Mark::AimedAnswer);
    Ok(options)
}

/// Makes a draft a Sorter's reply. No step has rendered its Template, so what that shows is marked here.
pub(super) fn add_picked(tx: &Tx, context: &StepContext, options: &mut DraftOptions, picked: &Picked) -> Result {
    let marks = tx.off_the_meter(|| of_ingredient(tx, context, &Ingredient::Template(picked.template.into())))?;
    options.has_model_text |= marks.contains(&Mark::ModelText);
    options.has_aimed_answer |= marks.contains(&Mark::AimedAnswer);
    options.template = Some(picked.template.into());
    options.sorter = Some(picked.sorter.into());
    options.is_spot_check = picked.is_spot_check;
    Ok(())
}

/// The marks of the step's value of this name, or else of all its values. A step's price does not depend on them.
pub(super) fn of_value(tx: &Tx, context: &StepContext, name: Option<&str>) -> Result<Vec<Mark>> {
    let mut marks = Vec::new();
    for used in context.ingredients.iter().filter(|used| name.is_none() || used.member.as_deref() == name) {
        for mark in tx.off_the_meter(|| of_ingredient(tx, context, &used.ingredient))? {
            if !marks.contains(&mark) {
                marks.push(mark);
            }
        }
    }
    Ok(marks)
}

fn of_ingredient(tx: &Tx, context: &StepContext, ingredient: &Ingredient) -> Result<Vec<Mark>> {
    let marked_fields = || fields::marks_since(tx, context.run.case_id, context.run.created_at);
    let mut marked = match ingredient {
        Ingredient::ModelWords => return Ok(vec![Mark::ModelText]),
        Ingredient::Payload => {
            let is_safe = context.event.get("is_about_requester") == Some(&Value::Bool(true));
            return Ok(Vec::from_iter((!is_safe).then_some(Mark::AimedAnswer)));
        }
        Ingredient::Answer { connector, operation } => {
            // An operation that has been retired since vouches for nothing.
            let is_safe = Connector::live(tx, connector)?
                .is_some_and(|connector| connector.operation(operation).is_ok_and(|it| !it.can_be_aimed()));
            return Ok(Vec::from_iter((!is_safe).then_some(Mark::AimedAnswer)));
        }
        Ingredient::CaseField(_) | Ingredient::Template(_) => marked_fields()?,
    };
    match ingredient {
        Ingredient::CaseField(Some(read)) => marked.retain(|(name, _)| name.to_lowercase() == read.to_lowercase()),
        Ingredient::Template(template) if !marked.is_empty() => {
            match templates::usable(tx, template, &Mailbox::named(tx, context.run.mailbox_id.as_str())?) {
                Ok(saved) => {
                    let text = serde_json::to_string(&saved)?.to_lowercase();
                    marked.retain(|(name, _)| may_show_field(&text, &name.to_lowercase()));
                }
                Err(Error::Refused(_)) => {}
                Err(error) => return Err(error),
            }
        }
        _ => {}
    }
    Ok(marked.into_iter().map(|(_, mark)| mark).collect())
}
