//! What a channel needs that cannot be a command: a transaction around several commands, and sanitized HTML.

use crate::{call::Call, cases, messages};
use budgets::{CONSOLE_RUN_POLL_MILLISECONDS, CONSOLE_RUN_WAIT_SECONDS};
use contract::{
    Request,
    request::{CaseList, MessageShow, WhoAmI},
    response::MessageDetail,
};
use mailda_base::error::{Result, no_such};
use mailda_directory::users;
use mailda_engine::runs;
use mailda_mime::html::sanitized::{HtmlTraits, Sanitized};
use mailda_store::Tx;
use runtime_ids::{CaseId, MessageId, RunId};
use std::time::Instant;

impl Call<'_> {
    /// Runs a command.
    pub fn call<R: Request>(&self, request: R) -> Result<R::Response> {
        request.dispatch(self)
    }

    /// Runs `work` in one read transaction, so that all the commands which it calls see the same state.
    #[doc(hidden)]
    pub fn with_snapshot<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.node.host.store.read(|_| work())
    }

    /// Runs `work` in one transaction that holds a case's lock, so that the case cannot change between a check and a
    /// write. `work` may call only reads and the commands of `shared_routes!`, in this case's mailbox.
    #[doc(hidden)]
    pub fn with_case_lock<T>(&self, case: CaseId, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.node.host.store.write_shared(|tx| mailda_cases::lock(tx, &[case.as_str()]).and_then(|()| work()))
    }

    /// Runs `work` in one transaction that holds the whole Node. `work` may call any command that is one transaction.
    #[doc(hidden)]
    pub fn with_node_lock<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.node.host.store.write(|_| work())
    }

    /// Gives the workers a moment to take these runs as far as they can go, and says whether they have.
    #[doc(hidden)]
    pub fn await_runs(&self, ids: &[RunId]) -> Result<bool> {
        let any_is_at_work = |tx: &Tx| ids.iter().try_fold(false, |any, id| Ok(any || runs::is_at_work(tx, *id)?));
        let began = Instant::now();
        while self.node.host.store.read(any_is_at_work)? {
            if began.elapsed() > CONSOLE_RUN_WAIT_SECONDS.duration() {
                return Ok(false);
            }
            std::thread::sleep(CONSOLE_RUN_POLL_MILLISECONDS.duration());
        }
        Ok(true)
    }

    /// Refuses anyone but an administrator, in the words that an administrator's command would use.
    #[doc(hidden)]
    pub fn require_admin(&self) -> Result {
        self.within::<WhoAmI, _>(|caller| users::require_admin(&caller.user))
    }

    /// The case that a number would stand for in the JSON of the command `R`.
    #[doc(hidden)]
    pub fn case_id_for<R: Request>(&self, number: u64) -> Result<CaseId> {
        self.within::<CaseList, _>(|caller| Ok(cases::numbered(caller, number, R::COMMAND.authority)?.id))
    }

    /// A message's HTML, if it has any. The HTML is safe only inside the console's sandboxed frame.
    #[doc(hidden)]
    pub fn sanitized_html(&self, id: MessageId, shows_remote_images: bool) -> Result<Option<Sanitized>> {
        self.within::<MessageShow, _>(|caller| {
            let message = messages::readable(caller, id)?.ok_or_else(|| no_such("message", id))?;
            message.read(caller, |_, _, parts| Sanitized::of(parts, shows_remote_images))
        })
    }

    /// The answer to `message.show`, with what the sanitizer makes of the message's HTML.
    #[doc(hidden)]
    pub fn message_with_html_traits(&self, request: MessageShow) -> Result<(MessageDetail, Option<HtmlTraits>)> {
        self.within::<MessageShow, _>(|caller| messages::show_with(caller, request, HtmlTraits::of))
    }
}
