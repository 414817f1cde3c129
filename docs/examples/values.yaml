# yaml-language-server: $schema=../schemas/document.schema.json
# What the rules read under `org`. It can change without a new version of any of them.
apiVersion: mailda/v2
kind: Values
metadata: {name: team}
values:
  team: [ana@example.com, ben@example.com]
  lead: lead@example.com
  owners: {big.example: lead@example.com}
  topics: [delivery, returns, repairs]
