metrics:
  enabled: false
annotations: {}
maxUploadBytes: 1024
