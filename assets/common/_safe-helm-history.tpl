{{/*
The statuses of a release's revisions, as words, oldest first. Nothing for a release that is absent or was uninstalled,
which only its newest revision can say: a rollback brings an uninstalled release back.
Takes a dict with the release's `name` and `namespace`, and the `storage` kind.
*/}}
{{- define "safe-helm.history" -}}
  {{- $byRevision := dict -}}
  {{- range (lookup "v1" .storage .namespace "").items -}}
    {{- $labels := .metadata.labels | default dict -}}
    {{- if and (eq (get $labels "owner") "helm") (eq (get $labels "name") $.name) -}}
      {{- $_ := set $byRevision (printf "%010d" (atoi (get $labels "version"))) (get $labels "status") -}}
    {{- end -}}
  {{- end -}}
  {{- $statuses := list -}}
  {{- range $byRevision -}}{{- $statuses = append $statuses . -}}{{- end -}}
  {{- if and $statuses (ne (last $statuses) "uninstalled") -}}
    {{- join " " $statuses -}}
  {{- end -}}
{{- end -}}

{{/* "true" if a release exists and has ever been deployed. Takes the same dict. */}}
{{- define "safe-helm.was-deployed" -}}
  {{- if regexMatch "deployed|superseded" (include "safe-helm.history" .) -}}true{{- end -}}
{{- end -}}
