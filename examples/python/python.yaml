# A bolt in another language. It talks JSON on its standard input and output, as it
# would to Apache Storm; libraries such as pystorm work here unchanged too.
name: python
resources: multilang   # shipped with the topology; the command runs in it

spouts:
  - id: words
    kind: file
    with: {path: words.txt}
    outputs: {default: [word]}   # a new name for the field "line"

bolts:
  - id: letters
    kind: shell
    parallelism: 2   # a process for each task
    with: {command: [python3, anagrams.py]}
    outputs: {default: [letters, word]}   # a shell component must say what it emits
    inputs:
      - {from: words}

  - id: anagrams
    kind: count
    with: {by: [letters], emit: final}
    inputs:
      - {from: letters, grouping: fields, fields: [letters]}

  - id: print
    kind: write
    with: {path: "-", format: csv}
    inputs:
      - {from: anagrams}
