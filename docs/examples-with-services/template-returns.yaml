# yaml-language-server: $schema=../schemas/document.schema.json
apiVersion: mailda/v2
kind: Template
metadata: {name: returns}
mailboxes: [help@example.com]
body: You can return anything within 30 days. Write case number ${event.case.number} on the parcel.
