# yaml-language-server: $schema=../schemas/document.schema.json
apiVersion: mailda/v2
kind: Template
metadata: {name: opening-hours}
mailboxes: [help@example.com]
body: We are open Monday to Friday from 9 to 17:30.
