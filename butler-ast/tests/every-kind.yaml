apiVersion: mailda/v1
kind: Butler
metadata: {name: every-kind, owner: tests}
capabilities:
  - {action: send.propose, resource: "mailbox:a@example.com"}
  - {action: mailbox.metadata.read, resource: "mailbox:a@example.com"}
trigger: {event: mail.received, mailbox: a@example.com}
entry: gate
nodes:
  - {id: gate, type: guard, when: event.is_new_case, then: pick, otherwise: halt}
  - {id: pick, type: switch, on: event.subject, cases: [{equals: a, next: each}], default: all}
  - {id: each, type: foreach, over: "${event.to}", as: one, maxItems: 2, body: keep, next: meet}
  - {id: all, type: map, over: "${event.cc}", as: one, maxItems: 3, body: keep, collectAs: kept, next: meet}
  - {id: keep, type: transform, as: kept, value: "${steps.one}", next: fits}
  - {id: fits, type: validate, value: "${steps.kept}", schema: {type: string, minLength: 1}, next: idle}
  - {id: idle, type: join}
  - {id: meet, type: join, next: nap}
  - {id: nap, type: wait, seconds: 60, next: look}
  - {id: look, type: lookup, entity: case, entityId: "${event.case_id}", as: found, next: give}
  - {id: give, type: case.assign, caseId: "${event.case_id}", assignee: "${butler.id}", next: write}
  - id: write
    type: draft
    mailboxId: ${event.mailbox_id}
    subject: Hello
    body: |
      Thank you!
    inReplyTo: ${event.message_id}
    as: reply
    next: offer
  - {id: offer, type: mail.send.propose, draft: "${steps.reply}", next: shut}
  - {id: shut, type: case.close, caseId: "${event.case_id}", next: halt}
  - {id: halt, type: stop, reason: done}
  - {id: spare, type: join}
