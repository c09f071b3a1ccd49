{{/* Handlers of "safe-helm.each-crd" for a chart's own objects. The settings are `OwnershipSettings`, and `checks`. */}}
{{- define "safe-helm.own.on-crd" -}}
  {{- $settings := include "safe-helm.ownership-settings" . | fromJson -}}
  {{- $name := .crd.metadata.name -}}
  {{- $annotations := .crd.metadata.annotations | default dict -}}
  {{- $_ := set .root.Release "SafeHelmPrinted" (append (.root.Release.SafeHelmPrinted | default list) $name) -}}
  {{- if $settings.checks -}}
    {{- include "safe-helm.own.check" (dict "root" .root "settings" $settings "object" .crd "from" (get $settings.takes $name) "adopted" dict) -}}
  {{- end -}}
  {{- /* The release that had it may upgrade after this one, and would delete it without the mark. */ -}}
  {{- if and (or $settings.keepCrds $settings.atomic (hasKey $settings.takes $name)) (not (hasKey $annotations "helm.sh/hook")) -}}
    {{- $_ := set .crd.metadata "annotations" $annotations -}}
    {{- include "safe-helm.keep" (dict "root" .root "annotations" $annotations) -}}
  {{- end -}}
  {{- toJson .crd | replace "\u0085" "\\u0085" -}}
{{- end -}}

{{- define "safe-helm.own.on-other" -}}
  {{- $settings := include "safe-helm.ownership-settings" . | fromJson -}}
  {{- $adopted := dict -}}
  {{- $document := dict -}}
  {{- if $settings.checks -}}
    {{- $document = fromYaml .text -}}
    {{- range ternary $document.items (list $document) (kindIs "slice" $document.items) -}}
      {{- include "safe-helm.own.check" (dict "root" $.root "settings" $settings "object" . "from" "" "adopted" $adopted) -}}
    {{- end -}}
  {{- end -}}
  {{- if and $adopted $settings.atomic -}}
    {{- /* A failed atomic install is uninstalled. The next upgrade takes the mark off again. */ -}}
    {{- range ternary $document.items (list $document) (kindIs "slice" $document.items) -}}
      {{- if hasKey $adopted (toJson .) -}}
        {{- $_ := set .metadata "annotations" (.metadata.annotations | default dict) -}}
        {{- include "safe-helm.keep" (dict "root" $.root "annotations" .metadata.annotations) -}}
      {{- end }}
---
{{ toJson . | replace "\u0085" "\\u0085" }}
    {{- end -}}
  {{- else -}}
    {{- .text -}}
  {{- end -}}
{{- end -}}

{{/*
Helm's own check of an existing object is off in a release that may take some over, and this replaces it. `from` is a
list if the `object` has moved here. Notes in `adopted` an object that an install takes over.
*/}}
{{- define "safe-helm.own.check" -}}
  {{- $release := .root.Release -}}
  {{- $metadata := dict -}}
  {{- if and (kindIs "map" .object) (kindIs "map" .object.metadata) -}}{{- $metadata = .object.metadata -}}{{- end -}}
  {{- $live := dict -}}
  {{- if and $metadata.name (not (hasKey ($metadata.annotations | default dict) "helm.sh/hook")) -}}
    {{- /* A lookup of a kind that is not served is an error. */ -}}
    {{- if .root.Capabilities.APIVersions.Has (print .object.apiVersion "/" .object.kind) -}}
      {{- $live = lookup .object.apiVersion .object.kind ($metadata.namespace | default $release.Namespace | toString) (toString $metadata.name) -}}
    {{- end -}}
  {{- end -}}
  {{- if and $live (not (include "safe-helm.holds" (dict "release" $release "live" $live))) -}}
    {{- $what := printf "%s %s" $live.kind $live.metadata.name -}}
    {{- $advice := "give it the annotation helm.sh/resource-policy: keep in that release and apply that first" -}}
    {{- $elsewhere := "take it out of that stack first, with removalPolicy RETAIN" -}}
    {{- if not (include "safe-helm.was-let-go" (dict "live" $live "from" .from)) -}}
      {{- include "safe-helm.check-ownership" (dict "root" .root "settings" .settings "live" $live "stack" $elsewhere "release" $advice) -}}
    {{- end -}}
    {{- if kindIs "slice" .from -}}
    {{- else if not .settings.adopt -}}
      {{- fail (printf "%s exists and cannot be imported into this release without adoptExisting; set that, or choose another name" $what) -}}
    {{- else if and .settings.atomic $release.IsUpgrade -}}
      {{- fail (printf "%s exists outside this release, and the rollback of a failed atomic upgrade could delete it; remove atomic for the apply that takes it over" $what) -}}
    {{- end -}}
  {{- end -}}
  {{- /* Also one that a failed attempt has marked as this release's. */ -}}
  {{- if and $live $release.IsInstall -}}{{- $_ := set .adopted (toJson .object) true -}}{{- end -}}
{{- end -}}
