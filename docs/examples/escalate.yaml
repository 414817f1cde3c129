# yaml-language-server: $schema=../schemas/document.schema.json
# Gives a case to the lead when a customer has waited four working hours for a person's answer.
apiVersion: mailda/v2
kind: Butler
metadata: {name: escalate, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger:
  mailbox: help@example.com
  event: case.idle
  waitingOn: us
  for: 4h
  working: true

steps:
  - label: overdue
  - case.assign: ${org.lead}
