{{- /* Helm renders in reverse order of name, so this runs after every wrapper. */ -}}
{{- $settings := include "safe-helm.crd-settings" . | fromJson -}}
{{- range $digest, $name := $settings.delivered -}}
  {{- if not (has $digest ($.Release.SafeHelmRendered | default list)) -}}{{- include "safe-helm.not-as-at-synth" $name -}}{{- end -}}
{{- end -}}

{{- range $name := $settings.separate -}}
  {{- with lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $name -}}
    {{- /* A CRD's own release looks for a clash before it writes, and can be overtaken. */ -}}
    {{- with include "safe-helm.unestablished" . -}}
      {{- fail (printf "the CRD %s is not established: %s; change that name, or delete the CRD that has it" $name .) -}}
    {{- end -}}
    {{- include "safe-helm.note-retired" (dict "release" $.Release "crd" .) -}}
  {{- end -}}
{{- end -}}

{{- /*
An upgrade deletes a CRD that has left the release, unless the live one says to keep it. That can only be a CRD from
before this construct.
*/ -}}
{{- if and .Release.IsUpgrade $settings.keep -}}
  {{- $doomed := list -}}
  {{- include "safe-helm.list-crds" .Release -}}
  {{- range .Release.SafeHelmLiveCrds -}}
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

{{- with .Release.SafeHelmRetired }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "safe-helm.retired-record" $.Release.Name | toJson }}
data: {{ toJson . }}
{{- end }}
