# yaml-language-server: $schema=../schemas/document.schema.json
# A model on this machine, as llama.cpp serves one.
apiVersion: mailda/v2
kind: Model
metadata: {name: small}
mailboxes: [help@example.com]
url: http://127.0.0.1:8080/v1
model: small
max_output_tokens: 300
