//! A person's export and erasure, and legal holds.

use crate::{
    guard,
    visit::{Done, Page, Visit, download, id, no_such_page, warning_notice},
    widgets,
    widgets::{button, field, plain},
    words,
    words::counted,
};
use contract::{
    RefusalKind,
    request::*,
    response::{ErasedCase, Erasure, Hold, PersonRecord},
};
use mailda_base::error::{Result, invalid};
use mailda_mime::{archive, archive::Letter};
use maud::{Markup, html};
use runtime_ids::HoldId;

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let holds = whole_list!(visit, HoldList::new())?;
    let mailboxes = visit.mailboxes()?;
    let row = |it: &Hold| {
        let what = it.case_number.map(|number| format!("Case #{number}")).or(it.mailbox.clone()).or(it.address.clone());
        let end = html! {
            details.menu {
                summary.button { "End" } div { (button("danger", format!("end:{}", it.id), "Yes, end this hold")) }
            }
        };
        vec![
            plain(what.unwrap_or_default()),
            html! { bdi { (it.reason) } },
            widgets::person(visit, &it.placed_by),
            widgets::time(visit, &it.placed_at),
            end,
        ]
    };
    let whom = || field(visit, "An address, or a case's number", "text", "whom", visit.query.text("case"));
    let content = html! {
        (widgets::heading("Erasure and holds", ""))
        form.card.stack.narrow #erasure method="post" autocomplete="off" {
            h2 { "Export or erase" }
            (whom())
            div.actions {
                (button("primary", "plan", "See what would be erased"))
                button name="do" value="mail" data-plain { "Download their mail" }
                button name="do" value="record" data-plain { "Download the rest" }
            }
            p.quiet {
                "Erasure cannot reach backups, the provider's copy, or what was sent to others. An export has staff's "
                "notes, so read it before you hand it over."
            }
        }
        h2 { "Legal holds" }
        @if !holds.is_empty() {
            form method="post" { (widgets::table(&["Keeps", "Why", "By", "Since", ""], holds.iter().map(row))) }
        }
        form.card.stack.narrow method="post" autocomplete="off" {
            p.quiet { "Nothing under a hold is erased or expires." }
            (whom())
            (widgets::select(
                "Or a whole mailbox",
                "mailbox",
                widgets::or_none("None", mailboxes.iter().map(|it| &it.address)),
                visit.form.text("mailbox"),
            ))
            (field(visit, "Why", "text", "reason", ""))
            div { (button("", "hold", "Place the hold")) }
        }
    };
    Ok(Page { title: "Erasure and holds".into(), content })
}

fn erase(visit: &Visit, yes: bool) -> Result<Erasure> {
    match visit.form.text("whom") {
        address if address.contains('@') => visit.call(request!(PersonErase::new(address), yes: yes)),
        number => visit.call(request!(CaseErase::new(visit.case_for::<CaseErase>(number)?), yes: yes)),
    }
}

/// An empty file would pass for all that is held of someone whose address was mistyped.
fn export(visit: &Visit, address: &str) -> Result<PersonRecord> {
    let record = visit.call(PersonExport::new(address.trim()))?;
    let has_mail = !(record.cases.is_empty() && record.other_messages.is_empty() && record.other_sends.is_empty());
    if has_mail || (visit.pressed().0 == "record" && (record.customer.is_some() || !record.drafts.is_empty())) {
        return Ok(record);
    }
    let what = format!("no mail from or to {} is held here", record.address);
    Err(RefusalKind::NotFound.refusal("E_NO_SUCH_PERSON", what, "So there is no file.", "Check the spelling.").into())
}

/// What a confirmation must still be about.
fn digest(plan: &Erasure) -> String {
    format!("{}-{}-{}-{}", plan.cases, plan.messages, plan.sends, plan.items.first().map_or(0, |first| first.number))
}

fn listed(cases: &[ErasedCase]) -> Markup {
    html! {
        ul {
            @for it in cases {
                li {
                    "#" (it.number) " in " (it.mailbox) " " bdi { (it.subject.as_deref().unwrap_or_default()) }
                    @if !it.holds.is_empty() { " " strong { "is kept by a hold" } }
                }
            }
        }
    }
}

fn in_words(erasure: &Erasure) -> Markup {
    html! {
        strong {
            @if erasure.cases + erasure.messages + erasure.customers == 0 {
                @if erasure.done { "Nothing was erased." } @else { "There is nothing that can be erased." }
            } @else {
                @if erasure.done { "Erased " } @else { "This would erase " }
                (counted(erasure.cases, "case")) ", with " (counted(erasure.messages, "message")) " and "
                (counted(erasure.sends, "reply")) "."
            }
            @if erasure.held > 0 { " A legal hold keeps " (counted(erasure.held, "case")) "." }
        }
        (listed(&erasure.items))
        @if !erasure.copied_on.is_empty() {
            "They are also on other people's cases, which stay. “Split off” makes what they wrote there a case of "
            "theirs."
            (listed(&erasure.copied_on))
        }
        @for note in &erasure.notes {
            p { (words::for_browser(note)) }
        }
    }
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let (verb, object) = visit.pressed();
    let whom = visit.form.text("whom");
    let words = match &*verb {
        "plan" => {
            let plan = erase(visit, false)?;
            let confirm = html! {
                @if plan.cases + plan.customers > 0 {
                    // In the form that has the box, this would be the button that Enter presses.
                    form method="post" {
                        (widgets::hidden("whom", whom))
                        (button("danger", format!("erase:{}", digest(&plan)), "Erase for good"))
                    }
                }
            };
            return Ok(warning_notice(html! { (in_words(&plan)) (confirm) }));
        }
        "erase" if digest(&erase(visit, false)?) != object => {
            return Err(guard::changed("what would be erased has changed"));
        }
        "erase" => match erase(visit, true)? {
            erasure if erasure.held > 0 => return Ok(warning_notice(in_words(&erasure))),
            erasure => in_words(&erasure),
        },
        "record" | "mail" if !whom.contains('@') => {
            return Err(invalid(
                "E_BAD_REQUEST",
                "that is not an address",
                "An export is of a person.",
                "Type their address.",
            ));
        }
        "record" => {
            return Ok(Done::Response(download("person.json", serde_json::to_vec_pretty(&export(visit, whom)?)?)));
        }
        "mail" => {
            let mut mbox = Vec::new();
            archive::write_mbox(&export(visit, whom)?, &mut mbox, |letter| match letter {
                Letter::Received(request) => visit.call(request),
                Letter::Sent(request) => visit.call(request),
            })?;
            return Ok(Done::Response(download("mail.mbox", mbox)));
        }
        "hold" => {
            let address = visit.form.owned("whom").filter(|it| it.contains('@'));
            let number = visit.form.get("whom").filter(|it| !it.contains('@'));
            let case = number.map(|number| visit.case_for::<HoldAdd>(number)).transpose()?;
            visit.call(request!(
                HoldAdd::new(),
                address: address,
                case_id: case,
                mailbox: visit.form.owned("mailbox"),
                reason: visit.form.text("reason").into(),
            ))?;
            plain("The hold is in place.")
        }
        "end" => {
            let erase = crate::expiring::agreed(visit);
            match visit.call(request!(HoldRemove::new(id::<HoldId>("hold", &object)?), erase: erase)) {
                Err(error) => return crate::expiring::ask_first(visit, error),
                Ok(_) => plain("The hold has ended."),
            }
        }
        _ => return Err(no_such_page()),
    };
    Ok(visit.finished(words))
}
