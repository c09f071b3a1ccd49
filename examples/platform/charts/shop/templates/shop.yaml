apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  QUEUE_NAME: {{ quote .Values.queue.name }}
  QUEUE_PASSWORD: {{ required "queue.password is required" .Values.queue.password | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: { app: {{ quote .Release.Name }} }
  template:
    metadata:
      labels: { app: {{ quote .Release.Name }} }
    spec:
      containers:
        - name: shop
          image: {{ .Values.image }}
          envFrom:
            - secretRef: { name: {{ quote .Release.Name }} }
