# yaml-language-server: $schema=../schemas/document.schema.json
# Marks mail from a key account, and tells its owner.
apiVersion: mailda/v2
kind: Butler
metadata: {name: vip, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger:
  mailbox: help@example.com
  event: mail.received
  priority: 40
  when: event.is_new_case and org.owners[domain(event.from)]

steps:
  - label: vip
  - case.note:
      text: "A key account has written: ${event.subject}"
      notify: ${org.owners[domain(event.from)]}
