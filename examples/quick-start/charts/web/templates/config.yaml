apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  annotations: {{ toJson .Values.annotations }}
data:
  greeting: Hello
  metrics: {{ ternary "on" "off" .Values.metrics.enabled | quote }}
  maxUploadBytes: {{ quote .Values.maxUploadBytes }}
