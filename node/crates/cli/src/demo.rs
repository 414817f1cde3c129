//! `mailda demo`: a Node in a temporary folder, with a few days' work played into it.

use crate::invocation::{Exit, Invocation};
use axum::{Router, http::HeaderMap, routing::get};
use base64::{Engine, engine::general_purpose::STANDARD};
use contract::{
    Command, SourceFile, Upload,
    names::CONSOLE_URL,
    request::{Apply, ConfigSet, SendList, SorterTeach, TokenCreate},
};
use mailda_base::{
    clock::ManualClock,
    error::{Error, Result, no_such},
};
use mailda_commands::Node;
use mailda_net::transport::{Handover, Outgoing, Transport};
use mailda_server::{serve, serve::Listeners};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::{Duration, SystemTime},
};

const DOCUMENTS: &str = include_str!("../text/demo/documents.yaml");
const DAYS: &str = include_str!("../text/demo/days.yaml");
/// Model-labelled.
const EXAMPLES: &str = include_str!("../text/demo/examples.csv");
const VISITOR: &str = "you@example.com";

/// A message that arrives, or a command that somebody gives on the case of the last one.
#[derive(Deserialize)]
struct SampleEvent {
    hours_ago: Option<f64>,
    from: Option<String>,
    to: Option<String>,
    mail: Option<String>,
    by: Option<String>,
    /// The score and the comment with which the customer rates that case.
    rated: Option<(u8, String)>,
    #[serde(default)]
    then: Vec<(String, Value)>,
}

/// Takes all mail and drops it. It refuses one domain, so that there is a failure to look at.
struct DiscardingTransport;

impl Transport for DiscardingTransport {
    fn send(&self, mail: &Outgoing) -> Vec<Handover> {
        let answer = |to: &String| {
            if to.ends_with(".invalid") { Handover::Rejected("550 No such domain".into()) } else { Handover::Accepted }
        };
        mail.recipients.iter().map(answer).collect()
    }
}

pub(crate) fn run(invocation: &Invocation, http: Option<SocketAddr>) -> Result<Exit> {
    let folder = tempfile::TempDir::with_prefix("mailda-demo-")
        .map_err(|error| Error::failed("making a temporary folder", error))?;
    fill_with_samples(Node::init(&folder, VISITOR)?)?;
    let node = Node::open(&folder)?.with_transport(Arc::new(DiscardingTransport));
    let token = node.call(TokenCreate::new(VISITOR))?.token;
    let is_json = invocation.json;
    let session = node.sign_in_by_token(&token)?;
    let settings = node.try_clone()?;
    let more_routes = Box::new(move |address| {
        if let Err(error) = ask_for_ratings(&settings, address) {
            tracing::warn!(%error, "replies will not ask for a rating");
        }
        let path = format!("/demo/{}", hex::encode(rand::random::<[u8; 16]>()));
        let url = format!("http://{address}{path}");
        let words = format!("Open {url}\nIt sends no mail, and Ctrl+C throws it away.\n");
        crate::terminal::print(&if is_json { format!("{}\n", json!({"url": url, "token": token})) } else { words });
        Router::new().route(
            &path,
            get(move |headers: HeaderMap| async move { mailda_console::with_session(&headers, &session, "/") }),
        )
    });
    let http = Some(http.unwrap_or((Ipv4Addr::LOCALHOST, 0).into()));
    serve::serve(node, Listeners { lmtp: None, smtp: None, http, more_routes }).map(|()| Exit::Success)
}

/// The links to rating pages need the port, which is known only once the server listens.
fn ask_for_ratings(node: &Node, address: SocketAddr) -> Result {
    node.call(ConfigSet::new(CONSOLE_URL, format!("http://{address}")))?;
    let mailbox = DOCUMENTS.split("---\n").next().unwrap_or_default();
    let file = SourceFile::new("demo.yaml", format!("{mailbox}ask_for_rating: How did we do?\n"));
    node.call(Apply::new(vec![file])).map(drop)
}

fn fill_with_samples(node: Node) -> Result {
    let scenes: Vec<SampleEvent> = serde_json::from_value(butler_ast::read_value(DAYS, butler_ast::Format::Yaml)?)?;
    let now = SystemTime::now();
    let mut case = Value::Null;
    let time_of = |event: &SampleEvent| event.hours_ago.map(|hours| now - Duration::from_hours(1).mul_f64(hours));
    let clock = Arc::new(ManualClock::new(scenes.first().and_then(time_of).unwrap_or(now)));
    let node = node.with_clock(clock.clone()).with_transport(Arc::new(DiscardingTransport));
    let mut apply = Apply::new(Vec::from_iter(DOCUMENTS.split("---\n").map(|text| SourceFile::new("demo.yaml", text))));
    apply.grant = true;
    node.call(apply)?;
    node.call(SorterTeach::new("faq", vec![Upload::new("examples.csv", STANDARD.encode(EXAMPLES))]))?;
    for event in &scenes {
        time_of(event).into_iter().for_each(|time| clock.set(time.into()));
        if let Some((from, mail)) = event.from.as_ref().zip(event.mail.as_ref()) {
            case = json!(node.deliver(from, event.to.as_deref().unwrap_or("help@example.com"), mail.as_str())?.case_id);
            node.work()?;
        }
        if let Some((score, comment)) = &event.rated {
            let case = serde_json::from_value(case.clone())?;
            node.rate_case(case, *score, comment)?;
        }
        for (name, request) in &event.then {
            let newest_send = json!(node.call(SendList::new())?.items.first().map(|send| send.id));
            let request = request
                .to_string()
                .replace("\"CASE\"", &case.to_string())
                .replace("\"SEND\"", &newest_send.to_string());
            let command = Command::named(name).ok_or_else(|| no_such("command", name))?;
            node.acting_as(event.by.as_deref()).call_json(command, serde_json::from_str(&request)?)?;
        }
        node.work()?;
    }
    Ok(())
}
