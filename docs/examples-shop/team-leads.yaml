# yaml-language-server: $schema=../schemas/document.schema.json
# Who approves.
apiVersion: mailda/v2
kind: Team
metadata: {name: leads}
members: [lead@example.com]
