//! Types a path, and says what its author probably meant where it leads nowhere.

use super::{typed::Typed, types::Typing};
use crate::{
    expression::{Expr, Form, Path, Root},
    program::Field,
    records,
    records::{Readable, RecordField, Type},
    vocabulary::Vocabulary,
};
use budgets::REPORT_MAX_FINDINGS_SHOWN;
use butler_ast::{
    Finding,
    wording::{did_you_mean, excerpt, list, quote},
};
use std::ops::Range;

/// What authors call a message's text, which `event` does not carry.
const BODY_NAMES: [&str; 3] = ["body", "text", "content"];
const READ_THE_BODY: &str = "Add `{type: lookup, entity: message, entityId: \"${event.message_id}\", as: mail}` \
    before this, read `steps.mail.text`, and declare `mailbox.content.read`.";
const WOULD_FAIL: &str = "The run would fail here, on a customer's mail.";

impl<'p> Typing<'_, 'p> {
    fn event(&self) -> Type {
        if self.vocabulary == Vocabulary::V1 { records::Event::TYPE } else { records::v2::Event::TYPE }
    }

    pub(super) fn path(&mut self, field: &Field, expr: &Expr, path: &Path, forgiven: bool) -> Option<Typed> {
        let mut typed: Typed = match &path.root {
            Root::Event => self.event().into(),
            Root::Butler => records::Identity::TYPE.into(),
            Root::Org => Type::Map.into(),
            Root::It => self.it.or_else(|| self.it_outside_a_formula(field, expr))?,
            Root::Step { slot, name } => {
                self.scope.get(*slot).or_else(|| self.unbound(field, *slot, name, forgiven))?
            }
            Root::Unknown(name) => return self.unknown_root(field, name),
        };
        if let (Root::Step { name, .. }, true) =
            (&path.root, self.vocabulary == Vocabulary::V2 && !forgiven && !path.fields.is_empty())
        {
            self.warn_of_null(field, &Expr { form: Form::Broken, span: expr.span.start..name.end }, typed);
        }
        for name in &path.fields {
            let wanted = &field.text[name.clone()];
            let (owner, fix) = match typed.holds {
                Type::Any | Type::Map => return None,
                Type::Record(record) if typed.holds == records::Event::TYPE && BODY_NAMES.contains(&wanted) => {
                    (record.name, READ_THE_BODY.into())
                }
                Type::Record(record) => {
                    if let Some(found) = record.fields.iter().find(|known| known.name == wanted) {
                        typed = match typed.holds == records::v2::Event::TYPE {
                            true => self.field_of_event(field, name, found)?,
                            false => Typed { holds: found.holds, nullable: found.nullable },
                        };
                        continue;
                    }
                    let names: Vec<_> = record.fields.iter().map(|known| known.name).collect();
                    (
                        record.name,
                        format!("{}It has: {}.", did_you_mean(wanted, names.iter().copied()), names.join(", ")),
                    )
                }
                other => (other.name(), "Only an object has fields.".into()),
            };
            self.report(
                field,
                name,
                Finding::new(
                    "E_BUTLER_EXPR_UNRESOLVED",
                    format!("{owner} has no field {}", quote(wanted)),
                    WOULD_FAIL,
                    fix,
                ),
            );
            return None;
        }
        Some(typed)
    }

    /// Some triggers add to `event`. What only some of a Butler's add is null under its others.
    fn field_of_event(&mut self, field: &Field, span: &Range<usize>, found: &RecordField) -> Option<Typed> {
        use butler_ast::v2::Event::{CaseClosed, CaseLabeled, CaseRouted, MailBounced, Manual};
        let Some(triggers) = records::v2::triggers_with(found.name) else {
            return Some(Typed { holds: found.holds, nullable: found.nullable });
        };
        if self.triggers.iter().any(|trigger| triggers.contains(trigger)) {
            let is_never_null = |trigger| {
                let has_an_actor = matches!(trigger, &(MailBounced | CaseClosed | CaseLabeled | CaseRouted | Manual));
                triggers.contains(trigger) && (has_an_actor || !found.nullable)
            };
            return Some(Typed { holds: found.holds, nullable: !self.triggers.iter().all(is_never_null) });
        }
        let fix =
            format!("Only a Butler that starts on {} has it.", list(triggers.iter().map(|trigger| trigger.as_str())));
        let what = format!("`event` has no field {} here", quote(found.name));
        self.report(field, span, Finding::new("E_BUTLER_EXPR_UNRESOLVED", what, WOULD_FAIL, fix));
        None
    }

    /// The names bound here. Listing them reads every name, so only the findings that a reader will see do.
    fn bound_names(&self) -> Vec<&'p str> {
        let names =
            self.slots.names.iter().enumerate().take_while(|_| self.remarks.len() < REPORT_MAX_FINDINGS_SHOWN.size());
        names.filter(|(slot, _)| self.scope.get(*slot).is_some()).map(|(_, name)| name.as_str()).collect()
    }

    fn unbound(&mut self, field: &Field, slot: usize, span: &Range<usize>, forgiven: bool) -> Option<Typed> {
        if self.vocabulary == Vocabulary::Template {
            let name = &self.slots.names[slot];
            let known = self.bound_names();
            let fix = did_you_mean(name, known) + "Declare it under `params`.";
            self.report(
                field,
                span,
                Finding::new(
                    "E_BUTLER_EXPR_UNRESOLVED",
                    format!("there is no parameter {}", quote(name)),
                    WOULD_FAIL,
                    fix,
                ),
            );
        } else if self.vocabulary == Vocabulary::Promise {
            let name = &self.slots.names[slot];
            let known = self.bound_names();
            let (what, fix) = if known.is_empty() {
                ("`when` cannot read `outcome`".into(), "Test the outcome under `never` or `always`.".into())
            } else {
                let fix = format!("{}It has: {}.", did_you_mean(name, known.iter().copied()), known.join(", "));
                (format!("`outcome` has no field {}", quote(name)), fix)
            };
            self.report(field, span, Finding::new("E_BUTLER_EXPR_UNRESOLVED", what, "It could never be tested.", fix));
        } else if !forgiven {
            let name = &self.slots.names[slot];
            let what = format!("{} is not bound on every path to this node", quote(name));
            let fix = did_you_mean(name, self.bound_names())
                + "Bind it with `as` on each path, or give it a fallback with `??`. A loop may run no times.";
            self.report(field, span, Finding::new("E_BUTLER_EXPR_UNRESOLVED", what, WOULD_FAIL, fix));
        }
        None
    }

    fn it_outside_a_formula(&mut self, field: &Field, expr: &Expr) -> Option<Typed> {
        let fix = "Use it in the formula of `any`, `all` or `filter`. A loop's item is under `steps`.";
        self.report(
            field,
            &expr.span,
            Finding::new("E_BUTLER_EXPR_UNKNOWN_ROOT", "nothing is called `it` here", WOULD_FAIL, fix),
        );
        None
    }

    fn unknown_root(&mut self, field: &Field, span: &Range<usize>) -> Option<Typed> {
        let name = &field.text[span.clone()];
        let is_event_field =
            matches!(self.event(), Type::Record(event) if event.fields.iter().any(|known| known.name == name));
        let roots = self.vocabulary.roots();
        let bound_root = self.vocabulary.bound_root();
        let hint = match name {
            "steps" if bound_root == "steps" => {
                let fix = "Name what a node bound, as in `steps.reply`.";
                self.report(
                    field,
                    span,
                    Finding::new("E_BUTLER_EXPR_UNRESOLVED", "`steps` is not a value by itself", WOULD_FAIL, fix),
                );
                return None;
            }
            _ if self.bound_names().contains(&name) => format!("Did you mean `{bound_root}.{}`? ", excerpt(name)),
            _ if is_event_field => format!("Did you mean `event.{name}`? "),
            _ => did_you_mean(name, roots.iter().copied().chain(["true", "false", "null"])),
        };
        let fix = format!("{hint}A path starts with one of {}, and text needs quotes.", list(roots.iter().copied()));
        self.report(
            field,
            span,
            Finding::new("E_BUTLER_EXPR_UNKNOWN_ROOT", format!("nothing is called {}", quote(name)), WOULD_FAIL, fix),
        );
        None
    }
}
