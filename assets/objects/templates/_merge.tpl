{{/*
Helm patches a custom resource from its old manifest to its new one and never looks at the live object, so a failed
upgrade or a hand edit would survive. This release therefore replaces its objects, and these templates do the three-way
merge: what the code declares wins, what it used to declare is dropped, and what others added is carried over.

Each takes a dict and changes it in place.
*/}}

{{/* Fills `into` with the keys of `value`, at every depth, and no values. List items go by their name. */}}
{{- define "safe-helm.outline" -}}
  {{- range $key, $value := .value -}}
    {{- $inner := dict -}}
    {{- $_ := set $.into $key $inner -}}
    {{- if kindIs "map" $value -}}
      {{- include "safe-helm.outline" (dict "value" $value "into" $inner) -}}
    {{- else if and (kindIs "slice" $value) (eq $key "finalizers") -}}
      {{- range $value -}}{{- $_ := set $inner (toString .) dict -}}{{- end -}}
    {{- else if kindIs "slice" $value -}}
      {{- $named := dict -}}
      {{- include "safe-helm.by-name" (dict "list" $value "into" $named) -}}
      {{- include "safe-helm.outline" (dict "value" $named "into" $inner) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* Fills `into` with the items of `list` that have a name of their own. */}}
{{- define "safe-helm.by-name" -}}
  {{- $repeated := list -}}
  {{- range .list -}}
    {{- if and (kindIs "map" .) (kindIs "string" (index . "name")) -}}
      {{- if hasKey $.into .name -}}{{- $repeated = append $repeated .name -}}{{- end -}}
      {{- $_ := set $.into .name . -}}
    {{- end -}}
  {{- end -}}
  {{- range $repeated -}}{{- $_ := unset $.into . -}}{{- end -}}
{{- end -}}

{{/* Copies into `want` what `live` has and `was`, the outline of the last write, has not. */}}
{{- define "safe-helm.carry" -}}
  {{- range $key, $live := .live -}}
    {{- $was := get $.was $key | default dict -}}
    {{- $want := index $.want $key -}}
    {{- if not (hasKey $.want $key) -}}
      {{- if and $.builtIn (eq $key "serviceAccount") (hasKey $.live "serviceAccountName") -}}
        {{- /* The server's copy of serviceAccountName, which would bring a removed one back. */ -}}
      {{- else if not (hasKey $.was $key) -}}
        {{- $_ := set $.want $key $live -}}
      {{- else if and (kindIs "map" $live) (has $key (list "labels" "annotations" "data")) -}}
        {{- $others := dict -}}
        {{- include "safe-helm.carry" (dict "want" $others "live" $live "was" $was "builtIn" $.builtIn) -}}
        {{- if $others -}}{{- $_ := set $.want $key $others -}}{{- end -}}
      {{- end -}}
    {{- else if and (kindIs "map" $want) (kindIs "map" $live) -}}
      {{- /* A strategy's defaults are valid only for its old type. */ -}}
      {{- if not (and $.builtIn (has $key (list "strategy" "updateStrategy"))) -}}
        {{- include "safe-helm.carry" (dict "want" $want "live" $live "was" $was "builtIn" $.builtIn) -}}
      {{- end -}}
    {{- else if and (kindIs "slice" $want) (kindIs "slice" $live) -}}
      {{- include "safe-helm.carry-list" (dict "parent" $.want "key" $key "live" $live "was" $was "builtIn" $.builtIn) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/*
Merges named items, so that an injected caBundle survives. Items that others added stay only in built-in kinds, as with
kubectl apply.
*/}}
{{- define "safe-helm.carry-list" -}}
  {{- $wanted := dict -}}
  {{- $live := dict -}}
  {{- include "safe-helm.by-name" (dict "list" (get .parent .key) "into" $wanted) -}}
  {{- include "safe-helm.by-name" (dict "list" .live "into" $live) -}}
  {{- $mergesByName := and .builtIn (has .key (list "containers" "initContainers" "volumes" "volumeMounts" "env")) -}}
  {{- range $name, $item := $live -}}
    {{- if hasKey $wanted $name -}}
      {{- /* A volume or a variable has one source, and a port's defaults follow its number. */ -}}
      {{- if not (has $.key (list "volumes" "env" "ports")) -}}
        {{- include "safe-helm.carry" (dict "want" (get $wanted $name) "live" $item "was" (get $.was $name | default dict) "builtIn" $.builtIn) -}}
      {{- end -}}
    {{- else if and $mergesByName (not (hasKey $.was $name)) -}}
      {{- $_ := set $.parent $.key (append (get $.parent $.key) $item) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* Merges the `live` object into `want`. */}}
{{- define "safe-helm.merge" -}}
  {{- $was := get (.live.metadata.annotations | default dict) "cdktf-safe-helm/fields" | default "{}" | fromJson -}}
  {{- $kept := omit .live "metadata" -}}
  {{- $_ := set $kept "metadata" (pick .live.metadata "labels" "annotations" "ownerReferences") -}}
  {{- /* Where status is a subresource, a replace leaves it alone. */ -}}
  {{- range .live.metadata.managedFields -}}
    {{- if eq (get . "subresource") "status" -}}{{- $_ := unset $kept "status" -}}{{- end -}}
  {{- end -}}
  {{- /* Other groups under k8s.io, such as the Gateway API's, come from CRDs. */ -}}
  {{- $groups := "admissionregistration|apiextensions|certificates|coordination|discovery|events|flowcontrol\\.apiserver|networking|node|rbac\\.authorization|resource|scheduling|storage" -}}
  {{- $builtIn := regexMatch (printf "^([^./]+/|(%s)\\.k8s\\.io/)?[^/]*$" $groups) .want.apiVersion -}}
  {{- include "safe-helm.carry" (dict "want" .want "live" $kept "was" $was "builtIn" $builtIn) -}}

  {{- $finalizers := .want.metadata.finalizers | default list -}}
  {{- range .live.metadata.finalizers -}}
    {{- if not (hasKey (dig "metadata" "finalizers" dict $was) .) -}}{{- $finalizers = append $finalizers . -}}{{- end -}}
  {{- end -}}
  {{- if $finalizers -}}{{- $_ := set .want.metadata "finalizers" (uniq $finalizers) -}}{{- end -}}
{{- end -}}
