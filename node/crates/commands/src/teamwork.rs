//! Handlers for presence and mentions.

use crate::{call::Call, caller::Caller, cases::visible};
use contract::{
    Handle, Relation,
    request::{CasePresence, MentionList, MentionRead},
    response::{Count, Mention, Page, Presence, parts},
};
use mailda_base::error::{Error, Result};
use mailda_cases::{Case, events, mentions, notes, presence};
use mailda_store::{Lock, Paging};

/// Every open page sends this often, and losing one costs nothing, so its commit waits for no disk.
impl Handle<CasePresence, Error> for Call<'_> {
    fn handle(&self, request: CasePresence) -> Result<Presence> {
        self.node.host.store.write_lazily(|tx| {
            let caller = self.caller::<CasePresence>(tx)?;
            let (case, _) = visible(&caller, request.id, None)?;
            let user = caller.user.id;
            tx.lock(Lock::User(user.to_string()))?;
            if request.left {
                presence::end(tx, case.id, user)
            } else {
                presence::note(tx, case.id, user, request.writing)
            }?;
            let viewers = presence::others(tx, case.id, user)?;
            Ok(parts::Presence { viewers, last_seq: events::last_seq(tx, case.id)? }.into())
        })
    }
}

pub(crate) fn list_mentions(caller: &Caller, request: MentionList) -> Result<Page<Mention>> {
    let readable = caller.scope(&[Relation::ContentRead], None)?;
    let paging = Paging::new(request.limit, request.after)?;
    let found = mentions::newest(caller, caller.user.id, &readable, request.all, &paging)?;
    let page = paging.page(found, |mention| mention.note_id);
    let mut items = Vec::new();
    for mention in page.items {
        let Case { id: case_id, number, subject, .. } = Case::get(caller, mention.case_id)?;
        let shown = |note| parts::Mention {
            note,
            case_id,
            case_number: number.unwrap_or_default(),
            subject,
            read: mention.is_read,
        };
        items.extend(notes::find(caller, case_id, mention.note_id)?.map(shown).map(Mention::from));
    }
    Ok(Page::new(items, page.next))
}

pub(crate) fn read_mentions(caller: &Caller, request: MentionRead) -> Result<Count> {
    caller.lock(Lock::User(caller.user.id.to_string()))?;
    let at_least = mentions::mark_as_read(caller, caller.user.id, request.case_id)?;
    Ok(parts::Count { at_least, may_be_more: false }.into())
}
