# yaml-language-server: $schema=../schemas/document.schema.json
# The shop's API, and what it tells the desk. Store both secrets with `mailda secret set`.
apiVersion: mailda/v2
kind: Connector
metadata: {name: shop}
mailboxes: [help@example.com, orders@example.com]
url: https://shop.example.com/api
auth: {bearer: shop-token}
operations:
  # The shop answers only if the order is that address's, so these fields of its answer are no stranger's choice.
  order:
    method: GET
    path: /orders/{number}
    input: [number]
    correspondent: email
    trusted: [id, total_cents]
  refund:
    method: POST
    path: /refunds
    target: [order, cents]
hooks:
  shipped:
    secret: shop-hook
    find: {field: order, by: order.number}
    correspondent: order.email
