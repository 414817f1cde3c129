# yaml-language-server: $schema=../schemas/document.schema.json
# Marks a customer's third case in a month, since something may be going wrong for them.
apiVersion: mailda/v2
kind: Butler
metadata: {name: third-case, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger:
  mailbox: help@example.com
  event: mail.received
  when: event.is_new_case and not event.is_automated and event.customer.cases_in_30_days >= 3

steps:
  - label: regular
  - case.note: "This customer has had ${event.customer.cases_in_30_days} cases in 30 days."
