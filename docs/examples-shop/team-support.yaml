# yaml-language-server: $schema=../schemas/document.schema.json
# Who works the cases.
apiVersion: mailda/v2
kind: Team
metadata: {name: support}
members: [ana@example.com, ben@example.com]
