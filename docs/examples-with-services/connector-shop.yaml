# yaml-language-server: $schema=../schemas/document.schema.json
# The shop's API. Its token is stored with `mailda secret set shop-token`.
apiVersion: mailda/v2
kind: Connector
metadata: {name: shop}
mailboxes: [help@example.com]
url: https://shop.example.com/api
auth: {bearer: shop-token}
operations:
  # The shop answers only if the order is that address's, so the number may come from the mail.
  order:
    method: GET
    path: /orders/{number}
    input: [number]
    correspondent: email
  # Here the number picks what is paid out, so no stranger may give it.
  refund:
    method: POST
    path: /orders/{number}/refunds
    target: [number]
    input: [reason]
