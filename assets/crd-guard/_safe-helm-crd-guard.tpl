{{/*
Fails unless the release in `root` may replace the `live` CRD with `crd`. The API server accepts a schema that drops a
field, and that field then vanishes from every object. `settings` has `owner`, `storage` and `allowDataLoss`.
*/}}
{{- define "safe-helm.guard-crd" -}}
  {{- $name := .crd.metadata.name -}}
  {{- $move := printf "to move it, add it to excludeCrds in that stack (with crdRemovalPolicy RETAIN), apply there, then apply here; to leave it there, add it to excludeCrds here; if this is the same stack under a new name, run: kubectl annotate crd %s --overwrite cdktf-safe-helm/owner=%s" $name .settings.owner -}}
  {{- $protect := "apply that release once as a CrdAwareRelease with templatedCrds: TemplatedCrds.IN_RELEASE first" -}}
  {{- if not (include "safe-helm.was-let-go" (dict "live" .live "from" (get (.settings.takes | default dict) $name))) -}}
    {{- include "safe-helm.check-ownership" (dict "root" .root "settings" .settings "live" .live "stack" $move "release" $protect) -}}
  {{- end -}}

  {{- $findings := list -}}
  {{- if ne .crd.spec.scope .live.spec.scope -}}
    {{- $findings = append $findings (printf "the scope would change from %s to %s. The API server refuses that, so no allowDataLoss entry waives it: export the objects, delete the CRD, and apply again" .live.spec.scope .crd.spec.scope) -}}
  {{- end -}}
  {{- $versions := dict -}}
  {{- range .crd.spec.versions -}}{{- $_ := set $versions .name . -}}{{- end -}}
  {{- range dig "status" "storedVersions" list .live -}}
    {{- if not (hasKey $versions .) -}}
      {{- $findings = append $findings (printf "the stored version %s would go. The API server refuses that, so no allowDataLoss entry waives it: rewrite every object in a version that stays, then remove %s from the CRD's status.storedVersions" . .) -}}
    {{- end -}}
  {{- end -}}

  {{- $found := dict -}}
  {{- /* One that was never established has no objects, and its kind may be another CRD's. */ -}}
  {{- if not (include "safe-helm.unestablished" .live) -}}
    {{- include "safe-helm.find-losses" (dict "live" .live "crd" .crd "found" $found) -}}
  {{- end -}}
  {{- range $path, $finding := $found -}}
    {{- $entry := printf "%s:%s" $name $path -}}
    {{- if not (has $entry $.settings.allowDataLoss) -}}
      {{- $objects := keys $finding.objects | sortAlpha -}}
      {{- $some := join ", " (slice $objects 0 (min 3 (len $objects))) -}}
      {{- if gt (len $objects) 3 -}}{{- $some = printf "%s and %d more" $some (sub (len $objects) 3) -}}{{- end -}}
      {{- $findings = append $findings (printf "%s %s, and is set in %s. To accept that, add %q to allowDataLoss" $path $finding.change $some $entry) -}}
    {{- end -}}
  {{- end -}}
  {{- if $findings -}}
    {{- fail (printf "data-loss guard: the CRD %s was not changed, because\n- %s" $name (join "\n- " $findings)) -}}
  {{- end -}}
{{- end -}}

{{/* Checks the objects of each served version against every new schema that will prune them. */}}
{{- define "safe-helm.find-losses" -}}
  {{- $converts := eq (dig "conversion" "strategy" "None" .crd.spec) "Webhook" -}}
  {{- $stored := dig "status" "storedVersions" list .live -}}
  {{- $before := dict -}}
  {{- /* Through JSON, so that numbers have the same type on both sides. */ -}}
  {{- range toJson .live.spec.versions | fromJsonArray -}}{{- $_ := set $before .name . -}}{{- end -}}
  {{- /* A CRD from before apiextensions.k8s.io/v1 may never have pruned. */ -}}
  {{- $startsPruning := and .live.spec.preserveUnknownFields (eq (toString .crd.spec.preserveUnknownFields) "false") -}}

  {{- range $view := $before -}}
    {{- $risks := dict -}}
    {{- range $new := $.crd.spec.versions -}}
      {{- $same := index $before $new.name | default dict -}}
      {{- $prunes := or $new.served $new.storage (has $new.name $stored) -}}
      {{- $old := dict -}}
      {{- if not (and $view.served $prunes) -}}
      {{- else if eq $new.name $view.name -}}
        {{- $old = $view -}}
      {{- else if $converts -}}
      {{- else if and $new.storage (not $same.storage) -}}
        {{- /* With no webhook to convert them, objects are also pruned by the version in which they are written, */ -}}
        {{- $old = $view -}}
      {{- else if and (has $new.name $stored) (not $same.served) -}}
        {{- /* and by the one in which they are stored, though nobody can read them in it. */ -}}
        {{- $old = $same -}}
      {{- end -}}
      {{- if $old -}}
        {{- $schema := dig "schema" "openAPIV3Schema" dict $old -}}
        {{- if $startsPruning -}}{{- $schema = dict "x-kubernetes-preserve-unknown-fields" true -}}{{- end -}}
        {{- include "safe-helm.risk-at" (dict "old" $schema "new" (dig "schema" "openAPIV3Schema" $schema $new) "into" $risks "key" $new.name "typed" $new.served "skip" (list "apiVersion" "kind" "metadata" "status")) -}}
      {{- end -}}
    {{- end -}}
    {{- if $risks -}}
      {{- $list := dict "spec" $.live.spec "version" $view.name -}}
      {{- include "safe-helm.list-objects" $list -}}
      {{- range $object := $list.items -}}
        {{- $name := compact (list $object.metadata.namespace $object.metadata.name) | join "/" -}}
        {{- range $risks -}}
          {{- include "safe-helm.losses" (dict "value" $object "risk" . "path" "" "object" $name "found" $.found) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/*
Sets `items` to every object of a CRD's `spec` at one `version`. A template cannot catch a failed lookup, but `tpl`
quotes its text in the error, so a comment there says what was being done and which webhook it needs.
*/}}
{{- define "safe-helm.list-objects" -}}
  {{- $note := printf "data-loss guard: the objects of the CRD %s.%s could not be read" .spec.names.plural .spec.group -}}
  {{- with dig "conversion" "webhook" "clientConfig" dict .spec -}}
    {{- $webhook := .url | default (printf "%s/%s" (dig "service" "namespace" "" .) (dig "service" "name" "" .)) -}}
    {{- $note = printf "%s; check that its conversion webhook %s is up" $note $webhook -}}
  {{- end -}}
  {{- $lookup := `{{ $_ := set . "items" (lookup (print .spec.group "/" .version) .spec.names.kind "" "").items }}` -}}
  {{- $_ := tpl (print "{{/* " $note " */}}" $lookup) . -}}
{{- end -}}

{{/* A CRD as JSON, with the characters escaped that Helm's YAML parser would refuse or take for a line break. */}}
{{- define "safe-helm.crd-json" -}}
  {{- $json := toJson . -}}
  {{- range concat (untilStep 0x7f 0xa0 1) (list 0xfffe 0xffff) -}}
    {{- $json = replace (printf "%c" .) (printf "\\u%04x" .) $json -}}
  {{- end -}}
  {{- $json -}}
{{- end -}}
