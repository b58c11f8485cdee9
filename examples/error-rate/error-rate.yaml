# The share of requests that failed, per URL and minute, from an nginx access log.
# The log is made up; /checkout has a bad two minutes in it. To watch a real one:
#   with: {path: /var/log/nginx/access.log, follow: true}
name: error-rate

spouts:
  - id: log
    kind: file
    with: {path: access.log}

bolts:
  - id: parse
    kind: parse
    # A line that does not fit is counted and shown, and never replayed.
    with: {preset: combined, fields: [time, path, status]}
    inputs:
      - {from: log}

  - id: mark
    kind: map
    with:
      fields: {time: time, url: path, error: "status >= 500 ? 1 : 0"}
    inputs:
      - {from: parse}

  - id: minute
    kind: window
    parallelism: 2
    with:
      # Event time: minutes are those in the log, however fast it is read.
      time: time
      length: 1m
      # nginx logs a request when it ends, so lines are a little out of order.
      # A minute stays open until the log is this far past it.
      lag: 10s
      by: [url]
      aggregates: {requests: count, errors: sum(error), error_rate: mean(error)}
    inputs:
      - {from: mark, grouping: fields, fields: [url]}

  - id: report
    kind: write
    with: {path: "-", format: csv}
    inputs:
      - {from: minute}
