settings:
  workers: 1
  debug: true
  greeting: Hello
  region: eu
  proxy: http://proxy.example.com
