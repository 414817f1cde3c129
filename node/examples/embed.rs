//! Embeds a Node, delivers a message to it and reads the run: `cargo run --example embed`.

use mailda::{
    Error, Node,
    contract::request::{ButlerDraft, ButlerPublish, MailboxAdd, RunShow},
};

const BUTLER: &str = r#"
apiVersion: mailda/v1
kind: Butler
metadata: {name: urgent, owner: support}
capabilities: [{action: send.propose, resource: "mailbox:help@example.com"}]
trigger: {event: mail.received, mailbox: help@example.com}
entry: is_urgent
nodes:
  - {id: is_urgent, type: guard, when: event.subject icontains "urgent", then: assign}
  - {id: assign, type: case.assign, caseId: "${event.case_id}", assignee: ana@example.com}
"#;

fn main() -> Result<(), Error> {
    // `Node::init` and `Node::open` keep everything in a folder instead.
    let node = Node::in_memory("ana@example.com")?;
    let mut mailbox = MailboxAdd::new("help@example.com");
    mailbox.members.push("ana@example.com".into());
    node.call(mailbox)?;

    let mut publish = ButlerPublish::new(node.call(ButlerDraft::new(BUTLER))?.name);
    publish.grant = true;
    node.call(publish)?;

    for run in node.deliver("mira@example.org", "help@example.com", "Subject: Urgent: no key\n\nI am locked out.")?.runs
    {
        let detail = node.call(RunShow::new(run.id))?;
        for step in detail.steps {
            println!("{}: {}", step.node, step.outcome.unwrap_or_default());
        }
        println!("{}, having spent {} of {}", run.state, detail.cost_spent, detail.cost_predicted);
    }
    Ok(())
}
