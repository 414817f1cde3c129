# yaml-language-server: $schema=../schemas/document.schema.json
# Gives a case to the team again when its customer writes after it was closed.
apiVersion: mailda/v2
kind: Butler
metadata: {name: came-back, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger:
  mailbox: help@example.com
  event: case.reopened
  when: event.actor == null

steps:
  - label: came-back
  - case.assign: ${org.team}
