//! The one declaration of the node kinds. The typed steps, their reader, the JSON Schema, the prices and the reference
//! page all come from it.

mod describe;
mod reserved;

pub use describe::{Field, Kind, Needs, Shape};
pub use reserved::{RESERVED, Reserved};

use crate::check::NodeReader;
use describe::{describe_kinds, field};

/// What a checked field of each shape is. A node is named by its place in [`Butler::nodes`](crate::Butler::nodes).
mod checked {
    pub(super) type Formula = String;
    pub(super) type Template = String;
    pub(super) type OptionalTemplate = Option<String>;
    pub(super) type Name = String;
    pub(super) type Text = String;
    pub(super) type Edge = Option<usize>;
    pub(super) type Body = usize;
    pub(super) type Bound = u64;
    pub(super) type Seconds = u64;
    pub(super) type Cases = Vec<crate::Case>;
    pub(super) type Entity = crate::Entity;
    pub(super) type Schema = serde_json::Value;
}

macro_rules! define_steps {
    ($(
        #[doc = $about:literal]
        $variant:ident = $name:literal, price $price:expr, needs $needs:ident {
            $(#[doc = $field_about:literal] $field:ident = $key:literal: $shape:ident,)*
        }
    )*) => {
        /// What a node does. An edge is an index into [`Butler::nodes`](crate::Butler::nodes).
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum Step {$(
            #[doc = $about]
            #[non_exhaustive]
            $variant { $(#[doc = $field_about] $field: checked::$shape,)* },
        )*}

        /// Reads every field before giving up on any, so that each fault is reported.
        pub(crate) fn read_step(kind: &Kind, reader: &mut NodeReader) -> Option<Step> {
            match kind.name {
                $($name => {
                    $(let $field = reader.field($key, Shape::$shape);)*
                    Some(Step::$variant { $($field: $field?,)* })
                })*
                _ => None,
            }
        }
    };
}

macro_rules! declare {
    ($($declaration:tt)*) => {
        describe_kinds! { $($declaration)* }
        define_steps! { $($declaration)* }
    };
}

declare! {
    /// Takes one of two edges.
    Guard = "guard", price None, needs Nothing {
        /// The condition, such as `event.is_new_case and not event.is_automated`.
        when = "when": Formula,
        /// The node to enter when it holds.
        then = "then": Edge,
        /// The node to enter when it does not.
        otherwise = "otherwise": Edge,
    }
    /// Takes the edge of the first case that equals a value's text.
    Switch = "switch", price None, needs Nothing {
        /// The value to look at.
        on = "on": Formula,
        /// The texts to compare it with, each with its edge.
        cases = "cases": Cases,
        /// The node to enter when none matches.
        default = "default": Edge,
    }
    /// Runs a body once for each item of a list.
    Foreach = "foreach", price None, needs Nothing {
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
    Map = "map", price None, needs Nothing {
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
    Join = "join", price None, needs Nothing {
        /// The node to enter next.
        next = "next": Edge,
    }
    /// Sleeps, through restarts of the Node.
    Wait = "wait", price None, needs Nothing {
        /// How long.
        seconds = "seconds": Seconds,
        /// The node to enter on waking.
        next = "next": Edge,
    }
    /// Ends the whole run, even from inside a loop.
    Stop = "stop", price None, needs Nothing {
        /// Why, for whoever reads the run.
        reason = "reason": Text,
    }
    /// Binds a value to a name.
    Transform = "transform", price None, needs Nothing {
        /// The name, under `steps`.
        bind = "as": Name,
        /// The value.
        value = "value": Template,
        /// The node to enter next.
        next = "next": Edge,
    }
    /// Ends the run as refused unless a value fits a schema.
    Validate = "validate", price None, needs Nothing {
        /// The value.
        value = "value": Template,
        /// A JSON Schema 2020-12, without references or `format`.
        schema = "schema": Schema,
        /// The node to enter if it fits.
        next = "next": Edge,
    }
    /// Reads one stored thing and binds it to a name.
    Lookup = "lookup", price Some(budgets::BUTLER_STEP_COST_MAX_LOOKUP), needs Read {
        /// What sort of thing to read.
        entity = "entity": Entity,
        /// Its id.
        entity_id = "entityId": Template,
        /// The name, under `steps`.
        bind = "as": Name,
        /// The node to enter next.
        next = "next": Edge,
    }
    /// Gives a case to someone who may work it.
    CaseAssign = "case.assign", price Some(budgets::BUTLER_STEP_COST_MAX_CASE_ASSIGN), needs Propose {
        /// The case's id.
        case_id = "caseId": Template,
        /// A user's address or id, the Butler's own id, or a list of which the least busy wins.
        assignee = "assignee": Template,
        /// The node to enter next.
        next = "next": Edge,
    }
    /// Closes a case.
    CaseClose = "case.close", price Some(budgets::BUTLER_STEP_COST_MAX_CASE_CLOSE), needs Propose {
        /// The case's id.
        case_id = "caseId": Template,
        /// The node to enter next.
        next = "next": Edge,
    }
    /// Writes a reply to the envelope sender of the message that started the run.
    Draft = "draft", price Some(budgets::BUTLER_STEP_COST_MAX_DRAFT), needs Propose {
        /// The mailbox to write from.
        mailbox_id = "mailboxId": Template,
        /// The subject.
        subject = "subject": Template,
        /// The body, as plain text.
        body = "body": Template,
        /// The id of the message to thread under, if not the one that started the run.
        in_reply_to = "inReplyTo": OptionalTemplate,
        /// The draft's name, under `steps`.
        bind = "as": Name,
        /// The node to enter next.
        next = "next": Edge,
    }
    /// Seals a draft as a send, and waits until it is let through.
    SendPropose = "mail.send.propose", price Some(budgets::BUTLER_STEP_COST_MAX_SEND_PROPOSE), needs Propose {
        /// A draft that this run wrote, or its id.
        draft = "draft": Template,
        /// The node to enter once the send is let through.
        next = "next": Edge,
    }
}
