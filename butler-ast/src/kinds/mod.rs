//! The one declaration of the node kinds. The typed steps, their reader, the JSON Schema, the prices, the reference page,
//! and what the Node compiles, lints and hands to an effect's handler all come from it.

mod declare;
mod describe;
pub(crate) mod exhaustive;
pub(crate) mod operand;
mod reserved;

use crate::check::NodeReader;
use declare::{checked, declare, define_steps};
pub use describe::{Field, Kind, Needs, Shape};
use describe::{describe_kinds, field, older_first};
use operand::{Evaluate, Operand, Sort, Template};
pub use reserved::{RESERVED, Reserved};

/// What an effect binds.
#[derive(Clone, Copy, Debug)]
pub enum Binds {
    /// What it read.
    Entity(exhaustive::Entity),
    /// A draft.
    Draft,
    /// A template's subject and body.
    Rendered,
    /// What a connector answered.
    Answer,
    /// The values that a person approved.
    Approved,
    /// The label that a model picked.
    Classified,
    /// The object that a model wrote.
    Extracted,
    /// The text that a model wrote.
    Written,
    /// A model's judgement.
    Judged,
}

/// Every kind of node of `mailda/v1`.
pub const KINDS: &[Kind] = &describe::as_in_v1::<{ describe::count_older(ALL_KINDS) }>(ALL_KINDS);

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
            /// Count only the mailbox's working hours.
            #[v2] working = "working": Flag,
            /// The node to enter on waking.
            next = "next": Edge,
        }
        /// Ends the whole run, even from inside a loop.
        Stop = "stop" {
            /// Why, for whoever reads the run.
            reason = "reason": Text,
            /// Keep later Butlers from starting on this event.
            #[v2] handled = "handled": Flag,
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
            entity = "entity": Entity as Entity, Literal;
            /// Its id.
            entity_id = "entityId": Template as Text, Choice;
        }
        binds Entity(entity): "The name, under `steps`.",
        next: "The node to enter next.";

        /// Gives a case to someone who may work it.
        CaseAssign = "case.assign", price BUTLER_STEP_COST_MAX_CASE_ASSIGN, needs Propose {
            /// The case's id.
            case_id = "caseId": Template as Text, Choice;
            /// A user's address or id, the Butler's own id, or a list of which the least busy wins.
            assignee = "assignee": Template as People, Choice;
            /// `load` for the least busy, or `turn` for whoever this Butler has given none for longest.
            #[v2] by = "by": Rota as Rota, Literal;
        }
        next: "The node to enter next.";

        /// Closes a case.
        CaseClose = "case.close", price BUTLER_STEP_COST_MAX_CASE_CLOSE, needs Propose {
            /// The case's id.
            case_id = "caseId": Template as Text, Choice;
        }
        next: "The node to enter next.";

        /// Writes a reply to the envelope sender of the message that started the run.
        Draft = "draft", price BUTLER_STEP_COST_MAX_DRAFT, needs Propose {
            /// The mailbox to write from.
            mailbox_id = "mailboxId": Template as Text, Choice;
            /// The subject.
            subject = "subject": Template as Text, Content;
            /// The body, as plain text.
            body = "body": Template as Text, Content;
            /// The id of the message to thread under, if not the one that started the run.
            in_reply_to = "inReplyTo": OptionalTemplate as OptionalText, Choice;
            /// The names of Contacts to copy.
            #[v2] cc = "cc": References as References, Literal;
        }
        binds Draft: "The draft's name, under `steps`.",
        next: "The node to enter next.";

        /// Seals a draft as a send, and waits until it is let through.
        SendPropose = "mail.send.propose", price BUTLER_STEP_COST_MAX_SEND_PROPOSE, needs Propose {
            /// A draft that this run wrote, or its id.
            draft = "draft": Template as Draft, Choice;
            /// Whether the run waits for it.
            #[v2] wait = "wait": FlagOn as Flag, Literal;
        }
        next: "The node to enter once the send is let through.";

        /// Gives the case back to the team, with nobody holding it.
        #[v2] CaseUnassign = "case.unassign", price BUTLER_V2_STEP_COST_MAX_CASE_UNASSIGN, needs Propose {}
        next: "The node to enter next.";
        /// Adds and removes the case's labels.
        #[v2] Label = "label", price BUTLER_V2_STEP_COST_MAX_LABEL, needs Propose {
            /// Labels, or lists of them. A null adds none.
            add = "add": Templates as Names, Choice;
            /// Likewise.
            remove = "remove": Templates as Names, Choice;
        }
        next: "The node to enter next.";

        /// Writes a note on the case, for staff.
        #[v2] CaseNote = "case.note", price BUTLER_V2_STEP_COST_MAX_CASE_NOTE, needs Propose {
            /// The note. An `@address` in it notifies nobody.
            text = "text": Template as Text, Content;
            /// The members to tell of it.
            notify = "notify": Templates as Names, Choice;
        }
        next: "The node to enter next.";

        /// Adds a task to the case.
        #[v2] CaseTask = "case.task", price BUTLER_V2_STEP_COST_MAX_CASE_TASK, needs Propose {
            /// What is to be done. It is cut to a title's length.
            title = "title": Template as Text, Content;
            /// The member who is to do it.
            assignee = "assignee": OptionalTemplate as OptionalText, Choice;
            /// How long from now it is due.
            due = "due": Span as Span, Literal;
        }
        next: "The node to enter next.";

        /// Sets some of the fields that the mailbox declares.
        #[v2] CaseUpsert = "case.upsert", price BUTLER_V2_STEP_COST_MAX_CASE_UPSERT, needs Propose {
            /// Each field's value. Null leaves it as it is, and `${''}` clears it.
            fields = "fields": NamedTemplates as NamedTexts, Content;
        }
        next: "The node to enter next.";

        /// Takes the case out of the inbox, until a person writes again.
        #[v2] Archive = "archive", price BUTLER_V2_STEP_COST_MAX_ARCHIVE, needs Propose {}
        next: "The node to enter next.";

        /// Sets the case aside as spam, and cancels its sends. No later Butler starts.
        #[v2] Quarantine = "quarantine", price BUTLER_V2_STEP_COST_MAX_QUARANTINE, needs Propose {
            /// Why, for staff.
            reason = "reason": Template as Text, Content;
        }
        next: "The node to enter next.";

        /// Hands the case to another mailbox, and ends the run. No later Butler starts.
        #[v2] Route = "route", price BUTLER_V2_STEP_COST_MAX_ROUTE, needs Propose {
            /// That mailbox's address, on which it needs `send.propose` too.
            to = "to": Reference as Reference, Literal;
        };

        /// Fills in a Template, and binds its `subject` and `body`.
        #[v2] TemplateRender = "template.render", price BUTLER_V2_STEP_COST_MAX_TEMPLATE_RENDER, needs Nothing {
            /// `NAME` for its live version, or `NAME@4`.
            template = "template": Reference as Reference, Literal;
            /// Its parameters.
            with = "with": NamedTemplates as NamedValues, Content;
        }
        binds Rendered: "The name, under `steps`.",
        next: "The node to enter next.";
        /// Proposes sending the event's message, with its files, to a Contact.
        #[v2] Forward = "mail.forward", price BUTLER_V2_STEP_COST_MAX_MAIL_FORWARD, needs Propose {
            /// The Contact's name, on which it needs `contact.use`.
            contact = "contact": Reference as Reference, Literal;
            /// What to say above the message.
            note = "note": OptionalTemplate as OptionalText, Content;
            /// Whether the run waits until it is let through.
            wait = "wait": Flag as Flag, Literal;
        }
        next: "The node to enter next.";
        /// Calls a Connector, and binds its answer.
        #[v2] ConnectorCall = "connector.call", price BUTLER_V2_STEP_COST_MAX_CONNECTOR_CALL, needs Nothing {
            /// The Connector's name, on which it needs `connector.use`.
            connector = "connector": Reference as Reference, Literal;
            /// One of its operations.
            operation = "operation": Reference as Reference, Literal;
            /// The parameters that pick a record or an account.
            target = "target": NamedTemplates as NamedValues, Choice;
            /// The other parameters.
            input = "input": NamedTemplates as NamedValues, Content;
            /// Bind null and go on if the call fails.
            optional = "optional": Flag as Flag, Literal;
        }
        binds Answer: "The name, under `steps`.",
        next: "The node to enter next.";
        /// Waits until a holder of `approval.decide` has approved some values, and binds them as trusted.
        #[v2] ApprovalRequest = "approval.request", price BUTLER_V2_STEP_COST_MAX_APPROVAL_REQUEST, needs Propose {
            /// What is asked.
            title = "title": Template as Text, Content;
            /// What the approver sees, and vouches for.
            values = "values": NamedTemplates as NamedValues, Content;
            /// Bind null and go on if it is denied or expires.
            optional = "optional": Flag as Flag, Literal;
        }
        binds Approved: "The name, under `steps`.",
        next: "The node to enter next.";
        /// Has a model pick one of your labels, and binds it as `label`, which is trusted.
        #[v2] Classify = "llm.classify", price BUTLER_V2_STEP_COST_MAX_LLM, needs Nothing {
            /// The Model's name, on which it needs `model.use`.
            model = "model": Reference as Reference, Literal;
            /// What the model reads.
            input = "input": Template as Text, Content;
            /// Each name, with when it applies.
            labels = "labels": Descriptions as Descriptions, Literal;
            /// More of what you want of it.
            instructions = "instructions": OptionalTemplate as OptionalText, Choice;
            /// Bind null and go on if the call fails.
            optional = "optional": Flag as Flag, Literal;
        }
        binds Classified: "The name, under `steps`.",
        next: "The node to enter next.";
        /// Has a model fill in an object, and binds it.
        #[v2] Extract = "llm.extract", price BUTLER_V2_STEP_COST_MAX_LLM, needs Nothing {
            /// The Model's name, on which it needs `model.use`.
            model = "model": Reference as Reference, Literal;
            /// What the model reads.
            input = "input": Template as Text, Content;
            /// The JSON Schema that it must fit, as for `validate`.
            schema = "schema": Schema as Schema, Literal;
            /// More of what you want of it.
            instructions = "instructions": OptionalTemplate as OptionalText, Choice;
            /// Bind null and go on if the call fails.
            optional = "optional": Flag as Flag, Literal;
        }
        binds Extracted: "The name, under `steps`.",
        next: "The node to enter next.";
        /// Has a model sum the input up, and binds its `text`.
        #[v2] Summarize = "llm.summarize", price BUTLER_V2_STEP_COST_MAX_LLM, needs Nothing {
            /// The Model's name, on which it needs `model.use`.
            model = "model": Reference as Reference, Literal;
            /// What the model reads.
            input = "input": Template as Text, Content;
            /// More of what you want of it.
            instructions = "instructions": OptionalTemplate as OptionalText, Choice;
            /// Bind null and go on if the call fails.
            optional = "optional": Flag as Flag, Literal;
        }
        binds Written: "The name, under `steps`.",
        next: "The node to enter next.";
        /// Has a model write an answer to the input, and binds its `text`. It sends nothing.
        #[v2] Compose = "llm.draft", price BUTLER_V2_STEP_COST_MAX_LLM, needs Nothing {
            /// The Model's name, on which it needs `model.use`.
            model = "model": Reference as Reference, Literal;
            /// What the model reads.
            input = "input": Template as Text, Content;
            /// What to say, and how.
            instructions = "instructions": Template as Text, Choice;
            /// Bind null and go on if the call fails.
            optional = "optional": Flag as Flag, Literal;
        }
        binds Written: "The name, under `steps`.",
        next: "The node to enter next.";
        /// Has a model judge the input, and binds `passed` and `reason`.
        #[v2] Judge = "llm.evaluate", price BUTLER_V2_STEP_COST_MAX_LLM, needs Nothing {
            /// The Model's name, on which it needs `model.use`.
            model = "model": Reference as Reference, Literal;
            /// What the model reads.
            input = "input": Template as Text, Content;
            /// What must hold of it.
            criteria = "criteria": Template as Text, Choice;
            /// Bind null and go on if the call fails.
            optional = "optional": Flag as Flag, Literal;
        }
        binds Judged: "The name, under `steps`.",
        next: "The node to enter next.";
    }
}
