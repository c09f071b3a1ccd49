{{/*
Helm can neither upgrade nor uninstall a release whose stored manifest uses a version that is not served. So this
changes `crd` in place, to go on serving each version of the `live` CRD that some release may still need, and names those
releases in an annotation. `storage` is the kind in which releases are stored.
*/}}
{{- define "safe-helm.keep-serving" -}}
  {{- $versions := dict -}}
  {{- range .crd.spec.versions -}}{{- $_ := set $versions .name . -}}{{- end -}}
  {{- $leaving := dict -}}
  {{- $list := dict "spec" .live.spec -}}
  {{- range .live.spec.versions -}}
    {{- if .served -}}
      {{- if not (dig .name "served" false $versions) -}}{{- $_ := set $leaving .name . -}}{{- end -}}
      {{- /* The storage version is the least likely to need a conversion webhook. */ -}}
      {{- if or .storage (not $list.version) -}}{{- $_ := set $list "version" .name -}}{{- end -}}
    {{- end -}}
  {{- end -}}

  {{- $needed := dict -}}
  {{- if and $leaving (not (include "safe-helm.unestablished" .live)) -}}
    {{- include "safe-helm.list-objects" $list -}}
    {{- $releases := dict -}}
    {{- range $list.items -}}
      {{- $annotations := .metadata.annotations | default dict -}}
      {{- if hasKey $annotations "meta.helm.sh/release-name" -}}
        {{- $release := printf "%s/%s" (get $annotations "meta.helm.sh/release-namespace") (get $annotations "meta.helm.sh/release-name") -}}
        {{- if not (hasKey $releases $release) -}}{{- $_ := set $releases $release dict -}}{{- end -}}
        {{- include "safe-helm.versions-in-use" (dict "object" . "among" $leaving "into" (get $releases $release)) -}}
      {{- end -}}
    {{- end -}}
    {{- range $release, $inUse := $releases -}}
      {{- $history := include "safe-helm.history" (dict "namespace" (dir $release) "name" (base $release) "storage" $.storage) -}}
      {{- $moved := list -}}
      {{- if and $history $inUse -}}
        {{- $record := lookup "v1" "ConfigMap" (dir $release) (include "safe-helm.retired-record" (base $release)) -}}
        {{- $moved = dig "data" $.crd.metadata.name "" $record | splitList " " -}}
      {{- end -}}
      {{- /* Until an upgrade succeeds, Helm starts from the last manifest that did, whatever the objects say. */ -}}
      {{- $unsettled := and $history (not (hasSuffix "deployed" $history)) -}}
      {{- range $version := keys $leaving -}}
        {{- if or $unsettled (and $history (hasKey $inUse $version) (not (has $version $moved))) -}}
          {{- $_ := set $needed $version (append (get $needed $version | default list) $release) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}

  {{- range $version, $releases := $needed -}}
    {{- $declared := get $versions $version | default dict -}}
    {{- if not $declared -}}{{- $_ := set $.crd.spec "versions" (append $.crd.spec.versions $declared) -}}{{- end -}}
    {{- /* Charts often empty the schema of a version that they retire, and that would prune what is written through it. */ -}}
    {{- if not $declared.storage -}}
      {{- range $key, $value := get $leaving $version -}}{{- $_ := set $declared $key $value -}}{{- end -}}
      {{- $_ := set $declared "storage" false -}}
    {{- end -}}
    {{- $_ := set $declared "served" true -}}
    {{- $_ := set $.crd.metadata.annotations "cdktf-safe-helm/still-served" (toJson $needed) -}}
  {{- end -}}
{{- end -}}

{{/*
Adds to `into` the versions `among` those given through which a release's manifest may declare `object`. No template can
unpack that manifest. The library's own charts record the version. For others there is only the version of Helm's last
write, and a move that changed no field is no write: so any later version may be in use as well.
*/}}
{{- define "safe-helm.versions-in-use" -}}
  {{- $recorded := (dig "annotations" "cdktf-safe-helm/fields" "{}" .object.metadata | fromJson).apiVersion -}}
  {{- $writes := list "" -}}
  {{- range .object.metadata.managedFields -}}
    {{- if and (contains "helm" (lower (toString .manager))) (not .subresource) -}}
      {{- $writes = append $writes (print .time " " .apiVersion) -}}
    {{- end -}}
  {{- end -}}
  {{- $written := include "safe-helm.version-order" (sortAlpha $writes | last | base) -}}
  {{- range $version := keys .among -}}
    {{- $order := include "safe-helm.version-order" $version -}}
    {{- $inUse := or (not $order) (ge $order $written) -}}
    {{- if $recorded -}}{{- $inUse = hasKey $recorded (print (dir $.object.apiVersion) "/" $version) -}}{{- end -}}
    {{- if $inUse -}}{{- $_ := set $.into $version true -}}{{- end -}}
  {{- end -}}
{{- end -}}

{{/* Text that sorts as versions follow each other: v1alpha1, v1beta1, v1, v2alpha1. Nothing for any other name. */}}
{{- define "safe-helm.version-order" -}}
  {{- if regexMatch `^v\d+((alpha|beta)\d+)?$` . -}}
    {{- $numbers := regexFindAll `\d+` . -1 -}}
    {{- printf "%09d %s %09d" (atoi (first $numbers)) (regexFind "alpha|beta" . | default "stable") (atoi (last $numbers)) -}}
  {{- end -}}
{{- end -}}

{{/*
The name of the ConfigMap in which a release lists, for each of its own CRDs, the versions that its chart has retired.
It is in the release's manifest, so a rollback takes it away.
*/}}
{{- define "safe-helm.retired-record" -}}{{ . }}-retired-versions{{- end -}}
