# yaml-language-server: $schema=../schemas/document.schema.json
# Tells whoever writes in the evening, at the weekend or on a holiday when we are back.
apiVersion: mailda/v2
kind: Butler
metadata: {name: out-of-hours, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger:
  mailbox: help@example.com
  event: mail.received
  priority: 60
  when: event.is_new_case and not event.is_automated and not event.in_hours

steps:
  - reply: {template: closed}
