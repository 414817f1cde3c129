# yaml-language-server: $schema=../schemas/document.schema.json
# Labels each new case by its topic. When the model is down, a person sorts it.
apiVersion: mailda/v2
kind: Butler
metadata: {name: triage, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: model.use, resource: "model:small"}

trigger:
  mailbox: help@example.com
  event: mail.received
  when: event.is_new_case and not event.is_automated

steps:
  - llm.classify:
      model: small
      input: |
        ${event.subject}
        ${truncate(event.new_text, 3000)}
      labels:
        order: Asks where an order or a parcel is.
        billing: About an invoice, a payment or a refund.
        repair: Something is broken or damaged.
        other: Anything else.
      as: topic
      optional: true
  - label: ${steps.topic.label ?? 'unsorted'}
