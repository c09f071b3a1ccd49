{{/*
The statuses of a release's revisions, as words. Nothing for a release that is absent or was uninstalled.
Takes a dict with the release's `name` and `namespace`, and the `storage` kind.
*/}}
{{- define "safe-helm.history" -}}
  {{- $statuses := list -}}
  {{- range (lookup "v1" .storage .namespace "").items -}}
    {{- $labels := .metadata.labels | default dict -}}
    {{- if and (eq (get $labels "owner") "helm") (eq (get $labels "name") $.name) -}}
      {{- $statuses = append $statuses (get $labels "status") -}}
    {{- end -}}
  {{- end -}}
  {{- if not (has "uninstalled" $statuses) -}}
    {{- join " " $statuses -}}
  {{- end -}}
{{- end -}}

{{/* "true" if a release has ever been deployed. Takes the same dict. */}}
{{- define "safe-helm.was-deployed" -}}
  {{- if regexMatch "deployed|superseded" (include "safe-helm.history" .) -}}true{{- end -}}
{{- end -}}
