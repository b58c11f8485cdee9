# A chart: the three most played songs of the last half hour, every ten minutes.
name: top-songs

spouts:
  - id: plays
    kind: file
    with: {path: plays.csv}   # the header names the fields: time, listener, song

bolts:
  - id: chart
    kind: window
    with:
      time: time
      length: 30m
      slide: 10m   # shorter than the length, so each play counts in three windows
      aggregates:
        plays: count
        top: top(song, 3)
    inputs:
      # A ranking needs every play in one place, so all go to one task.
      - {from: plays, grouping: global}

  - id: print
    kind: write
    with: {path: "-"}
    inputs:
      - {from: chart}
