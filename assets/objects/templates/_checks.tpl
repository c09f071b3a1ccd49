{{/* Fails unless the `live` object can be written safely and completely. `root` is the chart's context. */}}
{{- define "safe-helm.check-live" -}}
  {{- $release := .root.Release -}}
  {{- $handOver := "set removalPolicy to RETAIN there, apply, then remove it there and set adoptExisting here; if this is the same stack under a new name, synthesize once with an empty stack of the old name beside it" -}}
  {{- $keep := "give it the annotation helm.sh/resource-policy: keep in that release and apply that first" -}}
  {{- include "safe-helm.check-ownership" (dict "root" .root "settings" .root.Values "live" .live "stack" $handOver "release" $keep) -}}

  {{- if not (or .root.Values.adopt (include "safe-helm.holds" (dict "release" $release "live" .live))) -}}
    {{- fail (printf "%s %s exists and cannot be imported into this release without adoptExisting; set that, or choose another name" .live.kind .live.metadata.name) -}}
  {{- end -}}

  {{- /*
  The provider retries a failed first install as an upgrade that neither replaces nor adopts. An object that the failed
  attempt could not write would get only what differs between the two attempts.
  */ -}}
  {{- if and $release.IsUpgrade .root.Values.adopt (not (dig "annotations" "cdktf-safe-helm/fields" "" .live.metadata)) -}}
    {{- if not (include "safe-helm.was-deployed" (dict "name" $release.Name "namespace" $release.Namespace "storage" .root.Values.storage)) -}}
      {{- fail (printf "an earlier attempt to adopt %s %s failed; forget that attempt with: kubectl delete %s --namespace %s --selector owner=helm,name=%s and apply again" .live.kind .live.metadata.name (lower .root.Values.storage) $release.Namespace $release.Name) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
