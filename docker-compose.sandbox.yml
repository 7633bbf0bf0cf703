# Lets the worker confine commands with bubblewrap, at the cost of a thinner wall around the worker itself.
# Give it after docker-compose.yml. See docs/operating.md.
services:
  worker:
    security_opt:
      # Docker's own filter forbids new namespaces.
      - seccomp=unconfined
      # A new /proc cannot be mounted while parts of the container's are hidden.
      - systempaths=unconfined
      # Docker's own profile forbids mounts. Ubuntu 24.04 and later need apparmor/fieldwork-worker here.
      - apparmor=${FIELDWORK_APPARMOR_PROFILE:-unconfined}
