//! People, mailboxes, grants and settings.

use super::*;

commands! {
    /// Says who you are acting as, with your token's scope and the Node's time.
    WhoAmI = "whoami", Read, Scoped, scope Read => Identity; ()
    /// Adds a user, or enables a disabled one.
    UserAdd = "user.add", Add, Admin, scope Unscoped => User; (
        /// Their address.
        email: String,
    ) {
        /// Make them an administrator.
        admin: bool,
    }
    /// Makes a link that works once, with which a person sets their password. It adds them if they are new.
    UserInvite = "user.invite", Write, Admin, scope Unscoped => Invitation; (
        /// Their address.
        email: String,
    )

    /// Lists users.
    UserList = "user.list", Read, Admin, scope Read => Page<User>; () paged(limit, after)
    /// Sets what a signature says of a user, and how long they have to undo a send.
    UserSet = "user.set", Write, Scoped, scope Unscoped => User; (
        /// Your address or, for an administrator, anyone's.
        email: String,
    ) {
        /// Their name, for `${writer.name}`. An empty one removes it.
        name: Option<String>,
        /// Their job's title, for `${writer.title}`. An empty one removes it.
        title: Option<String>,
        /// How many seconds a send from the console waits for an undo. With 0 it leaves at once.
        undo_seconds: Option<u32>,
    }
    /// Ends a user's grants and tokens, and frees their cases and tasks.
    UserDisable = "user.disable", Write, Admin, scope Unscoped => Disabled; (
        /// Their address.
        email: String,
    ) {
        /// The colleague who takes over their cases and tasks, in each mailbox that the colleague works in.
        hand_to: Option<String>,
    }
    /// Signs a user out, and lets their next single sign-on be with another account at the provider.
    UserUnlink = "user.unlink", Write, Admin, scope Unscoped => User; (
        /// Their address.
        email: String,
    )
    /// Says that a user is away, so that Butlers give them no cases and a customer's new message frees theirs.
    UserAway = "user.away", Write, Scoped, scope Unscoped => User; (
        /// Your address or, for an administrator, anyone's.
        email: String,
    ) {
        /// When they are back: a day, a time, or a span such as `3d`. By default, at `user back`.
        until: Option<String>,
    }
    /// Ends a user's absence.
    UserBack = "user.back", Write, Scoped, scope Unscoped => User; (
        /// Your address or, for an administrator, anyone's.
        email: String,
    )
    /// Shows or changes which notices a user gets.
    UserNotices = "user.notices", Write, Scoped, scope Unscoped => Notices; () [
        /// Their address. By default, you.
        email: Option<String>
    ] {
        /// One to get: assigned, reply, mention, task, unassigned, waiting_reply or failed_run.
        on: Vec<Topic>,
        /// One not to get.
        off: Vec<Topic>,
    }
    /// Removes a user's second factor and signs them out, for when they have lost it.
    FactorReset = "factor.reset", Write, Admin, scope Unscoped => User; (
        /// Their address.
        email: String,
    )
    /// Makes a token for the API and the console. It is shown once.
    TokenCreate = "token.create", Add, Admin, scope Unscoped => NewToken; (
        /// The user it acts as.
        email: String,
    ) {
        /// Narrow it, as for an agent. No token with a scope can make mail leave.
        scope: Option<crate::TokenScope>,
        /// When it ends: a day, a time, or a span such as `30d`. By default, never.
        expires: Option<String>,
    }
    /// Lists tokens, without their secrets.
    TokenList = "token.list", Read, Admin, scope Read => Page<Token>; () paged(limit, after)
    /// Ends a token and the console sessions that it opened.
    TokenRevoke = "token.revoke", Write, Admin, scope Unscoped => Token; (
        /// The token's id.
        id: TokenId,
    )
    /// Adds a shared mailbox.
    MailboxAdd = "mailbox.add", Add, Admin, scope Unscoped => Mailbox; (
        /// Its address.
        address: String,
    ) {
        /// A user who may read it and answer from it.
        members: Vec<String>,
    }
    /// Gives a mailbox another address.
    MailboxAlias = "mailbox.alias", Add, Admin, scope Unscoped => Mailbox; (
        /// The mailbox.
        mailbox: String,
        /// The new address.
        alias: String,
    )
    /// Removes a mailbox. If it has cases, say whether they move or are erased.
    MailboxRemove = "mailbox.remove", Write, Admin, scope Unscoped => RemovedMailbox; (
        /// The mailbox.
        mailbox: String,
    ) {
        /// The mailbox that takes its cases, and its addresses as aliases.
        move_to: Option<String>,
        /// Erase its cases, for good.
        erase_cases: bool,
    }
    /// Takes an alias from a mailbox.
    MailboxUnalias = "mailbox.unalias", Write, Admin, scope Unscoped => Mailbox; (
        /// The mailbox.
        mailbox: String,
        /// The alias.
        alias: String,
    )
    /// Names the address that a mailbox with several sends from.
    MailboxSender = "mailbox.sender", Write, Admin, scope Unscoped => Mailbox; (
        /// The mailbox.
        mailbox: String,
    ) [
        /// One of its addresses. By default, the one just given.
        address: Option<String>
    ]
    /// Fetches a mailbox's mail by IMAP and sends through the same account, once both servers have let it in.
    MailboxConnect = "mailbox.connect", Write, Admin, scope Unscoped => Connection; (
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
        /// The name for SMTP alone, if that is another, as with a delegate of a Microsoft shared mailbox.
        smtp_user: Option<String>,
        /// Only read the account, and send through the relay.
        no_smtp: bool,
        /// The account's password.
        password: Option<Secret>,
        /// A user who may read the mailbox and answer from it. For a new mailbox, by default you.
        members: Vec<String>,
        /// File the mail from this day on, such as 2026-01-31, as history. By default what is there is left.
        since: Option<String>,
        /// Leave the cases of that history open.
        open: bool,
        /// How many messages of that history you agree to erase, for good, if they are past `retention` already.
        erase: Option<u32>,
        /// File the Junk folder into quarantine.
        junk: bool,
        /// The Sent folder's name, if the Node does not find it by itself.
        sent_folder: Option<String>,
        /// The Junk folder's name. Its mail is then filed into quarantine.
        junk_folder: Option<String>,
        /// The Archive folder's name. It is read only for `--since`.
        archive_folder: Option<String>,
        /// Add no copies to the Sent folder, because the provider does. Gmail needs no such flag.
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
    MailboxDisconnect = "mailbox.disconnect", Write, Admin, scope Unscoped => Mailbox; (
        /// The mailbox.
        mailbox: String,
    )
    /// Lists the mailboxes that you hold a grant on, or all for an administrator.
    MailboxList = "mailbox.list", Read, Scoped, scope Read => Page<Mailbox>; () paged(limit, after)
    /// Grants a relation to a user or a Butler.
    GrantAdd = "grant.add", Add, Admin, scope Unscoped => Grant; (
        /// A user's address or a Butler's name.
        subject: String,
        /// What they may do.
        relation: Relation,
    ) [
        /// The mailbox, unless the relation is `org.admin`.
        mailbox: Option<String>
    ]
    /// Takes a grant away.
    GrantRemove = "grant.remove", Write, Admin, scope Unscoped => Grant; (
        /// A user's address or a Butler's name.
        subject: String,
        /// What they may no longer do.
        relation: Relation,
    ) [
        /// The mailbox, unless the relation is `org.admin`.
        mailbox: Option<String>
    ]
    /// Lists grants on mailboxes.
    GrantList = "grant.list", Read, Admin, scope Read => Page<Grant>; () {
        /// Only this user's or Butler's.
        subject: Option<String>,
        /// Only those on this mailbox.
        mailbox: Option<String>,
    } paged(limit, after)
    /// Sets a value that Butlers read under `org`.
    OrgSet = "org.set", Write, Admin, scope Unscoped => Setting; (
        /// A dotted key, such as `rota.on_call`.
        key: String,
        /// JSON if it parses, else text.
        value: serde_json::Value,
    )
    /// Removes an `org` value, and all under it.
    OrgUnset = "org.unset", Write, Admin, scope Unscoped => Setting; (
        /// Its dotted key.
        key: String,
    )
    /// Lists the `org` values, by key.
    OrgList = "org.list", Read, Admin, scope Read => Page<Setting>; () paged(limit, after)
    /// Sets the time zone, the notices, signing in or a breaker's limit.
    ConfigSet = "config.set", Write, Admin, scope Unscoped => Setting; (
        /// A key that `config list` shows.
        key: String,
        /// Its value.
        value: serde_json::Value,
    )
    /// Returns a setting to its default.
    ConfigUnset = "config.unset", Write, Admin, scope Unscoped => Setting; (
        /// Its key.
        key: String,
    )
    /// Lists every setting, defaults included.
    ConfigList = "config.list", Read, Admin, scope Read => Page<Setting>; () paged(limit, after)
}
