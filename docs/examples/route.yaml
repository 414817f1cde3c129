# yaml-language-server: $schema=../schemas/document.schema.json
# Hands questions about money to billing, by the subject or by an attached invoice.
apiVersion: mailda/v2
kind: Butler
metadata: {name: route, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:billing@example.com"}

trigger:
  mailbox: help@example.com
  event: mail.received
  priority: 30
  when: event.is_new_case

steps:
  - if: >-
      event.subject matches "(?i)\b(invoice|refund|payment)s?\b"
      or any(event.attachments, it.content_type == "application/pdf" and it.filename icontains "invoice")
    then:
      - route: billing@example.com
