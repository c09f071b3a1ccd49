{{/* Marks an object to outlive the release in `root`. Changes its `annotations` in place. */}}
{{- define "safe-helm.keep" -}}
  {{- $_ := set .annotations "helm.sh/resource-policy" "keep" -}}
  {{- $_ := set .annotations "cdktf-safe-helm/kept-by" (printf "%s/%s" .root.Release.Namespace .root.Release.Name) -}}
{{- end -}}

{{/*
"true" if uninstalling the release that holds a live object would leave it. Uninstall reads the policy from the stored
manifest, which no template can unpack, so an annotation counts only when that release wrote it.
*/}}
{{- define "safe-helm.survives-uninstall" -}}
  {{- $annotations := .metadata.annotations | default dict -}}
  {{- $holder := printf "%s/%s" (get $annotations "meta.helm.sh/release-namespace") (get $annotations "meta.helm.sh/release-name") -}}
  {{- if ne (get $annotations "helm.sh/resource-policy") "keep" -}}
  {{- else if hasKey $annotations "cdktf-safe-helm/kept-by" -}}
    {{- if eq (get $annotations "cdktf-safe-helm/kept-by") $holder -}}true{{- end -}}
  {{- else -}}
    {{- range .metadata.managedFields -}}
      {{- $fields := dig "fieldsV1" "f:metadata" "f:annotations" dict . -}}
      {{- if and (contains "helm" (lower .manager)) (hasKey $fields "f:helm.sh/resource-policy") -}}true{{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/*
Fails unless the release in `root` may write to the `live` object. `settings` has the `owner`, the `storage` kind, and
the `formerOwners` from which the release has moved. `stack` is the advice for an object that another stack holds, and `release` for one that another release would delete.
*/}}
{{- define "safe-helm.check-ownership" -}}
  {{- $what := printf "%s %s" .live.kind .live.metadata.name -}}
  {{- $annotations := .live.metadata.annotations | default dict -}}
  {{- $name := get $annotations "meta.helm.sh/release-name" -}}
  {{- $namespace := get $annotations "meta.helm.sh/release-namespace" -}}
  {{- $owner := get $annotations "cdktf-safe-helm/owner" -}}
  {{- $sameRelease := and (eq $name .root.Release.Name) (eq $namespace .root.Release.Namespace) -}}
  {{- $otherStack := and $owner (ne $owner .settings.owner) (not (and $sameRelease (has $owner (.settings.formerOwners | default list)))) -}}
  {{- if and $name (or $otherStack (not (or $sameRelease (include "safe-helm.survives-uninstall" .live)))) -}}
    {{- if include "safe-helm.history" (dict "name" $name "namespace" $namespace "storage" .settings.storage) -}}
      {{- if $otherStack -}}
        {{- fail (printf "%s belongs to the stack %q (release %s/%s), not to %q; %s" $what $owner $namespace $name .settings.owner .stack) -}}
      {{- end -}}
      {{- fail (printf "%s belongs to the release %s/%s, which would still delete it; %s" $what $namespace $name .release) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* "true" if Helm counts the `live` object as part of `release`. */}}
{{- define "safe-helm.holds" -}}
  {{- $annotations := .live.metadata.annotations | default dict -}}
  {{- if and (eq (get $annotations "meta.helm.sh/release-name") .release.Name) (eq (get $annotations "meta.helm.sh/release-namespace") .release.Namespace) -}}true{{- end -}}
{{- end -}}

{{/*
"true" if the `live` object is held by one of the releases in the list `from`, which the code has taken it from. `*` is
any release, and the empty text is a Terraform manifest, which may still have the annotations of a release before it.
*/}}
{{- define "safe-helm.was-let-go" -}}
  {{- $from := .from | default list -}}
  {{- $annotations := .live.metadata.annotations | default dict -}}
  {{- $holder := list (get $annotations "meta.helm.sh/release-namespace") (get $annotations "meta.helm.sh/release-name") | compact | join "/" -}}
  {{- $isManifest := false -}}
  {{- range .live.metadata.managedFields -}}{{- if eq .manager "Terraform" -}}{{- $isManifest = true -}}{{- end -}}{{- end -}}
  {{- if or (has $holder $from) (and $holder (has "*" $from)) (and $isManifest (has "" $from)) -}}true{{- end -}}
{{- end -}}
