{{/*
What an Argo CD object needs after the merge with its `live` form: the fields at the JSON pointers in
`argo.externallyManaged` keep their live values, and leftovers stop the release.
Changes `want`, the merged form of `declared`, in place. `root` is the chart's context.
*/}}
{{- define "safe-helm.external" -}}
  {{- with $argo := .root.Values.argo -}}
    {{- $adopting := not (include "safe-helm.holds" (dict "release" $.root.Release "live" $.live)) -}}
    {{- $found := dict "pointers" list -}}
    {{- if $adopting -}}
      {{- $exempt := concat ($argo.externallyManaged | default list) (keys ($argo.refuse | default dict)) -}}
      {{- include "safe-helm.undeclared" (dict "live" $.live.spec "declared" ($.declared.spec | default dict) "at" "/spec" "exempt" $exempt "found" $found) -}}
    {{- end -}}
    {{- include "safe-helm.refuse-leftovers" (dict "want" $.want "argo" $argo "undeclared" $found.pointers) -}}
    {{- if $adopting -}}{{- include "safe-helm.start-afresh" $ -}}{{- end -}}
    {{- range $argo.externallyManaged -}}
      {{- include "safe-helm.external-field" (dict "want" $.want "live" $.live "path" (rest (splitList "/" .))) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/*
Keeps one field at `path` as it is live. A source is known by what it deploys, so its fields stay with it when others
come and go. A new source starts from the props.
*/}}
{{- define "safe-helm.external-field" -}}
  {{- $field := index .path 1 -}}
  {{- $depth := get (dict "source" 2 "sources" 3) $field -}}
  {{- if and $depth (gt (len .path) $depth) -}}
    {{- $wanted := .want.spec.sources | default (list .want.spec.source) -}}
    {{- $live := .live.spec.sources | default (compact (list .live.spec.source)) -}}
    {{- $position := ternary (index .path 2) 0 (eq $field "sources") | int -}}
    {{- $source := index $wanted $position -}}
    {{- $match := dict -}}
    {{- $alike := false -}}
    {{- range $index, $candidate := $live -}}
      {{- if deepEqual (pick $candidate "repoURL" "chart" "path" "ref") (pick $source "repoURL" "chart" "path" "ref") -}}
        {{- if or (not $alike) (eq $index $position) -}}{{- $match = $candidate -}}{{- end -}}
        {{- $alike = true -}}
      {{- end -}}
    {{- end -}}
    {{- /* A repository that has moved still deploys the same thing. */ -}}
    {{- if and (not $alike) (eq (len $live) (len $wanted)) -}}{{- $match = index $live $position -}}{{- end -}}
    {{- if $match -}}
      {{- include "safe-helm.mirror" (dict "want" $source "live" $match "path" (slice .path $depth)) -}}
    {{- end -}}
  {{- else -}}
    {{- include "safe-helm.mirror" . -}}
  {{- end -}}
{{- end -}}

{{/* Gives the map `want` what the map `live` has at `path`. If it has nothing there, its owner has removed the field. */}}
{{- define "safe-helm.mirror" -}}
  {{- $key := first .path -}}
  {{- $rest := rest .path -}}
  {{- if not $rest -}}
    {{- if hasKey .live $key -}}
      {{- $_ := set .want $key (index .live $key) -}}
    {{- else -}}
      {{- $_ := unset .want $key -}}
    {{- end -}}
  {{- else if not (regexMatch "^\\d+$" (first $rest)) -}}
    {{- $inner := get .want $key | default dict -}}
    {{- $hadFields := not (empty $inner) -}}
    {{- include "safe-helm.mirror" (dict "want" $inner "live" (get .live $key | default dict) "path" $rest) -}}
    {{- if $inner -}}
      {{- $_ := set .want $key $inner -}}
    {{- else if and $hadFields (not (hasKey .live $key)) -}}
      {{- $_ := unset .want $key -}}
    {{- end -}}
  {{- else if lt (int (first $rest)) (len (get .live $key | default list)) -}}
    {{- $items := list -}}
    {{- range $index, $item := get .want $key -}}
      {{- if eq $index (int (first $rest)) -}}
        {{- $holder := dict "item" $item -}}
        {{- $live := dict "item" (index $.live $key $index) -}}
        {{- include "safe-helm.mirror" (dict "want" $holder "live" $live "path" (prepend (rest $rest) "item")) -}}
        {{- $item = $holder.item -}}
      {{- end -}}
      {{- $items = append $items $item -}}
    {{- end -}}
    {{- $_ := set .want $key $items -}}
  {{- end -}}
{{- end -}}
