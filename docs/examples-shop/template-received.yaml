# yaml-language-server: $schema=../schemas/document.schema.json
# The acknowledgement, in English unless the customer writes German.
apiVersion: mailda/v2
kind: Template
metadata: {name: received}
mailboxes: [help@example.com, orders@example.com]
body: Thank you for writing. Your case is number ${event.case.number}.
translations:
  de:
    body: Danke für Ihre Nachricht. Ihr Vorgang hat die Nummer ${event.case.number}.
