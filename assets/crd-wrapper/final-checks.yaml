{{- /* Helm renders in reverse order of name, so this runs after every wrapper. */ -}}
{{- $settings := include "safe-helm.crd-settings" . | fromJson -}}
{{- range $digest, $name := $settings.delivered -}}
  {{- if not (has $digest ($.Release.SafeHelmRendered | default list)) -}}{{- include "safe-helm.not-as-at-synth" $name -}}{{- end -}}
{{- end -}}

{{- /*
An upgrade deletes a CRD that has left the release, unless the live one says to keep it. That can only be a CRD from
before this construct.
*/ -}}
{{- if and .Release.IsUpgrade $settings.keep -}}
  {{- $doomed := list -}}
  {{- range (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "").items -}}
    {{- $stays := has .metadata.name ($.Release.SafeHelmCrds | default list) -}}
    {{- $kept := eq (dig "annotations" "helm.sh/resource-policy" "" .metadata) "keep" -}}
    {{- if and (include "safe-helm.holds" (dict "release" $.Release "live" .)) (not $stays) (not $kept) -}}
      {{- $doomed = append $doomed .metadata.name -}}
    {{- end -}}
  {{- end -}}
  {{- if $doomed -}}
    {{- fail (printf "this upgrade would delete CRDs that the release no longer holds, with all their objects; keep them with: kubectl annotate crd %s helm.sh/resource-policy=keep" (join " " $doomed)) -}}
  {{- end -}}
{{- end -}}
