{{- /*
Two stacks may give one name to different sets of objects, and an upgrade by one would delete the other's. This
ConfigMap records whose release it is, and its objects; see _dropped.tpl.
*/ -}}
{{- if .Values.marker }}
  {{- with lookup "v1" "ConfigMap" .Release.Namespace .Release.Name -}}
    {{- $advice := printf "choose another name; if this is the same stack under a new name, synthesize once with an empty stack of the old name beside it; from another project, hand the set over with: kubectl annotate --overwrite cdktf-safe-helm/owner=%s on this ConfigMap and on each object" $.Values.owner -}}
    {{- include "safe-helm.check-ownership" (dict "root" $ "settings" $.Values "live" . "stack" $advice "release" "choose another name") -}}
    {{- if not (include "safe-helm.holds" (dict "release" $.Release "live" .)) -}}
      {{- fail (printf "the ConfigMap %s exists, and this release needs that name; choose another name" .metadata.name) -}}
    {{- end -}}
  {{- end -}}
  {{- $inventory := dict -}}
  {{- include "safe-helm.inventory" (dict "root" $ "into" $inventory) }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ toJson .Release.Name }}
  annotations:
    cdktf-safe-helm/owner: {{ toJson .Values.owner }}
data:
  declared: {{ toJson $inventory.declared | toJson }}
  dropped: {{ toJson $inventory.dropped | toJson }}
{{- end }}
