# yaml-language-server: $schema=../schemas/document.schema.json
# What the rules read under `org`.
apiVersion: mailda/v2
kind: Values
metadata: {name: shop}
values:
  small_refund_cents: 5000
  refund_words: [refund, money back, erstatten, Erstattung, Geld zurück]
