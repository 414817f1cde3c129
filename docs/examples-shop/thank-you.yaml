# yaml-language-server: $schema=../schemas/document.schema.json
# Keeps a bare "Thanks! Kim" from bringing a case back.
apiVersion: mailda/v2
kind: Butler
metadata: {name: thank-you, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: mailbox.content.read, resource: "mailbox:orders@example.com"}
  - {action: send.propose, resource: "mailbox:orders@example.com"}

trigger:
  mailbox: [help@example.com, orders@example.com]
  event: mail.received
  when: event.is_thanks and not event.is_new_case
  priority: 10

steps:
  - case.stay_closed
