# yaml-language-server: $schema=../schemas/document.schema.json
# This desk breaks its promise, to show what `mailda prove` says.
apiVersion: mailda/v2
kind: Promise
metadata: {name: legal-goes-to-a-person}
mailbox: help@example.com
when: event.subject matches "(?i)lawyer|lawsuit" or event.text matches "(?i)lawyer|lawsuit"
never: any(outcome.replies, it.unattended)
