# The worked example as steps. The benchmark of delivery runs both.
apiVersion: mailda/v2
kind: Butler
metadata: {name: sales-enquiries, owner: "team:sales"}
capabilities:
  - {action: mailbox.content.read, resource: "mailbox:enquiries@example.com"}
  - {action: send.propose, resource: "mailbox:enquiries@example.com"}

trigger:
  mailbox: enquiries@example.com
  event: mail.received
  when: not event.is_automated

steps:
  - case.assign:
      assignee: ${org.rota.on_call}
  - reply: Thanks for your enquiry. Somebody will reply shortly.
