{{/*
Helm ignores a refused delete, and no later revision lists the object. So the marker records what the release has
`declared`, and what it has `dropped` that may still exist.

Fills `into` with both lists for this revision. `deleting` is the part of `dropped` that must be gone when the upgrade
ends, and `leftBehind` the part that outlived an earlier one. `root` is the chart's context.
*/}}
{{- define "safe-helm.inventory" -}}
  {{- $release := .root.Release -}}
  {{- $lists := .into -}}
  {{- range list "declared" "dropped" "deleting" "leftBehind" -}}{{- $_ := set $lists . list -}}{{- end -}}
  {{- $stays := dict -}}
  {{- range .root.Values.objects -}}
    {{- $entry := dict "apiVersion" .apiVersion "kind" .kind "namespace" (.metadata.namespace | default $release.Namespace) "name" .metadata.name -}}
    {{- $_ := set $lists "declared" (append $lists.declared $entry) -}}
    {{- $_ := set $stays (include "safe-helm.identity" $entry) true -}}
    {{- $_ := set $stays (include "safe-helm.identity" (omit $entry "namespace")) true -}}
  {{- end -}}

  {{- $recorded := (lookup "v1" "ConfigMap" $release.Namespace $release.Name).data | default dict -}}
  {{- range $was := list "declared" "dropped" -}}
    {{- range $entry := get $recorded $was | default "[]" | fromJsonArray -}}
      {{- $live := dict -}}
      {{- $handedOver := $.root.Values.handedOver | default list -}}
      {{- if or (has (print .kind " " .name) $handedOver) (has (print .kind " *") $handedOver) -}}
      {{- /* A lookup of a kind that is not served is an error. */ -}}
      {{- else if and (not (hasKey $stays (include "safe-helm.identity" .))) ($.root.Capabilities.APIVersions.Has (print .apiVersion "/" .kind)) -}}
        {{- $live = lookup .apiVersion .kind .namespace .name -}}
      {{- end -}}
      {{- if and $live (include "safe-helm.to-be-deleted" (dict "release" $release "live" $live)) -}}
        {{- $_ := set $entry "namespace" ($live.metadata.namespace | default "") -}}
        {{- if not (hasKey $stays (include "safe-helm.identity" $entry)) -}}
          {{- $_ := set $lists "dropped" (append $lists.dropped $entry) -}}
          {{- /* An upgrade that failed may not have come to its deletes, and this one makes them. */ -}}
          {{- if and (eq $was "dropped") (not (hasKey $lists "history")) -}}
            {{- $_ := set $lists "history" (include "safe-helm.history" (dict "name" $release.Name "namespace" $release.Namespace "storage" $.root.Values.storage)) -}}
          {{- end -}}
          {{- if and (eq $was "dropped") (hasSuffix "deployed" $lists.history) -}}
            {{- $_ := set $lists "leftBehind" (append $lists.leftBehind $entry) -}}
          {{- else if not (include "safe-helm.goes-slowly" $live) -}}
            {{- $_ := set $lists "deleting" (append $lists.deleting $entry) -}}
          {{- end -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* Which object an entry names, whatever its API version. */}}
{{- define "safe-helm.identity" -}}
  {{- toJson (list (dir .apiVersion) .kind (.namespace | default "") .name) -}}
{{- end -}}

{{/* "true" if the `live` object is still for `release` to delete. */}}
{{- define "safe-helm.to-be-deleted" -}}
  {{- $kept := eq (dig "annotations" "helm.sh/resource-policy" "" .live.metadata) "keep" -}}
  {{- if not (or $kept .live.metadata.deletionTimestamp) -}}{{- include "safe-helm.holds" . -}}{{- end -}}
{{- end -}}

{{/* "true" for an object that stays a while after an accepted delete. Only a later upgrade can tell what became of it. */}}
{{- define "safe-helm.goes-slowly" -}}
  {{- if or .metadata.finalizers (and (eq .apiVersion "v1") (has .kind (list "Namespace" "Pod"))) -}}true{{- end -}}
{{- end -}}
