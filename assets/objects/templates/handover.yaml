{{- /* A record from `assets/handover` has no more of an object than its name, so a rollback to it would empty them all. */ -}}
{{- if .Values.handover -}}
  {{- range (lookup "v1" .Values.storage .Release.Namespace "").items -}}
    {{- if and (dig "annotations" "cdktf-safe-helm/handover" "" .metadata) (eq (dig "labels" "name" "" .metadata) $.Release.Name) }}
{{ include "safe-helm.delete-by-hook" (dict "kind" $.Values.storage "namespace" $.Release.Namespace "name" .metadata.name "hook" "post-upgrade") }}
    {{- end -}}
  {{- end -}}
{{- end -}}
