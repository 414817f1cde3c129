# yaml-language-server: $schema=../schemas/document.schema.json
# Where questions about money go.
apiVersion: mailda/v2
kind: Mailbox
metadata: {name: billing@example.com}
members: [ben@example.com, lead@example.com]
