//! The Node's handle. It composes the layers below, with one thin handler for each command of the catalogue.

mod accounts;
mod approvals;
mod audit;
mod backups;
mod bearer;
mod breakers;
mod butlers;
mod call;
mod caller;
mod cases;
mod casework;
mod channels;
mod customers;
mod delivery;
mod doctor;
mod documents;
mod drafts;
mod erasure;
mod expiring;
mod grants;
mod hooks;
mod imports;
mod inbox;
mod labels;
mod late;
mod location;
mod mailbox_removal;
mod mailboxes;
mod messages;
pub mod metrics;
mod opening;
mod people;
mod promises;
mod ratings;
mod records;
mod reports;
mod routes;
mod runs;
mod search;
mod sends;
mod services;
mod sessions;
mod settings;
mod sorters;
mod staged;
mod status;
mod tasks;
mod teamwork;
mod templates;
mod views;

pub use bearer::Bearer;
pub use call::Call;
use contract::Request;
pub use location::Location;
use mailda_base::{
    clock::Clock,
    error::{Error, Result},
};
use mailda_net::transport::Transport;
use mailda_runtime::Host;
use mailda_store::Metered;
use std::sync::Arc;

/// One organization's Mailda: its mail, its Butlers and their runs.
///
/// A handle is one connection, for one thread at a time. [`Node::try_clone`] gives another, and several processes may
/// use one Node at once. Whoever holds a handle is trusted, and can act as any user.
///
/// ```
/// # use mailda_commands as mailda;
/// use contract::request::{MailboxAdd, MessageShow};
/// use mailda::Node;
///
/// let node = Node::in_memory("admin@example.com")?;
/// let mut mailbox = MailboxAdd::new("help@example.com");
/// mailbox.members.push("admin@example.com".into());
/// node.call(mailbox)?;
///
/// let filed = node.deliver("mira@example.org", "help@example.com", "Subject: Hello\n\nAre you open?")?;
/// assert_eq!(node.call(MessageShow::new(filed.message_id))?.text, "Are you open?");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Node {
    #[doc(hidden)]
    pub host: Host,
}

impl Node {
    /// The same Node, reading the time from `clock`.
    #[must_use]
    pub fn with_clock(mut self, clock: Arc<dyn Clock>) -> Self {
        self.host.store.clock = Some(clock);
        self
    }

    /// The same Node, able to send. Without a transport, sends stay `queued`.
    #[must_use]
    pub fn with_transport(mut self, transport: Arc<dyn Transport>) -> Self {
        self.host.transport = Some(Metered::new(transport));
        self
    }

    /// Another handle on the same store, clock and transport. A Node in memory has only one.
    pub fn try_clone(&self) -> Result<Self, Error> {
        self.host.try_clone().map(|host| Self { host })
    }

    /// Runs a command as the first administrator.
    pub fn call<R: Request>(&self, request: R) -> Result<R::Response, Error> {
        request.dispatch(&self.acting_as(None))
    }

    /// Runs a command as the user with this address.
    pub fn call_as<R: Request>(&self, user: &str, request: R) -> Result<R::Response, Error> {
        request.dispatch(&self.acting_as(Some(user)))
    }

    /// With no user, as the first administrator.
    #[doc(hidden)]
    pub fn acting_as<'a>(&'a self, user: Option<&'a str>) -> Call<'a> {
        Call { node: self, user, scope: None }
    }

    /// The cost units that this handle has spent: its queries, batches of writes and transport calls.
    pub fn subrequests(&self) -> u64 {
        self.host.store.db.spent()
    }
}

impl std::fmt::Debug for Node {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Node").finish_non_exhaustive()
    }
}
