# yaml-language-server: $schema=../schemas/document.schema.json
# A chat's incoming webhook, whose URL is itself the secret.
apiVersion: mailda/v2
kind: Connector
metadata: {name: chat}
mailboxes: [help@example.com]
url: {secret: chat-webhook}
operations:
  post:
    method: POST
    input: [text]
    fixed: {username: Mailda}
