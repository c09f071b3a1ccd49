{{- /* This chart is never installed. A validated render of it fails if one of these objects exists or cannot be read. */ -}}
{{- range .Values.objects }}
---
{{ toJson (dict "apiVersion" .apiVersion "kind" .kind "metadata" (pick . "name" "namespace")) }}
{{- end }}
