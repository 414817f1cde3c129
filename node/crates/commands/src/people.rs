//! Handlers for users and their tokens.

use crate::caller::Caller;
use contract::{
    request::{UserInvite, *},
    response::{self, Disabled, NewToken, Notices, Page, Token, User, parts},
};
use mailda_base::{clock::Time, error::Result};
use mailda_cases::{assignment, customers::companies, events::By, tasks};
use mailda_directory::{Principal, invitations, moments, moments::Meaning, notices, settings::Settings, tokens, users};
use mailda_mime::address;
use mailda_outbound::digests;
use mailda_store::Paging;

pub(crate) fn add_user(caller: &Caller, request: UserAdd) -> Result<User> {
    users::add(caller, Some(&caller.user.email), &request.email, request.admin)
}

pub(crate) fn invite(caller: &Caller, request: UserInvite) -> Result<response::Invitation> {
    let user = match users::find(caller, &request.email)? {
        Some(_) => users::enabled(caller, &request.email)?,
        None => users::add(caller, Some(&caller.user.email), &request.email, false)?,
    };
    let mut invitation = invitations::invite(caller, &caller.user.email, &user)?;
    invitation.mailed &= crate::status::has_relay(caller)? || digests::have_an_account(caller)?;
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
        cases_handed: heir.as_ref().map_or(Ok(0), |heir| assignment::hand_over(caller, by, id, heir))?,
        cases_freed: assignment::free_all(caller, by, id, None)?,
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
