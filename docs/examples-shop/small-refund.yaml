# yaml-language-server: $schema=../schemas/document.schema.json
# Refunds the writer's own order, once. Up to 50 euros it asks nobody, and above that it asks a lead.
apiVersion: mailda/v2
kind: Butler
metadata: {name: small-refund, owner: "team:support"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: mailbox.content.read, resource: "mailbox:orders@example.com"}
  - {action: send.propose, resource: "mailbox:orders@example.com"}
  - {action: connector.use, resource: "connector:shop"}

trigger:
  mailbox: [help@example.com, orders@example.com]
  event: mail.received
  when: >-
    event.is_new_case and not event.is_automated and event.subject matches "#[0-9]+"
    and has_word(event.subject, org.refund_words)
  priority: 20

steps:
  - connector.call:
      connector: shop
      operation: order
      input: {number: "${capture(event.subject, '#([0-9]+)')}"}
      as: order
      optional: true
  - if: not (steps.order.id ?? false) or (steps.order.total_cents ?? 0) == 0
    then:
      - stop: The shop knows no such order of theirs.
  - if: steps.order.total_cents > org.small_refund_cents
    then:
      - approval.request:
          title: Refund this order?
          team: leads
          values: {order: "${steps.order.id}", cents: "${steps.order.total_cents}"}
  # If any run has refunded this order, the call is not made, and binds null.
  - connector.call:
      connector: shop
      operation: refund
      target: {order: "${steps.order.id}", cents: "${steps.order.total_cents}"}
      once: ${steps.order.id}
      as: refund
      optional: true
  - if: steps.refund == null
    then:
      - case.note: The order was not refunded now. It may have been before.
    else:
      - reply: {body: We have refunded your order., answers: true}
