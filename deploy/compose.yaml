# A studio behind TLS. docs/team.md says what goes in .env and certs/.
name: animestudio

x-studio: &studio
  image: animestudio
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      TORCH_INDEX: ${TORCH_INDEX:-}
  pull_policy: build
  init: true
  restart: unless-stopped
  environment: &variables
    ANIMESTUDIO_URL: ${ANIMESTUDIO_URL:?}
    # Wherever Docker puts the proxy. Only these containers can reach the web server.
    ANIMESTUDIO_PROXY: 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16
    ANIMESTUDIO_SECRET_KEY: ${ANIMESTUDIO_SECRET_KEY:?}
    ANIMESTUDIO_DATABASE_URL: postgresql://studio:${SERVER_PASSWORD:?}@postgres/studio
    ANIMESTUDIO_REDIS_URL: redis://:${SERVER_PASSWORD}@redis/0
    ANIMESTUDIO_S3_URL: s3://studio
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_DEFAULT_REGION: us-east-1
    AWS_ACCESS_KEY_ID: studio
    AWS_SECRET_ACCESS_KEY: ${SERVER_PASSWORD}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }
    bucket: { condition: service_completed_successfully }

services:
  proxy:
    image: nginx:stable
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./certs:/etc/nginx/certs:ro
    depends_on: [web]

  web:
    <<: *studio
    command: start --host 0.0.0.0 --no-browser --no-workers --processes 2
    volumes: ["web:/home/studio"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
      start_period: 2m

  workers:
    <<: *studio
    command: worker --queue cpu --queue cpu --queue gpu
    volumes: ["workers:/home/studio"]
    cpu_shares: 64 # Editing comes first.

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: studio
      POSTGRES_PASSWORD: ${SERVER_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, studio]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${SERVER_PASSWORD}"]

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: mini -dir=/data -admin.ui=false -webdav=false -master.telemetry=false
    environment:
      AWS_ACCESS_KEY_ID: studio
      AWS_SECRET_ACCESS_KEY: ${SERVER_PASSWORD}
    volumes: ["s3:/data"]

  bucket:
    <<: *studio
    restart: "no"
    entrypoint: [python, -c]
    command:
      - |
        import boto3
        s3 = boto3.client("s3")
        if "studio" not in [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]]:
            s3.create_bucket(Bucket="studio")
    environment:
      <<: *variables
      AWS_MAX_ATTEMPTS: "12" # The store takes some seconds to start.
    depends_on: [s3]

volumes:
  postgres:
  s3:
  web:
  workers:
