name: "not-this-one"
bolts:
  - id: "audit"
    className: "org.apache.storm.flux.wrappers.bolts.LogInfoBolt"
streams:
  - from: "price"
    to: "audit"
    grouping:
      type: CUSTOM
      streamId: "odd"
      customClass:
        className: "org.apache.storm.testing.NGrouping"
        constructorArgs: [1]
