//! Handlers for saved replies.

use crate::{caller::Caller, cases::visible};
use contract::{
    Relation,
    request::{TemplateList, TemplateRender},
    response::{Page, Rendered, Template, parts},
};
use mailda_base::error::Result;
use mailda_cases::mail::messages::Message;
use mailda_directory::mailboxes::Mailbox;
use mailda_engine::values;
use mailda_language::{records::Readable, value::Value};
use mailda_outbound::drafts::collapse_reply_prefixes;
use mailda_store::Paging;
use mailda_versions::frozen::templates;

pub(crate) fn list(caller: &Caller, request: TemplateList) -> Result<Page<Template>> {
    let scope = caller.scope(&[Relation::ContentRead, Relation::SendPropose], request.mailbox.as_deref())?;
    let own = scope.iter().map(|id| Mailbox::named(caller, id.as_str())).collect::<Result<Vec<_>>>()?;
    let shown = |saved: templates::Saved| {
        let mailboxes =
            Vec::from_iter(own.iter().filter(|mailbox| saved.is_for(mailbox)).map(|mailbox| mailbox.address.clone()));
        (!mailboxes.is_empty())
            .then(|| parts::Template { name: saved.metadata.name, mailboxes, params: saved.params }.into())
    };
    Paging::new(request.limit, request.after)?.slice(templates::all(caller)?.into_iter().filter_map(shown).collect())
}

/// For a text that has been filled in already, whose parameters need not be given again.
pub(crate) fn render_with_blanks(caller: &Caller, mut request: TemplateRender) -> Result<Rendered> {
    let (case, _) = visible(caller, request.case_id, Some(Relation::ContentRead))?;
    let saved = templates::usable(caller, &request.name, &Mailbox::named(caller, &case.mailbox)?)?;
    // Of two values for one name, the later counts.
    request.params.splice(0..0, saved.params.iter().map(|name| format!("{name}=")));
    render(caller, request)
}

pub(crate) fn render(caller: &Caller, request: TemplateRender) -> Result<Rendered> {
    let (case, _) = visible(caller, request.case_id, Some(Relation::ContentRead))?;
    let param = |given: &String| crate::services::named_value(given).map(|(name, value)| (name, Value::from(value)));
    let mailbox = Mailbox::named(caller, &case.mailbox)?;
    let params = request.params.iter().map(param).collect::<Result<_>>()?;
    let message = case.newest_of_requester(caller)?.map(|id| Message::get(caller, id)).transpose()?;
    let event = values::event(caller, &mailbox, &case, message.as_ref(), false)?.into_value();
    let has_own_subject = templates::usable(caller, &request.name, &mailbox)?.translated_for(&event).has_own_subject();
    let rendered = mailda_engine::templates::render(caller, &request.name, &mailbox, event, params)?;
    let subject = collapse_reply_prefixes(&rendered.subject);
    Ok(parts::Rendered { subject, body: rendered.body, markdown: rendered.markdown, has_own_subject }.into())
}
