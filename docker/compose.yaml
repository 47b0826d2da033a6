# docker compose -f docker/compose.yaml up                  no GPU
# docker compose -f docker/compose.yaml --profile gpu up    NVIDIA, through its container toolkit
# docker compose -f docker/compose.yaml --profile mesa up   AMD or Intel; set RENDER_GID
name: diorama

x-server: &server
  image: diorama
  pull_policy: build
  build:
    context: ..
    dockerfile: docker/Dockerfile
  # Without this variable the server makes a token, and prints a link that has it.
  environment:
    - DIORAMA_TOKEN
  # DIORAMA_PUBLISH=7480 serves other machines too.
  ports:
    - ${DIORAMA_PUBLISH:-127.0.0.1:7480}:7480
  volumes:
    - data:/data
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs:
    - /tmp
  cap_drop:
    - ALL
  security_opt:
    - no-new-privileges:true

services:
  cpu:
    <<: *server
    # The empty name is the profile in force when none is asked for.
    profiles: ["", cpu]

  nvidia:
    <<: *server
    profiles: [gpu, nvidia]
    command: [serve, --require-gpu]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

  mesa:
    <<: *server
    profiles: [mesa]
    command: [serve, --require-gpu]
    devices:
      - /dev/dri:/dev/dri
    # The number of the host's group that owns the render nodes: stat -c %g /dev/dri/renderD128
    group_add:
      - ${RENDER_GID:-video}

volumes:
  data:
