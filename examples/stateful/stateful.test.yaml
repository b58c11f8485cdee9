cases:
  - name: the last counts come out at the end
    input:
      votes: [Gale, Zephyr, Gale]
    expect:
      print:
        - [Gale, 2]
        - [Zephyr, 1]
