# yaml-language-server: $schema=../schemas/document.schema.json
# Warns the holder, or else the lead, half a working hour before a target is missed.
apiVersion: mailda/v2
kind: Butler
metadata: {name: due-soon, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger:
  mailbox: help@example.com
  event: case.due
  before: 30m

steps:
  - label: due-soon
  - case.note:
      text: "The target ${event.target} is missed in half an hour."
      notify: ${event.case.assignee ?? org.lead}
