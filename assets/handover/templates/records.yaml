{{- /*
Replaces the records of `releases` with one of `successor`, whose manifest names only the given `objects`. The next
upgrade of `successor` can then delete nothing else. With `retire`, the releases' marker ConfigMaps go too.

All of it is hooks, so that removing this release undoes nothing.
*/ -}}
{{- $manifest := "" -}}
{{- $obsolete := list -}}
{{- $newest := 0 -}}
{{- range $release := .Values.releases -}}
  {{- $marker := lookup "v1" "ConfigMap" .namespace .name -}}
  {{- $owner := dig "metadata" "annotations" "cdktf-safe-helm/owner" "" $marker -}}
  {{- $holder := dict "Name" .name "Namespace" .namespace -}}
  {{- $records := list -}}
  {{- if or (not $owner) (has $owner .owners) -}}
    {{- range (lookup "v1" $.Values.storage .namespace "").items -}}
      {{- $labels := .metadata.labels | default dict -}}
      {{- if and (eq (get $labels "owner") "helm") (eq (get $labels "name") $release.name) -}}
        {{- $records = append $records (dict "kind" $.Values.storage "namespace" $release.namespace "name" .metadata.name) -}}
        {{- if not $.Values.retire -}}{{- $newest = max $newest (atoi $labels.version) -}}{{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}

  {{- if $records -}}
    {{- $obsolete = concat $obsolete $records -}}
    {{- if and $.Values.retire $owner (include "safe-helm.holds" (dict "release" $holder "live" $marker)) -}}
      {{- $obsolete = append $obsolete (dict "kind" "ConfigMap" "namespace" .namespace "name" .name) -}}
    {{- end -}}
    {{- $objects := .objects -}}
    {{- if and (not $.Values.retire) $owner -}}
      {{- $objects = append $objects (dict "apiVersion" "v1" "kind" "ConfigMap" "namespace" .namespace "name" .name "ifHeld" true) -}}
    {{- end -}}
    {{- range $objects -}}
      {{- $live := dict -}}
      {{- /* A lookup of a kind that is not served is an error. */ -}}
      {{- if $.Capabilities.APIVersions.Has (print .apiVersion "/" .kind) -}}
        {{- $live = lookup .apiVersion .kind .namespace .name -}}
      {{- end -}}
      {{- if not $live -}}
      {{- else if and .ifHeld (not (include "safe-helm.holds" (dict "release" $holder "live" $live))) -}}
      {{- else if and .ifNamespaced (not $live.metadata.namespace) -}}
      {{- else -}}
        {{- $stub := dict "apiVersion" .apiVersion "kind" .kind "metadata" (pick $live.metadata "name" "namespace") -}}
        {{- /* An uninstall reads the policy from here. */ -}}
        {{- $_ := set $stub.metadata "annotations" (pick ($live.metadata.annotations | default dict) "helm.sh/resource-policy") -}}
        {{- $manifest = printf "%s---\n%s\n" $manifest (toJson $stub) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- if ternary $manifest $obsolete .Values.retire }}
  {{- $version := add1 $newest -}}
  {{- $chart := dict "metadata" (dict "apiVersion" "v2" "name" "safe-helm-objects" "version" "0.0.0") -}}
  {{- $info := dict "status" "deployed" "description" "Handed over objects" "first_deployed" now "last_deployed" now -}}
  {{- $record := dict "name" .Values.successor "namespace" .Release.Namespace "version" $version "chart" $chart "info" $info "manifest" $manifest -}}
  {{- /* Helm also reads a record that is not compressed. */ -}}
  {{- $encoded := toJson $record | b64enc }}
---
apiVersion: v1
kind: {{ .Values.storage }}
metadata:
  name: {{ printf "sh.helm.release.v1.%s.v%d" .Values.successor $version | toJson }}
  labels:
    owner: helm
    name: {{ toJson .Values.successor }}
    status: deployed
    version: {{ quote $version }}
  annotations:
    helm.sh/hook: post-install,post-upgrade
    cdktf-safe-helm/handover: "true"
  {{- if eq .Values.storage "Secret" }}
type: helm.sh/release.v1
  {{- $encoded = b64enc $encoded }}
  {{- end }}
data:
  release: {{ $encoded }}
{{- end }}
{{- range $obsolete }}
{{ include "safe-helm.delete-by-hook" (set . "hook" "post-install,post-upgrade") }}
{{- end }}
