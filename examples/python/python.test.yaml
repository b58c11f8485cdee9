cases:
  - name: anagrams share their letters, whatever the case
    input:
      words: [Bolt, blot, tuple]
    expect:
      print:
        - [blot, 2]
        - [elptu, 1]
