{{/*
Compares an `old` schema with a `new` one, and fills `into` with only the places where an object could lose data:

  lost     the field is gone                    type     the types that it must have from now on
  null     what would become of a null          empty    an empty value would go
  keys     risks by field name                  rest     the risk for any field that is not in `named`
  items    the risk for each list item          default  in a list, what the old schema fills in for the field

`into` stays empty when nothing can be lost, and then no object has to be read. `skip` lists fields to pass over.
`typed` is false for a schema that prunes objects but validates none, and `item` true for that of a list's items.
*/}}
{{- define "safe-helm.risks" -}}
  {{- $old := .old -}}
  {{- $new := .new -}}
  {{- $into := .into -}}
  {{- $was := include "safe-helm.types" $old | fromJsonArray -}}
  {{- $now := list -}}
  {{- if .typed -}}{{- $now = include "safe-helm.types" $new | fromJsonArray -}}{{- end -}}
  {{- if and $now (or (not $was) (ne (len $now) (len (concat $now $was | uniq)))) -}}
    {{- $_ := set $into "type" $now -}}
  {{- end -}}
  {{- if $new.omitEmpty -}}{{- $_ := set $into "empty" true -}}{{- end -}}

  {{- /* The API server takes no null out of a list, so one may be there wherever no type forbids it. */ -}}
  {{- if and (or $old.nullable (and .item (not $was))) (not $new.nullable) -}}
    {{- if not (kindIs "invalid" $new.default) -}}
      {{- $_ := set $into "null" "would change from null to its default" -}}
    {{- else if not .item -}}
      {{- $_ := set $into "null" "would be dropped" -}}
    {{- else if $now -}}
      {{- $_ := set $into "null" (print "would change from null to " (join " or " $now)) -}}
    {{- end -}}
  {{- end -}}

  {{- if and (or (not $was) (has "object" $was)) (or (not $now) (has "object" $now)) -}}
    {{- include "safe-helm.field-risks" . -}}
  {{- end -}}
  {{- if and (or (not $was) (has "array" $was)) (or (not $now) (has "array" $now)) -}}
    {{- $items := dict "into" $into "key" "items" "typed" .typed "item" true -}}
    {{- range $side := list "old" "new" -}}
      {{- /* Preserving unknown fields reaches through lists. */ -}}
      {{- $schema := get $ $side -}}
      {{- $item := omit ($schema.items | default (dict "nullable" true)) -}}
      {{- if index $schema "x-kubernetes-preserve-unknown-fields" -}}
        {{- $_ := set $item "x-kubernetes-preserve-unknown-fields" true -}}
      {{- end -}}
      {{- $_ := set $items $side $item -}}
    {{- end -}}
    {{- if not (and .item (deepEqual $items.old $old) (deepEqual $items.new $new)) -}}
      {{- include "safe-helm.risk-at" $items -}}
    {{- else if $into -}}
      {{- /* Lists in lists, to any depth. */ -}}
      {{- $_ := set $into "items" $into -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- define "safe-helm.field-risks" -}}
  {{- $old := dict "schema" .old -}}
  {{- $new := dict "schema" .new -}}
  {{- include "safe-helm.fields" $old -}}
  {{- include "safe-helm.fields" $new -}}
  {{- $keys := dict -}}
  {{- $named := dict -}}
  {{- range .skip -}}{{- $_ := set $named . true -}}{{- end -}}
  {{- range $name := concat (keys $old.named) (keys $new.named) -}}
    {{- if not (hasKey $named $name) -}}
      {{- $_ := set $named $name true -}}
      {{- $before := index $old.named $name | default $old.rest -}}
      {{- $after := index $new.named $name | default $new.rest -}}
      {{- include "safe-helm.risk-at" (dict "old" $before "new" $after "into" $keys "key" $name "typed" $.typed) -}}
      {{- if and (hasKey $keys $name) (hasKey $old.named $name) (not (kindIs "invalid" $before.default)) -}}
        {{- $default := list $before.default | toJson | fromJsonArray -}}
        {{- include "safe-helm.fill-defaults" (dict "value" (first $default) "schema" $before) -}}
        {{- $_ := set (get $keys $name) "default" $default -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- if $keys -}}{{- $_ := set .into "keys" $keys -}}{{- end -}}
  {{- include "safe-helm.risk-at" (dict "old" $old.rest "new" $new.rest "into" .into "key" "rest" "typed" .typed) -}}
  {{- if .into.rest -}}{{- $_ := set .into "named" $named -}}{{- end -}}
{{- end -}}

{{/* Sets `key` of `into` to the risk between two schemas, if there is one. Either may be absent. */}}
{{- define "safe-helm.risk-at" -}}
  {{- if and .old (not .new) -}}
    {{- $_ := set .into .key (dict "lost" true) -}}
  {{- else if and .old (not (deepEqual .old .new)) -}}
    {{- $risk := dict -}}
    {{- include "safe-helm.risks" (dict "old" .old "new" .new "into" $risk "typed" (or .typed .new.coerced) "item" .item "skip" .skip) -}}
    {{- if $risk -}}{{- $_ := set .into .key $risk -}}{{- end -}}
  {{- end -}}
{{- end -}}
