{{- if not (and (kindIs "map" .) (eq (toString (.Template).Name) (print BASE WRAPPER))) -}}
  {{- include (print BASE ORIGINAL) . -}}
{{- end -}}
