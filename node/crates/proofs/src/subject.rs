//! A desk that is being proved: compiled for the prover, and staged in a sandbox for its examples.

use crate::{description::Description, folder};
use butler_ast::{Format, v2::Event};
use contract::{DocumentKind, SourceFile};
use mailda_base::error::Result;
use mailda_directory::users;
use mailda_prover::desk::{Desk, Hook, Promise, Standing};
use mailda_simulation::{
    cast::{self, Cast, World},
    sandbox::Sandbox,
};
use mailda_versions::{checking::Checked, needs::Needs, publishing};
use serde_json::json;
use std::cell::OnceCell;

/// No author can give a Butler a name that starts so.
const LISTENER: &str = "(a promise)";

pub(crate) struct Subject {
    pub(crate) description: Description,
    pub(crate) desk: Desk,
    pub(crate) promises: Vec<Promise>,
    /// `None` if it cannot be staged. Nothing can then be shown to be broken.
    sandbox: OnceCell<Option<Sandbox>>,
}

impl Subject {
    pub(crate) fn of(description: Description) -> Result<Self> {
        let (desk, promises) = description.compile()?;
        Ok(Self { description, desk, promises, sandbox: OnceCell::new() })
    }

    pub(crate) fn of_folder(files: &[SourceFile], time_zone: Option<&str>) -> Result<Self> {
        let world = World {
            members: folder::implied_members(files),
            time_zone: time_zone.map(String::from),
            ..World::default()
        };
        let sandbox = stage(files, &world, |actor| !mailda_directory::names_a_user(actor))?;
        let subject = Self::of(sandbox.host.store.read(|tx| Description::read(tx, files.to_vec(), world))?)?;
        subject.prepare(&sandbox)?;
        Ok(Self { sandbox: Some(sandbox).into(), ..subject })
    }

    pub(crate) fn sandbox(&self) -> Option<&Sandbox> {
        let Description { files, world, butlers, .. } = &self.description;
        let staged = || {
            let sandbox = stage(files, world, |actor| butlers.contains_key(actor))?;
            self.prepare(&sandbox).map(|()| sandbox)
        };
        self.sandbox.get_or_init(|| staged().ok()).as_ref()
    }

    /// Pauses what is paused. An event is raised only where a Butler listens, so each promise gets an idle one.
    fn prepare(&self, sandbox: &Sandbox) -> Result {
        sandbox.host.store.write(|tx| {
            for butler in self.desk.butlers.iter().filter(|butler| butler.standing == Standing::Paused) {
                mailda_engine::set_paused(tx, None, &mailda_versions::butler(tx, butler.name())?, true)?;
            }
            let needs_one =
                |promise: &&Promise| ![Event::MailReceived, Event::CaseIdle, Event::Manual].contains(&promise.trigger);
            let promised = self.promises.iter().filter(needs_one);
            let heard =
                promised.flat_map(|it| it.mailboxes.iter().flat_map(|mailbox| self.triggers(it.trigger, mailbox)));
            for (number, (trigger, capabilities)) in heard.enumerate() {
                let document = json!({
                    "apiVersion": "mailda/v2", "kind": "Butler",
                    "metadata": {"name": format!("{LISTENER} {number}"), "owner": "mailda"},
                    "capabilities": capabilities, "trigger": trigger, "steps": ["stop"],
                });
                let checked = Checked::new(&document.to_string(), Format::Json)?;
                let (needs, publisher) = (Needs::of(checked.butler.clone()), users::first_admin(tx)?);
                publishing::publish_at_once(tx, &publisher, &checked, &needs)?;
                publishing::grant_ceiling(
                    tx,
                    &publisher,
                    &mailda_versions::butler(tx, checked.butler.name())?,
                    &needs,
                )?;
            }
            Ok(())
        })
    }

    /// Those that between them hear an event and never hold, each with the capabilities that it needs.
    fn triggers(&self, event: Event, mailbox: &str) -> Vec<(serde_json::Value, serde_json::Value)> {
        let trigger = json!({"event": event.as_str(), "mailbox": mailbox, "when": "false"});
        let reads = json!({"action": "mailbox.content.read", "resource": format!("mailbox:{mailbox}")});
        if event != Event::Hook {
            return vec![(trigger, json!([reads]))];
        }
        let is_here = |hook: &Hook| self.desk.mailbox(mailbox).is_some_and(|it| it.is_among(&hook.mailboxes));
        let hooks = self.desk.hooks.iter().filter(|(_, hook)| is_here(hook));
        let on_hook = |(connector, hook): (&str, &str)| {
            let mut trigger = trigger.clone();
            (trigger["connector"], trigger["hook"]) = (connector.into(), hook.into());
            (trigger, json!([reads, {"action": "connector.use", "resource": format!("connector:{connector}")}]))
        };
        hooks.filter_map(|(name, _)| name.rsplit_once('.')).map(on_hook).collect()
    }

    /// The file of one of its documents.
    pub(crate) fn file_of(&self, kind: DocumentKind, name: &str) -> Option<&SourceFile> {
        let mentions_it = self.description.files.iter().filter(|file| file.text.contains(name));
        mentions_it.chain(&self.description.files).find(|file| crate::description::is_document(file, kind, name))
    }
}

/// A policy about someone who is not in the sandbox could not be published there, and bears on no Butler.
fn stage(files: &[SourceFile], world: &World, is_there: impl Fn(&str) -> bool) -> Result<Sandbox> {
    let is_about_another = |file: &SourceFile| {
        let policy = cast::identify(file).filter(|(kind, _)| *kind == DocumentKind::Policy);
        policy.is_some_and(|(_, policy)| policy["when"]["actor"].as_str().is_some_and(|actor| !is_there(actor)))
    };
    Sandbox::new(&Cast::of_desk(&Vec::from_iter(files.iter().filter(|file| !is_about_another(file)).cloned()))?, world)
}
