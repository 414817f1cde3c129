//! What the breakers have stopped: the handlers for held sends, and what `doctor` and `status` say of them.

use crate::{caller::Caller, sends};
use contract::{
    Relation,
    request::{SendDrop, SendHeld},
    response::{Dropped, Held, parts},
};
use mailda_base::error::{Result, no_such};
use mailda_directory::{grants, mailboxes, shell_word};
use mailda_outbound::{breakers, breakers::Stream, held};

pub(crate) fn held(caller: &Caller, request: SendHeld) -> Result<Held> {
    let scope = caller.scope(sends::SEE_SENDS, request.mailbox.as_deref())?;
    Ok(parts::Held { items: held::by_butler(caller, &scope)? }.into())
}

pub(crate) fn drop_held(caller: &Caller, request: SendDrop) -> Result<Dropped> {
    let why = sends::reason(&request.reason)?;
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
    let butler = mailda_versions::butler(caller, &request.name)?;
    let dropped = held::cancel(caller, &caller.principal(), &scope, butler.id.as_str(), request.through, why)?;
    Ok(parts::Dropped { dropped }.into())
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
