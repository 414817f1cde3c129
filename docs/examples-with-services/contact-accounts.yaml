# yaml-language-server: $schema=../schemas/document.schema.json
# Where invoices go.
apiVersion: mailda/v2
kind: Contact
metadata: {name: accounts}
mailboxes: [help@example.com]
address: accounts@example.net
