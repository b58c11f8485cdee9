cases:
  - name: a play counts in three windows, and a tie goes by title
    input:
      plays:
        - {time: "2025-03-14T18:01:00Z", song: Tin Roof}
        - {time: "2025-03-14T18:12:00Z", song: Low Tide}
    expect:
      chart:
        - {window_end: "2025-03-14T18:10:00Z", top: [{song: Tin Roof, count: 1}]}
        - {window_end: "2025-03-14T18:20:00Z", top: [{song: Low Tide, count: 1}, {song: Tin Roof, count: 1}]}
        - {window_end: "2025-03-14T18:30:00Z", top: [{song: Low Tide, count: 1}, {song: Tin Roof, count: 1}]}
        - {window_end: "2025-03-14T18:40:00Z", top: [{song: Low Tide, count: 1}]}
