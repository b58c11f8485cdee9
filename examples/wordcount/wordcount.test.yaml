# Run with: stormtui test wordcount.yaml
cases:
  - name: a repeated word has a running count
    input:
      lines: [rain and wind, more rain]   # in place of the file
    expect:
      count:   # what it emits, in any order
        - [rain, 1]
        - [rain, 2]
        - [and, 1]
        - [wind, 1]
        - [more, 1]

  - name: white space alone has no words
    input:
      lines: ["", " \t "]
    expect:
      split: []
