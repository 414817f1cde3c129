# yaml-language-server: $schema=../schemas/document.schema.json
# A hook's payload reaches a template as its parameters.
apiVersion: mailda/v2
kind: Template
metadata: {name: shipped}
mailboxes: [help@example.com, orders@example.com]
params: [carrier]
body: Your order has shipped with ${params.carrier}.
translations:
  de:
    body: Ihre Bestellung ist mit ${params.carrier} unterwegs.
