# yaml-language-server: $schema=../schemas/document.schema.json
# Nobody is told of someone else's parcel.
apiVersion: mailda/v2
kind: Promise
metadata: {name: parcels-are-private}
mailbox: [help@example.com, orders@example.com]
event: hook
when: not event.is_about_requester
never: length(outcome.replies) > 0
