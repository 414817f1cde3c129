# yaml-language-server: $schema=../schemas/document.schema.json
# Notes a new case's order, shares it among a team, and acknowledges it in the customer's language.
apiVersion: mailda/v2
kind: Butler
metadata: {name: received, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: mailbox.content.read, resource: "mailbox:orders@example.com"}
  - {action: send.propose, resource: "mailbox:orders@example.com"}

trigger:
  mailbox: [help@example.com, orders@example.com]
  event: mail.received
  when: event.is_new_case and not event.is_automated

steps:
  - case.upsert:
      fields: {order: "${capture(event.subject, '#([0-9]{1,12})') ?? ''}"}
  - case.assign: {assignee: "team:support", by: turn}
  - if: not event.case.butler_replied
    then:
      - reply: {template: received}
