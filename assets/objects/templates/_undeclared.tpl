{{/*
Adds to `found.pointers` the fields of the map `live` that the map `declared` lacks and that have an effect. Both are
at the JSON pointer `at`. The fields at the pointers in `exempt` are passed over. Lists are replaced whole, so nothing
stays in them. src/argo/undeclared.ts does the same for a manifest.
*/}}
{{- define "safe-helm.undeclared" -}}
  {{- range $key, $live := .live -}}
    {{- $at := printf "%s/%s" $.at ($key | replace "~" "~0" | replace "/" "~1") -}}
    {{- $declared := index $.declared $key -}}
    {{- $holdsExempt := false -}}
    {{- range $.exempt -}}{{- if hasPrefix (print $at "/") . -}}{{- $holdsExempt = true -}}{{- end -}}{{- end -}}
    {{- if or (has $at $.exempt) (regexMatch "^/spec/(description|template/metadata/finalizers|(template/spec/)?(info|revisionHistoryLimit))$" $at) -}}
    {{- else if and (kindIs "map" $live) (or (kindIs "map" $declared) $holdsExempt) -}}
      {{- include "safe-helm.undeclared" (dict "live" $live "declared" ($declared | default dict) "at" $at "exempt" $.exempt "found" $.found) -}}
    {{- else if hasKey $.declared $key -}}
    {{- /* Anything but a zero value, or a field that counts by being there. */ -}}
    {{- else if regexMatch `":(true|-?[1-9]|"[^"]|\[[^\]])|"(automated|enabled|plugin)":` (toJson (dict $key $live)) -}}
      {{- $_ := set $.found "pointers" (append $.found.pointers $at) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* Gives an adopted object in `want` the `declared` spec, without what the merge has carried into its lists. */}}
{{- define "safe-helm.start-afresh" -}}
  {{- $spec := deepCopy (.declared.spec | default dict) -}}
  {{- /* A project's tokens are Argo CD's to write, and stay valid. */ -}}
  {{- range $index, $role := $spec.roles -}}
    {{- $_ := merge $role (pick (index $.want.spec.roles $index) "jwtTokens") -}}
  {{- end -}}
  {{- $_ := set .want "spec" $spec -}}
{{- end -}}
