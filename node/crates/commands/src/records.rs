//! Gathers all that the Node holds of a correspondent.

use crate::{call::Call, caller::Caller, cases::summary, drafts, sends};
use contract::{
    Access, Handle, Relation,
    request::{PersonExport, SendShow},
    response::{CaseRecord, Happening, PersonRecord, SendDetail, parts},
};
use mailda_base::{
    error::{Error, Result},
    pages::all_pages,
};
use mailda_cases::{
    Case,
    mail::{messages, messages::Message},
    tasks, timeline,
};
use mailda_directory::grants;
use mailda_directory::mailboxes::Mailbox;
use mailda_engine::{explain, runs};
use mailda_mime::address;
use mailda_outbound::sends::Sealed;
use mailda_outbound::sends::all_of_case;
use mailda_retention::{family::Family, person::Person};
use mailda_services::approvals;
use mailda_store::{Paging, audit::Audited};
use runtime_ids::{CaseId, MailboxId};
use serde_json::json;

impl Handle<PersonExport, Error> for Call<'_> {
    fn handle(&self, request: PersonExport) -> Result<PersonRecord> {
        self.file_arrivals::<PersonExport>()?;
        let record = self.with_access::<PersonExport, _>(Access::Read, |caller| gather(caller, &request.address))?;
        let detail = json!({"cases": record.cases.len()});
        self.within::<PersonExport, _>(|caller| {
            caller.audit(Some(&caller.user.email), Audited::PersonExported, "person", detail)
        })?;
        Ok(record)
    }
}

fn gather(caller: &Caller, given: &str) -> Result<PersonRecord> {
    let person = Person::at(caller, given)?;
    let found = person.cases(caller)?;
    let own = members(caller, &found.own)?;
    let cases = own.iter().map(|id| record(caller, *id)).collect::<Result<_>>()?;
    let drafts = drafts::concerning(caller, &own, &person)?;
    let mut other_messages = Vec::new();
    let mut other_sends = Vec::new();
    for case in members(caller, &found.copied_on)? {
        for message in messages::all_of_case(caller, case)? {
            let people =
                message.read(caller, |mail, _, _| [vec![mail.author()], mail.reply_to, mail.to, mail.cc].concat())?;
            other_messages.extend(people.iter().any(|address| person.has(address)).then(|| message.into_summary()));
        }
        let is_theirs = |send: &SendDetail| send.recipients.iter().any(|recipient| person.has(&recipient.address));
        other_sends.extend(sends_of(caller, case)?.into_iter().filter(is_theirs));
    }
    let customer = person.customer.is_stored.then(|| person.customer.shown(caller)).transpose()?;
    Ok(parts::PersonRecord { address: address::fold(given), customer, cases, other_messages, other_sends, drafts }
        .into())
}

/// An export that left out what the caller may not read would pass for whole.
fn members(caller: &Caller, heads: &[CaseId]) -> Result<Vec<CaseId>> {
    let mut all = Vec::new();
    for head in heads {
        all.extend(Family::of(caller, *head)?.into_iter().flat_map(|family| family.members));
    }
    for id in &all {
        let case = Case::get_even_if_merged(caller, *id)?;
        // A removed mailbox has no members. Its cases are for whoever may read those that they have moved to.
        if !is_removed(caller, case.mailbox_id)? && !caller.relations(case.mailbox_id)?.allows(Relation::ContentRead) {
            return Err(grants::lacks(&caller.user.email, Relation::ContentRead, &case.mailbox));
        }
    }
    Ok(all)
}

fn sends_of(caller: &Caller, case: CaseId) -> Result<Vec<SendDetail>> {
    let show = |send: Sealed| match is_removed(caller, send.draft.mailbox_id)? {
        true => sends::detail(caller, send, None),
        false => sends::show(caller, SendShow::new(send.id)),
    };
    all_of_case(caller, case)?.into_iter().map(show).collect()
}

fn is_removed(caller: &Caller, mailbox: MailboxId) -> Result<bool> {
    Ok(Mailbox::named(caller, mailbox.as_str())?.is_removed())
}

fn record(caller: &Caller, id: CaseId) -> Result<CaseRecord> {
    let case = Case::get_even_if_merged(caller, id)?;
    let explained = |run| explain::explain(caller, &caller.node.host.programs, run, caller.user.id.as_str());
    let record = parts::CaseRecord {
        fields: case.fields(caller)?,
        messages: messages::all_of_case(caller, id)?.into_iter().map(Message::into_summary).collect(),
        sends: sends_of(caller, id)?,
        tasks: tasks::of_case(caller, id)?.into_iter().map(|task| task.shown(caller, true)).collect::<Result<_>>()?,
        timeline: whole_timeline(caller, id)?,
        runs: runs::of_case(caller, id)?.into_iter().map(explained).collect::<Result<_>>()?,
        approvals: approvals::of_case(caller, id)?.into_iter().map(|it| it.shown(caller)).collect::<Result<_>>()?,
        case: summary(case, true),
    };
    Ok(record.into())
}

fn whole_timeline(caller: &Caller, case: CaseId) -> Result<Vec<Happening>> {
    let newest_first = all_pages(|after| timeline::page(caller, case, true, &Paging::new(None, after)?))?;
    Ok(newest_first.into_iter().rev().collect())
}
