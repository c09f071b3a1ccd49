apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queues.example.com
  labels:
    app.kubernetes.io/version: {{ quote .Chart.Version }}
spec:
  group: example.com
  scope: Namespaced
  names: { plural: queues, kind: Queue }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                maxMessages: { type: integer }
