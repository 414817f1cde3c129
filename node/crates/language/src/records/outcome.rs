//! What a Promise can read of what a desk does about an event.

use super::*;

records! {
    Outcome = "a promise's `outcome`" {
        /// The names of the Butlers that start, in order.
        runs: Vec<String>,
        /// Whether any of those runs fails or is refused.
        failed: bool,
        /// Each reply that is proposed, after a wait too, and even if a later step cancels it.
        replies: Vec<Reply>,
        /// Each forward, likewise.
        forwards: Vec<Forward>,
        /// Each call to a connector or a model that a run asks for.
        calls: Vec<Call>,
        /// Who holds the case, once every run has ended or waits for time or a person.
        assignee: Option<String>,
        /// Its labels then, in lower case.
        labels: Vec<String>,
        /// The values of its fields then. One that is not set is null.
        fields: BTreeMap<String, Value>,
        /// Where it stands then.
        state: String = &["open", "claimed", "closed"],
        /// Where it is kept then.
        folder: String = &["inbox", "archive", "quarantine"],
        /// The address of the mailbox that has the conversation then.
        mailbox: String,
    }
    Reply = "a reply in an outcome" {
        /// The Butler that wrote it.
        butler: String,
        /// Whether it may leave with no person having seen it. Daily caps and breakers are ignored.
        unattended: bool,
        /// Whether it may hold a model's words.
        model_text: bool,
    }
    Forward = "a forward in an outcome" {
        /// The Butler that wrote it.
        butler: String,
        /// Whether it may leave with no person having seen it.
        unattended: bool,
        /// Whether its note may hold a model's words.
        model_text: bool,
        /// The name of the Contact that it goes to.
        contact: String,
    }
    Call = "a call in an outcome" {
        /// `CONNECTOR.OPERATION`, or a model's name.
        to: String,
        /// Its parameters, or a model's `input`.
        with: BTreeMap<String, Value>,
        /// The value that it is done once for, if its step gives one.
        once: Option<String>,
        /// Whether its run had a request approved before it, or the call itself waits for a person.
        approved: bool,
    }
}
