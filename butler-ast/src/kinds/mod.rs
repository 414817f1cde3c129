//! The one declaration of the node kinds. The typed steps, their reader, the JSON Schema, the prices, the reference page,
//! and what the Node compiles, lints and hands to an effect's handler all come from it.

mod declare;
mod describe;
pub(crate) mod exhaustive;
pub(crate) mod operand;
mod reserved;

pub use describe::{Field, Kind, Needs, Shape};
pub use reserved::{RESERVED, Reserved};

use crate::check::NodeReader;
use declare::{checked, declare, define_steps};
use describe::{describe_kinds, field};
use operand::{Evaluate, Operand, Template};

/// What an effect binds.
#[derive(Clone, Copy, Debug)]
pub enum Binds {
    /// What it read.
    Entity(exhaustive::Entity),
    /// A draft.
    Draft,
}

declare! {
    control {
        /// Takes one of two edges.
        Guard = "guard" {
            /// The condition, such as `event.is_new_case and not event.is_automated`.
            when = "when": Formula,
            /// The node to enter when it holds.
            then = "then": Edge,
            /// The node to enter when it does not.
            otherwise = "otherwise": Edge,
        }
        /// Takes the edge of the first case that equals a value's text.
        Switch = "switch" {
            /// The value to look at.
            on = "on": Formula,
            /// The texts to compare it with, each with its edge.
            cases = "cases": Cases,
            /// The node to enter when none matches.
            default = "default": Edge,
        }
        /// Runs a body once for each item of a list.
        Foreach = "foreach" {
            /// The list.
            over = "over": Template,
            /// The name of the current item, under `steps`.
            bind = "as": Name,
            /// The most items allowed. A longer list fails the run before any is processed.
            max_items = "maxItems": Bound,
            /// The first node of the body, which ends where its edges do.
            body = "body": Body,
            /// The node to enter after the last item.
            next = "next": Edge,
        }
        /// Runs a body once for each item of a list, and collects what each round binds.
        Map = "map" {
            /// The list.
            over = "over": Template,
            /// The name of the current item, under `steps`.
            bind = "as": Name,
            /// The most items allowed. A longer list fails the run before any is processed.
            max_items = "maxItems": Bound,
            /// The first node of the body, which ends where its edges do.
            body = "body": Body,
            /// The name that the body binds each time round. Afterwards it is the list of those values.
            collect_as = "collectAs": Name,
            /// The node to enter after the last item.
            next = "next": Edge,
        }
        /// Marks where branches meet, and does nothing.
        Join = "join" {
            /// The node to enter next.
            next = "next": Edge,
        }
        /// Sleeps, through restarts of the Node.
        Wait = "wait" {
            /// How long.
            seconds = "seconds": Seconds,
            /// The node to enter on waking.
            next = "next": Edge,
        }
        /// Ends the whole run, even from inside a loop.
        Stop = "stop" {
            /// Why, for whoever reads the run.
            reason = "reason": Text,
        }
        /// Binds a value to a name.
        Transform = "transform" {
            /// The name, under `steps`.
            bind = "as": Name,
            /// The value.
            value = "value": Template,
            /// The node to enter next.
            next = "next": Edge,
        }
        /// Ends the run as refused unless a value fits a schema.
        Validate = "validate" {
            /// The value.
            value = "value": Template,
            /// A JSON Schema 2020-12, without references or `format`.
            schema = "schema": Schema,
            /// The node to enter if it fits.
            next = "next": Edge,
        }
    }

    effects {
        /// Reads one stored thing and binds it to a name.
        Lookup = "lookup", price BUTLER_STEP_COST_MAX_LOOKUP, needs Read {
            /// What sort of thing to read.
            entity = "entity": Entity as Entity,
            /// Its id.
            entity_id = "entityId": Template as Text,
        }
        binds Entity(entity): "The name, under `steps`.",
        next: "The node to enter next.";

        /// Gives a case to someone who may work it.
        CaseAssign = "case.assign", price BUTLER_STEP_COST_MAX_CASE_ASSIGN, needs Propose {
            /// The case's id.
            case_id = "caseId": Template as Text,
            /// A user's address or id, the Butler's own id, or a list of which the least busy wins.
            assignee = "assignee": Template as People,
        }
        next: "The node to enter next.";

        /// Closes a case.
        CaseClose = "case.close", price BUTLER_STEP_COST_MAX_CASE_CLOSE, needs Propose {
            /// The case's id.
            case_id = "caseId": Template as Text,
        }
        next: "The node to enter next.";

        /// Writes a reply to the envelope sender of the message that started the run.
        Draft = "draft", price BUTLER_STEP_COST_MAX_DRAFT, needs Propose {
            /// The mailbox to write from.
            mailbox_id = "mailboxId": Template as Text,
            /// The subject.
            subject = "subject": Template as Text,
            /// The body, as plain text.
            body = "body": Template as Text,
            /// The id of the message to thread under, if not the one that started the run.
            in_reply_to = "inReplyTo": OptionalTemplate as OptionalText,
        }
        binds Draft: "The draft's name, under `steps`.",
        next: "The node to enter next.";

        /// Seals a draft as a send, and waits until it is let through.
        SendPropose = "mail.send.propose", price BUTLER_STEP_COST_MAX_SEND_PROPOSE, needs Propose {
            /// A draft that this run wrote, or its id.
            draft = "draft": Template as Draft,
        }
        next: "The node to enter once the send is let through.";
    }
}
