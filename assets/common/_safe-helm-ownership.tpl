{{/*
Fails unless this release may write to a live object. Takes a dict with the chart's `root` context, the `live` object,
and the advice for an object that is held by another `stack` or by another `release` that would delete it.
*/}}
{{- define "safe-helm.check-ownership" -}}
  {{- $root := .root -}}
  {{- $what := printf "%s %s" .live.kind .live.metadata.name -}}
  {{- $annotations := .live.metadata.annotations | default dict -}}
  {{- $name := get $annotations "meta.helm.sh/release-name" -}}
  {{- $namespace := get $annotations "meta.helm.sh/release-namespace" -}}
  {{- $owner := get $annotations "cdktf-safe-helm/owner" -}}
  {{- $sameRelease := and (eq $name $root.Release.Name) (eq $namespace $root.Release.Namespace) -}}
  {{- $otherStack := and $owner (ne $owner $root.Values.owner) -}}
  {{- $kept := eq (get $annotations "helm.sh/resource-policy") "keep" -}}
  {{- if and $name (or $otherStack (and (not $sameRelease) (not $kept))) -}}
    {{- if include "safe-helm.history" (dict "name" $name "namespace" $namespace "storage" $root.Values.storage) -}}
      {{- if $otherStack -}}
        {{- fail (printf "%s belongs to the stack %q (release %s/%s), not to %q; %s" $what $owner $namespace $name $root.Values.owner .stack) -}}
      {{- end -}}
      {{- fail (printf "%s belongs to the release %s/%s, which would still delete it; %s" $what $namespace $name .release) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
