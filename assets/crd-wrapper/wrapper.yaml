{{- $text := include (print .Template.BasePath ORIGINAL) . -}}
{{- /* Another template may include this one for its text, and must get it unchanged. */ -}}
{{- if eq .Template.Name (print .Template.BasePath WRAPPER) -}}
  {{- include "safe-helm.each-crd" (dict "root" . "text" $text "handlers" HANDLERS) -}}
{{- else -}}
  {{- $text -}}
{{- end -}}
