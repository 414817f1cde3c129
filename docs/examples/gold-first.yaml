# yaml-language-server: $schema=../schemas/document.schema.json
# Gives a gold customer's new case to whoever looks after their company, or else to the lead.
apiVersion: mailda/v2
kind: Butler
metadata: {name: gold-first, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger:
  mailbox: help@example.com
  event: mail.received
  # After the rule that shares cases out, so that this one has the last word.
  priority: 110
  when: event.is_new_case and not event.is_automated and event.customer.tier == "gold"

steps:
  - label: gold
  - case.assign: ${event.customer.owner ?? org.lead}
