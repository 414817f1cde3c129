# yaml-language-server: $schema=../schemas/document.schema.json
# Learns which of two saved replies a new case needs.
apiVersion: mailda/v2
kind: Sorter
metadata: {name: faq}
mailboxes: [help@example.com]
templates: [returns, opening-hours]
wrong_at_most_percent: 2
