{{/*
Follows a `risk` through a live `value` at `path`, and records in `found` what the object named `object` would lose.
`found` maps each path to the change and the set of objects.
*/}}
{{- define "safe-helm.losses" -}}
  {{- $types := dict "map" "object" "slice" "array" "string" "string" "bool" "boolean" "int64" "integer" "float64" "number" -}}
  {{- $type := get $types (kindOf .value) -}}
  {{- $risk := .risk -}}
  {{- if not $type -}}
  {{- else if or $risk.lost (and $risk.type (not (has $type $risk.type))) -}}
    {{- if not (include "safe-helm.only-defaults" (dict "value" .value "schema" $risk.old)) -}}
      {{- $path := trimPrefix "." .path -}}
      {{- if not (hasKey .found $path) -}}
        {{- $change := "would be dropped" -}}
        {{- if not $risk.lost -}}{{- $change = printf "would change from %s to %s" $type (join " or " $risk.type) -}}{{- end -}}
        {{- $_ := set .found $path (dict "change" $change "objects" dict) -}}
      {{- end -}}
      {{- $_ := set (get .found $path).objects .object true -}}
    {{- end -}}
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
{{- end -}}

{{/* "true" if the API server filled in all of `value` from the defaults of `schema`. */}}
{{- define "safe-helm.only-defaults" -}}
  {{- if not (hasKey .schema "default") -}}
  {{- else if eq (toJson .value) (toJson .schema.default) -}}true
  {{- else if and (kindIs "map" .value) (kindIs "map" .schema.default) -}}
    {{- $all := true -}}
    {{- range $key, $value := .value -}}
      {{- $schema := merge dict (dig "properties" $key dict $.schema) -}}
      {{- if hasKey $.schema.default $key -}}{{- $_ := set $schema "default" (get $.schema.default $key) -}}{{- end -}}
      {{- if not (include "safe-helm.only-defaults" (dict "value" $value "schema" $schema)) -}}{{- $all = false -}}{{- end -}}
    {{- end -}}
    {{- if $all -}}true{{- end -}}
  {{- end -}}
{{- end -}}
