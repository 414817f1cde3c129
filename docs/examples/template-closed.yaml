# yaml-language-server: $schema=../schemas/document.schema.json
# The wording of the reply outside working hours.
apiVersion: mailda/v2
kind: Template
metadata: {name: closed}
mailboxes: [help@example.com]
body: |
  Thank you for writing. We are closed now, and are back at ${event.next_open}.
  Your case is number ${event.case.number}.
