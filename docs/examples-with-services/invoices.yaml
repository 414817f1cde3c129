# yaml-language-server: $schema=../schemas/document.schema.json
# Forwards invoices to accounts, and files them.
apiVersion: mailda/v2
kind: Butler
metadata: {name: invoices, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: contact.use, resource: "contact:accounts"}

trigger:
  mailbox: help@example.com
  event: mail.received
  when: event.is_new_case and event.automated_reason not in ["bounce", "self"]

steps:
  - if: any(event.attachments, it.filename matches "(?i)invoice.*\.pdf$")
    then:
      - mail.forward: {contact: accounts, note: "From case ${event.case.number}."}
      - archive
