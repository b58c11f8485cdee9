# Totals orders by shop.
name: "orders"

includes:
  - resource: true
    file: "/defaults.yaml"
  - file: "audit.yaml"

config:
  topology.workers: ${workers}  # per site
  topology.debug: off
  db.password: "${db.login}"
  shops: ${shops}

components:
  - id: "byShop"
    className: "org.apache.storm.tuple.Fields"
    constructorArgs:
      - ["word"]
  - id: "hour"
    className: "java.time.Duration"
    factory: "ofHours"
    factoryArgs: [${hours}]

spouts:
  - id: "orders"
    className: "org.apache.storm.testing.TestWordSpout"
    constructorArgs: [true]
    parallelism: ${readers}

bolts:
  # The script is in the jar.
  - id: "price"
    className: "org.apache.storm.flux.wrappers.bolts.FluxShellBolt"
    constructorArgs:
      - ["python3", "price.py", "${shops[1]}"]
    configMethods:
      - name: "addComponentConfig"
        args: ["price.token", "${api.token}"]
      - name: "setDefaultStream"
        args: [["word", "cents"]]
      - name: "setNamedStream"
        args: ["odd", ["why"]]
    parallelism: 2 # was 4

  - id: "total"
    className: "org.apache.storm.testing.TestWordCounter"
    numTasks: 4

streams:
  - name: "orders -> price"
    from: "orders"
    to: "price"
    grouping:
      type: CUSTOM
      customClass:
        className: "org.apache.storm.grouping.PartialKeyGrouping"
        constructorArgs:
          - ref: "byShop"

  - from: "price"
    to: "total"
    grouping:
      type: FIELDS
      args: ["word"]

  - from: "__system"
    to: "total"
    grouping:
      type: ALL
      streamId: "__tick"

workerHooks:
  - id: "base"
    className: "org.apache.storm.hooks.BaseWorkerHook"
