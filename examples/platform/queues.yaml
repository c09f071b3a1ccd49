apiVersion: example.com/v1
kind: Queue
metadata:
  name: orders
spec:
  maxMessages: 5000000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: high
value: 1000000
