{{/* At apply: leaves a templated CRD out of the release, or guards it and keeps it there. */}}
{{- define "safe-helm.on-crd" -}}
  {{- $settings := include "safe-helm.crd-settings" . | fromJson -}}
  {{- $name := .crd.metadata.name -}}
  {{- if has $name $settings.excluded -}}
  {{- else if $settings.inRelease -}}
    {{- $moves := pick (include "safe-helm.ownership-settings" . | fromJson) "adopt" "takes" "formerOwners" -}}
    {{- include "safe-helm.crd-in-release" (dict "root" .root "crd" .crd "settings" (merge $settings $moves)) -}}
  {{- else -}}
    {{- $digest := toJson .crd | sha256sum -}}
    {{- if not (hasKey $settings.delivered $digest) -}}{{- include "safe-helm.not-as-at-synth" $name -}}{{- end -}}
    {{- $_ := set .root.Release "SafeHelmRendered" (append (.root.Release.SafeHelmRendered | default list) $digest) -}}
  {{- end -}}
{{- end -}}

{{- define "safe-helm.not-as-at-synth" -}}
  {{- fail (printf "the chart renders the CRD %s differently here than it did at synth, so it depends on the cluster or on a token; set kubeVersion and apiVersions to match the cluster, or set templatedCrds to TemplatedCrds.IN_RELEASE" .) -}}
{{- end -}}

{{- define "safe-helm.on-other" -}}{{ .text }}{{- end -}}

{{- define "safe-helm.crd-in-release" -}}
  {{- $release := .root.Release -}}
  {{- $name := .crd.metadata.name -}}
  {{- $annotations := .crd.metadata.annotations | default dict -}}
  {{- $live := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $name -}}
  {{- include "safe-helm.check-names" (dict "root" .root "crd" .crd "live" $live "siblings" dict) -}}
  {{- with $live -}}
    {{- include "safe-helm.guard-crd" (dict "root" $.root "settings" $.settings "live" . "crd" $.crd) -}}
    {{- $mayTake := or $.settings.adopt (hasKey ($.settings.takes | default dict) $name) -}}
    {{- if not (or $mayTake (include "safe-helm.holds" (dict "release" $release "live" .)) (hasKey $annotations "helm.sh/hook")) -}}
      {{- fail (printf "the CRD %s exists outside this release; set adoptExisting to take it over" $name) -}}
    {{- end -}}
  {{- end -}}

  {{- $_ := set .crd.metadata "annotations" (set $annotations "cdktf-safe-helm/owner" .settings.owner) -}}
  {{- if $live -}}
    {{- include "safe-helm.keep-serving" (dict "storage" .settings.storage "live" $live "crd" .crd) -}}
    {{- include "safe-helm.note-retired" (dict "release" $release "crd" .crd) -}}
  {{- end -}}
  {{- if .settings.keep -}}
    {{- include "safe-helm.keep" (dict "root" .root "annotations" $annotations) -}}
  {{- else -}}
    {{- $_ := unset $annotations "helm.sh/resource-policy" -}}
  {{- end -}}
  {{- /* An empty bundle would wipe the injected one. */ -}}
  {{- $client := dig "spec" "conversion" "webhook" "clientConfig" dict .crd -}}
  {{- if has ($client.caBundle | default "" | trim) (list "" "Cg==") -}}{{- $_ := unset $client "caBundle" -}}{{- end -}}
  {{- /* `.Release` is the one map that every template of every subchart shares. */ -}}
  {{- $_ := set $release "SafeHelmCrds" (append ($release.SafeHelmCrds | default list) $name) -}}
  {{- include "safe-helm.crd-json" (omit .crd "status") -}}
{{- end -}}

{{/* Notes in `release` the versions that the chart has retired and that `crd` still serves. */}}
{{- define "safe-helm.note-retired" -}}
  {{- with dig "annotations" "cdktf-safe-helm/still-served" "" .crd.metadata -}}
    {{- $versions := fromJson . | keys | sortAlpha | join " " -}}
    {{- $_ := set $.release "SafeHelmRetired" (set ($.release.SafeHelmRetired | default dict) $.crd.metadata.name $versions) -}}
  {{- end -}}
{{- end -}}
