# yaml-language-server: $schema=../schemas/document.schema.json
# Lets these Butlers' replies leave without a person.
apiVersion: mailda/v2
kind: Policy
metadata: {name: unattended}
when: {actor: [received, shipped, small-refund]}
outcome: unattended
