{{/* At synth: prints each CRD as one comment, and nothing else. */}}
{{- define "safe-helm.on-crd" -}}
# safe-helm-crd {{ toJson .crd | b64enc }}
{{- end -}}

{{- define "safe-helm.on-other" -}}{{- end -}}
