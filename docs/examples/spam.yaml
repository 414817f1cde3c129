# yaml-language-server: $schema=../schemas/document.schema.json
# Sets spam aside before any other rule sees it.
apiVersion: mailda/v2
kind: Butler
metadata: {name: spam, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}

trigger:
  mailbox: help@example.com
  event: mail.received
  priority: 10
  when: event.is_new_case and (event.is_spam or event.subject matches "(?i)lottery|casino")

steps:
  - quarantine: It looks like spam.
