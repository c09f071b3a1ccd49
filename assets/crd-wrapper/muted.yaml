{{- if ne .Template.Name (print .Template.BasePath WRAPPER) -}}
  {{- include (print .Template.BasePath ORIGINAL) . -}}
{{- end -}}
