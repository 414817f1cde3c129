# `mailda test` runs each of these in a fresh Node in memory, where replies are released at once.
members: [ana@example.com]  # who works the mailbox
org: {}                     # the values that the Butler reads under `org`
time_zone: UTC

# An entry of a timeline may have, and they happen in this order:
#   after: 4h       time passes, and waits end
#   mail: {…}       from, subject, body, headers, attachments, envelope_from and reply; or file
#   assigned_to, labeled, fields, run, answered_by, bounces, closed_by, reopened_by, routed_to: on the last mail's case
#   expect: {…}     runs, state, reason, path, replies, case, assignee, labels, notes, tasks, fields, folder, mailbox
tests:
  - name: a first message is answered
    at: 2026-03-02T09:30
    timeline:
      - mail: {file: "NAME.eml"}
        expect:
          state: finished
          replies:
            - to: mira@example.org
              subject: "Re: Do you deliver on Saturdays?"
              body: |  # or `body_contains`, for a part of it
                Hello Mira Lind,

                Thank you for writing. We answer within one working day.

  - name: a follow-up is not answered again
    timeline:
      - mail: {from: mira@example.org, subject: A question}
      - after: 1h
        mail: {reply: true, body: One more thing.}
        expect: {replies: []}

  - name: an absence notice is not answered
    timeline:
      - mail: {subject: Away, headers: {Auto-Submitted: auto-replied}}
        expect: {replies: []}

  - name: an urgent message is labelled
    timeline:
      - mail: {subject: URGENT - the shelf fell}
        expect: {labels: [urgent]}
