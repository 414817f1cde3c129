# yaml-language-server: $schema=../schemas/document.schema.json
# Tells the team's chat when a case is labelled as urgent. It sends nothing that the mail says, since a chat reads links and mentions in text.
apiVersion: mailda/v2
kind: Butler
metadata: {name: tell-chat, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: connector.use, resource: "connector:chat"}

trigger:
  mailbox: help@example.com
  event: case.labeled
  when: event.label == "urgent"

steps:
  - connector.call:
      connector: chat
      operation: post
      input:
        text: Case ${event.case.number} is urgent. ${event.case.url}
      optional: true
