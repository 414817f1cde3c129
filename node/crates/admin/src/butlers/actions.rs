//! What the buttons on a Butler's page do.

use super::{backtests, is_about_rights, number_or_draft, unattended};
use crate::{
    guard, proofs,
    visit::{Done, Visit, link, no_such_page, warning_notice},
    words,
};
use contract::{DocumentKind, Relation, request::*, response::Published};
use mailda_base::error::Result;
use maud::html;

pub fn act(visit: &mut Visit) -> Result<Done> {
    press(visit).or_else(proofs::in_plain_words)
}

fn press(visit: &mut Visit) -> Result<Done> {
    let (verb, object) = visit.pressed();
    let name = &visit.query.text("name").to_string();
    let digest = visit.form.owned("digest");
    match &*verb {
        "backtest" => Ok(Done::Notice(backtests::of(&visit.call(ButlerBacktest::new(name))?))),
        "pause" => {
            let broken = visit.call(ButlerPause::new(name))?.broken_promises;
            Ok(done_despite(visit, "Paused. It skips what arrives until you resume it.", &broken))
        }
        "resume" => {
            let broken = visit.call(ButlerResume::new(name))?.broken_promises;
            Ok(done_despite(visit, "Resumed.", &broken))
        }
        "catch-up" => {
            let broken = visit.call(ButlerResume::new(name))?.broken_promises;
            let runs = words::counted(visit.call(ButlerCatchUp::new(name))?.runs, "message");
            Ok(done_despite(visit, &format!("Resumed, and caught up on {runs}."), &broken))
        }
        "alone" => {
            as_seen(visit, name, || unattended::set(visit, name, object == "on"))?;
            Ok(visit.finished("Saved."))
        }
        "publish" => {
            let published = as_seen(visit, name, || publish(visit, name, digest.clone()))?;
            Ok(outcome(visit, &published))
        }
        "rollback" => {
            let version = object.parse::<u32>().map_err(|_| no_such_page())?;
            let published = as_seen(visit, name, || visit.call(ButlerRollback::new(name, version)))?;
            Ok(outcome(visit, &published.into()))
        }
        "adopt" => give_rights(visit, name),
        "retire" => {
            as_seen(visit, name, || visit.call(DocumentRetire::new(DocumentKind::Butler, name)))?;
            Ok(visit.finished("Retired."))
        }
        "discard" => {
            let left = as_seen(visit, name, || visit.call(request!(ButlerDiscard::new(name), digest: digest.clone())))?;
            let is_gone = left.live_version.is_none() && !left.retired;
            Ok(Done::Redirect(if is_gone { "/butlers".into() } else { link("/butler", [("name", &**name)]) }))
        }
        _ => Err(no_such_page()),
    }
}

/// Makes a change to the desk, unless another version has been published since the page was opened.
fn as_seen<T>(visit: &Visit, name: &str, change: impl Fn() -> Result<T>) -> Result<T> {
    visit.acting.change_the_desk(|| match visit.call(ButlerShow::new(name))?.butler.live_version {
        live if live.unwrap_or(0).to_string() == visit.form.text("live") => change(),
        Some(live) => Err(guard::changed(format!("version {live} has been published"))),
        None => Err(guard::changed("it has been retired")),
    })
}

/// What a live version lacks, and whether it is paused.
pub(super) struct LiveStatus {
    version: String,
    pub(super) missing: Vec<contract::response::Missing>,
    is_paused: bool,
}

/// Publishes the draft, with the leave to send by itself that the page's address asks for.
pub(super) fn publish(visit: &Visit, name: &str, digest: Option<String>) -> Result<LiveStatus> {
    let draft = visit.call(request!(ButlerShow::new(name), version: Some("draft".into())))?;
    let live = draft.butler.live_version.map(|_| visit.call(ButlerShow::new(name))).transpose()?;
    match live.filter(|live| live.shown.source_sha256 == draft.shown.source_sha256) {
        // Only the leave has changed, which is no part of the text.
        Some(_) => _ = visit.call(request!(ButlerDiscard::new(name), digest: digest))?,
        None => {
            let digest = digest.or(Some(draft.shown.source_sha256));
            visit.call(request!(ButlerPublish::new(name), grant: true, digest: digest))?;
        }
    }
    unattended::asked(visit).map_or(Ok(()), |is_given| unattended::set(visit, name, is_given))?;
    let live = visit.call(ButlerShow::new(name))?;
    Ok(LiveStatus { version: number_or_draft(&live.shown), missing: live.missing, is_paused: live.butler.paused })
}

impl From<Published> for LiveStatus {
    fn from(published: Published) -> Self {
        Self { version: number_or_draft(&published.live), missing: published.missing, is_paused: published.paused }
    }
}

fn outcome(visit: &mut Visit, standing: &LiveStatus) -> Done {
    match standing {
        LiveStatus { missing, .. } if !missing.is_empty() => {
            warning_notice("It is published, and still lacks something.")
        }
        LiveStatus { is_paused: true, .. } => warning_notice("It is published, and still paused."),
        LiveStatus { version, .. } => visit.finished(format!("Version {version} is live.")),
    }
}

fn done_despite(visit: &mut Visit, words: &str, broken_promises: &[String]) -> Done {
    match broken_promises {
        [] => visit.finished(words),
        broken => warning_notice(html! { (words) " " (proofs::no_longer_held(broken)) }),
    }
}

/// Grants the Butler what it declares, and makes the user its publisher if the last one cannot answer for it.
fn give_rights(visit: &mut Visit, name: &str) -> Result<Done> {
    let left = as_seen(visit, name, || {
        let live = visit.call(ButlerShow::new(name))?;
        for capability in butler_ast::host::check_either(&live.source, live.shown.source_format)?.capabilities() {
            let mailbox = Some(capability.mailbox.clone());
            visit.call(request!(GrantAdd::new(name, Relation::from(capability.action)), mailbox: mailbox))?;
        }
        let needs_a_publisher = live.missing.iter().any(|need| need.what.starts_with("its publisher"));
        if needs_a_publisher && live.shown.published_by.as_ref() != Some(&visit.user.email) {
            visit.call(ButlerAdopt::new(name))?;
        }
        Ok(visit.call(ButlerShow::new(name))?.missing)
    })?;
    Ok(if left.iter().any(is_about_rights) {
        warning_notice(html! {
            "It still lacks rights, since it can do no more than you can. "
            a href=(link("/admin/person", [("email", &*visit.user.email)])) { "Give yourself those rights" } "."
        })
    } else if left.is_empty() {
        visit.finished("It has been given its rights.")
    } else {
        warning_notice("It has its rights now, and still lacks something else.")
    })
}
