{{- $json := .Files.Get "crd.json" -}}
{{- $crd := fromJson $json -}}
{{- $live := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" .Values.name -}}
{{- include "safe-helm.check-names" (dict "root" . "crd" $crd "live" $live "siblings" (.Files.Get "siblings.json" | default "{}" | fromJson)) -}}
{{- if $live -}}
  {{- include "safe-helm.guard-crd" (dict "root" . "settings" .Values "live" $live "crd" $crd) -}}
  {{- include "safe-helm.keep-serving" (dict "storage" .Values.storage "live" $live "crd" $crd) -}}
  {{- if or (include "safe-helm.unestablished" $live) (dig "annotations" "cdktf-safe-helm/still-served" "" $crd.metadata) -}}
    {{- $json = include "safe-helm.crd-json" $crd -}}
  {{- end -}}
{{- end }}
{{ $json }}
