# From the project's root: docker build -f deploy/Dockerfile -t pawl .
# No container engine has built this yet: see docs/guides/operating.md#containers.
FROM node:24-trixie-slim AS build
WORKDIR /opt/pawl
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-trixie-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git media-types netbase python3 python3-pip tzdata \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /var/lib/pawl /var/lib/pawl-blobs \
  && ln -s /opt/pawl/dist/src/cli/main.js /usr/local/bin/pawl
WORKDIR /opt/pawl
COPY --from=build /opt/pawl/package.json /opt/pawl/schema.graphql ./
COPY --from=build /opt/pawl/node_modules node_modules
COPY --from=build /opt/pawl/dist dist
RUN chmod +x dist/src/cli/main.js

USER node
ENV PAWL_HOST=0.0.0.0 PORT=4747 PAWL_WORKER_PORT=4747 PAWL_DATA_DIR=/var/lib/pawl PAWL_LOG_FORMAT=json
EXPOSE 4747
HEALTHCHECK --start-period=30s --interval=10s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["pawl"]
CMD ["serve"]
