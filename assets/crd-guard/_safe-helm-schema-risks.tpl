{{/*
Compares an `old` schema with a `new` one, and fills `into` with only the places where an object could lose data:

  lost   the field is gone                 type   the types that it must have from now on
  keys   risks by field name               rest   the risk for any field that is not in `named`
  items  the risk for each list item       old    the old schema, for its defaults

`into` stays empty when nothing can be lost, and then no object has to be read. `skip` lists fields to pass over.
*/}}
{{- define "safe-helm.risks" -}}
  {{- $old := .old -}}
  {{- $new := .new -}}
  {{- $into := .into -}}
  {{- if not (deepEqual $old $new) -}}
    {{- $was := include "safe-helm.types" $old | fromJsonArray -}}
    {{- $now := include "safe-helm.types" $new | fromJsonArray -}}
    {{- if and $now (or (not $was) (ne (len $now) (len (concat $now $was | uniq)))) -}}
      {{- $_ := set $into "type" $now -}}
    {{- end -}}

    {{- if and (has "array" $now) (or (not $was) (has "array" $was)) -}}
      {{- $anything := dict "x-kubernetes-preserve-unknown-fields" true -}}
      {{- $items := merge (pick $new "x-kubernetes-preserve-unknown-fields") ($new.items | default $anything) -}}
      {{- include "safe-helm.risk-at" (dict "old" ($old.items | default $anything) "new" $items "into" $into "key" "items") -}}
    {{- else if and (or (not $now) (has "object" $now)) (or (not $was) (has "object" $was)) -}}
      {{- include "safe-helm.field-risks" . -}}
    {{- end -}}
    {{- if $into -}}{{- $_ := set $into "old" $old -}}{{- end -}}
  {{- end -}}
{{- end -}}

{{- define "safe-helm.field-risks" -}}
  {{- $skip := .skip | default list -}}
  {{- if index .new "x-kubernetes-embedded-resource" -}}{{- $skip = concat $skip (list "apiVersion" "kind" "metadata") -}}{{- end -}}
  {{- $rest := dict -}}
  {{- range $side := list "old" "new" -}}
    {{- $schema := get $ $side -}}
    {{- if kindIs "map" $schema.additionalProperties -}}
      {{- $_ := set $rest $side $schema.additionalProperties -}}
    {{- else if or $schema.additionalProperties (index $schema "x-kubernetes-preserve-unknown-fields") -}}
      {{- $_ := set $rest $side (dict "x-kubernetes-preserve-unknown-fields" true) -}}
    {{- end -}}
  {{- end -}}

  {{- $before := .old.properties | default dict -}}
  {{- $after := .new.properties | default dict -}}
  {{- $keys := dict -}}
  {{- $named := dict -}}
  {{- range $skip -}}{{- $_ := set $named . true -}}{{- end -}}
  {{- range $name := concat (keys $before) (keys $after) -}}
    {{- if not (hasKey $named $name) -}}
      {{- $_ := set $named $name true -}}
      {{- include "safe-helm.risk-at" (dict "old" (index $before $name | default $rest.old) "new" (index $after $name | default $rest.new) "into" $keys "key" $name) -}}
    {{- end -}}
  {{- end -}}
  {{- if $keys -}}{{- $_ := set .into "keys" $keys -}}{{- end -}}
  {{- include "safe-helm.risk-at" (dict "old" $rest.old "new" $rest.new "into" .into "key" "rest") -}}
  {{- if .into.rest -}}{{- $_ := set .into "named" $named -}}{{- end -}}
{{- end -}}

{{/* Sets `key` of `into` to the risk between two schemas, if there is one. Either may be absent. */}}
{{- define "safe-helm.risk-at" -}}
  {{- if and .old (not .new) -}}
    {{- $_ := set .into .key (dict "lost" true "old" .old) -}}
  {{- else if and .old (not (deepEqual .old .new)) -}}
    {{- $risk := dict -}}
    {{- include "safe-helm.risks" (dict "old" .old "new" .new "into" $risk) -}}
    {{- if $risk -}}{{- $_ := set .into .key $risk -}}{{- end -}}
  {{- end -}}
{{- end -}}

{{/* The types that a schema admits, as a JSON list. An empty list admits all. */}}
{{- define "safe-helm.types" -}}
  {{- if index . "x-kubernetes-int-or-string" -}}["integer","string"]
  {{- else if not .type -}}[]
  {{- else if eq .type "number" -}}["integer","number"]
  {{- else -}}[{{ toJson .type }}]
  {{- end -}}
{{- end -}}
