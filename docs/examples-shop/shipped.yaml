# yaml-language-server: $schema=../schemas/document.schema.json
# Tells a customer who has an open case about an order that it has shipped.
apiVersion: mailda/v2
kind: Butler
metadata: {name: shipped, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: mailbox.content.read, resource: "mailbox:orders@example.com"}
  - {action: send.propose, resource: "mailbox:orders@example.com"}
  - {action: connector.use, resource: "connector:shop"}

trigger:
  mailbox: [help@example.com, orders@example.com]
  event: hook
  connector: shop
  hook: shipped
  # Anyone can write about any order's number, so see that the order is theirs.
  when: event.is_about_requester and event.case.state != "closed" and not event.is_automated

steps:
  - reply:
      template: shipped
      with: {carrier: "${event.payload.carrier ?? 'the post'}"}
