//! What the breakers have stopped: the handlers for held sends, and what `doctor` and `status` say of them.

use crate::{call::Call, caller::Caller, sends};
use budgets::BREAKER_DROP_BATCH_SENDS;
use contract::{
    Access, Handle, Relation,
    names::shell_word,
    request::{SendDrop, SendHeld},
    response::{Dropped, Held, parts},
};
use mailda_base::error::{Error, Result, no_such};
use mailda_directory::{grants, mailboxes};
use mailda_outbound::{breakers, breakers::Stream, held};
use runtime_ids::MailboxId;

pub(crate) fn held(caller: &Caller, request: SendHeld) -> Result<Held> {
    let scope = caller.scope(sends::SEE_SENDS, request.mailbox.as_deref())?;
    Ok(parts::Held { items: held::by_butler(caller, &scope)? }.into())
}

/// A flood is dropped in batches, so that mail is accepted meanwhile. What the breaker holds from then on stays.
impl Handle<SendDrop, Error> for Call<'_> {
    fn handle(&self, request: SendDrop) -> Result<Dropped> {
        let why = sends::reason(&request.reason)?;
        let ids = self.with_access::<SendDrop, _>(Access::Read, |caller| {
            let scope = scope_to_drop(caller, &request)?;
            let butler = mailda_versions::butler(caller, &request.name)?;
            held::ids(caller, &scope, butler.id.as_str(), request.through)
        })?;
        let mut dropped = 0;
        for batch in ids.chunks(BREAKER_DROP_BATCH_SENDS.size()) {
            dropped += self.within::<SendDrop, _>(|caller| {
                held::cancel(caller, &caller.principal(), &scope_to_drop(caller, &request)?, batch, why)
            })?;
        }
        Ok(parts::Dropped { dropped }.into())
    }
}

/// The mailboxes whose sends the caller may cancel.
fn scope_to_drop(caller: &Caller, request: &SendDrop) -> Result<Vec<MailboxId>> {
    let scope = match &request.mailbox {
        Some(name) => vec![caller.mailbox_with(name, Relation::SendPropose)?.id],
        None => caller.scope(&[Relation::SendPropose], None)?,
    };
    if scope.is_empty() {
        let Some(seen) = caller.scope(sends::SEE_SENDS, None)?.pop() else {
            return Err(no_such("butler", &request.name));
        };
        let mailbox = mailboxes::Mailbox::named(caller, seen.as_str())?;
        return Err(grants::lacks(&caller.user.email, Relation::SendPropose, &mailbox.address));
    }
    Ok(scope)
}

pub(crate) struct Trouble {
    pub(crate) code: &'static str,
    pub(crate) what: String,
    pub(crate) fix: String,
}

const FIND_THE_CAUSE: &str =
    "Look for a flood, a loop or a bad list. If the traffic is real, raise the limit with `mailda config set`.";

/// Each breaker that is open, and each Butler whose mail still waits after its breaker has closed.
pub(crate) fn troubles(caller: &Caller) -> Result<Vec<Trouble>> {
    let butlers = mailda_versions::all_butlers(caller)?;
    let name_of = |id: &str| butlers.iter().find(|it| it.id.as_str() == id).map_or(id.into(), |it| it.name.clone());
    let mut waiting = held::by_butler(caller, &mailboxes::all_ids(caller)?)?;
    let mut troubles = Vec::new();
    for (stream, breaker) in breakers::open(caller)? {
        let mut fix = String::from(FIND_THE_CAUSE);
        let what = match stream {
            Stream::People => format!("people's mail waits until the window slides on: {breaker}"),
            Stream::Released(id) => {
                format!("what people release of {} waits until the window slides on: {breaker}", name_of(&id))
            }
            Stream::Unattended(id) => {
                let name = name_of(&id);
                let count: u64 = waiting.extract_if(.., |held| held.butler == name).map(|held| held.count).sum();
                fix = format!("{} {fix}", how_to_decide(&name));
                format!("{name} sends nothing unattended: {breaker}. Its sends that wait for a person: {count}")
            }
        };
        troubles.push(Trouble { code: "E_BREAKER_OPEN", what, fix });
    }
    troubles.extend(waiting.iter().map(|held| Trouble {
        code: "W_SENDS_HELD",
        what: format!("sends of {} that its breaker has held for a person: {}", held.butler, held.count),
        fix: how_to_decide(&held.butler),
    }));
    Ok(troubles)
}

fn how_to_decide(butler: &str) -> String {
    let butler = shell_word(butler);
    format!(
        "`mailda send list --state awaiting --butler {butler}` shows them. Release those that are wanted, and \
         `mailda send drop {butler}` cancels the rest."
    )
}
