FROM node:22.22.0-trixie-slim AS build
WORKDIR /opt/fieldwork
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund

# Debian rather than Alpine: Temporal's worker needs glibc. Add what your repositories' checks need in an image on top.
# procps has `ps`, which finds the processes that a command leaves behind.
FROM node:22.22.0-trixie-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git gnupg openssh-client procps \
  && rm -rf /var/lib/apt/lists/* \
  && install --directory --owner node --group node /workspace /workspace/.fieldwork \
  && ln -s /opt/fieldwork/dist/cli/main.js /usr/local/bin/fieldwork
COPY --from=build /opt/fieldwork/package.json /opt/fieldwork/package.json
COPY --from=build /opt/fieldwork/node_modules /opt/fieldwork/node_modules
COPY --from=build /opt/fieldwork/dist /opt/fieldwork/dist
COPY --from=build /opt/fieldwork/apparmor /opt/fieldwork/apparmor
COPY --from=build /opt/fieldwork/schemas /opt/fieldwork/schemas
COPY --from=build /opt/fieldwork/specialists /opt/fieldwork/specialists
COPY --from=build /opt/fieldwork/knowledge /opt/fieldwork/knowledge

# The user "node", by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /workspace
EXPOSE 9464 9465
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:9465/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["fieldwork"]
CMD ["worker", "--metrics", "0.0.0.0:9464", "--health", "0.0.0.0:9465"]
