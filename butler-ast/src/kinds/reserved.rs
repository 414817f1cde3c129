//! Kinds that `mailda/v1` names and refuses.

/// A kind of node that is refused, whatever its fields.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Reserved {
    /// Its `type` in a document.
    pub name: &'static str,
    /// What it would need in order to run.
    pub missing: &'static str,
}

const fn reserved(name: &'static str, missing: &'static str) -> Reserved {
    Reserved { name, missing }
}

const MODELS: &str = "a way to choose a model, limit its spending and say what mail it may see";

/// Every reserved kind.
pub const RESERVED: &[Reserved] = &[
    reserved("llm.classify", MODELS),
    reserved("llm.extract", MODELS),
    reserved("llm.summarize", MODELS),
    reserved("llm.draft", MODELS),
    reserved("llm.evaluate", MODELS),
    reserved("label", "labels on messages"),
    reserved("route", "a way to move a conversation between mailboxes"),
    reserved("archive", "an archived state for mail"),
    reserved("quarantine", "a place to hold suspect mail and a way to release it"),
    reserved("case.upsert", "typed fields on cases"),
    reserved("case.task", "tasks on cases"),
    reserved("case.note", "notes on cases"),
    reserved("connector.call", "a catalogue of connectors, with their credentials and allowed hosts"),
    reserved("approval.request", "approvals of anything but a send"),
    reserved("template.render", "stored, versioned templates"),
];
