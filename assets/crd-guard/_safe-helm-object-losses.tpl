{{/*
Follows a `risk` through a live `value` at `path`, and records in `found` what the object named `object` would lose.
`found` maps each path to the change and the set of objects.
*/}}
{{- define "safe-helm.losses" -}}
  {{- $types := dict "map" "object" "slice" "array" "string" "string" "bool" "boolean" "int64" "integer" "float64" "number" -}}
  {{- $type := get $types (kindOf .value) -}}
  {{- $risk := .risk -}}
  {{- $change := "" -}}
  {{- if and $risk.default (deepEqual $risk.default (list .value | toJson | fromJsonArray)) -}}
    {{- /* The API server put this here. */ -}}
  {{- else if or $risk.lost (and $risk.empty (empty .value)) -}}
    {{- $change = "would be dropped" -}}
  {{- else if not $type -}}
    {{- $change = $risk.null -}}
  {{- else if and $risk.type (not (has $type $risk.type)) -}}
    {{- $change = printf "would change from %s to %s" $type (join " or " $risk.type) -}}
  {{- else if and (eq $type "array") $risk.items -}}
    {{- range .value -}}
      {{- include "safe-helm.losses" (dict "value" . "risk" $risk.items "path" (print $.path "[]") "object" $.object "found" $.found) -}}
    {{- end -}}
  {{- else if eq $type "object" -}}
    {{- range $key, $value := .value -}}
      {{- $inner := get ($risk.keys | default dict) $key -}}
      {{- $name := $key -}}
      {{- if and $risk.rest (not (hasKey $risk.named $key)) -}}
        {{- $inner = $risk.rest -}}
        {{- if not $inner.lost -}}{{- $name = "*" -}}{{- end -}}
      {{- end -}}
      {{- if $inner -}}
        {{- include "safe-helm.losses" (dict "value" $value "risk" $inner "path" (print $.path "." $name) "object" $.object "found" $.found) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}

  {{- if $change -}}
    {{- $path := trimPrefix "." .path -}}
    {{- if not (hasKey .found $path) -}}{{- $_ := set .found $path (dict "change" $change "objects" dict) -}}{{- end -}}
    {{- $_ := set (get .found $path).objects .object true -}}
  {{- end -}}
{{- end -}}
