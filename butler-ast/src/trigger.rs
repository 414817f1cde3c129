//! What starts a run.

/// The priority of a trigger that states none.
pub(crate) const DEFAULT_PRIORITY: u64 = 100;
/// The only event that `mailda/v1` has.
pub(crate) const V1_EVENT: &str = Event::MailReceived.as_str();

macro_rules! events {
    ($(#[doc = $about:literal] $variant:ident = $name:literal,)*) => {
        /// What starts a run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Event {
            $(#[doc = $about] $variant,)*
        }

        impl Event {
            /// Every event.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in a document.
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The one of this name.
            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|event| event.as_str() == name)
            }
        }
    };
}

events! {
    /// A message has arrived.
    MailReceived = "mail.received",
    /// A person's answer has left, or its copy was filed.
    MailSent = "mail.sent",
    /// A send of the case has failed or bounced.
    MailBounced = "mail.bounced",
    /// The case was given to someone.
    CaseAssigned = "case.assigned",
    /// It was closed, other than by routing or merging.
    CaseClosed = "case.closed",
    /// It was opened again.
    CaseReopened = "case.reopened",
    /// It was given a label.
    CaseLabeled = "case.labeled",
    /// It came from another mailbox.
    CaseRouted = "case.routed",
    /// It has waited on one side for so long.
    CaseIdle = "case.idle",
    /// One of its targets is due, or soon will be.
    CaseDue = "case.due",
    /// Its customer has rated it.
    CaseRated = "case.rated",
    /// A Connector's service has called a hook about it.
    Hook = "hook",
    /// A member asked for the run.
    Manual = "manual",
}

impl Event {
    /// Whether it can be one of several in a trigger. The others need keys of their own, or a person.
    pub(crate) fn can_be_listed(self) -> bool {
        !matches!(self, Self::CaseIdle | Self::CaseDue | Self::Hook | Self::Manual)
    }
}

/// When a Butler runs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trigger {
    /// What must happen. Of a list, it is the first.
    pub event: Event,
    /// Each event that starts a run, the first included.
    pub events: Vec<Event>,
    /// A formula that must then hold.
    pub when: Option<String>,
    /// The lowest goes first.
    pub priority: u64,
    /// The silence, for [`Event::CaseIdle`].
    pub idle: Option<Idle>,
    /// For [`Event::CaseDue`], how many seconds of working time before the target is due. It is otherwise 0.
    pub before: u64,
    /// Which, for [`Event::Hook`].
    pub hook: Option<Hook>,
}

/// One of a Connector's hooks. It is shown as `CONNECTOR.HOOK`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hook {
    /// The Connector's name.
    pub connector: String,
    /// The hook's.
    pub name: String,
}

impl std::fmt::Display for Hook {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.connector, self.name)
    }
}

/// A silence on a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Idle {
    /// How long.
    pub seconds: u64,
    /// Whether it is the team that has not answered, and not the requester.
    pub waits_on_us: bool,
    /// Whether only working hours count.
    pub working: bool,
}
