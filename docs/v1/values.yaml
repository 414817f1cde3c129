# What the Butler reads under `org`. `mailda org set team …` sets the same value.
apiVersion: mailda/v2
kind: Values
metadata: {name: team}
values:
  team: [ana@example.com, ben@example.com]
