{{/* The types that a schema admits, as a JSON list. An empty list admits all. */}}
{{- define "safe-helm.types" -}}
  {{- if index . "x-kubernetes-int-or-string" -}}["integer","string"]
  {{- else if not .type -}}[]
  {{- else if eq .type "number" -}}["integer","number"]
  {{- else -}}[{{ toJson .type }}]
  {{- end -}}
{{- end -}}

{{/* Sets `named` to the schemas of the fields that `schema` names, and `rest` to that of any other that it keeps. */}}
{{- define "safe-helm.fields" -}}
  {{- $_ := set . "named" (omit (.schema.properties | default dict)) -}}
  {{- if kindIs "map" .schema.additionalProperties -}}
    {{- $_ := set . "rest" .schema.additionalProperties -}}
  {{- else if kindIs "bool" .schema.additionalProperties -}}
    {{- /* True or false, and even beside preserved unknown fields, this keeps the keys and empties the maps in them. */ -}}
    {{- $_ := set . "rest" (dict "nullable" true) -}}
  {{- else if index .schema "x-kubernetes-preserve-unknown-fields" -}}
    {{- $_ := set . "rest" (dict "nullable" true "x-kubernetes-preserve-unknown-fields" true) -}}
  {{- end -}}
  {{- if index .schema "x-kubernetes-embedded-resource" -}}
    {{- range $name, $schema := include "safe-helm.embedded-fields" . | fromYaml -}}
      {{- $_ := set $.named $name (merge $schema (pick (index $.named $name | default dict) "default")) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/*
The API server passes these fields of an embedded resource through its own types, whatever the schema says. Two keywords
are ours: `coerced` drops a value of another type even where nothing is validated, and `omitEmpty` drops an empty one.
*/}}
{{- define "safe-helm.embedded-fields" -}}
apiVersion: { type: string, coerced: true }
kind: { type: string, coerced: true }
metadata:
  type: object
  coerced: true
  properties:
    name: &text { type: string, omitEmpty: true }
    generateName: *text
    namespace: *text
    selfLink: *text
    uid: *text
    resourceVersion: *text
    creationTimestamp: *text
    deletionTimestamp: *text
    generation: { type: integer, omitEmpty: true }
    deletionGracePeriodSeconds: { type: integer }
    labels: &texts { type: object, omitEmpty: true, additionalProperties: { type: string } }
    annotations: *texts
    finalizers: { type: array, omitEmpty: true, items: { type: string } }
    ownerReferences: &records
      { type: array, omitEmpty: true, items: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    managedFields: *records
{{- end -}}

{{/* Adds to `value`, in place, the fields that the API server would fill in from the defaults of `schema`. */}}
{{- define "safe-helm.fill-defaults" -}}
  {{- if kindIs "map" .value -}}
    {{- $properties := .schema.properties | default dict -}}
    {{- range $key, $schema := $properties -}}
      {{- if not (or (hasKey $.value $key) (kindIs "invalid" $schema.default)) -}}
        {{- $_ := set $.value $key (list $schema.default | toJson | fromJsonArray | first) -}}
      {{- end -}}
    {{- end -}}
    {{- range $key, $value := .value -}}
      {{- $schema := index $properties $key | default $.schema.additionalProperties -}}
      {{- if kindIs "map" $schema -}}{{- include "safe-helm.fill-defaults" (dict "value" $value "schema" $schema) -}}{{- end -}}
    {{- end -}}
  {{- else if and (kindIs "slice" .value) .schema.items -}}
    {{- range .value -}}{{- include "safe-helm.fill-defaults" (dict "value" . "schema" $.schema.items) -}}{{- end -}}
  {{- end -}}
{{- end -}}
