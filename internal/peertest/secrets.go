package peertest

// Secret starts every secret in SecretTopology and SecretFlux, so that one search finds any leak.
const Secret = "PLANTED"

// SecretTopology has a secret of each form in each place that can hold one. Its
// program repeats some on stderr, and then dies.
const SecretTopology = `name: vault
conf:
  db.password: PLANTED-key
  db.url: "jdbc:mysql://db/app?user=ann&password=PLANTED-url"
  topology.worker.childopts: -Xmx1g -Djavax.net.ssl.keyStorePassword=PLANTED-option
  kafka.login: 'PlainLoginModule required username="ann" password="PLANTED-jaas";'
  sinks: [{url: "postgres://ann:PLANTED-nested@db/app"}]
hooks:
  - {kind: exec, with: {start: ["true", "--token=PLANTED-hook"]}}
spouts:
  - id: rows
    kind: generate
    conf: {own.url: "https://api/v1?access_token=PLANTED-own"}
    with: {rate: 20, fields: {password: [PLANTED-row], n: sequence}}
bolts:
  - id: load
    kind: shell
    with:
      command:
        - sh
        - -c
        - 'echo "cannot log in with $DB_PASSWORD, $1 or $3" >&2; exit 1'
        - sh
        - --password=PLANTED-joined
        - --password
        - PLANTED-apart
      env:
        DB_PASSWORD: PLANTED-env
    inputs: [rows]
  - id: sink
    inputs: [{from: rows, grouping: fields, fields: [password]}]
`

// SecretFlux has the secrets that only Java objects hold.
const SecretFlux = `name: vault
components:
  - id: pool
    className: org.example.Pool
    constructorArgs: ["jdbc:mysql://db/app?password=PLANTED-argument"]
    properties:
      - name: password
        value: PLANTED-property
    configMethods:
      - name: put
        args: [dataSource.password, PLANTED-put]
spouts:
  - id: rows
    className: org.example.Rows
    constructorArgs: [{ref: pool}]
    configMethods:
      - name: withPassword
        args:
          - PLANTED-method
`
