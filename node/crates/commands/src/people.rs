//! Handlers for users, tokens, mailboxes, grants and settings.

use crate::{caller::Caller, sends::SEE_SENDS};
use contract::{
    FieldType, RefusalKind, Relation,
    names::shell_word,
    request::{UserInvite, *},
    response::{self, Disabled, Grant, NewToken, Notices, Page, Setting, Token, User, parts},
};
use mailda_accounts::record::Account;
use mailda_base::{
    clock::Time,
    error::{Error, Result, invalid},
};
use mailda_cases::{customers::companies, events::By, holding, tasks};
use mailda_directory::{
    Principal, grants, invitations, mailboxes, mailboxes::Mailbox, moments, moments::Meaning, notices, org, settings,
    settings::Settings, tokens, users,
};
use mailda_mime::address;
use mailda_outbound::{digests, timers};
use mailda_rules::{profile, profile::Holds};
use mailda_store::{Paging, audit::Audited};
use serde_json::{Value, json};

pub(crate) fn add_user(caller: &Caller, request: UserAdd) -> Result<User> {
    users::add(caller, Some(&caller.user.email), &request.email, request.admin)
}

pub(crate) fn invite(caller: &Caller, request: UserInvite) -> Result<response::Invitation> {
    let user = match users::find(caller, &request.email)? {
        Some(_) => users::enabled(caller, &request.email)?,
        None => users::add(caller, Some(&caller.user.email), &request.email, false)?,
    };
    let mut invitation = invitations::invite(caller, &caller.user.email, &user)?;
    invitation.mailed &= crate::doctor::has_relay(caller)? || digests::have_an_account(caller)?;
    Ok(invitation)
}

pub(crate) fn list_users(caller: &Caller, request: UserList) -> Result<Page<User>> {
    users::list(caller, &Paging::new(request.limit, request.after)?)
}

pub(crate) fn disable_user(caller: &Caller, request: UserDisable) -> Result<Disabled> {
    let user = users::enabled(caller, &request.email)?;
    users::disable(caller, &caller.user.email, &user)?;
    mailda_runtime::subscriptions::remove_all(caller, user.id.as_str())?;
    let heir = request.hand_to.map(|heir| users::enabled(caller, &heir)).transpose()?;
    let heir = heir.map(|heir| Principal::named(caller, &heir.email)).transpose()?;
    let admin = caller.principal();
    let (by, id) = (By::person(&admin), user.id.as_str());
    heir.iter().try_for_each(|heir| companies::hand_over(caller, id, heir.id.as_str()))?;
    let disabled = parts::Disabled {
        cases_handed: heir.as_ref().map_or(Ok(0), |heir| holding::hand_over(caller, by, id, heir))?,
        cases_freed: holding::free_all(caller, by, id, None)?,
        tasks_handed: tasks::hand_over(caller, id, heir.as_ref().map(|heir| heir.id.as_str()))?,
        // A document that cannot be read must not keep a leaver in.
        mentioned_in: mailda_documents::mentioning(caller, std::slice::from_ref(&user.email)).unwrap_or_default(),
        butlers: mailda_versions::published_by(caller, id)?,
        email: user.email,
        broken_promises: Vec::new(),
    };
    Ok(disabled.into())
}

pub(crate) fn unlink_user(caller: &Caller, request: UserUnlink) -> Result<User> {
    let user = users::enabled(caller, &request.email)?;
    users::unlink(caller, &caller.user.email, &user).map(|()| user)
}

pub(crate) fn reset_factor(caller: &Caller, request: FactorReset) -> Result<User> {
    mailda_directory::second_factor::reset(caller, &caller.user.email, &users::enabled(caller, &request.email)?)?;
    users::enabled(caller, &request.email)
}

/// The caller, or anyone for an administrator.
fn self_or_managed_user(caller: &Caller, email: &str) -> Result<User> {
    if !address::is_same(email, &caller.user.email) {
        users::require_admin(&caller.user)?;
    }
    users::enabled(caller, email)
}

pub(crate) fn set_user(caller: &Caller, request: UserSet) -> Result<User> {
    users::set(caller, &self_or_managed_user(caller, &request.email)?, &request)
}

pub(crate) fn set_away(caller: &Caller, request: UserAway) -> Result<User> {
    let user = self_or_managed_user(caller, &request.email)?;
    users::set_away(
        caller,
        &user,
        request.until.map(|until| moments::read(caller, &until, Meaning::Future)).transpose()?,
    )
}

pub(crate) fn set_back(caller: &Caller, request: UserBack) -> Result<User> {
    users::set_away(caller, &self_or_managed_user(caller, &request.email)?, Some(Time(0)))
}

pub(crate) fn choose_notices(caller: &Caller, request: UserNotices) -> Result<Notices> {
    let user = self_or_managed_user(caller, request.email.as_ref().unwrap_or(&caller.user.email))?;
    for (topic, is_on) in
        request.off.iter().map(|topic| (topic, false)).chain(request.on.iter().map(|topic| (topic, true)))
    {
        notices::choose(caller, user.id.as_str(), *topic, is_on)?;
    }
    let (on, off) = notices::chosen(caller, user.id.as_str())?;
    Ok(parts::Notices { email: user.email, on, off }.into())
}

pub(crate) fn create_token(caller: &Caller, request: TokenCreate) -> Result<NewToken> {
    let expiry = request.expires.map(|given| moments::read(caller, &given, Meaning::Future)).transpose()?;
    tokens::create(caller, &caller.user.email, &users::enabled(caller, &request.email)?, request.scope, expiry)
}

pub(crate) fn identity(caller: &Caller, _: WhoAmI) -> Result<response::Identity> {
    let identity = parts::Identity {
        user: caller.user.clone(),
        scope: caller.token_scope,
        now: caller.now.to_string(),
        time_zone: Settings::load(caller)?.time_zone().iana_name().unwrap_or("UTC").into(),
    };
    Ok(identity.into())
}

pub(crate) fn list_tokens(caller: &Caller, request: TokenList) -> Result<Page<Token>> {
    tokens::list(caller, &Paging::new(request.limit, request.after)?)
}

pub(crate) fn revoke_token(caller: &Caller, request: TokenRevoke) -> Result<Token> {
    tokens::revoke(caller, &caller.user.email, request.id)
}

pub(crate) fn describe(caller: &Caller, name: &str) -> Result<response::Mailbox> {
    let mailbox = Mailbox::named(caller, name)?;
    let members =
        grants::holders(caller, mailbox.id, Relation::SendPropose)?.into_iter().map(|member| member.name).collect();
    let sender = mailbox.sender().ok().map(String::from);
    let held = caller.relations(mailbox.id)?;
    let relations = Relation::ALL.iter().copied().filter(|relation| held.allows(*relation)).collect();
    let profile = mailbox.profile.0;
    let may_see_sends = SEE_SENDS.iter().any(|relation| held.allows(*relation));
    let signature = profile.signature_of(caller.as_writer()).filter(|_| may_see_sends);
    let may_read = held.allows(Relation::ContentRead);
    let fields = profile.fields.into_iter().filter(|_| may_read).map(describe_field).collect();
    let aliases = mailbox.addresses.0.into_iter().filter(|address| *address != mailbox.address).collect();
    let account = Account::find(caller, mailbox.id)?.map(|account| account.summary(caller)).transpose()?;
    let Mailbox { id, address, .. } = mailbox;
    Ok(parts::Mailbox { id, address, aliases, sender, members, account, relations, signature, fields }.into())
}

fn describe_field((name, field): (String, profile::Field)) -> response::Field {
    let kind = match field.holds {
        Holds::Text => FieldType::Text,
        Holds::Integer => FieldType::Integer,
        Holds::Date => FieldType::Date,
        Holds::Choice => FieldType::Choice,
    };
    parts::Field { name, kind, choices: field.of }.into()
}

pub(crate) fn add_mailbox(caller: &Caller, request: MailboxAdd) -> Result<response::Mailbox> {
    let mailbox = mailboxes::add(caller, &caller.user.email, &request.address)?;
    add_members(caller, &mailbox, &request.members)?;
    describe(caller, &mailbox.address)
}

pub(crate) fn add_members(caller: &Caller, mailbox: &Mailbox, members: &[String]) -> Result {
    for member in members {
        let member = Principal::from(&users::enabled(caller, member)?);
        for relation in [Relation::ContentRead, Relation::SendPropose] {
            grants::set(caller, &caller.user.email, &member, relation, mailbox, true)?;
        }
    }
    Ok(())
}

pub(crate) fn alias(caller: &Caller, request: MailboxAlias) -> Result<response::Mailbox> {
    mailboxes::alias(caller, &caller.user.email, &Mailbox::named(caller, &request.mailbox)?, &request.alias)?;
    describe(caller, &request.mailbox)
}

pub(crate) fn unalias(caller: &Caller, request: MailboxUnalias) -> Result<response::Mailbox> {
    let mailbox = Mailbox::named(caller, &request.mailbox)?;
    mailboxes::unalias(caller, &caller.user.email, &mailbox, &request.alias)?;
    describe(caller, &mailbox.address)
}

pub(crate) fn set_sender(caller: &Caller, request: MailboxSender) -> Result<response::Mailbox> {
    let address = request.address.as_ref().unwrap_or(&request.mailbox);
    mailboxes::set_sender(caller, &caller.user.email, &Mailbox::named(caller, &request.mailbox)?, address)?;
    describe(caller, &request.mailbox)
}

pub(crate) fn list_mailboxes(caller: &Caller, request: MailboxList) -> Result<Page<response::Mailbox>> {
    let paging = Paging::new(request.limit, request.after)?;
    let mut ids = if caller.user.admin { mailboxes::all_ids(caller)? } else { caller.scope(Relation::ALL, None)? };
    ids.sort_unstable_by(|a, b| b.cmp(a));
    let page = ids.iter().filter(|id| id.as_str() < paging.below()).take(paging.fetch() as usize);
    Ok(paging.page(page.map(|id| describe(caller, id.as_str())).collect::<Result<_>>()?, |mailbox| mailbox.id))
}

pub(crate) fn set_grant(
    caller: &Caller,
    subject: &str,
    relation: Relation,
    mailbox: Option<String>,
    granted: bool,
) -> Result<Grant> {
    let subject = Principal::named(caller, subject)?;
    let actor = &caller.user.email;
    let user = subject.is_user().then(|| users::enabled(caller, &subject.name)).transpose()?;
    let refuse = |what: &str, fix: &str| {
        Err(invalid(
            "E_BAD_GRANT",
            what,
            "Only a person manages or approves, and all but `org.admin` are held on one mailbox.",
            fix,
        ))
    };
    let (mailbox, has_changed) = match (relation, mailbox, user) {
        (Relation::OrgAdmin | Relation::ApprovalDecide, _, None) => {
            return refuse(&format!("a Butler cannot hold `{relation}`"), "Grant it to a user.");
        }
        (Relation::OrgAdmin, Some(_), _) => return refuse("`org.admin` names no mailbox", "Leave the mailbox out."),
        (Relation::OrgAdmin, None, Some(user)) => (None, set_admin(caller, &user, granted)?),
        (_, None, _) => {
            return refuse(&format!("`{relation}` needs a mailbox"), "Give its address after the relation.");
        }
        (_, Some(name), _) => {
            let mailbox = Mailbox::named(caller, &name)?;
            let has_changed = grants::set(caller, actor, &subject, relation, &mailbox, granted)?;
            if has_changed && !granted && relation == Relation::SendPropose {
                holding::free_all(caller, By::person(&caller.principal()), &subject.id, Some(mailbox.id))?;
            }
            (Some(mailbox.address), has_changed)
        }
    };
    if !granted && !has_changed {
        return Err(no_such_grant(&subject.name, relation, mailbox.as_deref()));
    }
    Ok(parts::Grant { subject: subject.name, relation, mailbox, broken_promises: Vec::new() }.into())
}

/// Whether that changed anything.
fn set_admin(caller: &Caller, user: &User, granted: bool) -> Result<bool> {
    if user.admin == granted {
        return Ok(false);
    }
    users::set_admin(caller, user, granted)?;
    let action = if granted { Audited::GrantAdded } else { Audited::GrantRemoved };
    caller.audit(Some(&caller.user.email), action, &user.email, json!({"relation": Relation::OrgAdmin}))?;
    Ok(true)
}

fn no_such_grant(subject: &str, relation: Relation, mailbox: Option<&str>) -> Error {
    let place = mailbox.map(|address| format!(" on {address}")).unwrap_or_default();
    let fix = match mailbox {
        Some(_) => format!("`mailda grant list --subject {}` shows what they hold.", shell_word(subject)),
        None => "`mailda user list` shows the administrators.".into(),
    };
    let what = format!("{subject} has no grant of `{relation}`{place}");
    RefusalKind::NotFound
        .refusal("E_NO_SUCH_GRANT", what, "Nothing was removed, so they can do all that they could before.", fix)
        .into()
}

pub(crate) fn list_grants(caller: &Caller, request: GrantList) -> Result<Page<Grant>> {
    let subject = request.subject.map(|name| Principal::named(caller, &name)).transpose()?;
    let mailbox = request.mailbox.map(|name| Mailbox::named(caller, &name)).transpose()?;
    let grants = grants::list(caller, subject.as_ref().map(|subject| &*subject.id), mailbox.map(|mailbox| mailbox.id))?;
    Paging::new(request.limit, request.after)?.slice(grants)
}

fn setting((key, value): (impl Into<String>, Value)) -> Setting {
    parts::Setting { key: key.into(), value }.into()
}

pub(crate) fn change_org(caller: &Caller, key: String, value: Option<Value>) -> Result<Setting> {
    Ok(setting((&key, org::change(caller, &caller.user.email, &key, value)?)))
}

pub(crate) fn list_org(caller: &Caller, request: OrgList) -> Result<Page<Setting>> {
    Paging::new(request.limit, request.after)?
        .slice(org::flatten("", org::current(caller)?).into_iter().map(setting).collect())
}

pub(crate) fn change_config(caller: &Caller, key: String, value: Option<Value>) -> Result<Setting> {
    timers::look_at_breakers_now(caller)?;
    let in_force = settings::change(caller, &caller.user.email, &key, value)?;
    if key == settings::CONSOLE_URL {
        mailda_documents::require_rating_page(caller, mailda_documents::names(caller, None)?)?;
    }
    Ok(setting((&key, in_force)))
}

pub(crate) fn list_config(caller: &Caller, request: ConfigList) -> Result<Page<Setting>> {
    Paging::new(request.limit, request.after)?
        .slice(Settings::load(caller)?.in_force().into_iter().map(setting).collect())
}
