# yaml-language-server: $schema=../schemas/document.schema.json
# Whatever anyone writes, no refund is over 50 euros unless a person has agreed, and each is made once for its order.
apiVersion: mailda/v2
kind: Promise
metadata: {name: refunds-are-small-or-approved}
mailbox: [help@example.com, orders@example.com]
never: >-
  any(outcome.calls, it.to == "shop.refund" and (it.once == null or (not it.approved and it.with.cents > 5000)))
