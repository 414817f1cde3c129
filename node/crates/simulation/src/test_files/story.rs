//! Makes a test's timeline happen in a sandbox.

use super::{
    arranging,
    file::{HookCall, Letter, Moment, Rated, as_text, malformed},
};
use crate::{
    outcomes, sandbox,
    sandbox::{Played, Sandbox},
};
use butler_ast::{v2::Event, wording::quote};
use contract::{
    Folder,
    request::SendCompose,
    response::{Outcome, RunDetail},
};
use mailda_base::error::{Result, no_such};
use mailda_cases::{
    Case,
    assignment::Choice,
    events::By,
    mail::{filing, provenance::Sort},
    occasions::Occasion,
    ratings::Rating,
};
use mailda_desk::routing;
use mailda_directory::{Principal, mailboxes::Mailbox, users};
use mailda_mime::reading::Mail;
use mailda_outbound::{compose::compose, reasons::Reason, sends};
use mailda_rules::case::Change;
use mailda_services::hooks::HookPayload;
use mailda_store::Tx;
use mailda_versions::frozen::{connectors::Connector, services::Service};
use runtime_ids::OccasionId;
use std::{path::Path, time::Duration};

pub(super) struct Story<'a> {
    pub(super) sandbox: &'a Sandbox,
    folder: Option<&'a Path>,
    /// Who does what the timeline gives to nobody.
    someone: String,
    /// Its caller looks at what falls due at the end of a span, before any reply is released.
    pub(super) is_watched: bool,
    /// With `None` for a duplicate.
    pub(super) delivered: Vec<(Mail, Option<Played>)>,
}

impl<'a> Story<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, folder: Option<&'a Path>, someone: Option<&String>) -> Self {
        let someone = someone.unwrap_or(&sandbox.publisher.name).clone();
        Self { sandbox, folder, someone, is_watched: false, delivered: Vec::new() }
    }

    pub(super) fn happen(&mut self, moment: &Moment) -> Result {
        self.begin(moment)?;
        self.sandbox.wake_until(self.sandbox.now())
    }

    /// Does all that the entry says. Butlers may still have their turns to take.
    pub(super) fn begin(&mut self, moment: &Moment) -> Result {
        self.sandbox.script.revise(&moment.answers);
        if let Some(after) = &moment.after {
            let unreadable =
                |_| malformed(format!("{} is not a length of time, such as `90s`, `4h` or `3d`", quote(after)));
            let length = after
                .parse::<jiff::Span>()
                .and_then(|span| span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()))
                .map_err(unreadable)?;
            let end = self.sandbox.now().plus(length.unsigned_abs());
            match (moment.quiet, self.is_watched) {
                (true, _) => self.sandbox.set_time(end),
                (false, false) => self.sandbox.wake_until(end).map(|()| self.sandbox.set_time(end))?,
                (false, true) => {
                    self.sandbox.wake_until(end.minus(Duration::from_secs(1)))?;
                    self.sandbox.set_time(end);
                    self.sandbox.come_to_rest()?;
                }
            }
        }
        if let Some(away) = &moment.away {
            self.sandbox.host.store.write(|tx| users::set_all_who_are_away(tx, away))?;
        }
        self.sandbox.host.store.write(|tx| arranging::make_busy(tx, &moment.busy))?;
        for (letter, sort) in [(&moment.sent, Sort::SentCopy), (&moment.mail, Sort::Inbound)] {
            let Some(letter) = letter else { continue };
            let mail = self.read(letter)?;
            let to = letter.envelope_to.as_deref().or(self.sandbox.addressee(&mail)?);
            if let Some(customer) = moment.customer.as_ref().filter(|_| sort == Sort::Inbound) {
                self.sandbox.host.store.write(|tx| {
                    let recipient = to.unwrap_or(&self.sandbox.mailbox);
                    let mailbox =
                        Mailbox::for_recipient(tx, recipient)?.ok_or_else(|| no_such("mailbox", recipient))?;
                    arranging::arrange_customer(tx, &mailbox, &filing::reply_address(tx, &mailbox, &mail)?, customer)
                })?;
            }
            let played = match moment.quiet || sort == Sort::SentCopy {
                true => self.sandbox.file(&mail, to, sort)?.map(|(played, _)| played),
                false => self.sandbox.receive(&mail, to)?,
            };
            self.delivered.push((mail, played));
        }
        if let Some(customer) = moment.customer.as_ref().filter(|_| moment.mail.is_none()) {
            self.act(Some(&self.someone), |tx, _, case| {
                let requester = case.requester.ok_or_else(|| malformed("the case has no requester"))?;
                arranging::arrange_customer(tx, &Mailbox::named(tx, &case.mailbox)?, &requester, customer)
            })?;
        }
        self.act_as_staff(moment)?;
        if let Some(Rated { score, comment }) = &moment.rated {
            self.act(Some(&self.someone), |tx, _, case| case.rate(tx, By::NODE, &Rating::new(*score, comment)?))?;
        }
        if let Some(arrangement) = &moment.becomes {
            self.act(Some(&self.someone), |tx, member, case| arranging::arrange(tx, member, case, arrangement))?;
        }
        moment.hook.iter().try_for_each(|call| self.call_hook(call))?;
        if moment.quiet { self.sandbox.skip_turns() } else { Ok(()) }
    }

    fn call_hook(&self, HookCall { to, with }: &HookCall) -> Result {
        let (connector, hook) = to.rsplit_once('.').ok_or_else(|| malformed("a hook is named as `CONNECTOR.HOOK`"))?;
        self.act(Some(&self.someone), |tx, _, case| {
            let connector = Connector::usable(tx, connector, &Mailbox::named(tx, &case.mailbox)?);
            match connector.and_then(|connector| HookPayload::read(connector.hook(hook)?, &serde_json::to_vec(with)?)) {
                // Of two desks that are compared, one may lack the hook.
                Err(_) if self.is_watched => Ok(()),
                _ if case.folder == Folder::Quarantine => Ok(()),
                told => told?.store(tx, to, OccasionId::mint().as_str(), case.id).map(drop),
            }
        })
    }

    fn act_as_staff(&self, moment: &Moment) -> Result {
        let someone_if = |is_given: bool| is_given.then_some(moment.by.as_ref().unwrap_or(&self.someone));
        if let Some(assignee) = &moment.assigned_to {
            self.act(moment.by.as_ref().or(Some(assignee)), |tx, member, mut case| {
                let by = By::person(member).overriding_holder(true);
                case.apply(tx, by, &Change::Reopen)?;
                case.assign(tx, by, std::slice::from_ref(assignee), Choice::LeastBusy).map(drop)
            })?;
        }
        self.act(someone_if(!moment.labeled.is_empty()), |tx, member, mut case| {
            case.apply(tx, By::person(member), &Change::Label { add: &moment.labeled, remove: &[] })
        })?;
        for (name, value) in &moment.fields {
            let text = as_text(value);
            self.act(someone_if(true), |tx, member, case| {
                case.set_field(tx, By::person(member), &Mailbox::named(tx, &case.mailbox)?.profile.0, name, &text)
                    .map(drop)
            })?;
        }
        if let Some(butler) = &moment.run {
            self.act(someone_if(true), |_, member, case| self.sandbox.ask_for(butler, case.id, member))?;
        }
        for (member, approves) in [(&moment.approved_by, true), (&moment.denied_by, false)] {
            if member.is_some() {
                self.sandbox.wake_until(self.sandbox.now())?;
            }
            self.act(member.as_ref(), |tx, member, _| match self.sandbox.decide_all(tx, member, approves)? {
                0 => Err(malformed("no request waits for approval")),
                _ => Ok(()),
            })?;
        }
        self.act(moment.answered_by.as_ref(), |tx, member, case| {
            let mut answer = SendCompose::new(&case.mailbox);
            let requester = case.requester.clone().unwrap_or(self.last()?.0.author());
            (answer.case_id, answer.to, answer.body) = (Some(case.id), vec![requester], "An answer.".into());
            compose(
                tx,
                mailda_outbound::compose::Author { user: member, is_an_agent: false, signs_as: Default::default() },
                Mailbox::named(tx, &case.mailbox)?,
                true,
                answer,
            )?;
            // Nothing leaves a sandbox, so it is taken to have left.
            Occasion { actor: Some(member.name.clone()), ..Occasion::new(Event::MailSent, case.id) }.raise(tx)
        })?;
        self.act(someone_if(moment.bounces), |tx, _, case| {
            let newest = sends::all_of_case(tx, case.id)?.into_iter().max_by_key(|send| send.id);
            let send = newest.ok_or_else(|| malformed("nothing has been sent that could bounce"))?;
            let word = Some(Reason::Bounced.to_string());
            let cause = send.draft.run_id.map(|run| run.to_string());
            Occasion { actor: Some(send.author.name), word, cause, ..Occasion::new(Event::MailBounced, case.id) }
                .raise(tx)
        })?;
        self.act(moment.closed_by.as_ref(), |tx, member, mut case| {
            case.apply(tx, By::person(member).overriding_holder(true), &Change::Close)
        })?;
        self.act(moment.reopened_by.as_ref(), |tx, member, mut case| {
            case.apply(tx, By::person(member), &Change::Reopen)
        })?;
        let Some(to) = &moment.routed_to else { return Ok(()) };
        self.act(someone_if(true), |tx, member, mut case| {
            routing::route(tx, By::person(member).overriding_holder(true), &mut case, &Mailbox::named(tx, to)?)
                .map(drop)
        })
    }

    /// Acts on the newest mail's case, if there is anyone to. Every user of a sandbox may work every mailbox.
    fn act(&self, address: Option<&String>, act: impl FnOnce(&Tx, &Principal, Case) -> Result) -> Result {
        let Some(address) = address else { return Ok(()) };
        let played = self.delivered.iter().rev().find_map(|(_, played)| *played).ok_or_else(needs_mail)?;
        self.sandbox
            .host
            .store
            .write(|tx| act(tx, &Principal::from(&users::enabled(tx, address)?), outcomes::current(tx, played.case)?))
    }

    fn last(&self) -> Result<&(Mail, Option<Played>)> {
        self.delivered.last().ok_or_else(needs_mail)
    }

    /// What has come of a mail, counted from 1, or else of the last. `None` for a duplicate.
    pub(super) fn outcome(&self, mail: Option<usize>) -> Result<Option<(Outcome, Vec<RunDetail>)>> {
        let number = mail.map_or_else(|| self.last().map(|_| self.delivered.len()), Ok)?;
        let found = self.delivered.get(number.wrapping_sub(1));
        let Some(played) = found.ok_or_else(|| malformed(format!("there has been no mail number {number}")))?.1 else {
            return Ok(None);
        };
        let runs = self.sandbox.runs(played, self.delivered[number..].iter().find_map(|(_, next)| *next))?;
        Ok(Some((self.sandbox.outcome(played, &runs)?, runs)))
    }

    fn read(&self, letter: &Letter) -> Result<Mail> {
        let raw = match &letter.file {
            Some(file) => std::fs::read(
                self.folder.ok_or_else(|| malformed("a test that is given as text can name no `file`"))?.join(file),
            )
            .map_err(|error| malformed(format!("{} cannot be read: {error}", quote(file))))?,
            None => letter.bytes(
                letter.envelope_to.as_ref().unwrap_or(&self.sandbox.mailbox),
                self.delivered.len(),
                letter.reply.then(|| self.last()).transpose()?.map(|last| &last.0),
                self.sandbox.now(),
            ),
        };
        sandbox::as_delivered(letter.envelope_from.as_deref(), raw)
    }
}

fn needs_mail() -> mailda_base::error::Error {
    malformed("the timeline needs a `mail` before anything can be done or expected")
}
