version: 1
theme: dark
owner: ann
clusters:
  class: {url: 'zk://127.0.0.1/fixture', session_timeout: 10s}
