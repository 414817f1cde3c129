# yaml-language-server: $schema=../schemas/document.schema.json
# Answers "where is my order?" from the shop, and only about the writer's own orders.
apiVersion: mailda/v2
kind: Butler
metadata: {name: order-status, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: connector.use, resource: "connector:shop"}

trigger:
  mailbox: help@example.com
  event: mail.received
  when: event.is_new_case and not event.is_automated and event.subject matches "(?i)where.*#[0-9]+"

steps:
  - connector.call:
      connector: shop
      operation: order
      input:
        number: ${capture(event.subject, '#([0-9]+)')}
      as: order
  # A 404 binds null.
  - if: steps.order
    then:
      - reply: Your order is ${steps.order.status}.
    else:
      - label: order-not-found
