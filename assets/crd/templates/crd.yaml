{{- $json := .Files.Get "crd.json" -}}
{{- with lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" .Values.name -}}
  {{- include "safe-helm.guard-crd" (dict "root" $ "settings" $.Values "live" . "crd" (fromJson $json)) -}}
{{- end }}
{{ $json }}
