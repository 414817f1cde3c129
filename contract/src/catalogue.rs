//! The catalogue. A command that is not here exists in no channel, and one that is here exists in all.

use crate::{
    Access,
    Authority::{Admin, Holder, Scoped},
    CaseState, Command, Folder, Handle, Input, OauthFlow, Parameter, Provider, Refusal, Relation,
    Relation::{ApprovalDecide, ContentRead, MetadataRead, SendPropose},
    Request, RunState, Secret, SendState,
    command::{Typed, sealed::Sealed},
    declare::catalogue,
    response::*,
};
use butler_ast::Format;
use runtime_ids::{CaseId, MessageId, RunId, SendId, TokenId};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};

catalogue! {
    /// Adds a user, or enables a disabled one.
    UserAdd = "user.add", Write, Admin => User; (
        /// Their address.
        email: String,
    ) {
        /// Make them an administrator.
        admin: bool,
    }
    /// Lists users.
    UserList = "user.list", Read, Admin => Page<User>; () paged(limit, after)
    /// Ends a user's grants and tokens, and frees their cases.
    UserDisable = "user.disable", Write, Admin => Disabled; (
        /// Their address.
        email: String,
    )

    /// Makes a token for the API and the console. It is shown once.
    TokenCreate = "token.create", Write, Admin => NewToken; (
        /// The user it acts as.
        email: String,
    )
    /// Lists tokens, without their secrets.
    TokenList = "token.list", Read, Admin => Page<Token>; () paged(limit, after)
    /// Ends a token and the console sessions that it opened.
    TokenRevoke = "token.revoke", Write, Admin => Token; (
        /// The token's id.
        id: TokenId,
    )

    /// Adds a shared mailbox.
    MailboxAdd = "mailbox.add", Write, Admin => Mailbox; (
        /// Its address.
        address: String,
    ) {
        /// A user who may read it and answer from it.
        members: Vec<String>,
    }
    /// Gives a mailbox another address.
    MailboxAlias = "mailbox.alias", Write, Admin => Mailbox; (
        /// The mailbox.
        mailbox: String,
        /// The new address.
        alias: String,
    )
    /// Takes an alias from a mailbox.
    MailboxUnalias = "mailbox.unalias", Write, Admin => Mailbox; (
        /// The mailbox.
        mailbox: String,
        /// The alias.
        alias: String,
    )
    /// Names the address that a mailbox with several sends from.
    MailboxSender = "mailbox.sender", Write, Admin => Mailbox; (
        /// The mailbox.
        mailbox: String,
    ) [
        /// One of its addresses. By default, the one just given.
        address: Option<String>
    ]
    /// Fetches a mailbox's mail by IMAP and sends through the same account, once both servers have let it in.
    MailboxConnect = "mailbox.connect", Write, Admin => Connection; (
        /// The mailbox, which is added if it is new.
        address: String,
    ) {
        /// Fills in the servers. An address at the provider's own domain needs none.
        provider: Option<Provider>,
        /// imaps://HOST[:PORT], or imap://HOST[:PORT]?tls=required.
        imap: Option<String>,
        /// smtps://HOST[:PORT], or smtp://HOST[:PORT]?tls=required.
        smtp: Option<String>,
        /// The name to sign in with. By default, the address.
        user: Option<String>,
        /// The account's password.
        password: Option<Secret>,
        /// A user who may read the mailbox and answer from it. For a new mailbox, by default you.
        members: Vec<String>,
        /// File the mail from this day on, such as 2026-01-31, as history. By default what is there is left.
        since: Option<String>,
        /// Leave the cases of that history open.
        open: bool,
        /// File the Junk folder into quarantine.
        junk: bool,
        /// Put nothing in the Sent folder, since the provider does. Gmail and Microsoft are known to.
        no_sent_copy: bool,
        /// PEM certificates to trust. On the command line, `ca=FILE` in a URL gives them.
        ca_pem: Option<String> as Prose,
        /// Sign in by OAuth 2, in this way.
        oauth: Option<OauthFlow>,
        /// The id of the application that you registered with the provider.
        client_id: Option<String>,
        /// That application's secret.
        client_secret: Option<Secret>,
        /// The id or the domain of a Microsoft organization.
        tenant: Option<String>,
        /// Another provider's device or authorization endpoint.
        authorize_url: Option<String>,
        /// Another provider's token endpoint.
        token_url: Option<String>,
        /// Another provider's scopes, with spaces between them.
        scope: Option<String>,
        /// To go on with a sign-in, the `ticket` of the answer that began it.
        ticket: Option<String>,
        /// With the ticket, the address that the browser ended at, or its `code`.
        code: Option<String>,
    }
    /// Forgets a mailbox's account and its password. The mail stays, here and at the provider.
    MailboxDisconnect = "mailbox.disconnect", Write, Admin => Mailbox; (
        /// The mailbox.
        mailbox: String,
    )
    /// Lists the mailboxes that you hold a grant on, or all for an administrator.
    MailboxList = "mailbox.list", Read, Scoped => Page<Mailbox>; () paged(limit, after)

    /// Grants a relation to a user or a Butler.
    GrantAdd = "grant.add", Write, Admin => Grant; (
        /// A user's address or a Butler's name.
        subject: String,
        /// What they may do.
        relation: Relation,
    ) [
        /// The mailbox, unless the relation is `org.admin`.
        mailbox: Option<String>
    ]
    /// Takes a grant away.
    GrantRemove = "grant.remove", Write, Admin => Grant; (
        /// A user's address or a Butler's name.
        subject: String,
        /// What they may no longer do.
        relation: Relation,
    ) [
        /// The mailbox, unless the relation is `org.admin`.
        mailbox: Option<String>
    ]
    /// Lists grants on mailboxes.
    GrantList = "grant.list", Read, Admin => Page<Grant>; () {
        /// Only this user's or Butler's.
        subject: Option<String>,
        /// Only those on this mailbox.
        mailbox: Option<String>,
    } paged(limit, after)

    /// Sets a value that Butlers read under `org`.
    OrgSet = "org.set", Write, Admin => Setting; (
        /// A dotted key, such as `rota.on_call`.
        key: String,
        /// JSON if it parses, else text.
        value: serde_json::Value,
    )
    /// Removes an `org` value, and all under it.
    OrgUnset = "org.unset", Write, Admin => Setting; (
        /// Its dotted key.
        key: String,
    )
    /// Lists the `org` values, by key.
    OrgList = "org.list", Read, Admin => Page<Setting>; () paged(limit, after)

    /// Sets the time zone, the notices or a breaker's limit.
    ConfigSet = "config.set", Write, Admin => Setting; (
        /// A key that `config list` shows.
        key: String,
        /// Its value.
        value: serde_json::Value,
    )
    /// Returns a setting to its default.
    ConfigUnset = "config.unset", Write, Admin => Setting; (
        /// Its key.
        key: String,
    )
    /// Lists every setting, defaults included.
    ConfigList = "config.list", Read, Admin => Page<Setting>; () paged(limit, after)

    /// Checks a Butler and stores it as the draft, in place of any other.
    ButlerDraft = "butler.draft", Write, Admin => Drafted; (
        /// The Butler.
        source: String as Document,
    ) {
        /// Its notation. By default a file's extension says, and otherwise it is YAML.
        source_format: Option<Format>,
    }
    /// Freezes a Butler's draft as its live version.
    ButlerPublish = "butler.publish", Write, Admin => Published; (
        /// The Butler's name.
        name: String,
    ) {
        /// Also grant the Butler its declared capabilities.
        grant: bool,
        /// The `ast_sha256` or `source_sha256` of the draft that you read. Any other draft is refused.
        digest: Option<String>,
    }
    /// Removes a Butler's draft, and leaves its versions as they are.
    ButlerDiscard = "butler.discard", Write, Admin => ButlerSummary; (
        /// The Butler's name.
        name: String,
    ) {
        /// The `ast_sha256` or `source_sha256` of the draft that you read. Any other draft is refused.
        digest: Option<String>,
    }
    /// Lists the Butlers on your mailboxes, or all for an administrator.
    ButlerList = "butler.list", Read, Scoped => Page<ButlerSummary>; () paged(limit, after)
    /// Shows a Butler's source, its cost and what it still lacks.
    ButlerShow = "butler.show", Read, Scoped => ButlerDetail; (
        /// The Butler's name.
        name: String,
    ) [
        /// A version's number, `live` or `draft`. By default the live one, else the draft.
        version: Option<String>
    ]
    /// Lists a Butler's versions.
    ButlerHistory = "butler.history", Read, Scoped => Page<Version>; (
        /// The Butler's name.
        name: String,
    ) paged(limit, after)
    /// Compares two versions, and says whether the program or only its text changed.
    ButlerDiff = "butler.diff", Read, Scoped => Diff; (
        /// The Butler's name.
        name: String,
    ) {
        /// A version's number, `live` or `draft`. By default the one before `to`.
        from: Option<String>,
        /// Likewise. By default the draft, else the live one.
        to: Option<String>,
    }
    /// Publishes an old version's source as a new version.
    ButlerRollback = "butler.rollback", Write, Admin => Published; (
        /// The Butler's name.
        name: String,
        /// The old version's number.
        version: u32,
    )
    /// Publishes the live version again, with you as its publisher.
    ButlerAdopt = "butler.adopt", Write, Admin => Published; (
        /// The Butler's name.
        name: String,
    )
    /// Stops a Butler from starting runs, and keeps its waiting runs waiting.
    ButlerPause = "butler.pause", Write, Admin => ButlerSummary; (
        /// The Butler's name.
        name: String,
    )
    /// Lets a paused Butler go on.
    ButlerResume = "butler.resume", Write, Admin => ButlerSummary; (
        /// The Butler's name.
        name: String,
    )
    /// Simulates the draft and the live version over stored mail, and lists where they differ.
    ButlerBacktest = "butler.backtest", Read, Admin => Backtest; (
        /// The Butler's name.
        name: String,
    ) {
        /// How many of the newest messages to use.
        limit: Option<u32>,
    }

    /// Freezes a sending policy and makes it live.
    PolicyPublish = "policy.publish", Write, Admin => Policy; (
        /// The policy.
        source: String as Document,
    ) {
        /// Its notation. By default a file's extension says, and otherwise it is YAML.
        source_format: Option<Format>,
    }
    /// Lists the live policies.
    PolicyList = "policy.list", Read, Admin => Page<Policy>; () {
        /// Also list superseded and retired versions.
        all: bool,
    } paged(limit, after)
    /// Ends a policy.
    PolicyRetire = "policy.retire", Write, Admin => Policy; (
        /// Its name.
        name: String,
    )

    /// Lists messages.
    MessageList = "message.list", Read, Scoped => Page<MessageSummary>; () {
        /// Only this mailbox's.
        mailbox: Option<String>,
    } paged(limit, after)
    /// Shows a message, and the runs that it started or why it started none.
    MessageShow = "message.show", Read, Holder(ContentRead) => MessageDetail; (
        /// The message's id.
        id: MessageId,
    ) {
        /// Gives at most this many characters of its text, and reads no more than they need.
        max_chars: Option<u32>,
    }
    /// Gives a message as it arrived, under a `Return-Path` with its envelope sender, or one attachment.
    MessageExport = "message.export", Read, Holder(ContentRead) => Export; (
        /// The message's id.
        id: MessageId,
    ) {
        /// Which attachment, from 1.
        attachment: Option<u32>,
    }

    /// Lists cases.
    CaseList = "case.list", Read, Scoped => Page<CaseSummary>; () {
        /// Only those in this state.
        state: Option<CaseState>,
        /// Only this mailbox's.
        mailbox: Option<String>,
        /// Only those that this user or Butler holds.
        assignee: Option<String>,
        /// Those kept here. By default, the inbox.
        folder: Option<Folder>,
    } paged(limit, after)
    /// Shows a case with its messages and sends.
    CaseShow = "case.show", Read, Holder(MetadataRead) => CaseDetail; (
        /// The case's id.
        id: CaseId,
    ) paged(limit, after)
    /// Gives a case to someone.
    CaseAssign = "case.assign", Write, Holder(SendPropose) => CaseSummary; (
        /// The case's id.
        id: CaseId,
    ) [
        /// A user's address. By default, you.
        assignee: Option<String>
    ] {
        /// Do it even though someone else holds the case, or it is closed.
        take: bool,
    }
    /// Leaves a case with nobody.
    CaseUnassign = "case.unassign", Write, Holder(SendPropose) => CaseSummary; (
        /// The case's id.
        id: CaseId,
    ) {
        /// Do it even though someone else holds the case.
        take: bool,
    }
    /// Closes a case.
    CaseClose = "case.close", Write, Holder(SendPropose) => CaseSummary; (
        /// The case's id.
        id: CaseId,
    ) {
        /// Do it even though someone else holds the case.
        take: bool,
    }

    /// Lists runs.
    RunList = "run.list", Read, Scoped => Page<RunSummary>; () {
        /// Only those in this state.
        state: Option<RunState>,
        /// Only those on this mailbox.
        mailbox: Option<String>,
        /// Only this Butler's.
        butler: Option<String>,
    } paged(limit, after)
    /// Explains a run: each node, comparison and effect, and what it spent.
    RunShow = "run.show", Read, Scoped => RunDetail; (
        /// The run's id.
        id: RunId,
    )
    /// Takes a refused or failed run on from its last effect, with today's `org` values.
    RunRetry = "run.retry", Write, Scoped => RunSummary; (
        /// The run's id.
        id: RunId,
    )

    /// Lists sends.
    SendList = "send.list", Read, Scoped => Page<SendSummary>; () {
        /// Only those in this state.
        state: Option<SendState>,
        /// Only this mailbox's.
        mailbox: Option<String>,
        /// Only this Butler's.
        butler: Option<String>,
    } paged(limit, after)
    /// Shows a send, what it waits for and who can act.
    SendShow = "send.show", Read, Scoped => SendDetail; (
        /// The send's id.
        id: SendId,
    )
    /// Writes and seals a message of your own.
    SendCompose = "send.compose", Write, Holder(SendPropose) => SendSummary; (
        /// The mailbox to write from: its id or an address.
        mailbox_id: String,
    ) {
        /// A recipient.
        to: Vec<String>,
        /// A recipient in copy.
        cc: Vec<String>,
        /// A recipient that no header shows.
        bcc: Vec<String>,
        /// The subject. By default, `Re:` and the parent's.
        subject: Option<String>,
        /// The text.
        body: String as Prose,
        /// The case that it answers. By default the parent's, else a new one.
        case_id: Option<CaseId>,
        /// The message that it answers. By default, the case's newest.
        parent_id: Option<MessageId>,
        /// Who it is from: on this Node, one of the mailbox's addresses.
        sender_identity_id: Option<String>,
        /// Any text. A second request with the same key gives the first send, and sends nothing.
        idempotency_key: Option<String>,
    }
    /// Lets waiting sends go: all of them or, if one is refused, none.
    SendRelease = "send.release", Write, Holder(SendPropose) => Sends; (
        /// A send's id.
        ids: Vec<SendId>,
    )
    /// Stops sends that have not left.
    SendCancel = "send.cancel", Write, Holder(SendPropose) => Sends; (
        /// A send's id.
        ids: Vec<SendId>,
    )
    /// Approves sends that somebody else wrote.
    SendApprove = "send.approve", Write, Holder(ApprovalDecide) => Sends; (
        /// A send's id.
        ids: Vec<SendId>,
    )
    /// Denies sends, for good.
    SendDeny = "send.deny", Write, Holder(ApprovalDecide) => Sends; (
        /// A send's id.
        ids: Vec<SendId>,
    )
    /// Tries sends that the relay deferred now, and not at their next attempt.
    SendRetry = "send.retry", Write, Holder(SendPropose) => Sends; (
        /// A send's id.
        ids: Vec<SendId>,
    )
    /// Sends again to the recipients for whom a send failed or is unknown. They may get it twice.
    SendResend = "send.resend", Write, Holder(SendPropose) => SendSummary; (
        /// The send's id.
        id: SendId,
    ) {
        /// Why that is worth the risk. It is required, and is kept with the send.
        reason: String,
    }

    /// Counts messages, runs and sends.
    GetStatus = "status", Read, Admin => Status; ()
    /// Looks for anything wrong with the Node, and says how to mend it.
    Doctor = "doctor", Read, Admin => Diagnosis; () {
        /// Check only the newest part of the audit chain, so that the time does not grow with the Node.
        quick: bool,
    }
    /// Lists the audit trail.
    AuditList = "audit.list", Read, Admin => Page<AuditEntry>; () paged(limit, after)
    /// Checks every link of the audit chain.
    AuditVerify = "audit.verify", Read, Admin => AuditProof; ()
    /// Adds a key generation, which encrypts everything from now on.
    VaultRotate = "vault.rotate", Write, Admin => Rotated; ()
}
