//! The one declaration of the node kinds. The typed steps, their reader, the defaults and short forms, the capabilities
//! that they need, the JSON Schema, the prices and the reference page all come from it. So does what the Node compiles,
//! lints and hands to an effect's handler. `declare.rs` explains the notation.

pub(crate) mod checked;
mod declare;
mod describe;
pub(crate) mod exhaustive;
pub(crate) mod operand;
mod reserved;

use crate::dialect::Dialect;
use declare::{declare, define_steps};
use describe::describe_kinds;
pub(crate) use describe::{DESCRIPTIONS_FROM_KEY, SPAN_KEY};
pub use describe::{Field, FieldDefault, Kind, Needs, Shape};
use operand::{
    Evaluate,
    FieldUse::{AsWritten, Choice, Content},
    Literal, Operand, Picks, Template,
};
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
    /// What a Sorter guessed and chose.
    Sorted,
}

/// Something that can read a field of a node as a `T`. `None` means that it has reported a fault.
pub(crate) trait ReadField<T> {
    fn read_field(&mut self, field: &Field) -> Option<T>;
}

pub(crate) fn kind_named(name: &str) -> Option<&'static Kind> {
    KINDS.iter().find(|kind| kind.name == name)
}

pub(crate) fn kinds_in(dialect: Dialect) -> impl Iterator<Item = &'static Kind> {
    KINDS.iter().filter(move |kind| kind.is_in_v1 || dialect != Dialect::V1)
}

pub(crate) fn fields_in(dialect: Dialect, kind: &Kind) -> impl Iterator<Item = &'static Field> + use<> {
    kind.fields.iter().filter(move |field| field.is_in_v1 || dialect != Dialect::V1)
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
            #[short] seconds = "seconds": Seconds,
            /// Count only the mailbox's working hours.
            #[v2] working = "working": Flag,
            /// The node to enter on waking.
            next = "next": Edge,
        }
        /// Ends the whole run, even from inside a loop.
        Stop = "stop" {
            /// Why, for whoever reads the run.
            #[default("stop")]
            #[short] reason = "reason": Text,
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
            entity = "entity": Entity as Entity, AsWritten;
            /// Its id.
            #[default_by_entity]
            entity_id = "entityId": Template as Text, Choice(Picks::Record);
        }
        binds Entity(entity): "The name, under `steps`.",
        next: "The node to enter next.";

        /// Gives a case to someone who may work it.
        CaseAssign = "case.assign", price BUTLER_STEP_COST_MAX_CASE_ASSIGN, needs Propose {
            /// The case's id.
            #[default("${event.case_id}")]
            case_id = "caseId": Template as Text, Choice(Picks::Case);
            /// A user's address or id, the Butler's own id, or a list of which the least busy wins.
            #[short] assignee = "assignee": Template as People, Choice(Picks::Person);
            /// `load` for the least busy, or `turn` for whoever this Butler has given none for longest.
            #[v2] by = "by": Rota as Rota, AsWritten;
        }
        next: "The node to enter next.";

        /// Closes a case.
        CaseClose = "case.close", price BUTLER_STEP_COST_MAX_CASE_CLOSE, needs Propose {
            /// The case's id.
            #[default("${event.case_id}")]
            case_id = "caseId": Template as Text, Choice(Picks::Case);
        }
        next: "The node to enter next.";

        /// Writes a reply to the envelope sender of the message that started the run.
        Draft = "draft", price BUTLER_STEP_COST_MAX_DRAFT, needs Propose {
            /// The mailbox to write from.
            #[default("${event.mailbox_id}")]
            mailbox_id = "mailboxId": Template as Text, Choice(Picks::Record);
            /// The subject.
            #[default("Re: ${event.subject}")]
            subject = "subject": Template as Text, Content;
            /// The body.
            body = "body": Template as Text, Content;
            /// With `markdown`, it is sent formatted. A Template's body is as the Template says.
            #[v2] format = "format": TextFormat as TextFormat, AsWritten;
            /// The id of the message to thread under, if not the one that started the run.
            in_reply_to = "inReplyTo": OptionalTemplate as OptionalText, Choice(Picks::Record);
            /// The names of Contacts to copy.
            #[v2] cc = "cc": References as Contacts, AsWritten;
            /// Once it has left, the case waits on the customer. If they write again, it is a person's turn.
            #[v2] answers = "answers": Flag as Flag, AsWritten;
        }
        binds Draft: "The draft's name, under `steps`.",
        next: "The node to enter next.";

        /// Submits a draft for sending, and waits until it may leave.
        SendPropose = "mail.send.propose", price BUTLER_STEP_COST_MAX_SEND_PROPOSE, needs Propose {
            /// A draft that this run wrote, or its id.
            draft = "draft": Template as Draft, Choice(Picks::Draft);
            /// Whether the run waits for it.
            #[v2] wait = "wait": FlagOn as Flag, AsWritten;
        }
        next: "The node to enter once the send is let through.";

        /// Gives the case back to the team, with nobody holding it.
        #[v2] CaseUnassign = "case.unassign", price BUTLER_V2_STEP_COST_MAX_CASE_UNASSIGN, needs Propose {}
        next: "The node to enter next.";
        /// Adds and removes the case's labels.
        #[v2] Label = "label", price BUTLER_V2_STEP_COST_MAX_LABEL, needs Propose {
            /// Labels, or lists of them. A null adds none.
            #[short] add = "add": Templates as Names, Choice(Picks::Label);
            /// Likewise.
            remove = "remove": Templates as Names, Choice(Picks::Label);
        }
        next: "The node to enter next.";

        /// Writes a note on the case, for staff.
        #[v2] CaseNote = "case.note", price BUTLER_V2_STEP_COST_MAX_CASE_NOTE, needs Propose {
            /// The note. An `@address` in it notifies nobody.
            #[short] text = "text": Template as Text, Content;
            /// The members to tell of it.
            notify = "notify": Templates as Names, Choice(Picks::Person);
        }
        next: "The node to enter next.";

        /// Adds a task to the case.
        #[v2] CaseTask = "case.task", price BUTLER_V2_STEP_COST_MAX_CASE_TASK, needs Propose {
            /// What is to be done. It is cut to a title's length.
            #[short] title = "title": Template as Text, Content;
            /// The member who is to do it.
            assignee = "assignee": OptionalTemplate as OptionalText, Choice(Picks::Person);
            /// How long from now it is due.
            due = "due": Span as Span, AsWritten;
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

        /// Hides the case until a time, or until a person writes. A time that has passed hides nothing.
        #[v2] Snooze = "case.snooze", price BUTLER_V2_STEP_COST_MAX_CASE_SNOOZE, needs Propose {
            /// How long, such as `3d`.
            #[short] span = "for": OptionalTemplate as OptionalText, Choice(Picks::Time);
            /// Or else a day, such as `2026-01-31`, or a time, such as `2026-01-31 09:00`.
            until = "until": OptionalTemplate as OptionalText, Choice(Picks::Time);
            /// The longest that it may be. With this, the span or the day may be a stranger's.
            at_most = "atMost": Span as Span, AsWritten;
            /// Count only working hours in `for`, or go on from `until` to when they next begin.
            working = "working": Flag as Flag, AsWritten;
        }
        next: "The node to enter next.";

        /// Sleeps until a time that an expression gives. A `wait` step with `until` or a `${…}` is this.
        #[v2] WaitUntil = "wait.until", price BUTLER_V2_STEP_COST_MAX_WAIT_UNTIL, needs Nothing {
            /// How long, such as `3d`.
            span = "for": OptionalTemplate as OptionalText, Choice(Picks::Time);
            /// Or else a day, such as `2026-01-31`, or a time, such as `2026-01-31 09:00`.
            #[short] until = "until": OptionalTemplate as OptionalText, Choice(Picks::Time);
            /// The longest that it may be. With this, the span or the day may be a stranger's.
            at_most = "atMost": Span as Span, AsWritten;
            /// Count only working hours in `for`, or go on from `until` to when they next begin.
            working = "working": Flag as Flag, AsWritten;
        }
        next: "The node to enter on waking.";

        /// Marks the new message as needing no answer, so a closed or answered case stays that way.
        #[v2] StayClosed = "case.stay_closed", price BUTLER_V2_STEP_COST_MAX_CASE_STAY_CLOSED, needs Propose {}
        next: "The node to enter next.";

        /// Sets the case aside as spam, and cancels its sends. No later Butler starts.
        #[v2] Quarantine = "quarantine", price BUTLER_V2_STEP_COST_MAX_QUARANTINE, needs Propose {
            /// Why, for staff.
            #[short] reason = "reason": Template as Text, Content;
        }
        next: "The node to enter next.";

        /// Hands the case to another mailbox, and ends the run. No later Butler starts.
        #[v2] Route = "route", price BUTLER_V2_STEP_COST_MAX_ROUTE, needs Propose {
            /// That mailbox's address, on which it needs `send.propose` too.
            #[short] to = "to": Reference as Mailbox, AsWritten;
        };

        /// Fills in a Template, and binds its `subject` and `body`.
        #[v2] TemplateRender = "template.render", price BUTLER_V2_STEP_COST_MAX_TEMPLATE_RENDER, needs Nothing {
            /// `NAME` for its live version, or `NAME@4`.
            template = "template": Reference as TemplateName, AsWritten;
            /// Its parameters.
            with = "with": NamedTemplates as NamedValues, Content;
        }
        binds Rendered: "The name, under `steps`.",
        next: "The node to enter next.";
        /// Proposes sending the event's message, with its files, to a Contact.
        #[v2] Forward = "mail.forward", price BUTLER_V2_STEP_COST_MAX_MAIL_FORWARD, needs Propose {
            /// The Contact's name, on which it needs `contact.use`.
            #[short] contact = "contact": Reference as Contact, AsWritten;
            /// What to say above the message.
            note = "note": OptionalTemplate as OptionalText, Content;
            /// Whether the run waits until it is let through.
            wait = "wait": Flag as Flag, AsWritten;
        }
        next: "The node to enter next.";
        /// Calls a Connector, and binds its answer.
        #[v2] ConnectorCall = "connector.call", price BUTLER_V2_STEP_COST_MAX_CONNECTOR_CALL, needs Nothing {
            /// The Connector's name, on which it needs `connector.use`.
            connector = "connector": Reference as Connector, AsWritten;
            /// One of its operations.
            operation = "operation": Reference as Operation, AsWritten;
            /// The parameters that pick a record or an account.
            target = "target": NamedTemplates as NamedValues, Choice(Picks::Target);
            /// The other parameters.
            input = "input": NamedTemplates as NamedValues, Content;
            /// The operation is done once for this value, such as an order's id, whichever runs ask for it.
            once = "once": OptionalTemplate as OptionalText, Choice(Picks::Target);
            /// Bind null and go on if the call fails.
            optional = "optional": Flag as Optional, AsWritten;
        }
        binds Answer, default "answer": "The name, under `steps`.",
        next: "The node to enter next.";
        /// Waits until a holder of `approval.decide` has approved some values, and binds them as trusted.
        #[v2] ApprovalRequest = "approval.request", price BUTLER_V2_STEP_COST_MAX_APPROVAL_REQUEST, needs Propose {
            /// What is asked.
            #[short] title = "title": Template as Text, Content;
            /// What the approver sees, and vouches for.
            values = "values": NamedTemplates as NamedValues, Content;
            /// The name of the Team that the approver must be in.
            team = "team": OptionalTemplate as OptionalText, Choice(Picks::Person);
            /// Bind null and go on if it is denied or expires.
            optional = "optional": Flag as Optional, AsWritten;
        }
        binds Approved, default "approved": "The name, under `steps`.",
        next: "The node to enter next.";
        /// Has a Sorter read the event's message, and binds its `guess` and its `choice`, which are trusted.
        #[v2] Sort = "sort", price BUTLER_V2_STEP_COST_MAX_SORT, needs Nothing {
            /// The Sorter's name, on which it needs `sorter.use`.
            #[short] sorter = "sorter": Reference as Sorter, AsWritten;
        }
        binds Sorted, default "sorted": "The name, under `steps`.",
        next: "The node to enter next.";
        /// Writes the reply that a Sorter chose, which counts as an answer. It is a part of `answer`.
        #[v2] SorterDraft = "sorter.draft", price BUTLER_V2_STEP_COST_MAX_SORTER_DRAFT, needs Propose {
            /// The Sorter's name, on which it needs `sorter.use`.
            sorter = "sorter": Reference as Sorter, AsWritten;
            /// One of its Templates. Unless it is the Sorter's `choice`, the reply is never unattended.
            template = "template": Template as Text, Choice(Picks::Record);
        }
        binds Draft: "The draft's name, under `steps`.",
        next: "The node to enter next.";
        /// Has a model pick one of your labels, and binds it as `label`, which is trusted.
        #[v2] Classify = "llm.classify", price BUTLER_V2_STEP_COST_MAX_LLM, needs Nothing {
            /// The Model's name, on which it needs `model.use`.
            model = "model": Reference as Model, AsWritten;
            /// What the model reads.
            input = "input": Template as Text, Content;
            /// Each name, with when it applies.
            labels = "labels": Descriptions as Descriptions, AsWritten;
            /// Or else such an object, or a list of names, as in `${org.topics}`. A step may call this `labels` too.
            labels_from = "labelsFrom": OptionalTemplate as OptionalValue, Choice(Picks::Label);
            /// More of what you want of it.
            instructions = "instructions": OptionalTemplate as OptionalText, Choice(Picks::Instructions);
            /// Bind null and go on if the call fails.
            optional = "optional": Flag as Optional, AsWritten;
        }
        binds Classified: "The name, under `steps`.",
        next: "The node to enter next.";
        /// Has a model fill in an object, and binds it.
        #[v2] Extract = "llm.extract", price BUTLER_V2_STEP_COST_MAX_LLM, needs Nothing {
            /// The Model's name, on which it needs `model.use`.
            model = "model": Reference as Model, AsWritten;
            /// What the model reads.
            input = "input": Template as Text, Content;
            /// The JSON Schema that it must fit, as for `validate`.
            schema = "schema": Schema as Schema, AsWritten;
            /// More of what you want of it.
            instructions = "instructions": OptionalTemplate as OptionalText, Choice(Picks::Instructions);
            /// Bind null and go on if the call fails.
            optional = "optional": Flag as Optional, AsWritten;
        }
        binds Extracted: "The name, under `steps`.",
        next: "The node to enter next.";
        /// Has a model sum the input up, and binds its `text`.
        #[v2] Summarize = "llm.summarize", price BUTLER_V2_STEP_COST_MAX_LLM, needs Nothing {
            /// The Model's name, on which it needs `model.use`.
            model = "model": Reference as Model, AsWritten;
            /// What the model reads.
            input = "input": Template as Text, Content;
            /// More of what you want of it.
            instructions = "instructions": OptionalTemplate as OptionalText, Choice(Picks::Instructions);
            /// Bind null and go on if the call fails.
            optional = "optional": Flag as Optional, AsWritten;
        }
        binds Written: "The name, under `steps`.",
        next: "The node to enter next.";
        /// Has a model write an answer to the input, and binds its `text`. It sends nothing.
        #[v2] Compose = "llm.draft", price BUTLER_V2_STEP_COST_MAX_LLM, needs Nothing {
            /// The Model's name, on which it needs `model.use`.
            model = "model": Reference as Model, AsWritten;
            /// What the model reads.
            input = "input": Template as Text, Content;
            /// What to say, and how.
            instructions = "instructions": Template as Text, Choice(Picks::Instructions);
            /// Bind null and go on if the call fails.
            optional = "optional": Flag as Optional, AsWritten;
        }
        binds Written: "The name, under `steps`.",
        next: "The node to enter next.";
        /// Has a model judge the input, and binds `passed` and `reason`.
        #[v2] Judge = "llm.evaluate", price BUTLER_V2_STEP_COST_MAX_LLM, needs Nothing {
            /// The Model's name, on which it needs `model.use`.
            model = "model": Reference as Model, AsWritten;
            /// What the model reads.
            input = "input": Template as Text, Content;
            /// What must hold of it.
            criteria = "criteria": Template as Text, Choice(Picks::Instructions);
            /// Bind null and go on if the call fails.
            optional = "optional": Flag as Optional, AsWritten;
        }
        binds Judged: "The name, under `steps`.",
        next: "The node to enter next.";
    }
}
