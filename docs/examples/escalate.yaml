# yaml-language-server: $schema=../schemas/butler.schema.json
# Gives a case to the lead when a customer has waited four hours for a person's answer.
apiVersion: mailda/v1
kind: Butler
metadata: {name: escalate, owner: "team:support"}
capabilities:
  - {action: send.propose, resource: "mailbox:help@example.com"}
  - {action: mailbox.metadata.read, resource: mailbox:help@example.com}
trigger: {event: mail.received, mailbox: help@example.com}
entry: from_a_person
nodes:
  - {id: from_a_person, type: guard, when: not event.is_automated, then: four_hours}
  - {id: four_hours, type: wait, seconds: 14400, next: look}

  # Having looked is also what lets this run take the case from whoever holds it.
  - {id: look, type: lookup, entity: case, entityId: "${event.case_id}", as: case, next: overdue}

  # It counts from the oldest unanswered message, so a customer who keeps asking does not put it off.
  - id: overdue
    type: guard
    when: steps.case.state != "closed" and (steps.case.seconds_unanswered ?? 0) >= 14400
    then: escalate

  - {id: escalate, type: case.assign, caseId: "${event.case_id}", assignee: "${org.lead}"}
