apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  settings.json: {{ toJson .Values.settings | quote }}
