# yaml-language-server: $schema=../schemas/document.schema.json
# Gives a legal threat to the lead, and keeps later rules off it. Its priority should be the lowest.
apiVersion: mailda/v2
kind: Butler
metadata: {name: legal, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger:
  mailbox: help@example.com
  event: mail.received
  priority: 15
  when: >-
    event.case.state != "closed"
    and (event.subject matches "(?i)lawyer|lawsuit" or event.text matches "(?i)lawyer|lawsuit")

steps:
  - case.assign: lead@example.com
  - stop: {reason: a person must answer, handled: true}
