# yaml-language-server: $schema=../schemas/document.schema.json
# Refunds an order once a lead has seen its number beside the message. A member starts it from the case.
apiVersion: mailda/v2
kind: Butler
metadata: {name: refund, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: connector.use, resource: "connector:shop"}

trigger:
  mailbox: help@example.com
  event: manual

steps:
  - approval.request:
      title: ${event.actor} asks to refund this order.
      values:
        number: ${capture(event.new_text, '#([0-9]+)') ?? 'none found'}
      as: agreed
  - connector.call:
      connector: shop
      operation: refund
      target: {number: "${steps.agreed.number}"}
      input: {reason: "Case ${event.case.number}"}
  - reply: We have refunded order ${steps.agreed.number}.
