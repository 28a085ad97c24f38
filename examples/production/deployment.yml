apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  replicas: 3
  selector:
    matchLabels: { app: orders }
  template:
    metadata:
      labels: { app: orders }
    spec:
      # Longer than the 25 s that a drain may take.
      terminationGracePeriodSeconds: 40
      containers:
        - name: orders
          image: your-image-with-the-job
          # Not through npx or a shell, so that SIGTERM reaches the flow.
          command: [node_modules/.bin/millrace, run, orders.yaml, --metrics, "0.0.0.0:9464", --threads, "2"]
          envFrom:
            - secretRef: { name: orders }
          ports:
            - { name: metrics, containerPort: 9464 }
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 20
            timeoutSeconds: 10
          resources:
            requests: { cpu: "2", memory: 512Mi }
            limits: { memory: 1Gi }
